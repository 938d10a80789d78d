import os

import pytest

from tests.support.samples import CLASH, snapshot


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
