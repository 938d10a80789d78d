import pytest

from tests.laravel.booting import composer
from tests.support.caches import CACHES_ROUTES
from tests.support.limiter_rules import BY_IP, OPEN, TWO_BY_IP
from tests.support.limiter_snippets import limiter, route, verdicts
from tests.support.witnesses import assert_another_limiter_ends_the_fault


@pytest.mark.parametrize(
    ("laravel", "words"),
    [("11.3.0", "Every request then gets a 500"), ("11.2.0", "one request a minute"), ("^11.0", "From Laravel 11.3")],
)
def test_undefined_limiter_says_what_this_release_does(audit, laravel, words):
    [finding] = audit(route("throttle:qouta"), boot=limiter(BY_IP), laravel=laravel).findings

    assert (finding.rule, str(finding.severity)) == ("undefined-limiter", "error")
    assert words in finding.message
    assert "did you mean 'quota'?" in finding.advice


def test_a_limiter_in_a_route_file_is_lost_to_the_route_cache(audit):
    assert audit(limiter(BY_IP) + OPEN, files=CACHES_ROUTES).summary == [("undefined-limiter", "warning", "'quota'")]
    assert audit(limiter(BY_IP) + OPEN).summary == [("undefined-limiter", "note", "'quota'")]
    assert audit(limiter(BY_IP) + route()).summary == []


def test_a_name_that_may_be_an_attribute_of_the_user_is_a_note(audit):
    assert verdicts(audit(route("auth", "throttle:rate_limit"))) == ["note undefined-limiter"]


@pytest.mark.parametrize(
    ("bad", "good", "last_step_after"),
    [
        (None, TWO_BY_IP, None),
    ],
)
def test_on_real_laravel(audit, tmp_path, bad, good, last_step_after):
    assert_another_limiter_ends_the_fault(audit, tmp_path, "undefined-limiter", bad, good, last_step_after)


@pytest.mark.parametrize("misspelt", ["xeport-77-daily", "report-77-dialy", "reprot-77-daily", "Report-77-daily"])
def test_the_name_meant_is_found_among_many(audit, misspelt):
    limiters = "".join(limiter(BY_IP, f"report-{number}-daily") for number in range(200))

    [finding] = audit(route(f"throttle:{misspelt}"), boot=limiters).findings

    assert "did you mean 'report-77-daily'?" in finding.advice


@pytest.mark.parametrize(("limiter", "severity"), [("messenger-api", "note"), ("uploads", "error"), ("api", "error")])
def test_an_unread_package_may_define_a_limiter_of_its_own_name(audit, limiter, severity):
    routes = f"Route::view('a', 'v')->middleware('throttle:{limiter}');"

    report = audit(routes, files=composer("acme/laravel-messenger", "acme/api-docs"))

    assert [found[:2] for found in report.summary] == [("undefined-limiter", severity)]
