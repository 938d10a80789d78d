"""Controllers are built as Laravel builds them, however their constructors are written."""

import pytest

from auditor.php.evaluation.files import Codebase
from tests.judge import App
from tests.laravel.booting import Booted, composer, php_class
from tests.laravel.framework.judged import our_table, real_table

ROUTES = r"Route::get('a', 'App\C@a'); Route::get('b', [App\C::class, 'b']);"
BASE = r"extends \Illuminate\Routing\Controller"
SLOW = "$this->middleware('throttle:5,1');"
FILES = {
    **php_class(
        "Guard", 'static function on($n, $c) { $c->middleware("throttle:$n,1"); } function to($c) { self::on(5, $c); }'
    ),
    **php_class("Slow", f"function __construct() {{ {SLOW} $this->middleware('auth')->only('a'); }}", BASE),
}


def controller(members, heading=BASE):
    return FILES | php_class("C", f"function a() {{}} function b() {{}} {members}", heading)


def constructor(code, heading=BASE, parameters=""):
    return controller(f"function __construct({parameters}) {{ {code} }}", heading)


@pytest.mark.parametrize("shortcuts", [True, False])
@pytest.mark.parametrize(
    ("files", "boot"),
    [
        (constructor("Guard :: on( 5 , /* it */ $this );"), ""),
        (constructor("$self = $this; $all = [$self]; foreach ($all as $one) Guard::on(5, $one);"), ""),
        (constructor("$guard->to(c: $this);", parameters="Guard $guard"), ""),
        (constructor("$this->{'middle' . 'ware'}('throttle:5,1');"), ""),
        (constructor("config(['x.n' => 5]); Guard::on(config('x.n', 60), $this);"), ""),
        (constructor("$o = $this->middleware('throttle:5,1'); $o->except('b');"), ""),
        (constructor("$this->middleware[] = ['middleware' => 'throttle:5,1', 'options' => ['only' => 'b']];"), ""),
        (constructor("$this->middleware = $list;", parameters="$list = [['middleware' => 'x', 'options' => []]]"), ""),
        (constructor("$this->guard = $guard; parent::__construct();", "extends Slow", "Guard $guard"), ""),
        (constructor("parent::__construct(); $this->middleware = []; $this->middleware('x');", "extends Slow"), ""),
        (constructor("parent::__construct(); array_shift($this->middleware);", "extends Slow"), ""),
        (
            constructor("parent::__construct(); $this->middleware[0]['middleware'] = 'throttle:9,1';", "extends Slow"),
            "",
        ),
        (constructor("parent::__construct(); $this->middleware[0]['options']['only'] = ['b'];", "extends Slow"), ""),
        (
            constructor(
                "parent::__construct();"
                "$this->middleware = array_filter($this->middleware, fn ($m) => $m['middleware'] === 'auth');",
                "extends Slow",
            ),
            "",
        ),
        (
            constructor("Guard::on($n, $this);", parameters="$n = 60"),
            r"$this->app->bind('App\C', fn () => new \App\C(5));",
        ),
        (controller(""), r"$this->app->afterResolving('App\C', fn ($c) => \App\Guard::on(5, $c));"),
        (controller(""), r"$this->app->extend('App\C', fn () => new \App\Slow);"),
        (
            constructor("Guard::on($n, $this);", parameters="$n = 60"),
            r"$this->app->when('App\C')->needs('$n')->give(5);",
        ),
        (controller(""), r"$this->app->bind('App\C', 'App\Slow');"),
    ],
)
def test_a_controller_asks_for_what_it_asks_for_in_laravel(tmp_path, monkeypatch, files, boot, shortcuts):
    monkeypatch.setattr(Codebase, "shortcuts", shortcuts)
    app = App(tmp_path, ROUTES, boot=boot, files=files)

    booted = Booted(app.root)

    assert (our_table(booted), booted.blind) == (real_table(app), [])


def test_a_list_that_is_emptied_on_one_branch_leaves_its_throttle_conditional(make_app):
    files = constructor("parent::__construct(); if (cache('x')) $this->middleware = [];", "extends Slow")
    routes = Booted(make_app(ROUTES, files=files)).app.routes

    assert [[one.conditional for one in route.throttles] for route in routes] == [[True], [True]]


def test_what_one_controller_sets_does_not_reach_another(make_app):
    reader = "function __construct() { Guard::on(config('x.n', 60), $this); }"
    files = constructor("config(['x.n' => 5]);") | php_class("D", reader, BASE)

    assert Booted(make_app(ROUTES + r"Route::get('d', 'App\D@a');", files=files)).understood["GET /d"] == ["60,1"]


@pytest.mark.parametrize(("laravel", "throttles"), [("9.35.0", ["5,1"]), ("9.36.0", [])])
def test_newer_releases_ask_only_a_class_that_has_a_way_to_answer(make_app, laravel, throttles):
    app = make_app(ROUTES, boot=r"$this->app->bind('App\C', 'App\Slow');", laravel=laravel, files=controller("", ""))

    assert Booted(app).understood["GET /b"] == throttles


