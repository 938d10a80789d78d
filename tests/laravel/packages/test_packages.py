"""What well-known packages add, from the lock file and the app's config alone."""

import json

import pytest

from tests.laravel.booting import Booted, composer, php_class


@pytest.mark.parametrize(("component", "seems_unused"), [("use WithFileUploads;", False), ("", True)])
def test_livewire_uploads_spend_the_plain_counter(audit, with_packages, component, seems_unused):
    files = {"app/Livewire/Avatar.php": f"<?php class Avatar {{ {component} }}"}
    routes = "Route::post('resend', fn () => 1)->middleware('throttle:6,1');"

    report = audit(with_packages({"livewire/livewire": "v3.5.0"}, routes, files))

    assert ("shared-throttle-counter", "note", "'throttle:6,1'") in report.summary
    assert any("does not seem to use it" in finding.message for finding in report.findings) == seems_unused


def test_livewire_uploads_take_their_middleware_from_the_config(with_packages):
    files = {"config/livewire.php": "<?php return ['temporary_file_upload' => ['middleware' => 'throttle:5,1,up']];"}

    assert Booted(with_packages({"livewire/livewire": "v3.5.0"}, files=files)).understood[
        "POST /livewire/upload-file"
    ] == ["5,1,up"]


@pytest.mark.parametrize(("packages", "throttles"), [({}, ["5,1"]), ({"laravel/sanctum": "v4.0.1"}, [])])
def test_sanctum_copies_the_kernels_groups_over_the_routers(with_packages, packages, throttles):
    provider = r"""<?php namespace App\Providers;
        class AppServiceProvider extends \Illuminate\Support\ServiceProvider {
            function register() { $this->app['router']->middlewareGroup('api', ['throttle:5,1']); }
        }
    """
    app = with_packages(
        packages, files={"app/Providers/AppServiceProvider.php": provider}, api="Route::view('a', 'v');"
    )

    assert Booted(app).understood["GET /api/a"] == throttles


def test_auth_routes_follow_their_options_and_the_apps_controllers(with_packages):
    controller = r"""<?php namespace App\Http\Controllers\Auth;
        class VerificationController extends \Illuminate\Routing\Controller {
            function __construct() { $this->middleware('throttle:6,1')->only('resend'); }
        }
    """
    routes = "Auth::routes(['verify' => true, 'register' => false, 'reset' => false, 'logout' => false]);"
    files = {"app/Http/Controllers/Auth/VerificationController.php": controller}

    assert Booted(with_packages({"laravel/ui": "v4.6.0"}, routes, files)).understood == {
        "GET /login": [],
        "POST /login": [],
        "GET /email/verify": [],
        "GET /email/verify/{id}/{hash}": [],
        "POST /email/resend": ["6,1"],
    }


def test_only_enabled_modules_are_loaded(with_packages):
    root = {
        "autoload": {"psr-4": {"App\\": "app/"}},
        "extra": {"merge-plugin": {"include": ["Modules/*/composer.json"]}},
    }
    files = {"composer.json": json.dumps(root), "modules_statuses.json": '{"Blog": true, "Shop": false}'}
    for name in ("Blog", "Shop"):
        files |= {
            f"Modules/{name}/module.json": json.dumps({"name": name, "providers": [f"Modules\\{name}\\Start"]}),
            f"Modules/{name}/composer.json": json.dumps({"autoload": {"psr-4": {f"Modules\\{name}\\": "app/"}}}),
            f"Modules/{name}/routes/web.php": f"<?php Route::view('{name}', 'v');",
            f"Modules/{name}/app/Start.php": rf"""<?php namespace Modules\{name};
                class Start extends \Illuminate\Support\ServiceProvider {{
                    function boot() {{
                        \Route::middleware('throttle:5,1')->group(module_path('{name}', '/routes/web.php'));
                    }}
                }}
            """,
        }

    assert Booted(with_packages({"nwidart/laravel-modules": "v12.0.5"}, files=files)).understood == {
        "GET /Blog": ["5,1"]
    }


