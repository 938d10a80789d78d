"""Each witness happens on real Laravel, and stops happening once the advice is followed."""

import httpx
import pytest

from tests.judge import PROXY_ADDRESS, App, Request, need, nginx
from tests.support.deployments import APPEND, EDGE, ROUTE, behind_nginx, trust_class, visitor_class
from tests.support.replay import predicted, replay, runs

FORGOT = r"<?php Illuminate\Support\Facades\Route::get('/forgot', fn () => url('/reset'));"


@pytest.fixture
def app(tmp_path):
    need("laravel")
    return App(tmp_path / "app", ROUTE)


def lay(app, files):
    for name, content in files.items():
        app.write(name, content)


def through_edge(request):
    """As a proxy that appends."""
    chain = [*filter(None, [(request.headers or {}).get("X-Forwarded-For")]), request.peer]
    return request._replace(peer=EDGE, headers={**(request.headers or {}), "X-Forwarded-For": ", ".join(chain)})


def from_gateway(request):
    return request._replace(peer="172.18.0.1")


@pytest.mark.parametrize(
    ("rule", "proxies", "files", "through", "after"),
    [
        ("wildcard-proxy-trust", "'*'", {}, None, ((429, 3),)),
        ("wildcard-proxy-trust", "['0.0.0.0/0']", behind_nginx(), through_edge, ((429, 3),)),
        ("broad-proxy-range", "['172.16.0.0/12']", {}, from_gateway, ((429, 3),)),
        ("untrusted-proxy", "['127.0.0.1']", behind_nginx(), through_edge, ((200, 1),)),
        ("ineffective-proxy-config", "['*']", {}, through_edge, ((200, 1),)),
        ("ineffective-proxy-config", "['172.30.0.0/255.255.255.0']", {}, through_edge, ((200, 1),)),
    ],
)
def test_trusting_the_proxys_own_address_ends_the_fault(app, audit, rule, proxies, files, through, after):
    lay(app, files | trust_class(proxies))
    [finding] = audit(app.root).findings

    assert finding.rule == rule
    assert replay(app, finding.witness, through=through) == predicted(finding.witness)

    lay(app, trust_class(f"['{EDGE}']"))

    assert audit(app.root).findings == []
    assert replay(app, finding.witness, through=through)[-1] == after


def test_a_header_copied_by_the_app_counts_until_the_code_is_deleted(app, audit):
    kernel = (app.root / "app/Http/Kernel.php").read_text()
    with_visitor = kernel.replace("TrustProxies::class,", "TrustProxies::class, Middleware\\Visitor::class,")
    lay(app, trust_class(f"['{EDGE}']") | visitor_class() | {"app/Http/Kernel.php": with_visitor})
    [finding] = audit(app.root).findings

    assert finding.rule == "raw-forwarded-header"
    assert replay(app, finding.witness) == predicted(finding.witness)

    lay(app, {"app/Http/Kernel.php": kernel, "app/Http/Middleware/Visitor.php": None})

    assert audit(app.root).findings == []
    assert replay(app, finding.witness)[-1] == ((429, 3),)


def test_a_forge_host_name_switches_trust_on_until_the_list_is_empty(app, audit):
    lay(app, trust_class("null"))
    findings = audit(app.root).of("implicit-proxy-trust")
    forged = Request("/ip", host="x.on-forge.com", headers={"X-Forwarded-For": "203.0.113.1"})

    assert bool(findings) == (app.send([forged])[0].body == "203.0.113.1")  # Laravel 8 never does this

    app.write("config/trustedproxy.php", "<?php return ['proxies' => []];")

    assert audit(app.root).findings == []
    assert app.send([forged])[0].body == forged.peer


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


@pytest.mark.parametrize(
    ("rule", "bad", "good"),
    [
        pytest.param("wildcard-proxy-trust", ("['0.0.0.0/0']", APPEND), APPEND, id="wildcard"),
        pytest.param("raw-forwarded-header", (f"['{PROXY_ADDRESS}']", ""), APPEND, id="passed-on"),
        pytest.param(
            "raw-forwarded-header",
            (f"['{PROXY_ADDRESS}']", "proxy_set_header X-Forwarded-For $http_cf_connecting_ip;"),
            APPEND,
            id="copied",
        ),
    ],
)
def test_through_a_real_nginx(app, audit, rule, bad, good):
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
