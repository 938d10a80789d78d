"""The top of the page: what was audited, and how it came out."""

import re
from pathlib import Path

import pytest

from auditor.audit.rulebook import rule_ids
from tests.report.conftest import CLASH
from tests.report.test_what_was_audited import DEBUGGED, HIDING, LOGIN, git, switched_off
from tests.support.apps import build_app, write_files


def families(page):
    return {
        each.locator("b").inner_text(): (each.get_attribute("class"), each.locator("span").inner_text())
        for each in page.locator(".families li").all()
    }


def test_only_a_fully_read_app_gets_a_green_verdict(view, make_app, unreadable):
    assert view(make_app()).locator("#verdict.good").count() == 1
    page = view(unreadable)
    assert page.locator("#verdict.good").count() == 0
    assert page.locator("#blind-spots figcaption code").all_inner_texts() == ["routes/web.php:8"]


@pytest.mark.parametrize(
    ("settings", "headline"),
    [
        (switched_off(*rule_ids()), "No rule ran"),
        (switched_off("shared-throttle-counter"), f"No fault found, but only {len(rule_ids()) - 1} of"),
        ("exclude = ['routes']", "No fault found, but part of the app was left out"),
    ],
    ids=["every rule", "one rule", "a path"],
)
def test_a_fault_that_is_left_out_gives_no_green(view, make_app, settings, headline):
    page = view(make_app(CLASH, files={"laraudit.toml": settings}))

    assert page.locator("#verdict h2").inner_text().startswith(headline)
    assert page.locator("#verdict.good").count() == 0
    assert families(page)["Throttles and their counters"][0] != "good"
    assert page.locator(".checked b").count() == settings.count('"off"')


@pytest.mark.parametrize("way", HIDING)
def test_production_that_is_left_out_or_changed_gives_no_green(view, make_app, way):
    settings, options, words = HIDING[way]

    page = view(make_app(files=DEBUGGED | {"laraudit.toml": settings}), *options)

    assert page.locator("#verdict.warning h2").inner_text().startswith("No fault found, but")
    assert words in page.locator("#verdict").inner_text()
    assert families(page)["Exposure"][0] != "good"


def test_a_note_that_blocks_is_a_problem(view, make_app):
    page = view(make_app(laravel="10.48.0"), "--fail-on", "note")

    assert page.locator("#verdict.note h2").inner_text() == "1 problem to fix"
    assert page.locator(".families .note i").all_inner_texts() == ["!"]


def test_each_environment_of_several_apps_names_its_app(view, tmp_path):
    for name in ("blog", "shop"):
        build_app(tmp_path / "all" / name, CLASH)

    page = view(tmp_path / "all")

    assert page.locator("#environments ~ p:has(+ ul)").all_inner_texts() == ["blog", "shop"]
    page.locator("#findings").get_by_label("Environment").select_option(label="defaults of shop (1)")
    assert page.locator(".finding:visible > summary > code").all_inner_texts() == ["shop/routes/web.php:8"]


def test_a_command_in_advice_is_code(view, make_app):
    page = view(make_app(files={".env.production": "APP_KEY=short"}))

    assert "php artisan key:generate --show" in page.locator(".first code").all_inner_texts()
    assert "`" not in page.locator("main").text_content()


def test_an_incomplete_audit_shows_no_family_as_checked(view, make_app):
    page = view(make_app(files={"routes/web.php": "<?php Route::get("}))

    assert page.locator("#verdict.error h2").inner_text() == "Part of the app could not be audited"
    assert page.locator("#verdict .answer code").inner_text() == "routes/web.php:1"
    assert {tone for tone, _ in families(page).values()} == {"neutral"}


def test_guessable_passwords_come_above_a_shared_counter_and_clean_families_show(view, make_app):
    page = view(make_app(CLASH + LOGIN))

    found = families(page)

    assert list(found)[:2] == ["Named limiters and logins", "Throttles and their counters"]
    assert found["Sessions"] == ("good", "No fault")
    assert page.locator(".group header a[href^='#rule']").all_inner_texts() == [
        "unthrottled-login",
        "shared-throttle-counter",
    ]


def test_it_names_the_app_the_commit_and_the_environments(view, make_app):
    app = make_app(files={"composer.json": '{"name": "acme/shop", "require": {"laravel/framework": "12.67.0"}}'})
    for command in (["init"], ["add", "."], ["commit", "-m", "Start"]):
        git(app, *command)
    commit = git(app, "rev-parse", "HEAD")
    write_files(app, {".env.production": "APP_ENV=production"})

    page = view(app)

    assert page.locator("h1").inner_text() == "acme/shop"
    assert page.locator(".facts dd").all_inner_texts() == [
        f"{commit[:7]} plus 1 uncommitted file (.env.production)",
        "Laravel 12.67.0, 0 routes (0 throttled), 2 environments",
        f"all {len(rule_ids())} ran",
    ]
    assert commit in page.locator("#coverage").inner_text()
    assert page.locator("#environments + ul li").first.inner_text() == ".env.production: deployed, by name"


def test_what_is_not_looked_for_is_as_the_docs_have_it(view, make_app):
    docs = (Path(__file__).parents[3] / "docs" / "accuracy.md").read_text()
    section = docs.partition("## What is not looked for")[2].partition("\n## ")[0]
    listed = [" ".join(item.replace("`", "").split()) for item in re.split(r"\n- ", section)[1:]]

    assert listed
    assert view(make_app()).locator("#not-looked-for li").all_inner_texts()[1:] == listed
