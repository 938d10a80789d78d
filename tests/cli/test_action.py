"""The composite action: its schema, and its shell steps run as a runner would run them."""

import json
import os
import re
import shlex
import subprocess
import sys

import pytest
import yaml

from tests.judge import need
from tests.support.apps import build_app
from tests.support.command import COMMAND
from tests.support.samples import CHECKOUT, CLASH, NO_CLASH, SHARED, commit_all, documented, git

ACTION = yaml.safe_load((CHECKOUT / "action.yml").read_text())
STEPS = {step["id"]: step for step in ACTION["runs"]["steps"]}


class Job:
    def __init__(self, workspace, temporary, known, inputs=None):
        need("bash")
        self.workspace, self.temporary = workspace, temporary
        self.known = known | {f"inputs.{name}": spec["default"] for name, spec in ACTION["inputs"].items()}
        self.known |= {f"inputs.{name}": value for name, value in (inputs or {}).items()}

    def expand(self, text):
        return re.sub(r"\$\{\{ (\S+) \}\}", lambda found: self.known.get(found[1], ""), text)

    def run(self, name, **more):
        outputs = self.temporary / f"{name}.outputs"
        outputs.touch()
        variables = {key: self.expand(value) for key, value in STEPS[name]["env"].items()} | {
            "RUNNER_TEMP": str(self.temporary),
            "GITHUB_OUTPUT": str(outputs),
            "GITHUB_STEP_SUMMARY": str(self.temporary / "summary.md"),
        }
        shell = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", STEPS[name]["run"]]
        done = subprocess.run(
            shell, cwd=self.workspace, env=os.environ | variables | more, capture_output=True, text=True
        )
        for key, _, value in (line.partition("=") for line in outputs.read_text().splitlines()):
            self.known[f"steps.{name}.outputs.{key}"] = value
        return done

    def finish(self):
        """The log, the uploaded SARIF if any, the summary, and the job's exit code."""
        log = ""
        if any(key.startswith("github.event.") for key in self.known) and self.known["inputs.changes"] != "false":
            compared = self.run("changes", GITHUB_SERVER_URL="file://")
            assert compared.returncode == 0, compared.stderr
            log = compared.stdout
        audit = self.run("audit")
        assert audit.returncode == 0, audit.stderr
        output, wanted = re.fullmatch(r"(\S+) == '(\w+)'", STEPS["upload"]["if"]).groups()
        uploaded = None
        if self.known.get(output) == wanted:
            with open(self.expand(STEPS["upload"]["with"]["sarif_file"]), "rb") as file:
                uploaded = json.load(file)["runs"][0]["results"]
        return log + audit.stdout, uploaded, (self.temporary / "summary.md").read_text(), self.run("verdict").returncode


@pytest.fixture(scope="module")
def installed(tmp_path_factory, published, offline_pip):
    workspace = tmp_path_factory.mktemp("workspace")
    for shadow in ("pip.py", "venv.py"):
        (workspace / shadow).write_text("raise SystemExit('the audited repository was imported')")
    job = Job(workspace, tmp_path_factory.mktemp("runner"), {"steps.python.outputs.python-path": sys.executable})
    done = job.run("install", GITHUB_ACTION_PATH=str(published), **offline_pip)
    assert done.returncode == 0, done.stderr
    return job.known


@pytest.fixture
def run_action(tmp_path, tmp_path_factory, installed):
    def run(routes, inputs=None, files=None):
        build_app(tmp_path / "back end", routes, files=files)
        return Job(commit_all(tmp_path), tmp_path_factory.mktemp("runner"), installed, inputs).finish()

    return run


def test_findings_are_uploaded_and_summarised_before_the_job_fails(run_action):
    log, uploaded, summary, code = run_action(CLASH, {"path": "back end"})

    shared = (each["locations"][0]["physicalLocation"] for each in uploaded if each["ruleId"] == SHARED)
    assert [place["artifactLocation"]["uri"] for place in shared] == ["back%20end/routes/web.php"]
    assert SHARED in log
    assert "### Findings" in summary
    assert code == 1


def test_a_clean_run_is_uploaded_too_since_that_closes_alerts(run_action):
    _, uploaded, _, code = run_action(NO_CLASH)

    assert ([each for each in uploaded if each["level"] != "note"], code) == ([], 0)


@pytest.mark.parametrize("inputs", [{}, {"fail-on": "never"}, {"path": "$(touch ran)"}, {"baseline": "missing.json"}])
def test_an_incomplete_audit_fails_and_is_not_uploaded(run_action, tmp_path, inputs):
    _, uploaded, summary, code = run_action("Route::get(((;", inputs)

    assert (uploaded, code) == (None, 2)
    assert summary
    assert not (tmp_path / "ran").exists()


def test_without_upload_findings_are_annotations(run_action):
    log, uploaded, _, code = run_action(CLASH, {"upload": "false", "fail-on": "never"})

    assert (uploaded, code) == (None, 0)
    assert "\n::warning file=back end/routes/web.php,line=8" in log


@pytest.mark.parametrize(("inputs", "expected"), [({}, 0), ({"fail-on": "warning"}, 1)])
def test_the_settings_hold_unless_an_input_is_given(run_action, inputs, expected):
    *_, code = run_action(CLASH, inputs, {"laraudit.toml": 'fail-on = "error"'})

    assert code == expected


