import hashlib
import hmac
import subprocess

import pytest

from auditor.report.formats import CHECK_FORMATS
from tests.judge import Request
from tests.support.witnesses import real_app

RULE = "exposed-app-key"
KEY = "base64:" + "c2VjcmV0" * 5 + "c2U="
APP = "services:\n  app:\n    build: .\n"
FALLBACK = {"config/app.php": f"<?php return ['key' => env('APP_KEY', '{KEY}')];"}
PASSED_ON = {"compose.prod.yaml": APP + "    environment:\n      APP_KEY: ${APP_KEY}"}
INSTALLER = {"app/Installer.php": "<?php function install() { Artisan::call('key:generate'); }"}
WRITES = "<?php function renew() { file_put_contents('.env', '%s=' . base64_encode(Encrypter::generateKey('c'))); }"
PLACES = [
    ({"config/app.php": f"<?php return ['key' => '{KEY}'];"}, "error", "config/app.php"),
    (FALLBACK, "note", "config/app.php"),
    ({".env.example": "APP_ENV=local\nAPP_KEY=", **FALLBACK}, "note", "config/app.php"),
    ({".env.prod": f"APP_KEY={KEY}", "app/Setup.php": WRITES % "APP_KEY"}, "warning", ".env.prod"),
    ({".env.prod": f"APP_KEY={KEY}", "app/Setup.php": WRITES % "FILE_KEY" + " // APP_KEY"}, "error", ".env.prod"),
    ({".env.production": f"APP_KEY={KEY}"}, "error", ".env.production"),
    ({".env.production": f"APP_PREVIOUS_KEYS={KEY}"}, "error", ".env.production"),
    ({".env.production": f"OWN={KEY}\nAPP_KEY=${{OWN}}"}, "error", ".env.production"),
    ({".env.production": "A=1", **FALLBACK}, "error", "config/app.php"),
    ({"compose.yaml": APP + f"    environment: {{APP_KEY: '${{APP_KEY:-{KEY}}}'}}"}, "error", "compose.yaml"),
    ({"compose.yaml": APP, "Dockerfile": f"FROM php:8-fpm\nENV APP_KEY {KEY}"}, "error", "Dockerfile"),
    ({".env.prod": f"APP_KEY={KEY}", "deploy.sh": "php artisan key:generate"}, "warning", ".env.prod"),
    ({".env.prod": f"APP_KEY={KEY}", "scripts/vagrant.sh": "php artisan key:generate"}, "error", ".env.prod"),
    ({".env.prod": f"APP_KEY={KEY}", "run.sh": "php artisan key:generate --show || exit"}, "error", ".env.prod"),
    ({".env.prod": f"APP_KEY={KEY}", "run.sh": "K=$(php artisan key:generate --show)"}, "warning", ".env.prod"),
    ({".env.prod": f"APP_KEY={KEY}", "run.sh": "php artisan key:generate --show > key"}, "warning", ".env.prod"),
    ({".env.prod": f"APP_KEY={KEY}", **INSTALLER}, "warning", ".env.prod"),
    ({"compose.yaml": APP + f"    environment: [APP_KEY={KEY}]", **INSTALLER}, "error", "compose.yaml"),
    ({".env.example": f"APP_ENV=production\nAPP_KEY={KEY}"}, "note", ".env.example"),
]


def found(report):
    return [(str(finding.severity), finding.primary.at.file) for finding in report.of(RULE)]


def stage(app, *paths):
    for command in (["init", "-q"], ["add", "composer.json", *paths]):
        subprocess.run(["git", *command], cwd=app, check=True)
    return app


@pytest.mark.parametrize(("files", "severity", "file"), PLACES)
def test_a_key_that_takes_effect_is_reported_and_never_shown(audit, make_app, laraudit, files, severity, file):
    app = make_app(files=files)

    assert found(audit(app)) == [(severity, file)]
    assert not [
        name for name in CHECK_FORMATS if "c2VjcmV0" in laraudit("check", app, "--format", name, "--verbose").stdout
    ]


@pytest.mark.parametrize(
    "files",
    [
        {".env.example": f"APP_ENV=local\nAPP_KEY={KEY}", ".env.testing": f"APP_KEY={KEY}"},
        {".env": f"APP_ENV=production\nAPP_KEY={KEY}", **PASSED_ON},
        {".env.example": f"APP_KEY={KEY}", **PASSED_ON},
        {".env.production": "APP_KEY=", **FALLBACK},
        {**PASSED_ON, **FALLBACK},
        {".env.example": f"APP_ENV=local\nAPP_PREVIOUS_KEYS={KEY}"},
        {"compose.ci.yaml": APP + f"    environment: [APP_KEY={KEY}]"},
    ],
)
def test_a_key_that_is_local_or_without_effect_is_not(audit, files):
    assert found(audit(files=files)) == []


