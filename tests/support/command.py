"""Running laraudit and reading what it said."""

import io
import json
import sys
from contextlib import chdir, redirect_stderr, redirect_stdout
from typing import NamedTuple

from auditor.cli.main import run

# For subprocess.run, where a test needs a real process.
COMMAND = [sys.executable, "-c", "from auditor.cli.main import main; main()"]


class Outcome(NamedTuple):
    code: int
    stdout: str
    stderr: str

    @property
    def json(self):
        assert self.stdout, f"exit {self.code} with no report: {self.stderr}"
        return json.loads(self.stdout)


def run_command(*arguments, cwd="."):
    """Run a command line in this process. An internal error fails the test."""
    out, err = (io.TextIOWrapper(io.BytesIO(), encoding="utf-8", newline="", write_through=True) for _ in range(2))
    with chdir(cwd), redirect_stdout(out), redirect_stderr(err):
        code = run([str(argument) for argument in arguments])
    outcome = Outcome(code, out.buffer.getvalue().decode(), err.buffer.getvalue().decode())
    assert "internal error" not in outcome.stderr, outcome.stderr
    return outcome
