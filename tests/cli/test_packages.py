"""`laraudit packages`, and what vendor/ changes in the other commands."""

import json

import pytest

from tests.support.samples import commit_all, git
from tests.support.vendor import installed, package

BLOG = package("acme/blog", "Route::view('blog', 'v')->middleware('throttle:600,1');")
CLASH = "Route::post('/code', fn () => 1)->middleware('throttle:3,1');"
CSRF_COOKIE = (
    "Route::get('sanctum/csrf-cookie', 'Laravel\\\\Sanctum\\\\Http\\\\Controllers\\\\CsrfCookieController@show')"
    "->name('sanctum.csrf-cookie')->middleware(%s);"
)


def readings(outcome):
    return {each["name"]: each["read"] for each in outcome.json["apps"][0]["coverage"]["packages"]}


def uris(outcome):
    return [route["uri"] for route in outcome.json["apps"][0]["routes"]]


def test_each_package_is_listed_with_its_routes(make_app, laraudit):
    packages = (BLOG, package("acme/debug", dev=True), package("acme/old"), package("laravel/sanctum", version="4.0.0"))
    stale = {"acme/old": {"version": "2.0.0"}, "laravel/sanctum": {"version": "4.0.1"}}

    outcome = laraudit("packages", make_app(files=installed(*packages, locked=stale)))

    assert outcome.code == 0
    assert outcome.stdout.splitlines()[2:13] == [
        "Read from source",
        "  acme/blog: 1 route",
        "  acme/debug: for development only",
        "",
        "Read by a model",
        "  laravel/sanctum: 1 route",
        "    It is installed as 4.0.0, and composer.lock has 4.0.1.",
        "",
        "Not read",
        "  acme/old",
        "    It is installed as 1.0.0, and composer.lock has 2.0.0.",
    ]


@pytest.mark.parametrize(("middleware", "aspects"), [("'web'", []), ("['web', 'auth']", ["middleware"])])
def test_compare_holds_a_model_against_the_source(make_app, laraudit, middleware, aspects):
    sanctum = package("laravel/sanctum", CSRF_COOKIE % middleware, version="4.0.0")
    app = make_app(files=installed(sanctum, package("acme/shop", "Route::view('shop', 'v');")))

    outcome, text = laraudit("packages", app, "--compare", "--format", "json"), laraudit("packages", app, "--compare")

    assert [each["aspect"] for each in outcome.json["differences"]] == aspects
    assert outcome.code == text.code == len(aspects)
    assert ("GET /sanctum/csrf-cookie: middleware" in text.stdout) is bool(aspects)


def test_compare_lists_a_finding_that_needs_vendor(make_app, laraudit):
    outcome = laraudit("packages", make_app(CLASH, files=installed(BLOG)), "--compare", "--format", "json")

    assert {(each["aspect"], each["from_model"]) for each in outcome.json["differences"]} == {("finding", None)}


def test_compare_needs_vendor(make_app, laraudit):
    outcome = laraudit("packages", make_app(), "--compare")

    assert (outcome.code, "nothing to compare" in outcome.stderr) == (2, True)


def test_no_vendor(make_app, laraudit):
    app = make_app(files=installed(BLOG))

    with_it, without = (laraudit("routes", app, "--format", "json", *flag) for flag in ((), ("--no-vendor",)))

    assert (uris(with_it), readings(with_it)["acme/blog"]) == (["blog"], "source")
    assert (uris(without), readings(without)["acme/blog"]) == ([], "no")


def test_a_broken_package_counts_as_not_read(make_app, laraudit):
    outcome = laraudit("check", make_app(files=installed(package("acme/blog", "exit;"))), "--format", "json")

    assert (outcome.code, readings(outcome)["acme/blog"]) == (0, "no")


def test_a_damaged_list_of_packages_is_a_notice(make_app, laraudit):
    app = make_app(files=installed(BLOG) | {"vendor/composer/installed.json": '{"packages": ['})

    outcome = laraudit("check", app, "--format", "json")

    assert (outcome.code, readings(outcome)["acme/blog"]) == (0, "no")
    assert "vendor/composer/installed.json" in outcome.json["notices"][0]["message"]


