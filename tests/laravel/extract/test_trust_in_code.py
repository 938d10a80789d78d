"""Proxy trust that code sets, wherever that code is."""

import json

import pytest

from auditor.analysis.trusted import trusted_lists
from auditor.model.proxies import Header
from tests.judge import App, Request
from tests.laravel.booting import Booted, composer, php_class

FORGED = "203.0.113.9"
TRUST = "app/Http/Middleware/TrustProxies.php"
CALLER = "$r->setTrustedProxies([$r->getClientIp()], 2);"
HELPERS = {
    **php_class("First", "static function go() { (new Second)->on(); }"),
    **php_class("Second", r"function on() { \Illuminate\Http\Request::setTrustedProxies(['0.0.0.0/0'], 2); }"),
}
PUSH = r"app(\Illuminate\Contracts\Http\Kernel::class)->%sMiddleware(\App\Edge::class);"
FACADE = r"extends \Illuminate\Support\Facades\Facade"
LAST, FIRST = PUSH % "push", PUSH % "prepend"


def edge(before, after=""):
    return php_class(
        "Edge", f"function handle($r, $next, $to = '') {{ {before} $out = $next($r); {after} return $out; }}"
    )


def heir(members):
    parent = r"\Illuminate\Http\Middleware\TrustProxies"
    return {TRUST: rf"<?php namespace App\Http\Middleware; class TrustProxies extends {parent} {{ {members} }}"}


def handling(code):
    return heir(rf"function handle($r, \Closure $next) {{ {code} return $next($r); }}")


def believes_client(booted):
    """On each branch."""
    return {one.everyone and Header.FOR in one.trust.headers for one in trusted_lists(booted.app.proxies)}


@pytest.mark.parametrize(
    ("boot", "files", "believed"),
    [
        (LAST, edge(CALLER), True),
        (FIRST, edge(CALLER), False),
        (LAST, edge("", CALLER), False),
        (LAST, edge(CALLER, "$r->setTrustedProxies([], 2);"), True),
        (LAST, edge("First::go();"), True),
        (LAST, edge("$r->{'setTrusted' . 'Pro' . 'xies'}([$r->ip()], -1);"), True),
        (LAST, edge("$r::setTrustedProxies(array_merge(['::1'], [$r->server('REMOTE_ADDR')]), 2);"), True),
        (LAST, edge("$r->setTrustedProxies($r->getClientIps(), 2);"), True),
        (LAST, edge("if ($r->has('stop')) return response('', 403); " + CALLER), True),
        (LAST, edge("$r->setTrustedProxies([$r->ip()], 8);"), False),
        (FIRST, edge("config(['x.all' => '*']);") | heir("function proxies() { return config('x.all'); }"), True),
        (LAST, php_class("Edge", f"function __invoke($r, $next) {{ {CALLER} return $next($r); }}"), True),
        ("", handling(f"{CALLER} $this->setTrustedProxyIpAddresses($r);"), True),
        ("", heir(f"function handle($r, \\Closure $next) {{ {CALLER} return parent::handle($r, $next); }}"), False),
        ("", handling("$this->setTrustedProxyIpAddressesToTheCallingIp($r);"), True),
        ("", handling("$this->setTrustedProxyIpAddressesToSpecificIps($r, [$r->ip()]);"), True),
        ("", heir("protected $proxies = '*'; function getTrustedHeaderNames() { return 8; }"), False),
        ("", heir("protected $proxies = '*'; protected $headers = 8;"), False),
        ("", heir("protected $proxies = '*'; function setTrustedProxyIpAddressesToTheCallingIp($r) {}"), False),
        (
            "",
            heir(
                f"protected $proxies = '::1'; function setTrustedProxyIpAddressesToSpecificIps($r, $a) {{ {CALLER} }}"
            ),
            True,
        ),
        (r"\App\First::go();", {}, False),
        (r"\App\First::go();", handling(""), True),
    ],
)
def test_a_forged_address_is_believed_where_laravel_believes_it(tmp_path, boot, files, believed):
    app = App(tmp_path, boot=boot, files=HELPERS | files)
    (reply,) = app.send([Request("/ip", headers={"X-Forwarded-For": FORGED})])
    booted = Booted(app.root)

    assert (reply.status, reply.body == FORGED) == (200, believed)
    assert (believes_client(booted), booted.blind) == ({believed}, [])


