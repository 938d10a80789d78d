"""A planted secret, wherever it is written and however it is used, reaches no output."""

import base64
import random
import string

import pytest

from auditor.report.formats import CHECK_FORMATS, ROUTES_FORMATS
from tests.support.apps import build_app

SEED = 12


def config(entries, before=""):
    return {"config/services.php": f"<?php {before}\nreturn [{entries}];"}


def holder(members):
    return {"app/Hook.php": f"<?php namespace App; class Hook {{ {members} }}"}


# Where it is written, with § for the secret: the files, the statements before its use, and the PHP that reads it.
PLACES = {
    "env file": ({".env.example": "BOT_TOKEN=§"}, "", "env('BOT_TOKEN')"),
    "env file, in one word": ({".env.example": 'DBPASS="§"'}, "", "getenv('DBPASS')"),
    "env file, as a path": ({".env.example": "HOOK_SECRET_PATH=§"}, "", "$_ENV['HOOK_SECRET_PATH']"),
    "env file, by another variable": ({".env.example": "A_KEY=§\nPLAIN=${A_KEY}"}, "", "env('PLAIN')"),
    "env file, under a secret key": (
        {".env.example": "B=§"} | config("'token' => env('B')"),
        "",
        "config('services.token')",
    ),
    "env default": ({}, "", "env('BOT_TOKEN', '§')"),
    "second env file": (
        {"x.cfg": "A_SECRET=§"},
        "Dotenv\\Dotenv::createImmutable(base_path(), 'x.cfg')->load();",
        "env('A_SECRET')",
    ),
    "putenv": ({}, "putenv('A_SECRET=§');", "env('A_SECRET')"),
    "Compose": (
        {
            "compose.yaml": "services:\n  app:\n    build: .\n    ports: ['80:80']\n    environment: {BOT_TOKEN: '§'}",
            "Dockerfile": "FROM php:8.3-apache\nCOPY . /var/www/html",
        },
        "",
        "env('BOT_TOKEN')",
    ),
    "config": (config("'bot' => ['token' => '§']"), "", "config('services.bot.token')"),
    "config, read whole": (
        config("'bot' => ['password' => env('P') ?: '§']"),
        "",
        "config('services')['bot']['password']",
    ),
    "config, in a list": (config("'tokens' => ['§']"), "", "config('services.tokens')[0]"),
    "config, joined": (config("'secret' => env('UNKNOWN', gethostname()).'§'"), "", "config('services.secret')"),
    "config, by a variable": (config("'key' => $given", "$given = '§';"), "", "config('services.key')"),
    "config, computed": (config("'bot' => array_filter(['key' => '§'])"), "", "config('services.bot.key')"),
    "config default": ({}, "", "config('none.token', '§')"),
    "config set by code": ({}, "config(['bot.key' => '§']);", "config('bot.key')"),
    "key file": ({"hook.key": "§\n"}, "", "trim(file_get_contents(base_path('hook.key')))"),
    "lines of a file": ({"bot.conf": "token=§\n"}, "", "explode('=', file(base_path('bot.conf'))[0])[1]"),
    "JSON": ({"bot.json": '{"bot": {"token": "§"}}'}, "", "json_decode(File::get(base_path('bot.json')))->bot->token"),
    "INI": ({"bot.ini": "password = §"}, "", "parse_ini_file(base_path('bot.ini'))['password']"),
    "included PHP": ({"bot.php": "<?php return ['token' => '§'];"}, "", "(require base_path('bot.php'))['token']"),
    "variable": ({}, "$secret = '§';", "$secret"),
    "fallback": ({}, "", "(env('BOT_TOKEN') ?: '§')"),
    "last fallback": ({}, "", "(config('none.a') ?? config('none.token') ?? '§')"),
    "parameter": ({}, "$pass = fn ($secret) => $secret;", "$pass('§')"),
    "promoted parameter": (holder("function __construct(public $token = '§') {}"), "", "(new App\\Hook)->token"),
    "getter": (holder("static function getToken() { return '§'; }"), "", "App\\Hook::getToken()"),
    "define": ({}, "define('HOOK_TOKEN', '§');", "HOOK_TOKEN"),
    "constant": ({}, "const HOOK_TOKEN = '§';", "HOOK_TOKEN"),
    "class constant": (holder("const SECRET = '§';"), "", "App\\Hook::SECRET"),
    "property": (holder("public $apiKey = '§';"), "", "(new App\\Hook)->apiKey"),
    "property, assigned": (
        holder("public $token; function __construct() { $this->token = '§'; }"),
        "",
        "(new App\\Hook)->token",
    ),
}
CHANGES = (
    "§",
    "trim(§)",
    "strtoupper(§)",
    "strrev(§)",
    "base64_encode(§)",
    "sprintf('%s', §)",
    "Str::lower(§)",
    "implode('-', [§])",
)
PAGE = "Route::get('p', fn () => 1)"
USES = (
    "Route::post('hook/'.§, fn () => 1)->middleware('throttle:5,1');",
    "Route::prefix(§)->group(fn () => Route::post('login', fn (Request $r) => Auth::attempt($r->all())));",
    "Route::domain(§.'.example.org')->get('p', fn () => 1)->middleware('throttle:5,1');",
    "Route::resource(§, 'Photos')->middleware('throttle:5,1');",
    PAGE + "->name(§)->middleware('throttle:5,1');",
    PAGE + "->middleware(['basic:admin,'.§, 'throttle:5,1']);",
    PAGE + "->middleware('throttle:5,1,'.§);",
    PAGE + "->middleware('throttle:'.§);",
    PAGE + "->middleware(§);",
    "Route::get('p', § . '@show')->middleware('throttle:5,1');",
    "$by = §; RateLimiter::for('l', fn () => Limit::perMinute(5)->by($by));" + PAGE + "->middleware('throttle:l');",
    "RateLimiter::for(§, fn () => Limit::perMinute(5));" + PAGE + "->middleware('throttle:other');",
    "Illuminate\\Http\\Middleware\\TrustProxies::at([§, '10.0.0.0/8']);",
    "require base_path(§ . '.php');",
    "app()->register(§);",
    "throw new Exception(§);",
)
RIVAL = "Route::get('rival', fn () => 1)->middleware('throttle:60,1');"


