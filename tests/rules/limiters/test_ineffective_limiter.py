import pytest

from tests.support.limiter_rules import BY_IP, FIVE, OPEN, TWO_BY_IP
from tests.support.limiter_snippets import limiter, verdicts
from tests.support.witnesses import LIMITED, assert_another_limiter_ends_the_fault


@pytest.mark.parametrize(
    ("routes", "body", "expected"),
    [
        (OPEN, f"{BY_IP};", ["error ineffective-limiter"]),
        (OPEN, f"$limits = [{BY_IP}];", ["error ineffective-limiter"]),
        (OPEN, f"if ($r->user()) {{ return {BY_IP}; }} {BY_IP};", ["warning ineffective-limiter"]),
        (OPEN, f"{BY_IP}->perDay(100)", ["warning ineffective-limiter"]),
        (OPEN, f"{FIVE}->perDay(100)->by($r->ip())", ["warning ineffective-limiter"]),
        (OPEN, f"$l = {BY_IP}; if (config('app.name')) {{ $l = Limit::perHour(9); }} return $l->by($r->ip());", []),
        (OPEN, f"$l = {FIVE}; $l->by($r->ip()); return $r->user() ? Limit::none() : $l;", []),
        (OPEN, f"if ($r->isMethod('POST')) {{ return {BY_IP}; }}", []),
        (OPEN, f"$l = {BY_IP}; if ($r->isMethod('POST')) {{ return $l; }}", []),
    ],
)
def test_the_fault_and_its_near_misses(audit, routes, body, expected):
    assert verdicts(audit(routes, boot=limiter(body))) == expected


@pytest.mark.parametrize(
    ("bad", "good", "last_step_after"),
    [
        (f"{TWO_BY_IP};", TWO_BY_IP, LIMITED),
        ("Limit::perMinute(2)->perDay(9)->by($r->ip())", TWO_BY_IP, LIMITED),
    ],
)
def test_on_real_laravel(audit, tmp_path, bad, good, last_step_after):
    assert_another_limiter_ends_the_fault(audit, tmp_path, "ineffective-limiter", bad, good, last_step_after)
