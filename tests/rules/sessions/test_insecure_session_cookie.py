import pytest

from tests.support.sessions import PAGES, SHOP, cookie_attributes, follow_advice, in_production, session_app, visit

RULE = "insecure-session-cookie"
CONFIG = {"config/session.php": "<?php return ['secure' => env('SESSION_SECURE_COOKIE')];"}
OFF = {"SESSION_SECURE_COOKIE": "false"}


@pytest.mark.parametrize(
    ("value", "before", "since"),
    [
        (None, True, False),
        ("null", True, False),
        ("false", True, True),
        ("", True, True),
        ("0", True, True),
        ("true", False, False),
        ("off", False, False),
    ],
)
def test_secure_before_and_since_11_21(audit, value, before, since):
    for release, is_reported in (("11.20.0", before), ("11.21.0", since)):
        found = in_production(audit, RULE, {"SESSION_SECURE_COOKIE": value}, files=CONFIG, laravel=release)

        assert [severity for severity, _ in found] == ["warning"] * is_reported


@pytest.mark.parametrize(
    ("url", "expected"), [(None, ["note"]), ("http://localhost", ["note"]), ("http://a.example", [])]
)
def test_without_a_sign_of_https(audit, url, expected):
    assert [severity for severity, _ in in_production(audit, RULE, OFF | {"APP_URL": url})] == expected


@pytest.mark.parametrize(
    "parts",
    [
        {"files": {"deploy/site.conf": "server { listen 443 ssl; location ~ php { fastcgi_pass 127.0.0.1:9000; } }"}},
        {"files": {"Caddyfile": "shop.example\nphp_fastcgi 127.0.0.1:9000\n"}},
        {"boot": r"\URL::forceHttps();"},
    ],
)
def test_other_signs_of_https(audit, parts):
    assert in_production(audit, RULE, OFF | {"APP_URL": None}, **parts) == [("warning", "SESSION_SECURE_COOKIE=false")]


@pytest.mark.parametrize(("value", "is_reported"), [("false", True), ("", True), ("null", False), (None, False)])
def test_http_only(audit, value, is_reported):
    expected = [("warning", f"SESSION_HTTP_ONLY={value}")] * is_reported

    assert in_production(audit, RULE, {"SESSION_HTTP_ONLY": value}) == expected


def test_an_example_proves_nothing_about_the_server(audit):
    assert audit(PAGES, env=SHOP | OFF).summary == [(RULE, "note", "SESSION_SECURE_COOKIE=false")]


def test_an_app_without_sessions_has_no_cookie(audit):
    assert in_production(audit, RULE, OFF, routes="", api="Route::get('/a', fn () => 1);") == []


def test_a_cookie_that_browsers_drop_is_reported_as_that(audit):
    assert in_production(audit, RULE, OFF | {"SESSION_SAME_SITE": "none"}) == []


@pytest.mark.parametrize(
    ("variables", "flag"),
    [(OFF, "secure"), ({"SESSION_SECURE_COOKIE": "true", "SESSION_HTTP_ONLY": ""}, "httponly")],
)
def test_on_real_laravel_the_advice_brings_the_flag(audit, tmp_path, variables, flag):
    app = session_app(tmp_path, variables)
    [finding] = audit(app.root).of(RULE)
    assert flag not in cookie_attributes(visit(app))

    follow_advice(app, finding)

    assert flag in cookie_attributes(visit(app))
    assert audit(app.root).of(RULE) == []


HSTS = "Strict-Transport-Security"
HEADERS = "<?php namespace App; class Headers { function handle($r, $next) { %s\n return $next($r); } }"


@pytest.mark.parametrize(
    ("path", "content", "severity"),
    [
        ("deploy/site.conf", f'server {{ add_header {HSTS} "max-age=600" always; }}', "note"),
        ("Caddyfile", f"shop.example\nheader {HSTS} max-age=600\n", "note"),
        ("public/.htaccess", f"Header always set {HSTS.lower()} 'max-age=\"600\"'\n", "note"),
        ("deploy/traefik.yml", "http:\n  middlewares:\n    strict:\n      headers: {stsSeconds: 600}\n", "note"),
        ("app/Headers.php", HEADERS % f"header('{HSTS}: max-age=600');", "note"),
        ("deploy/site.conf", f'server {{ # add_header {HSTS} "max-age=600";\n}}', "warning"),
        ("deploy/site.conf", f'server {{ add_header {HSTS} "max-age=0"; }}', "warning"),
        ("deploy/site.conf", f"server {{ proxy_hide_header {HSTS}; }}", "warning"),
        ("docker/dev/site.conf", f'server {{ add_header {HSTS} "max-age=600"; }}', "warning"),
        ("app/Headers.php", HEADERS % f"// header('{HSTS}: max-age=600');", "warning"),
    ],
)
def test_a_browser_that_is_kept_off_plain_http_does_not_leak_it(audit, path, content, severity):
    assert in_production(audit, RULE, OFF, files={path: content}) == [(severity, "SESSION_SECURE_COOKIE=false")]


@pytest.mark.parametrize(("routes", "severity"), [("Route::view('/', 'welcome');", "note"), (PAGES, "warning")])
def test_an_api_whose_pages_only_show_things_gets_a_note(audit, routes, severity):
    found = in_production(audit, RULE, OFF, routes=routes, api="Route::post('/orders', fn () => 1);")

    assert found == [(severity, "SESSION_SECURE_COOKIE=false")]


def test_config_for_a_container_that_nothing_mounts_is_no_sign_of_https(audit):
    files = {
        "compose.yaml": "services:\n  app: {build: ., env_file: .env.production}\n",
        "nginx-ssl.conf": "server { listen 443 ssl; location ~ php { fastcgi_pass app:9000; } }",
    }

    assert [severity for severity, _ in in_production(audit, RULE, OFF | {"APP_URL": None}, files=files)] == ["note"]


def test_a_fixed_false_gives_way_to_a_variable_so_that_http_still_works(audit):
    production = {".env.production": "APP_ENV=production\nAPP_URL=https://shop.example\n"}
    [finding] = audit(PAGES, files=production | {"config/session.php": "<?php return ['secure' => false];"}).of(RULE)

    assert "Set SESSION_SECURE_COOKIE=true where the site is on https" in finding.advice
    assert "'secure' => env('SESSION_SECURE_COOKIE')" in finding.advice
    assert in_production(audit, RULE, {"SESSION_SECURE_COOKIE": "true"}, files=CONFIG) == []
