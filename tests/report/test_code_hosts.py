import json
import re
import subprocess
from pathlib import Path

import jsonschema
import pytest

from auditor.report.formats import markdown, sarif
from tests.judge import need
from tests.support.apps import build_app
from tests.support.route_snippets import stack

SCHEMA = Path(__file__).parents[3] / "shared" / "sarif-schema-2.1.0.json"
CLASH = """\
<?php
/* é😀 */ Route::get('/users/{id}', 'A\\A')->middleware('throttle:30,1');
Route::get('/b', 'A\\B')->middleware('throttle:60,1');
"""


def commit(folder, *paths):
    need("git")
    for command in (
        ["init"],
        ["add", "-f", "--", *paths],
        ["-c", "user.name=t", "-c", "user.email=t@t", "commit", "-mt"],
    ):
        subprocess.run(["git", *command], cwd=folder, check=True, capture_output=True)


def run_of(laraudit, app):
    [run] = laraudit("check", app, "--format", "sarif").json["runs"]
    return run


def uri(location):
    return location["physicalLocation"]["artifactLocation"]["uri"]


@pytest.fixture
def nested(tmp_path):
    """An app in a subfolder of its repository."""
    app = build_app(tmp_path / "back end, é", CLASH)
    commit(tmp_path, ".")
    return app


@pytest.mark.skipif(not SCHEMA.exists(), reason="the OASIS schema is not beside the checkout")
def test_sarif_meets_the_schema(laraudit, showcase, unreadable, make_app):
    validator = jsonschema.Draft4Validator(json.loads(SCHEMA.read_text()))

    for app in (showcase, unreadable, make_app(), make_app("Route::get('/a', function () {")):
        assert list(validator.iter_errors(laraudit("check", app, "--format", "sarif").json)) == []


def test_sarif_rules_have_what_github_requires(laraudit, make_app):
    run = run_of(laraudit, make_app())

    assert run["results"] == []
    assert "automationDetails" not in run
    assert run["tool"]["driver"]["rules"]
    for rule in run["tool"]["driver"]["rules"]:
        assert 0 < len(rule["shortDescription"]["text"]) <= 1024
        assert 0 < len(rule["fullDescription"]["text"]) <= 1024
        assert "How to fix" in rule["help"]["text"]
        assert "## How to fix" in rule["help"]["markdown"]
        properties = rule["properties"]
        assert ("security" in properties["tags"]) == ("security-severity" in properties)
        assert re.fullmatch(r"\d+\.\d", properties.get("security-severity", "0.1"))


def test_no_note_has_a_security_severity(laraudit, make_app):
    login = "Route::post('/%s', fn () => Auth::attempt(request()->only('email', 'password')))"
    app = make_app(f"{login % 'login'}->name('login');\n{login % 'confirm'}->middleware('auth');", laravel="10.48.0")

    report = laraudit("check", app, "--format", "sarif").json

    [run] = report["runs"]
    rules = [run["tool"]["driver"]["rules"][each["ruleIndex"]] for each in run["results"]]
    assert [rule["id"] for rule in rules] == [each["ruleId"] for each in run["results"]]
    assert [
        (each["ruleId"], each["level"], rule["properties"].get("security-severity"))
        for each, rule in zip(run["results"], rules, strict=True)
    ] == [
        ("unthrottled-login", "warning", "7.5"),
        ("unthrottled-login/note", "note", None),
        ("unsupported-laravel", "note", None),
    ]
    assert not SCHEMA.exists() or jsonschema.Draft4Validator(json.loads(SCHEMA.read_text())).is_valid(report)


def test_a_sarif_result_has_what_github_requires(laraudit, nested):
    run = run_of(laraudit, nested)

    result = run["results"][0]
    assert run["tool"]["driver"]["rules"][result["ruleIndex"]]["id"] == result["ruleId"] == "shared-throttle-counter"
    assert run["columnKind"] == "utf16CodeUnits"
    assert result["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "back%20end%2C%20%C3%A9/routes/web.php"},
        "region": {"startLine": 2, "startColumn": 56, "endLine": 2, "endColumn": 71},
    }
    assert list(result["partialFingerprints"]) == ["laraudit/v1"]
    text = result["message"]["text"]
    assert "/users/{{id}}" in text
    assert "{" not in text.partition(". ")[0]
    linked = [int(number) for number in re.findall(r"(?<!\\)\]\((\d+)\)", text)]
    assert linked == [location["id"] for location in result["relatedLocations"]] != []


