"""What a trace says of the route that it has found."""

import pytest

INCIDENT = """
    Route::middleware('auth')->group(function () {
        Route::post('accounts/{id}/otp', 'C@otp')->middleware(['throttle:100,1', 'can:verify']);
        Route::post('export', 'C@export')->middleware('throttle:3,60');
        Route::get('poll', 'C@poll')->middleware('throttle:600,1');
    });
    Route::get('about', 'C@about');
"""
BRAKE = r"""<?php
    namespace App;
    use Illuminate\Support\Facades\RateLimiter;
    class Brake {
        public function handle($request, $next, $name) {
            $key = hash_hmac('md5', $name.$request->ip(), 'typed in');
            abort_if(RateLimiter::tooManyAttempts($key, 7), 429, '', ['Retry-After' => 60]);
            RateLimiter::hit($key, 60);
            return $next($request);
        }
    }
"""


def section(output, title):
    return output.partition(f"\n{title}\n")[2].partition("\n\n")[0].splitlines()


def test_it_says_why_a_route_gets_429(laraudit, make_app):
    output = laraudit("trace", "/api/accounts/42/otp", cwd=make_app(api=INCIDENT)).stdout

    assert section(output, "Route") == ["  POST /api/accounts/{id}/otp  routes/api.php:9", "  C@otp"]
    assert section(output, "Who can call it") == [
        "  Users who are signed in by the guard web. A caller must also pass",
        "  Authorize:verify.",
    ]
    assert section(output, "Limits") == [
        "  ThrottleRequests:100,1  routes/api.php:9",
        "    100 a minute; key: user",
        "  By itself, its throttles give a client 100 a minute.",
    ]
    heading, *sentences, poll, export = section(output, "Shared counters")
    assert heading == "  Plain throttles, by user: 2 other routes"
    assert " ".join(map(str.strip, sentences)) == (
        "A client gets 429 here once its count reaches 100, whichever routes added to it. So GET /api/poll can lock it "
        "while staying within its own 600 a minute. The limit of POST /api/export, 3 an hour, does not apply here, but "
        "requests here use it up. The first request sets the window, so the wait can be an hour."
    )
    assert [poll, export] == [
        "    600/min  GET /api/poll     routes/api.php:11",
        "        3/h  POST /api/export  routes/api.php:10",
    ]


def test_each_middleware_has_the_line_that_put_it_there(trace, make_app):
    app = make_app(api=INCIDENT, api_group="'throttle:900,1,api'", laravel="10.48.0")

    answer = trace("/api/poll", app)

    assert [(each["name"], each["global"], *each["location"].values()) for each in answer["middleware"]] == [
        ("TrustProxies", True, "app/Http/Kernel.php", 7),
        ("Authenticate", False, "routes/api.php", 8),
        ("ThrottleRequests:900,1,api", False, "app/Http/Kernel.php", 9),
        ("ThrottleRequests:600,1", False, "routes/api.php", 11),
    ]


def test_a_stateful_api_asks_only_its_own_pages_for_a_csrf_token(laraudit, make_app):
    group = r"\Laravel\Sanctum\Http\Middleware\EnsureFrontendRequestsAreStateful::class"
    app = make_app(api="Route::post('a', 'C@a');", api_group=group, laravel="10.48.0")

    said = " ".join(map(str.strip, section(laraudit("trace", "/api/a", app).stdout, "Who can call it")))

    assert said.endswith("A request that writes from the app's own pages needs a CSRF token.")


def test_what_the_framework_brings_has_no_line(trace, make_app):
    assert trace("/api/about", make_app(api=INCIDENT))["middleware"][0]["location"] is None


def test_a_stacked_route_counts_with_its_tightest_limit(trace, make_app):
    stacked = "Route::get('b', 'C@a')->middleware(['auth', 'throttle:50,1', 'throttle:900,1']);"

    [limit] = trace("/api/poll", make_app(api=INCIDENT + stacked))["limits"]

    others = [(each["uri"], each["attempts"], each["cost"]) for each in limit["allowances"][0]["shared_with"]]
    assert others == [("api/accounts/{id}/otp", 100, 1), ("api/b", 50, 2), ("api/export", 3, 1)]


def test_a_large_counter_never_folds_a_route_with_a_throttle_of_its_own(laraudit, make_app):
    many = "".join(f"Route::get('r{number}', 'C@a');" for number in range(60))
    app = make_app(api=f"Route::middleware(['auth', 'throttle:600,1'])->group(function () {{ {many} }}); {INCIDENT}")

    lines = section(laraudit("trace", "/api/export", cwd=app).stdout, "Shared counters")

    assert next(line for line in lines if "600/min" in line).split()[1:3] == ["GET", "/api/poll"]
    assert any("and 51 more, by the throttle at" in line for line in lines)


def test_a_named_limiter_gives_each_client_its_limit_and_key(trace, make_app):
    boot = """RateLimiter::for('l', fn ($r) => $r->user()
        ? Limit::none()
        : [Limit::perMinute(5)->by($r->input('email').$r->ip()), Limit::perDay(900)]);"""

    [limit] = trace("/a", make_app("Route::get('a', 'C@a')->middleware('throttle:l');", boot=boot))["limits"]

    assert [(each["clients"], each["attempts"], each["key"]) for each in limit["allowances"]] == [
        ("guests", 5, "request input email + client address"),
        ("guests", 900, "the same for all clients"),
    ]
    assert limit["unlimited_for"] == ["signed-in users"]
    assert limit["limiter"]["file"] == "app/Providers/AppServiceProvider.php"


