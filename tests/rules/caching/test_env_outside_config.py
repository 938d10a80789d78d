import pytest

from tests.judge import Request
from tests.support.caches import CACHES_CONFIG, cache_config
from tests.support.witnesses import real_app

RULE = "env-outside-config"
DEPLOYED = {".env.production": "APP_ENV=production\nLIMIT=50\n"} | CACHES_CONFIG


def service(code, path="app/Services/Shipping.php"):
    return {path: f"<?php\nclass Shipping {{ static function limit() {{ return {code}; }} }}"}


def view(text):
    return {"resources/views/shop.blade.php": text}


def severities(report):
    return [str(finding.severity) for finding in report.of(RULE)]


@pytest.mark.parametrize(
    "files",
    [
        service("env('LIMIT')"),
        service('\\ENV( "LIMIT", 10)'),
        service("env(key: 'LIMIT')"),
        service("getenv('LIMIT') ?: 10"),
        service("$_ENV['LIMIT'] ?? 10"),
        service("$_SERVER['LIMIT']"),
        service("\\Illuminate\\Support\\Env::get('LIMIT')"),
        service("env('LIMIT')", "app/Http/Controllers/InstallmentController.php"),
        service("env('LIMIT')", "app/Jobs/SetupTenant.php"),
        view("""<x-cart :limit="env('LIMIT')" />"""),
        view("<p>{{ env('LIMIT') }}</p>"),
        view("@if (env('LIMIT', 0) > 3) a @endif"),
        view("@php\n$a = env('LIMIT');\n@endphp"),
    ],
)
def test_a_value_that_the_cache_loses(audit, files):
    report = audit(files=DEPLOYED | files)

    assert [report.text(each.primary.at).strip("'\"") for each in report.of(RULE)] == ["LIMIT"]
    assert severities(report) == ["warning"]


@pytest.mark.parametrize(
    "files",
    [
        service("env('LIMIT', 50)"),
        service("env('LIMIT') ?? '50'"),
        service("env('OTHER')"),
        service("$this->env('LIMIT')"),
        service("my_env('LIMIT')"),
        service("1 /* env('LIMIT') */"),
        service("\"env('LIMIT')\""),
        service("config('shop.limit', env('LIMIT'))"),
        service("env('LIMIT') ?: config('shop.limit')"),
        service("$_ENV['LIMIT'] = 3"),
        service("env('LIMIT')", "app/Modules/Shop/Config/config.php"),
        service("env('LIMIT')", "app/Console/InstallCommand.php"),
        service("env('LIMIT')", "database/seeders/Shipping.php"),
        service("env('LIMIT')") | {"config/shop.php": "<?php return ['limit' => Shipping::limit()];"},
        view("@env('LIMIT') a @endenv {{-- env('LIMIT') --}} <script>env('LIMIT')</script> @{{ env('LIMIT') }}"),
    ],
)
def test_a_read_that_loses_nothing(audit, files):
    assert severities(audit(files=DEPLOYED | files)) == []


def test_without_a_cache_all_reads_share_one_note(audit):
    files = service("env('A') + env('B')") | {".env.production": "A=1\nB=2\n"}

    assert severities(audit(files=files)) == ["note"]


def test_many_variables_share_one_warning(audit):
    files = service(" + ".join(f"env('V{n}')" for n in range(6)))
    deployed = {".env.production": "".join(f"V{n}=1\n" for n in range(6))} | CACHES_CONFIG

    assert severities(audit(files=files | deployed)) == ["warning"]


def test_nothing_is_lost_while_the_config_cannot_be_cached(audit):
    files = service("env('LIMIT')") | {"config/shop.php": "<?php return ['a' => fn () => 1];"}

    assert severities(audit(files=DEPLOYED | files)) == ["note"]


def test_artisan_call_shows_that_the_project_caches(audit):
    files = service("env('A') + Artisan::call('optimize')") | {".env.production": "A=1\n"}

    assert severities(audit(files=files)) == ["warning"]


def test_a_process_variable_survives(audit):
    compose = "services:\n  app:\n    build: .\n    environment: {APP_ENV: production, LIMIT: 50}\n"

    assert severities(audit(files=service("env('LIMIT')") | CACHES_CONFIG | {"compose.yaml": compose})) == []


@pytest.mark.parametrize(
    ("commands", "found"),
    [
        (["optimize"], []),
        (["route:cache", "config:cache"], []),
        (["config:cache", "route:cache"], ["warning"]),
        (["config:cache"], ["warning"]),
    ],
)
def test_a_route_file_depends_on_the_order_of_the_caches(audit, commands, found):
    routes = "Route::prefix('a')->group(function () { if (env('LIMIT')) { Route::get('/b', fn () => 1); } });"
    script = "".join(f"php artisan {command}\n" for command in commands)

    assert severities(audit(routes, files=DEPLOYED | {"deploy.sh": script})) == found


