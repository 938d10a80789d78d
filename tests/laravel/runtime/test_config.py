"""What config() and env() give once start-up code has had its way, here and on real Laravel."""

import json

import pytest

from auditor.laravel.runtime.config_effects import is_inert
from tests.judge import App, need
from tests.laravel.booting import Booted, composer

NET = {"config/net.php": "<?php return ['n' => 60, 'list' => ['a'], 'deep' => ['x' => 1, 'y' => 2], 'v' => env('V')];"}
PACKAGE = {"lib/net.php": "<?php return ['n' => 1, 'extra' => 5, 'deep' => ['z' => 3], 'seen' => config('net.n')];"}
MERGE = "$this->mergeConfigFrom(base_path('lib/net.php'), 'net');"


def config(name, entries, before=""):
    return {f"config/{name}.php": f"<?php {before} return [{entries}];"}


# Start-up code, further files, and the expression whose value is compared.
CASES = {
    "a file sees none after it": ("", config("aaa", "'n' => config('net.n', 0)"), "config('aaa.n')"),
    "a file sees those before it": ("", config("zzz", "'n' => config('net.n', 0)"), "config('zzz.n')"),
    "numbers in names sort as numbers": (
        "",
        config("p10", "'n' => config('p9.n')") | config("p9", "'n' => 9"),
        "config('p10')",
    ),
    "a file sees nothing set later": (
        "config(['net.n' => 1]);",
        config("zzz", "'n' => config('net.n')"),
        "config('zzz')",
    ),
    "a file sees no variable set later": ("$_SERVER['V'] = 'late';", {}, "[config('net.v'), env('V')]"),
    "a file sets a variable for later ones": ("", config("aaa", "", "putenv('V=early');"), "config('net.v')"),
    "an entry has an effect": ("", config("aaa", "'x' => ['y' => define('D', 4)]"), "D"),
    "a file sets what a later one replaces": (
        "",
        config("aaa", "", "config(['net.n' => 1, 'own' => 2]);"),
        "[config('net.n'), config('own')]",
    ),
    "a folder lies over its file": ("", config("net/deep", "'w' => 0"), "config('net')"),
    "an array replaces all below it": ("config(['net.deep' => ['x' => 7]]);", {}, "config('net.deep.y', 'gone')"),
    "a key below one that was set": ("config(['net.deep' => []]); config(['net.deep.k' => 1]);", {}, "config('net')"),
    "a key above one that was set": (
        "config(['net.deep.k' => 1]); config(['net.deep' => [2]]);",
        {},
        "config('net.deep')",
    ),
    "prepend and push": (
        "config()->prepend('net.list', 'first'); config()->push('net.list', 'last');",
        {},
        "config('net.list')",
    ),
    "unset": ("$config = config(); unset($config['net.n']);", {}, "[config('net.n', 5), config()->has('net.n')]"),
    "many at once": ("", {}, "config()->getMany(['net.n', 'net.none' => 2])"),
    "has": ("", {}, "[config()->has('net.v'), config()->has('net.none'), config()->has('none')]"),
    "all": ("", {}, "config()->all()['net']['deep']"),
    "merged defaults go one level deep": (MERGE, PACKAGE, "[config('net.deep.z'), config('net.extra'), config('net')]"),
    "merged under what was set": (
        "config(['net' => ['n' => 2]]);" + MERGE + "config(['net.n' => 3]);",
        PACKAGE,
        "config('net')",
    ),
    "a repository of its own": (
        "",
        {},
        "tap(new Illuminate\\Config\\Repository(['a' => ['b' => 1]]), fn ($c) => $c->set('a.c', 2))->all()",
    ),
    "and reading from it": (
        "",
        {},
        "[(new Illuminate\\Config\\Repository(['a' => ['b' => 1]]))->get('a.b'), config('a')]",
    ),
    "putenv sets what is not set": ("putenv('V=(true)');", {}, "[env('V'), getenv('V')]"),
    "putenv does not beat the env file": ("putenv('SET=new');", {}, "[env('SET'), getenv('SET')]"),
    "putenv unsets": ("putenv('SET');", {}, "[env('SET'), getenv('SET')]"),
    "$_ENV does not beat $_SERVER": (
        "$_ENV['SET'] = 'e'; $_ENV['V'] = 'e';",
        {},
        "[env('SET'), env('V'), $_ENV['SET'], getenv('V')]",
    ),
    "$_SERVER has the env file": ("", {}, "[$_SERVER['SET'], $_ENV['SET'], $_ENV['V'] ?? 'none']"),
    "the repository of env()": (
        "Illuminate\\Support\\Env::getRepository()->set('V', 'r');",
        {},
        "[Illuminate\\Support\\Env::get('V'), Illuminate\\Support\\Env::getRepository()->get('SET')]",
    ),
    "a second env file adds": (
        "Dotenv\\Dotenv::createImmutable(base_path(), 'x.cfg')->load();",
        {"x.cfg": "V=1\nSET=2\n"},
        "[env('V'), env('SET')]",
    ),
    "a second env file overwrites": (
        "Dotenv\\Dotenv::createMutable(base_path(), 'x.cfg')->load();",
        {"x.cfg": "V=1\nSET=2\n"},
        "[env('V'), env('SET')]",
    ),
    "a second env file may be missing": (
        "Dotenv\\Dotenv::createImmutable(base_path(), 'x.cfg')->safeLoad();",
        {},
        "env('V', 3)",
    ),
}


