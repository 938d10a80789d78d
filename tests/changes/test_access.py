"""Routes that lose or gain a check on who calls them."""

import pytest

from tests.support.access import CSRF, config, handler, locked

ROUTE = "Route::post('/a', fn () => 1)->middleware([%s]);"
GUARDS = config(
    "auth",
    """'defaults' => ['guard' => 'web'], 'guards' => [
        'web' => ['driver' => 'session', 'provider' => 'users'],
        'api' => ['driver' => 'token', 'provider' => 'users'],
        'keys' => ['driver' => 'sanctum', 'provider' => null],
        'staff' => ['driver' => 'session', 'provider' => 'staff'],
    ]""",
)
ADMIN = handler("abort_unless($r->user()?->is_admin, 403); return $next($r);", "Admin")
BANNED = handler("if ($r->user()?->banned) { abort(403); } return $next($r);", "Banned")
ALIASES = (
    r"$middleware->alias(['admin' => \App\Admin::class, 'banned' => \App\Banned::class,"
    r" 'role' => \Spatie\Permission\Middleware\RoleMiddleware::class, 'theirs' => \Acme\Guard::class]);"
)
GROUP = """
Route::middleware(['auth', 'admin'])->group(function () {
    Route::get('/a', fn () => 1);
    Route::get('/b', fn () => 2);
});
"""
CONTROLLER = r"""<?php
namespace App;
class Posts {
    public function show() { return 1; }
    public function other() { return 2; }
}
"""


@pytest.fixture
def app(changing):
    return lambda routes, **files: changing(routes, middleware=ALIASES, files=GUARDS | ADMIN | BANNED | files)


@pytest.mark.parametrize(
    ("before", "after", "code", "kinds"),
    [
        ("'auth'", "", 1, ["lost-auth"]),
        ("'auth', 'admin'", "", 1, ["lost-auth"]),
        ("'auth', 'theirs'", "'theirs'", 1, ["lost-auth"]),
        ("'auth'", "'theirs'", 0, ["unknown"]),
        ("'auth'", "app('x')->name()", 0, ["unknown"]),
        ("'theirs'", "", 0, ["unknown"]),
        ("'auth', 'theirs'", "'auth'", 0, ["unknown"]),
        ("", "'auth'", 0, ["tighter-access"]),
        ("'auth', 'admin'", "'admin'", 0, ["changed-access"]),
        ("'auth', 'verified'", "'verified', 'auth'", 0, []),
        ("'auth', 'admin'", "'auth'", 1, ["lost-ability"]),
        ("'auth', 'admin'", "'auth', 'verified'", 1, ["lost-ability"]),
        ("'auth', 'banned'", "'auth'", 1, ["lost-ability"]),
        ("'auth', 'verified'", "'auth'", 1, ["lost-ability"]),
        ("'auth', 'password.confirm'", "'auth'", 1, ["lost-ability"]),
        ("'auth', 'can:edit'", "'auth'", 1, ["lost-ability"]),
        ("'auth', 'can:edit'", "'auth', 'can:update'", 0, ["changed-access"]),
        ("'auth', 'can:edit'", "'auth', 'theirs'", 0, ["unknown"]),
        ("'role:admin'", "'role:admin|editor'", 1, ["lost-ability"]),
        ("'role:admin|editor'", "'role:admin'", 0, ["changed-access"]),
        ("'role:admin|editor'", "'role:editor|admin'", 0, []),
        ("'auth:staff'", "'auth'", 1, ["lost-guard"]),
        ("'auth:staff'", "'auth:staff,web'", 1, ["lost-guard"]),
        ("'auth:keys'", "'auth:keys,staff'", 1, ["lost-guard"]),
        ("'auth:keys'", "'auth:keys,web'", 0, ["changed-access"]),
        ("'auth:web', 'auth:staff'", "'auth:web'", 1, ["lost-guard"]),
        ("'auth:staff,web'", "'auth:staff'", 0, ["changed-access"]),
        ("'auth'", "'auth:staff'", 0, ["changed-access"]),
        ("'auth:api'", "'auth'", 0, ["changed-access"]),
        ("'auth', 'banned'", "'auth:api'", 0, ["changed-access", "changed-access"]),
        ("'auth'", "'auth:web'", 0, []),
        ("'signed'", "", 1, ["lost-signature"]),
        ("'signed'", r"\Illuminate\Routing\Middleware\ValidateSignature::absolute()", 0, []),
        ("'signed:relative,a'", r"\Illuminate\Routing\Middleware\ValidateSignature::relative(['a'])", 0, []),
        ("'signed', 'theirs'", "'theirs'", 1, ["lost-signature"]),
        ("'guest'", "", 0, []),
    ],
)
def test_other_middleware_on_one_route(app, before, after, code, kinds):
    assert app(ROUTE % before).edit(ROUTE % before, ROUTE % after).verdict() == (code, kinds)


