"""Damaged PHP never crashes the evaluator or the audit. LARAUDIT_ROUNDS makes a run longer."""

import os
import random
import re
import shutil
from pathlib import Path

from tests.php.running import SEED, Run
from tests.php.test_language import CONSTRUCTS
from tests.php.test_unknowns import CASES, GIVEN

ROUNDS = int(os.environ.get("LARAUDIT_ROUNDS", "150"))
FIXTURES = Path(__file__).parents[2] / "fixtures"
TOKEN = re.compile(rb"'[^'\n]*'|\$?[\w\\]+|->|::|=>|\s+|.", re.DOTALL)
VALUES = [
    *(b"null", b"true", b"0", b"-1", b"1.5", b"1e999", b"09", b"''", b"'*'", b"[]", b"[[1]]", b"['a' => null]"),
    *(b"mystery()", b"[...mystery()]", b'"a{$x->b}"', b"(mystery() ? 'a' : [])", b"new stdClass", b"(fn () => 1)"),
]
PUNCTUATION = [b"(", b")", b"{", b"}", b"[", b"]", b",", b";", b"&", b"...", b"'", b'"', b"/*", b"?>", b"\xff", b"$"]


def mutated(rng, source):
    """Half of the changes keep the syntax valid, so that they get past the parser."""
    tokens = TOKEN.findall(source)
    for _ in range(rng.randint(1, 3)):
        index, kind = rng.randrange(len(tokens)), rng.randrange(10)
        values = [i for i, token in enumerate(tokens) if token[:1] in b"'$0123456789"] or [index]
        if kind < 5:
            tokens[rng.choice(values)] = rng.choice(VALUES)
        elif kind < 7:
            tokens[index] = rng.choice(tokens)
        elif kind == 7:
            tokens[index] += rng.choice(PUNCTUATION)
        else:
            tokens[index : index + rng.choice([1, 2, 5, len(tokens)])] = [b""]
    return b"".join(tokens)


def test_mutated_scripts():
    rng = random.Random(SEED)
    scripts = [code for code, _ in CONSTRUCTS.values()] + [GIVEN + code for code, _ in CASES.values()]
    sources = (b"<?php " + mutated(rng, rng.choice(scripts).encode()) for _ in range(ROUNDS * 10))

    assert [source for source in sources if "laraudit failed" in str(Run(source).problems)] == []


def test_mutated_fixtures(laraudit, tmp_path):
    rng = random.Random(SEED)
    copy = Path(shutil.copytree(FIXTURES, tmp_path / "fixtures"))
    apps = sorted(path.parents[1] for path in copy.glob("**/bootstrap/app.php"))
    crashes = []
    for _ in range(ROUNDS):
        app = rng.choice(apps)
        file = rng.choice(sorted(app.glob("**/*.php")))
        original = file.read_bytes()
        file.write_bytes(damaged := mutated(rng, original))
        outcome = laraudit("check", app, "--format", "json")
        if re.search("laraudit failed|internal error", outcome.stdout + outcome.stderr):
            crashes.append((file.relative_to(copy), damaged))
        file.write_bytes(original)

    assert crashes == []