@pytest.mark.parametrize(
    ("routes", "files"),
    [
        (r"Route::view('a', 'v')->middleware(App\Edge::class);", edge("First::go();")),
        (r"Route::view('a', 'v')->middleware('App\Edge:all');", edge(f"if ($to === 'all') {{ {CALLER} }}")),
        (
            r"Route::get('a', 'App\C@a');",
            php_class("C", "function __construct() { First::go(); }", r"extends \Illuminate\Routing\Controller"),
        ),
        (
            r"Route::get('a', 'App\C@a');",
            php_class(
                "C",
                f"function __construct() {{ $this->middleware(function ($r, $n) {{ {CALLER} return $n($r); }}); }}",
                r"extends \Illuminate\Routing\Controller",
            ),
        ),
    ],
)
def test_trust_that_one_route_sets_holds_only_there(make_app, routes, files):
    booted = Booted(make_app(routes, files=HELPERS | files))

    assert (believes_client(booted), booted.blind) == ({True, False}, [])
    assert booted.app.proxies.trusts[0].condition.startswith("holds only where")


ON_ROUTE = r"Route::view('a', 'v')->middleware(App\Edge::class);"
WAYS = {
    **php_class("Third", "function __invoke() { First::go(); } function up() { First::go(); }"),
    **php_class("Magic", "function __get($name) { First::go(); }"),
    **php_class("Heir", "", "extends Third"),
    **php_class("Front", "static function getFacadeAccessor() { return 'edge'; }", FACADE),
    **php_class("Large", f"const LIST = [{'1, ' * 10_000}]; static function go() {{ First::go(); }}"),
    "config/edge.php": r"<?php return ['class' => App\Third::class];",
}


@pytest.mark.parametrize(
    "code",
    [
        "First /* then */ :: go /* now */ ();",
        "(new Heir)->up();",
        "(new Magic)->anything;",
        "app('edge')->up();",
        "app(Contract::class)->up();",
        "app('outer')->up();",
        "$run = (array) ([app('edge'), 'up']); (bool) ($run)();",
        "Large::go();",
        "Front::up();",
        "app(config('edge.class'))->up();",
        "$name = 'u' . 'p'; (new Third)->$name();",
        "array_map([First::class, 'go'], [1]);",
        r"array_map('App\First::go', [1]);",
        '$third = new Third; $text = "{$third->up()}";',
    ],
)
def test_route_middleware_is_run_whichever_way_it_gets_there(make_app, code):
    boot = r"""
        app()->bind('edge', fn () => new \App\Third); app()->bind('App\Contract', 'App\Heir');
        app()->bind('outer', 'edge');
    """
    booted = Booted(make_app(ON_ROUTE, boot=boot, files=HELPERS | WAYS | edge(code)))

    assert booted.trusted == [["0.0.0.0/0"], []]


@pytest.mark.parametrize(("files", "trusted"), [(HELPERS, [["0.0.0.0/0"], []]), (php_class("First", ""), [[]])])
def test_it_is_found_among_much_middleware(make_app, files, trusted):
    routes = r"""foreach (range(1, 120) as $n) Route::view("a$n", 'v')->middleware("App\\Edge:$n");"""

    assert Booted(make_app(routes, files=files | edge("if ($to === '99') First::go();"))).trusted == trusted


def test_a_helper_function_can_set_it(make_app):
    manifest = {"require": {"laravel/framework": "^12.0"}, "autoload": {"psr-4": {"App\\": "app/"}, "files": ["h.php"]}}
    files = edge("open_up($r);") | {
        "composer.json": json.dumps(manifest),
        "h.php": f"<?php function open_up($r) {{ {CALLER} }}",
    }

    everywhere = make_app(middleware=r"$middleware->append(App\Edge::class);", files=files)

    assert Booted(everywhere).trusted == [["REMOTE_ADDR"]]


def test_route_middleware_is_followed_through_a_helper_function(make_app):
    files = HELPERS | edge("open_up();") | composer(files=["h.php"])
    files["h.php"] = r"<?php function open_up() { App\First::go(); }"

    assert Booted(make_app(ON_ROUTE, files=files)).trusted == [["0.0.0.0/0"], []]