def test_committed_only_reads_an_ignored_vendor_if_it_fits_the_staged_lock(make_app, laraudit):
    app = commit_all(make_app(files=installed(BLOG) | {".gitignore": "/vendor\n"}))
    lock = app / "composer.lock"

    before = laraudit("routes", app, "--committed-only", "--format", "json")
    lock.write_text(lock.read_text().replace("1.0.0", "1.1.0"))
    unstaged = laraudit("routes", app, "--committed-only", "--format", "json")
    git(app, "add", "composer.lock")
    staged = laraudit("routes", app, "--committed-only", "--format", "json")

    assert [uris(each) for each in (before, unstaged, staged)] == [["blog"], ["blog"], []]


def test_committed_only_reads_a_tracked_vendor_as_staged(make_app, laraudit):
    app = commit_all(make_app(files=installed(BLOG)))
    (app / "vendor/acme/blog/src/Provider.php").write_text("<?php")

    assert uris(laraudit("routes", app, "--committed-only", "--format", "json")) == ["blog"]


def test_no_finding_points_into_vendor(make_app, laraudit):
    code = (
        "RateLimiter::for('blog', fn () => Limit::perMinute(5)); Route::view('feed', 'v')->middleware('throttle:blog');"
    )
    app = make_app(CLASH, files=installed(BLOG, package("acme/feed", code)))

    findings = laraudit("check", app, "--format", "json").json["findings"]
    files = {place["file"] for each in findings for place in (each["location"], *each["related"])}

    assert files == {"composer.json", "routes/web.php"}
    assert [each["severity"] for each in findings if each["rule"] == "unkeyed-limiter"] == ["note"]


def test_a_comment_in_a_package_is_no_suppression(make_app, laraudit):
    app = make_app(files=installed(package("acme/blog", "/* laraudit: ignore[no-such-rule] why */")))

    assert laraudit("check", app, "--format", "json").json["notices"] == []


def test_a_baseline_entry_that_needs_vendor_is_not_stale_without_it(make_app, laraudit, tmp_path):
    app, baseline = make_app(CLASH, files=installed(BLOG)), tmp_path / "baseline.json"
    laraudit("check", app, "--write-baseline", baseline)

    without = laraudit("check", app, "--baseline", baseline, "--no-vendor", "--format", "json")
    (app / "routes/web.php").write_text("<?php")
    mended = laraudit("check", app, "--baseline", baseline, "--format", "json")

    assert {each["needs_vendor"] for each in json.loads(baseline.read_text())["findings"]} == {True}
    assert (without.code, without.json["notices"]) == (0, [])
    assert {each["kind"] for each in mended.json["notices"]} == {"stale-baseline"}


def test_a_library_with_a_provider_is_in_the_coverage(make_app, laraudit):
    library = package("acme/ids")
    del library["manifest"]["extra"]
    app = make_app(files=installed(library), boot="$this->app->register(\\Acme\\Ids\\Provider::class);")

    assert readings(laraudit("routes", app, "--format", "json"))["acme/ids"] == "source"


def test_a_package_that_only_a_later_environment_leaves_out_is_still_not_the_apps(make_app, laraudit):
    code = """/* laraudit: ignore[no-such-rule] why */
        if (env('BREAK')) exit;
        RateLimiter::for('blog', fn () => Limit::perMinute(5));
        Route::view('feed', 'v')->middleware('throttle:blog');"""
    environments = {".env.production": "APP_ENV=production\n", ".env.staging": "APP_ENV=staging\nBREAK=1\n"}
    app = make_app(files=installed(package("laravel/sanctum", code, version="4.0.0")) | environments)

    report = laraudit("check", app, "--format", "json").json

    assert [each["location"]["file"] for each in report["findings"]] == ["composer.json"]
    assert ("vendor/" in json.dumps(report), report["notices"]) == (False, [])


