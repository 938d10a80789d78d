import pytest

from tests.judge import Request
from tests.support.deployments import trust, trust_class
from tests.support.proxy_rules import FROM_ENV, UNSET, lay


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


def test_a_forge_host_name_switches_trust_on_until_the_list_is_empty(app, audit):
    lay(app, trust_class("null"))
    findings = audit(app.root).of("implicit-proxy-trust")
    forged = Request("/ip", host="x.on-forge.com", headers={"X-Forwarded-For": "203.0.113.1"})

    assert bool(findings) == (app.send([forged])[0].body == "203.0.113.1")  # Laravel 8 never does this

    app.write("config/trustedproxy.php", "<?php return ['proxies' => []];")

    assert audit(app.root).findings == []
    assert app.send([forged])[0].body == forged.peer
