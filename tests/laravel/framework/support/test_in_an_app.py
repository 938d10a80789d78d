"""Pipelines and managers, which need the container, give the middleware that they give in Laravel."""

import json

import pytest

from tests.judge import App
from tests.laravel.booting import Booted
from tests.php.running import UNKNOWN, evaluate

CLASSES = r"""
    use Illuminate\Pipeline\Pipeline;
    class Add {
        function handle($list, $next, $max = 1, $minutes = 1) { return $next([...$list, "throttle:$max,$minutes"]); }
        function other($list, $next) { return $next([...$list, 'throttle:8,8']); }
    }
    class Invoked { function __invoke($list, $next) { return [...$next($list), 'throttle:7,7']; } }
    class Stages extends Pipeline { protected $pipes = [Add::class]; }
    class Driver { function __construct(public $max) {} function get() { return "throttle:$this->max,1"; } }
    class Limits extends Illuminate\Support\Manager {
        function getDefaultDriver() { return 'two-step'; }
        function fresh() { return $this->createDriver('two_step'); }
        function createTwoStepDriver() { return new Driver(2); }
    }
"""
PIPELINE = "app(Pipeline::class)->send([])"
MIDDLEWARE = [
    f"{PIPELINE}->through('Add:2,3', new Add, Invoked::class)->thenReturn()",
    f"{PIPELINE}->through([Add::class])->via('other')->then(fn ($list) => [...$list, 'throttle:9,9'])",
    f"{PIPELINE}->through([fn ($list, $next) => ['throttle:4,4'], Add::class])->thenReturn()",
    "(new Stages(app()))->send([])->thenReturn()",
    "app(Limits::class)->get()",
    "app(Limits::class)->fresh()->get()",
    "app(Limits::class)->extend('own', fn ($app) => new Driver(6))->driver('own')->get()",
    "tap(new Limits(app()), fn ($m) => $m->driver()->max = 5)->get()",
    "tap(new Limits(app()), fn ($m) => $m->driver()->max = 5)->forgetDrivers()->get()",
    "'throttle:' . count(tap(app(Limits::class))->driver()->getDrivers())",
    "app(Limits::class)->getContainer()->make(Driver::class, ['max' => 3])->get()",
]


def test_middleware_is_that_of_laravel(tmp_path):
    routes = "".join(f"Route::get('r{n}', fn () => 1)->middleware({code});" for n, code in enumerate(MIDDLEWARE))
    app = App(tmp_path / "app", routes=CLASSES + routes)
    listing = (
        "foreach (app('router')->getRoutes() as $r) $all[\"GET /$r->uri\"] = $r->middleware(); echo json_encode($all);"
    )
    real = json.loads(app.run(listing))

    expected = {route: [name.removeprefix("throttle:") for name in names] for route, names in real.items()}

    assert Booted(app.root).understood == expected


def test_a_function_of_the_safe_package_writes_to_its_arguments(make_app):
    code = r"Safe\preg_match('/[0-9]/', 'a5', $m); Route::get('a', fn () => 1)->middleware('throttle:' . $m[0]);"
    assert Booted(make_app(code)).understood["GET /a"] == ["5"]


def test_a_manager_with_no_default_driver_that_we_can_read():
    assert evaluate(r"class M extends Illuminate\Support\Manager {} return (new M)->anything();") == UNKNOWN


@pytest.mark.parametrize("stages", ["through(['Some\\\\Package\\\\Stage'])", "pipe(mystery())->withinTransaction()"])
def test_what_follows_a_stage_that_we_cannot_read_may_happen(make_app, stages):
    declare = "fn () => Route::get('a', fn () => 1)->middleware('throttle:5,1')"
    app = make_app(f"app(Illuminate\\Pipeline\\Pipeline::class)->send(1)->{stages}->then({declare});")
    assert Booted(app).table["GET /a?"] == ["5,1"]
