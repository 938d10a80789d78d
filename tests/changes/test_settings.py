"""Proxy trust, settings and environments."""

import pytest

from tests.support.access import config
from tests.support.samples import CLASH, SHARED

KEY = "base64:2fl+Ktvkfl+Fuz4Qp/A75G2RTiWVA/ZoKZvp6fiiM10="
OTHER_KEY = "base64:Zm9vYmFyQmF6UXV4MTIzNDU2Nzg5MEFiQ2RFZkdoSWo="
LIVE = ".env.production"


@pytest.mark.parametrize(
    ("before", "after", "kinds"),
    [
        ("['10.0.0.1']", "'*'", ["wider-proxy-trust"]),
        ("['10.0.0.1']", "['10.0.0.0/24']", ["wider-proxy-trust"]),
        ("['10.0.0.1']", "['10.0.0.1', '::1']", ["wider-proxy-trust"]),
        ("[]", "['10.0.0.1']", ["wider-proxy-trust"]),
        ("['10.0.0.1'], headers: 2", "['10.0.0.1'], headers: 6", ["wider-proxy-trust"]),
        ("['10.0.0.1'], headers: 6", "['10.0.0.1'], headers: 2", ["changed-proxy-trust"]),
        ("['10.0.0.1']", "['10.0.0.2']", ["changed-proxy-trust"]),
        ("'*'", "['10.0.0.1']", ["changed-proxy-trust"]),
        ("['10.0.0.1']", "app('x')->proxies()", ["unknown"]),
        ("['10.0.0.1', '10.0.0.2']", "'10.0.0.2,10.0.0.1'", []),
    ],
)
def test_other_proxies(changing, before, after, kinds):
    found = changing(proxies=before).edit(f"at: {before}", f"at: {after}", "bootstrap/app.php").changes()

    assert [kind for kind, *_ in found] == kinds
    assert all("trustProxies" in line for *_, line in found)


def test_a_setting_is_told_with_its_environment_and_line(changing):
    changed = changing(env={"APP_ENV": "local"}, files={LIVE: "APP_ENV=production\nSESSION_LIFETIME=120\n"})

    [change] = changed.edit("120", "600", LIVE).run().json["changes"]

    assert (change["kind"], change["weakens"], change["environments"]) == ("changed-setting", False, [LIVE])
    assert change["message"].replace('"', "") == "session.lifetime went from 120 to 600"
    assert change["location"] == {"file": LIVE, "line": 2}


@pytest.mark.parametrize(("file", "stage", "code"), [(LIVE, "production", 1), (".env.example", "local", 0)])
def test_debug_weakens_only_a_deployment(changing, file, stage, code):
    changed = changing(files={file: f"APP_ENV={stage}\nAPP_DEBUG=false\n"}).edit("false", "true", file)

    assert changed.verdict() == (code, ["weaker-setting" if code else "changed-setting"])


def test_a_default_that_is_written_out_is_no_change(changing):
    changed = changing(files={LIVE: "APP_ENV=production\n"})

    assert changed.edit("\n", "\nSESSION_LIFETIME=120\n", LIVE).is_no_change()


def test_an_entry_is_told_once_and_without_its_array(changing):
    changed = changing(files=config("auth", "'guards' => ['web' => ['driver' => 'session', 'provider' => 'users']]"))

    [(_, message, _)] = changed.edit("'users'", "'staff'", "config/auth.php").changes()

    assert message == 'auth.guards.web.provider went from "users" to "staff"'


def test_an_empty_list_for_a_key_that_was_not_set_is_no_change(changing):
    changed = changing(laravel="10.48.0")

    assert changed.edit("return [", "return ['previous_keys' => [],", "config/app.php").is_no_change()


def test_a_setting_that_cannot_be_read_is_unknown(changing):
    changed = changing(files=config("session", "'lifetime' => 120"))

    assert changed.edit("120", "app('x')->minutes()", "config/session.php").verdict() == (0, ["unknown"])


def test_an_ignored_env_file_is_no_change(changing):
    assert changing(files={".gitignore": ".env\n"}).write({".env": "APP_ENV=production\nAPP_DEBUG=true"}).is_no_change()


def test_a_second_deployment_with_an_old_fault_is_new(changing):
    faulty = "APP_ENV=production\nAPP_DEBUG=true\n"
    outcome = changing(files={LIVE: faulty}).write({".env.staging": faulty}).run()

    assert [each["kind"] for each in outcome.json["changes"]] == ["added-environment"]
    assert [(each["rule"], each["location"]["file"]) for each in outcome.json["findings"]] == [
        ("debug-enabled", ".env.staging")
    ]