def test_sarif_has_one_result_for_a_rule_and_a_line(laraudit, make_app):
    app = make_app(stack("a", 30).rstrip() + stack("b", 60))

    [result] = run_of(laraudit, app)["results"]

    assert "the limit is 30 a minute" in result["message"]["text"]
    assert "the limit is 60 a minute" in result["message"]["text"]


def test_no_result_lies_in_an_uncommitted_file(laraudit, make_app):
    app = make_app(CLASH)
    commit(app, "bootstrap", "composer.json", "composer.lock")

    [result] = run_of(laraudit, app)["results"]

    assert [uri(location) for location in result["locations"] + result["relatedLocations"]] == ["bootstrap/app.php"]
    assert "routes/web.php, which is not committed" in result["message"]["text"]


def test_the_findings_of_an_uncommitted_app_are_notifications(laraudit, tmp_path):
    build_app(tmp_path / "shop")
    build_app(tmp_path / "draft", CLASH)
    commit(tmp_path, "shop")

    run = run_of(laraudit, tmp_path)

    notifications = run["invocations"][0]["toolExecutionNotifications"]
    assert run["results"] == []
    assert ["draft/routes/web.php" in each["message"]["text"] for each in notifications] == [True]
    assert not any("locations" in each for each in notifications)


def test_a_result_behind_a_link_has_the_real_path(laraudit, make_app):
    app = make_app(CLASH)
    (app / "routes").rename(app / "real")
    (app / "routes").symlink_to("real")
    commit(app, ".")

    assert {uri(result["locations"][0]) for result in run_of(laraudit, app)["results"]} == {"real/web.php"}


def test_sarif_stays_within_githubs_count_and_says_so(laraudit, crowded, monkeypatch):
    monkeypatch.setattr(sarif, "MAX_RESULTS", 3)

    run = run_of(laraudit, crowded(5, stacked=True))

    assert len(run["results"]) == 3
    assert "worst 3 of 5" in run["invocations"][0]["toolExecutionNotifications"][0]["message"]["text"]


def test_sarif_and_gitlab_list_blind_spots(laraudit, unreadable):
    [notification] = run_of(laraudit, unreadable)["invocations"][0]["toolExecutionNotifications"]
    [item] = laraudit("check", unreadable, "--format", "gitlab").json

    assert notification["locations"][0]["physicalLocation"]["region"]["startLine"] == 8
    assert (item["check_name"], item["severity"], item["location"]["lines"]) == ("blind-spot", "info", {"begin": 8})


def test_an_annotation_escapes_its_properties(laraudit, nested):
    lines = laraudit("check", nested, "--format", "github").stdout.splitlines()

    assert lines[0].startswith(
        "::warning file=back end%2C é/routes/web.php,line=2,endLine=2,col=56,endColumn=71,"
        "title=laraudit%3A shared-throttle-counter::GET /users/{id} allows 30 a minute"
    )
    assert "%0AFix: " in lines[0]
    assert "routes/web.php:3: change this to throttle:60,1," in lines[0]
    assert lines[1:] == ["laraudit: 1 warning."]


def test_gitlab_items_have_the_required_fields(laraudit, nested):
    items = laraudit("check", nested, "--format", "gitlab").json

    assert [(item["check_name"], item["severity"], item["location"]) for item in items] == [
        ("shared-throttle-counter", "major", {"path": "back end, é/routes/web.php", "lines": {"begin": 2}})
    ]
    assert items[0]["fingerprint"]
    assert "allows 30 a minute" in items[0]["description"]


def test_a_job_summary_that_would_be_too_large_says_what_it_leaves_out(laraudit, crowded, monkeypatch):
    monkeypatch.setattr(markdown, "TABLE_BYTES", 2000)

    summary = laraudit("check", crowded(20, stacked=True), "--format", "markdown").stdout

    shown = summary.count("| warning | stacked-throttle |")
    assert 0 < shown < 20
    assert f"\n{20 - shown} more do not fit" in summary
