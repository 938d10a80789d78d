"""What holds for every rule's manual page. `python -m tests.rules.test_manuals` writes docs/rules.md."""

import importlib
import re
import subprocess
import sys
from pathlib import Path

import pytest

catalogue, manual = (importlib.import_module(f"auditor.rules.{name}") for name in ("catalogue", "manual"))
MANUALS = manual.all_manuals()
DOCS = Path(__file__).parents[2] / "docs" / "rules.md"
INTRODUCTION = """\
# Rules

An error is a proven bypass, outage or crash. A warning is a fault under stated, likely conditions. A note is advice,
and does not fail a run by default. The table gives each rule's usual severity; its page says when that differs.
`laraudit explain RULE` shows the same page in a terminal.

<!-- Generated from the rules' docstrings by `python -m tests.rules.test_manuals`. -->
"""

every_page = pytest.mark.parametrize("page", MANUALS.values(), ids=MANUALS)


def rules_page():
    table = ["| Rule | Family | Severity | Finds |", "|---|---|---|---|"]
    table += [f"| [`{m.id}`](#{m.id}) | {m.family_name} | {m.severity} | {m.title} |" for m in MANUALS.values()]
    parts = [INTRODUCTION.rstrip(), "\n".join(table)]
    for page in MANUALS.values():
        parts += [f"## {page.id}", f"{page.title}. The examples are for Laravel {page.example_release}."]
        parts += [f"### {heading}\n\n{text}" for heading, text in page.sections.items()]
    return "\n\n".join(parts) + "\n"


def audit_example(audit, page, heading):
    files = dict(re.findall(r"^`([^`\n]+)`\n\n```\w*\n(.*?)^```$", page.sections[heading], re.DOTALL | re.MULTILINE))
    assert files, "an example is a file name in backticks, an empty line and a fenced block"
    report = audit(laravel=page.example_release, files=files)
    assert not report.blind_spots
    return report


@every_page
def test_page_is_complete(page):
    assert tuple(page.sections) == manual.SECTIONS
    assert all(page.sections.values())
    assert "\n" not in page.title
    assert page.severity == str(importlib.import_module(catalogue.module_name(page.id, page.family)).SEVERITY)
    assert (page.security_severity is not None) == ("security" in page.tags)
    assert page.security_severity is None or 0 < page.security_severity <= 10


@every_page
def test_page_is_the_docstring(page):
    """It is read from the source as it stands, so a backslash needs a raw string."""
    assert page.body in importlib.import_module(catalogue.module_name(page.id, page.family)).__doc__


@every_page
def test_bad_example_fires(audit, page):
    assert audit_example(audit, page, "Bad example").of(page.id)


@every_page
def test_good_example_has_no_finding(audit, page):
    assert audit_example(audit, page, "Good example").summary == []


def test_reading_pages_imports_no_rule_and_no_model():
    code = "import sys, auditor.rules.manual as m; m.all_manuals(); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()

    assert {name for name in modules if name.startswith(("auditor.", "msgspec"))} == {
        "auditor.rules",
        "auditor.rules.catalogue",
        "auditor.rules.manual",
    }


def test_unknown_rule_has_no_page():
    assert manual.manual("../catalogue") is None


def test_docs_are_current():
    assert DOCS.read_text(encoding="utf-8") == rules_page(), "run: python -m tests.rules.test_manuals"


if __name__ == "__main__":
    from tests.audit import test_schema

    test_schema.write()
    DOCS.write_text(rules_page(), encoding="utf-8", newline="\n")
