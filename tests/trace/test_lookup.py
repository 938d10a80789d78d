"""Which route a trace names, and what it says when it cannot tell."""

import pytest

ROUTES = """
    Route::get('/', 'C@a')->name('home');
    Route::post('accounts/{id}/otp', 'C@a')->whereNumber('id')->name('otp');
    Route::delete('accounts/{id}/otp', 'C@a')->name('otp.reset');
    Route::domain('admin.example.com')->get('users', 'C@a')->name('admin users');
    Route::get('pay', ['https', 'uses' => 'C@a', 'as' => 'pay']);
"""
LUMEN = {
    "composer.json": '{"require": {"laravel/lumen-framework": "^10.0"}}',
    "composer.lock": None,
    "bootstrap/app.php": r"""<?php
        $app = new Laravel\Lumen\Application(dirname(__DIR__));
        $app->router->get('posts/{id:[0-9]{1,3}}[/{title}]', ['as' => 'post', fn () => 1]);
        $app->router->get('{kind}/new', ['as' => 'kind', fn () => 1]);
        $app->router->get('drafts/new', ['as' => 'draft', fn () => 1]);
        return $app;
    """,
}


def named(answer):
    return answer["route"] and answer["route"]["name"]


@pytest.mark.parametrize(
    ("asked", "name"),
    [
        ("/", "home"),
        ("https://example.com", "home"),
        ("/accounts/42/otp", "otp"),
        ("accounts/42/otp/?a=b#c", "otp"),
        ("delete /accounts/42/otp", "otp.reset"),
        ("POST /accounts/42/otp HTTP/1.1", "otp"),
        ("POST /accounts/{id}/otp", "otp"),
        ('10.0.0.1 - - [05/Jan/2026:09:00:00 +0000] "POST /accounts/42/otp HTTP/2.0" 429 9 "https://a.test/"', "otp"),
        ('{"request": "DELETE \\/accounts\\/42\\/otp HTTP\\/1.1"}', "otp.reset"),
        ("'POST /accounts/42/otp'", "otp"),
        ("GET|HEAD  /", "home"),
        ("ANY /accounts/42/otp", "otp"),
        ("POST https://example.com/accounts/{account}/otp/?a=b", "otp"),
        ("accounts/:id/otp", "otp"),
        ("app:8000/accounts/42/otp", "otp"),
        ("[::1]/accounts/42/otp", "otp"),
        ("localhost", "home"),
        ("example.com:8443", "home"),
        ("admin.example.com", "home"),
        ("otp.reset", "otp.reset"),
        ("admin users", "admin users"),
        ("admin.example.com/users", "admin users"),
        ("HTTPS://me:pw@Admin.example.com:8443/users", "admin users"),
    ],
)
def test_each_way_to_ask(trace, make_app, asked, name):
    answer = trace(asked, make_app(ROUTES))

    assert (named(answer), answer["certain"], answer["code"]) == (name, True, 0)


@pytest.mark.parametrize(
    ("asked", "outcome", "nearest"),
    [
        ("/acounts/42/otp", "not-found", ("otp", None)),
        ("POST /accounts/42/otp/x", "not-found", ("otp", None)),
        ("https://example.com/users", "not-found", ("admin users", "it is for another host")),
        ("http://example.com/pay", "not-found", ("pay", "it answers over https only")),
        ("/Pay", "not-found", ("pay", "a path's case counts")),
        ("otp.rest", "no-such-name", ("otp.reset", None)),
    ],
)
def test_with_no_route_the_nearest_are_shown(trace, make_app, asked, outcome, nearest):
    answer = trace(asked, make_app(ROUTES))

    assert (answer["route"], answer["outcome"], answer["code"]) == (None, outcome, 1)
    assert (answer["nearest"][0]["name"], answer["nearest"][0]["reason"]) == nearest


def test_a_constraint_that_fails_is_named_though_another_method_or_a_fallback_fits(trace, make_app):
    for routes in (ROUTES, f"{ROUTES} Route::any('{{any}}', 'C@a')->where('any', '.*')->fallback();"):
        answer = trace("POST /accounts/me/otp", make_app(routes))

        assert [(each["name"], each["reason"]) for each in answer["nearest"]][:1] == [("otp", "{id} must match [0-9]+")]


@pytest.mark.parametrize(("method", "outcome"), [("GET", "method-not-allowed"), ("OPTIONS", "options")])
def test_other_methods_are_named(trace, make_app, method, outcome):
    answer = trace(f"{method} /accounts/42/otp", make_app(ROUTES))

    assert (answer["outcome"], answer["allowed_methods"], answer["code"]) == (outcome, ["POST", "DELETE"], 1)


