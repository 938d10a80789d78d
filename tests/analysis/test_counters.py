"""Who shares which counter, and what each route really allows."""

import pytest

from auditor.analysis.counters import QuotaVerdict
from auditor.analysis.rates import Rate
from tests.support.route_snippets import get


def sharing(report):
    return {
        counter.id: sorted(route.uri for member in counter.members for route in member.routes)
        for counter in report.site.counters.all
    }


def quotas(report, uri):
    return report.site.counters.quotas(next(route for route in report.site.app.routes if route.uri == uri))


def test_guests_and_users_have_separate_counters(audit):
    report = audit(get("a", "throttle:5,1") + get("b", "auth", "throttle:9,1"))

    assert sharing(report) == {"plain throttles, by address": ["a"], "plain throttles, by user": ["a", "b"]}


def test_counters_with_the_same_members_are_shown_as_one(audit):
    report = audit(get("a", "throttle:30,1") + get("b", "throttle:60,1"))
    [quota] = quotas(report, "b")

    assert sharing(report) == {"plain throttles, by user or address": ["a", "b"]}
    assert (quota.signed_in, quota.declared, quota.real, quota.ceiling) == (None, (Rate(60, 60),), Rate(60, 60), 30)


def test_a_domain_separates_guests_only(audit):
    report = audit(get("a", "throttle:5,1", start="Route::domain('x.test')->") + get("b", "throttle:9,1"))

    assert sharing(report) == {
        "plain throttles on x.test, by address": ["a"],
        "plain throttles, by address": ["b"],
        "plain throttles, by user": ["a", "b"],
    }


@pytest.mark.parametrize(
    ("laravel", "counters"),
    [("5.4.36", [["a"], ["b"], ["c"]]), ("5.8.38", [["a", "b", "c"]]), ("6.0.0", [["a"], ["b", "c"]])],
)
def test_sharing_depends_on_the_release(audit, laravel, counters):
    report = audit(get("a", "throttle:5,1") + get("b", "throttle:9,1,x") + get("c", "throttle:9,1,x"), laravel=laravel)

    assert sorted(map(list, set(map(tuple, sharing(report).values())))) == counters


def test_each_limit_of_a_named_limiter_has_its_counter(audit):
    boot = "RateLimiter::for('x', fn ($r) => [Limit::perMinute(3)->by($r->ip()), Limit::perHour(50)]);"
    report = audit(get("a", "throttle:x"), boot=boot)
    [quota] = quotas(report, "a")

    assert list(sharing(report)) == ["limiter x, by address", "limiter x, for everyone together"]
    assert (quota.declared, quota.real) == ((Rate(3, 60), Rate(50, 3600)), Rate(3, 60))


def test_guests_and_users_can_have_different_limits(audit):
    report = audit(get("a", "throttle:2|5,1"))

    assert [(quota.signed_in, quota.real.attempts) for quota in quotas(report, "a")] == [
        (False, 2),
        (True, 5),
    ]


@pytest.mark.parametrize(
    ("throttle", "env", "verdict"),
    [
        ("throttle:3,0", None, QuotaVerdict.UNLIMITED),
        ("throttle:3,1", {"CACHE_STORE": "array"}, QuotaVerdict.UNLIMITED),
        ("throttle:3,1m", None, QuotaVerdict.CRASHES),
        ("throttle:rate_limit,1", None, QuotaVerdict.UNKNOWN),
    ],
)
def test_a_route_without_a_real_limit_says_why(audit, throttle, env, verdict):
    [quota] = quotas(audit(get("a", "auth", throttle), env=env), "a")

    assert (quota.verdict, quota.real) == (verdict, None)


def test_an_unthrottled_route_has_no_quota(audit):
    assert quotas(audit(get("a")), "a") == ()


@pytest.mark.parametrize(
    ("rate", "words"),
    [
        (Rate(30, 60), "30 a minute"),
        (Rate(1000, 3600), "1,000 an hour"),
        (Rate(3, 90), "3 every 90 seconds"),
        (Rate(5, 172800), "5 every 2 days"),
        (Rate(None, 60), "an unknown number a minute"),
    ],
)
def test_rates_in_words(rate, words):
    assert str(rate) == words
