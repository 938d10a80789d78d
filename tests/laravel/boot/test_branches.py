"""What is set on a branch that we cannot decide may hold, and so may what it replaces."""

import pytest

from tests.laravel.booting import Booted, php_class

MAYBE = r"if (\DB::table('flags')->exists())"
THROTTLE = r"\Illuminate\Routing\Middleware\ThrottleRequests::class"
THROTTLED = "Route::view('a', 'v')->middleware('throttle:5,1')"


@pytest.mark.parametrize(
    ("app", "throttles"),
    [
        ({"boot": rf"{MAYBE} $this->app->bind({THROTTLE}, \App\Open::class);"}, [("5,1", True)]),
        ({"boot": rf"{MAYBE} Route::aliasMiddleware('throttle', \App\Open::class);"}, [("5,1", True)]),
        ({"middleware": rf"{MAYBE} $middleware->alias(['throttle' => App\Open::class]);"}, [("5,1", True)]),
        ({"middleware": f"{MAYBE} $middleware->alias(['other' => 'Other']);"}, [("5,1", False)]),
        ({"routes": THROTTLED + "->withoutMiddleware('throttle:'.Limits::page());"}, [("5,1", True)]),
        (
            {
                "routes": "$pages = Route::resource('a', 'Pages')->only('index')->middleware('throttle:9,1');"
                f"{MAYBE} $pages->middleware('throttle:5,1');"
            },
            [("5,1", True), ("9,1", True)],
        ),
    ],
)
def test_a_throttle_that_may_not_run_is_conditional(make_app, app, throttles):
    (route,) = Booted(make_app(**{"routes": f"{THROTTLED};"} | app, files=php_class("Open", ""))).app.routes

    assert [(throttle.parameters, throttle.conditional) for throttle in route.throttles] == throttles


def test_a_group_that_may_be_replaced_keeps_its_members(make_app):
    app = make_app(api="Route::view('a', 'v');", middleware=f"{MAYBE} $middleware->group('api', ['b']);")

    assert set(Booted(app).stack("api/a")) == {"b", "SubstituteBindings"}


def test_a_resource_that_may_be_narrowed_keeps_its_routes(make_app):
    booted = Booted(make_app(f"$pages = Route::resource('a', 'Pages'); {MAYBE} $pages->only('index');"))

    assert (len(booted.table), len(booted.blind)) == (7, 1)


def test_a_prefix_that_may_be_set_is_not_taken_for_certain(make_app):
    routes = f"$group = Route::name('x'); {MAYBE} $group->prefix('p'); $group->get('a', 'Pages');"

    assert Booted(make_app(routes)).table == {"GET /{?}/a": []}
