"""Environments, merging, fingerprints and exit codes."""

import pytest
from auditor.rules.registry import Rule

from auditor.audit import rulebook
from auditor.cli.main import run
from tests.support.apps import build_app
from tests.support.samples import (
    CLASH,
    NO_CLASH,
    PROXIES_FROM_ENV,
    SHARED,
    WILDCARD,
    blocking,
    clash_at,
    commit_all,
    notices,
    of_rule,
)

LIMIT_FROM_ENV = {"config/limits.php": "<?php return ['api' => env('API_LIMIT', 60)];"}
CLASH_FROM_ENV = NO_CLASH + "Route::get('/api', fn () => 1)->middleware('throttle:'.config('limits.api').',1');\n"
BLIND = "Route::get('/a', fn () => 1)->middleware('throttle:'.DB::table('limits')->value('limit'));\n"


def fingerprints(outcome):
    return sorted(each["fingerprint"] for each in of_rule(outcome, SHARED))


@pytest.mark.parametrize(("fail_on", "code"), [("note", 1), ("warning", 1), ("error", 0)])
def test_fail_on_sets_the_exit_code(make_app, check, fail_on, code):
    assert check(make_app(CLASH), "--fail-on", fail_on).code == code


def test_a_fault_in_several_environments_appears_once_even_where_its_numbers_differ(make_app, check):
    envs = {".env.production": "API_LIMIT=100\n", ".env.staging": "API_LIMIT=200\n"}
    app = make_app(CLASH_FROM_ENV, files=LIMIT_FROM_ENV | envs)

    outcome = check(app)

    assert blocking(outcome) == clash_at()
    for finding in of_rule(outcome, SHARED):
        assert finding["environments"] == [".env.production", ".env.staging", "defaults"]
    assert fingerprints(outcome) == fingerprints(check(app, "--environment", ".env.staging"))


def test_a_finding_names_only_its_environments_and_shows_the_line_of_each(make_app, check):
    envs = {
        ".env.a": "TRUSTED_PROXIES=*\n",
        ".env.b": "A=1\nTRUSTED_PROXIES=*\n",
        ".env.c": "TRUSTED_PROXIES=10.0.0.2\n",
    }

    (finding,) = of_rule(check(make_app(NO_CLASH, files=PROXIES_FROM_ENV | envs)), WILDCARD)

    assert finding["environments"] == [".env.a", ".env.b"]
    places = [(place["file"], place["line"]) for place in (finding["location"], *finding["related"])]
    assert places[:3] == [(".env.a", 1), ("config/trustedproxy.php", 3), (".env.b", 2)]


@pytest.mark.parametrize(
    ("env", "severity", "code"), [({"TRUSTED_PROXIES": "10.0.0.2"}, "note", 0), (None, "warning", 1)]
)
def test_what_holds_only_in_defaults_is_a_note_unless_that_is_all_there_is(make_app, check, env, severity, code):
    config = {"config/trustedproxy.php": "<?php return ['proxies' => env('TRUSTED_PROXIES', '*')];"}

    outcome = check(make_app(NO_CLASH, env=env, files=config))

    assert [(each["severity"], each["environments"]) for each in of_rule(outcome, WILDCARD)] == [
        (severity, ["defaults"])
    ]
    assert outcome.code == code


def test_a_fault_that_each_environment_sets_on_a_line_of_its_own_appears_once(make_app, check):
    app = make_app(NO_CLASH, files=dict.fromkeys((".env.a", ".env.b"), "CACHE_STORE=array"))

    (finding,) = of_rule(check(app), "volatile-limiter-store")

    assert finding["environments"] == [".env.a", ".env.b"]
    assert {".env.a", ".env.b"} <= {place["file"] for place in (finding["location"], *finding["related"])}
    (alone,) = of_rule(check(app, "--environment", ".env.b"), "volatile-limiter-store")
    assert alone["fingerprint"] == finding["fingerprint"]