def forms(secret):
    encoded = base64.b64encode(secret.encode()).decode().rstrip("=")
    return [form.lower() for form in (secret, secret[::-1], encoded)]


def outputs(laraudit, folder):
    baseline = folder.parent / "baseline.json"
    commands = [
        *(("check", "--verbose", "--format", name) for name in CHECK_FORMATS),
        *(("routes", "--format", name) for name in ROUTES_FORMATS),
        ("check", "--write-baseline", baseline),
    ]
    for command, *options in commands:
        done = laraudit(command, folder, *options)
        yield f"{command} {options[-1]}", done.stdout + done.stderr
    yield "the baseline", baseline.read_text() if baseline.exists() else ""


def leaks(laraudit, folder, secret):
    return [name for name, text in outputs(laraudit, folder) if any(form in text.lower() for form in forms(secret))]


def plantings():
    """Every place and every use comes up several times, with partners that the seed picks."""
    chance = random.Random(SEED)
    pairs = [(place, use) for place in PLACES for use in chance.sample(USES, 2)]
    pairs += [(place, use) for use in USES for place in chance.sample(list(PLACES), 2)]
    for place, use in pairs:
        secret = "".join(chance.choices(string.ascii_lowercase, k=7)) + str(chance.randrange(10, 100))
        yield pytest.param(place, use.replace("§", chance.choice(CHANGES)), secret, id=f"{place}, {USES.index(use)}")


@pytest.mark.parametrize(("place", "use", "secret"), list(plantings()))
def test_a_secret_by_name_reaches_no_output(laraudit, tmp_path, place, use, secret):
    files, before, read = PLACES[place]
    routes = f"{RIVAL}\n{before} {use.replace('§', read)}".replace("§", secret)
    folder = build_app(
        tmp_path / "app", routes, files={path: text.replace("§", secret) for path, text in files.items()}
    )

    assert leaks(laraudit, folder, secret) == []


@pytest.mark.parametrize("use", USES[:6])
@pytest.mark.parametrize("read", ["'§'", "env('PLAIN')", "config('services.plain')"])
def test_a_secret_by_shape_reaches_no_output(laraudit, tmp_path, use, read):
    secret = random.Random(SEED).randbytes(16).hex()
    routes = f"{RIVAL}\n{use.replace('§', read)}".replace("§", secret)
    folder = build_app(tmp_path / "app", routes, env={"PLAIN": secret}, files=config(f"'plain' => '{secret}'"))

    assert leaks(laraudit, folder, secret) == []


def test_middleware_with_a_secret_name_may_be_a_throttle(audit):
    report = audit(PAGE + "->middleware(env('A_SECRET'));", env={"A_SECRET": "api"})

    assert ["could be a throttle" in spot.reason for spot in report.blind_spots] == [True]


def test_a_secret_prefix_leaves_the_limit_known(audit):
    routes = "".join(f"Route::view('p{n}', 'v')->middleware('throttle:{n},1,'.env('A_SECRET'));" for n in (5, 9))

    report = audit(routes, env={"A_SECRET": "hush"})

    assert {finding.rule for finding in report.findings} == {"shared-throttle-counter", "env-outside-config"}
    assert report.blind_spots == ()


def test_the_search_finds_what_is_no_secret(laraudit, tmp_path):
    folder = build_app(tmp_path / "app", RIVAL + USES[0].replace("§", "env('PLAIN')"), env={"PLAIN": "visible"})

    assert len(leaks(laraudit, folder, "visible")) >= len(CHECK_FORMATS)


@pytest.mark.parametrize(
    ("place", "path"),
    [("config", "hook/{services.bot.token}"), ("env file", "hook/{BOT_TOKEN}"), ("key file", "hook/{hook.key}")],
)
def test_in_a_path_it_prints_as_its_name(audit, place, path):
    files, _, read = PLACES[place]

    report = audit(USES[0].replace("§", read), files={name: text.replace("§", "hush") for name, text in files.items()})

    assert ([route.uri for route in report.site.app.routes if "hook" in route.uri], report.blind_spots) == ([path], ())
