"""Limits that go, loosen or join a counter."""

import pytest

from tests.support.access import LOGIN

ROUTE = "Route::get('/a', fn () => 1)->middleware([%s]);"
PROVIDER = "app/Providers/AppServiceProvider.php"
LIMITER = "RateLimiter::for('api', function (Request $request) {\nreturn %s;\n});"
SIXTY = "Limit::perMinute(60)->by($request->ip())"
TWO = "Route::get('/a', fn () => 1);\nRoute::get('/b', fn () => 2);"


@pytest.mark.parametrize(
    ("before", "after", "kind", "message"),
    [
        ("'throttle:5,1'", "", "lost-limit", "lost its limit of 5 a minute"),
        ("'throttle:5,1'", "'throttle:50,1'", "looser-limit", "now allows 50 a minute, where it was 5 a minute"),
        ("'throttle:5,60'", "'throttle:5,1'", "looser-limit", "now allows 5 a minute, where it was 5 an hour"),
        ("'throttle:1,1'", "'throttle:60,60'", "looser-limit", "now allows 60 an hour, where it was 1 a minute"),
        ("'throttle:5,1'", "'throttle:10,60'", "changed-limit", "now allows 10 an hour, where it was 5 a minute"),
        ("'throttle:5,1'", "'throttle:3,1'", "tighter-limit", "now allows 3 a minute, where it was 5 a minute"),
        ("", "'throttle:3,1'", "tighter-limit", "gained a limit of 3 a minute"),
        (
            "'throttle:5,1,a', 'throttle:100,1440,b'",
            "'throttle:100,1440,b'",
            "looser-limit",
            "now allows 100 a day, where it was 5 a minute and 100 a day",
        ),
        (
            "'throttle:5,1'",
            "'throttle:'.app('x')->limit()",
            "unknown",
            "had 5 a minute and now has a limit that we cannot read",
        ),
        ("'throttle:'.app('x')->limit()", "", "lost-limit", "lost its limit"),
    ],
)
def test_another_throttle(changing, before, after, kind, message):
    changed = changing(ROUTE % before).edit(ROUTE % before, ROUTE % after)

    assert [each for each in changed.changes() if "guests" not in each[1]] == [
        (kind, f"GET /a {message}", ROUTE % after)
    ]
    assert changed.run().code == kind.startswith("lo")


@pytest.mark.parametrize("after", ["'throttle'", "'throttle:60,1,own'", "'throttle:60,1', 'throttle:90,1,b'"])
def test_the_same_limit_in_other_words(changing, after):
    assert changing(ROUTE % "'throttle:60,1'").edit("'throttle:60,1'", after).changes() == []


def test_a_line_deleted_from_the_kernel_is_one_change(changing):
    changed = changing(api=TWO, api_group="\n'throttle:api',\n", boot=LIMITER % SIXTY, laravel="10.48.0")

    [change] = changed.edit("'throttle:api',\n", "", "app/Http/Kernel.php").run().json["changes"]

    assert change["message"] == "2 routes lost their limit of 60 a minute"
    assert change["location"] == change["deleted"] == {"file": "app/Http/Kernel.php", "line": 10}


@pytest.mark.parametrize(
    ("now", "message"),
    [
        (SIXTY.replace("60", "600"), "2 routes now allow 600 a minute, where it was 60 a minute"),
        ("Limit::none()", "2 routes lost their limit of 60 a minute"),
        (f"$request->has('x') ? Limit::none() : {SIXTY}", "2 routes lost their limit of 60 a minute for some requests"),
    ],
)
def test_a_named_limiter_is_changed_where_it_is_defined(changing, now, message):
    changed = changing(api=TWO, api_group="'throttle:api'", boot=LIMITER % SIXTY).edit(SIXTY, now, PROVIDER)

    assert [each[1:] for each in changed.changes()] == [(message, f"return {now};")]


@pytest.mark.parametrize(
    "parts",
    [
        {"routes": ROUTE % "'throttle:'.config('limits.a').',1'"},
        {"routes": ROUTE % "'throttle:api'", "boot": LIMITER % SIXTY.replace("60", "config('limits.a')")},
    ],
)
def test_a_limit_from_an_env_file_weakens_only_where_that_is_deployed(changing, parts):
    files = {
        "config/limits.php": "<?php return ['a' => env('LIMIT', 5)];",
        ".env.production": "APP_ENV=production\nLIMIT=5\n",
        ".env.local": "APP_ENV=local\nLIMIT=5\n",
    }
    changed = changing(**parts, files=files).edit("=5", "=50", ".env.local")

    assert changed.verdict() == (0, ["looser-limit"])
    [change] = changed.commit().edit("=5", "=70", ".env.production").run().json["changes"]
    assert (change["weakens"], change["environments"], changed.line(change)) == (True, [".env.production"], "LIMIT=70")


