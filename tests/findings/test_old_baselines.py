"""Baselines that release 0.1.0 wrote, each for the app of the same name here."""

from pathlib import Path

import pytest

from tests.support.samples import PROXIES_FROM_ENV, WILDCARD, blocking, notices

TOKEN = "x7Kq2mZ9pL4vB8nR3tY6wC1d"
RIVAL = "Route::get('/search', fn () => 1)->middleware('throttle:30,1');\n"
SINCE = {"laraudit.toml": '[rules]\nenv-outside-config = "off"\n'}  # a rule that 0.1.0 did not have


def hook(path):
    return f"Route::post({path}, fn () => 1)->middleware('throttle:60,1');\n"


def services(token):
    return {"config/services.php": f"<?php return ['telegram' => ['token' => '{token}'], 'b' => ['key' => 'madeup9']];"}


FROM_CONFIG = hook("'hook/'.config('services.telegram.token')")
APPS = {
    "plain": (hook("'hook/retired'"), {}),
    "config": (FROM_CONFIG, services("madeup1")),
    "env": (hook("'hook/'.env('WEBHOOK_SECRET')"), {".env.production": "WEBHOOK_SECRET=madeup2"}),
    "hole": (hook("'hook/'.trim(env('WEBHOOK_SECRET'))"), {".env.production": "WEBHOOK_SECRET=madeup2"}),
    "env-in-the-clear": (hook("'hook/'.env('ADMIN_PIN_PATH', 'a').'/'.env('DBPASS')"), {".env": "DBPASS=madeup3"}),
    "key-file": (hook("'hook/'.trim(file_get_contents(base_path('secret.key')))"), {"secret.key": "madeup4\n"}),
    "variable": ("$token = 'madeup5';\n" + hook('"hook/$token"'), {}),
    "typed": (hook(f"'a/{TOKEN}'") + hook(f"'a/{TOKEN[::-1]}'"), {}),
}
WILD_EXAMPLE = PROXIES_FROM_ENV | {".env.example": "APP_ENV=local\nTRUSTED_PROXIES=*\n"}
PUBLISHED = "services: {app: {build: ., ports: ['80:8000'], environment: {TRUSTED_PROXIES: '*'}}}"


def baseline(name):
    return Path(__file__).with_name("baselines-0.1.0") / f"{name}.json"


@pytest.fixture
def run(make_app, check):
    def run(name, routes=None, files=None):
        old_routes, old_files = APPS[name]
        app = make_app(RIVAL + (old_routes if routes is None else routes), files=SINCE | old_files | (files or {}))
        return check("--baseline", baseline(name), "--fail-on", "note", cwd=app)

    return run


@pytest.mark.parametrize("name", APPS)
def test_it_still_accepts_its_findings(run, name):
    outcome = run(name)

    assert (outcome.code, outcome.json["findings"], notices(outcome)) == (0, [], [])
    assert outcome.json["summary"]["baselined"] >= 1


@pytest.mark.parametrize("name", APPS)
def test_a_stale_entry_is_named_without_its_subject(run, name):
    outcome = run(name, routes="")

    assert "stale-baseline" in notices(outcome)
    assert "routes/web.php" in outcome.json["notices"][0]["message"]
    assert not any(text in outcome.stdout + outcome.stderr for text in ("madeup", TOKEN, "hook/"))


@pytest.mark.parametrize(
    ("name", "routes"),
    [
        ("config", FROM_CONFIG + hook("'hook/'.config('services.b.key')")),
        ("config", hook("'other/'.config('services.telegram.token')")),
        ("config", FROM_CONFIG.replace("post", "put")),
        ("config", hook("'hook/{id}'")),
        ("plain", hook("'hook/{token}'")),
        ("plain", FROM_CONFIG),
        ("plain", hook(f"'hook/{TOKEN}'")),
    ],
)
def test_it_accepts_no_other_finding(run, name, routes):
    assert run(name, routes, services("madeup1")).code == 1


def test_a_finding_that_got_worse_fails_again(run):
    assert run("config", files={"laraudit.toml": '[rules]\nshared-throttle-counter = "error"\n'}).code == 1


def test_a_new_baseline_is_matched_exactly(make_app, laraudit, check):
    old = make_app(RIVAL + hook("'hook/madeup1'"))
    laraudit("check", "--write-baseline", "baseline.json", cwd=old)
    new = make_app(RIVAL + FROM_CONFIG, files=services("madeup1"))

    outcome = check("--baseline", old / "baseline.json", cwd=new)

    assert len(outcome.json["findings"]) == 1
    assert "POST /hook/madeup1" in outcome.json["notices"][0]["message"]


@pytest.mark.parametrize(
    ("files", "fails"),
    [
        ({}, False),
        ({"Dockerfile": "FROM php:8.3-apache\nCOPY . .\nENV TRUSTED_PROXIES=*"}, False),
        ({"stack.yml": PUBLISHED}, False),
        ({"compose.yaml": PUBLISHED}, True),
        ({".env.production": "TRUSTED_PROXIES=*"}, True),
    ],
)
def test_only_a_kind_of_environment_that_it_knew_makes_a_finding_new(make_app, check, files, fails):
    app = make_app(RIVAL, files=SINCE | WILD_EXAMPLE | files)

    outcome = check("--baseline", baseline("wild-example"), cwd=app)

    assert WILDCARD in [rule for rule, _, _ in blocking(check(app))]
    assert (outcome.code, notices(outcome)) == (int(fails), [])
