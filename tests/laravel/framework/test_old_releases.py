"""Spellings and rules that only Laravel 5 or Lumen has."""

import json

import pytest

from tests.laravel.booting import Booted, php_class

BOOTSTRAP = r"""<?php
$app = new Laravel\Lumen\Application(dirname(__DIR__));
$app->routeMiddleware(['throttle' => Illuminate\Routing\Middleware\ThrottleRequests::class]);
%s
return $app;
"""


@pytest.fixture
def lumen(make_app):
    def boot(version, routes):
        manifest = json.dumps({"require": {"laravel/lumen-framework": version}})
        files = {"composer.json": manifest, "composer.lock": None, "bootstrap/app.php": BOOTSTRAP % routes}
        return Booted(make_app(files=files)).understood

    return boot


@pytest.mark.parametrize(("laravel", "table"), [("5.1.46", {"POST /a": ["5,1"]}), ("5.2.45", {})])
def test_functions_declare_routes_up_to_5_1(make_app, laravel, table):
    routes = "post('a', ['middleware' => 'throttle:5,1', 'uses' => 'Pages@store']);"

    assert Booted(make_app(routes, laravel=laravel)).table == table


@pytest.mark.parametrize(("laravel", "router"), [("5.7.28", "$this"), ("5.8.38", "$this->router")])
def test_a_route_file_reaches_the_router_through_this(make_app, laravel, router):
    assert Booted(make_app(f"{router}->get('a', 'Pages@show');", laravel=laravel)).understood == {"GET /a": []}


@pytest.mark.parametrize(("laravel", "throttles"), [("5.6.39", ["5,1"]), ("5.7.28", [])])
def test_a_leading_backslash_leaves_the_outer_namespace_since_5_7(make_app, laravel, throttles):
    routes = (
        r"Route::namespace('App')->group(fn () => Route::namespace('\Shop')->group(fn () => Route::get('a', 'C@i')));"
    )
    members = "function __construct() { $this->middleware('throttle:5,1'); }"
    files = php_class("Shop\\C", members, r"extends \Illuminate\Routing\Controller")

    assert Booted(make_app(routes, laravel=laravel, files=files)).understood == {"GET /a": throttles}


@pytest.mark.parametrize(("version", "table"), [("5.2.*", {"GET /b/c": []}), ("5.4.*", {"GET /a/b/c": ["5,1"]})])
def test_lumens_groups_nest_since_5_3(lumen, version, table):
    routes = """
        $app->group(['prefix' => 'a', 'middleware' => 'throttle:5,1'], function ($app) {
            $app->group(['prefix' => 'b'], function ($app) {
                if ($app->environment('production')) { $app->get('c', 'Pages@show'); }
            });
        });
    """

    assert lumen(version, routes) == table


def test_lumen_adds_a_suffix_and_runs_repeated_middleware_twice(lumen):
    routes = """
        $app->router->group(['suffix' => '.json', 'middleware' => 'throttle:5,1'], function ($router) {
            if ($router->app->environment('production')) {
                $router->get('a', ['middleware' => 'throttle:5,1', 'uses' => 'Pages@show']);
            }
        });
    """

    assert lumen("^10.0", routes) == {"GET /a.json": ["5,1", "5,1"]}
