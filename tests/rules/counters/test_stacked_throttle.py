import pytest

from tests.support.route_snippets import get, group
from tests.support.witnesses import PASSES, assert_the_fix_ends_the_fault


@pytest.mark.parametrize(
    ("outer", "inner", "severity", "words"),
    [
        ("60,1", "10,1", "warning", "Only 5 a minute pass, although the limit is 10 a minute."),
        ("60,1", "200,1", "warning", "Only 30 a minute pass, although the limit is 60 a minute."),
        ("10,1", "10", "warning", "Only 5 a minute pass"),
        ("60,1", "1,1", "error", "No request ever passes"),
        ("60,1", "6,60", "error", "3 a minute pass, again and again, although the limit is 6 an hour."),
        ("180,1", "10,2", "note", "turns into 5 a minute. That is the same rate in the long run."),
        ("6,60", "60,1", "warning", "Only 3 an hour pass, although the limit is 6 an hour."),
    ],
)
def test_the_inner_throttle_is_reported_with_what_passes(audit, outer, inner, severity, words):
    report = audit(group(f"throttle:{outer}", get("a", f"throttle:{inner}"), get("b")))

    assert report.summary == [("stacked-throttle", severity, f"'throttle:{inner}'")]
    assert words in report.findings[0].message


@pytest.mark.parametrize("inner", ["throttle:60,1", "throttle:10,1,own", "throttle:named"])
def test_no_double_count(audit, inner):
    boot = "RateLimiter::for('named', fn ($r) => Limit::perMinute(5)->by($r->user()?->id ?: $r->ip()));"

    assert audit(group("throttle:60,1", get("a", inner)), boot=boot).of("stacked-throttle") == []


def test_three_throttles_leave_the_outermost(audit):
    report = audit(get("a", "throttle:60,1", "throttle:30,1", "throttle:10,1"))

    assert [text for _, _, text in report.summary] == ["'throttle:30,1'", "'throttle:10,1'"]
    assert [finding.fix[0].text for finding in report.findings] == [",a-2", ",a"]
    assert "counted 3 times" in report.findings[0].message
    assert "Only 3 a minute" in report.findings[0].message


def test_one_limiter_run_by_two_classes(audit):
    subclass = r"<?php namespace App; class Mine extends \Illuminate\Routing\Middleware\ThrottleRequests {}"
    boot = "RateLimiter::for('x', fn ($r) => Limit::perMinute(10)->by($r->user()?->id ?: $r->ip()));"
    [finding] = audit(get("a", "throttle:x", r"App\Mine:x"), boot=boot, files={"app/Mine.php": subclass}).findings

    assert (finding.rule, finding.fix) == ("stacked-throttle", ())
    assert "Only 5 a minute" in finding.message


@pytest.mark.parametrize("laravel", ["5.4.36", "5.8.38"])
def test_laravel_5_stacks_whatever_the_prefix(audit, laravel):
    [finding] = audit(api=get("a", "throttle:10,1,x"), api_group="'throttle:60,1'", laravel=laravel).findings

    assert (finding.rule, finding.fix) == ("stacked-throttle", ())
    assert "Only 5 a minute" in finding.message


def test_the_outer_throttle_still_clashes_with_other_routes(audit):
    report = audit(group("throttle:60,1", get("a", "throttle:10,1")) + get("b", "throttle:5,1"))

    assert [rule for rule, _, _ in report.summary] == [
        "shared-throttle-counter",
        "stacked-throttle",
        "shared-throttle-counter",
    ]


def test_only_the_limit_that_is_outrun_is_an_error(audit):
    report = audit(get("a", "throttle:100,1", "throttle:5,1", "throttle:30,60"))

    assert [severity for _, severity, _ in report.summary] == ["warning", "error"]


def test_a_prefix_that_the_old_end_of_a_range_ignores_is_a_note(audit):
    routes = "Route::get('/a', fn () => 'a')->middleware(['throttle:50,1', 'throttle:5,1,a']);"
    [finding] = audit(routes, laravel="^5.8|^6.0").findings

    assert (finding.rule, str(finding.severity)) == ("stacked-throttle", "note")
    assert "also allows Laravel 6" in finding.message


@pytest.mark.parametrize(
    ("routes", "last_step_after_fix"),
    [
        pytest.param(group("throttle:60,1", get("a", "throttle:10,1")), [((200, 6),)], id="stacked"),
        pytest.param(group("throttle:60,1", get("a", "throttle:1,1")), [PASSES], id="stacked-unreachable"),
    ],
)
def test_a_prefix_ends_the_fault_on_real_laravel(audit, tmp_path, routes, last_step_after_fix):
    assert_the_fix_ends_the_fault(audit, tmp_path, routes, last_step_after_fix)


def test_a_finding_does_not_name_every_throttle_of_a_long_stack(audit):
    findings = audit(get("a", *(f"throttle:{limit},1" for limit in range(100, 160)))).findings

    assert len(findings) == 59
    assert "counted 60 times" in findings[0].message
    assert "throttle:107,1 and 52 more. Only 2 a minute pass" in findings[0].message
    assert findings[0].witness == ()
