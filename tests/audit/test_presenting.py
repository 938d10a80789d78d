"""A presented result is all that the formats need, and holds nothing that they may not show."""

import pickle
import shutil
import subprocess
import sys

import pytest

from auditor.audit.presenting import present
from auditor.audit.request import Request
from auditor.audit.run import Audit
from auditor.report.formats import CHECK_FORMATS, ROUTES_FORMATS, check_needs, render_check, render_routes, routes_needs
from auditor.report.terminal import Terminal
from tests.support.samples import CLASH, PROXIES_FROM_ENV, commit_all


@pytest.fixture
def app(make_app):
    files = {
        ".env.production": "DB_PASSWORD=planted1\nMAIL_FROM=planted2\nTRUSTED_PROXIES=*\n",
        "compose.yaml": "services: {app: {build: ., env_file: .env.production, environment: {A_TOKEN: planted3}}}",
    }
    routes = f"{CLASH}\n// planted4\nRoute::get('/x', fn () => 'planted5')->middleware(DB::scalar('x'));"
    return commit_all(make_app(routes, files=PROXIES_FROM_ENV | files))


def presented(app, check=CHECK_FORMATS, routes=ROUTES_FORMATS):
    audit = Audit(Request(str(app)))
    result = audit.check(audit.tree)
    needs = [*(check_needs(result, name) for name in check), *(routes_needs(result, name) for name in routes)]
    return present(result, audit.tree, needs)


def reports(result):
    return [
        *(render_check(result, name, Terminal()) for name in CHECK_FORMATS),
        *(render_routes(result, name, Terminal(), lambda route: True) for name in ROUTES_FORMATS),
    ]


def test_a_stored_result_gives_the_same_reports_once_the_app_is_gone(app):
    result = presented(app)
    expected = reports(result)
    stored = pickle.dumps(result)
    shutil.rmtree(app)

    assert result.findings
    assert result.blind_spots
    assert reports(pickle.loads(stored)) == expected


def test_it_holds_no_value_of_a_variable_and_no_unquoted_source(app):
    stored = pickle.dumps(presented(app))

    assert b"TRUSTED_PROXIES=*" in stored
    assert b"planted" not in stored


@pytest.mark.parametrize(
    ("name", "looked_up"),
    [
        ("short", set()),
        ("json", set()),
        ("text", {"source"}),
        ("html", {"source", "manuals"}),
        ("github", {"git"}),
        ("sarif", {"git", "manuals"}),
    ],
)
def test_a_format_pays_only_for_what_it_shows(app, name, looked_up):
    result = presented(app, [name], [])
    parts = {"source": result.places.rows, "manuals": result.manuals, "git": result.repository.real_paths}

    assert {part for part, content in parts.items() if content} == looked_up


def test_no_format_can_reach_the_tree():
    modules = [*CHECK_FORMATS, *(f"routes_{name}" for name in ROUTES_FORMATS)]
    script = "".join(f"import auditor.report.formats.{name}\n" for name in modules) + "import sys; print(*sys.modules)"

    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()

    assert "auditor.findings.result" in loaded
    assert "auditor.source.tree" not in loaded
