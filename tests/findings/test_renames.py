"""A baseline follows a finding to a new file or class, and accepts no other fault in its place."""

import json

import pytest

from tests.support.apps import write_files
from tests.support.samples import CLASH, SHARED, blocking, commit_all, notices

SETTINGS = {"laraudit.toml": 'baseline = "baseline.json"\n'}
REFRESH = "`laraudit check --write-baseline baseline.json`"
THROTTLED = "public function __construct() { $this->middleware('throttle:5,1'); } public function show() {}"
GUESSABLE = "public function show() { return \\Auth::attempt(request()->only('email', 'password')); }"
COUNTING = """public function show() {
    $count = \\Cache::get('n'.request()->ip(), 0);
    if ($count >= 5) { abort(429); }
    \\Cache::put('n'.request()->ip(), $count + 1, 60);
}"""
CONTROLLERS = {
    SHARED: THROTTLED,
    "unthrottled-login": GUESSABLE,
    "non-atomic-limiter": COUNTING,
    "missing-route-action": "public function shown() {}",
}


def controller(name, body, uri="/login"):
    space, _, short = f"App\\Http\\Controllers\\{name}".rpartition("\\")
    file = f"app/Http/Controllers/{name}.php".replace("\\", "/")
    return {
        file: f"<?php\nnamespace {space};\nclass {short} extends \\Illuminate\\Routing\\Controller {{\n{body}\n}}",
        "routes/web.php": f"""<?php
Route::post('{uri}', [\\{space}\\{short}::class, 'show']);
Route::get('/b', fn () => 1)->middleware('throttle:60,1');
""",
    }


@pytest.fixture
def accepted(make_app, check):
    def build(files, rule):
        app = make_app(files=files | SETTINGS)
        check("--write-baseline", "baseline.json", cwd=app)
        assert rule in {each["rule"] for each in json.loads((app / "baseline.json").read_text())["findings"]}
        return app

    return build


def replace_controller(app, files):
    (app / "app/Http/Controllers/LoginController.php").unlink()
    write_files(app, files)


def rules(outcome):
    return {each["rule"] for each in outcome.json["findings"]}


def as_of_0_1_0(app):
    written = json.loads((app / "baseline.json").read_text())
    entries = [{key: value for key, value in each.items() if key != "signs"} for each in written["findings"]]
    (app / "baseline.json").write_text(json.dumps({"version": 1, "findings": entries}))


@pytest.mark.parametrize("name", ["SignInController", "Auth\\LoginController"])
@pytest.mark.parametrize("rule", CONTROLLERS)
def test_a_renamed_controller_stays_accepted(accepted, check, rule, name):
    app = accepted(controller("LoginController", CONTROLLERS[rule]), rule)
    replace_controller(app, controller(name, CONTROLLERS[rule]))

    outcome = check(cwd=app)

    assert (rules(outcome), notices(outcome)) == (set(), [])


@pytest.mark.parametrize("old", [False, True])
@pytest.mark.parametrize("rule", CONTROLLERS)
def test_another_controller_on_another_path_is_new(accepted, check, rule, old):
    app = accepted(controller("LoginController", CONTROLLERS[rule]), rule)
    if old:
        as_of_0_1_0(app)
    replace_controller(app, controller("AdminController", CONTROLLERS[rule] + " public function more() {}", "/admin"))

    outcome = check(cwd=app)

    assert [REFRESH in each["advice"] for each in outcome.json["findings"] if each["rule"] == rule] == [True]
    assert {REFRESH in each["message"] for each in outcome.json["notices"]} == {True}


@pytest.mark.parametrize("old", [False, True])
def test_a_renamed_route_file_stays_accepted(accepted, check, old):
    app = accepted({"routes/web.php": "<?php require __DIR__.'/a.php';", "routes/a.php": f"<?php\n{CLASH}"}, SHARED)
    if old:
        as_of_0_1_0(app)
    (app / "routes/a.php").rename(app / "routes/b.php")
    (app / "routes/web.php").write_text("<?php require __DIR__.'/b.php';")
    assert (check(cwd=app).code, notices(check(cwd=app))) == (0, [])

    (app / "routes/b.php").write_text(f"<?php\n{CLASH}Route::get('/new', fn () => 1)->middleware('throttle:5,1');")

    assert blocking(check(cwd=app)) == [(SHARED, "routes/b.php", 4)]


def test_a_copy_is_new_while_the_first_stays(accepted, check):
    app = accepted(controller("LoginController", COUNTING), "non-atomic-limiter")
    first = (app / "routes/web.php").read_text()
    write_files(app, controller("CopyController", COUNTING))
    (app / "routes/web.php").write_text(
        first + "Route::post('/c', [App\\Http\\Controllers\\CopyController::class, 'show']);"
    )

    assert {file for _, file, _ in blocking(check(cwd=app))} == {"app/Http/Controllers/CopyController.php"}


def test_a_sign_does_not_depend_on_a_secret(accepted):
    def written(key):
        config = f"<?php return ['key' => 'base64:{key * 43}=', 'cipher' => 'AES-256-CBC'];"
        return (accepted({"config/app.php": config}, "exposed-app-key") / "baseline.json").read_text()

    assert written("A") == written("Q")


def test_a_renamed_env_file_gets_the_command_to_refresh(accepted, check):
    app = accepted({".env.production": "APP_ENV=production\nAPP_DEBUG=true"}, "debug-enabled")
    (app / ".env.production").rename(app / ".env.prod")

    assert [REFRESH in each["advice"] for each in check(cwd=app).json["findings"]] == [True]


def test_a_moved_app_gets_the_command_to_refresh(accepted, check):
    app = accepted({"routes/web.php": f"<?php\n{CLASH}"}, SHARED)
    moved = [each for each in app.iterdir() if each.name not in ("laraudit.toml", "baseline.json")]
    (app / "backend").mkdir()
    for each in moved:
        each.rename(app / "backend" / each.name)
    commit_all(app)

    report = check(cwd=app).json

    assert [REFRESH in each["advice"] for each in report["findings"]] == [True]
    assert [each["message"].endswith(f"in the top folder; run {REFRESH}") for each in report["notices"]] == [True]
