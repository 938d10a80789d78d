"""What holds for every rule's module, and for the folder that holds them."""

import ast
import os
import shutil
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

from tests.judge import need

catalogue, registry = (import_module(f"auditor.rules.{name}") for name in ("catalogue", "registry"))

ROOT = Path(__file__).parents[2]
FAMILIES = catalogue.families()

every_rule = pytest.mark.parametrize("rule", registry.all_rules(), ids=lambda rule: rule.id)


def source(rule):
    return Path(catalogue.source_file(rule.id, FAMILIES[rule.id])).read_text(encoding="utf-8")


def test_each_rule_has_exactly_one_test_file():
    expected = {f"{family}/test_{rule.replace('-', '_')}.py" for rule, family in FAMILIES.items()}
    present = {f"{path.parent.name}/{path.name}" for path in Path(__file__).parent.glob("*/test_*.py")}

    assert present == expected


@every_rule
def test_a_rule_that_reads_the_environment_says_so(rule):
    assert rule.per_environment or "site.environment" not in source(rule), "set PER_ENVIRONMENT = True"


@every_rule
def test_a_rule_declares_the_settings_that_it_reads(rule):
    lookups = (node for node in ast.walk(ast.parse(source(rule))) if isinstance(node, ast.Subscript))
    keys = (node.slice for node in lookups if getattr(node.value, "attr", None) == "settings")

    assert isinstance(rule.settings, tuple), "SETTINGS is a tuple; with one key it needs a comma"
    assert {key.value for key in keys if isinstance(key, ast.Constant)} <= set(rule.settings)


@every_rule
def test_findings_take_the_severity_that_the_manual_shows(rule):
    nodes = list(ast.walk(ast.parse(source(rule))))
    findings = [node for node in nodes if isinstance(node, ast.Call) and getattr(node.func, "id", None) == "Finding"]
    names = [node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)]

    assert all("severity" in [keyword.arg for keyword in call.keywords] for call in findings), "pass severity="
    assert "SEVERITY" in names, "pass severity=SEVERITY in the usual case"


def test_a_rule_that_imports_the_evaluator_fails_the_import_contracts(tmp_path):
    linter = shutil.which("lint-imports", path=Path(sys.executable).parent) or "lint-imports"
    need(linter)
    for folder in ("auditor", "rules"):
        shutil.copytree(ROOT / folder, tmp_path / folder, ignore=shutil.ignore_patterns("__pycache__", "templates"))
    shutil.copy(ROOT / "pyproject.toml", tmp_path)
    family = tmp_path / "rules" / "newcomer"
    family.mkdir()
    (family / "__init__.py").touch()
    (family / "peeking.py").write_text("import auditor.php.evaluation.machine\n")

    environment = os.environ | {"COLUMNS": "200"}
    done = subprocess.run([linter, "--no-cache"], cwd=tmp_path, env=environment, capture_output=True, encoding="utf-8")

    assert done.returncode == 1
    assert "rules.newcomer.peeking -> auditor.php.evaluation.machine" in done.stdout
