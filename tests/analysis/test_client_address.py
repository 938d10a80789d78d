import pytest

from auditor.analysis.client_address import limiter_address
from auditor.analysis.trusted import proxy_trust
from auditor.findings.address_answer import address_answer
from tests.support.deployments import EDGE, PUBLISHED, behind_fastcgi, behind_nginx, trust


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


@pytest.mark.parametrize(
    ("proxies", "files", "expected"),
    [
        ("null", {}, False),
        ("'*'", {}, True),
        (f"['{EDGE}']", behind_nginx(), False),
        ("['172.16.0.0/12']", PUBLISHED, True),
        (f"['{EDGE}']", behind_nginx(""), True),
    ],
)
def test_whether_an_address_may_be_forged(audit, proxies, files, expected):
    [app] = audit(middleware=trust(proxies), files=files).result.apps
    site = next((site for site in app.sites if ":" in site.environment.name), app.sites[0])

    assert limiter_address(site.app, site.environment).may_be_forged is expected