def test_route_attributes_declare_routes(with_packages):
    controller = r"""<?php namespace App\Http\Controllers;
        use Spatie\RouteAttributes\Attributes\{ApiResource, Group, Middleware, Route};
        #[Group(prefix: 'v1'), Group('v2'), Middleware('throttle:9,1,all'), ApiResource('tags', only: ['index'])]
        class Tags { #[Route(['put'], 'sync', middleware: 'throttle:5,1')] function sync() {} }
    """
    app = with_packages(
        {"spatie/laravel-route-attributes": "1.28.0"}, files={"app/Http/Controllers/Tags.php": controller}
    )

    assert Booted(app).understood == {
        "PUT /v1/sync": ["9,1,all", "5,1"],
        "PUT /v2/sync": ["9,1,all", "5,1"],
        "GET /tags": ["9,1,all"],
    }


def test_a_provider_built_on_package_tools_loads_its_routes(with_packages):
    files = {
        "bootstrap/providers.php": r"<?php return [App\Shop::class];",
        "app/Shop.php": r"""<?php namespace App;
            class Shop extends \Spatie\LaravelPackageTools\PackageServiceProvider {
                function configurePackage($package): void { $package->name('shop')->hasViews()->hasRoute('shop'); }
            }
        """,
        "routes/shop.php": "<?php Route::view('shop', 'v');",
    }

    assert Booted(with_packages({"spatie/laravel-package-tools": "1.16.0"}, files=files)).understood == {
        "GET /shop": []
    }


def test_page_macros_and_the_locale_prefix_are_understood(with_packages):
    packages = {"inertiajs/inertia-laravel": "v2.0.0", "mcamara/laravel-localization": "v2.0.0"}
    routes = r"""
        Route::prefix(Mcamara\LaravelLocalization\Facades\LaravelLocalization::setLocale())
            ->group(fn () => Route::inertia('about', 'About'));
    """

    assert Booted(with_packages(packages, routes)).understood == {"GET /about": []}


@pytest.mark.parametrize(
    ("proxies", "written", "trusted"),
    [(None, "laravel/vapor-core", ["0.0.0.0/0", "2000::/3"]), ("'10.0.0.5'", "10.0.0.5", ["10.0.0.5"])],
)
def test_vapor_trusts_everyone_unless_the_app_names_its_proxies(make_app, proxies, written, trusted):
    booted = Booted(make_app(proxies=proxies, files=composer("laravel/vapor-core") | {"config/trustedproxy.php": None}))

    assert booted.trusted == [trusted]
    assert booted.app.proxies.trusts[0].proxies[0].written == written
    assert booted.app.proxies.idle == ()


@pytest.mark.parametrize(
    ("config", "table"),
    [
        ("", {"POST /vapor/signed-storage-url": []}),
        ("'middleware' => 'throttle:3,1', 'signed_storage' => ['url' => 'sign']", {"POST /sign": ["3,1"]}),
        ("'signed_storage' => ['enabled' => false]", {}),
    ],
)
def test_vapor_has_a_route_that_signs_uploads(make_app, config, table):
    files = composer("laravel/vapor-core") | {"config/vapor.php": f"<?php return [{config}];"}

    assert Booted(make_app(files=files)).understood == table


@pytest.mark.parametrize("listed", ["App\\Shop::class", "App\\Shop::class => ['migrations' => false]"])
def test_concord_registers_its_modules(make_app, listed):
    members = r"function boot() { parent::boot(); \Route::view('shop', 'v'); }"
    files = php_class("Shop", members, r"extends \Konekt\Concord\BaseModuleServiceProvider")
    files |= composer("konekt/concord") | {"config/concord.php": f"<?php return ['modules' => [{listed}]];"}

    assert Booted(make_app(files=files)).understood == {"GET /shop": []}


def test_the_impersonation_routes_take_their_groups_throttle(make_app):
    routes = "Route::middleware('throttle:5,1')->group(fn () => Route::impersonate());"

    assert Booted(make_app(routes, files=composer("lab404/laravel-impersonate"))).understood == {
        "GET /impersonate/take/{id}/{guardName?}": ["5,1"],
        "GET /impersonate/leave": ["5,1"],
    }


def test_only_taking_another_identity_needs_a_user(make_app):
    booted = Booted(make_app("Route::impersonate();", files=composer("lab404/laravel-impersonate")))

    assert [route.guests for route in booted.app.routes] == [False, True]


