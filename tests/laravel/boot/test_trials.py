"""Code that something unread may run is evaluated, and reported only if it touches what we audit."""

import pytest

from tests.laravel.booting import PAGE, Booted, composer, php_class

PROVIDER = r"extends \Illuminate\Support\ServiceProvider"
DEFERRED = PROVIDER + r" implements \Illuminate\Contracts\Support\DeferrableProvider"
LISTED = {"bootstrap/providers.php": r"<?php return [App\Providers\AppServiceProvider::class, App\Extra::class];"}
MATCHED = r"\Illuminate\Routing\Events\RouteMatched"
TOUCHES = [
    r"\Route :: /* a */ view ('a', 'v');",
    r"\RateLimiter::for('a', fn () => null);",
    r"\Illuminate\Http\Middleware\TrustProxies::at('*');",
    r"app('router')->pushMiddlewareToGroup('web', 'a');",
    r"app(\Illuminate\Contracts\Http\Kernel::class)->pushMiddleware('a');",
]
HARMLESS = "logger('Route::get( throttle:5 RateLimiter::for(');"
WAYS = [
    r"\Acme\Hooks::add(fn () => \App\Module::go());",
    r"\Acme\Hooks::add(['deep' => [fn () => \App\Module::go()]]);",
    r"\Acme\Hooks::add([\App\Module::class, 'go']);",
    r"\Acme\Hooks::add('App\Module@go');",
    r"\Acme\Hooks::add(\App\Module::class);",
    r"\Acme\Hooks::add(new \App\Module);",
    r"\App\Models\Plugin::all()->each(fn () => \App\Module::go());",
    r"$this->app->afterResolving('view', fn () => \App\Module::go());",
    r"$this->app->extend(\Acme\Hooks::service(), fn () => \App\Module::go());",
    r"$this->app->bindMethod('a@b', fn () => \App\Module::go());",
    r"\Event::listen(\Acme\Booted::class, \App\Module::class);",
    r"\Event::listen('plugin.a', \App\Module::class); event('plugin.'.\Acme\Hooks::name());",
    rf"\Event::listen({MATCHED}::class, \App\Module::class);",
    r"$this->app->bind(\Acme\Contract::class, fn () => \App\Module::go());",
    r"app(\Acme\Loader::class, ['then' => fn () => \App\Module::go()]);",
    r"\Artisan::call(\App\Module::class);",
    r"dispatch(fn () => \App\Module::go());",
]


def kernel(members):
    return {
        "laravel": "10.50.3",
        "files": php_class("Http\\Kernel", members, r"extends \Illuminate\Foundation\Http\Kernel"),
    }


def module(code):
    return php_class("Module", f"function handle() {{ self::go(); }} static function go() {{ {code} }}")


@pytest.mark.parametrize("way", WAYS)
def test_what_may_run_matters_only_if_it_declares(make_app, way):
    declaring = Booted(make_app(boot=way, files=module(TOUCHES[0])))
    assert (declaring.table, len(declaring.blind)) == ({"GET /a?": []}, 1)

    assert Booted(make_app(boot=way, files=module(HARMLESS))).understood == {}


@pytest.mark.parametrize("code", TOUCHES[1:])
def test_limiters_middleware_and_proxies_matter_too(make_app, code):
    code = code.replace("\\RateLimiter", r"\Illuminate\Support\Facades\RateLimiter")

    assert any("runs this callback" in reason for _, reason in Booted(make_app(boot=WAYS[0], files=module(code))).blind)


def test_a_setting_that_it_writes_becomes_uncertain(make_app):
    boot = r"config(['a.b' => 'one']); \Acme\Hooks::add(fn () => config(['a.b' => 'two']));"

    assert Booted(make_app("Route::view(config('a.b'), 'v');", boot=boot)).table == {"GET /one?": [], "GET /two?": []}


@pytest.mark.parametrize(
    "boot",
    [
        r"\Illuminate\Support\Facades\View::composer('*', fn () => \App\Module::go());",
        r"\Broadcast::channel('a', fn () => \App\Module::go());",
        r"\Event::listen(\Illuminate\Auth\Events\Login::class, \App\Module::class);",
        r"$this->app->terminating(fn () => \App\Module::go()); $this->commands([\App\Module::class]);",
    ],
)
def test_what_runs_after_routing_is_left_alone(make_app, boot):
    assert Booted(make_app(boot=boot, files=module(TOUCHES[0]))).understood == {}


