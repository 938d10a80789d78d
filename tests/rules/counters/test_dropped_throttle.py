import pytest

from tests.support.route_snippets import get
from tests.support.witnesses import assert_other_routes_end_the_fault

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


@pytest.mark.parametrize(
    ("on_route", "severity"), [("api", "warning"), ("throttle:3,1", "note")], ids=["alone", "also-on-the-route"]
)
def test_a_throttle_inside_an_action(audit, on_route, severity):
    controller = r"""
        <?php
        namespace App;
        class Export extends \Illuminate\Routing\Controller {
            public function __invoke() { $this->middleware('throttle:3,1'); return 1; }
        }
    """
    route = rf"Route::get('/a', App\Export::class)->middleware('{on_route}');"
    report = audit(route, files={"app/Export.php": controller})

    assert [(rule, level) for rule, level, _ in report.summary] == [("dropped-throttle", severity)]


@pytest.mark.parametrize(
    ("bad", "good", "before", "after"),
    [
        (
            "Route::middleware('throttle:3,1')->middleware('api')->group(fn () => Route::get('/a', fn () => 1));",
            "Route::middleware(['throttle:3,1', 'api'])->group(fn () => Route::get('/a', fn () => 1));",
            ((200, 4),),
            ((200, 3), (429, 1)),
        ),
    ],
)
def test_on_real_laravel(audit, tmp_path, bad, good, before, after):
    assert_other_routes_end_the_fault(audit, tmp_path, "dropped-throttle", bad, good, before, after)
