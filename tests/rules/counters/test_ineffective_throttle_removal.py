import pytest

from tests.support.route_snippets import group
from tests.support.witnesses import assert_other_routes_end_the_fault

RULE = "ineffective-throttle-removal"


def exempt(entry, more=""):
    return f"Route::get('/hook', fn () => 1)->withoutMiddleware({entry}){more};"


@pytest.mark.parametrize(
    "entry", ["'throttle'", "'throttle:60'", r"\Illuminate\Routing\Middleware\ThrottleRequests::class"]
)
def test_another_spelling_removes_nothing(audit, entry):
    report = audit(group("throttle:60,1", exempt(entry)))

    assert report.summary == [(RULE, "warning", entry)]
    assert "answers 429 after 60 requests" in report.findings[0].message
    assert "withoutMiddleware('throttle:60,1')" in report.findings[0].advice


def test_the_exact_string_removes_it(audit):
    assert audit(group("throttle:60,1", exempt("'throttle:60,1'"))).summary == []


@pytest.mark.parametrize("more", ["", "->middleware('throttle:500,1')"])
def test_with_nothing_inherited_it_is_a_leftover(audit, more):
    assert audit(exempt("'throttle:api'", more)).summary == [(RULE, "note", "'throttle:api'")]


def test_a_global_throttle_cannot_be_removed(audit):
    [finding] = audit(
        "Route::post('/hook', fn () => 'ok')->withoutMiddleware('throttle:all');",
        boot="RateLimiter::for('all', fn ($request) => Limit::perMinute(5)->by($request->ip()));",
        middleware=r"$middleware->append(\Illuminate\Routing\Middleware\ThrottleRequests::class.':all');",
    ).of("ineffective-throttle-removal")

    assert str(finding.severity) == "warning"
    assert "no route can exclude global middleware" in finding.message


@pytest.mark.parametrize(
    ("bad", "good", "before", "after"),
    [
        (
            group("throttle:3,1", "Route::get('/a', fn () => 1)->withoutMiddleware('throttle');"),
            group("throttle:3,1", "Route::get('/a', fn () => 1)->withoutMiddleware('throttle:3,1');"),
            ((200, 3), (429, 1)),
            ((200, 4),),
        ),
    ],
)
def test_on_real_laravel(audit, tmp_path, bad, good, before, after):
    assert_other_routes_end_the_fault(audit, tmp_path, "ineffective-throttle-removal", bad, good, before, after)
