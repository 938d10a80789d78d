import re

import pytest

from tests.support.route_snippets import get, group


def test_a_row_gives_the_limit_what_it_allows_alone_whom_it_counts_and_the_counter(laraudit, make_app):
    app = make_app("""
        Route::get('/about', 'C@a');
        Route::get('/search', 'C@b')->middleware('throttle:30,1');
        Route::post('/instant', 'C@c')->middleware('throttle:60,1');
        Route::get('/export', 'C@d')->middleware(['auth', 'throttle:5,60,export']);
        Route::get('/twice', 'C@e')->middleware(['throttle:10,1,t', 'throttle:20,1,t']);
    """)

    assert laraudit("routes", app).stdout.splitlines()[2:] == [
        "METHOD PATH                          CALLER DECLARED   ALONE   COUNTS    COUNTER",
        "GET    /about                        guest",
        "GET    /export                       user   5/h        5       user      own",
        "POST   /instant                      guest  60/min     60      user/IP   #1",
        "GET    /search                       guest  30/min     30      user/IP   #1",
        "GET    /twice                        guest  10/min     5       user/IP   own",
        "                                            20/min",
        "         called alone, really lets 5 through",
        "",
        "ALONE is what a client gets who calls no other route on the same counter.",
        "`laraudit trace` shows which routes can use it up. Unless a route says",
        "otherwise, a user is signed in by the guard web. A route that writes and has a",
        "session checks CSRF, unless it says otherwise.",
        "",
        "#1 plain throttles, by user or address: 2 routes, effective ceiling 30, set by",
        "   GET /search",
        "    30/min  GET /search",
        "    60/min  POST /instant",
    ]


def test_long_paths_fit_80_columns_and_lose_nothing(laraudit, make_app):
    path = "/segment" * 30
    app = make_app(f"Route::match(['put', 'patch'], '{path}', 'C@a')->middleware('throttle:100000,1440');")

    table = laraudit("routes", app).stdout

    assert max(map(len, table.splitlines())) <= 80
    assert f"PUT|PATCH{path}guest100000/day" in "".join(table.split())


def test_json_names_a_counter_on_each_route_and_lists_its_members_once(laraudit, clash):
    [app] = laraudit("routes", clash, "--format", "json").json["apps"]

    [counter] = app["counters"]
    route = next(route for route in app["routes"] if route["uri"] == "instant/{term}")
    assert (app["root"], app["laravel"], app["proxy_trust"]) == (".", "12.67.0", "nobody")
    assert (route["methods"], route["throttles"], route["origin"]) == (["GET", "HEAD"], ["60,1"], "app")
    [limit] = route["limits"]
    assert (limit["declared"], limit["ceiling"]) == ([{"attempts": 60, "seconds": 60}], 30)
    assert limit["counters"] == [counter["id"]]
    assert [member["routes"] for member in counter["members"]] == [["GET /search"], ["GET /instant/{term}"]]


def test_a_hand_written_limiter_has_a_row(laraudit, make_app):
    middleware = r"""
        <?php
        namespace App\Http\Middleware;
        use Illuminate\Support\Facades\RateLimiter;
        class Brake {
            public function handle($request, $next) {
                if (RateLimiter::tooManyAttempts('brake:'.$request->ip(), 7)) {
                    abort(429, '', ['Retry-After' => 60]);
                }
                RateLimiter::hit('brake:'.$request->ip(), 60);
                return $next($request);
            }
        }
    """
    route = r"Route::get('/a', 'C@a')->middleware(App\Http\Middleware\Brake::class);"
    app = make_app(route, files={"app/Http/Middleware/Brake.php": middleware})

    assert laraudit("routes", app, "--throttled").stdout.splitlines()[3:] == [
        "GET    /a                            guest  7/min      7       address",
        "         hand-written in Brake, counting in Laravel's rate limiter",
    ]
    [route] = laraudit("routes", app, "--format", "json").json["apps"][0]["routes"]
    assert route["throttles"] == []
    assert [each["declared"] for each in route["hand_limiters"]] == [[{"attempts": 7, "seconds": 60}]]


def test_the_table_lists_blind_spots(laraudit, unreadable):
    assert "routes/web.php:8:" in laraudit("routes", unreadable).stdout.partition("Blind spots")[2]
    assert [spot["line"] for spot in laraudit("routes", unreadable, "--format", "json").json["blind_spots"]] == [8]


def test_middleware_that_may_not_run_is_set_apart(laraudit, make_app):
    app = make_app(api="Route::get('a', fn () => 1)->middleware(Cache::get('closed') ? ['App\\Closed'] : []);")

    [route] = [
        each for each in laraudit("routes", app, "--format", "json").json["apps"][0]["routes"] if each["uri"] == "api/a"
    ]

    assert route["possible_middleware"] == [*route["middleware"], "App\\Closed"]


ACCESS = r"""
    Route::get('/login', 'C@a')->name('login');
    Route::get('/file', 'C@a')->middleware('signed');
    Route::post('/hook', 'C@a')->withoutMiddleware('Illuminate\Foundation\Http\Middleware\ValidateCsrfToken');
    Route::get('/partner', 'C@a')->middleware('Acme\CheckKey');
    Route::put('/post', 'C@a')->middleware(['auth', 'can:update,post']);
    Route::get('/profile', 'C@a')->middleware('auth');
    Route::get('/staff', 'C@a')->middleware('auth:staff,web');
"""


