"""Closed streams, and what an internal error shows."""

import os
import subprocess

import pytest

from auditor.cli.main import run
from tests.support.command import COMMAND
from tests.support.samples import CLASH

SECRET = "hunter2-of-the-app"
posix = pytest.mark.skipif(os.name != "posix", reason="closes a descriptor before the command starts")


def without(descriptor, *arguments, cwd):
    return subprocess.run([*COMMAND, *arguments], cwd=cwd, capture_output=True, preexec_fn=lambda: os.close(descriptor))


@posix
@pytest.mark.parametrize("arguments", ["check", "check --diff", "routes", "explain", "--version"])
def test_a_closed_stdout_is_a_closed_pipe(make_app, arguments):
    done = without(1, *arguments.split(), cwd=make_app(CLASH))

    assert (done.returncode, done.stderr) == (141, b"")


@posix
@pytest.mark.parametrize("descriptor", [0, 1, 2])
def test_a_report_to_a_file_needs_no_stream(make_app, descriptor):
    app = make_app(CLASH)

    done = without(descriptor, "check", "-o", "report.json", cwd=app)

    assert (done.returncode, done.stdout) == (1, b"")
    assert "shared-throttle-counter" in (app / "report.json").read_text()


def crash(*arguments, **options):
    try:
        int(SECRET)
    except ValueError as error:
        raise KeyError(SECRET) from error


@pytest.mark.parametrize("debug", ["1", "0"])
@pytest.mark.parametrize("place", ["audit.judging.replace", "audit.sites.Boots.of", "audit.run.locate"])
def test_debug_shows_where_a_crash_was_and_no_value(make_app, monkeypatch, capsys, place, debug):
    monkeypatch.setenv("LARAUDIT_DEBUG", debug)
    monkeypatch.setattr(f"auditor.{place}", crash)

    assert run(["check", str(make_app(CLASH))]) == 2

    out, err = capsys.readouterr()
    assert ("in crash\n    int(SECRET)" in err and "raise KeyError(SECRET)" in err) == (debug == "1")
    assert "Traceback" not in out
    assert SECRET not in out + err
