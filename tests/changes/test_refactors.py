"""What is no change, in an app that has findings."""

import json

import pytest

from tests.support.access import handler
from tests.support.samples import CLASH

ROUTES = (
    CLASH
    + r"""
Route::middleware(['auth', 'admin'])->group(function () {
    Route::get('/posts/{post}', 'App\Posts@show')->middleware('throttle:5,1');
    Route::get('/lost', 'App\Posts@lost');
});
Route::put('/posts/{post}', fn () => 1)->middleware(['can:update,post', 'can:create,App\Draft']);
"""
)
FILES = {
    "app/Posts.php": "<?php\nnamespace App;\nclass Posts\n{\npublic function show()\n{\nreturn 1;\n}\n}\n",
    "app/Admin.php": "<?php\nnamespace App;\nclass Admin\n{\npublic function handle($r, $next)\n{\n"
    "abort_unless($r->user()->is_admin, 403);\nreturn $next($r);\n}\n}\n",
    ".env.production": "APP_ENV=production\nAPP_DEBUG=true\n",
}


@pytest.fixture
def app(changing, check):
    made = changing(ROUTES, middleware=r"$middleware->alias(['admin' => \App\Admin::class]);", files=FILES)
    assert check(made.folder).code == 1
    return made


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("<?php\n", "<?php\n\n// Moved\n\n"),
        ("->middleware(", "\n        ->middleware("),
        ("\n", "\r\n"),
        ("'throttle:30,1'", '["throttle:30,1"]'),
        ("'throttle:30,1'", "'throttle:'.(3 * 10).',1'"),
        (r"'App\Posts@show'", r"[App\Posts::class, 'show']"),
        (r"'App\Posts@lost'", r"[App\Posts::class, 'lost']"),
        ("'/posts/{post}', 'App", "'/posts/{article}', 'App"),
        ("{post}', fn () => 1)->middleware(['can:update,post", "{it}', fn () => 1)->middleware(['can:update,it"),
        (r"App\Draft", r"App\Models\Draft"),
        ("'admin'", r"App\Admin::class"),
        ("middleware(['auth', 'admin'])->group(", "group(['middleware' => ['auth', 'admin']], "),
        (CLASH, "".join(reversed(CLASH.splitlines(keepends=True)))),
    ],
)
def test_other_words_for_the_same_routes(app, old, new):
    assert app.edit(old, new).is_no_change()


def test_a_renamed_route_file(app):
    app.git("mv", "routes/web.php", "routes/site.php").edit("web.php", "site.php", "bootstrap/app.php")

    assert app.is_no_change()


def test_routes_that_move_to_a_file_of_their_own(app):
    assert (
        app.edit(CLASH, "require __DIR__.'/more.php';\n").write({"routes/more.php": f"<?php\n{CLASH}"}).is_no_change()
    )


@pytest.mark.parametrize(("old", "user"), [("Posts", "routes/web.php"), ("Admin", "bootstrap/app.php")])
def test_a_renamed_class(app, old, user):
    app.git("mv", f"app/{old}.php", "app/Other.php").edit(old, "Other", "app/Other.php").edit(old, "Other", user)

    assert app.is_no_change()


def test_renamed_middleware_that_is_written_on_one_line(changing):
    body = "abort_unless($r->user()?->is_admin, 403); return $next($r);"
    app = changing(
        r"Route::get('/a', fn () => 1)->middleware(['auth', App\Admin::class]);", files=handler(body, "Admin")
    )

    assert app.git("rm", "-q", "app/Admin.php").write(handler(body, "Boss")).edit("Admin", "Boss").is_no_change()


def test_a_renamed_env_file(app):
    assert app.git("mv", ".env.production", ".env.prod").is_no_change()


def test_an_app_that_moves_into_a_folder(app):
    names = [each.name for each in app.folder.iterdir() if each.name != ".git"]
    (app.folder / "backend").mkdir()

    assert app.git("mv", *names, "backend").is_no_change()
    assert app.is_no_change("backend")
    assert app.edit("['auth', 'admin']", "[]", "backend/routes/web.php").verdict() == (1, ["lost-auth"])


def test_a_vendor_folder_that_fits_one_lock_file(changing):
    def package(version):
        extra = {"laravel": {"providers": ["Acme\\Provider"]}}
        return {"name": "acme/panel", "version": version, "extra": extra, "autoload": {"psr-4": {"Acme\\": "src/"}}}

    def lock(version):
        framework = {"name": "laravel/framework", "version": "v12.67.0"}
        return {"composer.lock": json.dumps({"packages": [framework, package(version)]})}

    vendor = {
        "vendor/composer/installed.json": json.dumps({"packages": [package("2.0.0")]}),
        "vendor/acme/panel/src/Provider.php": r"""<?php namespace Acme;
            class Provider extends \Illuminate\Support\ServiceProvider {
                function boot() { \Route::get('/panel', fn () => 1)->middleware(config('panel.guard')); }
            }""",
    }
    files = {".gitignore": "/vendor\n", "config/panel.php": "<?php return ['guard' => ['auth']];"}
    app = changing(files=lock("1.0.0") | vendor | files).write(lock("2.0.0"))

    assert app.is_no_change()
    assert [each["kind"] for each in app.run().json["notices"]] == ["unread-vendor"]
    assert app.commit().edit("'auth'", "", "config/panel.php").verdict() == (1, ["lost-auth"])


def test_a_finding_that_is_gone_is_listed_at_its_old_line(app):
    outcome = app.edit("APP_DEBUG=true\n", "", ".env.production").run()

    assert [(each["rule"], each["location"]) for each in outcome.json["fixed"]] == [
        ("debug-enabled", {"file": ".env.production", "line": 2})
    ]
    assert outcome.code == 0
