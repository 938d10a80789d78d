"""How code is found and loaded, and that a file which cannot be read never passes as empty."""

import json
import random

import pytest

from auditor.php.evaluation.files import Codebase
from tests.php.respelling import respelt
from tests.php.running import SEED, UNKNOWN, Run, evaluate, readable

VIEW = "\\Illuminate\\Support\\Facades\\Route::view"
ROUTE = f"{VIEW}('a', 'v');"
UNREAD = {
    "ionCube": "<?php //004fb\nif(function_exists('_il_exec')){return _il_exec();}echo('No');exit(199);\n?>\nHR+cPx",
    "newer ionCube": "<?php //ICB0 81:0 ?><?php\nif(extension_loaded('ionCube Loader')){die('Bad');}exit(9);\n?>\nHR+c",
    "SourceGuardian": "<?php if(!function_exists('sg_load')){die('No loader');}return sg_load('12ABCD');",
    "Zend Guard": b"<?php @Zend;\n4123;\nprint 'No loader'; exit(); __halt_compiler();\n?>\n2004 \0\xff(<? }",
    "Swoole": "<?php extension_loaded('swoole_loader') or die('No loader');?>\nSWOOLEC1",
    "packed": "<?php eval(gzinflate(base64_decode('S0ktSy0qBgA=')));",
    "no open tag": ROUTE.encode(),
    "a space in the tag": f"< ?php {ROUTE}".encode(),
    "UTF-16": f"<?php {ROUTE}".encode("utf-16"),
    "UTF-16 with no mark": f"<?php {ROUTE}".encode("utf-16-le"),
    "a conflict in an action": "<?php Route::get('a', function () {\n<<<<<<< HEAD\n1;\n=======\n2;\n>>>>>>> b\n});",
}
PROVIDER = "app/Providers/AppServiceProvider.php"


@pytest.mark.parametrize("path", ["routes/web.php", PROVIDER])
@pytest.mark.parametrize("kind", UNREAD)
def test_a_start_up_file_that_cannot_be_read_is_fatal(audit, kind, path):
    assert path in [spot.at.file for spot in audit(files={path: UNREAD[kind]}).blind_spots if spot.fatal]


def test_a_merge_conflict_is_named_as_the_cause(audit):
    spots = audit(files={"routes/web.php": UNREAD["a conflict in an action"]}).blind_spots

    assert {"merge conflict" in spot.reason for spot in spots if spot.fatal} == {True}


@pytest.mark.parametrize("text", [b"", b"\n", b"<?php", b"<?php // none ?>\n", b"<?php ?> stray"])
def test_an_empty_route_file_is_empty(audit, text):
    assert not audit(files={"routes/web.php": text}).blind_spots


@pytest.mark.parametrize("text", ["", "<?php namespace App; class B {}", "<?php namespace Other; class A {}"])
def test_a_class_file_without_its_class_is_reported(audit, text):
    (spot,) = audit("App\\A::declare();", files={"app/A.php": text}).blind_spots

    assert (spot.at.file, spot.fatal) == ("app/A.php", True)


@pytest.mark.parametrize("source", [b"<? return 1;", b"<?php $a = 1; ?><? return $a;"])
def test_a_short_open_tag_depends_on_the_server(source, tmp_path):
    (tmp_path / "a.php").write_bytes(source)
    run = Run("return require 'a.php';", tmp_path)

    assert (run.value, len(run.problems)) == (1, 1)
    assert "short_open_tag" in run.problems[0]


def test_nothing_after_halt_compiler_is_code():
    assert evaluate("/* __halt_compiler(); */ $a = '; __halt_compiler();'; __HALT_COMPILER(); return 2; }{ \0") == 1


def test_eval_runs_known_code_in_place():
    run = Run("$a = 'x'; $b = eval(base64_decode('JGEgLj0gJ3knOyByZXR1cm4gJ3onOw==')); return [$a, $b];")

    assert (readable(run.value), run.problems) == (["xy", "z"], [])
    assert run.text(run.value.get(1).origin[0]).startswith("eval(")


