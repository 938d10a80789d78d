"""The ways in which apps declare routes and throttles."""

import pytest

from tests.laravel.booting import Booted

LIMITED = {"GET /a": ["5,1"]}
HELPERS = '{"require": {"laravel/framework": "^12.0"}, "autoload": {"psr-4": {"App\\\\": "app/"}, "files": ["h.php"]}}'


@pytest.mark.parametrize(
    "routes",
    [
        "ROUTE::GET('a', fn () => 1)->MIDDLEWARE('throttle:5,1');",
        "app('router')->get('a', ['middleware' => 'throttle:5,1', fn () => 1]);",
        "$router->middleware(['throttle:5,1'])->get(uri: 'a', action: fn () => 1);",
        "Route::get('a', fn () => 1)->middleware(sprintf('throttle:%d,%d', 10 / 2, 1));",
        r"Route::view('a', 'v')->middleware(Illuminate\Routing\Middleware\ThrottleRequests::with(5, 1));",
        r"Route::view('a', 'v')->middleware(Illuminate\Routing\Middleware\ThrottleRequests::with(decayMinutes: 1,"
        " maxAttempts: 5));",
        "function limited($uri) { return Route::view($uri, 'v')->middleware('throttle:5,1'); } limited('a');",
        "Route::macro('slow', fn ($uri) => $this->view($uri, 'v')->middleware('throttle:5,1')); Route::slow('a');",
        r"Illuminate\Routing\Route::macro('slow', fn () => $this->middleware('throttle:5,1'));"
        " Route::view('a', 'v')->slow();",
        "foreach (['a' => 5] as $uri => $n) { Route::view($uri, 'v')->middleware(\"throttle:$n,1\"); }",
        "collect(['a'])->each(fn ($uri) => Route::view($uri, 'v')->middleware('throttle:5,1'));",
        "enum Tier: int { case Low = 5; function rule() { return 'throttle:'.$this->value.',1'; } }"
        " Route::view('a', 'v')->middleware(Tier::Low->rule());",
        "config(['quota.a' => 5]); Route::view('a', 'v')->middleware('throttle:'.config('quota.a').',1');",
        "Route::view('a', 'v')->middleware('throttle:9,1'); Route::view('a', 'v')->middleware('throttle:5,1');",
        "Route::view('a', 'v'); foreach (Route::getRoutes() as $route) { $route->middleware('throttle:5,1'); }",
        "Route::aliasMiddleware('slow', 'Illuminate\\Routing\\Middleware\\ThrottleRequests');"
        " Route::view('a', 'v')->middleware('slow:5,1');",
        "Route::pushMiddlewareToGroup('web', 'throttle:5,1'); Route::view('a', 'v');",
        "if (app()->environment('prod*')) { Route::view('a', 'v')->middleware('throttle:5,1'); }"
        " else { Route::view('b', 'v'); }",
        "Route::view('a', 'v')->middleware('throttle:5,1'); if (app()->runningInConsole()) Route::view('b', 'v');",
    ],
)
def test_each_spelling_gives_the_same_route(make_app, routes):
    assert Booted(make_app(routes)).understood == LIMITED


def test_route_files_are_found_by_a_glob_and_share_the_group(make_app):
    routes = """
        Route::middleware('throttle:5,1')->prefix('x')->group(function () {
            foreach (glob(__DIR__.'/parts/*.php') as $file) require $file;
        });
    """
    files = {f"routes/parts/{name}.php": f"<?php Route::view('{name}', 'v');" for name in "ab"}

    assert Booted(make_app(routes, files=files)).understood == {"GET /x/a": ["5,1"], "GET /x/b": ["5,1"]}


def test_a_helper_function_is_found_through_a_file_that_includes_others(make_app):
    files = {
        "composer.json": HELPERS,
        "h.php": "<?php\nrequire_once __DIR__.'/more.php';\n",
        "more.php": "<?php\nif (! function_exists('per_minute')) {\n"
        '    function per_minute($n)\n    {\n        return "throttle:$n,1";\n    }\n}\n',
    }

    assert Booted(make_app("Route::view('a', 'v')->middleware(per_minute(5));", files=files)).understood == LIMITED


def test_a_facade_has_the_alias_that_the_config_gives_it(make_app):
    files = {
        "config/app.php": r"<?php return ['aliases' => ['Way' => Illuminate\Support\Facades\Route::class]];",
        "routes/web.php": "<?php Way::view('a', 'v')->middleware('throttle:5,1');",
    }

    assert Booted(make_app(files=files)).understood == LIMITED


def test_a_path_comes_from_the_translations_of_the_configured_locale(make_app):
    files = {"lang/nl/paths.php": "<?php return ['about' => 'over'];"}
    app = make_app("Route::view(trans('paths.about'), 'v');", env={"APP_LOCALE": "nl"}, files=files)

    assert Booted(app).understood == {"GET /over": []}


def test_what_depends_on_the_database_is_conditional(make_app):
    routes = """
        if (Schema::hasTable('shops')) Route::view('shop', 'v');
        Route::view('always', 'v');
        if (! DB::table('flags')->exists()) return;
        Route::view('beta', 'v');
    """

    assert Booted(make_app(routes)).understood == {"GET /shop?": [], "GET /always": [], "GET /beta?": []}


def test_a_throttle_that_is_added_on_an_unknown_condition_is_conditional(make_app):
    routes = (
        "$all = ['auth']; if (Cache::get('busy')) $all[] = 'throttle:5,1'; Route::view('a', 'v')->middleware($all);"
    )

    (route,) = Booted(make_app(routes)).app.routes

    assert [(throttle.parameters, throttle.conditional) for throttle in route.throttles] == [("5,1", True)]
    assert not route.conditional


