"""Comments that accept a weakening."""

import pytest

from tests.support.samples import notices

ROUTES = """
Route::middleware([
    'throttle:5,1',
    'auth',
])->group(function () {
    Route::get('/a', fn () => 1);
    Route::get('/b', fn () => 2);
});
"""
COMMENT = "// laraudit: ignore[lost-auth] these pages are public now"


@pytest.mark.parametrize(
    "edits",
    [
        [("    'auth',\n", f"    {COMMENT}\n")],
        [("    'auth',\n", f"    {COMMENT}\n    // 'auth',\n")],
        [("    'auth',\n", f"    // 'auth', {COMMENT}\n")],
        [("    'auth',\n", ""), ("Route::middleware", f"{COMMENT}\nRoute::middleware")],
        [("    'auth',\n", ""), ("1);", f"1); {COMMENT}"), ("2);", f"2); {COMMENT}")],
    ],
)
def test_a_comment_accepts_it_and_is_never_unused(changing, check, edits):
    app = changing(ROUTES)
    for edit in edits:
        app.edit(*edit)

    outcome = app.run()

    assert (outcome.code, notices(outcome)) == (0, [])
    assert {(each["kind"], bool(each["accepted"])) for each in outcome.json["changes"]} == {("lost-auth", True)}
    assert notices(check(app.commit().folder)) == []
    assert notices(app.edit("'/b'", "'/c'").run()) == []


@pytest.mark.parametrize(
    ("comment", "notice"),
    [("ignore[lost-auth]", "invalid-suppression"), ("ignore[lost-csrf] why not", "unused-suppression")],
)
def test_it_needs_the_kind_and_a_reason(changing, comment, notice):
    outcome = changing(ROUTES).edit("'auth',", f"// laraudit: {comment}").run()

    assert (outcome.code, notices(outcome)) == (1, [notice])


def test_a_comment_on_one_route_leaves_the_others(changing):
    changes = changing(ROUTES).edit("    'auth',\n", "").edit("2);", f"2); {COMMENT}").run().json["changes"]

    assert [(each["routes"], bool(each["accepted"])) for each in changes] == [(["GET /a"], False), (["GET /b"], True)]


def test_an_old_comment_does_not_accept_the_next_weakening(changing):
    app = changing(ROUTES).edit("5,1',", "10,1', // laraudit: ignore[looser-limit] for the app")

    assert app.run().code == 0
    assert app.commit().edit("10,1", "9000,1").run().code == 1
    assert app.edit("for the app", "for the importer").run().code == 0


@pytest.mark.parametrize(
    ("old", "new", "accepted"),
    [
        ("1);", f"1); {COMMENT}", "GET /a"),
        ("Route::get('/b'", f"{COMMENT}\nRoute::get('/b'", "GET /b"),
    ],
)
@pytest.mark.parametrize(
    ("routes", "check"),
    [
        ("Route::get('/a', fn () => 1)%s;\nRoute::get('/b', fn () => 2)%s;", "->middleware('auth')"),
        (
            "Route::middleware([%s])->group(function () {\n"
            "Route::get('/a', fn () => 1);\nRoute::get('/b', fn () => 2);\n});",
            "'auth'",
        ),
    ],
)
def test_a_comment_on_one_route_leaves_its_neighbour(changing, routes, check, old, new, accepted):
    outcome = changing(routes.replace("%s", check)).edit(check, "").edit(old, new).run()

    assert (outcome.code, [each["routes"] for each in outcome.json["changes"] if each["accepted"]]) == (1, [[accepted]])


def test_the_comment_that_is_printed_accepts_the_finding_at_that_line_too(changing):
    app = changing("Route::post('/a', fn () => 1)->middleware('auth');")
    app.edit("    })", "$middleware->validateCsrfTokens(except: ['a']); //\n})", "bootstrap/app.php")
    comment = "laraudit: ignore[lost-csrf, missing-csrf] REASON"

    assert comment in app.run(format="short").stdout
    assert app.edit("; //", f"; // {comment}", "bootstrap/app.php").run().code == 0


def test_the_limiter_that_an_accepted_loss_leaves_idle_blocks_nothing(changing):
    limiter = "RateLimiter::for('api', fn ($request) => Limit::perMinute(60)->by($request->ip()));"
    app = changing(api="Route::get('/a', fn () => 1);", boot=limiter, middleware="$middleware->throttleApi();")

    outcome = app.edit(
        "$middleware->throttleApi();", "// laraudit: ignore[lost-limit] gateway", "bootstrap/app.php"
    ).run()

    assert (outcome.code, [each["severity"] for each in outcome.json["findings"]]) == (0, ["note"])