def test_a_catch_all_takes_neither_a_misspelt_name_nor_a_path_with_a_route_of_its_own(trace, make_app):
    app = make_app(f"{ROUTES} Route::get('{{any}}', 'C@a')->where('any', '.*')->name('page');")

    answers = [named(trace(asked, app)) for asked in ("otp.rest", "/accounts/1/otp", "GET /accounts/1/otp", "about")]

    assert answers == [None, "otp", "page", "page"]


@pytest.mark.parametrize(("laravel", "uri"), [("12.28.1", "b"), ("12.29.0", "a")])
def test_a_name_that_two_routes_have_goes_where_the_release_sends_it(trace, make_app, laravel, uri):
    answer = trace(
        "n", make_app("Route::get('a', 'C@a')->name('n'); Route::get('b', 'C@a')->name('n');", laravel=laravel)
    )

    assert (answer["route"]["uri"], len(answer["namesakes"])) == (uri, 1)


FORM = "Route::get('login', 'C@show')->name('form'); Route::post('login', 'C@check');"


def test_a_name_leads_to_the_other_methods_at_its_address(trace, make_app):
    page, post, delete = (trace(asked, make_app(FORM)) for asked in ("form", "POST form", "DELETE form"))

    assert [each["methods"] for each in page["siblings"]] == [["POST"]]
    assert (post["route"]["action"], post["code"]) == ("C@check", 0)
    assert (delete["outcome"], delete["allowed_methods"]) == ("method-not-allowed", ["GET", "HEAD", "POST"])


def test_a_405_for_a_name_is_in_doubt_beside_a_catch_all(trace, make_app):
    answer = trace("DELETE form", make_app(f"{FORM} Route::any('{{any}}', 'C@a');"))

    assert (answer["certain"], [each["doubts"] for each in answer["rivals"]]) == (False, [["values"]])


@pytest.mark.parametrize("asked", ["edit", "/users/{user}/edit"])
def test_a_route_that_no_request_reaches_says_so(laraudit, trace, make_app, asked):
    app = make_app("Route::get('users/{a}/{b}', 'C@a'); Route::get('users/{id}/edit', 'C@b')->name('edit');")

    assert trace(asked, app)["shadowed_by"]["uri"] == "users/{a}/{b}"
    assert "No request reaches it" in laraudit("trace", asked, app).stdout


def test_a_word_that_is_a_name_and_another_path_gives_both(trace, make_app):
    answer = trace("status", make_app("Route::get('health', 'C@a')->name('status'); Route::get('status', 'C@b');"))

    assert (answer["route"]["uri"], [each["uri"] for each in answer["nearest"]]) == ("health", ["status"])


def test_braces_on_another_host_are_not_that_route(trace, make_app):
    app = make_app("Route::domain('a.test')->get('users/{id}', 'C@a');")

    assert [trace(f"https://{host}/users/{{user}}", app)["code"] for host in ("a.test", "b.test")] == [0, 1]


SURE = "Route::get('a/{x}', 'C@a')->name('sure');"


@pytest.mark.parametrize(
    ("earlier", "found", "rivals"),
    [
        ("if (Cache::get('k')) { Route::get('a/1', 'C@a')->name('r'); }", ("r", ["condition"]), [("sure", [])]),
        (
            "Route::get('a/{n}', 'C@a')->where('n', Cache::get('k'))->name('r');",
            ("r", ["unknown-constraint"]),
            [("sure", [])],
        ),
        (
            "Route::get('{n}', 'C@a')->where('n', Cache::get('k'))->name('r');",
            ("sure", []),
            [("r", ["unknown-constraint"])],
        ),
        ("Route::prefix(Cache::get('k'))->get('a/1', 'C@a')->name('r');", ("sure", []), [("r", ["unknown-address"])]),
        ("Route::prefix(Cache::get('k'))->get('b', 'C@a')->name('r');", ("sure", []), []),
        ("Route::get('b/{n}', 'C@a')->where('n', Cache::get('k'))->name('r');", ("sure", []), []),
        ("Route::domain('a.test')->get('a/1', 'C@a')->name('r');", ("r", ["host"]), [("sure", [])]),
        ("Route::get('a/1', ['https', 'uses' => 'C@a', 'as' => 'r']);", ("r", ["scheme"]), [("sure", [])]),
        ("Route::get('a/'.env('HOOK_SECRET'), 'C@a')->name('r');", ("r", ["secret"]), [("sure", [])]),
        ("Route::any('a/{x}', 'C@b')->name('r');", ("sure", []), [("r", ["route-cache"])]),
    ],
)
def test_what_is_not_known_is_said(trace, make_app, earlier, found, rivals):
    answer = trace("GET /a/1", make_app(earlier + SURE, env={"HOOK_SECRET": "hush"}))

    assert (named(answer), answer["route"]["doubts"]) == found
    assert [(each["name"], each["doubts"]) for each in answer["rivals"]] == rivals
    assert not (answer["certain"] and rivals)


