import re
import stat
import subprocess

import pytest
from auditor.rules.registry import Rule

from auditor.audit import fixing, rulebook
from auditor.findings.finding import Edit, Finding, Label
from tests.support.apps import IMPORTS, build_app
from tests.support.command import COMMAND
from tests.support.route_snippets import get
from tests.support.samples import CLASH, NO_CLASH, SHARED, append, blocking, clash_at, git, snapshot

ODD_FILE = b"\xef\xbb\xbf" + f"<?php // café\n{IMPORTS}\t{CLASH}?>".replace("\n", "\r\n").encode("latin-1")


def without_prefixes(content):
    return re.sub(rb"(throttle:\d+,1),[^']+", rb"\1", content)


def test_fix_changes_only_the_throttles_and_converges(make_app, check):
    app = make_app(files={"routes/web.php": ODD_FILE})
    file = app / "routes/web.php"
    file.chmod(0o640)
    before = snapshot(app)

    outcome = check(app, "--fix")

    after = snapshot(app)
    assert (outcome.code, blocking(outcome)) == (0, [])
    assert "fixed 1 finding in routes/web.php" in outcome.stderr
    assert after["routes/web.php"] != ODD_FILE
    assert after | {"routes/web.php": without_prefixes(after["routes/web.php"])} == before
    assert stat.S_IMODE(file.stat().st_mode) == 0o640
    assert "fixed 0 findings" in check(app, "--fix").stderr
    assert snapshot(app) == after


def test_stacked_throttles_get_their_own_counters(make_app, check):
    app = make_app(api="Route::post('/login', fn () => 1)->middleware('throttle:5,1');", api_group="'throttle:60,1'")

    assert check(app).code == 1
    assert check(app, "--fix").code == 0
    assert check(app).code == 0


def test_a_custom_429_gets_its_headers(make_app, check):
    boot = """
        RateLimiter::for('search', fn (Request $request) => Limit::perMinute(5)->by($request->ip())
            ->response(fn (Request $request, array $headers) => response('Slow down', 429)));
    """
    app = make_app("Route::get('/search', fn () => 1)->middleware('throttle:search');", boot=boot)

    assert check(app, "--fix").code == 0
    assert "response('Slow down', 429, $headers)" in (app / "app/Providers/AppServiceProvider.php").read_text()


def test_diff_changes_nothing_and_git_applies_it(tmp_path, laraudit):
    patched, fixed = (build_app(tmp_path / name / "my app", files={"routes/web.php": ODD_FILE}) for name in "ab")
    before = snapshot(patched)

    done = subprocess.run([*COMMAND, "check", "my app", "--diff"], cwd=patched.parent, capture_output=True)

    assert (done.returncode, snapshot(patched)) == (1, before)
    git(patched.parent, "apply", input=done.stdout)
    laraudit("check", fixed, "--fix", "--format", "json")
    assert snapshot(patched) == snapshot(fixed) != before


@pytest.mark.parametrize(
    "parts",
    [
        pytest.param({"routes": NO_CLASH, "proxies": "'*'"}, id="proxy-trust"),
        pytest.param({"routes": CLASH, "laravel": "5.8.38"}, id="no-prefix-before-6"),
        pytest.param({"routes": CLASH, "api": "Route::get(((;"}, id="broken-start-up"),
        pytest.param({"routes": CLASH.replace(";", f"; // laraudit: ignore[{SHARED}] meant")}, id="suppressed"),
        pytest.param({"routes": CLASH, "files": {"laraudit.toml": "exclude = ['routes']"}}, id="excluded"),
    ],
)
def test_what_is_never_edited(make_app, check, parts):
    app = make_app(**parts)
    before = snapshot(app)

    assert check(app, "--fix").code == check(app).code
    assert snapshot(app) == before


def test_with_a_baseline_only_new_findings_are_fixed(make_app, check):
    app = make_app(CLASH)
    check("--write-baseline", "baseline.json", cwd=app)
    append(app / "routes/web.php", "Route::get('/new', fn () => 1)->middleware('throttle:5,1');\n")

    assert check("--fix", "--baseline", "baseline.json", cwd=app).code == 0
    assert blocking(check(app)) == clash_at()


def test_a_linked_file_stays_a_link(make_app, check):
    app = make_app(CLASH)
    (app / "routes/web.php").rename(app / "routes/real.php")
    (app / "routes/web.php").symlink_to("real.php")

    assert check(app, "--fix").code == check(app).code == 0
    assert (app / "routes/web.php").is_symlink()


def test_a_file_saved_during_the_audit_is_not_overwritten(make_app, check, monkeypatch):
    app, fix = make_app(CLASH), fixing.fix
    monkeypatch.setattr(fixing, "fix", lambda *arguments: append(app / "routes/web.php", "// new") or fix(*arguments))

    outcome = check(app, "--fix")

    assert outcome.code == 2
    assert "routes/web.php: changed during the audit" in outcome.stderr
    assert (app / "routes/web.php").read_text().endswith(CLASH + "// new")


