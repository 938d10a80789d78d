import pytest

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
    documented,
    of_rule,
)

OFF = f'[rules]\n{SHARED} = "off"\n'


@pytest.mark.parametrize(
    ("word", "severities", "code"), [("error", ["error"], 1), ("Note", ["note"], 0), ("off", [], 0)]
)
def test_a_rules_severity(make_app, check, word, severities, code):
    outcome = check(make_app(CLASH, files={"laraudit.toml": f'[rules]\n{SHARED} = "{word}"\n'}))

    assert ([each["severity"] for each in of_rule(outcome, SHARED)], outcome.code) == (severities, code)


@pytest.mark.parametrize(
    ("pattern", "left"),
    [
        *((pattern, 0) for pattern in ("routes", "./routes/", "routes/**", "**/routes/*.php", r"routes\web.php")),
        *((pattern, 1) for pattern in ("route", "web.php", "routes/api.php")),
    ],
)
def test_excluded_paths(make_app, check, pattern, left):
    assert len(blocking(check(make_app(CLASH, files={"laraudit.toml": f"exclude = ['{pattern}']"})))) == left


TRUSTING = {"config/trustedproxy.php": "<?php return ['proxies' => env('PROXIES')];", ".env.staging": "PROXIES=*"}


@pytest.mark.parametrize("pattern", [".env.staging", "config"])
def test_a_finding_is_excluded_by_its_value_or_by_the_code_that_reads_it(make_app, check, pattern):
    assert [file for _, file, _ in blocking(check(make_app(NO_CLASH, files=TRUSTING)))] == [".env.staging"]

    report = check(make_app(NO_CLASH, files=TRUSTING | {"laraudit.toml": f"exclude = ['{pattern}']"})).json

    assert [each for each in report["findings"] if ".env.staging" in each["environments"]] == []
    assert "in excluded paths" in report["verdict"]


@pytest.mark.parametrize("line", ["PROXIES=*", "APP_DEBUG=true"])
@pytest.mark.parametrize(("excluded", "left"), [(".env.staging", ".env.prod"), (".env.prod", ".env.staging")])
def test_an_excluded_env_file_hides_no_fault_of_another(make_app, check, line, excluded, left):
    files = TRUSTING | {excluded: line, left: line, "laraudit.toml": f"exclude = ['{excluded}']"}

    assert [file for _, file, _ in blocking(check(make_app(NO_CLASH, files=files)))] == [left]


def test_an_excluded_app_is_not_booted_and_an_excluded_file_still_is(tmp_path, check):
    build_app(tmp_path / "old", "Route::get(((;")
    build_app(tmp_path / "shop", NO_CLASH, api="Route::get('/a', fn () => 1)->middleware('throttle:60,1');")
    (tmp_path / "laraudit.toml").write_text('exclude = ["old", "shop/routes/api.php"]')

    outcome = check(tmp_path)

    assert (outcome.code, blocking(outcome)) == (1, clash_at("shop/routes/web.php")[:1])


def test_the_nearest_file_governs_an_app_wherever_the_run_starts(tmp_path, check):
    build_app(tmp_path / "shop", CLASH)
    build_app(tmp_path / "blog", CLASH, files={"laraudit.toml": ""})
    (tmp_path / "laraudit.toml").write_text('exclude = ["shop/routes", "blog/routes"]')
    commit_all(tmp_path)

    assert blocking(check(tmp_path)) == clash_at("blog/routes/web.php")
    assert (check(tmp_path / "shop").code, check(tmp_path / "blog").code) == (0, 1)


def test_config_names_a_file_anywhere(make_app, check, tmp_path):
    (tmp_path / "mine.toml").write_text(OFF)

    assert check(make_app(CLASH), "--config", tmp_path / "mine.toml").code == 0


def test_environments_choose_what_is_audited(make_app, check):
    envs = {".env.local": "TRUSTED_PROXIES=*", ".env.production": "TRUSTED_PROXIES=10.0.0.2"}
    app = make_app(NO_CLASH, files=PROXIES_FROM_ENV | envs | {"laraudit.toml": 'environments = [".env.production"]'})

    assert check(app).code == 0
    assert len(of_rule(check(app, "--environment", ".env.local"), WILDCARD)) == 1


def test_a_declared_front_and_replica_count_reach_the_rules(make_app, check):
    settings = 'replicas = 3\n[environment.".env.production"]\nfront = "cloudflare"\n'
    envs = dict.fromkeys((".env.production", ".env.staging"), "CACHE_STORE=file\n")

    outcome = check(make_app(NO_CLASH, files=envs | {"laraudit.toml": settings}))

    assert [each["environments"] for each in of_rule(outcome, "untrusted-proxy")] == [[".env.production"]]
    (finding,) = of_rule(outcome, "per-node-limiter-store")
    assert finding["environments"][:2] == list(envs)


def test_a_byte_order_mark_and_crlf_change_nothing(make_app, check):
    assert check(make_app(CLASH, files={"laraudit.toml": OFF.replace("\n", "\r\n").encode("utf-8-sig")})).code == 0


def test_the_documented_example_is_accepted(make_app, check):
    (example,) = documented("legacy.md", "toml")
    envs = dict.fromkeys((".env.production", ".env.staging"), "")
    baseline = {"laraudit-baseline.json": '{"version": 1, "findings": []}'}

    assert check(make_app(CLASH, files=envs | baseline | {"laraudit.toml": example})).code == 1


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("exlude = []", "unknown key 'exlude'; did you mean 'exclude'?"),
        ("[rule]", "did you mean 'rules'?"),
        ('[rules]\nshared_throttle_counter = "off"', f"did you mean '{SHARED}'?"),
        (f'[rules]\n{SHARED} = "warn"', "did you mean 'warning'?"),
        (f"[rules]\n{SHARED} = false", "choose from off, note, warning, error"),
        ("[rules]\nexclude = []", "move it above the first table"),
        ("[environment.defaults]\nreplica = 2", "did you mean 'replicas'?"),
        ("[environment.default]\nreplicas = 2", "did you mean 'defaults'?"),
        ('environment = ["defaults"]', "did you mean 'environments'?"),
        ('environments = [".env.exmaple"]', "did you mean '.env.example'?"),
        ('front = ["cloudfare"]', "cloudflare"),
        ('replicas = "3"', "whole number"),
        ("replicas = 0", "1 or more"),
        ("exclude = [1]", "list of strings"),
        ("replicas = 1\nexclude = routes", "line 2"),
        pytest.param("exclude = " + "[" * 10_000, "nested too deeply", id="nested"),
        ("\n# café".encode("latin-1"), "line 2 is not UTF-8"),
    ],
)
def test_a_wrong_setting_is_one_line_that_says_what_to_write(make_app, check, content, message):
    code, stdout, stderr = check(make_app(NO_CLASH, env="A=1", files={"laraudit.toml": content}))

    assert (code, stdout, len(stderr.splitlines())) == (2, "", 1)
    assert "laraudit.toml: " in stderr
    assert message in stderr
