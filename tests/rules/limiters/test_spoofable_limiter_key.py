import pytest

from tests.support.limiter_rules import FIVE, OPEN, PRIVATE, TWO_BY_IP
from tests.support.limiter_snippets import REFUSE, limiter, middleware, route, verdicts
from tests.support.replay import predicted
from tests.support.witnesses import LIMITED, PASSES, REFUSED, assert_another_limiter_ends_the_fault, shown


@pytest.mark.parametrize(
    ("routes", "body", "expected"),
    [
        (OPEN, f"{FIVE}->by($r->ip().$r->userAgent())", ["warning spoofable-limiter-key"]),
        (OPEN, f"{FIVE}->by(md5($r->query('visitor_id')))", ["warning spoofable-limiter-key"]),
        (OPEN, f"{FIVE}->by(explode(',', $_SERVER['HTTP_X_FORWARDED_FOR'])[0])", ["warning spoofable-limiter-key"]),
        (OPEN, f"{FIVE}->by($r->bearerToken() ?: $r->ip())", ["warning spoofable-limiter-key"]),
        (OPEN, f"{FIVE}->by($r->fullUrl().$r->ip())", ["warning spoofable-limiter-key"]),
        (PRIVATE, f"{FIVE}->by($r->bearerToken())", []),
        (OPEN, f"{FIVE}->by($r->isFromTrustedProxy() ? $r->header('CF-Connecting-IP') : $r->ip())", []),
        (OPEN, f"{FIVE}->by($r->input('username').$r->ip())", []),
        (OPEN, f"{FIVE}->by($r->input('order_id'))", ["note spoofable-limiter-key"]),
        (route("throttle:quota", uri="/{form}"), f"{FIVE}->by($r->form)", []),
        (OPEN, f"[{FIVE}->by($r->header('X-Tab')), Limit::perHour(99)->by($r->ip())]", ["note spoofable-limiter-key"]),
    ],
)
def test_the_fault_and_its_near_misses(audit, routes, body, expected):
    assert verdicts(audit(routes, boot=limiter(body))) == expected


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("abort_unless(\\App\\Keys::has($r->header('x-api-key')), 401);", ["note spoofable-limiter-key"]),
        ("logger($r->header('X-Api-Key'));", ["warning spoofable-limiter-key"]),
    ],
)
def test_a_header_that_other_middleware_seems_to_check_is_a_note(audit, body, expected):
    boot = limiter(f"{FIVE}->by($r->header('X-API-KEY'))")

    assert (
        verdicts(audit(route("Check", "throttle:quota"), boot=boot, files=middleware(body, name="Check"))) == expected
    )


def test_a_hand_written_limiter_has_a_witness_too(audit, limited_app):
    app = limited_app(
        "bad", f"$k = $r->header('X-Device'); if (Redis::incr($k) >= 3) {{ {REFUSE} }} Redis::expire($k, 60);"
    )

    assert predicted(shown(audit, app, "spoofable-limiter-key").witness) == [LIMITED, PASSES]


@pytest.mark.parametrize(
    ("bad", "good", "last_step_after"),
    [
        ("Limit::perMinute(2)->by($r->header('X-Real-IP') ?? $r->ip())", TWO_BY_IP, REFUSED),
        ("Limit::perMinute(2)->by($r->input('app.build').$r->ip())", TWO_BY_IP, REFUSED),
    ],
)
def test_on_real_laravel(audit, tmp_path, bad, good, last_step_after):
    assert_another_limiter_ends_the_fault(audit, tmp_path, "spoofable-limiter-key", bad, good, last_step_after)
