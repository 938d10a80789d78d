from pathlib import Path

from auditor.analysis.simulator import SimulatedClient, Simulator
from tests.judge import App, Request

SHOWCASE = Path(__file__).parents[2] / "fixtures" / "showcase"


def test_findings(audit):
    report = audit(SHOWCASE)

    assert report.summary == [
        ("broad-proxy-range", "warning", "'proxies' => env('TRUSTED_PROXIES', [])"),
        ("shared-throttle-counter", "warning", "'throttle:60,1'"),
        ("shared-throttle-counter", "warning", "'throttle:30,1'"),
    ]
    assert report.environments(report.findings[0]) == (".env.development",)
    assert report.findings[2].message == (
        "GET /search allows 30 a minute, but it shares one counter with GET /api/instant (60 a minute). "
        "The effective ceiling is 30: after 30 requests to either, GET /search answers 429."
    )
    assert not report.blind_spots


def test_real_laravel_counts_down_as_predicted(audit, tmp_path):
    uris = ["search", "api/instant", "search", "api/instant", "search"]
    files = {name: (SHOWCASE / name).read_text() for name in ("routes/web.php", "routes/api.php")}
    replies = App(tmp_path, files=files).send([Request(f"/{uri}") for uri in uris])

    site = audit(SHOWCASE).site
    throttles = {route.uri: site.counters.throttles(route, signed_in=False) for route in site.app.routes}
    simulator = Simulator(site.app.release)
    predicted = [simulator.send(throttles[uri], SimulatedClient(), 1).last.remaining for uri in uris]

    assert [int(reply.headers["x-ratelimit-remaining"]) for reply in replies] == predicted == [29, 58, 27, 56, 25]