def test_eval_of_unknown_code_may_change_any_variable():
    run = Run("function f() { $a = 1; eval(mystery()); return $a; } return f();")

    assert readable(run.value) == {1, UNKNOWN}
    assert [problem.fatal for problem in run.vm.problems.values()] == [False]


def composer(**autoload):
    autoload["psr-4"] = {"App\\": "app/"}
    return {"composer.json": json.dumps({"require": {"laravel/framework": "^12.0"}, "autoload": autoload})}


NAMED = "class Named { const A = 'a'; static $b = 'b'; static function uri() { return self::A . self::$b; } }"
HELPER = "function uri() { return 'ab'; }"
WRONG = HELPER.replace("ab", "wrong")
# Each makes the expression give "ab".
LOADED = {
    "a class that a helper requires": (
        "Named::uri()",
        composer(files=["lib/x.php"]) | {"lib/x.php": "require __DIR__ . '/y.php';", "lib/y.php": NAMED},
    ),
    "a class in a file of another name": (
        "Lib\\Named::uri()",
        composer(classmap=["lib"]) | {"lib/All.inc": f"namespace Lib; {NAMED}", "lib/Named.php": NAMED},
    ),
    "a guarded helper": (
        "uri()",
        composer(files=["x.php"]) | {"x.php": f"if (!function_exists('uri')) {{ {HELPER} }}"},
    ),
    "a helper that a condition picks": (
        "uri()",
        composer(files=["x.php"]) | {"x.php": f"if (false) {{ {WRONG} }} else {{ {HELPER} }}"},
    ),
    "a helper behind another's guard": (
        "uri()",
        composer(files=["x.php", "y.php"]) | {"x.php": f"if (!function_exists('trim')) {{ {WRONG} }}", "y.php": HELPER},
    ),
    "a helper file's own code": (
        "uri()",
        composer(files=["x.php"])
        | {
            "x.php": "use Lib\\Named as N; function uri() { return N::uri() . E; } const E = ''; require 'y.php';",
            "y.php": f"namespace Lib; {NAMED}",
        },
    ),
    "an autoloader": (
        "class_exists('Named') ? Named::uri() : 'none'",
        composer(files=["x.php"])
        | {
            "x.php": "class_exists('Named'); spl_autoload_register(fn ($c) => $c == 'Named' && require 'y.php');",
            "y.php": NAMED,
        },
    ),
    "a class that a condition picks": (
        "App\\Named::uri()",
        {"app/Named.php": f"namespace App; if (true) {{ {NAMED} }} else {{ class Named {{}} }}"},
    ),
    "code beside a class": (
        "App\\A::uri()",
        {"app/A.php": f"namespace App; require 'y.php'; class A {{ static {HELPER.replace(repr('ab'), 'uri()')} }}"}
        | {"app/y.php": HELPER},
    ),
    "a trait": (
        "App\\Named::uri()",
        {
            "app/Named.php": "namespace App; use App\\{T as U}; final class Named { use U; const A = 'a'; }",
            "app/T.php": "namespace App; trait T { static $b='b'; static function uri() { return self::A.self::$b; } }",
        },
    ),
}


@pytest.mark.parametrize("shortcuts", [True, False])
@pytest.mark.parametrize("name", LOADED)
def test_code_is_found_however_it_is_spelt(audit, monkeypatch, name, shortcuts):
    monkeypatch.setattr(Codebase, "shortcuts", shortcuts)
    expression, files = LOADED[name]
    dice = random.Random(SEED)
    sources = {path: f"<?php {code}".encode() for path, code in files.items() if path != "composer.json"}
    for _ in range(4):
        report = audit(f"{VIEW}({expression}, 'v');", files=files | sources)

        assert (report.uris, list(report.blind_spots)) == (["ab"], []), sources
        sources = {path: respelt(f"<?php {files[path]}".encode(), dice) for path in sources}
