"""Middleware that controllers ask for."""

import pytest

from tests.laravel.booting import Booted, composer, php_class

ROUTES = r"Route::get('list', [App\Posts::class, 'list']); Route::post('save', 'App\Posts@save');"
ONLY_SAVE = {"GET /list": [], "POST /save": ["5,1"]}
IMPORTS = r"""<?php
namespace App;
use Illuminate\Routing\Controller;
use Illuminate\Routing\Controllers\{HasMiddleware, Middleware};
use Illuminate\Routing\Attributes\Controllers as Marks;
"""


def classes(**sources):
    return {f"app/{name}.php": IMPORTS + source for name, source in sources.items()}


@pytest.mark.parametrize(
    "files",
    [
        classes(
            Posts="class Posts extends Controller { function __construct(Repo $repo) {"
            " $this->middleware('throttle:5,1', ['except' => 'list']); } }"
        ),
        classes(
            Posts="class Posts extends Base { const LIMIT = 5; }",
            Base="class Base extends Controller { function __construct() {"
            " $this->middleware('throttle:'.static::LIMIT.',1')->only('save'); } }",
        ),
        classes(
            Posts="class Posts extends Controller { use Slow; function __construct() { $this->slow('save'); } }",
            Slow="trait Slow { function slow(...$on) { $this->middleware('throttle:5,1')->only($on); } }",
        ),
        classes(
            Posts=r"class Posts extends \Acme\Controller { function __construct() {"
            " $this->middleware('throttle:5,1')->only('save'); } }"
        ),
        classes(
            Posts="class Posts extends Controller { function __construct() {"
            " if (request()->isMethod('post')) $this->middleware('throttle:5,1'); $this->middleware('x'); } }"
        ),
        classes(
            Posts="class Posts extends Controller { function __construct() {"
            " if (request()->isMethod('post')) $this->middleware('throttle:5,1'); } }"
        ),
        classes(
            Posts="class Posts implements HasMiddleware { static function middleware(): array {"
            " return ['auth', new Middleware('throttle:5,1', only: ['save'])]; } }"
        ),
        classes(Posts="class Posts { function list() {} #[Marks\\Middleware('throttle:5,1')] function save() {} }"),
        classes(
            Posts="class Posts extends Base { #[Marks\\WithoutMiddleware('throttle:5,1')] function list() {} }",
            Base="#[Marks\\Middleware('throttle:5,1')] class Base { function save() {} }",
        ),
    ],
)
def test_a_controller_throttles_one_action(make_app, files):
    assert Booted(make_app(ROUTES, laravel="13.26.1", files=files)).understood == ONLY_SAVE


def test_a_constructor_that_does_not_call_its_parents_leaves_the_throttle_out(make_app):
    files = classes(
        Posts="class Posts extends Base { function __construct() {} }",
        Base="class Base extends Controller { function __construct() { $this->middleware('throttle:5,1'); } }",
    )

    assert Booted(make_app(ROUTES, files=files)).understood == {"GET /list": [], "POST /save": []}


def test_attributes_mean_nothing_before_13(make_app):
    files = classes(Posts="#[Marks\\Middleware('throttle:5,1')] class Posts { function save() {} }")

    assert Booted(make_app(ROUTES, laravel="12.67.0", files=files)).understood["POST /save"] == []


def test_authorize_resource_guards_each_action_with_its_ability(make_app):
    files = classes(
        Posts="class Posts extends Controller { function __construct() { $this->authorizeResource(BlogPost::class); } }"
    )
    booted = Booted(make_app(r"Route::apiResource('p', App\Posts::class)->only('show');", files=files))

    assert booted.stack("p/{p}")[-1] == "Authorize:view,blog_post"


def test_a_broken_constructor_makes_the_audit_incomplete(make_app):
    files = classes(Posts="class Posts extends Controller { function __construct() { $this->middleware(; } }")

    assert [spot.fatal for spot in Booted(make_app(ROUTES, files=files)).app.blind_spots] == [True]


RECORDS = "[['middleware' => 'throttle:5,1', 'options' => ['only' => ['show']]]]"
FRAMEWORK_BASE = r"extends \Illuminate\Routing\Controller"


@pytest.mark.parametrize(
    ("members", "heading", "on_show", "on_edit"),
    [
        (f"protected $middleware = {RECORDS};", FRAMEWORK_BASE, ["5,1"], []),
        (f"function getMiddleware() {{ return {RECORDS}; }}", "", ["5,1"], []),
        (
            "function __construct() { $this->middleware('throttle:9,1,x'); }"
            f"function getMiddleware() {{ return array_merge(parent::getMiddleware(), {RECORDS}); }}",
            FRAMEWORK_BASE,
            ["9,1,x", "5,1"],
            ["9,1,x"],
        ),
        ("function getControllerMiddleware() { return ['throttle:5,1']; }", "", ["5,1"], ["5,1"]),
        ("function __construct() { $this->middleware('throttle:5,1'); }", "", [], []),
    ],
)
def test_a_controller_can_list_its_middleware_itself(make_app, members, heading, on_show, on_edit):
    routes = r"Route::get('show', 'App\Pages@show'); Route::get('edit', 'App\Pages@edit');"
    files = composer("lorisleiva/laravel-actions") | php_class("Pages", members, heading)

    assert Booted(make_app(routes, files=files)).understood == {"GET /show": on_show, "GET /edit": on_edit}
