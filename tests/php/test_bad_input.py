"""Broken and runaway PHP ends in a message or a blind spot, in a process that has 1 GB and 10 seconds of CPU."""

import json
import os
import subprocess

import pytest

from tests.support.command import COMMAND

resource = pytest.importorskip("resource")

ROUTE = "Route::get('/a', fn () => 1)->middleware('throttle:5,1');\n"
USE = "Route::get('/b', fn () => 1)->middleware($value);"
CONTROLLER = "Route::get('/c', [App\\A::class, 'show']);"
CONFLICT = f"<<<<<<< HEAD\n{ROUTE}=======\n{ROUTE}>>>>>>> topic\n"
PROVIDER = "app/Providers/AppServiceProvider.php"


def routes(code):
    return {"routes/web.php": f"<?php\n{ROUTE}{code}\n"}


def limiter(body):
    definition = f"RateLimiter::for('x', function ($request) {{ {body} return Limit::perMinute(5)->by($key); }});"
    imports = "use Illuminate\\Cache\\RateLimiting\\Limit;"
    return {"routes/web.php": f"<?php {imports} {definition} Route::get('/a', 'x')->middleware('throttle:x');"}


def constructor(body):
    base = "Illuminate\\Routing\\Controller"
    code = f"<?php namespace App; use {base}; class A extends Controller {{ function __construct() {{ {body} }} }}"
    return routes(CONTROLLER) | {"app/A.php": code}


# Start-up code that PHP could not run: the audit is incomplete.
BROKEN = {
    "conflict markers in routes": routes(CONFLICT),
    "conflict markers in a group": routes(f"Route::group([], function () {{\n{CONFLICT}}});"),
    "conflict markers in a provider": {
        PROVIDER: "<?php\nnamespace App\\Providers;\nclass AppServiceProvider extends \\Illuminate\\Support\\"
        f"ServiceProvider\n{{\n    public function boot()\n    {{\n{CONFLICT}    }}\n}}\n"
    },
    "conflict markers in config": {
        "config/cache.php": "<?php\nreturn [\n<<<<<<< HEAD\n'default' => 'array',\n=======\n>>>>>>> topic\n];\n"
    },
    "truncated routes": routes("Route::group([], function () {\n    Route::get('/b', 'x')->middleware('thro"),
    "truncated provider": {PROVIDER: "<?php\nnamespace App\\Providers;\nclass AppServiceProvider\n{\n    function bo"},
    "truncated bootstrap": {"bootstrap/app.php": "<?php\nreturn Illuminate\\Foundation\\Application::configure(\n"},
    "binary routes": {"routes/web.php": bytes(range(256)) * 400},
    "routes in UTF-16": {"routes/web.php": f"<?php {ROUTE}".encode("utf-16")},
    "dense routes": routes("$a=1;" * 1_600_000),
    "huge routes": {"routes/web.php": b"<?php " + b"//\n" * 3_000_000},
}

RUNAWAY = {
    "nested arrays": routes(f"$value = {'[' * 10_000}{']' * 10_000};{USE}"),
    "nested arrays in config": {"config/cache.php": f"<?php return {'''['default' => ''' * 10_000}1{']' * 10_000};"},
    "nested brackets": routes(f"$value = {'(' * 10_000}1{')' * 10_000};{USE}"),
    "nested blocks": routes("if (true) {" * 10_000 + ROUTE + "}" * 10_000),
    "nested groups": routes("Route::group([], function () {" * 2_000 + ROUTE + "});" * 2_000),
    "a long chain": routes("Route::get('/b', 'x')" + "->name('a')" * 10_000 + ";"),
    "an endless loop": routes("while (true) {}"),
    "nested endless loops": routes("for (;;) { do { $a = 1; } while (1); }"),
    "an endless loop of routes": routes("for ($i = 0; ; $i++) Route::get(\"/$i\", 'x')->middleware('throttle:9,1');"),
    "an endless generator": routes("function g() { while (true) yield 1; } foreach (g() as $n) {}"),
    "an endless loop in a limiter": limiter("while (true) $key = 1;"),
    "an endless loop in a constructor": constructor("while (true) $this->middleware('a');"),
    "an endless loop in config": {"config/cache.php": "<?php while (true) {} return [];"},
    "an endless loop in many environments": routes("$n = env('N'); for (;;) { for (;;) $n++; }")
    | {f".env.stage{number}": f"N={number}" for number in range(8)},
    "an endless loop on unknown conditions": routes("$o = new stdClass; for (;;) { if (mystery()) $o->n++; }"),
    "a key that doubles": limiter("$key = $request->ip(); for (;;) $key = md5($key) . sha1($key);"),
    "copies of a large array, all kept": routes("$a = range(1, 90000); for (;;) { $a[0]++; $kept[] = $a; }"),
    "copies made by a built-in, all kept": routes("$a = range(1, 90000); for (;;) $kept[] = array_reverse($a);"),
    "long strings, all kept": routes("$s = str_repeat('x', 900000); for ($i = 0; ; $i++) $kept[] = $s . $i;"),
    "goto": routes("again: goto again;"),
    "recursion": routes("function f() { return f(); } f();"),
    "branching recursion": routes("function f($n) { f($n + 1); f($n + 1); } f(0);"),
    "recursion through a built-in": routes("$f = function () use (&$f) { return array_map($f, [1, 2]); }; $f();"),
    "a file that includes itself": routes("require __FILE__;"),
    "circular includes": routes("require 'other.php';") | {"routes/other.php": "<?php require 'web.php';"},
    "a route group that loads itself": routes("Route::group([], __FILE__);"),
    "circular middleware groups": routes(
        f"Route::middlewareGroup('x', ['y']); Route::middlewareGroup('y', ['x', 'x']); $value = 'x'; {USE}"
    ),
    "circular inheritance": routes(CONTROLLER)
    | {f"app/{a}.php": f"<?php\nnamespace App;\nclass {a} extends {b}\n{{\n}}\n" for a, b in ("AB", "BA")},
    "a constant defined by itself": routes(f"class C {{ const A = self::B; const B = self::A; }} $value = C::A; {USE}"),
    "a string that doubles": routes(f"$value = 'a'; while (true) $value .= $value; {USE}"),
    "a string that doubles by interpolation": routes(f"$value = 'é'; for (;;) $value = \"$value$value\"; {USE}"),
    "many long strings": routes("$long = str_repeat('a', 900000); for ($i = 0; ; $i++) $all[] = $long . $i;"),
    "an array that doubles": routes(f"$value = [1]; while (true) $value = array_merge($value, $value); {USE}"),
    "many long arrays": routes("$long = range(1, 90000); while (true) $all[] = [...$long];"),
    "comparing arrays that hold themselves twice": routes(
        "$a = $b = 1; for ($i = 0; $i < 60; $i++) [$a, $b] = [[$a, $a], [$b, $b]]; $a == $b;"
    ),
    "encoding such an array": routes("$a = 1; for ($i = 0; $i < 60; $i++) $a = [$a, $a]; json_encode($a);"),
    "a huge repeat": routes(f"$value = str_repeat('a', PHP_INT_MAX); {USE}"),
    "a huge range": routes("foreach (range(1, 1e12) as $n) {}"),
    "a huge padding": routes(f"$value = sprintf('%99999999999s', 1); {USE}"),
    "a costly pattern": routes("if (preg_match('/^(a|aa|a?)+(?=\\1b)$/', str_repeat('a', 99))) {}"),
    "a costly pattern in a loop": routes("while (true) preg_replace('/(a*)*\\1(b|c)/', '', str_repeat('a', 9999));"),
    "a huge pattern": routes("preg_match('/((a{9999}){9999}){9999}/', 'a');"),
    "a huge glob": routes("glob(__DIR__ . '/' . str_repeat('{a,b}', 60), GLOB_BRACE);"),
    "a require that climbs out": routes("require __DIR__ . '/../../outside.php';"),
}

