"""One finding for each cause, at the line to edit, with advice that ends it."""

import re
from pathlib import Path

import pytest

from tests.support.route_snippets import get, group
from tests.support.samples import FIRST_LINE, PROXIES_FROM_ENV, SHARED, WILDCARD, blocking, notices, of_rule

CROWD = get("a", "throttle:60,1") + get("b", "throttle:5,1") + get("c", "throttle:20,1")
WILD = PROXIES_FROM_ENV | {".env.production": "APP_ENV=production\nTRUSTED_PROXIES=*\n"}
HOST = "forwarded-host-trust"
SIGN_IN = "Route::post('/%s', fn (Request $r) => Auth::attempt($r->only('email', 'password')));\n"


def places(finding):
    return [(each["file"], each["line"]) for each in (finding["location"], *finding["related"])]


def test_the_tightest_throttle_speaks_for_its_counter(make_app, check):
    [finding] = check(make_app(CROWD)).json["findings"]

    assert places(finding)[0] == ("routes/web.php", FIRST_LINE + 1)
    assert [each["message"] for each in finding["related"] if "change" in each["message"]] == [
        "change this to throttle:60,1,a",
        "change this to throttle:20,1,c",
    ]


def test_counters_are_one_cause_only_if_they_have_a_throttle_in_common(make_app, check):
    guests = get("g", "guest", "throttle:3,1") + get("h", "guest", "throttle:9,1")
    users = get("u", "auth", "throttle:4,1") + get("v", "auth", "throttle:40,1")

    assert len(of_rule(check(make_app(guests + users)), SHARED)) == 2
    assert len(of_rule(check(make_app(guests + users + get("both", "throttle:99,1"))), SHARED)) == 1


def test_a_throttle_that_shares_only_with_no_variable_set_is_no_part_of_the_warning(make_app, check):
    hosted = f"Route::domain(config('shop.host'))->group(function () {{ {get('d', 'guest', 'throttle:9,1')} }});"
    files = {"config/shop.php": "<?php return ['host' => env('SHOP_HOST')];", ".env.production": "SHOP_HOST=a.test"}

    warning, note = of_rule(check(make_app(CROWD + hosted, files=files, env={"SHOP_HOST": "a.test"})), SHARED)

    assert "throttle:9,1" not in str(warning["related"])
    assert (note["severity"], note["environments"]) == ("note", ["defaults"])


def test_the_throttles_of_one_stack_are_one_finding(make_app, check):
    outcome = check(make_app(get("a", "throttle:100,1", "throttle:5,1", "throttle:30,60")))

    assert [(each["rule"], each["severity"]) for each in outcome.json["findings"]] == [("stacked-throttle", "error")]


@pytest.mark.parametrize(("value", "rule"), [("*", WILDCARD), ("10.0.0.0/8", "broad-proxy-range")])
def test_the_env_line_comes_first_and_the_note_on_the_host_is_folded_in(make_app, check, value, rule):
    app = make_app(files=WILD | {".env.production": f"APP_ENV=production\nTRUSTED_PROXIES={value}\n"})
    outcome = check(app, "--environment", ".env.production")

    [finding] = outcome.json["findings"]
    assert (finding["rule"], places(finding)[:2]) == (rule, [(".env.production", 2), ("config/trustedproxy.php", 3)])
    assert "also believes X-Forwarded-Host" in finding["message"]
    assert finding["advice"].count("Set the trusted headers") == 1


def test_a_fallback_in_the_config_stays_the_line_to_edit(make_app, check):
    app = make_app(files={"config/trustedproxy.php": "<?php\nreturn ['proxies' => env('TRUSTED_PROXIES', '*')];"})

    assert blocking(check(app)) == [(WILDCARD, "config/trustedproxy.php", 2)]


def test_a_finding_of_another_rule_that_blocks_is_not_folded(make_app, check):
    outcome = check(make_app(files=WILD | {"laraudit.toml": f'[rules]\n{HOST} = "warning"\n'}))

    assert [rule for rule, _, _ in blocking(outcome)] == [HOST, WILDCARD]


def test_the_note_on_stock_proxy_settings_takes_one_line(make_app, laraudit):
    report = laraudit("check", cwd=make_app(get("a", "throttle:5,1"), files={"config/trustedproxy.php": None})).stdout

    assert re.match(r"note\[implicit-proxy-trust\] bootstrap/app.php:\d+:\d+: With no proxies set.*\n\nIn ", report)


def test_the_baseline_of_the_first_release_accepts_folded_and_moved_findings(make_app, check):
    baseline = Path(__file__).with_name("baselines-0.1.0") / "causes.json"

    same = check(make_app(CROWD, files=WILD), "--baseline", baseline)
    grown = check(make_app(CROWD + get("d", "throttle:90,1"), files=WILD), "--baseline", baseline)

    assert (same.json["findings"], notices(same)) == ([], [])
    assert blocking(grown) == [(SHARED, "routes/web.php", FIRST_LINE + 3)]


@pytest.mark.parametrize(("file", "line"), [("config/trustedproxy.php", "return"), (".env.production", "TRUSTED")])
def test_comments_of_the_first_release_accept_folded_and_moved_findings(make_app, check, file, line):
    routes = CROWD.replace(";\n", f"; // laraudit: ignore[{SHARED}] one budget\n")
    commented = WILD[file].replace(line, f"# laraudit: ignore[{WILDCARD}] only our proxy connects\n{line}", 1)

    outcome = check(make_app(routes, files=WILD | {file: commented}))

    assert (outcome.code, notices(outcome), outcome.json["summary"]["suppressed"]) == (0, [], 4)


