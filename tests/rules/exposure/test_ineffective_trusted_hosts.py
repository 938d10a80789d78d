import pytest

from tests.judge import Request
from tests.support.witnesses import real_app

RULE = "ineffective-trusted-hosts"
SITE = {"APP_ENV": "production", "APP_URL": "https://shop.example"}
LINK = "Route::get('/link', fn () => url('/account'));"


def hosts_class(hosts):
    return {
        "app/Http/Middleware/TrustHosts.php": rf"""<?php
namespace App\Http\Middleware;
class TrustHosts extends \Illuminate\Http\Middleware\TrustHosts
{{
    public function hosts() {{ return {hosts}; }}
}}
"""
    }


REGISTER = r"app(\Illuminate\Contracts\Http\Kernel::class)->prependMiddleware(\App\Http\Middleware\TrustHosts::class);"


@pytest.fixture
def found(audit):
    def run(arguments=None, env=None, **parts):
        call = "" if arguments is None else f"$middleware->trustHosts({arguments});"
        report = audit(LINK, middleware=call, env=SITE | (env or {}), **parts)
        assert not report.blind_spots
        return [(severity, text) for rule, severity, text in report.summary if rule == RULE]

    return run


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("", []),
        (r"['^shop\.example$']", []),
        ("at: ['shop.example']", [("warning", "'shop.example'")]),
        ("fn () => ['shop.example'], false", [("warning", "'shop.example'")]),
        ("fn () => ['^'.preg_quote(parse_url(config('app.url'), PHP_URL_HOST)).'$']", []),
        ("['*.shop.example']", [("error", "'*.shop.example'")]),
        ("['https://shop.example'], subdomains: false", [("error", "'https://shop.example'")]),
        ("['https://shop.example']", [("note", "'https://shop.example'")]),
        ("['https://partner.example']", [("warning", "'https://partner.example'")]),
        ("fn () => ['shop.example:443', gethostname()], false", [("warning", "'shop.example:443'")]),
        ("fn () => [null, '']", []),
    ],
)
def test_the_list_of_trust_hosts(found, arguments, expected):
    assert found(arguments) == expected


def test_a_list_from_a_variable(found):
    files = {"config/hosts.php": "<?php return ['list' => explode(',', env('HOSTS'))];"}

    assert len(found("fn () => config('hosts.list')", {"HOSTS": "a.example,b.example"}, files=files)) == 1
    assert found("fn () => config('hosts.list')", {"HOSTS": "'^a[.]example$'"}, files=files) == []


def test_a_class_counts_only_where_it_is_registered(found):
    files = hosts_class("[$this->allSubdomainsOfApplicationUrl(), 'localhost']")

    assert found(files=files) == []
    assert found(files=files, boot=REGISTER) == [("warning", "'localhost'")]


def test_a_direct_call_counts(found):
    assert found(boot="Request::setTrustedHosts(['shop.example']);") == [("warning", "'shop.example'")]


def test_a_forced_root_leaves_a_note(found):
    boot = r"\Illuminate\Support\Facades\URL::forceRootUrl(config('app.url'));"

    assert found("['shop.example']", boot=boot) == [("note", "'shop.example'")]


def test_nothing_is_checked_in_a_local_deployment(found):
    files = {".env.example": None, ".env.production": "APP_ENV=local\n"}

    assert found("['*']", files=files) == []


def test_a_local_example_stands_for_the_deployment(found):
    assert found("['shop.example']", {"APP_ENV": "local"}) == [("warning", "'shop.example'")]


@pytest.mark.parametrize(
    ("entry", "host", "before", "after"),
    [
        ("app.test", "app.test.evil.example", {200}, {400, 404}),
        ("http://app.test", "app.test", {400, 404}, {200}),
        ("*.app.test", "www.app.test", {500}, {200}),
    ],
)
def test_on_real_laravel_the_advice_ends_the_harm(audit, tmp_path, entry, host, before, after):
    app = real_app(tmp_path, LINK, files=hosts_class(f"['{entry}']"))
    kernel = (app.root / "app/Http/Kernel.php").read_text()
    app.write("app/Http/Kernel.php", kernel.replace("$middleware = [", r"$middleware = [Middleware\TrustHosts::class,"))
    [finding] = audit(app.root).of(RULE)

    assert app.send([Request("/link", host=host)])[0].status in before
    assert all(dict(step.headers) == {"Host": host} for step in finding.witness)

    [(path, advised)] = hosts_class(f"[{finding.advice.rpartition(' ')[2].rstrip('.')}]").items()
    app.write(path, advised)

    assert app.send([Request("/link", host=host)])[0].status in after
    assert audit(app.root).of(RULE) == []


def test_the_advice_keeps_an_ipv6_address(audit):
    report = audit(LINK, middleware="$middleware->trustHosts(['[::1]']);", env=SITE)

    assert [r"'^\[::1\]$'" in finding.advice for finding in report.findings] == [True]


@pytest.mark.parametrize(("test", "is_skipped"), [("false", False), (r"\Cache::get('installing')", True)])
def test_the_advice_says_when_a_request_can_skip_the_list(audit, test, is_skipped):
    handle = f"public function handle($r, $next) {{ return {test} ? $next($r) : parent::handle($r, $next); }}"
    files = {path: code.replace("public", f"{handle} public") for path, code in hosts_class("['a.example']").items()}
    [finding] = audit(LINK, boot=REGISTER, files=files, env=SITE).of(RULE)

    assert ("a request that skips it" in finding.advice) == is_skipped


def gated(test):
    handle = f"public function handle($r, $next) {{ return {test} ? $next($r) : parent::handle($r, $next); }}"
    hosts = r"[\Illuminate\Support\Facades\Cache::remember('own-host', 60, fn () => '^app[.]test$')]"
    return {path: code.replace("public", f"{handle} public") for path, code in hosts_class(hosts).items()}


@pytest.mark.parametrize(
    ("test", "elsewhere", "is_skipped"),
    [
        ("cache('own-host') === null", "", True),
        ("!cache()->has('own-host')", "Cache::forget('own-host');", True),
        ("cache('own-host') === null", "Cache::put('own-host', 'a');", False),
        ("cache('own-host') === null", "app(TrustHosts::class)->hosts();", False),
        ("cache('own-host') === ''", "", False),
        ("!cache('installed')", "", False),
    ],
)
def test_a_list_that_waits_for_a_cache_entry_which_only_it_writes(found, test, elsewhere, is_skipped):
    files = gated(test) | {"app/Settings.php": f"<?php function saved() {{ {elsewhere} }}"}

    assert [severity for severity, _ in found(files=files, boot=REGISTER)] == ["warning"] * is_skipped


@pytest.mark.parametrize(("test", "statuses"), [("!cache('own-host')", {200}), ("!$this->hosts()", {400, 404})])
def test_real_laravel_never_applies_such_a_list(audit, tmp_path, test, statuses):
    app = real_app(tmp_path, LINK, files=gated(test))
    kernel = (app.root / "app/Http/Kernel.php").read_text()
    app.write("app/Http/Kernel.php", kernel.replace("$middleware = [", r"$middleware = [Middleware\TrustHosts::class,"))

    assert app.send([Request("/link"), Request("/link", host="evil.example")])[1].status in statuses
    assert len(audit(app.root).of(RULE)) == (200 in statuses)
