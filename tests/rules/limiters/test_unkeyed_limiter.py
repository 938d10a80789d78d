import pytest

from tests.support.limiter_rules import BY_IP, FIVE, OPEN, PRIVATE, TWO_BY_EITHER
from tests.support.limiter_snippets import limiter, middleware, route, verdicts
from tests.support.witnesses import PASSES, assert_another_limiter_ends_the_fault


@pytest.mark.parametrize(
    ("routes", "body", "expected"),
    [
        (OPEN, FIVE, ["warning unkeyed-limiter"]),
        (OPEN, f"{FIVE}->by(null)", ["warning unkeyed-limiter"]),
        (OPEN, f"{FIVE}->by(auth()->id())", ["warning unkeyed-limiter"]),
        (OPEN, f"{FIVE}->by('u:'.optional($r->user())->id)", ["warning unkeyed-limiter"]),
        (PRIVATE, f"{FIVE}->by(auth()->id())", []),
        (OPEN, f"{FIVE}->by('everyone')", ["note unkeyed-limiter"]),
        (OPEN, f"{FIVE}->by($r->user()?->id ?? 'guests')", ["note unkeyed-limiter"]),
        (OPEN, "new \\Illuminate\\Cache\\RateLimiting\\GlobalLimit(500)", ["note unkeyed-limiter"]),
        (OPEN, f"[Limit::perMinute(500), {BY_IP}]", ["note unkeyed-limiter"]),
        (OPEN, f"{FIVE}->by($r->session()->get('login.id'))", []),
        (OPEN, f"{FIVE}->by(\\Vendor\\Who::is())", []),
        (route(), FIVE, ["note dropped-throttle"]),
    ],
)
def test_the_fault_and_its_near_misses(audit, routes, body, expected):
    assert verdicts(audit(routes, boot=limiter(body))) == expected


def test_a_throttle_is_sorted_ahead_of_home_made_auth(audit):
    report = audit(
        api=route("Check", "throttle:quota"),
        boot=limiter(f"{FIVE}->by($r->user()?->id)"),
        files=middleware("Auth::setUser(\\App\\Keys::owner($r) ?? abort(401));", name="Check"),
    )

    assert verdicts(report) == ["warning unkeyed-limiter"]
    assert "runs before any user is known" in report.findings[0].message


@pytest.mark.parametrize(
    ("bad", "good", "last_step_after"),
    [
        ("Limit::perMinute(2)", TWO_BY_EITHER, PASSES),
        ("Limit::perMinute(2)->by($r->user()?->id)", TWO_BY_EITHER, PASSES),
    ],
)
def test_on_real_laravel(audit, tmp_path, bad, good, last_step_after):
    assert_another_limiter_ends_the_fault(audit, tmp_path, "unkeyed-limiter", bad, good, last_step_after)
