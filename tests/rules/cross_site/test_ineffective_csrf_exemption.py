import pytest

from tests.judge import Request
from tests.support.access import CSRF, LOGIN, found, verifier
from tests.support.witnesses import real_app

RULE = "ineffective-csrf-exemption"
OLD, MIDDLE, NEW = (
    rf"\{CSRF}\{name}::class" for name in ("VerifyCsrfToken", "ValidateCsrfToken", "PreventRequestForgery")
)
OWN = r"App\Http\Middleware\VerifyCsrfToken::class"
HOOK = "Route::post('hooks/{id}', fn () => 'received')->name('hook')"


def test_real_laravel_refuses_the_webhook_until_the_advice_is_followed(audit, tmp_path):
    bad, good = (
        real_app(
            tmp_path / name,
            web=rf"{HOOK}->middleware('App\Verify');",
            files=verifier(f"protected $except = ['{path}'];"),
        )
        for name, path in (("bad", "hooks/{id}"), ("good", "hooks/*"))
    )

    [finding] = audit(bad.root).findings

    assert (finding.rule, finding.advice) == (RULE, "Write 'hooks/*' instead.")
    assert [app.send([Request("hooks/1", "POST")])[0].status for app in (bad, good)] == [419, 200]
    assert audit(good.root).summary == []


@pytest.mark.parametrize(
    ("laravel", "named", "works"),
    [
        ("12.67.0", OLD, True),
        ("12.67.0", MIDDLE, True),
        ("12.67.0", NEW, False),
        ("12.67.0", OWN, False),
        ("12.67.0", "'csrf'", False),
        ("13.26.1", OLD, False),
        ("13.26.1", MIDDLE, False),
        ("13.26.1", NEW, True),
        ("13.26.1", f"[{OLD}, {NEW}]", True),
    ],
)
def test_exclusion_by_release(audit, laravel, named, works):
    report = audit(f"{HOOK}->withoutMiddleware({named});", laravel=laravel)

    assert found(report, RULE) == ([] if works else [("warning", named)])


@pytest.mark.parametrize(
    ("change", "is_idle"),
    [
        (f"web(remove: [{OLD}])", True),
        (f"removeFromGroup('web', {OLD})", True),
        (f"remove({OLD})", True),
        (rf"web(replace: [{OLD} => 'App\Verify'])", True),
        (f"web(remove: [{MIDDLE}])", False),
        (f"web(remove: [{OLD}, {MIDDLE}])", False),
    ],
)
def test_a_group_needs_the_exact_class(audit, change, is_idle):
    report = audit(f"{HOOK};", middleware=f"$middleware->{change};", files=verifier("protected $except = ['hooks/*'];"))

    assert found(report, RULE) == [("warning", OLD)] * is_idle


@pytest.mark.parametrize(
    ("pattern", "severity"),
    [
        ("/hooks/{hook}", "warning"),
        ("hook", "warning"),
        ("http://shop.example/hooks/*", "warning"),
        ("shop.example/hooks/*", "warning"),
        ("hooks/*/*", "note"),
        ("https://shop.example/hooks/*", None),
        ("stripe/*", None),
        ("other/{id}", None),
        ("hooks/1", None),
    ],
)
def test_patterns(audit, pattern, severity):
    files = {".env.production": "APP_URL=https://shop.example\n"}
    report = audit(f"{HOOK};", middleware=f"$middleware->validateCsrfTokens(['{pattern}']);", files=files)

    assert found(report, RULE) == ([(severity, f"'{pattern}'")] if severity else [])


def test_a_route_that_only_reads_or_is_exempt_anyway_is_not_reported(audit):
    routes = f"Route::get('a', fn () => 1)->withoutMiddleware({OLD}); {HOOK}->withoutMiddleware({OLD});"

    assert audit(routes, middleware="$middleware->preventRequestForgery(['hooks/*']);", laravel="13.26.1").summary == []


def test_fix_names_the_class_that_runs(laraudit, make_app, audit):
    app = make_app(
        f"use {CSRF}\\VerifyCsrfToken; {HOOK}->withoutMiddleware([VerifyCsrfToken::class]);", laravel="13.26.1"
    )

    assert laraudit("check", app, "--fix").code == 0
    assert f"withoutMiddleware([{NEW}])" in (app / "routes/web.php").read_text()
    assert audit(app).summary == []


def test_fix_does_not_open_a_route_of_a_signed_in_user(laraudit, make_app):
    inside = f"{HOOK}; Route::post('a', fn () => 1)->middleware('auth');"
    routes = f"Route::withoutMiddleware({OLD})->group(function () {{ {inside} }});"
    app = make_app(LOGIN + routes, laravel="13.26.1")

    assert laraudit("check", app, "--fix").code == 1
    assert OLD in (app / "routes/web.php").read_text()


@pytest.mark.parametrize(
    ("excluded", "members", "advice"),
    [
        (r"'App\Verify'", "", f"Exclude {MIDDLE} as well."),
        (MIDDLE, "", r"Exclude \App\Verify::class as well."),
        (rf"['App\Verify', {MIDDLE}]", "", None),
        ("[]", "protected $except = ['hooks/*'];", "Keep one CSRF class."),
        (MIDDLE, "protected $except = ['hooks/*'];", None),
    ],
)
def test_a_route_has_to_be_spared_both_of_two_classes(audit, excluded, members, advice):
    report = audit(
        f"{HOOK}->withoutMiddleware({excluded});",
        middleware=r"$middleware->web(append: ['App\Verify']);",
        files=verifier(members),
    )

    assert [(each.advice[: len(advice or "")], each.fix) for each in report.findings] == [(advice, ())] * bool(advice)


@pytest.mark.parametrize(
    ("files", "severity"),
    [
        ({}, "note"),
        ({"config/csp.php": "<?php return ['report_uri' => env('CSP_URI')];"}, "warning"),
        ({"app/Policy.php": "<?php header('Content-Security-Policy: report-uri /csp-report');"}, "warning"),
        ({"nginx.conf": "server { add_header Content-Security-Policy 'report-uri /csp-report'; }"}, "warning"),
    ],
)
def test_reports_are_lost_only_if_a_policy_asks_for_them(audit, files, severity):
    report = audit(f"Route::post('csp-report', fn () => 1)->withoutMiddleware({OWN});", files=files)

    assert found(report, RULE) == [(severity, OWN)]
