"""A quoted line shows only the values that the finding is about."""

import subprocess

import pytest

from auditor.audit.quoted_code import CodeQuotes
from auditor.audit.quoted_settings import SettingQuotes
from auditor.findings.result import Result
from auditor.model.routes import Route
from auditor.report.formats import CHECK_FORMATS
from auditor.source.position import Positions
from auditor.source.span import Span
from auditor.source.tree import Tree
from tests.support.samples import CLASH, PROXIES_FROM_ENV, commit_all

TOKEN = "x7Kq2mZ9pL4vB8nR3tY6wC1d"


@pytest.fixture
def quoted(tmp_path):
    """The rows for the part of a text that stands between « and »."""

    def run(text, path="a.php", **route):
        before, _, rest = (f"<?php\n{text}" if path.endswith(".php") else text).partition("«")
        marked, _, after = rest.partition("»")
        span = Span(path, len(before.encode()), len((before + marked).encode()))
        tree = Tree(str(tmp_path), {path: (before + marked + after).encode()})
        if path.endswith(".php"):
            at = Span(path, 6, 9)
            routes = [(at, Route(("GET", "HEAD"), None, at=at, **route))] if route else []
            quotes = CodeQuotes(tree, Positions(tree), path, [span], routes)
        else:
            quotes = SettingQuotes(Positions(tree), path, Result("", ()))
        return "\n".join(row.before + row.marked + row.after for row in quotes.rows(span))

    return run


@pytest.mark.parametrize(
    ("code", "shown"),
    [
        ("f(«'a'», 'b', \"c $d\", 1234, 0.5, `e`, b'f');", "f('a', '***', \"***\", ***, ***, `***`, b'***');"),
        ("f(«1», 'a' . 'b');", "f(1, '***' . '***');"),
        ("f('a\nb', «1», 'c\nd');", "***', 1, '***"),
        ("f('it\\'s', «1», '// no comment');", "f('***', 1, '***');"),
        ("/* a\n b */ f(«1» /* c */); # d", "f(1 );"),
        ("f(«[1, // a\n2]»);", "f([1, \n2]);"),
        ("f(«1») ?> text", "f(1) ?> ***"),
        ("f(<<<A\n  a\n  «b»\n  A);", "***b"),
        ("f('a «b» c');", "f('***b***');"),
        ("f(«1», ['a' => 'b', 2 => $c['d']]);", "f(1, ['a' => '***', 2 => $c['d']]);"),
        ("f(«1», env('A', 'b'), \\config('c.d', 'e'));", "f(1, env('A', '***'), \\config('c.d', '***'));"),
        ("f(«1», Config::get('a'), g('b'), ['c']);", "f(1, Config::get('a'), g('***'), ['***']);"),
        (f"f(«1», ['{TOKEN}' => $a]);", "f(1, ['***' => $a]);"),
        ("«f('a', fn () => 'b')»;", "f('a', fn () => '***');"),
        ("f(«fn () => 'b'»);", "f(fn () => 'b');"),
        ("f(«1», 'never closed);", ""),
    ],
)
def test_values_beside_the_span_are_starred(quoted, code, shown):
    assert quoted(code) == shown


@pytest.mark.parametrize(
    "code",
    [
        "«['proxies' => '*', 'password' => env('P') ?: 'planted']»;",
        "«['tokens' => ['ci' => trim('planted')]]»;",
        "['password' => «'planted'»];",
        "«env('WEBHOOK_SECRET', 'planted')»;",
        "«env('DB_PASS') ?? 'planted'»;",
        "«config(['services.a.key' => 'planted'])»;",
        "«define('API_KEY', 'planted')»;",
        "«$apiToken = 'plan' . 'ted'»;",
        "«$this->password === 'planted'»;",
        "«'planted' == $request->header('X-Api-Key')»;",
        "«hash_equals('planted', $request->token)»;",
        "«f(secret: 'planted')»;",
        "«Http::withToken('planted')»;",
        "«putenv('DB_PASSWORD=planted')»;",
        "«f('mysql://root:planted@db')»;",
        "«f('https://a.test/?token=planted')»;",
        "«$pin = 770077»;",
        "«$secret = <<<'A'\nplanted\nA»;",
        "«f(<<<A\nredis.call('auth')\npassword = 'planted'\nA)»;",
        "class A { «const SECRET = 'planted'»; }",
        "class A { «private $password = 'planted'»; }",
        f"«f('{TOKEN[:12]}' . '{TOKEN[12:]}')»;",
        f"«f('{'a ' * 75}{TOKEN}')»;",
    ],
)
def test_a_secret_inside_the_span_is_starred(quoted, code):
    shown = quoted(code)

    assert "***" in shown
    assert not any(piece in shown for piece in ("plan", "ted'", "7700", TOKEN[:4], TOKEN[-6:]))