# These are evaluated to the end, so they need no blind spot.
EXTREME = {
    "an array nested by a loop": routes(f"$value = 'a'; for ($i = 0; $i < 10000; $i++) $value = [$value]; {USE}"),
    "an array that holds itself twice": routes(
        f"$value = ['a']; for ($i = 0; $i < 60; $i++) $value = [$value, $value]; {USE}"
    ),
    "trusting an array that holds itself twice": routes(
        "$a = ['::1']; for ($i = 0; $i < 60; $i++) $a = [$a, $a]; Illuminate\\Http\\Middleware\\TrustProxies::at($a);"
    ),
}


def run(app):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))

    command = [*COMMAND, "check", str(app), "--format", "json"]
    done = subprocess.run(command, capture_output=True, text=True, preexec_fn=cap, timeout=120)
    said = done.stdout + done.stderr
    assert done.returncode in (0, 1, 2), done.stderr[-2000:]
    assert not [sign for sign in ("Traceback", "internal error", "laraudit failed", "/outside-route") if sign in said]
    return done


def check(app):
    if (done := run(app)).stdout:
        assert json.loads(done.stdout)["blind_spots"], "the report looks clean"
    else:
        assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    return done.returncode


@pytest.fixture(autouse=True)
def outside(tmp_path):
    """A file beside the app. Had it been read, its route would be in a finding."""
    path = tmp_path / "outside.php"
    path.write_text("<?php Route::get('/outside-route', 'x')->middleware('throttle:3:60');")
    return path


@pytest.mark.parametrize("name", BROKEN)
def test_broken_start_up_code_fails_the_audit(make_app, name):
    assert check(make_app(files=BROKEN[name])) == 2


@pytest.mark.parametrize("name", RUNAWAY)
def test_runaway_code_is_a_blind_spot(make_app, name):
    check(make_app(files=RUNAWAY[name]))


@pytest.mark.parametrize("name", EXTREME)
def test_extreme_arrays_still_give_a_report(make_app, name):
    assert "findings" in json.loads(run(make_app(files=EXTREME[name])).stdout)


def test_a_require_by_absolute_path_is_not_read(make_app, outside):
    check(make_app(f"require '{outside}';"))


@pytest.mark.parametrize("path", ["routes/web.php", PROVIDER, "bootstrap/app.php"])
@pytest.mark.parametrize("kind", ["FIFO", "link loop", "link that leaves"])
def test_a_start_up_file_that_is_no_file(make_app, outside, kind, path):
    app = make_app(files={path: None})
    (app / path).parent.mkdir(parents=True, exist_ok=True)
    if kind == "FIFO":
        os.mkfifo(app / path)
    else:
        (app / path).symlink_to(outside if kind == "link that leaves" else app / path)

    assert check(app) == 2


def test_a_folder_of_routes_that_leaves_the_tree(make_app, outside):
    app = make_app("foreach (glob(__DIR__ . '/linked/*.php') as $file) require $file;")
    (app / "routes/linked").symlink_to(outside.parent)
    check(app)
