"""Whatever the outline tells of a file is what a whole parse tells."""

import random
from pathlib import Path

import pytest

from auditor.php.syntax.source_file import SourceFile
from tests.php.respelling import respelt
from tests.php.running import SEED

PLAIN = """<?php

declare(strict_types=1);

namespace App\\Http;

use Vendor\\{Base, Contract as Promise};
use Vendor\\Concerns\\Logs; // use Nothing;

/** We use this; function gone() is no more. */
final class Controller extends Base implements Promise, \\Countable
{
    use Logs, Local;

    public function __construct()
    {
        $this->middleware(function ($request) use ($next) {
            return '}';
        });
    }

    protected static function limit(): int
    {
        return 5;
    }
}
"""
BODY = "    use Logs, Local;\n"
LAYOUTS = {
    "plain": PLAIN,
    "CRLF": PLAIN.replace("\n", "\r\n"),
    "tabs": PLAIN.replace("    ", "\t"),
    "no indent": PLAIN.replace("    ", ""),
    "upper case": PLAIN.replace("use ", "USE ").replace("extends", "EXTENDS").replace("function", "FUNCTION"),
    "one-line method": PLAIN.replace(
        "int\n    {\n        return 5;\n    }", "int { return 5; }\n    function b()\n    {\n    }"
    ),
    "modifier on its own line": PLAIN.replace("static function", "static\n    function"),
    "abstract method": PLAIN.replace(BODY, BODY + "    abstract function first();\n"),
    "method in a comment": PLAIN.replace(BODY, BODY + "    /*\n    public function old()\n    {\n    }\n    */\n"),
    "method in a heredoc": PLAIN.replace("return 5;", "return <<<A\n    function stub()\n    {\n    }\n    use X;\nA;"),
    "trait in a comment": PLAIN.replace(BODY, "    /*\n    use Old;\n    */\n    // use Older;\n"),
    "trait after a glob": PLAIN.replace(BODY, "    const ALL = 'api/*';\n" + BODY),
    "comment after a glob": PLAIN.replace(BODY, "    const ALL = '*/*';\n" + BODY),
    "trait beside the brace": PLAIN.replace("{\n" + BODY, "{ use Logs;\n"),
    "trait with a comment": PLAIN.replace(BODY, "    use Logs, // why\n        Local;\n"),
    "trait after a comment": PLAIN.replace(BODY, "    /* why */ use Logs;\n"),
    "trait with rules": PLAIN.replace(BODY, "    use Logs { log as note; }\n"),
    "trait with an accent": PLAIN.replace("Local;", "Café;"),
    "anonymous class": PLAIN.replace(
        "return 5;", "return new class {\n    use Inner;\n    function inner()\n    {\n    }\n};"
    ),
    "second class": PLAIN + "\nfinal class Second\n{\n    use Other;\n    function second()\n    {\n    }\n}\n",
    "quotes in an interpolation": PLAIN.replace("return 5;", """return "{$a["}"]} {$a['}']} ${b} \\{$c";"""),
    "a comment that ends PHP": PLAIN.replace("return 5;", "// ?> } function a() { <?php\n"),
    "a comment that ends at a return": PLAIN.replace(BODY, "// why\ruse Logs;\n"),
    "a property hook": PLAIN.replace(BODY, "public $a { get => 1; }\n"),
    "a name with an accent": PLAIN.replace("limit", "limité"),
    "nested attributes": PLAIN.replace("    protected static", "#[A(b: [[1], ']'])] #[C]\n protected static"),
    "attribute": PLAIN.replace("final class", "#[Marked('a;b')]\nfinal class"),
    "braced namespace": PLAIN.replace("Http;", "Http {") + "}\n",
}
OUR_FILES = sorted(Path(__file__).parents[2].glob("fixtures/**/*.php"))


def differences(source):
    outline, parsed = SourceFile("a.php", source).outline.only_class, SourceFile("a.php", source)
    if outline is None:
        return []
    (body,) = parsed.classes.values()
    found = [] if outline.heading == body.heading else [(outline.heading, body.heading)]
    quick = {name: outline.methods.get(name, outline.names).at for name in outline.methods.places}
    found += quick.items() ^ {name: method.at for name, method in body.members.methods.items()}.items()
    values = [*body.members.constants, *(f"${name}" for name in body.members.properties)]
    return found + [name for name in values if name.encode() not in outline.declarations]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_outline_agrees_with_a_whole_parse(layout):
    assert differences(LAYOUTS[layout].encode()) == []


@pytest.mark.parametrize(("item", "outlined"), [(b"'a-long-list.example',", True), (b"1,1,1,1,1,1,1,", False)])
def test_a_large_class_is_outlined_unless_the_parser_would_refuse_it(item, outlined):
    source = b"<?php class A { const LIST = [%s]; }" % (item * 80_000)

    assert (SourceFile("a.php", source).outline.only_class is not None) is outlined


def test_outline_agrees_on_our_fixtures():
    assert [path for path in OUR_FILES if differences(path.read_bytes())] == []


@pytest.mark.parametrize(
    "layout", ["plain", "CRLF", "tabs", "upper case", "method in a heredoc", "anonymous class", "nested attributes"]
)
def test_a_plain_file_needs_no_whole_parse(layout):
    outline = SourceFile("a.php", LAYOUTS[layout].encode()).outline.only_class

    assert outline.heading.traits == ("Vendor\\Concerns\\Logs", "App\\Http\\Local")
    assert outline.methods.get("limit", outline.names).static


@pytest.mark.parametrize("layout", LAYOUTS)
def test_outline_agrees_whatever_stands_between_the_tokens(layout):
    dice = random.Random(SEED)
    for _ in range(10):
        source = respelt(LAYOUTS[layout].encode(), dice)
        assert differences(source) == [], source.decode()