def test_a_row_says_who_can_call_the_route_and_what_is_checked(laraudit, make_app):
    assert laraudit("routes", make_app(ACCESS)).stdout.splitlines()[3:19] == [
        "GET    /file                         guest",
        "         needs a signature",
        "POST   /hook                         guest",
        "         no CSRF check",
        "GET    /login                        guest",
        "GET    /partner                      ?",
        "         caller depends on CheckKey",
        "PUT    /post                         user",
        "         needs Authorize:update,post",
        "GET    /profile                      user",
        "GET    /staff                        user",
        "         by the guards staff and web",
        "",
        "Unless a route says otherwise, a user is signed in by the guard web. A route",
        "that writes and has a session checks CSRF, unless it says otherwise. ? marks 1",
        "route where we cannot tell whether a guest gets through.",
    ]


def test_public_keeps_what_we_cannot_tell_and_marks_it(laraudit, make_app):
    routes = laraudit("routes", make_app(ACCESS), "--public", "--format", "json").json["apps"][0]["routes"]

    callers = {route["uri"]: route["access"]["caller"] for route in routes}
    assert callers == {"login": "guest", "file": "guest", "hook": "guest", "partner": "unknown"}


def test_json_has_the_whole_access(laraudit, make_app):
    routes = laraudit("routes", make_app(ACCESS), "--path", "/post", "--format", "json").json["apps"][0]["routes"]

    assert routes[0]["access"] == {
        "caller": "signed_in",
        "guards": ["web"],
        "abilities": ["Authorize:update,post"],
        "signature": False,
        "csrf": True,
        "session": True,
        "encrypted_cookies": True,
        "undecided_by": [],
    }


@pytest.mark.parametrize(
    ("path", "uris"),
    [
        ("/accounts/42/otp", ["accounts/{id}/otp"]),
        ("https://a.test/accounts/42/otp?x=*", ["accounts/{id}/otp"]),
        ("accounts/42", ["accounts/{id}", "accounts/{id}"]),
        ("DELETE /accounts/42", ["accounts/{id}"]),
        ("/accounts/me/otp", []),
        ("otp", ["accounts/{id}/otp"]),
    ],
)
def test_path_takes_a_request_too(laraudit, make_app, path, uris):
    app = make_app("""
        Route::get('accounts/{id}', 'C@a');
        Route::delete('accounts/{id}', 'C@b');
        Route::post('accounts/{id}/otp', 'C@c')->whereNumber('id');
    """)

    routes = laraudit("routes", app, "--path", path, "--format", "json").json["apps"][0]["routes"]

    assert [route["uri"] for route in routes] == uris


@pytest.mark.parametrize("name", ["Backpressure", "Valve"])
def test_the_generated_middleware_shows_its_limit_under_any_name(laraudit, make_app, name):
    app = make_app(rf"Route::get('a', 'C@a')->middleware('App\Http\Middleware\{name}:api');")
    laraudit("scaffold", "backpressure", app)
    config, middleware = app / "config/backpressure.php", app / "app/Http/Middleware/Backpressure.php"
    config.write_text(config.read_text().replace("'limit' => 60", "'limit' => 45"))
    middleware.write_text(middleware.read_text().replace("class Backpressure", f"class {name}"))
    middleware.rename(middleware.with_stem(name))

    [route] = laraudit("routes", app, "--format", "json").json["apps"][0]["routes"]

    [limiter] = route["hand_limiters"]
    assert (limiter["declared"], limiter["fewest"]) == ([{"attempts": 45, "seconds": 60}], 6)
    assert "45/min     45" in laraudit("routes", app).stdout


@pytest.mark.parametrize("store", ["file", "array"])
def test_a_stacked_counter_has_one_effective_ceiling_in_every_format(laraudit, make_app, store):
    routes = group("throttle:60,1", get("a", "throttle:10,1"), get("b"))
    app = make_app(routes, files={".env.production": f"CACHE_STORE={store}"})

    verbose, table = laraudit("check", app, "-v").stdout, laraudit("routes", app).stdout
    [counter] = laraudit("routes", app, "--format", "json").json["apps"][0]["counters"]

    assert set(re.findall(r"effective\s+ceiling\D*(\d+)", verbose + table)) == {"5"}
    assert "10/min  GET /a\n            counted twice, so 5 get through\n    60/min  GET /b\n" in table
    assert (counter["ceiling"], counter["effective_ceiling"]) == (10, 5)


def test_a_route_has_the_effective_ceiling_of_its_counter(laraudit, make_app):
    app = make_app(group("throttle:60,1", get("a", "throttle:10,1"), get("b")))

    routes = laraudit("routes", app, "--throttled", "--format", "json").json["apps"][0]["routes"]

    limits = [limit for route in routes for limit in route["limits"]]
    assert [(each["ceiling"], each["effective_ceiling"]) for each in limits] == [(5, 5), (10, 5)]