LOGIN = "Route::post('enter', fn (Request $r) => \\Auth::attempt($r->only('email', 'password')));"


@pytest.mark.parametrize("dev", [False, True])
@pytest.mark.parametrize(
    "code",
    [
        LOGIN,
        "Route::view('a', 'v')->middleware('throttle:0,1');",
        "RateLimiter::for('a', fn () => Limit::perMinute(5)); Route::view('a', 'v')->middleware('throttle:a');",
    ],
)
def test_a_package_for_development_has_no_findings(make_app, laraudit, code, dev):
    outcome = laraudit("check", make_app(files=installed(package("acme/blog", code, dev=dev))), "--format", "json")

    assert len(outcome.json["findings"]) == (0 if dev else 1)


def test_the_advice_for_a_packages_login_can_be_followed(make_app, laraudit):
    app = make_app(files=installed(package("acme/blog", LOGIN)))
    [finding] = laraudit("check", app, "--format", "json").json["findings"]

    (app / "routes/web.php").write_text("<?php " + LOGIN.replace(";", "->middleware('throttle:5,1,login');"))

    assert "belongs to acme/blog" in finding["advice"]
    assert laraudit("check", app, "--format", "json").json["findings"] == []


DEFINE = "RateLimiter::for('feed', fn ($request) => Limit::perMinute(5)->by($request->ip()));"
GAP = "\\Acme\\Unread::take($this->app['router']);"
ENDLESS = "for ($i = 0; $i < 40000; $i++) { for ($j = 0; $j < 40000; $j++) { $x = abs($j); } }" * 9


def findings_of(outcome, rule):
    return [each for each in outcome.json["findings"] if each["rule"] == rule]


@pytest.mark.parametrize("breakage", ["exit;", "throw new \\Exception;", ENDLESS], ids=["exit", "throw", "budget"])
def test_a_limiter_that_a_broken_package_may_define_is_not_called_undefined(make_app, laraudit, breakage):
    files = installed(package("acme/blog", breakage + DEFINE))
    app = make_app("Route::view('a', 'v')->middleware('throttle:feed');", files=files)

    assert findings_of(laraudit("check", app, "--format", "json"), "undefined-limiter") == []


@pytest.mark.parametrize("code", ["exit;", GAP])
def test_a_gap_in_a_package_without_limiters_hides_no_undefined_one(make_app, laraudit, code):
    source = "<?php namespace Acme\\Blog; class Provider extends \\Illuminate\\Support\\ServiceProvider"
    blog = package("acme/blog", files={"src/Provider.php": f"{source} {{ function boot() {{ {code} }} }}"})
    app = make_app("Route::view('a', 'v')->middleware('throttle:feed');", files=installed(blog))

    assert len(findings_of(laraudit("check", app, "--format", "json"), "undefined-limiter")) == 1


@pytest.mark.parametrize(("name", "count"), [("acme/blog", 0), ("laravel/scout", 1)])
def test_a_gap_in_a_package_raises_no_more_doubt_than_its_absence(make_app, laraudit, name, count):
    app = make_app("Route::view('a', 'v')->middleware('gatekeeper');", files=installed(package(name, GAP)))

    with_it, without = (laraudit("check", app, "--format", "json", *flag) for flag in ((), ("--no-vendor",)))

    assert [len(findings_of(each, "undefined-middleware")) for each in (with_it, without)] == [count, count]


def test_a_value_that_a_package_only_passes_on_is_the_apps_fault(make_app, laraudit):
    blog = package("acme/blog", "\\Illuminate\\Http\\Middleware\\TrustProxies::at(env('PROXIES'));")
    app = make_app(CLASH, files=installed(blog) | {".env.production": "APP_ENV=production\nPROXIES=*\n"})

    [finding] = findings_of(laraudit("check", app, "--format", "json"), "wildcard-proxy-trust")

    assert (finding["severity"], finding["location"]["file"]) == ("warning", ".env.production")


def test_an_app_without_packages_says_so(laraudit, make_app):
    assert "No package with a provider was found." in laraudit("packages", make_app()).stdout
