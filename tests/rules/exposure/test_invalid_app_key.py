import base64

import httpx
import pytest

from tests.support.witnesses import real_app

RULE = "invalid-app-key"
HOME = "Route::get('/', fn () => 'home');"


def encoded(length):
    return base64.b64encode(b"\xff" * length).decode()


def severities(report):
    return [str(finding.severity) for finding in report.of(RULE)]


@pytest.mark.parametrize(
    ("key", "works"),
    [
        (f"base64:{encoded(32)}", True),
        (f"base64:{encoded(32).rstrip('=')}", True),
        ("k" * 32, True),
        ("é" * 16, True),
        (encoded(32), False),
        (f"base64:{encoded(31)}", False),
        (f"base64:{encoded(33)}", False),
        ("SomeRandomString", False),
        ("123", False),
    ],
)
def test_real_laravel_agrees_on_which_keys_work(audit, tmp_path, key, works):
    app = real_app(tmp_path, web=HOME, dotenv={"APP_KEY": "short"})
    [finding] = audit(app.root).findings
    app.write(".env", f"APP_KEY={key}\n")

    assert severities(audit(app.root)) == ([] if works else ["error"])
    [step] = finding.witness
    with app.serve() as php:
        status = httpx.get(f"{php.url}/{step.uri.lstrip('/')}", trust_env=False).status_code
    assert (step.statuses, status) == (((500, 1),), 200 if works else 500)


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({".env.production": "APP_KEY=short"}, ["error"]),
        ({".env.production": "APP_KEY=", ".env.example": "APP_ENV=production\nAPP_KEY=short"}, []),
        ({".env": "APP_ENV=local\nAPP_KEY="}, ["warning"]),
        ({".env": "APP_ENV=local"}, []),
        ({".env": "APP_KEY=", "install.sh": "php artisan key:generate"}, []),
        ({".env.production": "APP_KEY=base64:your-key-here"}, ["note"]),
        ({".env.production": "APP_KEY=short", "deploy.sh": "php artisan key:generate --force"}, ["warning"]),
        ({".env.production": "APP_KEY=${FROM_THE_HOST}"}, []),
        ({".env.production": "APP_KEY='{{ app_key }}'"}, []),
        ({".env.production": f"APP_PREVIOUS_KEYS={'k' * 32},short"}, ["error"]),
        ({".env.production": f"APP_PREVIOUS_KEYS={'k' * 32},base64:{encoded(32)},"}, []),
        ({".env.production": "A=1", "config/app.php": "<?php return ['previous_keys' => ['short']];"}, ["error"]),
        ({".env.production": "A=1", "config/app.php": "<?php return ['key' => env('APP_KEY', 'short')];"}, []),
        ({".env.production": "A=1", "config/app.php": "<?php return ['key' => 'short'];"}, ["error"]),
        ({".env.production": f"APP_KEY={'k' * 16}", "config/app.php": "<?php return ['cipher' => 'AES-128-CBC'];"}, []),
    ],
)
def test_a_placeholder_is_no_fault(audit, files, expected):
    assert severities(audit(HOME, files=files)) == expected


def test_a_lost_prefix_is_named_and_the_key_is_not_shown(make_app, laraudit):
    shown = laraudit("check", make_app(HOME, files={".env.production": f"APP_KEY={encoded(32)}"})).stdout

    assert "put base64: before it" in shown
    assert "//////" not in shown


@pytest.mark.parametrize(
    ("command", "given", "expected"),
    [
        ("key:generate --force", "", "note"),
        ("key:generate", "", "warning"),
        ("key:generate --force", ", APP_KEY=short", "warning"),
        ("key:generate --show", "", "error"),
    ],
)
def test_a_key_that_the_image_overwrites_is_a_note(audit, command, given, expected):
    files = {
        ".env.example": "APP_KEY=short",
        "Dockerfile": f"FROM php:8.3-apache\nCOPY . .\nRUN cp .env.example .env\nRUN php artisan {command}",
        "compose.yaml": f"services:\n  app:\n    build: .\n    environment: [APP_ENV=production{given}]",
    }

    assert severities(audit(HOME, files=files)) == [expected]