def test_a_route_that_joins_a_counter_brings_the_finding(changing):
    other = "\nRoute::get('/b', fn () => 1)->middleware('throttle:60,1,b');"
    outcome = changing(ROUTE % "'throttle:5,1'" + other).edit("60,1,b", "60,1").run()

    assert {(each["kind"], *each["routes"]) for each in outcome.json["changes"]} == {("joined-counter", "GET /b")}
    assert {each["rule"] for each in outcome.json["findings"]} == {"shared-throttle-counter"}
    assert outcome.code == 1


def test_it_is_the_newcomers_that_join_though_they_are_more(changing):
    group = (
        "\nRoute::middleware('throttle:60,1,b')->group(function () { Route::get('/b', 'B'); Route::get('/c', 'C'); });"
    )
    outcome = changing(ROUTE % "'throttle:5,1'" + group).edit("60,1,b", "60,1").run()

    assert {(each["kind"], *each["routes"]) for each in outcome.json["changes"]} == {
        ("joined-counter", "GET /b", "GET /c")
    }


def test_the_cause_is_the_limit_that_binds(changing):
    changed = changing("""
        Route::post('/a', function (Request $request) {
            abort_if(RateLimiter::tooManyAttempts($request->ip(), 1), 429);
            RateLimiter::hit($request->ip());
        })
            ->middleware('throttle:10,1');
    """)

    [(kind, _, line)] = changed.edit("ip(), 1)", "ip(), 2)").edit("->middleware('throttle:10,1')", "").changes()

    assert (kind, line) == ("looser-limit", "abort_if(RateLimiter::tooManyAttempts($request->ip(), 2), 429);")


BY_ADDRESS, BY_EMAIL = "Limit::perMinute(20)->by($request->ip())", "Limit::perMinute(5)->by($request->input('email'))"
BY_BOTH = "Limit::perMinute(5)->by($request->input('email').$request->ip())"


@pytest.mark.parametrize(
    ("before", "after", "kind"),
    [
        ([BY_ADDRESS, BY_EMAIL], [BY_EMAIL], "lost-limit"),
        ([BY_ADDRESS, BY_BOTH], [BY_BOTH], "lost-limit"),
        ([BY_ADDRESS, BY_BOTH], [BY_ADDRESS.replace("20", "200"), BY_BOTH], "looser-limit"),
        ([BY_ADDRESS, BY_BOTH.replace("5", "50")], [BY_ADDRESS], "changed-limit"),
        (["Limit::perMinute(60)", BY_ADDRESS], [SIXTY, BY_ADDRESS], "changed-limit"),
    ],
)
def test_a_limit_makes_up_for_another_only_if_its_key_is_as_coarse(changing, before, after, kind):
    old, new = (f"[{', '.join(each)}]" for each in (before, after))

    assert changing(ROUTE % "'throttle:api'", boot=LIMITER % old).edit(old, new, PROVIDER).verdict()[1] == [kind]


def test_a_number_from_config_is_the_cause_though_the_route_file_was_edited_too(changing):
    limiter = LIMITER % "Limit::perMinute(config('rates.api'))->by($request->ip())"
    files = {"config/rates.php": "<?php return [\n'web' => 10,\n'other' => 1,\n'api' => 120,\n];"}
    changed = changing("// Old\n" + ROUTE % "'throttle:api'", boot=limiter, files=files).edit("Old", "New")

    [(kind, _, line)] = changed.edit("120", "256", "config/rates.php").edit("10", "9", "config/rates.php").changes()

    assert (kind, line) == ("looser-limit", "'api' => 256,")


def test_a_counter_that_gets_worse_is_shown_at_the_throttle_that_joins_it(changing):
    route = "Route::%s('/%s', fn () => 1)->middleware(['auth', 'throttle:%d,1']);\n"
    last = route % ("post", "b", 6)
    changed = changing(LOGIN + route % ("post", "a", 3) + last).edit(last, last + route % ("get", "c", 60))

    [finding] = changed.run().json["findings"]

    assert "throttle:60,1" in changed.line(finding)
