def test_a_row_gives_the_limit_the_ceiling_whom_it_counts_and_the_counter(laraudit, make_app):
    app = make_app("""
        Route::get('/about', 'C@a');
        Route::get('/search', 'C@b')->middleware('throttle:30,1');
        Route::post('/instant', 'C@c')->middleware('throttle:60,1');
        Route::get('/export', 'C@d')->middleware(['auth', 'throttle:5,60,export']);
        Route::get('/twice', 'C@e')->middleware(['throttle:10,1,t', 'throttle:20,1,t']);
    """)

    assert laraudit("routes", app).stdout.splitlines()[2:] == [
        "METHOD PATH                                 DECLARED   CEILING COUNTS    COUNTER",
        "GET    /about",
        "GET    /export                              5/h        5       user      own",
        "POST   /instant                             60/min     30      user/IP   #1",
        "GET    /search                              30/min     30      user/IP   #1",
        "GET    /twice                               10/min     5       user/IP   own",
        "                                            20/min",
        "         really lets 5 through",
        "",
        "#1 plain throttles, by user or address: 2 routes, ceiling 30",
        "    30/min  GET /search",
        "    60/min  POST /instant",
    ]


def test_long_paths_fit_80_columns_and_lose_nothing(laraudit, make_app):
    path = "/segment" * 30
    app = make_app(f"Route::match(['put', 'patch'], '{path}', 'C@a')->middleware('throttle:100000,1440');")

    table = laraudit("routes", app).stdout

    assert max(map(len, table.splitlines())) <= 80
    assert f"PUT|PATCH{path}100000/day" in "".join(table.split())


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
        "GET    /a                                   7/min      ?       address",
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
