"""What each format makes of a review."""

import pytest

from auditor.findings.change_kinds import Kind
from tests.support.samples import CHECKOUT, CLASH, SHARED

NASTY = r"/<img src=x>|[a](b)\n::error::x\e[31m"


@pytest.fixture
def app(changing):
    made = changing(f"Route::get(\"{NASTY}\", fn () => 1)->middleware('auth');\n")
    return made.edit("->middleware('auth');\n", f";\n{CLASH}")


@pytest.mark.parametrize("name", ["text", "short", "markdown", "github"])
def test_each_has_the_weakening_and_the_finding_with_audited_text_as_text(app, name):
    outcome = app.run(format=name)

    assert outcome.code == 1
    assert all(words in outcome.stdout for words in ("ignore[lost-auth]", SHARED, "1 weakening"))
    assert "\x1b" not in outcome.stdout
    assert "\n::error::x" not in outcome.stdout


def test_markdown_makes_no_tag_link_or_cell(app):
    assert r"GET /\<img src=x\>\|\[a\](b)\\n" in app.run(format="markdown").stdout


def test_an_annotation_is_at_the_changed_line(app):
    assert app.run(format="github").stdout.startswith("::error file=routes/web.php,line=8,")


def test_a_report_does_not_overwrite_what_was_audited(app):
    assert app.run("-o", "routes/web.php").code == 2
    assert (app.folder / "routes/web.php").read_text().startswith("<?php")


def test_nothing_is_called_unchanged_over_a_blind_spot(changing):
    outcome = changing("Route::get('/a', fn () => 1)->middleware(app('x')->names());").run(format="short")

    assert "in what could be read. 1 blind spot, none new." in " ".join(outcome.stdout.split())


def test_the_manual_names_every_kind():
    page = (CHECKOUT / "docs/changes.md").read_text()

    assert [kind for kind in Kind if f"`{kind}`" not in page] == []