@pytest.mark.parametrize(
    "bad",
    [
        pytest.param("'throttle:2,1,bad' ((", id="does-not-parse"),
        pytest.param("'throttle:2,1,bad' ", id="finding-stays"),
        pytest.param("'throttle:2:60'", id="adds-a-finding"),
        pytest.param("DB::table('limits')->value('name')", id="adds-a-blind-spot"),
    ],
)
def test_a_fix_that_the_second_audit_rejects_is_dropped_and_the_others_are_kept(make_app, check, monkeypatch, bad):
    replacements = {"2,1,one": "'throttle:2,1,a'", "2,1,bad": bad, "2,1,two": "'throttle:2,1,b'"}

    def rename(site):
        for throttle in (throttle for route in site.app.routes for throttle in route.throttles):
            if text := replacements.get(throttle.parameters):
                at = throttle.at
                yield Finding(throttle.parameters, "Rename.", "Rename.", Label(at, ""), fix=(Edit(at, text),))

    others = [rule for rule in rulebook.all_rules() if rule.id != SHARED]
    monkeypatch.setattr(rulebook, "all_rules", lambda: [*others, Rule(SHARED, rename, False)])
    app = make_app(
        "".join(f"Route::get('/{old}', fn () => 1)->middleware('throttle:{old}');\n" for old in replacements)
    )

    outcome = check(app, "--fix")

    assert re.findall(r"middleware\('throttle:2,1,(\w+)'\);", (app / "routes/web.php").read_text()) == ["a", "bad", "b"]
    assert outcome.code == 1
    assert "left 1 finding alone" in outcome.stderr


COMPARED = """
    $limit = 'throttle:30,1';
    Route::get('/search', fn () => 1)->middleware($limit);
    Route::get('/instant', fn () => 1)->middleware('throttle:60,1');
    $page = Route::get('/page', fn () => 1);
"""


@pytest.mark.parametrize(
    "use",
    [
        "if ($limit === 'throttle:30,1') { Route::get('/extra', fn () => 1); }",
        "if ($limit !== 'throttle:30,1') { Route::get('/extra', fn () => 1); }",
        "if ($limit === 'throttle:30,1') { $page->middleware('auth'); }",
        "$page->name($limit);",
        "if (env('EXTRA') && $limit === 'throttle:30,1') { Route::get('/extra', fn () => 1); }",
    ],
)
@pytest.mark.parametrize("narrowing", [[], ["--environment", ".env.example"], ["--config", "one.toml"]])
def test_an_edit_that_changes_the_route_table_of_any_environment_is_dropped(make_app, check, use, narrowing):
    files = {".env.staging": "EXTRA=1", "one.toml": "environments = ['.env.example']"}
    app = make_app(f"{COMPARED}    {use}", env="A=1", files=files)

    check("--fix", *narrowing, cwd=app)

    fixed = (app / "routes/web.php").read_text()
    assert "$limit = 'throttle:30,1';" in fixed
    assert "'throttle:60,1," in fixed


def test_a_throttle_that_relies_on_defaults_or_is_in_a_variable_is_still_fixed(make_app, check):
    app = make_app(COMPARED.replace("60,1", "60") + "    Route::get('/bare', fn () => 1)->middleware('throttle');")

    assert "fixed 1 finding" in check(app, "--fix").stderr


def test_an_edit_that_would_change_proxy_trust_is_not_made(laraudit, make_app):
    limits = "<?php namespace App; class Limits { const SLOW = 'throttle:5,1'; }"
    trusted = r"<?php return ['proxies' => strlen(App\Limits::SLOW) === 12 ? '10.0.0.1' : null];"
    routes = r"Route::view('a', 'v')->middleware(App\Limits::SLOW); Route::view('b', 'v')->middleware('throttle:60,1');"
    app = make_app(routes, files={"app/Limits.php": limits, "config/trustedproxy.php": trusted})

    laraudit("check", app, "--fix")

    assert (app / "app/Limits.php").read_text() == limits


@pytest.mark.parametrize(("written", "fixed"), [("", ":10,15,a"), (":20", ":20,15,a"), (":20,2", ":20,2,a")])
def test_a_prefix_keeps_the_defaults_of_a_subclass(make_app, check, written, fixed):
    subclass = r"""<?php namespace App; class Slow extends \Illuminate\Routing\Middleware\ThrottleRequests {
        function handle($request, \Closure $next, $most = 10, $minutes = 15, $prefix = '') {
            return parent::handle($request, $next, $most, $minutes, $prefix);
        } }"""
    app = make_app(
        get("a", f"slow{written}") + get("b", "slow:90,1"),
        middleware=r"$middleware->alias(['slow' => App\Slow::class]);",
        files={"app/Slow.php": subclass},
    )
    [finding] = check(app).json["findings"]

    assert f"change slow{written} to slow{fixed}." in finding["advice"]
    assert check(app, "--fix").json["findings"] == []
    assert f"'slow{fixed}'" in (app / "routes/web.php").read_text()
