"""Fixtures for every area: build a small app, audit it, or run a command line on it."""

import itertools
import os
from pathlib import Path

import pytest

from tests.support.apps import build_app
from tests.support.audited import Audited
from tests.support.command import run_command


@pytest.fixture
def make_app(tmp_path):
    """`build_app` in a fresh folder: `make_app("Route::get(...);", laravel="8.83.27", env={...})` gives its path."""
    numbers = itertools.count(1)
    return lambda *arguments, **parts: build_app(tmp_path / f"app{next(numbers)}", *arguments, **parts)


@pytest.fixture
def laraudit():
    """`laraudit("check", app, "--format", "json")` gives `.code`, `.stdout`, `.stderr` and `.json`."""
    return run_command


@pytest.fixture
def audit(make_app):
    """Takes what `make_app` takes, or the Path of an app, and gives an `Audited`. A crashing rule fails the test."""
    from auditor.audit.request import Request
    from auditor.audit.run import run_audit

    def run(routes="", **parts):
        folder = routes if isinstance(routes, Path) else make_app(routes, **parts)
        return Audited(run_audit(Request(str(folder))))

    return run


@pytest.fixture(scope="session", autouse=True)
def _outside_any_hook():
    """When the tests themselves run in a git hook, its variables would point every git call at the checkout."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("GIT_")]:
            patch.delenv(name)
        yield


@pytest.fixture
def check(laraudit):
    """`laraudit check` with a JSON report."""
    return lambda *arguments, **options: laraudit("check", "--format", "json", *arguments, **options)
