"""The feature test that users get, run by PHPUnit on real Laravel."""

from tests.judge import need, run_php

TEST_CASE = r"""<?php
    namespace Tests;
    abstract class TestCase extends \Illuminate\Foundation\Testing\TestCase {
        public function createApplication() {
            $app = require 'bootstrap/app.php';
            $app->make(\Illuminate\Contracts\Console\Kernel::class)->bootstrap();
            return $app;
        }
    }
"""
# PHPUnit comes from the framework's own vendor folder where that has it.
RUNNER = r"""<?php
    require 'vendor/autoload.php';
    if (! class_exists(PHPUnit\Framework\TestCase::class)) {
        require 'PHPUnit/Autoload.php';
    }
    if (is_file('tests/TestCase.php')) {
        require 'tests/TestCase.php';
    }
    $arguments = ['phpunit', '--no-configuration', '--do-not-cache-result', 'tests/Feature/BackpressureTest.php'];
    class_exists(PHPUnit\TextUI\Application::class)
        ? (new PHPUnit\TextUI\Application)->run($arguments)
        : (new PHPUnit\TextUI\Command)->run($arguments, false);
"""
CATCH_ALL = "Route::any('{any}', fn () => 'page')->where('any', '.*');"


def phpunit(app):
    need("PHPUnit/Autoload.php")
    return run_php(RUNNER, cwd=app.root, env=app.environment({"APP_ENV": "testing", "BACKPRESSURE_ENABLED": "false"}))


def test_it_passes_twice_in_a_row_beside_a_catch_all_route(limited_anywhere):
    app = limited_anywhere(CATCH_ALL, files={"tests/TestCase.php": TEST_CASE})

    assert "OK (5 tests" in phpunit(app)
    assert "OK (5 tests" in phpunit(app)


def test_it_passes_in_an_app_with_no_base_class_for_tests(limited):
    assert "OK (5 tests" in phpunit(limited())


def test_it_fails_when_the_limiter_lets_one_too_many_in(limited):
    app = limited()
    script = "app/Backpressure/admit.lua"
    app.write(script, (app.root / script).read_text().replace("used < limit", "used <= limit"))

    assert "Failures: 2" in phpunit(app)


def test_it_skips_what_needs_redis_when_there_is_none(limited):
    report = phpunit(limited(dotenv={"BACKPRESSURE_CONNECTION": "absent"}))

    assert "Skipped: 3" in report
    assert "Failures" not in report