@pytest.mark.parametrize(
    "code",
    [
        "«['proxies' => env('TRUSTED_PROXIES', '10.0.0.0/8')]»;",
        "«['password' => 'throttle:5,1']»;",
        "«$key = 'login:' . $request->ip()»;",
        "«RateLimiter::for('password-reset', $limit)»;",
        "«Limit::perMinute(5)->by($request->header('X-Token'))»;",
    ],
)
def test_the_value_that_the_finding_is_about_is_shown(quoted, code):
    assert quoted(code) == code.replace("«", "").replace("»", "")


def test_what_the_route_table_publishes_is_shown(quoted):
    code = "Route::get('/a/{b:slug}', 'C@d')->name('e.f')->middleware(['auth', 'can:g', «'x'»])->defaults('h', '%s');"

    shown = quoted(code % "i", uri="api/a/{b}", name="e.f", action="App\\C@d", middleware=("Authorize:g",))

    assert shown == (code % "***").replace("'h'", "'***'").replace("«", "").replace("»", "")


def test_the_actions_that_a_controller_throttles_are_shown(laraudit, make_app):
    controller = r"""<?php namespace App;
        class C extends \Illuminate\Routing\Controller {
            function __construct() {
                $this->middleware('throttle:5')->only('send', 'x');
            }
            function send() {}
        }
    """
    app = make_app(CLASH + r"Route::get('a', 'App\C@send');", files={"app/C.php": controller})

    assert "->only('send', '***')" in laraudit("check", app).stdout


def test_a_part_of_a_path_that_is_not_published_is_starred(quoted):
    shown = quoted("Route::get('hook/' . 'planted')->middleware(['sign:planted', «1»]);", uri="hook/{A}", name=None)

    assert shown == "Route::get('hook/' . '***')->middleware(['***', 1]);"


@pytest.mark.parametrize(
    ("line", "shown"),
    [
        ("command: tunnel --url http://app:80 run --token 1234", "command: ... --url http://app:80 ..."),
        ('command: ["tunnel", "--token", "a", "--url=http://a:b@app/c"]', "command: ... --url=http://app/*** ..."),
        ("command: >", "command: ..."),
        ("traefik.http.routers.a.rule=Headers(`X-A`, `1234`)", "traefik.http.routers.a.rule=***"),
        ('"traefik.http.middlewares.a.basicauth.users=a:1234"', '"traefik.http.middlewares.a.basicauth.users=***'),
        ("proxy_pass http://app:8000/hook/abc?a=b;", "proxy_pass http://app:8000/***"),
        ("proxy_pass http://a:b/c@app;", "proxy_pass http://***"),
        ("proxy_pass http://a:b@app;", "proxy_pass http://app;"),
        ("ProxyPass /hidden http://app:80/ secret=abc", "ProxyPass *** http://app:80/ ***"),
        ('proxy_set_header Authorization "Bearer abc";', "proxy_set_header ***"),
        ("http-request set-src src if { hdr(Key) -m str abc }", "http-request set-src src if { hdr(Key) -m *** }"),
        ("ProxyPass / http://app 12345678", "ProxyPass / http://app ***"),
        ("reverse_proxy /hidden/* app:80 {", "reverse_proxy *** app:80 {"),
        *(
            (line, line)
            for line in (
                "proxy_set_header X-Forwarded-For $http_x_forwarded_for;",
                "http-request set-header X-Forwarded-For %[req.hdr(CF-Connecting-IP)] unless { src 10.0.0.0/8 }",
                "http-request set-src req.hdr_ip(X-Forwarded-For,-1)",
                "option forwardfor header X-Real-IP if-none",
                'RequestHeader set X-Forwarded-For "expr=%{HTTP:X-Real-IP}"',
                "header_up -X-Forwarded-For",
                "set_real_ip_from 0.0.0.0/0;",
                "set_real_ip_from ::/0;",
                "fastcgi_pass unix:/run/php/php8.2-fpm.sock;",
                "proxy_pass http://127.0.0.1:8000/;",
                "RemoteIPHeader CF-Connecting-IP",
                '"${APP_PORT:-80}:80"',
                "127.0.0.1:8080:80",
                "${BIND:-0.0.0.0}:${PORT}:80",
                "replicas: 3",
                "traefik.enable=true",
                '"laravel/fortify"',
            )
        ),
    ],
)
def test_a_deployment_line_shows_its_setting_and_no_token(quoted, line, shown):
    assert quoted(f"a «{line}» b", "deploy/file") == shown