def test_env_file_and_variables_stand_in_and_our_own_environment_does_not(make_app, check, tmp_path, monkeypatch):
    app = make_app(NO_CLASH, env={"TRUSTED_PROXIES": "10.0.0.2"}, files=PROXIES_FROM_ENV)
    (tmp_path / "server.env").write_text("TRUSTED_PROXIES=*\n")
    monkeypatch.setenv("TRUSTED_PROXIES", "*")

    assert check(app).code == 0
    assert check(app, "-e", "TRUSTED_PROXIES=*").code == 1
    (finding,) = of_rule(check(app, "--env-file", "server.env", cwd=tmp_path), WILDCARD)
    assert finding["environments"] == ["server.env"]
    assert "missing.env" in check(app, "--env-file", "missing.env").stderr


def test_a_rejected_env_file_is_reported_and_the_others_are_audited(make_app, check):
    envs = {".env.a": "A=1\nB=two words\n", ".env.b": "TRUSTED_PROXIES=*\n"}

    outcome = check(make_app(NO_CLASH, files=PROXIES_FROM_ENV | envs))

    assert [(spot["file"], spot["line"]) for spot in outcome.json["blind_spots"]] == [(".env.a", 2)]
    assert [each["environments"] for each in of_rule(outcome, WILDCARD)] == [[".env.b"]]


def test_a_rule_runs_once_a_boot_unless_it_reads_the_environment(make_app, check, monkeypatch):
    calls = []
    rules = [Rule(name, lambda site, name=name: calls.append(name) or (), name == "each") for name in ("once", "each")]
    monkeypatch.setattr(rulebook, "all_rules", lambda: rules)
    envs = {".env.production": "API_LIMIT=5", ".env.b": "X=1", ".env.c": "X=2"}

    check(make_app(CLASH_FROM_ENV, files=LIMIT_FROM_ENV | envs))

    assert (calls.count("once"), calls.count("each")) == (2, 4)


def test_a_crashing_rule_exits_2_while_the_others_run(make_app, monkeypatch, capsys):
    rules = (Rule("broken", lambda site: {}["hunter2"], False), *rulebook.all_rules())
    monkeypatch.setattr(rulebook, "all_rules", lambda: rules)

    code = run(["check", str(make_app(CLASH))])

    stdout, stderr = capsys.readouterr()
    assert code == 2
    assert SHARED in stdout
    assert "broken did not finish: internal error (KeyError" in stderr
    assert "hunter2" not in stdout + stderr


def test_broken_start_up_code_exits_2_with_the_report_written(make_app, check):
    outcome = check(make_app(CLASH, api="Route::get('/a', fn () => 1)->middleware(;"))

    assert (outcome.code, blocking(outcome)) == (2, clash_at())
    assert "the audit is incomplete: routes/api.php:8" in outcome.stderr


def test_strict_turns_any_blind_spot_into_exit_2(make_app, check):
    assert check(make_app(BLIND)).code == 0
    assert check(make_app(BLIND), "--strict").code == 2
    assert check(make_app(NO_CLASH), "--strict").code == 0


def test_fingerprints_do_not_depend_on_where_the_run_starts(tmp_path, check):
    app = build_app(tmp_path / "backend", CLASH)
    commit_all(tmp_path)

    outcomes = [check(tmp_path), check(app), check(cwd=app / "routes")]

    assert len(fingerprints(outcomes[0])) == 1
    assert fingerprints(outcomes[0]) == fingerprints(outcomes[1]) == fingerprints(outcomes[2])
    assert notices(outcomes[0]) == []


def test_choosing_a_rejected_env_file_gives_the_cause(make_app, laraudit):
    outcome = laraudit("check", make_app(files={".env.production": "A=b c"}), "--environment", ".env.production")

    assert outcome.code == 2
    assert "needs quotes" in outcome.stderr