@pytest.mark.parametrize(
    "routes",
    [
        pytest.param(CROWD + get("d", "throttle:5,1,x") + get("e", "throttle:50,1,x"), id="two-counters"),
        pytest.param(get("a", "throttle:5,1") + get("b", "throttle:9,1").replace(":9", ":'.(9).'"), id="one-unfixable"),
        pytest.param(group("throttle:60,1", get("a", "throttle:5,1"), get("b")) + get("c", "throttle:9,1"), id="stack"),
    ],
)
def test_as_many_findings_are_fixed_as_were_promised(make_app, laraudit, check, routes):
    app = make_app(routes)
    [promised] = re.findall(r"laraudit fixes (\d+ findings?);", laraudit("check", app).stdout)

    outcome = check(app, "--fix")

    assert f"fixed {promised} in" in outcome.stderr
    assert outcome.json["findings"] == []


def test_all_the_advice_for_an_app_together_leaves_no_finding(make_app, check):
    logins = "".join(SIGN_IN % uri for uri in ("login", "admin/login", "api/login", "admin-login"))
    stacked = group("throttle:100,1", get("x", "throttle:10,1"), get("y", "throttle:30,60", "throttle:4,1"))
    app = make_app(logins + stacked + CROWD + get("login", "throttle:10,1"))
    lines = (app / "routes/web.php").read_text().splitlines()
    findings = check(app).json["findings"]
    assert {each["rule"] for each in findings} == {SHARED, "stacked-throttle", "unthrottled-login"}

    edits = [(each["location"], each["advice"]) for each in findings]
    edits += [(label, label["message"]) for each in findings for label in each["related"]]
    for at, text in sorted(edits, key=lambda edit: -edit[0]["column"]):
        line = lines[at["line"] - 1]
        if changed := re.search(r"change \S+ to (throttle:[\w,-]+)", text):
            line = f"{line[: at['column']]}{changed[1]}{line[at['end_column'] - 2 :]}"
        elif added := re.search(r"->middleware\('throttle:[\w,-]+'\)", text):
            line = f"{line.removesuffix(';')}{added[0]};"
        lines[at["line"] - 1] = line
    (app / "routes/web.php").write_text("\n".join(lines))

    assert check(app).json["findings"] == []


def test_a_route_whose_host_differs_by_environment_is_one_finding(make_app, check):
    routes = f"Route::domain(config('site.host'))->group(function () {{ {SIGN_IN % 'login'} }});"
    files = {"config/site.php": "<?php return ['host' => env('HOST')];"}
    files |= {".env.production": "HOST=shop.test", ".env.staging": "HOST=next.shop.test"}

    [finding] = check(make_app(routes, files=files)).json["findings"]

    assert {".env.production", ".env.staging", "defaults"} <= set(finding["environments"])


@pytest.mark.parametrize(
    ("rule", "parts"),
    [
        ("shadowed-route", {"routes": "".join(get(uri, "auth") + get(uri, "web") for uri in "ab")}),
        (
            "missing-route-action",
            {
                "routes": "Route::get('/a', 'App\\Shop@pay')->name('a'); Route::get('/b', 'App\\Shop@ship');",
                "files": {
                    "app/Shop.php": "<?php namespace App; class Shop { function go() { route('a'); url('/b'); } }"
                },
            },
        ),
        (
            "dropped-throttle",
            {
                "routes": "Route::get('/search', fn () => 1); Route::get('/export', fn () => 1);",
                "boot": "".join(f"RateLimiter::for('{n}', fn () => Limit::perHour(5));" for n in ("search", "export")),
            },
        ),
    ],
)
def test_one_habit_is_one_finding(make_app, check, rule, parts):
    [finding] = check(make_app(**parts)).json["findings"]

    assert (finding["rule"], "Do the same for the other" in finding["advice"]) == (rule, True)


UNDER_ONE = group("throttle:100,1", "\n", get("a", "throttle:20,1"), get("b", "throttle:6,1"))


def test_the_stacks_under_one_throttle_are_one_finding_at_that_throttle(make_app, check):
    app = make_app(UNDER_ONE)
    [finding] = check(app).json["findings"]

    assert places(finding)[0] == ("routes/web.php", FIRST_LINE)
    assert "Only 3 a minute pass" in finding["message"]
    assert finding["advice"].startswith("Change throttle:100,1 to throttle:100,1,web")
    assert [each["message"] for each in finding["related"] if "change" in each["message"]] == [
        "change this to throttle:6,1,b",
        "change this to throttle:20,1,a",
    ]
    check(app, "--fix")
    assert check(app).json["findings"] == []


@pytest.mark.parametrize(("marked", "left"), [(["100,1"], 0), (["20,1"], 1), (["20,1", "6,1"], 0)])
def test_a_comment_accepts_stacks_at_the_outer_throttle_or_at_each_inner_one(make_app, check, marked, left):
    comment = " // laraudit: ignore[stacked-throttle] meant"
    lines = (line + comment * any(f":{each}" in line for each in marked) for line in UNDER_ONE.splitlines())
    outcome = check(make_app("\n".join(lines)))

    assert (len(of_rule(outcome, "stacked-throttle")), notices(outcome)) == (left, [])


def test_of_limiters_that_race_the_one_before_a_secret_speaks(make_app, check):
    counts = "$k = '%s'.request()->ip(); abort_if(($n = cache()->get($k, 0)) >= 5, 429); cache()->put($k, $n + 1, 60);"
    tries = "auth()->attempt(request()->only('email', 'password'));"
    routes = f"Route::post('/export', function () {{ {counts % 'export'} }});\n"
    routes += f"Route::post('/login', function () {{ {counts % 'login'} {tries} }});\n"

    [finding] = (each for each in check(make_app(routes)).json["findings"] if each["rule"] == "non-atomic-limiter")

    assert "POST /login" in finding["message"]
    assert ("routes/web.php", FIRST_LINE) in places(finding)
