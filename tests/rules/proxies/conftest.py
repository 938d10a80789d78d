import pytest

from tests.judge import App, need
from tests.support.deployments import (
    ROUTE,
)
from tests.support.proxy_rules import PRODUCTION


@pytest.fixture
def verdicts(audit):
    """All findings, as "rule severity"."""

    def run(middleware="", files=None, env=PRODUCTION, **parts):
        report = audit(ROUTE, middleware=middleware, files=files, env=env, **parts)
        assert not report.blind_spots
        return [f"{finding.rule} {finding.severity}" for finding in report.findings]

    return run


@pytest.fixture
def app(tmp_path):
    need("laravel")
    return App(tmp_path / "app", ROUTE)
