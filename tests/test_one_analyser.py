"""Only what code does decides a result: not its comments, spaces or messages, and not a shortcut of ours."""

import importlib
import random
import re
import shutil
from pathlib import Path

import pytest

from auditor.php.evaluation.files import Codebase
from tests.support.apps import build_app
from tests.support.idioms import IDIOMS, write_idiom
from tests.support.rewriting import outcome, rewrite_folder

FIXTURES = Path(__file__).parents[1] / "fixtures"
MANUALS = importlib.import_module("auditor.rules.manual").all_manuals()
SEED = 12

APPS = [
    *(("fixture", path.name) for path in sorted(FIXTURES.iterdir()) if path.is_dir()),
    *((heading, rule) for rule in MANUALS for heading in ("Bad example", "Good example")),
    *(("idiom", name) for name in random.Random(SEED).sample(sorted(IDIOMS), 60)),
]


@pytest.fixture(params=APPS, ids=" ".join)
def app(request, tmp_path):
    (kind, name), root = request.param, tmp_path / "app"
    if kind == "fixture":
        return shutil.copytree(FIXTURES / name, root)
    if kind == "idiom":
        return write_idiom(root, name)
    page = MANUALS[name]
    files = re.findall(r"^`([^`\n]+)`\n\n```\w*\n(.*?)^```$", page.sections[kind], re.DOTALL | re.MULTILINE)
    return build_app(root, laravel=page.example_release, files=dict(files))


def test_comments_spaces_and_messages_change_nothing(app):
    before = outcome(app)

    for seed in (SEED, SEED + 1):  # the second pass also removes the comments of the first
        rewrite_folder(app, seed)
        assert outcome(app) == before


def test_switching_every_shortcut_off_changes_nothing(app, monkeypatch):
    before = outcome(app)

    monkeypatch.setattr(Codebase, "shortcuts", False)

    assert outcome(app) == before
