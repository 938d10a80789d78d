import os

import pytest

from tests.support.apps import build_app
from tests.support.samples import CLASH, commit_all, snapshot


@pytest.mark.parametrize(
    "arguments",
    [
        "check --output composer.json",
        "check --fix --format html=routes/../routes/web.php",
        "check --write-baseline .env.example",
        "check --baseline baseline.json --output baseline.json",
        "check --write-baseline new.json --output new.json",
        "check --config mine.toml --output mine.toml",
        "routes --output composer.lock",
    ],
)
def test_nothing_is_written_over_a_file_that_the_run_uses(make_app, laraudit, arguments):
    app = make_app(CLASH, env="A=1", files={"mine.toml": ""})
    laraudit("check", "--write-baseline", "baseline.json", cwd=app)
    before = snapshot(app)

    outcome = laraudit(*arguments.split(), cwd=app)

    assert (outcome.code, snapshot(app)) == (2, before)
    assert "not overwritten" in outcome.stderr


def test_a_baseline_can_be_renewed_in_place(make_app, laraudit):
    app = make_app(CLASH)

    assert laraudit("check", "--write-baseline", "b.json", cwd=app).code == 0
    assert laraudit("check", "--baseline", "b.json", "--write-baseline", "b.json", cwd=app).code == 0


def test_a_link_in_the_repository_does_not_lead_a_report_out_of_it(make_app, laraudit, tmp_path):
    app, notes = make_app(CLASH), tmp_path / "notes.txt"
    notes.write_text("mine")
    (app / "report.html").symlink_to(notes)

    assert laraudit("check", "--output", "report.html", cwd=app).code == 2
    assert notes.read_text() == "mine"


def test_one_read_only_file_stops_the_whole_fix(make_app, laraudit, monkeypatch):
    first, second = CLASH.splitlines()
    app = make_app(first, api=second)
    before = snapshot(app)
    monkeypatch.setattr(os, "access", lambda path, mode: not path.endswith("web.php"))  # root may write anything

    outcome = laraudit("check", app, "--fix")

    assert (outcome.code, snapshot(app)) == (2, before)
    assert "routes/web.php: is read-only" in outcome.stderr


@pytest.mark.parametrize("file", ["build/x.json", "build/new/x.json", "inner/x.json", "gone/../build/x.json"])
@pytest.mark.parametrize(
    "command", ["check -o ", "check --write-baseline ", "check --format json=", "routes -o ", "probe not-a-url -o "]
)
def test_a_linked_folder_leads_no_write_out_of_the_tree(make_app, laraudit, tmp_path, command, file):
    app, outside = make_app(CLASH), tmp_path / "outside"
    outside.mkdir()
    (outside / "x.json").write_text("mine")
    (app / "build").symlink_to(outside)
    (app / "inner").symlink_to("build")

    outcome = laraudit(*(command + file).split(), cwd=app)

    assert (outcome.code, snapshot(outside)) == (2, {"x.json": b"mine"})
    assert "is a link that leaves the audited folder" in outcome.stderr


def test_links_of_the_repository_count_wherever_the_path_starts(tmp_path, laraudit):
    top, outside = commit_all(build_app(tmp_path / "top/backend", CLASH).parent), tmp_path / "outside"
    outside.mkdir()
    (top / "build").symlink_to(outside)
    (top / "own").symlink_to(".git")
    (tmp_path / "shortcut").symlink_to(top / "build")
    before = snapshot(tmp_path)

    for file in ("build/x.json", "../shortcut/x.json", "own/config"):
        assert laraudit("check", "backend", "-o", file, cwd=top).code == 2
    assert snapshot(tmp_path) == before


def test_links_that_stay_inside_and_the_users_own_are_followed(make_app, laraudit, tmp_path):
    app = make_app(CLASH)
    (app / "build").symlink_to("config")
    (tmp_path / "reports").mkdir()
    (tmp_path / "mine").symlink_to("reports")

    assert laraudit("check", "--format", "json=build/a.json", "--format", "text=../mine/b", cwd=app).code == 1
    assert (app / "config/a.json").exists()
    assert (tmp_path / "reports/b").exists()


def test_the_scaffold_writes_nothing_through_a_link(make_app, laraudit, tmp_path):
    app, outside = make_app(), tmp_path / "outside"
    outside.mkdir()
    (app / "app/Backpressure").symlink_to(outside)

    assert (laraudit("scaffold", "backpressure", app, "--force").code, snapshot(outside)) == (2, {})