def test_the_middleware_callback_needs_no_cache_to_lose_it(audit):
    report = audit(
        middleware="if (env('STRICT')) { $middleware->statefulApi(); }", files={".env.production": "STRICT=1"}
    )

    assert [(each.subject, str(each.severity)) for each in report.of(RULE)] == [
        ("STRICT before the env file is loaded", "warning")
    ]


@pytest.mark.parametrize(("read", "answer", "found"), [("env('LIMIT')", "0", 1), ("config('shop.limit')", "50", 0)])
def test_real_laravel_loses_the_value_until_the_config_has_it(audit, tmp_path, read, answer, found):
    files = CACHES_CONFIG | {"config/shop.php": "<?php return ['limit' => env('LIMIT')];"}
    app = real_app(
        tmp_path, web=f"Route::get('/a', fn () => (string) (int) {read});", dotenv={"LIMIT": 50}, files=files
    )

    assert severities(audit(app.root)) == ["warning"] * found
    assert cache_config(app)
    assert app.send([Request("/a")])[0].body == answer


EXAMPLE = {".env.example": "LIMIT=50\n"} | CACHES_CONFIG
SERVICE = "services:\n  app:\n    build: .\n    "


@pytest.mark.parametrize(
    ("files", "found"),
    [
        (EXAMPLE | {"Dockerfile": "FROM php\nENV LIMIT 50\n"}, []),
        (EXAMPLE | {"fly.toml": "[env]\n  LIMIT = '50'\n"}, []),
        (EXAMPLE | {"docker/www.conf": "[www]\nenv[LIMIT] = 50\n"}, []),
        (EXAMPLE | {"compose.yaml": SERVICE + "env_file: .env\n"}, []),
        (EXAMPLE | {"compose.yaml": SERVICE + "environment: [LIMIT=50]\n"}, []),
        (DEPLOYED | {"compose.yaml": SERVICE + "env_file: .env.production\n"}, []),
        (DEPLOYED | {"deploy.sh": "", "Dockerfile": "FROM php\nENV LIMIT=50\nRUN php artisan optimize\n"}, []),
        (EXAMPLE | {"Dockerfile": "FROM php\n# ENV LIMIT=50\nENV RATE_LIMIT=$LIMIT\n"}, ["warning"]),
        (EXAMPLE | {"Dockerfile.dev": "FROM php\nENV LIMIT=50\n"}, ["warning"]),
        (DEPLOYED | {"Dockerfile": "FROM php\nENV LIMIT=50\n"}, ["warning"]),
    ],
)
def test_a_deployment_may_give_it_to_the_process(audit, files, found):
    assert severities(audit(files=service("env('LIMIT')") | files)) == found


MAILS = service("env('LIMIT')", "app/Mail/Shipping.php") | {"app/Mail/Receipt.php": "<?php class Receipt {}"}


@pytest.mark.parametrize(("sent", "severity"), [("Receipt", "note"), ("Shipping", "warning"), ("$name", "warning")])
def test_a_mail_that_is_left_over_is_a_note(audit, sent, severity):
    routes = f"Route::get('/a', fn ($name) => new {sent}());"

    assert severities(audit(routes, files=DEPLOYED | MAILS)) == [severity]


@pytest.mark.parametrize(
    ("code", "severity"),
    [("$this->info('It is '.env('LIMIT'))", "note"), ("$this->info(prune(env('LIMIT')))", "warning")],
)
def test_a_value_that_a_command_only_prints_is_a_note(audit, code, severity):
    assert severities(audit(files=DEPLOYED | service(code, "app/Console/Commands/Shipping.php"))) == [severity]


@pytest.mark.parametrize(
    ("test", "value", "severity"),
    [
        ("env('STORE') === 'redis'", "file", "note"),
        ("'redis' != env('STORE')", "file", "note"),
        ("env('STORE') === 'redis'", "redis", "warning"),
        ("env('STORE', 'redis') === 'redis'", "file", "warning"),
        ("env('STORE') == 'redis'", "true", "warning"),
    ],
)
def test_a_comparison_that_comes_out_the_same_is_a_note(audit, test, value, severity):
    files = DEPLOYED | {".env.production": f"STORE={value}"}

    assert severities(audit(middleware=f"if ({test}) {{ $middleware->statefulApi(); }}", files=files)) == [severity]
    assert severities(audit(files=files | service(test))) == [severity]


@pytest.mark.parametrize(
    ("files", "severity"),
    [
        ({}, "note"),
        ({"routes/console.php": "<?php Schedule::command('shop:prune')->daily();"}, "warning"),
        ({"routes/console.php": "<?php Schedule::command(Prune::class)->daily();"}, "warning"),
        ({"deploy.sh": "php artisan config:cache\nphp artisan shop:prune --all"}, "warning"),
    ],
)
def test_a_command_that_the_project_never_runs_is_a_note(audit, files, severity):
    code = "<?php class Prune { protected $signature = 'shop:prune {--all}'; function handle() { cut(env('LIMIT')); } }"

    assert severities(audit(files=DEPLOYED | {"app/Console/Commands/Prune.php": code} | files)) == [severity]