@pytest.mark.parametrize(
    ("code", "spots"),
    [(f"{SLOW} abort_unless(env('DEMO'), 404);", 0), ("abort_unless(env('DEMO'), 404); Guard::on(5, $this);", 1)],
)
def test_a_constructor_that_throws_hides_what_it_had_left_to_do(make_app, code, spots):
    booted = Booted(make_app(ROUTES, files=constructor(code)))

    assert (len(booted.blind), booted.table["GET /a"]) == (spots, [] if spots else ["5,1"])


@pytest.mark.parametrize(
    ("files", "spots"),
    [
        (controller("", r"extends \Acme\Crud"), 1),
        (constructor(f"parent :: __construct(); {SLOW}", r"extends \Acme\Crud"), 1),
        (constructor(f"{SLOW} $this->protect();", r"extends \Acme\Crud"), 1),
        (controller(r"use \Acme\Limits; function __construct() { $this->protect(); }"), 1),
        (constructor(SLOW, r"extends \Acme\Crud"), 0),
        (controller(r"use \Acme\Exports;"), 0),
        (controller("", r"extends \Livewire\Component"), 0),
        (constructor("parent::__construct();", r"extends \Laravel\Passport\Http\Controllers\ClientController"), 0),
    ],
)
def test_code_that_a_controller_inherits_from_a_package_is_reported_where_it_runs(make_app, files, spots):
    assert len(Booted(make_app(ROUTES, files=files)).blind) == spots


@pytest.mark.parametrize(
    ("name", "reason"),
    [(r"App\Deleted", None), (r"App\SLOW", "spelled app/Slow.php"), (r"Shop\Cart", "shop is missing or empty")],
)
def test_a_missing_controller_is_reported_if_a_deployment_may_have_it(make_app, name, reason):
    files = FILES | composer(**{"psr-4": {"App\\": "app/", "Shop\\": "shop/"}})
    spots = Booted(make_app(f"Route::get('a', '{name}@a');", files=files)).blind

    assert [reason in text for _, text in spots] == ([True] if reason else [])


def test_a_constructor_that_never_ends_costs_only_its_own_heirs(make_app):
    endless = "function __construct($n = 30) { if ($n) { self::__construct($n - 1); self::__construct($n - 1); } }"
    files = FILES | php_class("Endless", endless, BASE)
    for number in range(40):
        files |= php_class(f"Heir{number}", "", "extends Endless")
    routes = r"""foreach (range(0, 39) as $n) Route::get("h$n", "App\\Heir$n@a"); Route::get('a', 'App\Slow@a');"""
    booted = Booted(make_app(routes, files=files))

    assert booted.table["GET /a"] == ["5,1"]
    assert {spot.fatal for spot in booted.app.blind_spots} == {False}


MARK = r"#[\Illuminate\Routing\Attributes\Controllers\%s('throttle:5,1')]"
MARKED = MARK % "Middleware"
LISTING = r"implements \Illuminate\Routing\Controllers\HasMiddleware"


@pytest.mark.parametrize(
    ("source", "last_without", "first_with", "loss"),
    [
        ("class C extends Marked { function a() {} }", "13.4.0", "13.5.0", "INHERITED_ATTRIBUTE"),
        (f"{MARKED} class C {BASE} {{ function a() {{}} }}", "13.7.0", "13.8.0", "ATTRIBUTE_BESIDE_LIST"),
        (
            f"class C {LISTING} {{ static function middleware() {{ return []; }} {MARKED} function a() {{}} }}",
            *("13.7.0", "13.8.0", "ATTRIBUTE_BESIDE_LIST"),
        ),
    ],
)
def test_early_releases_of_13_ignore_some_attributes(make_app, source, last_without, first_with, loss):
    files = {
        "app/C.php": f"<?php namespace App; {source}",
        "app/Marked.php": f"<?php namespace App; {MARKED} class Marked {{}}",
    }
    before = Booted(make_app(r"Route::get('a', 'App\C@a');", laravel=last_without, files=files))
    after = Booted(make_app(r"Route::get('a', 'App\C@a');", laravel=first_with, files=files))

    assert (before.understood, [dropped.loss.name for dropped in before.app.dropped]) == ({"GET /a": []}, [loss])
    assert (after.understood, after.app.dropped) == ({"GET /a": ["5,1"]}, ())


@pytest.mark.parametrize(
    ("laravel", "members", "throttles"),
    [
        ("13.0.0", "function a() {}", ["5,1"]),
        ("13.26.1", "function __call($name, $arguments) {}", []),
        ("13.19.0", f"{MARK % 'WithoutMiddleware'} function a() {{}}", ["5,1"]),
        ("13.20.0", f"{MARK % 'WithoutMiddleware'} function a() {{}}", []),
    ],
)
def test_an_attribute_on_a_plain_class(make_app, laravel, members, throttles):
    files = {"app/C.php": f"<?php namespace App; {MARKED} class C {{ {members} }}"}

    assert (
        Booted(make_app(r"Route::get('a', 'App\C@a');", laravel=laravel, files=files)).understood["GET /a"] == throttles
    )