@pytest.mark.parametrize("name", CHECK_FORMATS)
@pytest.mark.parametrize(
    "front",
    [
        "  t: {image: cloudflare/cloudflared, command: 'tunnel --url http://app:80 run --token planted'}",
        "  t: {image: caddy, command: 'caddy reverse-proxy --header-up A:planted --to app:80'}",
        "    labels: ['traefik.http.routers.a.rule=PathPrefix(`/planted`)']",
    ],
)
def test_a_token_in_compose_reaches_no_report(laraudit, make_app, name, front):
    files = {
        "compose.yaml": f"services:\n  app:\n    build: .\n{front}\n",
        "Dockerfile": "FROM php:8.3-apache\nCOPY . .",
    }

    outcome = laraudit("check", make_app(CLASH, files=files), "--format", name, "--verbose")

    assert "untrusted-proxy" in outcome.stdout
    assert "planted" not in outcome.stdout + outcome.stderr


@pytest.mark.parametrize("name", ["text", "html", "json"])
@pytest.mark.parametrize(
    ("path", "content"),
    [
        ("compose.yaml", "services:\n  app: {environment: {A: planted: ]}"),
        ("compose.yaml", "services:\n  app: *planted"),
        ("compose.yaml", "services:\n  app:\n    build: .\n    environment: {A: '${B:?planted}', C: '${planted'}"),
        ("compose.yaml", "include: ['https://a:planted@host.test/a.yaml']\nservices: {}"),
        ("compose.yaml", "services: {app: {extends: {file: 'https://a:planted@host.test/a.yaml', service: a}}}"),
        ("composer.json", '{"config": {"token": planted}}'),
        ("composer.lock", '{"packages": "planted"}'),
        ("laraudit.toml", "token = planted"),
        ("laraudit.toml", 'token = "planted"'),
        (".env.production", "A=planted planted"),
        (".env.production", 'A="planted\\planted"'),
        (".env.production", "planted planted=1"),
        ("nginx.conf", 'server { proxy_set_header A "planted; }'),
        ("nginx.conf", "server { proxy_pass http://app; include planted/a.conf; } planted }"),
        ("config/trustedproxy.php", "<?php return ['proxies' => '*', 'password' => 'planted];"),
    ],
)
def test_a_malformed_file_is_named_and_not_quoted(laraudit, make_app, name, path, content):
    outcome = laraudit(
        "check", make_app(CLASH, files=PROXIES_FROM_ENV | {path: content}), "--format", name, "--verbose"
    )

    assert outcome.code in (1, 2)
    assert "planted" not in outcome.stdout + outcome.stderr


ROUTES = """\
Route::get('/a', fn () => 1)->middleware('throttle:5,1');
Route::get('/b', fn () => 1)->middleware('throttle:9,1');
"""


@pytest.mark.parametrize("secret", ["$password = 'planted';", "// token: planted", "$pin = <<<A\nplanted\nA;"])
def test_a_diff_has_less_context_where_that_keeps_a_secret_out(laraudit, make_app, secret):
    app = commit_all(make_app(f"{secret}\n\n{ROUTES}\n{secret}\n"))

    outcome = laraudit("check", "--diff", cwd=app)
    subprocess.run(["git", "apply"], input=outcome.stdout.encode(), cwd=app, check=True)

    assert "planted" not in outcome.stdout + outcome.stderr
    assert laraudit("check", cwd=app).code == 0


def test_a_diff_that_cannot_avoid_a_secret_stars_it_and_says_so(laraudit, make_app):
    app = make_app(ROUTES.replace("fn () => 1", "fn () => Http::withToken('planted')"))

    outcome = laraudit("check", "--diff", cwd=app)

    assert "planted" not in outcome.stdout + outcome.stderr
    assert "+Route::get('/a', fn () => Http::withToken('***'))" in outcome.stdout
    assert "routes/web.php: the diff has stars" in outcome.stderr
