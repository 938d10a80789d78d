"""Built-in functions and classes, one example at a time."""

import re
from pathlib import Path

import pytest

from auditor.php import library
from auditor.php.values import Unknown
from tests.php.library.edges import silently_wrong
from tests.php.library.examples import EXPRESSIONS, PROGRAMS, RIGHT_OR_UNKNOWN, STATED, TRACED
from tests.php.running import UNKNOWN, Run, disagreements, evaluate

WRITES = [
    "file_put_contents($new, '')",
    "touch($new)",
    "copy($old, $new)",
    "rename($old, $new)",
    "symlink($old, $new)",
    "unlink($new)",
    "mkdir(dirname($new))",
    "rmdir(dirname($new))",
    "touch(dirname($new) . '/' . mystery())",
]


def test_results_are_those_of_php():
    scripts = [f"return {line};" for line in EXPRESSIONS.strip().splitlines()]
    assert disagreements(scripts + PROGRAMS) == []


def test_what_is_not_modelled_is_unknown():
    assert silently_wrong(RIGHT_OR_UNKNOWN, secret="'a'") == []


@pytest.mark.parametrize(("code", "expected"), STATED.items())
def test_stated_results(code, expected):
    assert evaluate(f"return {code};") == expected


@pytest.mark.parametrize("name", TRACED.split())
def test_a_result_that_is_not_worked_out_keeps_its_inputs(name):
    assert evaluate(f"return {name}('a');") == UNKNOWN
    assert [type(given) for given in Run(f"return {name}(mystery());").value.inputs] == [Unknown]


def test_a_function_of_an_extension_may_be_missing():
    assert evaluate("return function_exists('pcntl_wait');") == UNKNOWN


@pytest.mark.parametrize("write", WRITES)
def test_the_tree_does_not_speak_for_what_the_code_writes(tmp_path, write):
    paths = "$old = __DIR__ . '/a/old.php'; $new = __DIR__ . '/b/new.php';"
    answers = "[is_file($new), glob(__DIR__ . '/b/*'), is_file(__DIR__ . '/c/other.php')]"
    assert evaluate(f"{paths} {write}; return {answers};", tmp_path) == [UNKNOWN, UNKNOWN, False]


def test_an_ini_file(tmp_path):
    (tmp_path / "limits.ini").write_text("[api]\nmax = 5\n")
    (tmp_path / ".env").write_text("KEY=secret\n")
    code = "return [parse_ini_file(__DIR__ . '/limits.ini', true), parse_ini_file(__DIR__ . '/.env')];"
    assert evaluate(code, tmp_path) == [{"api": {"max": "5"}}, UNKNOWN]


def test_every_listed_function_is_in_some_table():
    from tests.php.test_generated import BY_REFERENCE, SIGNATURES

    here = Path(__file__)
    sources = (here, here.with_name("examples.py"), here.parent.with_name("test_files.py"))
    called = re.findall(r"(\w+)\(", "".join(source.read_text(encoding="utf-8") for source in sources))
    listed = re.findall(r"\w+", " ".join([*SIGNATURES.values(), *BY_REFERENCE.values(), TRACED]))
    assert sorted(library.CATALOGUE.functions.keys() - {*called, *listed}) == []