def test_hand_written_limiters_share_a_count_by_their_key(laraudit, trace, make_app):
    routes = "".join(rf"Route::get('{uri}', 'C@a')->middleware('App\Brake:{uri[0]}');" for uri in ("a", "a2", "b"))
    app = make_app(routes, files={"app/Brake.php": BRAKE})

    [limit] = trace("/a", app)["limits"]

    [allowance] = limit["allowances"]
    assert (allowance["attempts"], [each["uri"] for each in allowance["shared_with"]]) == (7, ["a2"])
    assert "typed in" not in laraudit("trace", "/a", app).stdout


def test_only_the_findings_that_touch_it_are_shown(trace, make_app):
    app = make_app(api=INCIDENT, proxies="'*'", env={"CACHE_STORE": "array", "APP_ENV": "production"})

    def rules(path):
        return {each["rule"] for each in trace(path, app)["findings"]}

    assert rules("/api/poll") >= {"shared-throttle-counter", "volatile-limiter-store"}
    assert rules("/api/about").isdisjoint({"shared-throttle-counter", "volatile-limiter-store", "wildcard-proxy-trust"})


def test_a_fault_of_one_route_of_a_resource_does_not_touch_the_others(trace, make_app):
    controller = "<?php namespace App; class Posts { public function index() {} }"
    app = make_app(r"Route::resource('posts', App\Posts::class);", files={"app/Posts.php": controller})

    found = [[each["rule"] for each in trace(path, app)["findings"]] for path in ("/posts", "/posts/1")]

    assert found == [[], ["missing-route-action"]]


def test_each_environment_has_its_way_in_its_store_and_what_differs(laraudit, make_app):
    compose = "services: {app: {build: ., ports: ['80:8000'], command: php artisan serve, env_file: .env.staging}}"
    files = {".env.production": "LIMIT=5\nCACHE_STORE=redis", ".env.staging": "LIMIT=9", "compose.yaml": compose}
    app = make_app("Route::get('a', 'C@a')->middleware('throttle:'.env('LIMIT', 5));", files=files)

    output = laraudit("trace", "/a", cwd=app).stdout

    assert section(output, "Store")[:2] == ["  The redis cache store  .env.production:2", "    in .env.production"]
    assert "  compose.yaml:app: client > Laravel  compose.yaml:1" in section(output, "Way in")
    own, _, others = output.partition("== What differs in ")
    assert ("5 a minute" in own, "9 a minute" in own, "9 a minute" in others) == (True, False, True)


def test_a_route_that_one_environment_alone_has_is_found(laraudit, make_app):
    files = {".env.production": "APP_ENV=production", ".env.local": "APP_ENV=local"}
    app = make_app("if (app()->isLocal()) { Route::get('debug', 'C@a'); }", files=files)

    done = laraudit("trace", "/debug", app)

    assert done.code == 0
    assert done.stdout.splitlines()[1].startswith("It has no route in .env.production")
    assert "No route matches" in done.stdout.partition("== What differs in .env.production")[2]


def test_of_several_apps_only_those_with_the_route_are_shown(laraudit, make_app, tmp_path):
    make_app("Route::get('a', 'C@a');"), make_app("Route::get('b', 'C@a');")

    assert [app["root"] for app in laraudit("trace", "/b", tmp_path, "--format", "json").json["apps"]] == ["app2"]


@pytest.mark.parametrize("name", ["text", "json"])
@pytest.mark.parametrize(
    "asked", ["/hook/hush", "/hok/hush", "/in/x", "/in/hush", "https://hush:hush@hush.test/hook/a?hush=hush", "hush"]
)
def test_no_secret_of_the_request_or_the_app_is_shown(laraudit, make_app, asked, name):
    routes = """
        Route::get('hook/'.env('HOOK_SECRET'), 'C@a')->middleware('throttle:5,1,'.env('HOOK_SECRET'));
        Route::get('in/{token}', 'C@a')->where('token', 'hush');
    """

    done = laraudit("trace", asked, make_app(routes, env={"HOOK_SECRET": "hush"}), "--format", name)

    assert done.stdout
    assert "hush" not in done.stdout + done.stderr


@pytest.mark.parametrize("asked", ["/a/1", "/a/x", "POST /b/1", "/b"])
def test_audited_text_stays_text(laraudit, make_app, asked):
    evil = r"\e[2J\n::error::##[x]"
    routes = f"""
        Route::get('a/{{id}}', "C@{evil}")->where('id', "1|\\e")->name("{evil}")->middleware(["m{evil}", 'throttle:5']);
        Route::get("b/{evil}", 'C@a')->middleware('throttle:9');
    """

    output = laraudit("trace", asked, make_app(routes)).stdout

    assert "\\x1b" in output
    assert not any(text in output for text in ("\x1b", "\n::", "##["))
