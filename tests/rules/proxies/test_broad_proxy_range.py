import pytest

from tests.support.deployments import (
    PUBLISHED,
    REPLACE,
    ROUTE,
    SAIL,
    behind_fastcgi,
    behind_nginx,
    trust,
)
from tests.support.proxy_rules import FROM_ENV, assert_trusting_the_proxy_ends_the_fault


def from_gateway(request):
    return request._replace(peer="172.18.0.1")


@pytest.mark.parametrize(
    ("proxies", "files", "expected"),
    [
        ("['10.0.0.0/8', '192.168.0.0/16']", {}, ["note"]),
        ("['10.0.0.0/8', '172.16.0.0/12']", PUBLISHED, ["warning"]),
        ("'PRIVATE_SUBNETS'", PUBLISHED, ["warning"]),
        ("['172.18.0.0/24']", PUBLISHED, ["warning"]),
        ("['172.16.0.0/12']", SAIL, ["note"]),
        ("['172.16.0.0/12']", {"compose.sample.yaml": PUBLISHED["compose.yaml"]}, ["note"]),
        ("['172.16.0.0/12']", {"compose.yaml": PUBLISHED["compose.yaml"].replace("80:", "127.0.0.1:80:")}, ["note"]),
        ("['203.0.0.0/16']", {}, ["warning"]),
        ("['fc00::/7']", {}, ["note"]),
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


@pytest.mark.parametrize(("source", "severity"), [("172.16.0.0/12", "warning"), ("10.128.0.0/9", "note")])
def test_a_broad_range_in_the_web_server(verdicts, source, severity):
    files = behind_fastcgi(f"set_real_ip_from {source};") | FROM_ENV

    assert verdicts(files=files) == [f"broad-proxy-range {severity}"]


def test_the_message_shows_the_way_into_the_range(audit):
    [finding] = audit(ROUTE, middleware=trust("['172.16.0.0/12']"), files=PUBLISHED).findings

    assert "compose.yaml publishes a port to everyone" in finding.message
    assert "the limit of 3 attempts for each address on /search" in finding.message
    assert "127.0.0.1" in finding.advice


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
    ("proxies", "files", "through", "after"),
    [
        ("['172.16.0.0/12']", {}, from_gateway, ((429, 3),)),
    ],
)
def test_on_real_laravel(app, audit, proxies, files, through, after):
    assert_trusting_the_proxy_ends_the_fault(app, audit, "broad-proxy-range", proxies, files, through, after)
