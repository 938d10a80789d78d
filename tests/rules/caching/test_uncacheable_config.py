import pytest

from tests.support.caches import CACHES_CONFIG, cache_config
from tests.support.witnesses import real_app

RULE = "uncacheable-config"
CLASSES = {
    "app/Money.php": "<?php namespace App; class Money {}",
    "app/Kept.php": "<?php namespace App; class Kept { static function __set_state($s) { return new self; } }",
    "app/Size.php": "<?php namespace App; enum Size { case Big; }",
}


def config(value):
    return {"config/shop.php": f"<?php\nreturn ['name' => 'a', 'deep' => ['value' => {value}]];"}


@pytest.mark.parametrize(
    ("value", "is_cached"),
    [
        ("fn () => 1", False),
        ("[1, [static function () {}]]", False),
        ("trim(...)", False),
        ("App\\Kept::__set_state(...)", False),
        ("collect([1])", False),
        ("Illuminate\\Support\\Str::of('a')", False),
        ("new App\\Money", False),
        ("new Illuminate\\Validation\\Rules\\Password(8)", False),
        ("new Monolog\\Formatter\\JsonFormatter", False),
        ("new Illuminate\\Support\\Carbon", True),
        ("(object) ['a' => fn () => 1]", False),
        ("array_map(fn ($n) => $n + 1, [1])", True),
        ("collect([1])->map(fn ($n) => $n)->all()", True),
        ("env('NOPE', fn () => 1)", True),
        ("[App\\Money::class, 'make']", True),
        ("new App\\Kept", True),
        ("App\\Size::Big", True),
        ("new stdClass", True),
        ("new DateTimeZone('UTC')", True),
    ],
)
def test_there_is_an_error_just_where_real_laravel_fails(audit, tmp_path, value, is_cached):
    files = config(value) | CLASSES | CACHES_CONFIG
    app = real_app(tmp_path, files=files)

    assert [row[:2] for row in audit(app.root).summary] == ([] if is_cached else [(RULE, "error")])
    assert cache_config(app) is is_cached


def test_it_is_a_note_unless_the_project_caches(audit):
    report = audit(files=config("fn () => 1"))

    assert (report.summary, report.findings[0].subject) == ([(RULE, "note", "fn () => 1")], "shop.deep.value")


def test_a_file_that_builds_its_array(audit):
    files = {"config/shop.php": "<?php\nif (true) { return ['a' => fn () => 1]; }"}

    assert audit(files=files | CACHES_CONFIG).summary == [(RULE, "error", "fn () => 1")]


def test_what_a_provider_sets_counts(audit):
    assert audit(boot="config(['shop.a' => fn () => 1]);", files=CACHES_CONFIG).summary == [
        (RULE, "error", "fn () => 1")
    ]


def test_what_a_provider_replaces_does_not(audit):
    assert audit(boot="config(['shop.deep' => 1]);", files=config("fn () => 1") | CACHES_CONFIG).summary == []


def test_what_a_request_sets_does_not(audit):
    body = "function __construct() { $this->middleware('web'); config(['shop.a' => fn () => 1]); } function a() {}"
    files = {"app/A.php": f"<?php namespace App; class A extends \\Illuminate\\Routing\\Controller {{ {body} }}"}

    assert audit("Route::get('/a', [App\\A::class, 'a']);", files=files | CACHES_CONFIG).summary == []


def test_what_a_provider_keeps_from_the_console_does_not(audit):
    boot = "if (! $this->app->runningInConsole()) { config(['shop.a' => fn () => 1]); }"

    assert audit(boot=boot, files=CACHES_CONFIG).summary == []


@pytest.mark.parametrize(
    ("other", "cited"),
    [("docker/nightly-start.sh", "scripts/start.sh"), ("docker/prod-start.sh", "docker/prod-start.sh")],
)
def test_a_variant_of_a_script_is_cited_only_if_it_is_for_production(audit, other, cited):
    scripts = dict.fromkeys((other, "scripts/start.sh"), CACHES_CONFIG["deploy.sh"])

    [finding] = audit(files=config("fn () => 1") | scripts).findings

    assert [label.at.file for label in finding.related] == [cited]
