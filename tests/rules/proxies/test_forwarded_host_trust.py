import pytest

from tests.judge import Request
from tests.support.deployments import APPEND, EDGE, ROUTE, behind_nginx, trust, trust_class
from tests.support.proxy_rules import FROM_ENV, lay, through_edge

CLEARED = 'proxy_set_header X-Forwarded-Host $host; proxy_set_header X-Forwarded-Prefix "";'
FORGOT = r"<?php Illuminate\Support\Facades\Route::get('/forgot', fn () => url('/reset'));"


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


def test_a_forwarded_host_names_the_list_of_proxies_when_that_is_elsewhere(audit):
    mask = r"$middleware->trustProxies(headers: \Illuminate\Http\Request::HEADER_X_FORWARDED_HOST);"
    [finding] = audit(ROUTE, middleware=mask, files=FROM_ENV, env="TRUSTED_PROXIES=10.0.0.5").findings

    assert [label.at.file for label in (finding.primary, *finding.related)] == [
        "bootstrap/app.php",
        "config/trustedproxy.php",
    ]


def test_a_forwarded_host_reaches_links_until_the_mask_is_narrowed(app, audit):
    def link(finding):
        [step] = finding.witness
        return app.send([through_edge(Request("/forgot", headers=dict(step.headers)))])[0].body

    lay(app, {"routes/plain.php": FORGOT} | behind_nginx())
    lay(app, trust_class(f"['{EDGE}']", "Request::HEADER_X_FORWARDED_TRAEFIK"))
    [finding] = audit(app.root).findings

    assert (finding.rule, link(finding)) == ("forwarded-host-trust", "http://evil.example/reset")

    lay(app, trust_class(f"['{EDGE}']", finding.advice.removeprefix("Set the trusted headers to ").rstrip(".")))

    assert audit(app.root).findings == []
    assert link(finding) == "http://app.test/reset"


def test_it_is_a_note_where_the_app_may_fix_its_links(audit):
    files, middleware = behind_nginx(), trust(f"['{EDGE}']", "FOR", "HOST")
    boot = r"\Illuminate\Support\Facades\URL::forceRootUrl('https://shop.example');"

    found = (
        audit(ROUTE, files=files, middleware=middleware, boot=each).of("forwarded-host-trust") for each in ("", boot)
    )

    assert [str(finding.severity) for [finding] in found] == ["warning", "note"]


@pytest.mark.parametrize(
    ("domain", "header", "severity"),
    [
        ("shop.example", "HOST", "note"),
        ("{team}.shop.example", "HOST", "note"),
        ("{domain}", "HOST", "warning"),
        ("shop.example", "PREFIX", "warning"),
    ],
)
def test_a_foreign_host_does_not_reach_a_reset_that_has_a_domain(audit, domain, header, severity):
    routes = f"{ROUTE} Route::domain('{domain}')->post('/forgot-password', fn () => 1);"
    report = audit(routes, files=behind_nginx(), middleware=trust(f"['{EDGE}']", "FOR", header))
    [finding] = report.of("forwarded-host-trust")

    assert (str(finding.severity), "password reset" in finding.message) == (severity, severity == "warning")


@pytest.mark.parametrize(
    ("hosts", "boot", "is_named"),
    [
        ("", "", True),
        ("$middleware->trustHosts();", "", False),
        ("", r"\URL::forceRootUrl('https://a.example');", False),
    ],
)
def test_a_wildcard_names_forged_links_only_where_nothing_stops_them(laraudit, make_app, hosts, boot, is_named):
    app = make_app(ROUTE, middleware=trust("'*'", "FOR", "HOST") + hosts, boot=boot, env={"APP_ENV": "local"})

    assert laraudit("check", app, "--format", "json").stdout.count("also believes X-Forwarded-Host") == is_named