def test_a_group_is_one_change_at_its_own_line(app):
    changed = app(GROUP).edit("['auth', 'admin']", "[]")

    line = "Route::middleware([])->group(function () {"
    assert changed.changes() == [("lost-auth", "2 routes became public: no middleware stops a guest", line)]
    assert changed.run().json["changes"][0]["routes"] == ["GET /a", "GET /b"]


@pytest.mark.parametrize(
    ("old", "new", "line"),
    [
        ("2);\n});", "2)->withoutMiddleware(['auth', 'admin']);\n});", "withoutMiddleware"),
        ("    Route::get('/b', fn () => 2);\n});", "});\nRoute::get('/b', fn () => 2);", "});"),
    ],
)
def test_one_route_leaves_its_group(app, old, new, line):
    [(kind, message, text)] = app(GROUP).edit(old, new).changes()

    assert (kind, message) == ("lost-auth", "GET /b became public: no middleware stops a guest")
    assert line in text


@pytest.mark.parametrize(
    ("old", "new", "file"),
    [
        ("abort_unless($r->user()?->is_admin, 403);", "", "app/Admin.php"),
        (r"\App\Admin::class", r"\Illuminate\Routing\Middleware\SubstituteBindings::class", "bootstrap/app.php"),
    ],
)
def test_middleware_that_keeps_its_name_and_loses_its_test(app, old, new, file):
    [change] = app(GROUP).edit(old, new, file).run().json["changes"]

    assert (change["kind"], change["location"]["file"]) == ("lost-ability", file)
    assert change["message"].endswith("the test that Admin made of the user" if "Admin" in file else "the check Admin")


def test_a_test_that_moves_into_a_helper_is_not_lost(app):
    helper = {"app/Rights.php": "<?php namespace App; class Rights { static function need($user) { %s } }"}
    helper["app/Rights.php"] %= "abort_unless($user?->is_admin, 403);"
    changed = app(GROUP).edit("abort_unless($r->user()?->is_admin, 403);", "Rights::need($r->user());", "app/Admin.php")

    assert changed.write(helper).run().code == 0


def test_two_middleware_that_become_one_are_not_known_to_weaken(app):
    changed = app(ROUTE % "'auth', 'admin', 'banned'").edit(", 'banned'", "")

    assert changed.edit("403);", "403); abort_if($r->user()->banned, 403);", "app/Admin.php").verdict() == (
        0,
        ["unknown"],
    )


@pytest.mark.parametrize(("body", "expected"), [("return 1;", (0, ["unknown"])), ("return 2;", (1, ["lost-ability"]))])
@pytest.mark.parametrize("test", [r"\Gate::authorize('view')", "$this->checkPermission('view')"])
def test_a_check_may_move_into_the_routes_own_action(app, body, expected, test):
    route = r"Route::get('/a', [App\Posts::class, 'show'])->middleware('auth')->can('view');"
    changed = app(route, **{"app/Posts.php": CONTROLLER}).edit("->can('view')", "")

    assert changed.edit(body, f"{test}; {body}", "app/Posts.php").verdict() == expected


@pytest.mark.parametrize(
    ("now", "kinds"),
    [("", ["unknown"]), (r"\Gate::authorize('view');", []), ("abort_unless($u->can('view'), 403);", [])],
)
def test_a_test_that_leaves_an_action_is_listed_at_its_line(app, now, kinds):
    routes = "".join(rf"Route::get('/{name}', [App\Posts::class, '{name}']);" for name in ("show", "other"))
    test = "$this->authorize('view');"
    changed = app(routes, **{"app/Posts.php": CONTROLLER.replace("return 1;", f"{test} return 1;")})

    found = changed.edit(test, now, "app/Posts.php").run()

    assert (found.code, [each["kind"] for each in found.json["changes"]]) == (0, kinds)
    assert all(each["routes"] == ["GET /show"] and "show()" in changed.line(each) for each in found.json["changes"])


