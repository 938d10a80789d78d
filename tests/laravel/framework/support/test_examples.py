"""Laravel's helpers, one example at a time."""

import re
from pathlib import Path

import pytest

from auditor.laravel.framework import support
from auditor.laravel.framework.support import collection, queries, transforms
from auditor.php.library.lifting import native_methods
from tests.judge import run_php
from tests.laravel.framework.support.examples import AS_IN_LARAVEL, LEGACY, RIGHT_OR_UNKNOWN, STATED, USES
from tests.laravel.framework.support.test_edges import FOR_TEXT, POOLS, SUPPORT, calls
from tests.php.library.edges import script, silently_wrong
from tests.php.running import UNKNOWN, disagreements, evaluate, ours

FILES = r"""
    $f = new Illuminate\Filesystem\Filesystem; $d = __DIR__ . '/data'; $p = "$d/a.php";
    $found = Symfony\Component\Finder\Finder::create()->in($d)->name('*.json'); $one = $f->files($d)[1];
    $result = json_encode([
        $f->basename($p), $f->dirname('/a/b'), $f->extension($p), $f->get($p), $f->getRequire($p), $f->isFile($p),
        $f->isReadable($p), count($f->glob("$d/*")), $f->requireOnce("$d/c.php"), count($found),
        count(iterator_to_array($found->getIterator())), $one->getRelativePathname(), $one->getContents(),
        $one->getFilenameWithoutExtension(), rescue(fn () => $f->get("$d/no.php"), 'thrown', false),
    ]);
"""
FILE_WRITES = """
    append($p) cleanDirectory($d) copy(0,$p) copyDirectory(0,$d) delete([$p]) deleteDirectory($d) link(0,$p) move(0,$p)
    ensureDirectoryExists($d) makeDirectory($d) moveDirectory($d,0) prepend($p) put($p) replace($p)
    replaceInFile(0,0,$p)
"""


def test_results_are_those_of_laravel():
    assert disagreements([USES + code for code in AS_IN_LARAVEL], laravel=True) == []


def test_what_is_not_modelled_is_unknown():
    assert silently_wrong([USES + code for code in RIGHT_OR_UNKNOWN], laravel=True, secret="'a'") == []


@pytest.mark.parametrize(("code", "expected"), STATED.items())
def test_helpers_of_later_releases(code, expected):
    assert evaluate(f"{USES} return {code};") == expected


def test_a_legacy_function_is_the_method_that_replaced_it():
    pairs = [entry.split(":", 1) for entry in LEGACY.split()]
    for owner, pools in (("Arr", POOLS), ("Str", POOLS | FOR_TEXT)):
        functions = {method.rpartition(":")[2]: function for function, method in pairs if method.startswith(owner)}
        for name, given in calls(SUPPORT + owner, functions, pools):
            assert ours(script(functions[name], given)) == ours(script(f"{SUPPORT}{owner}::{name}", given))


def test_files(tmp_path):
    (tmp_path / "data").mkdir()
    for name, text in {"a.php": "<?php return 1;", "b.json": '{"a": 2}', "c.php": "<?php return 3;"}.items():
        (tmp_path / "data" / name).write_text(text)
    (tmp_path / "real.php").write_text(f"<?php {FILES} echo $result;")

    expected = run_php(tmp_path / "real.php", laravel=True)

    assert evaluate(f'{FILES} return [$result, $f->json("$d/b.json")];', tmp_path) == [expected, {"a": 2}]


@pytest.mark.parametrize("write", FILE_WRITES.split())
def test_a_file_that_the_code_writes_is_unknown(tmp_path, write):
    start = r"$f = new Illuminate\Filesystem\Filesystem; $d = __DIR__ . '/data'; $p = $d . '/a.php';"
    assert evaluate(f"{start} $before = $f->exists($p); $f->{write}; return [$before, $f->exists($p)];", tmp_path) == [
        False,
        UNKNOWN,
    ]


def test_every_listed_function_and_method_is_in_some_table():
    here = Path(__file__)
    sources = [*here.parent.glob("*.py"), here.parents[3] / "php" / "test_files.py"]
    text = "".join(source.read_text(encoding="utf-8") for source in sources if source.name != "test_edges.py")
    names = {name.rpartition("\\")[2] for name in support.CATALOGUE.functions}
    names |= {method for name in support.CATALOGUE.classes for method in support.model(name).METHODS}
    names |= {*native_methods(vars(queries) | vars(transforms)), *collection._CHANGES, *collection._TAKINGS}
    mentioned = set(re.findall(r"\w+", text.lower()))
    assert sorted(name for name in names - mentioned if not name.startswith("__")) == []
