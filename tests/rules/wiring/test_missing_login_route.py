import json

import pytest

from tests.judge import Request
from tests.laravel.booting import php_class
from tests.support.access import AUTH, LOGIN, found, handler, locked
from tests.support.apps import BUILDER
from tests.support.witnesses import real_app

RULE = "missing-login-route"
ORDERS = "Route::get('orders', fn () => 1)->middleware('auth');"
NOWHERE = "$middleware->redirectGuestsTo(fn () => null);"
FORCE_JSON = handler("$r->headers->set('Accept', 'application/json'); return $next($r);")


def bootstrap(middleware="", exceptions=""):
    """The usual test app says where guests go."""
    text = BUILDER["bootstrap/app.php"].replace(" $middleware->redirectGuestsTo('/login');", "")
    text = text.replace("->create()", f"->withExceptions(function ($e) {{ {exceptions} }})->create()")
    return {"bootstrap/app.php": text % {"middleware": middleware}}


def subclass(body):
    return php_class("Mine", f"protected function redirectTo($request) {{ {body} }}", rf"extends \{AUTH}\Authenticate")


def exception_handler(members):
    bound = r"app()->singleton(\Illuminate\Contracts\Debug\ExceptionHandler::class, \App\Handler::class);"
    return {"boot": bound, "files": php_class("Handler", members, r"extends \Illuminate\Foundation\Exceptions\Handler")}


MINE = ORDERS.replace("'auth'", r"'App\Mine'")


@pytest.mark.parametrize(
    ("parts", "status"),
    [
        ({"web": ORDERS}, 500),
        ({"web": ORDERS + LOGIN}, 302),
        ({"web": MINE, "files": subclass("if (! $request->expectsJson()) return route('login');")}, 500),
        ({"web": MINE, "files": subclass("return route('admin.login');")}, 500),
        (
            {
                "web": MINE,
                "files": subclass(
                    "return Route::has('login') ? route('login') : '/';".replace(
                        "Route", r"\Illuminate\Support\Facades\Route"
                    )
                ),
            },
            302,
        ),
        ({"web": MINE, "files": subclass("return $request->is('api/*') ? route('login') : '/in';")}, 302),
        ({"web": MINE, "files": subclass("abort(401);")}, 401),
        ({"web": MINE, "files": subclass("return null;")}, 500),
        ({"routes": ORDERS.replace("'auth'", r"['App\Check', 'auth']"), "files": FORCE_JSON}, 401),
        (
            {
                "web": ORDERS.replace("'auth'", r"'App\Check'"),
                "files": handler("return auth()->check() ? $next($r) : redirect()->route('login');"),
            },
            500,
        ),
        ({"web": ORDERS, **exception_handler("function unauthenticated($r, $e) { return response('', 401); }")}, 401),
        ({"web": ORDERS, **exception_handler("function render($r, $e) { return parent::render($r, $e); }")}, 500),
        ({"web": ORDERS, **exception_handler("function render($r, $e) { return response('', 401); }")}, 401),
    ],
)
def test_it_is_reported_where_real_laravel_answers_500(audit, tmp_path, parts, status):
    app = real_app(tmp_path / "app", **parts)

    assert app.send([Request("orders", headers={"Accept": "text/html"})])[0].status == status
    assert [(rule, severity) for rule, severity, _ in audit(app.root).summary] == [(RULE, "warning")] * (status == 500)


@pytest.mark.parametrize(
    ("laravel", "middleware", "exceptions", "text"),
    [
        ("12.67.0", "", "", "withMiddleware"),
        ("12.67.0", "", "$e->shouldRenderJsonWhen(fn () => true);", "withMiddleware"),
        ("12.67.0", "$middleware->redirectGuestsTo('/in');", "", None),
        ("12.67.0", "$middleware->redirectTo(users: '/home');", "", "withMiddleware"),
        ("12.67.0", "$middleware->redirectTo(guests: fn () => route('signin'));", "", "route('signin')"),
        ("13.3.0", NOWHERE, "", "withMiddleware"),
        ("13.4.0", NOWHERE, "", None),
        ("12.67.0", NOWHERE, "$e->shouldRenderJsonWhen(fn () => true);", None),
        ("12.67.0", r"$middleware->api(prepend: ['App\Check']);", "", None),
        ("12.67.0", r"$middleware->api(append: ['App\Check']);", "", "withMiddleware"),
        ("12.67.0", "", "$e->render(fn (RouteNotFoundException $e) => response('', 401));", None),
    ],
)
def test_the_cures_of_laravel_11_and_later(audit, laravel, middleware, exceptions, text):
    report = audit(api=ORDERS, laravel=laravel, files=FORCE_JSON | bootstrap(middleware, exceptions))

    assert found(report, RULE) == ([("warning", text)] if text else [])


