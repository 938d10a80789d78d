"""`baseline` and `fail-on` in the settings, and `--rule`."""

import shlex

import pytest

from tests.support.apps import build_app
from tests.support.samples import CLASH, SHARED, blocking, commit_all, git, notices

BASELINE = {"laraudit.toml": 'baseline = "audit/accepted.json"\n'}
LOGIN = "Route::post('/login', fn () => Auth::attempt(request()->only('email', 'password')));"


@pytest.fixture
def accepted(make_app, check):
    app = make_app(CLASH, files=BASELINE)
    assert check("--write-baseline", "audit/accepted.json", cwd=app).code == 0
    return app


def test_a_plain_check_agrees_with_the_hook_from_any_folder(accepted, check, tmp_path):
    commit_all(accepted)

    runs = (check(cwd=accepted), check("--committed-only", cwd=accepted / "routes"), check(accepted, cwd=tmp_path))

    assert [(each.code, each.json["summary"]["baselined"]) for each in runs] == [(0, 1)] * 3


def test_the_command_to_refresh_it_works_from_where_it_is_shown(accepted, check, laraudit, tmp_path):
    build_app(accepted, files=BASELINE)

    notice, *_ = check(accepted.name, cwd=tmp_path).json["notices"]
    laraudit(*shlex.split(notice["message"].split("`")[1])[1:], cwd=tmp_path)

    assert notices(check(accepted)) == []


@pytest.mark.parametrize(
    ("named", "shown"), [(None, "audit/accepted.json"), ("inside", "audit/accepted.json"), ("outside", "FILE")]
)
def test_the_html_gives_that_command_from_the_audited_folder(accepted, laraudit, tmp_path, named, shown):
    build_app(accepted, CLASH.replace("('/", "('/new/").replace("0,1", "1,1"), files=BASELINE)
    files = {"inside": accepted / "audit/accepted.json", "outside": tmp_path / "b.json"}
    files["outside"].write_bytes(files["inside"].read_bytes())

    page = laraudit("check", accepted, "--format", "html", *(["--baseline", files[named]] if named else [])).stdout

    assert f"refresh that with <code>laraudit check --write-baseline {shown}</code>" in page
    assert tmp_path.name not in page


def test_flags_win_over_the_baseline(accepted, check, tmp_path):
    (tmp_path / "empty.json").write_text('{"version": 1, "findings": []}')

    assert check(accepted, "--baseline", tmp_path / "empty.json").code == 1
    assert check(accepted, "--no-baseline").code == 1


def test_the_hook_needs_the_baseline_to_be_staged(accepted, check):
    git(accepted, "init", "-q")
    git(accepted, "add", ".", ":!audit")

    outcome = check("--committed-only", cwd=accepted)

    assert outcome.code == 2
    assert "laraudit.toml: its baseline audit/accepted.json is not in git" in outcome.stderr


@pytest.mark.parametrize(
    ("path", "words"), [("none.json", "is missing; --write-baseline"), ("../b.json", "outside"), ("link", "leaves")]
)
def test_a_baseline_that_cannot_be_had_is_an_error(make_app, check, tmp_path, path, words):
    (tmp_path / "b.json").write_text('{"version": 1, "findings": []}')
    app = make_app(files={"laraudit.toml": f'baseline = "{path}"'})
    (app / "link").symlink_to(tmp_path / "b.json")

    outcome = check(cwd=app)

    assert (outcome.code, words in outcome.stderr) == (2, True)


def test_no_report_lands_on_the_baseline(accepted, laraudit):
    assert laraudit("check", "--no-baseline", "-o", "audit/accepted.json", cwd=accepted).code == 2


def test_fail_on_is_taken_from_the_settings_unless_it_is_given(make_app, check):
    app = make_app(CLASH, files={"laraudit.toml": 'fail-on = "error"'})

    assert (check(app).code, check(app, "--fail-on", "warning").code) == (0, 1)


def test_each_app_goes_by_its_own_settings(tmp_path, check, laraudit):
    build_app(tmp_path / "lenient", CLASH, files={"laraudit.toml": 'fail-on = "error"'})
    check("--write-baseline", "audit/accepted.json", cwd=build_app(commit_all(tmp_path) / "old", CLASH, files=BASELINE))
    assert (check(tmp_path).code, notices(check(tmp_path))) == (0, [])

    build_app(tmp_path / "strict", CLASH)
    outcome = laraudit("check", "--format", "short", cwd=tmp_path)

    assert (outcome.code, outcome.stdout.partition("/")[0]) == (1, "strict")
    assert "Not blocking: 1 warning." in outcome.stdout


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ([SHARED], [SHARED]),
        (["limiters"], ["unthrottled-login"]),
        (["counters,Unthrottled_Login"], [SHARED, "unthrottled-login"]),
        (["cross-site", "proxies"], []),
    ],
)
def test_rule_picks_rules_or_families(make_app, check, names, expected):
    outcome = check(make_app(CLASH + LOGIN), *(f"--rule={name}" for name in names))

    assert ([rule for rule, *_ in blocking(outcome)], outcome.code) == (expected, int(bool(expected)))
    assert outcome.json["verdict"] != "No findings."


def test_a_rule_that_is_off_runs_only_if_it_is_named_itself(make_app, check):
    app = make_app(CLASH, files={"laraudit.toml": f'[rules]\n{SHARED} = "off"'})

    assert (check(app, "--rule", SHARED).code, check(app, "--rule", "counters").code) == (1, 0)


def test_an_unknown_name_is_an_error(make_app, check):
    assert "no rule or family 'proxys'; did you mean 'proxies'?" in check(make_app(), "--rule", "proxys").stderr


def test_rule_neither_ages_nor_writes_a_baseline(accepted, check):
    assert notices(check(accepted, "--rule", "proxies")) == []
    assert check("--rule", "proxies", "--write-baseline", "audit/accepted.json", cwd=accepted).code == 2
