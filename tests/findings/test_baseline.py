import json

import pytest

from tests.support.apps import build_app
from tests.support.samples import (
    CLASH,
    FIRST_LINE,
    NO_CLASH,
    PROXIES_FROM_ENV,
    SHARED,
    append,
    blocking,
    commit_all,
    notices,
)

BASELINE = ("--baseline", "baseline.json")


@pytest.fixture
def app(make_app, laraudit):
    folder = make_app(CLASH)
    assert laraudit("check", "--write-baseline", "baseline.json", cwd=folder).code == 0
    return folder


def test_accepted_findings_pass(app, check):
    outcome = check(*BASELINE, "--fail-on", "note", cwd=app)

    assert (outcome.code, outcome.json["findings"], notices(outcome)) == (0, [], [])


def test_the_file_is_versioned_sorted_and_the_same_after_lines_move(app, laraudit):
    written = (app / "baseline.json").read_bytes()
    entries = [tuple(entry.values()) for entry in json.loads(written)["findings"]]
    build_app(app, "\n// moved\n" + "\n".join(reversed(CLASH.splitlines())))

    laraudit("check", "--write-baseline", "baseline.json", cwd=app)

    assert json.loads(written)["version"] == 1
    assert entries == sorted(entries)
    assert (app / "baseline.json").read_bytes() == written


def test_it_survives_reformatting(app, check):
    build_app(app, CLASH.replace("->middleware(", "\n\t->middleware( [").replace("1');", "1', ] );").replace("'", '"'))

    outcome = check(*BASELINE, cwd=app)

    assert (outcome.code, notices(outcome)) == (0, [])


@pytest.mark.parametrize("limit", ["5,1", "30,1"])
def test_a_new_throttle_on_an_accepted_counter_fails(app, check, limit):
    build_app(app, f"Route::get('/about', fn () => 1)->middleware('throttle:{limit}');\n{CLASH}")

    outcome = check(*BASELINE, cwd=app)

    assert (outcome.code, blocking(outcome)) == (1, [(SHARED, "routes/web.php", FIRST_LINE)])


def test_a_new_route_in_an_accepted_group_does_not(make_app, laraudit, check):
    group = NO_CLASH + "Route::middleware('throttle:60,1')->group(function () {\n%sRoute::get('/m', fn () => 1);\n});"
    app = make_app(group % "")
    laraudit("check", "--write-baseline", "baseline.json", cwd=app)
    build_app(app, group % "Route::get('/a', fn () => 1);\n")

    assert check(*BASELINE, cwd=app).code == 0


def test_a_finding_that_got_worse_fails_again(app, check):
    (app / "laraudit.toml").write_text(f'[rules]\n{SHARED} = "error"\n')

    assert check(*BASELINE, cwd=app).code == 1


def test_a_finding_that_spreads_to_a_sound_environment_fails_again(make_app, laraudit, check):
    envs = {".env.local": "TRUSTED_PROXIES=*", ".env.production": "TRUSTED_PROXIES=10.0.0.2"}
    app = make_app(CLASH, files=PROXIES_FROM_ENV | envs)
    laraudit("check", "--write-baseline", "baseline.json", cwd=app)

    (app / ".env").write_text("TRUSTED_PROXIES=*")
    assert check(*BASELINE, cwd=app).code == 0
    (app / ".env.production").write_text("TRUSTED_PROXIES=*")
    assert check(*BASELINE, cwd=app).code == 1


def test_stale_entries_are_reported_and_do_not_fail(app, check):
    build_app(app, NO_CLASH)

    outcome = check(*BASELINE, cwd=app)

    assert (outcome.code, notices(outcome)) == (0, ["stale-baseline"] * 2)
    assert notices(check(*BASELINE, "--environment", "defaults", cwd=app)) == []


def test_a_repositorys_baseline_serves_a_run_on_one_of_its_apps(tmp_path, laraudit, check):
    for name in ("shop", "blog"):
        build_app(tmp_path / name, CLASH)
    laraudit("check", "--write-baseline", "baseline.json", cwd=commit_all(tmp_path))

    outcome = check("shop", *BASELINE, cwd=tmp_path)

    assert (outcome.code, notices(outcome)) == (0, [])


def test_an_incomplete_audit_leaves_the_old_baseline(app, laraudit):
    written = (app / "baseline.json").read_bytes()
    append(app / "routes/web.php", "Route::get(((;")

    outcome = laraudit("check", "--write-baseline", "baseline.json", cwd=app)

    assert outcome.code == 2
    assert (app / "baseline.json").read_bytes() == written


def test_a_byte_order_mark_and_crlf_change_nothing(app, check):
    file = app / "baseline.json"
    file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n"))

    assert check(*BASELINE, cwd=app).code == 0


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "No such file"),
        (b"", "is not a baseline"),
        (b'{"version": 1, "findings": [{"rule": 3}]}', "is not a baseline"),
        (b'{"version": 2, "accepted": []}', "version 2"),
        (b'{\n<<<<<<< HEAD\n"version": 1', "merge-conflict"),
        pytest.param(b'{"x": ' + b"[" * 100_000, "is not a baseline", id="nested"),
        ('{"version": 1, "findings": []}'.encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_bad_baseline_is_an_error(make_app, check, content, cause):
    outcome = check(*BASELINE, cwd=make_app(NO_CLASH, files={"baseline.json": content}))

    assert outcome.code == 2
    assert "baseline.json: " in outcome.stderr
    assert cause in outcome.stderr


def test_a_fault_of_one_environment_is_not_accepted_in_a_new_one(make_app, laraudit, check):
    app = make_app(NO_CLASH, files=PROXIES_FROM_ENV | {".env.local": "TRUSTED_PROXIES=*"})
    laraudit("check", "--write-baseline", "baseline.json", cwd=app)
    (app / ".env.production").write_text("TRUSTED_PROXIES=*")

    assert check(*BASELINE, cwd=app).code == 1


def test_a_fault_in_the_code_stays_accepted_in_a_new_environment(app, check):
    (app / ".env.production").write_text("APP_ENV=production")

    assert check(*BASELINE, cwd=app).code == 0


def test_a_baseline_written_for_one_environment_accepts_no_other(make_app, laraudit, check):
    envs = {".env.local": "TRUSTED_PROXIES=*", ".env.production": "TRUSTED_PROXIES=*"}
    app = make_app(NO_CLASH, files=PROXIES_FROM_ENV | envs)
    laraudit("check", "--write-baseline", "baseline.json", "--environment", ".env.local", cwd=app)

    assert check(*BASELINE, cwd=app).code == 1


def test_a_new_finding_cannot_take_the_place_of_its_accepted_twin(make_app, laraudit, check):
    group = "Route::middleware('throttle:60,1')->group(fn () => Route::get('/%s', fn () => 1));\n"
    app = make_app(group % "old" + NO_CLASH)
    laraudit("check", "--write-baseline", "baseline.json", cwd=app)
    build_app(app, group % "new" + group % "old" + NO_CLASH)

    assert (SHARED, "routes/web.php", FIRST_LINE) in blocking(check(*BASELINE, cwd=app))
