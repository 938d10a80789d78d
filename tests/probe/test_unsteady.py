"""Whatever goes on around a correct limiter, a verdict is right or withheld."""

import pytest

from auditor.probe.result import Verdict
from tests.probe.worlds import probe_world


@pytest.mark.parametrize(
    "surroundings",
    [
        pytest.param({}, id="windows-that-end-mid-run"),
        pytest.param({"strays": 0.3, "limit": 20}, id="some-traffic"),
        pytest.param({"strays": 3, "limit": 20}, id="much-traffic"),
        pytest.param({"nodes": 2, "seconds": 60, "limit": 20}, id="two-nodes"),
        pytest.param({"nodes": 3, "seconds": 60, "limit": 20}, id="three-nodes"),
    ],
)
def test_no_verdict_is_false(monkeypatch, clock, surroundings):
    for seed in range(150):
        world, result = probe_world(monkeypatch, seed, **surroundings)

        assert not {check.conclusion.verdict for check in result.checks} & world.false_verdicts, world
        assert sum(reading.label not in ("spending", "waiting") for reading in result.readings) <= 20


def test_every_check_concludes_on_an_idle_server(monkeypatch, clock):
    for seed in range(50):
        world, result = probe_world(monkeypatch, seed, seconds=60, earlier=0, limit=20)

        assert Verdict.INCONCLUSIVE not in {check.conclusion.verdict for check in result.checks}, world