def test_an_action_is_followed_to_its_new_path(app):
    route = r"Route::get('/admin/a', [App\Posts::class, 'show'])->middleware('auth');"
    changed = app(route, **{"app/Posts.php": CONTROLLER}).edit("/admin/a", "/a")

    assert changed.verdict() == (0, ["moved-route"])
    assert changed.edit("->middleware('auth')", "").verdict() == (1, ["lost-auth", "moved-route"])


def test_a_redirect_in_place_of_a_page_gives_nothing_away(app):
    changed = app(ROUTE % "'auth'").edit(ROUTE % "'auth'", "Route::redirect('/a', '/');")

    assert changed.verdict() == (0, ["added-public-route", "removed-route"])


def test_new_routes_are_listed_by_who_can_call_them_and_do_not_block(app):
    changed = app(GROUP).edit("});", "Route::get('/c', fn () => 3); });\nRoute::get('/d', fn () => 4);")

    assert [each[:2] for each in changed.changes()] == [
        ("added-public-route", "GET /d is new, and a guest can call it"),
        ("added-route", "GET /c is new, for signed-in users"),
    ]
    assert changed.run().code == 0


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        ("bootstrap/app.php", "    })", "$middleware->validateCsrfTokens(except: ['a']);\n})"),
        ("bootstrap/app.php", "    })", rf"$middleware->web(remove: \{CSRF}\ValidateCsrfToken::class);" + "\n})"),
        ("routes/web.php", "=> 1)", rf"=> 1)->withoutMiddleware(\{CSRF}\ValidateCsrfToken::class)"),
    ],
)
def test_the_csrf_check_is_lost_where_it_is_taken_away(app, file, old, new):
    [(kind, message, line)] = app(ROUTE % "" + "\nRoute::get('/b', fn () => 2);").edit(old, new, file).changes()

    assert (kind, message) == ("lost-csrf", "POST /a lost the CSRF check")
    assert "Csrf" in line


def test_without_a_session_there_is_nothing_to_forge(app):
    assert app(ROUTE % "").edit("=> 1)", "=> 1)->withoutMiddleware('web')").verdict() == (0, ["changed-access"])


def test_cookies_that_are_no_longer_encrypted_are_listed(app):
    without = r"=> 1)->withoutMiddleware(\Illuminate\Cookie\Middleware\EncryptCookies::class)"

    [(kind, message, _)] = app(ROUTE % "").edit("=> 1)", without).changes()

    assert (kind, message) == ("changed-access", "POST /a no longer encrypts cookies")


def test_a_new_meaning_for_one_of_laravels_aliases_is_the_cause(app):
    changed = app(ROUTE % "'auth'").write(handler("return $next($r);", "Open"))

    [(kind, _, line)] = changed.edit(
        "'banned' =>", r"'auth' => \App\Open::class, 'banned' =>", "bootstrap/app.php"
    ).changes()

    assert (kind, "'auth' =>" in line) == ("lost-auth", True)


def test_a_package_may_move_a_check_into_its_own_controller(changing):
    changed = changing(files=locked("filament/actions:3.3.0", "filament/filament:3.3.0"))

    code, kinds = changed.write(locked("filament/actions:4.2.0", "filament/filament:4.2.0")).verdict()

    assert (code, "unknown" in kinds) == (0, True)


HTTPS = handler("if (! $r->secure()) { return redirect('https://a.test'); } return $next($r);", "Https")
KEY = handler("abort_unless($r->bearerToken() === config('app.hook'), 401); return $next($r);", "Key")
OFFICE = handler("abort_unless($r->ip() === '10.0.0.1', 403); return $next($r);", "Office")
ROLE = {
    "app/Role.php": """<?php namespace App; class Role { function handle($r, $next, ...$roles) {
        abort_unless(in_array($r->user()->role, $roles), 403); return $next($r); } }"""
}
ANY_ABILITY, ALL_ABILITIES = (
    rf"'Laravel\Sanctum\Http\Middleware\Check{name}" for name in ("ForAnyAbility", "Abilities")
)


