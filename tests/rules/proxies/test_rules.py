import pytest

from auditor.analysis.client_address import limiter_address
from auditor.analysis.trusted import proxy_trust
from auditor.findings.address_answer import address_answer
from tests.support.deployments import (
    APPEND,
    EDGE,
    PUBLISHED,
    REPLACE,
    ROUTE,
    SAIL,
    behind_fastcgi,
    behind_nginx,
    trust,
    trust_class,
    visitor_class,
)

OLD, NEW = "13.19.0", "13.20.0"
PRODUCTION = {"APP_ENV": "production"}
UNSET = {"config/trustedproxy.php": None}
FROM_ENV = {"config/trustedproxy.php": "<?php return ['proxies' => env('TRUSTED_PROXIES', [])];"}


@pytest.fixture
def verdicts(audit):
    """All findings, as "rule severity"."""

    def run(middleware="", files=None, env=PRODUCTION, **parts):
        report = audit(ROUTE, middleware=middleware, files=files, env=env, **parts)
        assert not report.blind_spots
        return [f"{finding.rule} {finding.severity}" for finding in report.findings]

    return run


@pytest.mark.parametrize(
    ("proxies", "laravel", "files", "severity"),
    [
        pytest.param("'*'", OLD, {}, "warning", id="front-unknown"),
        pytest.param("'**'", OLD, behind_nginx(), "warning", id="appending"),
        pytest.param("'*'", OLD, PUBLISHED, "error", id="published"),
        pytest.param("'*'", OLD, SAIL, "warning", id="published-for-development"),
        pytest.param("'REMOTE_ADDR'", NEW, behind_fastcgi(), "error", id="fastcgi"),
        pytest.param("'REMOTE_ADDR'", NEW, behind_nginx(), "warning", id="caller-only"),
        pytest.param("'*'", NEW, {}, "error", id="every-hop"),
        pytest.param("'*'", NEW, behind_nginx(), "error", id="every-hop-appending"),
        pytest.param("'*'", NEW, behind_nginx(REPLACE), "warning", id="every-hop-replacing"),
        pytest.param("'*'", "^13.0", behind_nginx(), "warning", id="either-meaning"),
        pytest.param("['0.0.0.0/1', '128.0.0.0/1']", OLD, {}, "error", id="halves"),
    ],
)
def test_wildcard(verdicts, proxies, laravel, files, severity):
    assert verdicts(trust(proxies), files, laravel=laravel) == [f"wildcard-proxy-trust {severity}"]


@pytest.mark.parametrize(
    ("laravel", "words"),
    [
        (OLD, "'*' trusts whoever connects on Laravel 13.19.0"),
        (NEW, "'*' trusts every address on Laravel 13.20.0"),
        ("^13.0", "up to Laravel 13.19, and every address from 13.20"),
    ],
)
def test_a_wildcard_is_explained_for_its_release(audit, laravel, words):
    [finding] = audit(middleware=trust("'*'"), laravel=laravel).findings

    assert words in finding.message


def test_a_wildcard_for_the_scheme_alone_leaves_the_address_alone(verdicts):
    assert verdicts(trust("'*'", "PROTO")) == []


def test_a_wildcard_that_a_platform_sets_is_a_note(audit):
    report = audit(ROUTE, env={"LARAVEL_CLOUD": 1}, files=UNSET)

    assert [str(finding.severity) for finding in report.of("wildcard-proxy-trust")] == ["note"]


def test_a_finding_sits_on_php_and_names_only_its_environments(audit):
    files = FROM_ENV | {
        ".env.development": "TRUSTED_PROXIES=172.16.0.0/12",
        ".env.production": "TRUSTED_PROXIES=10.0.0.5",
    }

    report = audit(ROUTE, middleware=trust("null"), files=files)

    [finding] = report.findings
    assert (finding.rule, finding.primary.at.file) == ("broad-proxy-range", "config/trustedproxy.php")
    assert list(report.environments(finding)) == [".env.development"]
    assert "TRUSTED_PROXIES=172.16.0.0/12" in [report.text(label.at) for label in finding.related]


@pytest.mark.parametrize(
    ("proxies", "files", "expected"),
    [
        ("['10.0.0.0/8', '192.168.0.0/16']", {}, ["warning"]),
        ("'PRIVATE_SUBNETS'", {}, ["warning"]),
        ("['172.18.0.0/24']", {}, ["warning"]),
        ("['203.0.0.0/16']", {}, ["warning"]),
        ("['fc00::/7']", {}, ["warning"]),
        ("['172.16.0.0/12']", behind_nginx(), ["warning"]),
        ("['172.16.0.0/12']", behind_nginx(REPLACE), ["note"]),
        ("['172.16.0.0/12']", behind_nginx(REPLACE, app="ports: ['8000:8000']"), ["warning"]),
        ("['172.18.0.1', '10.0.1.0/24', '127.0.0.0/8', '::1']", {}, []),
        ("['104.16.0.0/13', '172.64.0.0/13', '2400:cb00::/32', '35.191.0.0/16']", {}, []),
        (str([f"{first}.32.0.0/15" for first in range(13, 23)]), {}, []),
    ],
)
def test_broad_range(verdicts, proxies, files, expected):
    assert verdicts(trust(proxies), files) == [f"broad-proxy-range {severity}" for severity in expected]


