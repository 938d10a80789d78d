import os
import shutil
import subprocess
import sys
import tomllib

import pytest

from tests.judge import need
from tests.support.samples import CHECKOUT, commit_all


@pytest.fixture(scope="session")
def published(tmp_path_factory):
    """A git repository of the project as it stands in the checkout."""
    need("git")
    copy = tmp_path_factory.mktemp("published")
    for name in ("auditor", "rules"):
        shutil.copytree(CHECKOUT / name, copy / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE", "action.yml", ".pre-commit-hooks.yaml"):
        shutil.copy(CHECKOUT / name, copy)
    return commit_all(copy)


@pytest.fixture(scope="session")
def offline_pip(tmp_path_factory):
    """Variables with which pip installs our dependencies from a folder, so that they are fetched only once."""
    wheels = tmp_path_factory.mktemp("wheels")
    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())
    wanted = [*project["build-system"]["requires"], *project["project"]["dependencies"]]
    command = [sys.executable, "-m", "pip", "wheel", "-q", "--retries", "1", "-w", wheels, *wanted]
    if (done := subprocess.run(command, capture_output=True, text=True)).returncode:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"pip has no index: {done.stderr[-300:]}")
    return {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(wheels), "PIP_DISABLE_PIP_VERSION_CHECK": "1"}