def test_a_package_tools_provider_can_load_its_routes_itself(make_app):
    members = """
        function configurePackage($package) { $package->name('shop')->hasRoute('shop'); }
        function boot() {
            foreach ($this->package->routeFileNames as $name) {
                $this->loadRoutesFrom($this->package->basePath("/../routes/$name.php"));
            }
        }
    """
    files = php_class("Shop", members, r"extends \Spatie\LaravelPackageTools\PackageServiceProvider")
    files |= composer("spatie/laravel-package-tools") | {"routes/shop.php": "<?php Route::view('shop', 'v');"}

    assert Booted(make_app(boot=r"$this->app->register(\App\Shop::class);", files=files)).understood == {
        "GET /shop": []
    }


def test_a_translated_path_is_that_of_the_configured_locale(make_app):
    files = composer("mcamara/laravel-localization") | {"lang/en/routes.php": "<?php return ['about' => 'about-us'];"}
    routes = "Route::view(LaravelLocalization::transRoute('routes.about'), 'v');"

    assert Booted(make_app(routes, files=files)).understood == {"GET /about-us": []}


def test_a_package_that_another_brings_in_is_placed_at_that_one(make_app):
    packages = [
        {"name": "filament/filament", "require": {"filament/support": "*"}},
        {"name": "filament/support", "require": {"livewire/livewire": "*"}},
        {"name": "livewire/livewire", "version": "v3.5.0"},
    ]
    booted = Booted(
        make_app(files=composer("filament/filament") | {"composer.lock": json.dumps({"packages": packages})})
    )

    assert [booted.text(throttle.at) for route in booted.app.routes for throttle in route.throttles] == [
        '"filament/filament"'
    ]


def test_livewire_and_volt_declare_the_routes_that_the_app_gives_them(with_packages):
    routes = r"""
        Livewire\Livewire::setUpdateRoute(fn ($action) => Route::post('update', $action)->middleware('throttle:5,1'));
        Livewire\Livewire::setScriptRoute(fn ($action) => Route::get('script', $action));
        Livewire\Volt\Volt::route('page', 'component');
    """
    booted = Booted(with_packages({"livewire/livewire": "v3.5.0", "livewire/volt": "v1.7.0"}, routes))

    assert {"POST /update": ["5,1"], "GET /script": [], "GET /page": []}.items() <= booted.understood.items()
    assert "livewire.update" in [route.name for route in booted.app.routes]


def test_a_package_tools_provider_merges_its_config(with_packages):
    members = "function configurePackage($package) { $package->name('laravel-shop')->hasViews()->hasConfigFile(); }"
    files = php_class("Shop", members, r"extends \Spatie\LaravelPackageTools\PackageServiceProvider") | {
        "bootstrap/providers.php": r"<?php return [App\Shop::class];",
        "config/shop.php": "<?php return ['path' => 'a'];",
    }
    app = with_packages({"spatie/laravel-package-tools": "1.16.0"}, "Route::view(config('shop.path'), 'v');", files)

    assert Booted(app).understood == {"GET /a": []}


def test_every_module_of_concord_is_registered(with_packages):
    files = php_class("Pages", r"static function add() { \Route::view('a', 'v'); }")
    files |= php_class(
        "Shop", "function boot() { Pages::add(); }", r"extends \Konekt\Concord\BaseModuleServiceProvider"
    )
    files["config/concord.php"] = r"<?php return ['modules' => [App\Shop::class]];"

    assert Booted(with_packages({"konekt/concord": "1.15.0"}, files=files)).understood == {"GET /a": []}


def test_lumen_takes_global_middleware(make_app):
    start = r"""<?php $app = new Laravel\Lumen\Application(dirname(__DIR__));
        $app->withFacades(); $app->configure('app'); $app->middleware(['throttle:5,1']);
        $app->routeMiddleware(['throttle' => Illuminate\Routing\Middleware\ThrottleRequests::class]);
        $app->router->get('a', fn () => 1); return $app;"""
    files = {
        "bootstrap/app.php": start,
        "composer.lock": None,
        "composer.json": '{"require": {"laravel/lumen-framework": "^10.0"}}',
    }
    booted = Booted(make_app(files=files))

    assert (list(booted.understood), [throttle.parameters for throttle in booted.app.global_throttles]) == (
        ["GET /a"],
        ["5,1"],
    )