def test_a_broad_range_in_the_web_server(verdicts):
    files = behind_fastcgi("set_real_ip_from 10.0.0.0/8;") | FROM_ENV

    assert verdicts(files=files) == ["broad-proxy-range warning"]


@pytest.mark.parametrize(
    ("parts", "fires"),
    [
        ({"laravel": "12.22.0"}, True),
        ({"laravel": "^12.0"}, True),
        ({"middleware": trust("[]")}, True),
        ({"laravel": "12.21.0"}, False),
        ({"files": FROM_ENV}, False),
        ({"middleware": "$middleware->trustHosts();"}, False),
    ],
)
def test_implicit_trust(verdicts, parts, fires):
    assert verdicts(**{"files": UNSET} | parts) == ["implicit-proxy-trust note"] * fires


@pytest.mark.parametrize(
    ("middleware", "files", "expected"),
    [
        pytest.param(trust("['*']"), {}, "warning", id="star-in-a-list"),
        pytest.param(trust("['edge']"), behind_nginx(), "warning", id="host-name-and-no-second-finding"),
        pytest.param(trust("['10.0.0.5', '10.0.0.6:80']"), {}, "warning", id="one-bad-entry"),
        pytest.param(trust("['10.0.0.5', null]"), {}, "error", id="null"),
        pytest.param(trust("['10.0.0.0/255.255.255.0']"), {}, "error", id="dotted-mask"),
        pytest.param(trust("config('app.proxies')"), {}, "error", id="config-too-early"),
        pytest.param("", trust_class("'*'") | FROM_ENV, "note", id="leftover"),
    ],
)
def test_ineffective_setting(verdicts, middleware, files, expected):
    assert verdicts(middleware, files) == [f"ineffective-proxy-config {expected}"]


def test_an_empty_variable_split_into_a_list_is_no_fault(verdicts):
    config = "<?php return ['proxies' => explode(',', env('PROXIES', ''))];"

    assert verdicts(files={"config/trustedproxy.php": config}) == []


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (behind_nginx(app=f"environment: [PROXIES={EDGE}]"), ["ineffective-proxy-config note"]),
        (behind_nginx(), ["ineffective-proxy-config note", "untrusted-proxy error"]),
    ],
)
def test_env_in_bootstrap_is_a_note_while_no_env_file_sets_it(verdicts, files, expected):
    assert sorted(verdicts(trust("env('PROXIES')"), files)) == expected


@pytest.mark.parametrize(
    ("default", "files", "expected"),
    [
        ("[]", {}, "ineffective-proxy-config warning"),
        ("[]", behind_nginx(app="env_file: .env"), "ineffective-proxy-config note"),
        ("'*'", {}, "wildcard-proxy-trust warning"),
    ],
)
def test_env_in_bootstrap_gives_one_finding(audit, default, files, expected):
    report = audit(ROUTE, middleware=trust(f"env('PROXIES', {default})"), files=files, env={"PROXIES": EDGE})

    in_example = [finding for finding in report.findings if ".env.example" in report.environments(finding)]
    assert [f"{finding.rule} {finding.severity}" for finding in in_example] == [expected]


@pytest.mark.parametrize(
    ("middleware", "files", "expected"),
    [
        pytest.param(trust("null"), behind_nginx(), ["error"], id="nobody"),
        pytest.param(trust("['127.0.0.1']"), behind_nginx(address=""), ["error"], id="another-address"),
        pytest.param(trust(f"['{EDGE}']", "PROTO"), behind_nginx(), ["error"], id="not-for-the-address"),
        pytest.param(trust("null"), behind_nginx(app="environment: [APP_ENV=local]"), ["note"], id="development"),
        pytest.param(trust(f"['{EDGE}']"), behind_nginx(), [], id="trusted"),
        pytest.param(trust("['172.19.0.4']"), behind_nginx(address=""), [], id="may-be-trusted"),
        pytest.param(trust("null"), behind_nginx(app=f"environment: [TRUSTED_PROXIES={EDGE}]"), [], id="by-compose"),
        pytest.param(trust("null"), behind_fastcgi(), [], id="fastcgi"),
    ],
)
def test_untrusted_proxy(verdicts, middleware, files, expected):
    assert verdicts(middleware, FROM_ENV | files) == [f"untrusted-proxy {severity}" for severity in expected]


CLEARED = 'proxy_set_header X-Forwarded-Host $host; proxy_set_header X-Forwarded-Prefix "";'