@pytest.mark.parametrize(
    ("before", "after", "code", "kinds"),
    [
        ("'auth'", "'guest'", 1, ["lost-auth"]),
        ("'auth'", r"'App\Https'", 1, ["lost-auth"]),
        ("'auth'", r"'App\Key'", 0, ["unknown"]),
        ("'signed'", r"'App\Https'", 1, ["lost-signature"]),
        ("'throttle:5,1'", r"'App\Https'", 1, ["lost-limit"]),
        ("'throttle:5,1'", "'theirs'", 0, ["unknown", "unknown"]),
        ("'auth', 'admin'", r"'auth', 'App\Https'", 1, ["lost-ability"]),
        (r"'App\Key'", "", 1, ["lost-auth"]),
        (r"'App\Office'", "", 1, ["lost-auth"]),
        (r"'auth', 'App\Office'", "'auth'", 1, ["lost-ability"]),
        (r"'App\Key'", "'auth'", 0, ["unknown"]),
        (r"'App\Key'", r"'App\Key', 'auth'", 0, ["tighter-access"]),
        ("'theirs'", "'auth'", 0, ["unknown"]),
        (r"'App\Https'", "", 0, []),
        ("'auth', 'admin', 'can:edit'", "'auth', 'can:update'", 1, ["lost-ability", "changed-access"]),
        (r"'auth', 'App\Role:admin'", r"'auth', 'App\Role:admin,customer'", 1, ["lost-ability"]),
        (r"'auth', 'App\Role:admin,customer'", r"'auth', 'App\Role:admin'", 0, ["changed-access"]),
        ("'role:admin'", "'role:admin,web'", 0, ["changed-access"]),
        (f"{ANY_ABILITY}:a'", f"{ANY_ABILITY}:a,b'", 1, ["lost-ability"]),
        (f"{ALL_ABILITIES}:a,b'", f"{ALL_ABILITIES}:a'", 1, ["lost-ability"]),
        (f"{ALL_ABILITIES}:a'", f"{ALL_ABILITIES}:a,b'", 0, ["changed-access"]),
    ],
)
def test_middleware_that_was_read_counts_for_what_it_does(app, before, after, code, kinds):
    changed = app(ROUTE % before, **HTTPS, **KEY, **OFFICE, **ROLE).edit(ROUTE % before, ROUTE % after)

    assert changed.verdict() == (code, kinds)


def test_a_check_may_move_into_the_routes_own_closure(app):
    changed = app(ROUTE % "'auth', 'admin'").edit(", 'admin'", "")

    assert changed.edit("=> 1", "=> abort_unless(auth()->user()->is_admin, 403)").verdict() == (0, ["unknown"])


def test_a_check_that_comes_to_every_page_replaces_none(app):
    changed = app(GROUP + "Route::get('/c', fn () => 3);").edit(", 'admin'", "")

    code, kinds = changed.edit("    })", "$middleware->web(append: ['banned']);\n})", "bootstrap/app.php").verdict()

    assert (code, kinds[0]) == (1, "lost-ability")


def test_a_comment_in_other_middleware_excuses_nothing(app):
    changed = app(ROUTE % "'auth', 'admin', 'can:edit'").edit(", 'can:edit'", "")

    assert changed.edit("403);", "403); /* tidy */", "app/Admin.php").verdict() == (1, ["lost-ability"])


@pytest.mark.parametrize(
    ("lost", "code", "kind"),
    [
        ("'auth'", "abort_if(! request('title'), 422);", "lost-auth"),
        ("'auth'", "$who = auth()->check() ? 'user' : 'guest';", "lost-auth"),
        ("'auth'", "if (! auth()->check()) { return back(); }", "unknown"),
        ("'auth'", "$known = auth()->check(); abort_unless($known, 401);", "unknown"),
        ("'signed'", "abort_unless(request()->hasValidSignature(), 404);", "unknown"),
        ("'throttle:5,1'", "$throttled = false;", "lost-limit"),
        ("'can:edit'", "view('a', ['edits' => auth()->user()->can('edit')]);", "lost-ability"),
        ("'can:edit'", "$this->guard();", "unknown"),
    ],
)
def test_only_a_test_in_the_action_may_take_over(app, lost, code, kind):
    route = r"Route::get('/a', [App\Posts::class, 'show'])" + "->middleware('auth')" * lost.startswith("'can")
    helper = "private function guard() { $this->authorize('edit'); }\n    public function other"
    controller = {"app/Posts.php": CONTROLLER.replace("public function other", helper)}
    changed = app(f"{route}->middleware([{lost}]);", **controller).edit(f"[{lost}]", "[]")

    assert changed.edit("return 1;", f"{code} return 1;", "app/Posts.php").verdict()[1] == [kind]