def test_other_actions_are_pinned_by_commit():
    used = [step["uses"].partition("@")[2] for step in STEPS.values() if "uses" in step]

    assert [bool(re.fullmatch("[0-9a-f]{40}", each)) for each in used] == [True, True]


GUARDED = "Route::get('/admin', fn () => 1)->middleware('auth');\n"


@pytest.fixture
def pull_request(tmp_path, tmp_path_factory, installed):
    """A shallow checkout of a request, whose base has a clash, and has since lost a check of its own."""

    def run(routes, inputs=None, ref="merge", reachable=True, queued=False):
        origin, workspace = tmp_path / "origin", tmp_path / "workspace"
        commit_all(build_app(origin, CLASH + GUARDED, api=GUARDED))
        base = git(origin, "rev-parse", "HEAD", text=True).stdout.strip()
        git(origin, "checkout", "-qb", "request")
        build_app(origin, CLASH + routes, api=GUARDED)
        git(origin, "commit", "-qam", "Request")
        tip = git(origin, "rev-parse", "HEAD", text=True).stdout.strip()
        git(origin, "checkout", "-qb", "merge", base)
        build_app(origin, CLASH + GUARDED, api="Route::get('/admin', fn () => 1);")
        git(origin, "commit", "-qam", "Meanwhile")
        if ref == "request":
            base = git(origin, "rev-parse", "HEAD", text=True).stdout.strip()
        git(origin, "merge", "-qm", "Trial", "request")
        git(tmp_path, "clone", "-q", "--depth=1", "--branch", ref, origin.as_uri(), workspace)
        if not reachable:
            git(workspace, "remote", "set-url", "origin", (tmp_path / "nowhere").as_uri())
        event = {"github.event.pull_request.base.sha": base, "github.event.pull_request.head.sha": tip}
        if queued:
            event = {"github.event.merge_group.base_sha": base, "github.event.merge_group.head_sha": tip}
        return Job(workspace, tmp_path_factory.mktemp("runner"), installed | event, inputs).finish()

    return run


@pytest.mark.parametrize("ref", ["merge", "request"])
def test_a_pull_request_is_blamed_for_its_own_weakening_only(pull_request, ref):
    log, uploaded, summary, code = pull_request("Route::get('/admin', fn () => 1);", {"fail-on": "error"}, ref)

    assert summary.startswith("## laraudit changes")
    assert "| lost-auth | routes/web.php:10 | GET /admin became public" in summary
    assert "/api/admin" not in summary
    assert "\n::error file=routes/web.php,line=10," in log
    assert uploaded
    assert code == 1


def test_a_merge_queue_is_compared_with_its_base(pull_request):
    *_, summary, code = pull_request("Route::get('/admin', fn () => 1);", {"changes": "only"}, "request", queued=True)

    assert ("GET /admin became public" in summary, code) == (True, 1)


@pytest.mark.parametrize(("changes", "expected"), [("true", 1), ("only", 0), ("false", 1)])
def test_old_findings_fail_a_harmless_request_unless_only_changes_count(pull_request, changes, expected):
    *_, summary, code = pull_request(GUARDED + "Route::get('/new', fn () => 1);", {"changes": changes})

    assert ("GET /new is new" in summary, code) == (changes != "false", expected)


@pytest.mark.parametrize(("changes", "expected"), [("true", 0), ("only", 2)])
def test_a_base_that_cannot_be_fetched_is_said_so(pull_request, changes, expected):
    log, _, summary, code = pull_request("", {"changes": changes, "fail-on": "error"}, reachable=False)

    assert "could not compare" in summary
    assert "::warning title=laraudit changes::" in log
    assert code == expected


def test_the_documented_gitlab_job_compares_with_the_base(make_app):
    app = commit_all(make_app(GUARDED))
    base = git(app, "rev-parse", "HEAD", text=True).stdout.strip()
    build_app(app, "Route::get('/admin', fn () => 1);")
    git(app, "commit", "-qam", "Next")
    job = yaml.safe_load(documented("ci.md", "yaml")[1])["laraudit-changes"]
    script = "\n".join((f'laraudit() {{ {shlex.join(COMMAND)} "$@"; }}', *job["script"][1:]))

    done = subprocess.run(["bash", "-ec", script], cwd=app, env=os.environ | {"CI_MERGE_REQUEST_DIFF_BASE_SHA": base})

    assert done.returncode == 1
    assert "| lost-auth |" in (app / job["artifacts"]["paths"][0]).read_text()


def validate(schema, file):
    command = [sys.executable, "-m", "check_jsonschema", "--builtin-schema", f"vendor.{schema}", file]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


def test_the_action_meets_githubs_schema():
    validate("github-actions", CHECKOUT / "action.yml")


def test_the_documented_pipelines_meet_their_schemas(tmp_path):
    workflow, gitlab = documented("ci.md", "yaml")
    for schema, text in (("github-workflows", workflow), ("gitlab-ci", gitlab)):
        (tmp_path / "pipeline.yml").write_text(text)
        validate(schema, tmp_path / "pipeline.yml")