def as_json(value):
    if isinstance(value, dict):
        return {str(key): as_json(item) for key, item in value.items()} or []
    return [as_json(item) for item in value] if isinstance(value, tuple) else value


@pytest.mark.parametrize("name", CASES)
def test_the_value_is_laravels(tmp_path, name):
    need("laravel")
    boot, files, expression = CASES[name]
    boot = f"{boot} config(['result' => {expression}]);".replace("Illuminate", "\\Illuminate").replace(
        "Dotenv\\D", "\\Dotenv\\D"
    )
    app = App(tmp_path, boot=boot, files=NET | files, dotenv={"SET": "file"})

    booted = Booted(app.root, keys=["result"])

    assert (booted.app.settings["result"].unknown, booted.blind) == (None, [])
    assert as_json(booted.app.settings["result"].value) == json.loads(app.run("echo json_encode(config('result'));"))


def test_defaults_can_be_merged_at_every_depth(make_app):
    app = make_app(boot=MERGE.replace("mergeConfigFrom", "replaceConfigRecursivelyFrom"), files=NET | PACKAGE)

    assert Booted(app, keys=["net.deep"]).app.settings["net.deep"].value == {"z": 3, "x": 1, "y": 2}


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("config()->collection('net.list')->all()", ("a",)),
        (r"\Illuminate\Support\Env::getOrFail('V')", "set"),
        (r"rescue(fn () => \Illuminate\Support\Env::getOrFail('NONE'), 'failed')", "failed"),
    ],
)
def test_readers_of_later_releases(make_app, expression, value):
    app = make_app(boot=f"config(['result' => {expression}]);", env={"V": "set"}, files=NET)

    assert Booted(app, keys=["result"]).app.settings["result"].value == value


def test_an_app_can_decline_the_frameworks_defaults(make_app):
    start = (app := make_app()) / "bootstrap/app.php"
    start.write_text(start.read_text().replace("->create()", "->create()->dontMergeFrameworkConfiguration()"))

    assert Booted(app, keys=["session.driver"]).app.settings["session.driver"].value is None


@pytest.mark.parametrize(
    "loading",
    [
        "(new Illuminate\\Foundation\\Bootstrap\\LoadEnvironmentVariables)->bootstrap(app());",
        "Dotenv\\Dotenv::createImmutable(dirname(__DIR__))->load();",
    ],
)
def test_bootstrap_can_load_the_env_file_early(make_app, loading):
    app = make_app(middleware=loading, proxies="env('PROXIES')", env={"PROXIES": "10.0.0.1"})

    assert Booted(app).trusted == [["10.0.0.1"]]


@pytest.mark.parametrize(
    ("boot", "reason"),
    [
        (r"foreach (\DB::table('s')->pluck('v', 'k') as $k => $v) config([$k => $v]);", "may change any setting"),
        (r"config(\Cache::get('settings'));", "may change any setting"),
        (r"\Config::set(\Cache::get('name'), 1);", "may change any setting"),
        (r"config()->reload();", "may change any setting"),
        (r"\Dotenv\Dotenv::createImmutable('/etc/app')->load();", "a file that we cannot find"),
        (r"\Illuminate\Support\Env::extend(fn () => new \Vault);", "another source of variables"),
    ],
)
def test_what_could_change_any_setting_is_a_blind_spot(make_app, boot, reason):
    [(_, said)] = Booted(make_app(boot=boot)).blind

    assert reason in said


@pytest.mark.parametrize(
    ("boot", "files"),
    [
        (r"config(['limits.'.\Cache::get('name') => 1]); config(['x' => config('limits.login', 5)]);", {}),
        (r"putenv(\Cache::get('line')); config(['x' => env('ANY', 5)]);", {}),
        (r"$_SERVER['LIMIT_'.\Cache::get('name')] = 1; config(['x' => env('LIMIT_A', 5)]);", {}),
        (r"if (\Cache::get('on')) putenv('ANY=1'); config(['x' => env('ANY', 5)]);", {}),
        (r"config(['x' => config('jwt.ttl')]);", composer("tymon/jwt-auth")),
        (r"config(['x' => config('nova.path', 'nova')]);", composer("laravel/nova")),
        (r"config(['x' => config('nova.path')]);", composer("laravel/nova") | config("nova", "'name' => 1")),
    ],
)
def test_what_code_or_a_package_may_have_set_is_unknown(make_app, boot, files):
    assert not Booted(make_app(boot=boot, files=files), keys=["x"]).app.settings["x"].known


@pytest.mark.parametrize(
    ("code", "inert"),
    [
        (
            "<?php use A\\B; /* define() */ return ['a' => (int) env('A', 1), 'b' => [B::class, storage_path('x')]];",
            True,
        ),
        ("<?php return ['a' => 'define(1)', // putenv()\n 'b' => \"it's\"];", True),
        ("<?php define('A', 1); return [];", False),
        ("<?php return ['a' => putenv /* c */ ('A=1')];", False),
        ("<?php return ['a' => 'putenv'('A=1')];", False),
        ("<?php return ['a' => App\\Setup::run()];", False),
        ("<?php return ['a' => env('A'.'B')];", False),
        ("<?php return ['a' => config('b')];", False),
        ('<?php return ["http://{$_ENV["A"]}"];', False),
        ("<?php // c ?><?php exit;", False),
        ("<?php return [\n<<<<<<< HEAD\n];", False),
    ],
)
def test_only_code_that_surely_does_nothing_may_wait(code, inert):
    assert is_inert("config/a.php", code.encode()) is inert
