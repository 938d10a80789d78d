"""Start-up code in many spellings, each with the throttles and the proxy trust that real Laravel 8 gave it.

`recorded.txt` has the parts of each app. `@pkg` is what the real run had in vendor/, which we are not shown. One that
is `@doubtful` cannot be worked out from the app alone, and the report has to say so.
"""

import json
import re
from pathlib import Path

import pytest

from tests.laravel.booting import Booted, composer, php_class
from tests.support.apps import write_files
from tests.support.idioms import write_idiom

RECORDED = dict(re.findall(r"(?ms)^== (\S+)\n(.*?)(?=^== |\Z)", Path(__file__).with_name("recorded.txt").read_text()))
IMPORTS = r"""
    use Illuminate\Support\Facades\{Artisan, Auth, Cache, Config, DB, Event, File, Gate, Log, RateLimiter, Route};
    use Illuminate\Support\Facades\{Schema, Storage, URL, Validator, View};
    use Illuminate\Support\{Arr, ServiceProvider, Str};
    use Illuminate\Cache\RateLimiting\Limit;
    use Illuminate\Contracts\Http\Kernel as K;
    use Illuminate\Database\Eloquent\Model;
    use Illuminate\Http\Request;
    use Illuminate\Routing\{Controller, Router};
"""
ROUTE = "Route::get('/a', fn () => 1)->name('a')->middleware('throttle:'.config('x.t', env('T', 5)).',1');"
PROVIDER = "app/Providers/AppServiceProvider.php"
EMPTY_PROVIDER = """class AppServiceProvider extends ServiceProvider {
    /* members */ function register() { /* register */ } function boot() { /* boot */ }
}"""
# For each part that goes into an existing file: that file, the text that it replaces, and what it becomes.
PLACES = {
    "app": ("bootstrap/app.php", "return $app;", "{} return $app;"),
    "boot": (PROVIDER, "/* boot */", "{}"),
    "env": (".env", "APP_KEY", "{}\nAPP_KEY"),
    "kernel": ("app/Http/Kernel.php", "protected $routeMiddleware", "{} protected $routeMiddleware"),
    "members": (PROVIDER, "/* members */", "{}"),
    "proxies": ("app/Http/Middleware/TrustProxies.php", "protected $proxies = null;", "{}"),
    "register": (PROVIDER, "/* register */", "{}"),
    "routes": ("routes/plain.php", ROUTE, "{}"),
}


