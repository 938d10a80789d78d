"""`laraudit scaffold backpressure`: what it writes, where, and what it leaves alone."""

import json
import os
import re

import pytest

from tests.support.apps import build_app

MIDDLEWARE = "app/Http/Middleware/Backpressure.php"
CONFIG = "config/backpressure.php"
NEW_KERNEL = r"""<?php
    namespace App\Http;
    class Kernel extends \Illuminate\Foundation\Http\Kernel { protected $middlewareAliases = []; }
"""


@pytest.fixture
def scaffold(laraudit):
    return lambda *arguments, **options: laraudit("scaffold", "backpressure", *arguments, **options)


def contents(root):
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in root.rglob("*") if path.is_file()}


def listed(outcome, change):
    return set(re.findall(rf"(?m)^  {change} +(.+)$", outcome.stdout))


def manifest(psr4, **more):
    return json.dumps({"require": {"laravel/framework": "^12.0"}, "autoload": {"psr-4": psr4}, **more})


def test_it_adds_the_files_that_it_lists_and_changes_no_other(make_app, scaffold):
    app = make_app()
    before = contents(app)

    outcome = scaffold(app)

    after = contents(app)
    assert (outcome.code, outcome.stderr) == (0, "")
    assert listed(outcome, "create") == after.keys() - before.keys()
    assert listed(outcome, "create") > {MIDDLEWARE, CONFIG, "tests/Feature/BackpressureTest.php"}
    assert before.items() <= after.items()


def test_a_dry_run_says_the_same_and_writes_nothing(make_app, scaffold):
    app = make_app()
    before = sorted(app.rglob("*"))

    dry = scaffold(app, "--dry-run")

    assert sorted(app.rglob("*")) == before
    assert dry.stdout == scaffold(app).stdout + "\nThis was a dry run: nothing was written.\n"


def test_one_file_in_the_way_stops_everything_until_forced(make_app, scaffold):
    app = make_app(files={CONFIG: "<?php return ['mine'];"})
    before = contents(app)

    refused = scaffold(app)
    dry_run = scaffold(app, "--force", "--dry-run")

    assert (refused.code, refused.stdout, contents(app)) == (2, "", before)
    assert CONFIG in refused.stderr
    assert "--force" in refused.stderr
    assert listed(dry_run, "replace") == listed(scaffold(app, "--force"), "replace") == {CONFIG}
    assert b"'policies'" in contents(app)[CONFIG]


def test_a_second_run_restores_only_what_is_missing(make_app, scaffold):
    app = make_app()
    scaffold(app)
    (app / CONFIG).write_bytes((app / CONFIG).read_bytes().replace(b"\n", b"\r\n"))
    before = contents(app)
    (app / MIDDLEWARE).unlink()

    assert listed(scaffold(app), "create") == {MIDDLEWARE}
    assert contents(app) == before


@pytest.mark.parametrize(
    ("laravel", "parts", "places"),
    [
        ("8.83.27", {}, ["'providers' in config/app.php", "$routeMiddleware in app/Http/Kernel.php", "PHP 8.0"]),
        ("10.48.0", {"files": {"app/Http/Kernel.php": NEW_KERNEL}}, ["$middlewareAliases in app/Http/Kernel.php"]),
        ("12.67.0", {"layout": "kernel"}, ["'providers' in config/app.php", "app/Http/Kernel.php"]),
        ("13.26.1", {}, ["list in bootstrap/providers.php", "withMiddleware() in bootstrap/app.php"]),
        ("11.0.0", {"files": {"bootstrap/providers.php": None}}, ["->withProviders([App\\Providers\\Back"]),
    ],
)
def test_the_steps_follow_the_apps_layout(make_app, scaffold, laravel, parts, places):
    steps = scaffold(make_app(laravel=laravel, **parts)).stdout

    assert [place for place in places if place not in steps] == []


@pytest.mark.parametrize(("laravel", "own"), [("9.52.0", True), ("10.13.5", True), ("^10.0", True), ("10.14.0", False)])
def test_only_releases_that_may_lack_global_http_middleware_get_their_own_factory(make_app, scaffold, laravel, own):
    app = make_app(laravel=laravel)
    scaffold(app)

    assert (app / "app/Backpressure/RecordingHttpFactory.php").exists() == own
    assert ("globalMiddleware" in (app / "app/Providers/BackpressureServiceProvider.php").read_text()) != own


def test_it_uses_the_apps_namespaces(make_app, scaffold):
    base = {"tests/TestCase.php": "<?php namespace Acme\\Specs; abstract class TestCase {}"}
    app = make_app(files={"composer.json": manifest({"Lib\\": "lib/", "Acme\\Café\\": "./app"}), **base})

    outcome = scaffold(app)

    written = {name: (app / name).read_text("utf-8") for name in listed(outcome, "create")}
    assert "namespace Acme\\Café\\Http\\Middleware;" in written[MIDDLEWARE]
    assert "use Acme\\Specs\\TestCase;" in written["tests/Feature/BackpressureTest.php"]
    assert [text for text in (*written.values(), outcome.stdout) if "App\\" in text] == []


def test_it_follows_the_app_namespace_to_another_folder(make_app, scaffold):
    app = make_app(files={"composer.json": manifest({"App\\": "src/App/"})})

    assert "src/App/Http/Middleware/Backpressure.php" in listed(scaffold(app), "create")


def test_a_tenancy_package_supplies_the_tenant(make_app, scaffold):
    require = {"laravel/framework": "^12.0", "stancl/tenancy": "^3.9"}
    app = make_app(laravel="^12.0", files={"composer.json": manifest({"App\\": "app/"}, require=require)})
    scaffold(app)

    assert "tenant()?->getTenantKey()" in (app / "app/Backpressure/ClientKey.php").read_text()


@pytest.mark.parametrize("start", [".", "my café", "my café/routes"])
def test_it_finds_the_app_from_above_and_below(tmp_path, scaffold, start):
    app = build_app(tmp_path / "my café")

    assert scaffold(cwd=tmp_path / start).code == 0
    assert (app / MIDDLEWARE).is_file()
    assert (app / CONFIG).is_file()
    assert os.listdir(tmp_path) == ["my café"]


@pytest.mark.parametrize(
    ("parts", "cause"),
    [
        ({"laravel": "7.30.4"}, "needs Laravel 8.13 or later, not 7.30.4"),
        ({"files": {"composer.json": manifest({"Lib\\": "lib/"})}}, "has no entry for app/"),
        ({"files": {"composer.json": manifest({"A; echo 1; //\\": "app/"})}}, "is not a PHP namespace"),
        ({"files": {f"{CONFIG}/notes": "mine"}}, f"{CONFIG}: is not a regular file"),
    ],
)
def test_an_app_that_cannot_take_the_code_is_left_alone(make_app, scaffold, parts, cause):
    app = make_app(**parts)
    before = contents(app)

    outcome = scaffold(app, "--force")

    assert (outcome.code, contents(app)) == (2, before)
    assert cause in outcome.stderr


def test_it_does_not_choose_between_apps(make_app, scaffold, tmp_path):
    make_app()
    make_app()

    assert "holds several apps (app1, app2)" in scaffold(tmp_path).stderr


def test_it_does_not_write_through_a_link_that_leaves_the_project(make_app, scaffold, tmp_path):
    app = make_app()
    (tmp_path / "outside").mkdir()
    (app / "app/Backpressure").symlink_to(tmp_path / "outside")

    assert "leads out of the project's folder" in scaffold(app, "--force").stderr
    assert os.listdir(tmp_path / "outside") == []
    assert not (app / CONFIG).exists()