def test_what_middleware_changes_in_the_config_does_not_outlast_the_request(make_app):
    files = edge("config(['cache.default' => 'array']);")
    plain = Booted(make_app(files=files)).app.store

    assert Booted(make_app(middleware=r"$middleware->append(App\Edge::class);", files=files)).app.store == plain


def test_a_mask_that_is_not_known_is_a_blind_spot(make_app):
    files = heir("protected $proxies = '*'; function getTrustedHeaderNames() { return cache('mask'); }")

    assert [reason[:35] for _, reason in Booted(make_app(laravel="10.50.3", files=files)).blind] == [
        "The trusted headers are not known: "
    ]


@pytest.mark.parametrize(("laravel", "believed"), [("10.50.3", True), ("11.0.0", False)])
def test_a_headers_method_counts_from_11(make_app, laravel, believed):
    files = heir("protected $proxies = '*'; function headers() { return 8; }")

    assert believes_client(Booted(make_app(laravel=laravel, layout="kernel", files=files))) == {believed}


def test_flushing_forgets_the_static_setting(make_app):
    boot = r"\Illuminate\Http\Middleware\TrustProxies::flushState();"

    assert Booted(make_app(proxies="'*'", boot=boot)).trusted == [[]]


INDEX = """<?php
if (! file_exists(__DIR__.'/../vendor/autoload.php')) { exit('Run composer install.'); }
$app = require __DIR__.'/../bootstrap/app.php';
%s
$app->make(Illuminate\\Contracts\\Http\\Kernel::class)->handle(Illuminate\\Http\\Request::capture())->send();
"""


@pytest.mark.parametrize(
    ("code", "trusted"),
    [
        (r"/* old */ Illuminate\Http\Request :: setTrustedProxies ([$_SERVER['REMOTE_ADDR']], 2);", ["REMOTE_ADDR"]),
        (r"App\First::go();", ["0.0.0.0/0"]),
        ("/*\nRequest::setTrustedProxies(['10.0.0.1']);\n*/", []),
    ],
)
def test_the_entry_script_is_evaluated(make_app, code, trusted):
    files = HELPERS | handling("") | {"public/index.php": INDEX % code}
    booted = Booted(make_app("Route::view('a', 'v');", laravel="10.50.3", files=files))

    assert (booted.trusted, booted.understood) == ([trusted], {"GET /a": []})


def test_the_entry_script_can_overwrite_the_address_by_way_of_a_variable(make_app):
    code = "$key = 'REMOTE_' . 'ADDR'; $real = $_SERVER['HTTP_X_REAL_IP']; $_SERVER[$key] = $real;"

    assert len(Booted(make_app(files={"public/index.php": INDEX % code})).app.address_overwrites) == 1


def test_a_leftover_class_is_found_by_what_it_extends(make_app):
    files = php_class(
        r"Http\Middleware\Balancer", "protected $proxies = '*';", r"extends \Illuminate\Http\Middleware\TrustProxies"
    )

    assert [idle.cause.name for idle in Booted(make_app(files=files)).app.proxies.idle] == ["LEFTOVER_CLASS"]


@pytest.mark.parametrize(
    ("config", "idle"),
    [("/* TRUSTED_PROXIES */ []", ["UNREAD_VARIABLE"]), ("['a' => ['b' => env('TRUSTED_' . 'PROXIES')]]", [])],
)
def test_a_variable_is_read_if_evaluating_the_config_reads_it(make_app, config, idle):
    app = make_app(env="TRUSTED_PROXIES=10.0.0.1", files={"config/edge.php": f"<?php return {config};"})

    assert [setting.cause.name for setting in Booted(app).app.proxies.idle] == idle


@pytest.mark.parametrize(
    "code",
    [
        "$set = 'setTrusted' . 'Proxies'; $r->$set(['0.0.0.0/0'], 2);",
        r"""$class = \Illuminate\Http\Middleware\TrustProxies::class; $class::at(['0.0.0.0/0']);
        app($class)->handle($r, fn () => 1);""",
    ],
)
def test_trust_is_found_among_much_other_middleware(make_app, code):
    routes = r"""foreach (range(1, 120) as $n) Route::view("a$n", 'v')->middleware("App\\Edge:$n");"""

    assert ["0.0.0.0/0"] in Booted(make_app(routes, files=edge(code))).trusted
