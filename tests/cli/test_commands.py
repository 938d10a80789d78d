"""Options, `routes`, `explain`, and what each command loads."""

import json
import subprocess
import sys

import pytest

from tests.support.samples import CLASH, NO_CLASH, SHARED

ROUTES = CLASH + "Route::get('/admin/users', fn () => 1);\nRoute::get('/admin/logs', fn () => 1);\n"


def test_one_run_writes_several_formats(make_app, laraudit, tmp_path):
    formats = ["--format", "sarif=out/a.sarif", "--format", "html=out/a.html", "--format", "text"]

    outcome = laraudit("check", make_app(CLASH), *formats, cwd=tmp_path)

    assert outcome.code == 1
    assert SHARED in outcome.stdout
    assert json.loads((tmp_path / "out/a.sarif").read_bytes())["version"] == "2.1.0"
    assert SHARED in (tmp_path / "out/a.html").read_text()


@pytest.mark.parametrize(
    ("arguments", "start"),
    [
        (["-o", "r.html"], "<!doctype html"),
        (["-o", "r.json"], "{"),
        (["--format", "gitlab", "--output", "r.json"], "["),
    ],
)
def test_output_takes_the_report_and_its_extension_can_choose_the_format(
    make_app, laraudit, tmp_path, arguments, start
):
    outcome = laraudit("check", make_app(CLASH), *arguments, cwd=tmp_path)

    assert (outcome.code, outcome.stdout) == (1, "")
    assert f"1 blocking; wrote {arguments[-1]}" in outcome.stderr
    assert (tmp_path / arguments[-1]).read_text().lower().startswith(start)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("check --format sraif", "did you mean 'sarif'?"),
        ("check --format json --format html", "give each format its own file"),
        ("check --format json=a --format html=./a", "the same place"),
        ("check --format json=", "names no file"),
        ("check --fix --diff", "--diff changes nothing"),
        ("check -e NAME", "NAME=VALUE"),
        ("check --environment default", "did you mean 'defaults'?"),
        ("routes --format sarif", "no format 'sarif'"),
        ("explain shared-throtle-counter", f"did you mean '{SHARED}'?"),
        ("chek", "No such command"),
    ],
)
def test_wrong_usage_exits_2_and_says_why(make_app, laraudit, arguments, message):
    outcome = laraudit(*arguments.split(), cwd=make_app(NO_CLASH))

    assert (outcome.code, outcome.stdout) == (2, "")
    assert message in outcome.stderr


@pytest.mark.parametrize(
    ("filters", "uris"),
    [
        ("--throttled", ["instant", "search"]),
        ("--unthrottled", ["admin/logs", "admin/users"]),
        ("--path /Admin/u", ["admin/users"]),
        ("--path admin*ers", ["admin/users"]),
        ("--path admin --throttled", []),
    ],
)
def test_routes_filters(make_app, laraudit, filters, uris):
    outcome = laraudit("routes", make_app(ROUTES), "--format", "json", *filters.split())

    assert outcome.code == 0
    assert sorted(route["uri"] for route in outcome.json["apps"][0]["routes"] if route["origin"] == "app") == uris


@pytest.mark.parametrize(
    ("names", "shown"),
    [
        ([".env", ".env.example", ".env.production"], ".env.production"),
        ([".env.dev", ".env", ".env.example"], ".env"),
        ([".env.dev", ".env.docker", ".env.example"], "production"),
        ([], "defaults"),
    ],
)
def test_routes_shows_the_most_production_like_environment_and_names_it(make_app, laraudit, names, shown):
    outcome = laraudit("routes", make_app(ROUTES, files=dict.fromkeys(names, "APP_NAME=Shop\n")))

    assert outcome.stdout.splitlines()[0].endswith(f" {shown}")


def test_explain_lists_the_rules_and_shows_a_page(laraudit):
    assert SHARED in laraudit("explain").stdout
    assert "How to fix" in laraudit("explain", SHARED).stdout


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (["--help"], {"msgspec", "tree_sitter", "auditor.cli.check", "auditor.cli.probe"}),
        (["explain", SHARED], {"msgspec", "tree_sitter", "auditor.analysis.site"}),
        (["check"], {"jinja2", "yaml", "httpx", "tomllib", "subprocess", "dataclasses"}),
    ],
)
def test_a_command_loads_only_what_it_needs(make_app, arguments, unwanted):
    script = "import sys; from auditor.cli.main import run; run(sys.argv[1:]); print(*sys.modules, file=sys.stderr)"

    done = subprocess.run(
        [sys.executable, "-c", script, *arguments], cwd=make_app(CLASH), capture_output=True, text=True
    )

    assert done.stdout
    assert unwanted & set(done.stderr.split()) == set()