@pytest.mark.parametrize(
    ("body", "count"),
    [
        ("$event->route->withoutMiddleware('throttle');", 1),
        ("$event->route->action = [];", 1),
        ("logger($event->route->middleware(), [$event->route->uri]);", 0),
    ],
)
def test_a_discovered_listener_may_change_the_matched_route(make_app, body, count):
    files = php_class("Listeners\\Matched", f"function handle({MATCHED} $event) {{ {body} }}")

    assert len(Booted(make_app(PAGE, files=files)).blind) == count


@pytest.mark.parametrize(("service", "table"), [("translator", {"GET /a?": []}), ("own", {})])
def test_the_framework_may_load_a_deferred_provider(make_app, service, table):
    members = f"function provides() {{ return ['{service}']; }} function boot() {{ {TOUCHES[0]} }}"
    booted = Booted(make_app(files=LISTED | php_class("Extra", members, DEFERRED)))

    assert (booted.table, len(booted.blind)) == (table, len(table))


@pytest.mark.parametrize(
    ("app", "reason"),
    [
        ({"boot": "$this->app->flush();"}, "Application::flush()"),
        ({"boot": "$this->callBootedCallbacks();"}, "callBootedCallbacks()"),
        ({"boot": r"$this->app->instance('config', new \Acme\Settings);"}, "replaces the service config"),
        ({"boot": r"$this->app->extend('router', fn () => new \Acme\Router);"}, "replaces the service router"),
        ({"boot": r"app(\Acme\Plugins::first())->start();"}, "name of its class"),
        ({"boot": r"$this->app->tag(\Acme\Plugins::all(), 't'); foreach (app()->tagged('t') as $p) $p->up();"}, "up()"),
        ({"boot": r"$this->app->when(\Acme\Plugins::first())->needs('$a')->give(1);"}, "which class or parameter"),
        (
            {"boot": r"app()->bind(\Acme\Names::one(), \Illuminate\Http\Middleware\TrustProxies::class);"},
            "the place of",
        ),
        (kernel("function handle($request) { return \\Acme\\Server::run($request); }"), "in its own way"),
        (kernel(f"function dispatchToRouter() {{ return function () {{ {TOUCHES[0]} }}; }}"), "is dispatched"),
        ({"boot": r"$class = \Acme\Plugins::first(); (new $class)->start();"}, "name of its class"),
        ({"boot": r"app()->call(\Acme\Plugins::first());"}, "This callback may add routes"),
        ({"boot": r"\Acme\Setup::apply(['router' => app('router')]);"}, "The router is handed"),
        ({"boot": r"\Acme\Setup::apply(app(\Illuminate\Contracts\Http\Kernel::class));"}, "The kernel is handed"),
        ({"boot": "app()->instance('middleware.disable', true);"}, "switch all middleware off"),
        ({"middleware": "$middleware->somethingNew();"}, "Middleware::somethingNew()"),
        ({"middleware": r"$middleware->appendToGroup(\Acme\Groups::name(), 'throttle');"}, "which group"),
        ({"files": composer("laravel/mcp") | {"routes/ai.php": "<?php Mcp::web('a', 'B');"}}, "laravel/mcp loads"),
    ],
)
def test_what_is_neither_followed_nor_harmless_is_reported(make_app, app, reason):
    assert any(reason in text for _, text in Booted(make_app(**app)).blind)


def test_comments_in_a_package_s_route_file_declare_nothing(make_app):
    files = composer("laravel/mcp") | {"routes/ai.php": "<?php use Laravel\\Mcp\\Facades\\Mcp;\n// Route::get('a');"}

    assert Booted(make_app(files=files)).blind == []


@pytest.mark.parametrize(
    ("parts", "fatal", "table"),
    [
        ({"boot": "throw new Exception;"}, False, {"GET /a": []}),
        ({"boot": "$this->booted(fn () => throw new Exception);"}, False, {"GET /a": []}),
        ({"api": "throw new Exception;"}, True, {}),
        ({"middleware": "exit;"}, True, {"GET /a": []}),
    ],
)
def test_a_throw_is_fatal_if_routes_or_the_boot_are_lost(make_app, parts, fatal, table):
    booted = Booted(make_app(PAGE, **parts))

    assert ([spot.fatal for spot in booted.app.blind_spots], booted.table) == ([fatal], table)
