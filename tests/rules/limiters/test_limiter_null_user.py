import pytest

from tests.support.limiter_rules import BY_IP, FIVE, OPEN, PRIVATE, TWO_BY_EITHER
from tests.support.limiter_snippets import limiter, middleware, verdicts
from tests.support.witnesses import PASSES, assert_another_limiter_ends_the_fault


@pytest.mark.parametrize(
    ("routes", "body", "expected"),
    [
        (OPEN, f"{FIVE}->by($r->user()->getAuthIdentifier())", ["error limiter-null-user"]),
        (OPEN, f"auth()->user()->isPro() ? Limit::none() : {BY_IP}", ["error limiter-null-user"]),
        (OPEN, f"{FIVE}->by($r->bearerToken() ? $r->user()->id : $r->ip())", ["warning limiter-null-user"]),
        (OPEN, f"{FIVE}->by(\\Vendor\\Sso::active() ? $r->user()->id : $r->ip())", []),
        (OPEN, f"try {{ $k = $r->user()->id; }} catch (\\Throwable) {{ $k = $r->ip(); }} return {FIVE}->by($k);", []),
        (PRIVATE, f"{FIVE}->by($r->user()->id)", []),
        (OPEN, f"{FIVE}->by($r->is('admin/*') ? $r->user()->id : $r->ip())", []),
        (OPEN, f"{FIVE}->by($r->is('a') ? $r->user()->id : $r->ip())", ["error limiter-null-user"]),
    ],
)
def test_the_fault_and_its_near_misses(audit, routes, body, expected):
    assert verdicts(audit(routes, boot=limiter(body))) == expected


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("abort_unless(Auth::check(), 401);", []),
        ("if (! $id = Cache::get($r->bearerToken())) { return response('', 401); } Auth::onceUsingId($id);", []),
        ("if ($r->bearerToken()) { Auth::onceUsingId(1); }", ["error limiter-null-user"]),
        ("if ($r->is('b')) { abort_unless($r->user(), 401); }", ["error limiter-null-user"]),
        ("logger($r->user());", ["error limiter-null-user"]),
    ],
)
def test_home_made_auth_that_runs_first_keeps_guests_away(audit, body, expected):
    report = audit(
        OPEN,
        boot=limiter(f"{FIVE}->by($r->user()->id)"),
        middleware="$middleware->web(prepend: [App\\Check::class]); $middleware->priority([App\\Check::class]);",
        files=middleware(body, name="Check"),
    )

    assert verdicts(report) == expected


@pytest.mark.parametrize(
    ("bad", "good", "last_step_after"),
    [
        ("Limit::perMinute(2)->by($r->user()->id)", TWO_BY_EITHER, PASSES),
    ],
)
def test_on_real_laravel(audit, tmp_path, bad, good, last_step_after):
    assert_another_limiter_ends_the_fault(audit, tmp_path, "limiter-null-user", bad, good, last_step_after)
