"""Whatever the outline tells of a file is what a whole parse tells."""

from pathlib import Path

import pytest

from auditor.php.syntax.source_file import SourceFile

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
    "attribute": PLAIN.replace("final class", "#[Marked('a;b')]\nfinal class"),
    "braced namespace": PLAIN.replace("Http;", "Http {") + "}\n",
}
OUR_FILES = sorted(Path(__file__).parents[2].glob("fixtures/**/*.php"))


def differences(source):
    outline, parsed = SourceFile("a.php", source).outline, SourceFile("a.php", source)
    if (heading := outline.heading) is None:
        return []
    body = parsed.classes[heading.name.lower()]
    found = [] if heading == body.heading else [(heading, body.heading)]
    for name in outline.function_names:
        quick, whole = outline.method(name), body.members.methods.get(name)
        if quick is not None and (whole is None or (quick.at.end, quick.static) != (whole.at.end, whole.static)):
            found.append(name)
    return found + [name for name in body.members.methods if name not in outline.function_names]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_outline_agrees_with_a_whole_parse(layout):
    assert differences(LAYOUTS[layout].encode()) == []


def test_outline_agrees_on_our_fixtures():
    assert [path for path in OUR_FILES if differences(path.read_bytes())] == []


@pytest.mark.parametrize("layout", ["plain", "CRLF", "tabs"])
def test_a_plain_file_needs_no_whole_parse(layout):
    outline = SourceFile("a.php", LAYOUTS[layout].encode()).outline

    assert outline.heading.traits == ("Vendor\\Concerns\\Logs", "App\\Http\\Local")
    assert outline.method("limit").static
