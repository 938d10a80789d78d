"""Which proxy setting is in force when app code has a hand in it."""

import pytest

from tests.laravel.booting import Booted, php_class

PATH = "app/Http/Middleware/TrustProxies.php"


def middleware(members, parent=r"\Illuminate\Http\Middleware\TrustProxies"):
    return {PATH: rf"<?php namespace App\Http\Middleware; class TrustProxies extends {parent} {{ {members} }}"}


@pytest.mark.parametrize(
    ("members", "trusted"),
    [
        ("function __construct() { $this->proxies = explode(' ', env('EDGE')); }", ["10.0.0.1", "10.0.0.2"]),
        ("protected function proxies() { return env('NOT_SET', '**'); }", ["REMOTE_ADDR"]),
        (
            "function handle($r, $next) { $this->proxies = [$r->ip()]; return parent::handle($r, $next); }",
            ["REMOTE_ADDR"],
        ),
        (
            "function handle($r, $next) { $r->setTrustedProxies(['10.1.0.0/16'], 2); return $next($r); }",
            ["10.1.0.0/16"],
        ),
        ("protected $proxies = '*'; function handle($r, $next) { return $next($r); }", []),
    ],
)
def test_the_apps_own_middleware_is_evaluated(make_app, members, trusted):
    booted = Booted(make_app(laravel="10.50.3", env='EDGE="10.0.0.1 10.0.0.2"', files=middleware(members)))

    assert (booted.trusted, booted.blind) == ([trusted], [])


def test_a_list_from_the_database_is_a_blind_spot(make_app):
    files = middleware(r"protected function proxies() { return \DB::table('proxies')->pluck('address')->all(); }")
    booted = Booted(make_app(laravel="10.50.3", files=files))

    assert [trust.unknown for trust in booted.app.proxies.trusts] == [True]
    assert len(booted.blind) == 1


def test_a_setting_behind_an_unknown_condition_has_both_outcomes(make_app):
    boot = r"if (\Cache::get('edge')) \Illuminate\Http\Middleware\TrustProxies::at('10.0.0.1');"

    assert sorted(Booted(make_app(boot=boot)).trusted) == [[], ["10.0.0.1"]]


@pytest.mark.parametrize(
    ("version", "proxies", "trusted"),
    [
        ("3.3.4", "'**'", ["0.0.0.0/0", "::/0"]),
        ("3.3.4", "'*'", ["REMOTE_ADDR"]),
        ("3.3.4", "'10.0.0.1'", []),
        ("4.4.2", "'**'", ["REMOTE_ADDR"]),
        ("4.4.2", "'10.0.0.1, 10.0.0.2'", ["10.0.0.1", "10.0.0.2"]),
    ],
)
def test_fideloper_reads_its_value_by_version(make_app, version, proxies, trusted):
    lock = '{"packages": [{"name": "laravel/framework", "version": "v5.5.50"},'
    lock += f' {{"name": "fideloper/proxy", "version": "{version}"}}]}}'

    assert Booted(make_app(laravel="5.5.50", proxies=proxies, files={"composer.lock": lock})).trusted == [trusted]


def test_a_packages_middleware_that_we_do_not_read_is_a_blind_spot(make_app):
    booted = Booted(make_app(laravel="10.50.3", files=middleware("", r"\Acme\Edge\TrustProxies")))

    assert [trust.unknown for trust in booted.app.proxies.trusts] == [True]


@pytest.mark.parametrize(
    ("heading", "members", "trusted"),
    [
        ("", "function handle($request, $next) { Proxies::apply($request); return $next($request); }", ["10.0.0.5"]),
        (r"extends \Acme\Csrf", "/* behind proxies too */", []),
    ],
)
def test_middleware_can_leave_the_setting_to_a_helper(make_app, heading, members, trusted):
    helper = "static function apply($request) { $request->setTrustedProxies(['10.0.0.5'], 30); }"
    files = php_class("Edge", members, heading) | php_class("Proxies", helper)
    booted = Booted(make_app(middleware=r"$middleware->append(App\Edge::class);", files=files))

    assert (booted.trusted, booted.blind) == ([trusted], [])


def test_a_proxy_from_the_config_is_traced_to_the_call_that_uses_it(make_app):
    boot = r"\Illuminate\Http\Middleware\TrustProxies::at(config('edge.proxies'));"
    booted = Booted(make_app(boot=boot, files={"config/edge.php": "<?php return ['proxies' => '*'];"}))
    (trust,) = booted.app.proxies.trusts

    assert trust.at.file == "config/edge.php"
    assert trust.proxies[0].origin[-1].file == "app/Providers/AppServiceProvider.php"


@pytest.mark.parametrize(("laravel", "idle"), [("9.2.0", ["UNREAD_CONFIG"]), ("9.3.1", []), ("7.30.6", [])])
def test_the_config_file_is_idle_on_a_release_that_does_not_read_it(make_app, laravel, idle):
    app = make_app(laravel=laravel, files={"config/trustedproxy.php": "<?php return ['proxies' => ['10.0.0.5']];"})

    assert [setting.cause.name for setting in Booted(app).app.proxies.idle] == idle