def test_a_finding_that_has_become_worse_says_what_it_was(changing):
    changed = changing(CLASH, files={"laraudit.toml": f'[rules]\n{SHARED} = "note"\n'})

    outcome = changed.edit("note", "error", "laraudit.toml").run()

    assert outcome.code == 1
    assert outcome.json["findings"][0]["message"].endswith(" Before this change it was only a note.")


def test_code_that_makes_a_fault_of_an_undeployed_env_file_blocks(changing):
    files = {LIVE: "APP_ENV=production\n", ".env.example": "APP_ENV=local\nTP=*\n"}
    outcome = changing(files=files).edit("[]", "env('TP', [])", "config/trustedproxy.php").run("--fail-on", "note")

    assert "wildcard-proxy-trust" in {each["rule"] for each in outcome.json["findings"]}


@pytest.mark.parametrize("name", ["text", "short", "json", "markdown", "github"])
def test_no_secret_is_shown(changing, name):
    lines = "APP_ENV=production\nAPP_KEY=%s\nAPP_URL=https://me:%s@a.test\nHOOK_SECRET=%s\n"
    files = {LIVE: lines % (KEY, "hunter2pass", "s3cr3tOld")} | config("hook", "'secret' => env('HOOK_SECRET')")
    changed = changing("Route::post('/h/'.config('hook.secret'), fn () => 1)->middleware('auth');", files=files)
    changed.write({LIVE: lines % (OTHER_KEY, "hunter3pass", "s3cr3tNew")})

    outcome = changed.edit("->middleware('auth');", "; // token=Zq81xK3mP9vL2nR7tY4w").run(format=name)

    assert "lost-auth" in outcome.stdout
    assert name == "short" or "app.key has another secret value" in outcome.stdout
    for secret in (KEY[7:20], OTHER_KEY[7:20], "hunter", "s3cr3t", "Zq81xK3m"):
        assert secret not in outcome.stdout + outcome.stderr


@pytest.mark.parametrize("name", ["text", "json", "markdown", "github"])
@pytest.mark.parametrize("is_hidden_later", [True, False])
def test_what_one_side_knows_for_a_secret_is_shown_for_neither(changing, name, is_hidden_later):
    value = "correct-horse-battery"
    old, new = (f"'{value}'", "config('hook.token')")[:: 1 if is_hidden_later else -1]
    route = f"Route::get('/hook/'.{old}, fn () => 1)->middleware(['auth', 'can:'.{old}]);"
    files = {LIVE: f"APP_ENV=production\nHOOK_TOKEN={value}\n"} | config("hook", "'token' => env('HOOK_TOKEN')")
    changed = changing(route, files=files).edit(old, new)

    assert changed.is_no_change()
    for edit in (("'auth', 'can:'", "'can:x'"), ("Route::get", "Route::post")):
        shown = changed.edit(*edit).run(format=name).stdout
        assert (value in shown, "HOOK" in shown) == (False, True)


GUARDED = "Route::get('/a', fn () => 1)->middleware(env('OPEN') ? [] : ['auth']);"


def test_settings_that_leave_out_every_deployment_hide_no_lost_check(changing):
    changed = changing(GUARDED, env={"APP_ENV": "local"}, files={LIVE: "APP_ENV=production\n"}).edit("'auth'", "")

    code, kinds = changed.write({"laraudit.toml": 'environments = [".env.example"]'}).verdict()

    assert (code, kinds[0]) == (1, "lost-auth")


def test_a_new_deployment_is_held_beside_an_old_one(changing):
    changed = changing(GUARDED, files={LIVE: "APP_ENV=production\n"})
    changed.write({".env.staging": "APP_ENV=production\nOPEN=1\n"})

    change, _ = changed.run().json["changes"]

    assert (change["kind"], change["weakens"], change["location"]["file"]) == ("lost-auth", False, ".env.staging")
    assert changed.edit("'auth'", "").verdict("--environment", ".env.staging")[0] == 1


def test_a_first_deployment_does_not_list_what_its_stand_in_left_open(changing):
    changed = changing(env={"APP_ENV": "local", "APP_DEBUG": "true"}).write({LIVE: "APP_ENV=production\n"})

    assert "unknown" not in changed.verdict()[1]
