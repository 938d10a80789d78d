import pytest

from tests.counters.snippets import get

TWO_CALLS = "Route::middleware('throttle:3,1')->middleware('auth')"


@pytest.mark.parametrize(
    ("routes", "words"),
    [
        (f"{TWO_CALLS}->group(function () {{ {get('a')} }});", "same group"),
        (get("a", "throttle:3,1") + get("a"), "a later route"),
    ],
)
def test_a_replaced_throttle(audit, routes, words):
    report = audit(routes)

    assert report.summary == [("dropped-throttle", "warning", "'throttle:3,1'")]
    assert words in report.findings[0].message


def test_calls_on_a_route_add_up(audit):
    assert audit("Route::get('/a', fn () => 1)->middleware('throttle:3,1')->middleware('auth');").summary == []


def test_the_same_limit_from_elsewhere_makes_it_a_note(audit):
    routes = f"{TWO_CALLS}->group(function () {{ {get('a', 'throttle:3,1')} }});"

    assert audit(routes).summary == [("dropped-throttle", "note", "'throttle:3,1'")]
