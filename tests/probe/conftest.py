import contextlib
import time

import pytest

from tests.probe.stand_ins import serving


class Probed:
    def __init__(self, outcome):
        self.code, self.stderr, self.json = outcome.code, outcome.stderr, outcome.json
        self.checks = {check["id"]: check for check in self.json["checks"]}

    def __getitem__(self, check):
        return self.checks[check]

    @property
    def verdicts(self):
        """Of the checks that ran; an inconclusive one gives its cause."""
        ran = [check for check in self.checks.values() if check["verdict"] != "skipped"]
        return [check["cause"] or check["verdict"] for check in ran]


@pytest.fixture
def probe(laraudit):
    return lambda *arguments: Probed(laraudit("probe", *arguments, "--format", "json"))


@pytest.fixture
def serve():
    with contextlib.ExitStack() as stack:
        yield lambda *arguments: stack.enter_context(serving(*arguments))


@pytest.fixture
def clock(monkeypatch):
    """Time passes only in sleep, for the probe and the stand-in servers alike."""
    now = [1000.0]
    monkeypatch.setattr(time, "monotonic", lambda: now[0])
    monkeypatch.setattr(time, "sleep", lambda seconds: now.__setitem__(0, now[0] + seconds))