def replace(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


def add_part(root, kind, body):
    first, _, rest = body.partition(" ")
    if kind in PLACES:
        path, old, new = PLACES[kind]
        replace(root / path, old, new.format(body))
    elif kind == "sub":
        path, old, new = (piece.strip() for piece in body.split("¦"))
        replace(root / path, old, new)
    elif kind in ("file", "php"):
        text = f"<?php {IMPORTS} {rest}" if kind == "php" else rest.replace(r"\n", "\n")
        write_files(root, {first: text.encode()})
    elif kind in ("class", "interface", "provider", "trait"):
        text = f"<?php namespace App; {IMPORTS} {kind.replace('provider', 'class')} {body}"
        write_files(root, {f"app/{first}.php": text.encode()})
    if kind == "provider":
        replace(root / "config/app.php", "App\\Providers\\AppS", f"App\\{first}::class, App\\Providers\\AppS")


@pytest.mark.parametrize("name", RECORDED)
def test_an_app_is_read_as_laravel_read_it_or_the_report_says_so(laraudit, tmp_path, name):
    parts = re.findall(r"(?m)^@(\w+) ?(.*)", RECORDED[name])
    write_idiom(tmp_path, "actionprop")
    (tmp_path / "routes/plain.php").write_text(f"<?php {IMPORTS} {ROUTE}")
    (tmp_path / PROVIDER).write_text(f"<?php namespace App\\Providers; {IMPORTS} {EMPTY_PROVIDER}")
    for kind, body in parts:
        add_part(tmp_path, kind, body)

    report = laraudit("routes", tmp_path, "--format", "json").json
    app = report["apps"][0]
    routes = [route for route in app["routes"] if route["uri"] != "ip"]
    table = {f"{route['methods'][0]} {route['domain'] or ''}/{route['uri']}": route["throttles"] for route in routes}

    if "doubtful" in dict(parts):
        assert report["blind_spots"] or any(route["conditional"] for route in routes)
        assert not any(spot["fatal"] for spot in report["blind_spots"])
    else:
        assert [table, app["proxy_trust"]] == json.loads(dict(parts)["real"])
        assert report["blind_spots"] == []


@pytest.mark.parametrize(
    ("call", "uri"),
    [("$app->configure('site');", "own"), ("$app->loadComponent('site', [], 'site');", "own"), ("", "none")],
)
def test_lumen_loads_only_the_config_files_that_it_is_told_to(tmp_path, call, uri):
    start = rf"""<?php $app = new Laravel\Lumen\Application(dirname(__DIR__)); {call}
        $app->router->get(config('site.path', 'none'), fn () => 1); return $app;"""
    files = {
        "composer.json": json.dumps({"require": {"laravel/lumen-framework": "^10.0"}}),
        "bootstrap/app.php": start,
        "config/site.php": "<?php return ['path' => 'own'];",
    }
    write_files(tmp_path, {path: text.encode() for path, text in files.items()})

    assert Booted(tmp_path).understood == {f"GET /{uri}": []}


def test_the_pipeline_facade_runs_its_stages_at_start_up(make_app):
    boot = r"\Illuminate\Support\Facades\Pipeline::send('a')->through([fn ($uri) => \Route::view($uri, 'v')])"

    assert Booted(make_app(boot=boot + "->thenReturn();")).understood == {"GET /a": []}


def test_a_package_may_fire_an_event_that_bears_its_name(make_app):
    boot = r"\Event::listen('acme.ready', fn () => \Route::view('a', 'v'));"

    assert Booted(make_app(boot=boot, files=composer("vendor/laravel-acme"))).table == {"GET /a?": []}
    assert Booted(make_app(boot=boot)).understood == {}


@pytest.mark.parametrize(
    "boot",
    [
        r"view()->composer('a', fn () => \Route::view('a', 'v')); view()->composer('b', fn () => 1);",
        r"$this->app['validator']->extend('a', fn () => \Route::view('a', 'v'));",
        r"$this->callAfterResolving(\Illuminate\Console\Scheduling\Schedule::class, fn () => \Route::view('a', 'v'));",
        r"\Dedoc\Scramble\Scramble::routes(fn ($route) => str_starts_with($route->uri, 'api'));",
    ],
)
def test_what_declares_nothing_at_start_up_is_no_blind_spot(make_app, boot):
    assert Booted(make_app(boot=boot)).understood == {}


def test_the_bootstrappers_can_be_given_providers_and_config(make_app):
    steps = "\\Illuminate\\Foundation\\Bootstrap\\"
    extra = php_class(
        "Extra", r"function boot() { \Route::view('a', 'v'); }", r"extends \Illuminate\Support\ServiceProvider"
    )

    assert Booted(
        make_app(middleware=rf"{steps}RegisterProviders::merge([\App\Extra::class]);", files=extra)
    ).understood == {"GET /a": []}
    assert (
        "config files" in Booted(make_app(middleware=f"{steps}LoadConfiguration::alwaysUse(fn () => []);")).blind[0][1]
    )


@pytest.mark.parametrize(("laravel", "uris"), [("11.8.0", ["heir"]), ("11.9.0", ["heir", "parent"])])
def test_a_provider_is_registered_after_its_heir_from_11_9(make_app, laravel, uris):
    boot = r"function boot() { \Route::view('%s', 'v'); }"
    files = php_class("Base", boot % "parent", r"extends \Illuminate\Support\ServiceProvider")
    files |= php_class("Heir", boot % "heir", "extends Base")
    routes = r"app()->register(App\Heir::class); app()->register(App\Base::class);"

    assert list(Booted(make_app(routes, laravel=laravel, files=files)).understood) == [f"GET /{uri}" for uri in uris]


def test_a_cloned_registrar_keeps_its_own_attributes(make_app):
    routes = "$one = Route::prefix('a'); $two = clone $one; $two->prefix('b'); $one->get('x', fn () => 1);"

    assert Booted(make_app(routes)).understood == {"GET /a/x": []}


def test_a_hook_for_an_attribute_is_a_blind_spot_if_it_adds_a_route(audit):
    report = audit(boot=r"$this->app->afterResolvingAttribute('App\Marked', fn () => Route::view('a', 'v'));")

    assert ["afterResolvingAttribute()" in spot.reason for spot in report.blind_spots] == [True]