def test_a_provider_can_say_where_guests_go(audit):
    assert audit(ORDERS, boot=rf"\{AUTH}\Authenticate::redirectUsing(fn () => '/in');", files=bootstrap()).summary == []


@pytest.mark.parametrize(
    ("parts", "severity"),
    [
        ({"api": ORDERS, "files": locked("acme/unread")}, "note"),
        ({"api": ORDERS, "files": locked("laravel/sanctum:4.0.0", "laravel/tinker")}, "warning"),
        ({"api": ORDERS.replace("orders", "user")}, "note"),
    ],
)
def test_an_unread_package_or_the_skeletons_example_gives_a_note(audit, parts, severity):
    assert found(audit(api=parts["api"], files=bootstrap() | parts.get("files", {})), RULE) == [
        (severity, "withMiddleware")
    ]


def published(name, description, keywords=(), url="https://packagist.org/downloads/"):
    lock = json.loads(locked(name)["composer.lock"])
    lock["packages"][1] |= {"description": description, "keywords": keywords, "notification-url": url}
    lock["packages"][1]["autoload"] = {"psr-4": {"Acme\\": "src"}}
    return {"composer.lock": json.dumps(lock)}


MAPS = published("acme/maps", "A map picker, by the author of acme/charts")
LISTED = {"bootstrap/providers.php": r"<?php return [Acme\Provider::class];"}
NAMES_IT = "<?php use function Laravel\\Folio\\name; name('login');"


@pytest.mark.parametrize(
    ("files", "severity"),
    [
        (MAPS, "warning"),
        (MAPS | LISTED, "warning"),
        (published("acme/door", "Single sign-on with SAML") | LISTED, "note"),
        (locked("laravel/breeze", "laravel/sentinel"), "warning"),
        (published("acme/door", "Single sign-on with SAML"), "note"),
        (published("acme/desk", "Manage your data", ["admin"]), "note"),
        (published("acme/maps", "A map picker", url="https://packages.acme.example/downloads/"), "note"),
        (MAPS | {"routes/more.php": "<?php " + LOGIN}, "note"),
        ({"routes/more.php": "<?php " + LOGIN}, "warning"),
        (locked("laravel/folio") | {"resources/views/pages/in.blade.php": NAMES_IT}, "note"),
    ],
)
def test_only_code_that_may_have_a_login_leaves_a_doubt(audit, files, severity):
    assert found(audit(api=ORDERS, files=bootstrap() | files), RULE) == [(severity, "withMiddleware")]


@pytest.mark.parametrize(
    ("boot", "script", "is_reported"),
    [
        ("", r"use Illuminate\Http\Request; $app->handleRequest(Request::capture());", True),
        ("", r"use App\JsonRequest as Request; $app->handleRequest(Request::capture());", False),
        ("", "$_SERVER['HTTP_ACCEPT'] = 'application/json';", False),
        ("request()->headers->set('Accept', 'application/json');", "", False),
        ("request()->headers->set('X-Trace', 'a');", "", True),
    ],
)
def test_start_up_code_can_make_requests_ask_for_json(audit, boot, script, is_reported):
    report = audit(api=ORDERS, boot=boot, files=bootstrap() | {"public/index.php": f"<?php {script}"})

    assert bool(found(report, RULE)) is is_reported


def test_a_handler_that_makes_the_request_ask_for_json(audit, tmp_path):
    render = (
        "function render($r, $e) { $r->headers->set('Accept', 'application/json'); return parent::render($r, $e); }"
    )
    app = real_app(tmp_path / "app", web=ORDERS, **exception_handler(render))

    assert app.send([Request("orders", headers={"Accept": "text/html"})])[0].status == 401
    assert audit(app.root).summary == []