@pytest.mark.parametrize(("answer", "kind"), [("$this->user()->can('edit')", "unknown"), ("true", "lost-ability")])
def test_a_check_may_move_into_a_form_request(app, answer, kind):
    route = r"Route::put('/a', [App\Posts::class, 'show'])->middleware('auth')->can('edit');"
    request = rf"""<?php namespace App; class Edit extends \Illuminate\Foundation\Http\FormRequest {{
        function authorize() {{ return {answer}; }} }}"""
    changed = app(route, **{"app/Posts.php": CONTROLLER}).edit("->can('edit')", "").write({"app/Edit.php": request})

    assert changed.edit("show()", "show(Edit $request)", "app/Posts.php").verdict()[1] == [kind]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("post('/admin/purge', fn () => purge())", "post('/manage/purge', fn() => purge())"),
        (r"post('/a', 'App\Posts@show')->name('posts')", r"post('/b', 'App\Posts@other')->name('posts')"),
        (r"post('/a', 'App\Posts@show')", r"put('/a', 'App\Posts@show')"),
    ],
)
def test_a_route_cannot_shed_a_check_by_moving(app, before, after):
    old = f"Route::{before}->middleware('auth');"
    changed = app(old, **{"app/Posts.php": CONTROLLER}).edit(old, f"Route::{after};")

    assert changed.verdict() == (1, ["lost-auth", "moved-route"])


@pytest.mark.parametrize(
    ("action", "code"),
    [
        ("fn () => redirect('https://a.test')", 0),
        ("function () { return to_route('home'); }", 0),
        ("function () { abort(410); }", 0),
        ("function () { purge(); return redirect('/'); }", 1),
    ],
)
def test_a_page_may_be_retired_to_a_closure(app, action, code):
    assert app(ROUTE % "'auth'").edit(ROUTE % "'auth'", f"Route::post('/a', {action});").run().code == code


SANCTUM = GUARDS | locked("laravel/sanctum:4.0.8")
STATEFUL = r"'Laravel\Sanctum\Http\Middleware\EnsureFrontendRequestsAreStateful'"
SESSION = r"'Illuminate\Cookie\Middleware\EncryptCookies', 'Illuminate\Session\Middleware\StartSession'"
SECOND_FACTOR = handler(
    r"if (! \Acme\Otp::check() && $r->user()->has_otp) { return redirect('/otp'); } return $next($r);", "Otp"
)


def regrouped(changing, before, after, **files):
    """An API route, which has no session by itself."""
    changed = changing("", api=ROUTE % before, files=SANCTUM | SECOND_FACTOR | files)
    return changed.edit(ROUTE % before, ROUTE % after, "routes/api.php")


@pytest.mark.parametrize(
    ("now", "asked", "kind"),
    [
        (f"{STATEFUL}, 'auth:sanctum'", "", "lost-ability"),
        ("'web', 'auth:sanctum'", "'guard' => 'web'", "lost-ability"),
        (f"{STATEFUL}, 'auth:sanctum'", "'guard' => []", "changed-access"),
        (f"{STATEFUL}, 'auth:sanctum'", r"'guard' => \Acme\Guards::all()", "unknown"),
        (f"{STATEFUL}, 'auth:api'", "", "changed-access"),
        ("'auth:sanctum'", "", "changed-access"),
    ],
)
def test_a_second_factor_is_lost_if_sanctum_still_admits_the_session(changing, now, asked, kind):
    changed = regrouped(changing, r"'web', 'auth', 'App\Otp'", now, **config("sanctum", asked))

    assert [each[0] for each in changed.changes() if "Otp" in each[1]] == [kind]


def test_a_second_factor_is_lost_on_the_way_from_sanctum_to_the_session(changing):
    changed = regrouped(changing, r"'web', 'auth:sanctum', 'App\Otp'", "'web', 'auth'")

    assert changed.verdict() == (1, ["lost-ability", "changed-access"])


@pytest.mark.parametrize(
    ("before", "after", "kind", "words"),
    [
        ("'web'", STATEFUL, "changed-access", "only for requests from the app's own pages"),
        ("'web'", f"{SESSION}, {STATEFUL}", "lost-csrf", "for requests from other origins"),
        (f"'web', {STATEFUL}", f"{SESSION}, {STATEFUL}", "lost-csrf", "for requests from other origins"),
        (r"'web', 'Acme\Any'", rf"{STATEFUL}, 'Acme\Any'", "unknown", "for requests from other origins"),
        (STATEFUL, "'web'", "tighter-access", "for requests from other origins"),
        ("", STATEFUL, "tighter-access", ", for requests from the app's own pages"),
    ],
)
def test_sanctum_checks_csrf_only_for_the_apps_own_pages(changing, before, after, kind, words):
    [(found, message, _)] = regrouped(changing, before, after).changes()

    assert (found, message.endswith(words)) == (kind, True)


