import pytest

from tests.support.route_snippets import get
from tests.support.witnesses import PASSES, assert_other_routes_end_the_fault

BOOT = "RateLimiter::for('api', fn ($r) => Limit::perMinute(60)->by($r->user()?->id ?: $r->ip()));"


@pytest.mark.parametrize(
    ("parameters", "laravel", "severity", "words"),
    [
        ("3,0", "12.67.0", "error", "clients get no limit at all"),
        ("3,0.01", "12.67.0", "error", "clients get no limit at all"),
        ("3,1m", "10.48.0", "error", "the window '1m' is not a number"),
        ("3,", "12.67.0", "error", "a 500 for every request"),
        ("3:60", "11.2.0", "warning", "guests get 3 a minute and users get 1 a minute"),
        ("3:60", "12.67.0", "error", "a 500 for every request"),
        ("3/60", "^11.0", "error", "From Laravel 11.3 clients get a 500 for every request; on the earlier"),
        ("3.60", "12.67.0", "warning", "clients get 3 a minute"),
        ("0,1", "12.67.0", "warning", "clients get 1 a minute"),
        ("", "12.67.0", "error", "the limit '' is not a number"),
        ("api,1", "10.48.0", "warning", "only when its name is the whole text"),
        ("api|api", "12.67.0", "error", "only when its name is the whole text"),
        ("rate_limit,1", "12.67.0", "error", "guests get a 500"),
    ],
)
def test_misread_parameters(audit, parameters, laravel, severity, words):
    report = audit(get("a", f"throttle:{parameters}"), boot=BOOT, laravel=laravel)

    assert report.summary == [("invalid-throttle", severity, f"'throttle:{parameters}'")]
    assert words in report.findings[0].message


@pytest.mark.parametrize("parameters", ["3", " 3 , 2", "3,0.5", "2|5,1", "2|rate_limit,1", "api", "9" * 400 + ",1e999"])
def test_odd_but_sound_parameters(audit, parameters):
    assert audit(get("a", f"throttle:{parameters}"), boot=BOOT).of("invalid-throttle") == []


def test_an_attribute_is_sound_behind_auth(audit):
    assert audit(get("a", "auth", "throttle:rate_limit,1")).summary == []


@pytest.mark.parametrize("name", ["uploads", "10-per-minute", "2fa"])
def test_a_name_is_left_to_the_rule_about_limiters(audit, name):
    assert audit(get("a", f"throttle:{name}")).of("invalid-throttle") == []


def test_the_advice_repeats_the_numbers(audit):
    assert "throttle:3,60." in audit(get("a", "throttle:3:60")).findings[0].advice


def test_a_plain_throttle_as_global_middleware(audit):
    append = r"$middleware->append('Illuminate\Routing\Middleware\ThrottleRequests:60,1');"
    [finding] = audit(get("a"), middleware=append).findings

    assert (finding.rule, str(finding.severity)) == ("invalid-throttle", "error")
    assert "Every guest gets a 500" in finding.message


def test_the_alias_crashes_as_global_middleware(audit):
    [finding] = audit("Route::get('/a', fn () => 1);", middleware="$middleware->append('throttle:60,1');").findings

    assert (finding.rule, str(finding.severity)) == ("invalid-throttle", "error")
    assert finding.message.endswith("Every request gets a 500.")


@pytest.mark.parametrize(
    ("bad", "good", "before", "after"),
    [
        (get("a", "throttle:3,0"), get("a", "throttle:3,1"), ((200, 4),), ((200, 3), (429, 1))),
        (get("a", "throttle:3,1m"), get("a", "throttle:3,1"), ((500, 1),), PASSES),
    ],
)
def test_on_real_laravel(audit, tmp_path, bad, good, before, after):
    assert_other_routes_end_the_fault(audit, tmp_path, "invalid-throttle", bad, good, before, after)