@pytest.mark.parametrize(
    ("middleware", "files", "expected"),
    [
        pytest.param(trust(f"['{EDGE}']", "FOR", "HOST"), {}, ["note"], id="front-unknown"),
        pytest.param(trust(f"['{EDGE}']", "FOR", "HOST"), behind_nginx(), ["warning"], id="passed-on"),
        pytest.param(trust(f"['{EDGE}']", "TRAEFIK"), behind_nginx(APPEND + CLEARED), [], id="cleared"),
        pytest.param(
            trust(f"['{EDGE}']", "FOR", "HOST") + "$middleware->trustHosts();", behind_nginx(), [], id="hosts"
        ),
        pytest.param(
            trust(f"['{EDGE}']", "TRAEFIK") + "$middleware->trustHosts();", behind_nginx(), ["warning"], id="prefix"
        ),
    ],
)
def test_forwarded_host(verdicts, middleware, files, expected):
    assert verdicts(middleware, files) == [f"forwarded-host-trust {severity}" for severity in expected]


@pytest.mark.parametrize(("laravel", "expected"), [("10.16.1", ["forwarded-host-trust warning"]), ("10.17.0", [])])
def test_a_mask_that_the_release_ignores(verdicts, laravel, expected):
    files = trust_class(f"['{EDGE}']", "Request::HEADER_X_FORWARDED_FOR | Request::HEADER_X_FORWARDED_PROTO")

    assert verdicts(files=files, laravel=laravel) == expected


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        pytest.param(behind_fastcgi("set_real_ip_from 0.0.0.0/0;"), ["error"], id="realip"),
        pytest.param(behind_fastcgi("fastcgi_param REMOTE_ADDR $http_x_real_ip;"), ["error"], id="fastcgi-param"),
        pytest.param(behind_nginx("proxy_set_header X-Forwarded-For $http_cf_connecting_ip;"), ["error"], id="copied"),
        pytest.param(behind_nginx(""), ["error"], id="trusted-and-passed-on"),
        pytest.param({"docker/remoteip.conf": "RemoteIPHeader X-Real-IP"}, ["warning"], id="apache"),
        pytest.param(behind_fastcgi("set_real_ip_from 173.245.48.0/20;"), [], id="only-from-cloudflare"),
    ],
)
def test_raw_header_in_the_web_server(verdicts, files, expected):
    assert verdicts(trust(f"['{EDGE}']"), files) == [f"raw-forwarded-header {severity}" for severity in expected]


@pytest.mark.parametrize(
    ("condition", "files", "expected"),
    [
        ("true", {}, ["warning"]),
        ("true", PUBLISHED, ["error"]),
        ("$request->server('REMOTE_ADDR') === '10.0.0.5'", {}, []),
    ],
)
def test_raw_header_in_the_app(verdicts, condition, files, expected):
    found = verdicts(
        r"$middleware->append(App\Http\Middleware\Visitor::class);", FROM_ENV | files | visitor_class(condition)
    )

    assert found == [f"raw-forwarded-header {severity}" for severity in expected]


@pytest.mark.parametrize(
    ("proxies", "files", "summary", "sees", "words"),
    [
        ("null", {}, "nobody", "DEPENDS", "the client's address if no HTTP proxy stands in front"),
        ("['*']", behind_nginx(), "nobody", "PROXY", "the address of nginx for every client."),
        ("null", behind_fastcgi(), "nobody", "CLIENT", "the client's address."),
        (f"['{EDGE}']", behind_nginx(), "listed", "CLIENT", "the client's address."),
        (f"['{EDGE}']", behind_nginx(address=""), "listed", "DEPENDS", "if nginx connects from a trusted address."),
        ("['172.16.0.0/12']", PUBLISHED, "listed", "CLIENT", "through the Docker gateway, whatever the client claims."),
        ("'*'", behind_nginx(app="ports: [8000]"), "everyone", "CLAIM", "on the way in through the published port."),
        ("['172.16.0.0/12']", {}, "listed", "DEPENDS", "through the Docker gateway, whatever the client claims."),
        ("['10.0.0.5']", {}, "listed", "DEPENDS", "every proxy in front and no client."),
        ("'*'", {}, "everyone", "DEPENDS", "unless every request passes a proxy that appends"),
        ("file_get_contents('http://10.0.0.1/proxies')", {}, "unknown", "DEPENDS", "could not be read"),
    ],
)
def test_what_the_limiter_sees(audit, proxies, files, summary, sees, words):
    [app] = audit(middleware=trust(proxies), files=files).result.apps
    site = next((site for site in app.sites if ":" in site.environment.name), app.sites[0])

    seen = limiter_address(site.app, site.environment)

    assert (proxy_trust(site.app.proxies), seen.sees.name) == (summary, sees)
    assert words in address_answer(seen)


@pytest.mark.parametrize("address", ["0.0.0.0", "::"])
def test_the_zero_address_is_no_wildcard_and_matches_nobody(verdicts, address):
    assert verdicts(trust(f"'{address}'")) == ["ineffective-proxy-config warning"]


def test_a_forwarded_host_names_the_list_of_proxies_when_that_is_elsewhere(audit):
    mask = r"$middleware->trustProxies(headers: \Illuminate\Http\Request::HEADER_X_FORWARDED_HOST);"
    [finding] = audit(ROUTE, middleware=mask, files=FROM_ENV, env="TRUSTED_PROXIES=10.0.0.5").findings

    assert [label.at.file for label in (finding.primary, *finding.related)] == [
        "bootstrap/app.php",
        "config/trustedproxy.php",
    ]
