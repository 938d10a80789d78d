"""The rest of what bootstrap/app.php and a route provider can ask for."""

import pytest

from auditor.laravel.project.project import Project, is_app
from auditor.source.tree import Tree
from tests.laravel.booting import PAGE, Booted, php_class

ROUTES = r"Illuminate\Foundation\Support\Providers\RouteServiceProvider"
START = r"<?php return Illuminate\Foundation\Application::configure(dirname(__DIR__))"


def test_broadcasting_adds_its_route_and_runs_the_file_of_channels(make_app):
    files = {
        "bootstrap/app.php": f"{START}->withRouting(channels: __DIR__.'/../routes/channels.php')->create();",
        "routes/channels.php": f"<?php Broadcast::channel('a', fn () => true); {PAGE}",
    }

    assert Booted(make_app(files=files)).understood == {"GET /broadcasting/auth": [], "GET /a": []}


def test_switches_put_their_middleware_in_the_groups(make_app):
    middleware = "$middleware->statefulApi()->authenticateSessions()->encryptCookies(['a'])->redirectGuestsTo('/');"
    booted = Booted(make_app(PAGE, api="Route::view('b', 'v');", middleware=middleware))

    assert "AuthenticateSession" in booted.stack("a")
    assert booted.stack("api/b")[0] == "EnsureFrontendRequestsAreStateful"
    assert booted.blind == []


def test_global_middleware_can_be_replaced(make_app):
    middleware = r"$middleware->trustHosts()->replace(Illuminate\Http\Middleware\TrustHosts::class, 'throttle:5,1');"
    booted = Booted(make_app(PAGE, middleware=middleware))

    assert [throttle.parameters for throttle in booted.app.global_throttles] == ["5,1"]


def test_middleware_can_be_sorted_after_another(make_app):
    after = r"Illuminate\Routing\Middleware\SubstituteBindings::class"
    middleware = f"$middleware->appendToPriorityList({after}, 'Late');"
    booted = Booted(make_app(api="Route::view('a', 'v')->middleware(['Late', 'throttle:5,1']);", middleware=middleware))

    assert booted.stack("api/a") == ["ThrottleRequests:5,1", "SubstituteBindings", "Late"]


def test_a_route_provider_passes_other_calls_to_the_router(make_app):
    boot = """function boot() {
        $this->setRootControllerNamespace();
        $this->routesAreCached() || $this->view('a', 'v');
        static::loadRoutesUsing(fn () => $this->view(app()->hasDebugModeEnabled() ? 'on' : 'off', 'v'));
    }"""
    files = php_class("Providers\\RouteServiceProvider", boot, f"extends \\{ROUTES}")

    assert Booted(make_app(laravel="10.50.3", files=files)).understood == {"GET /a": [], "GET /off": []}


def test_aliases_can_be_added_to_the_usual_ones(make_app):
    aliases = r"Illuminate\Support\Facades\Facade::defaultAliases()->merge(['Short' => App\Long::class])->toArray()"
    files = {"config/app.php": f"<?php return ['aliases' => {aliases}];"} | php_class("Long", "const PATH = 'a';")

    assert Booted(make_app("Route::view(Short::PATH, 'v');", files=files)).understood == {"GET /a": []}


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        (r"// not LaravelZero\Framework\Application" + "\nreturn new Illuminate\\Foundation\\Application;", True),
        (r"return new LaravelZero\Framework\Application;", False),
        (r"/* Illuminate\Foundation */ return new Slim\App;", False),
    ],
)
def test_comments_do_not_decide_what_is_an_app(make_app, code, expected):
    files = {"bootstrap/app.php": f"<?php {code}", "composer.json": '{"description": "not laravel"}'}

    assert is_app(Tree(str(make_app(files=files))), "") is expected


def test_comments_and_spaces_do_not_decide_the_release(make_app):
    def lowest(code):
        files = {"bootstrap/app.php": f"<?php {code}", "composer.json": "{}", "composer.lock": None}
        return Project(Tree(str(make_app(files=files))), "").release.lowest

    assert lowest("Application :: configure ();") >= (11, 0, 0) > lowest("// Application::configure()")