@pytest.mark.parametrize(
    ("routes", "place", "table"),
    [
        ("Route::prefix(Shop::slug())->group(fn () => Route::view('a', 'v'));", "Shop::slug()", {"GET /{?}/a": []}),
        ("Route::view('a', 'v')->middleware(Shop::guards());", "middleware(Shop::guards())", {"GET /a": []}),
        ("Route::view('a', 'v')->middleware('throttle:'.Shop::n());", "'throttle:'.Shop::n()", {"GET /a": ["{?}"]}),
        ("require Shop::routeFile();", "require Shop::routeFile()", {}),
        ("require __DIR__.'/gone.php';", "require __DIR__.'/gone.php'", {}),
        ("Route::sitemaps();", "Route::sitemaps()", {}),
        ("Acme\\Shop::routes();", "Acme\\Shop::routes()", {}),
        ("Shop::each(fn () => Route::view('a', 'v'));", "Shop::each(fn () => Route::view('a', 'v'))", {"GET /a?": []}),
    ],
)
def test_what_could_hide_a_route_or_a_throttle_is_a_blind_spot(make_app, routes, place, table):
    booted = Booted(make_app(routes))

    assert [text for text, _ in booted.blind] == [place]
    assert booted.table == table


def test_unknowns_that_hide_nothing_are_not_reported(make_app):
    boot = """
        View::composer('*', fn ($view) => $view->with('here', Route::currentRouteName()));
        Post::observe(Shop::observer());
    """
    routes = "Route::view('a', 'v', Shop::data())->name(Shop::name())->middleware('role:'.Shop::role());"

    assert Booted(make_app(routes, boot=boot)).understood == {"GET /a": []}


def test_a_secret_in_a_path_is_shown_by_its_name(make_app):
    app = make_app("Route::post('hook/'.env('BOT_TOKEN'), fn () => 1);", env={"BOT_TOKEN": "hunter2hunter2"})

    assert Booted(app).understood == {"POST /hook/{BOT_TOKEN}": []}


@pytest.mark.parametrize(
    ("laravel", "expected"),
    [("5.2.45", "GET /posts/{posts}"), ("5.3.31", "GET /posts/{post}")],
)
def test_resource_parameters_are_singular_since_5_3(make_app, laravel, expected):
    app = make_app("Route::resource('posts', 'Posts', ['only' => ['show']]);", laravel=laravel)

    assert list(Booted(app).understood) == [expected]


def test_a_resource_that_is_kept_in_a_variable_is_declared_with_its_later_calls(make_app):
    routes = "$r = Route::apiResource('tags', 'Tags')->only('index'); $r->middleware('throttle:5,1');"

    assert Booted(make_app(routes)).understood == {"GET /tags": ["5,1"]}


def test_an_implicit_controller_has_a_route_for_each_public_method(make_app):
    controller = r"""<?php namespace App;
        class Desk { function getIndex() {} function postNewTicket() {} protected function getKey() {} }
    """
    app = make_app(r"Route::controller('desk', 'App\Desk');", laravel="5.2.45", files={"app/Desk.php": controller})
    more = "{one?}/{two?}/{three?}/{four?}/{five?}"

    assert list(Booted(app).understood) == [
        f"GET /desk/index/{more}",
        "GET /desk",
        f"POST /desk/new-ticket/{more}",
        "GET /desk/{_missing}",
    ]


@pytest.mark.parametrize(
    "route",
    ["->get('GET')['a']", "->getRoutesByMethod()['GET']['a']", "->getRoutesByName()['page']", "->getByAction('C@i')"],
)
def test_a_provider_can_look_a_route_up_and_throttle_it(make_app, route):
    boot = f"$this->app->booted(fn () => Route::getRoutes(){route}->middleware('throttle:5,1'));"

    assert Booted(make_app("Route::get('a', 'C@i')->name('page');", boot=boot)).understood == {"GET /a": ["5,1"]}


def test_when_unless_and_tap_run_their_callbacks(make_app):
    routes = """
        Route::tap(fn ($router) => $router->view('a', 'v')
            ->when(true, fn ($route) => $route->middleware('throttle:5,1'))
            ->unless(true, fn ($route) => $route->middleware('throttle:9,1')));
    """

    assert Booted(make_app(routes)).understood == {"GET /a": ["5,1"]}


def test_a_resource_that_an_arrow_function_returns_is_declared_with_its_group(make_app):
    routes = """
        Route::prefix('a')->group(fn () => Route::resource('b', 'C')->only('index'));
        Route::get('a/b', 'C')->middleware('throttle:5,1');
    """

    assert Booted(make_app(routes)).understood == {"GET /a/b": ["5,1"]}


@pytest.mark.parametrize(
    ("routes", "dropped"),
    [
        ("Route::prefix('a')->group(fn () => Route::view('b', 'v'))->middleware('throttle:5,1');", 1),
        ("Route::group([], fn () => Route::view('b', 'v'))->middleware('throttle:5,1');", 1),
        ("$group = Route::prefix('a'); $group->middleware('throttle:5,1'); $group->get('b', 'C');", 0),
        ("Route::middleware('throttle:5,1')->group(function () {});", 0),
        ("Route::middleware('throttle:5,1')->feeds();", 0),
    ],
)
def test_a_throttle_that_no_group_follows_is_dropped(audit, routes, dropped):
    assert len(audit(routes).of("dropped-throttle")) == dropped


def test_the_alias_is_not_resolved_in_the_global_middleware(audit):
    report = audit("Route::view('a', 'v');", middleware="$middleware->append('throttle:60,1');")

    assert report.summary == [("invalid-throttle", "error", "'throttle:60,1'")]
