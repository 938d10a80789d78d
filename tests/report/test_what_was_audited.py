import json
import os
import subprocess

import pytest

from auditor.audit.rulebook import rule_ids
from auditor.report.formats import CHECK_FORMATS
from tests.report.conftest import CLASH

LOGIN = "Route::post('/login', fn () => Auth::attempt(request()->only('email', 'password')));"
DEBUGGED = {".env.production": "APP_ENV=production\nAPP_DEBUG=true\n", ".env.development": "APP_ENV=local\n"}
# Each hides the fault of DEBUGGED: the settings, the options, and what a report then says.
HIDING = {
    "settings": ('environments = [".env.development"]', [], "2 environments"),
    "option": ("", ["--environment", ".env.development"], "2 environments"),
    "env file": ("", ["--env-file", os.devnull], "in place of the repository"),
    "variable": ("", ["-e", "APP_DEBUG=false"], "set with -e"),
    "severity": ('[rules]\ndebug-enabled = "note"', [], "lowered by the settings"),
}


def settle(app, text):
    (app / "laraudit.toml").write_text(text)
    return app


def switched_off(*rules):
    return "[rules]\n" + "".join(f'{rule} = "off"\n' for rule in rules)


def statuses(report):
    return {each["id"]: each["status"] for each in report["families"]}


def git(app, *arguments):
    command = ["git", "-C", app, "-c", "user.name=a", "-c", "user.email=a@example.com", *arguments]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()


@pytest.fixture
def committed(clash):
    (clash / "config/extra.php").write_text("<?php return [];")
    git(clash, "init")
    git(clash, "add", ".")
    git(clash, "commit", "-m", "Start")
    return clash


@pytest.mark.parametrize("name", CHECK_FORMATS)
@pytest.mark.parametrize(
    ("settings", "words"),
    [(switched_off(*rule_ids()), "switched off"), ('exclude = ["routes"]', "excluded p")],
    ids=["off", "excluded"],
)
def test_no_format_reads_as_clean_over_what_was_left_out(laraudit, clash, name, settings, words):
    report = " ".join(laraudit("check", settle(clash, settings), "--format", name).stdout.split())

    assert words in report
    assert "No findings." not in report


@pytest.mark.parametrize("name", CHECK_FORMATS)
@pytest.mark.parametrize("way", HIDING)
def test_every_format_says_that_production_was_left_out_or_changed(laraudit, make_app, way, name):
    settings, options, words = HIDING[way]

    outcome = laraudit("check", settle(make_app(files=DEBUGGED), settings), "--format", name, *options)

    assert outcome.code == 0
    assert words in " ".join(outcome.stdout.split()) or name == "json"
    assert "No findings." not in outcome.stdout


def test_json_has_what_was_left_out_or_changed(check, make_app):
    app = settle(make_app(files=DEBUGGED), '[rules]\ndebug-enabled = "note"\nstacked-throttle = "note"')

    report = check(app, "--environment", ".env.production", "-e", "OTHER=hidden").json

    covered = report["apps"][0]["coverage"]
    assert (covered["environments_left_out"], covered["variables"]) == ([".env.development", "defaults"], ["OTHER"])
    assert covered["lowered"] == [{"rule": "debug-enabled", "usual": "error", "given": "note"}]
    assert set(statuses(report).values()) == {"partly"}


def test_leaving_out_only_the_defaults_hides_nothing(check, make_app):
    app = make_app(files={".env.development": "APP_ENV=local"})
    names = [each["name"] for each in check(app).json["apps"][0]["environments"] if each["name"] != "defaults"]

    assert check(settle(app, f"environments = {names}")).json["verdict"] == "No findings."


def test_the_verdict_says_what_was_left_out(check, clash):
    total = len(rule_ids())

    def verdict(settings):
        return check(settle(clash, settings)).json["verdict"]

    assert verdict(switched_off(*rule_ids())) == "Nothing was checked: every rule is switched off."
    assert verdict(switched_off("shared-throttle-counter")) == f"No findings from {total - 1} of {total} rules."
    assert verdict('exclude = ["routes"]') == (
        "No other findings outside the excluded paths. 1 finding in excluded paths."
    )


def test_a_family_is_clean_only_if_all_of_it_was_checked(check, clash, unreadable, make_app):
    off = switched_off("volatile-limiter-store", "per-node-limiter-store", "debug-enabled")

    found = statuses(check(settle(clash, off)).json)

    assert next(iter(found.items())) == ("counters", "faulty")
    assert (found["stores"], found["exposure"], found["proxies"]) == ("off", "partly", "clean")
    assert set(statuses(check(unreadable).json).values()) == {"partly"}
    assert set(statuses(check(settle(clash, 'exclude = ["routes"]')).json).values()) == {"partly"}
    assert set(statuses(check(make_app("Route::get('/a', function () {")).json).values()) == {"unread"}


def test_a_baselined_family_is_not_called_clean(check, clash, tmp_path):
    check(clash, "--write-baseline", tmp_path / "b.json")

    found = statuses(check(clash, "--baseline", tmp_path / "b.json").json)

    assert (found["counters"], found["proxies"]) == ("accepted", "clean")


def test_password_guessing_comes_above_a_shared_counter(check, make_app):
    report = check(settle(make_app(CLASH + LOGIN), '[rules]\nshared-throttle-counter = "error"')).json

    assert [each["rule"] for each in report["findings"]] == ["unthrottled-login", "shared-throttle-counter"]
    assert list(statuses(report))[:2] == ["limiters", "counters"]


@pytest.mark.parametrize("name", ["text", "markdown"])
def test_a_report_names_the_app_and_the_commit(laraudit, committed, name):
    manifest = json.loads((committed / "composer.json").read_text())
    (committed / "composer.json").write_text(json.dumps(manifest | {"name": "acme/shop"}))

    report = " ".join(laraudit("check", committed, "--format", name).stdout.replace("\\", "").split())

    assert "Audited acme/shop with all " in report
    assert f"at commit {git(committed, 'rev-parse', 'HEAD')[:7]} plus 1 changed file (composer.json)." in report


def test_the_commit_says_how_the_audited_files_differ(check, committed):
    head = git(committed, "rev-parse", "HEAD")
    routes = committed / "routes/web.php"
    routes.write_bytes(routes.read_bytes().replace(b"\n", b"\r\n"))
    (committed / "notes.txt").write_text("never read")
    assert check(committed).json["commit"] == {"id": head, "changed": [], "uncommitted": []}

    routes.write_text("<?php\n")
    (committed / "config/extra.php").unlink()
    (committed / ".env").write_text("APP_ENV=local\n")

    changed = ["config/extra.php", "routes/web.php"]
    assert check(committed).json["commit"] == {"id": head, "changed": changed, "uncommitted": [".env"]}
    assert check(committed, "--committed-only").json["commit"] == {"id": head, "changed": [], "uncommitted": []}


def test_there_is_no_commit_outside_git_or_before_the_first(check, clash):
    assert check(clash).json["commit"] is None
    git(clash, "init")
    assert check(clash).json["commit"] is None
