import os
import shlex
import subprocess

import pytest

from tests.judge import need
from tests.support.command import COMMAND
from tests.support.samples import documented


def offered(line):
    words = {"_LARAUDIT_COMPLETE": "bash_complete", "COMP_WORDS": line, "COMP_CWORD": str(line.count(" "))}
    return subprocess.run(COMMAND, env=os.environ | words, capture_output=True, text=True).stdout.split()


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("laraudit ch", ["plain,check", "plain,changes"]),
        ("laraudit check --ver", ["plain,--verbose"]),
        ("laraudit check --rule cross", ["plain,cross-site"]),
        ("laraudit check --rule proxies,cross", ["plain,proxies,cross-site"]),
        ("laraudit check --fail-on e", ["plain,error"]),
        ("laraudit routes --format ", ["plain,text", "plain,json"]),
        ("laraudit explain debug", ["plain,debug-enabled"]),
        ("laraudit check --baseline b", ["file,b"]),
        ("laraudit scaffold backpressure a", ["dir,a"]),
    ],
)
def test_what_is_offered(line, expected):
    assert offered(line) == expected


def test_the_documented_line_sets_bash_up(tmp_path):
    need("bash")
    (tmp_path / "laraudit").write_text(f'#!/bin/sh\nexec {shlex.join(COMMAND)} "$@"\n')
    (tmp_path / "laraudit").chmod(0o755)
    [line] = (each for block in documented("usage.md", "sh") for each in block.splitlines() if "bash_source" in each)
    script = f'{line}\nCOMP_WORDS=(laraudit exp); COMP_CWORD=1; _laraudit_completion laraudit; echo "${{COMPREPLY[@]}}"'
    variables = os.environ | {"PATH": f"{tmp_path}{os.pathsep}{os.environ['PATH']}"}

    done = subprocess.run(["bash", "-c", script], env=variables, capture_output=True, text=True)

    assert done.stdout == "explain\n"
