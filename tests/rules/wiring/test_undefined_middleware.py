import json

import pytest

from tests.support.limiter_snippets import route
from tests.support.witnesses import PASSES, assert_other_routes_end_the_fault

RULE = "undefined-middleware"


def middleware(name):
    code = f"<?php\nnamespace App\\Http\\Middleware;\nclass {name} {{ function handle($r, $n) {{ return $n($r); }} }}"
    return {f"app/Http/Middleware/{name}.php": code}


def requiring(package):
    require = {"laravel/framework": "12.67.0", package: "1.0"}
    return {"composer.json": json.dumps({"require": require, "autoload": {"psr-4": {"App\\": "app/"}}})}


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("throtle:10,1", "'throttle'"),
        ("auht", "'auth'"),
        ("passwordConfirm", "'password.confirm'"),
        ("verifed", "'verified'"),
        ("auth_basic", "'auth.basic'"),
        ("guests", "'guest'"),
        ("auth, verified", "['auth', 'verified']"),
    ],
)
@pytest.mark.parametrize("files", [{}, requiring("acme/tools")])
def test_a_slip_is_an_error_whatever_packages_there_are(audit, written, meant, files):
    report = audit(route(written), files=files)

    assert report.summary == [(RULE, "error", f"'{written}'")]
    assert report.findings[0].advice.endswith(f"did you mean {meant}?")


@pytest.mark.parametrize(("name", "package"), [("jwt.auth", "acme/tools"), ("oauth", "acme/oauth"), ("auth0", "a/b")])
def test_an_unread_package_may_have_the_alias(audit, name, package):
    assert audit(route(name), files=requiring(package)).summary == []


def test_a_package_that_registers_none_is_no_excuse(audit):
    report = audit(route("role:admin"), files=requiring("spatie/laravel-permission"))

    assert report.summary == [(RULE, "error", "'role:admin'")]


def test_a_class_that_lacks_its_alias_is_named(audit):
    [finding] = audit(route("admin"), files=requiring("acme/tools") | middleware("EnsureUserIsAdmin")).findings

    assert str(finding.severity) == "warning"
    assert finding.advice.startswith("Register App\\Http\\Middleware\\EnsureUserIsAdmin as 'admin'")


def test_one_name_gives_one_finding(audit):
    [finding] = audit(route("nope") + route("nope:1", uri="/b")).findings

    assert "GET /a (with 1 more route)" in finding.message


def test_a_second_alias_call_is_the_line_to_edit(audit):
    calls = "".join(f"$middleware->alias(['{name}' => App\\Http\\Middleware\\Gate::class]);" for name in "ab")
    report = audit(route("a", "b"), middleware=calls, files=middleware("Gate") | requiring("acme/tools"))

    assert report.summary == [(RULE, "error", "alias(['b' => App\\Http\\Middleware\\Gate::class])")]
    assert report.text(report.findings[0].related[-1].at) == "'a'"


def test_an_alias_whose_class_is_gone_is_reported_where_it_is_given(audit):
    alias = "$middleware->alias(['gate' => App\\Http\\Middleware\\Gates::class]);"
    [finding] = audit(route("gate"), middleware=alias, files=middleware("Gate")).findings

    assert (finding.primary.at.file, finding.advice[-18:]) == ("bootstrap/app.php", "did you mean Gate?")


def test_a_class_that_is_not_imported(audit):
    [finding] = audit("Route::get('/a', fn () => 1)->middleware(Door::class);", files=middleware("Door")).findings

    assert finding.advice.endswith("did you mean App\\Http\\Middleware\\Door?")


def test_global_middleware_that_is_gone_fails_every_request(audit):
    [finding] = audit(route(), middleware="$middleware->append(App\\Http\\Middleware\\Gone::class);").findings

    assert finding.message == "There is no class App\\Http\\Middleware\\Gone, so every request answers 500."
    assert finding.advice == "Restore the class, or correct the name."


@pytest.mark.parametrize("file", ["Door.php.php", "Entrance.php"])
def test_the_file_that_holds_the_class_under_another_name_is_what_to_rename(audit, file):
    files = {f"app/Http/Middleware/{file}": middleware("Door")["app/Http/Middleware/Door.php"]}
    [finding] = audit(
        route(), middleware="$middleware->append(App\\Http\\Middleware\\Door::class);", files=files
    ).findings

    assert finding.advice == f"app/Http/Middleware/{file} declares it. Rename that file to Door.php."


@pytest.mark.parametrize(
    "boot",
    [
        "Route::aliasMiddleware('gate', \\App\\Http\\Middleware\\Door::class);",
        "Route::middlewareGroup('gate', []);",
        "$this->app->bind('gate', \\App\\Http\\Middleware\\Door::class);",
        "if (time() > 5) { Route::aliasMiddleware('gate', \\App\\Http\\Middleware\\Door::class); }",
    ],
)
def test_a_name_can_be_defined_in_a_provider(audit, boot):
    assert audit(route("gate"), boot=boot, files=middleware("Door")).summary == []


def test_a_name_that_is_only_removed_does_no_harm(audit):
    assert audit("Route::get('/a', fn () => 1)->withoutMiddleware('nope');").summary == []


@pytest.fixture
def scaffolded(make_app, laraudit):
    def make(written):
        alias = "$middleware->alias(['backpressure' => App\\Http\\Middleware\\Backpressure::class]);"
        app = make_app(route(written), middleware=alias)
        assert laraudit("scaffold", "backpressure", app).code == 0
        return app

    return make


@pytest.mark.parametrize(("written", "found"), [("backpressure", 0), ("backpressure:api", 0), ("backpressure:apii", 1)])
def test_a_policy_of_the_generated_middleware(audit, scaffolded, written, found):
    findings = audit(scaffolded(written)).of(RULE)

    assert [each.advice[-19:] for each in findings] == ["did you mean 'api'?"] * found


def test_a_service_of_the_generated_middleware(audit, scaffolded):
    app = scaffolded("backpressure:api")
    config = app / "config/backpressure.php"
    config.write_text(config.read_text().replace("'service' => 'payments'", "'service' => 'payment'"))

    assert audit(app).summary == [(RULE, "error", "'service' => 'payment'")]


def test_real_laravel_answers_500_until_the_name_is_right(audit, tmp_path):
    assert_other_routes_end_the_fault(
        audit, tmp_path, RULE, route("throtle:10,1"), route("throttle:10,1"), ((500, 1),), PASSES
    )


def test_an_alias_that_was_renamed_is_seen_beside_an_unread_package(audit):
    alias = "$middleware->alias(['captcha' => App\\Http\\Middleware\\VerifyReCaptcha::class]);"
    files = requiring("acme/tools") | middleware("VerifyReCaptcha")

    assert audit(route("recaptcha"), middleware=alias, files=files).summary == [(RULE, "warning", "'recaptcha'")]
