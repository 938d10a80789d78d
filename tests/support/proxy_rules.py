"""What the tests of several rules about proxies share."""

import httpx

from tests.judge import PROXY_ADDRESS, nginx
from tests.support.deployments import (
    EDGE,
    behind_nginx,
    trust_class,
)
from tests.support.replay import predicted, replay, runs
from tests.support.witnesses import shown

OLD, NEW = "13.19.0", "13.20.0"
PRODUCTION = {"APP_ENV": "production"}
UNSET = {"config/trustedproxy.php": None}
FROM_ENV = {"config/trustedproxy.php": "<?php return ['proxies' => env('TRUSTED_PROXIES', [])];"}


def lay(app, files):
    for name, content in files.items():
        app.write(name, content)


def through_edge(request):
    """As a proxy that appends."""
    chain = [*filter(None, [(request.headers or {}).get("X-Forwarded-For")]), request.peer]
    return request._replace(peer=EDGE, headers={**(request.headers or {}), "X-Forwarded-For": ", ".join(chain)})


def assert_trusting_the_proxy_ends_the_fault(app, audit, rule, proxies, files, through, after):
    """On real Laravel the witness holds, and its last step gives `after` once only the proxy is trusted."""
    lay(app, files | trust_class(proxies))
    finding = shown(audit, app, rule, through=through)

    lay(app, trust_class(f"['{EDGE}']"))

    assert audit(app.root).findings == []
    assert replay(app, finding.witness, through=through)[-1] == after


def assert_through_a_real_nginx(app, audit, rule, bad, good):
    """`bad` has the trusted proxies and the directives that show the fault, and `good` the directives that end it."""

    def deploy(proxies, directives):
        lay(app, trust_class(proxies) | behind_nginx(directives, address=PROXY_ADDRESS))
        return audit(app.root).findings

    def send(witness, directives):
        app.clear_counters()
        with app.serve() as php, nginx(php, None, directives) as front, httpx.Client(trust_env=False) as client:
            return [
                runs(
                    client.get(
                        f"{front.url}/{step.uri}", headers={k: v.format(i=i) for k, v in step.headers}
                    ).status_code
                    for i in range(1, step.count + 1)
                )
                for step in witness
            ]

    [finding] = deploy(*bad)

    assert finding.rule == rule
    assert send(finding.witness, bad[1]) == predicted(finding.witness)
    assert deploy(f"['{PROXY_ADDRESS}']", good) == []
    assert send(finding.witness, good)[-1] == ((429, 3),)