def test_a_route_may_have_the_place_of_one_that_may_not_be_declared(trace, make_app):
    first = "if (Cache::get('k')) { Route::get('a/1', 'C@a'); }"

    answer = trace("GET /a/1", make_app(f"{first} {SURE} Route::get('a/1', 'C@a')->name('last');"))

    assert (named(answer), answer["route"]["doubts"], answer["rivals"][0]["name"]) == ("last", ["order"], "sure")


@pytest.mark.parametrize(
    ("laravel", "name", "rivals"),
    [("12.67.0", "sure", []), ("13.0.0", "host", []), ("^12.0|^13.0", "host", [["release"]])],
)
def test_routes_with_a_domain_come_first_from_laravel_13(trace, make_app, laravel, name, rivals):
    app = make_app(f"{SURE} Route::domain('a.test')->get('a/1', 'C@a')->name('host');", laravel=laravel)

    answer = trace("http://a.test/a/1", app)

    assert (named(answer), [each["doubts"] for each in answer["rivals"]]) == (name, rivals)


def test_a_405_is_in_doubt_if_the_other_route_is(trace, make_app):
    answer = trace("GET /a", make_app("if (Cache::get('k')) { Route::post('a', 'C@a'); }"))

    assert (answer["outcome"], answer["certain"]) == ("method-not-allowed", False)


def test_a_route_with_no_known_path_is_no_match(trace, make_app):
    answer = trace("/a", make_app("Route::get(Cache::get('k'), 'C@a');"))

    assert (answer["code"], answer["certain"], [each["uri"] for each in answer["rivals"]]) == (1, False, ["{?}"])


def test_a_route_file_that_cannot_be_read_leaves_it_open(laraudit, make_app):
    done = laraudit("trace", "/api/a", make_app(api="<?php Route::get('a', "))

    assert done.code == 2
    assert "No route is known to match." in done.stdout


def test_a_constraint_that_only_pcre_reads_is_not_known(trace, make_app):
    answer = trace("/a", make_app(r"Route::get('{a}', 'C@a')->where('a', '\Qa\E');"))

    assert answer["route"]["doubts"] == ["unknown-constraint"]


@pytest.mark.parametrize(
    ("asked", "name"),
    [("/posts/12", "post"), ("HEAD /posts/12/a", "post"), ("/posts/1234", None), ("/drafts/new", "draft")],
)
def test_lumen_has_a_router_of_its_own(trace, make_app, asked, name):
    assert named(trace(asked, make_app(files=LUMEN))) == name


@pytest.mark.parametrize(
    "asked",
    [
        *("", ".", "''", "GET", "/" * 20_000, "/a\tb", "curl -X POST https://a.test/a"),
        *("http://[x", "ftp://a.test/", "https:///a", "https:/a.test/", "https://a.test:99999/", "https://a b/"),
    ],
)
def test_a_request_that_cannot_be_read_is_refused(laraudit, make_app, asked):
    done = laraudit("trace", asked, make_app())

    assert (done.code, done.stdout, len(done.stderr.splitlines())) == (2, "", 1)


@pytest.mark.parametrize("words", [("post", "/hush"), (".", "/hush"), ("/a", "https://a.test/?key=hush")])
def test_a_request_in_the_place_of_the_folder_is_not_quoted(laraudit, make_app, words):
    done = laraudit("trace", *words, cwd=make_app())

    assert (done.code, "in one argument" in done.stderr, "hush" in done.stderr) == (2, True, False)


@pytest.mark.parametrize(
    ("text", "uris"),
    [
        ("/users/m", ["users/me", "users/{id}"]),
        ("/users/", ["users", "users/me", "users/{id}"]),
        ("users/", ["users/me", "users/{id}"]),
        ("/users/me", ["users/me"]),
        ("https://a.test/users/{user}", ["users/{id}"]),
        ("a b/c", []),
    ],
)
def test_the_table_has_the_route_of_a_request_that_is_also_part_of_a_path(laraudit, make_app, text, uris):
    code = "".join(f"Route::get('{uri}', 'C@a');" for uri in ("users", "users/me", "users/{id}", "{any}"))

    routes = laraudit("routes", make_app(code), "--path", text, "--format", "json").json["apps"][0]["routes"]

    assert [route["uri"] for route in routes] == uris
