"""The command as users get it: installed outside the checkout."""

import os
import subprocess
import sys

import pytest

from tests.support.samples import CLASH, SHARED


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_audits_an_app_and_writes_html(make_app, tmp_path, published, offline_pip, source):
    def run(*command, code=0):
        done = subprocess.run(command, cwd=tmp_path, env=os.environ | offline_pip, capture_output=True, text=True)
        assert done.returncode == code, done.stderr
        return done.stdout

    pip, programs = (sys.executable, "-m", "pip"), tmp_path / "venv" / ("Scripts" if os.name == "nt" else "bin")
    package = f"git+{published.as_uri()}"
    if source == "wheel":
        run(*pip, "wheel", "--no-deps", "-w", "dist", package)
        (package,) = tmp_path.glob("dist/laraudit-*.whl")
    run(sys.executable, "-m", "venv", "--without-pip", "venv")
    run(*pip, "--python", "venv", "install", "--no-compile", package)

    run(programs / "laraudit", "check", make_app(CLASH), "--output", "report.html", code=1)

    assert SHARED in (tmp_path / "report.html").read_text()
    assert "How to fix" in run(programs / "laraudit", "explain", SHARED)
    assert run(programs / "laraudit", "--version").startswith("laraudit 0.")