def test_git_says_what_is_in_the_repository(audit, make_app):
    files = {".env": f"APP_ENV=production\nAPP_KEY={KEY}", ".env.production": f"APP_KEY={KEY}"}

    assert found(audit(stage(make_app(files=files)))) == []
    assert found(audit(stage(make_app(files=files), ".env"))) == [("error", ".env")]


def test_a_key_from_the_command_line_is_not_in_the_repository(make_app, check):
    app = make_app(files={".env.production": "A=1", "config/app.php": "<?php return ['key' => env('APP_KEY')];"})

    assert check(app, "-e", f"APP_KEY={KEY}").json["findings"] == []


def test_real_laravel_accepts_a_signature_from_the_repository_until_the_key_is_replaced(audit, tmp_path):
    route = "Route::get('/invoice', fn (Request $request) => abort_unless($request->hasValidSignature(), 403));"
    app = real_app(tmp_path, route, files={".env.production": f"APP_KEY={'k' * 32}"})
    signature = hmac.new(b"k" * 32, b"http://app.test/invoice", hashlib.sha256).hexdigest()
    request = Request(f"/invoice?signature={signature}")

    before = found(audit(app.root)), app.send([request], {"APP_ENV": "production"})[0].status
    app.write(".env.production", "APP_KEY=\n")
    after = found(audit(app.root)), app.send([request], {"APP_ENV": "production", "APP_KEY": "n" * 32})[0].status

    assert (before, after) == (([("error", ".env.production")], 200), ([], 403))


def test_what_a_provider_sets_for_developers_is_not_deployed(audit):
    boot = f"if (app()->isLocal()) config(['app.key' => '{KEY}', 'app.debug' => true]);"

    assert audit(boot=boot, env={"APP_ENV": "local"}).summary == []


def test_a_tracked_env_file_for_development_is_a_note_if_there_is_no_other(audit, make_app):
    files = {".env": f"APP_ENV=local\nAPP_KEY={KEY}"}

    assert found(audit(stage(make_app(files=files), ".env"))) == [("note", ".env")]
    assert found(audit(stage(make_app(files=files)))) == []
    assert found(audit(stage(make_app(files=files | {".env.production": "APP_KEY="}), ".env"))) == []


@pytest.mark.parametrize(
    ("copying", "ignored", "tracked", "expected"),
    [
        ("COPY . .", "vendor", [".env"], ["error"]),
        ("COPY --chown=www-data ./ /app", "", [".env"], ["error"]),
        ("COPY . .", "vendor", [], []),
        ("COPY . .", ".env", [".env"], []),
        ("COPY . .\nRUN composer install && rm -f .env", "", [".env"], []),
        ("COPY composer.* ./\nCOPY app app", "", [".env"], []),
    ],
)
def test_a_tracked_env_file_goes_into_an_image_with_the_app(audit, make_app, copying, ignored, tracked, expected):
    image = {"Dockerfile": f"FROM php:8-apache\nENV APP_ENV=production\n{copying}", ".dockerignore": ignored}
    app = stage(make_app(files=image | {".env": f"APP_ENV=local\nAPP_KEY={KEY}"}), *tracked)

    assert [severity for severity, _ in found(audit(app))] == expected


@pytest.mark.parametrize(
    ("url", "volume", "expected"),
    [
        ("http://localhost:8081", "./app:/srv/app", []),
        ("https://shop.example", "./app:/srv/app", ["error"]),
        ("http://localhost:8081", "./storage:/srv/storage", ["error"]),
    ],
)
def test_a_stack_that_serves_edited_code_on_localhost_is_for_developers(audit, url, volume, expected):
    compose = f"{APP}    env_file: [.env.docker]\n    volumes: ['{volume}']"
    files = {"compose.yaml": compose, ".env.docker": f"APP_ENV=production\nAPP_KEY={KEY}\nAPP_URL={url}"}

    assert [str(each.severity) for each in audit(files=files).of(RULE)] == expected


def test_a_placeholder_that_the_app_replaces_is_a_note(audit):
    files = {".env.prod": "APP_KEY=someRandomStringWith32Characters", "app/Setup.php": WRITES % "APP_KEY"}

    assert [str(each.severity) for each in audit(files=files).of(RULE)] == ["note"]