def test_sanctum_beside_the_usual_csrf_check_is_no_change(changing):
    assert regrouped(changing, "'web'", f"'web', {STATEFUL}").is_no_change()


@pytest.mark.parametrize("first", ["", "'auth', "])
@pytest.mark.parametrize("test", ["! auth()->check()", "! $r->user()?->is_admin"])
def test_middleware_that_let_nobody_in_does_not_become_tighter(app, first, test):
    closed = handler("if (true) { return redirect('/'); } return $next($r);", "Closed")
    changed = app(ROUTE % rf"{first}'App\Closed'", **closed).edit("true", test, "app/Closed.php")

    assert changed.verdict()[1] == ([] if first and "check" in test else ["unknown"])


def test_an_ability_is_lost_though_the_route_now_needs_a_user(app):
    gate = r"\Gate::define('edit', fn (?object $user) => \Acme\Rights::has($user));"
    changed = app(gate + ROUTE % "'can:edit'").edit("'can:edit'", "'auth'")

    assert changed.verdict() == (1, ["lost-ability", "unknown"])


def test_an_upload_to_a_served_disk_is_signed_and_comes_with_the_release(changing):
    def lock(version):
        return {name: text.replace(", ", ",\n") for name, text in locked("acme/any", laravel=version).items()}

    disks = config("filesystems", "'disks' => []")

    [(kind, message, line)] = changing(files=disks | lock("12.49.0")).write(lock("12.54.1")).changes()

    assert (kind, message) == ("added-route", "PUT /storage/{path} is new, for whoever has a signed URL")
    assert "12.54.1" in line


@pytest.mark.parametrize(("now", "expected"), [("'public'", (1, ["lost-signature"])), ("acme()", (0, ["unknown"]))])
def test_a_served_disk_that_becomes_public_needs_no_signature(changing, now, expected):
    disk = config("filesystems", "'disks' => ['local' => ['driver' => 'local', 'serve' => true, 'visibility' => 'x']]")

    assert changing(files=disk).edit("'x'", now, "config/filesystems.php").verdict() == expected


@pytest.mark.parametrize(("path", "kind"), [("/a", "unknown"), ("/b", "moved-route")])
def test_a_domain_that_becomes_readable_is_not_a_move(app, path, kind):
    route = r"Route::domain(acme())->get('/a', [App\Posts::class, 'show']);"
    changed = app(route, **{"app/Posts.php": CONTROLLER}).edit("domain(acme())->get('/a'", f"get('{path}'")

    assert changed.verdict() == (0, [kind])


def test_a_constructor_that_skips_an_unread_parents_is_the_cause(changing):
    controller = {"app/Posts.php": CONTROLLER.replace("Posts", r"Posts extends \Acme\Base")}
    route = r"Route::get('/a', [App\Posts::class, 'show'])->middleware('auth');"
    own = "function __construct() { $this->middleware('throttle:3,1')->only('other'); }\n    public function show"

    [(_, message, line)] = (
        changing(route, files=controller).edit("public function show", own, "app/Posts.php").changes()
    )

    assert (message.startswith("GET /a lost any unread middleware of Posts"), "__construct" in line) == (True, True)


def test_a_status_alone_is_not_called_a_test_of_rights(app):
    caught = "try { save(); } catch (\\Exception) { abort(403); }"
    controller = {"app/Posts.php": CONTROLLER.replace("return 1;", f"{caught} return 1;")}
    changed = app(r"Route::get('/a', [App\Posts::class, 'show']);", **controller).edit(caught, "", "app/Posts.php")

    [(kind, message, _)] = changed.changes()

    assert (kind, message.startswith("GET /a no longer answers 401 or 403")) == ("unknown", True)


def test_a_route_that_is_gone_is_not_placed_in_a_file_that_looks_like_its_own(changing):
    file = "<?php\nuse Illuminate\\Support\\Facades\\Route;\nRoute::get('/%s', fn () => %d);\n"
    changed = changing("require __DIR__.'/old.php';", files={"routes/old.php": file % ("old", 1)})
    changed.git("rm", "-q", "routes/old.php").write({"routes/new.php": file % ("new", 2)}).edit("old", "new")

    [gone] = [each for each in changed.run().json["changes"] if each["kind"] == "removed-route"]

    assert (gone["location"]["file"], gone["deleted"]) == ("routes/old.php", {"file": "routes/old.php", "line": 3})
