import subprocess

import pytest

from tests.support.witnesses import real_app

RULE = "renamed-env-variable"
APP = "services:\n  app:\n    build: .\n    environment:\n"


def cache(entries):
    return {"config/cache.php": f"<?php return [{entries}];"}


@pytest.mark.parametrize(
    ("line", "severity"),
    [
        ("CACHE_DRIVER=redis", "warning"),
        ("QUEUE_DRIVER=sync", "warning"),
        ("MAIL_DRIVER=smtp", "warning"),
        ("FILESYSTEM_DRIVER=s3", "warning"),
        ("BROADCAST_DRIVER=pusher", "warning"),
        ("DATABASE_URL=pgsql://me:hunter@db/shop", "warning"),
        ("BROADCAST_DRIVER=log", "note"),
    ],
)
def test_an_old_name_that_nothing_reads(audit, line, severity):
    report = audit(files={".env.production": line})

    assert report.summary == [(RULE, severity, line)]
    assert "hunter" not in repr(report.findings)


@pytest.mark.parametrize(
    ("lines", "files"),
    [
        ("CACHE_DRIVER=database", {}),
        ("CACHE_DRIVER=", {}),
        ("CACHE_DRIVER=redis\nCACHE_STORE=file", {}),
        ("CACHE_DRIVER=redis", cache("'default' => env('CACHE_DRIVER', 'file')")),
        ("CACHE_DRIVER=redis", cache("'default' => env('CACHE_STORE', env('CACHE_DRIVER'))")),
        ("CACHE_DRIVER=redis", cache("'default' => 'file'")),
        ("CACHE_DRIVER=redis", {"app/Status.php": "<?php function store() { return env('CACHE_DRIVER'); }"}),
        ("CACHE_DRIVER=redis", {"config/own.php": "<?php return ['store' => env('CACHE_DRIVER')];"}),
    ],
)
def test_a_name_that_is_read_or_makes_no_difference(audit, lines, files):
    assert audit(files={".env.production": lines, **files}).of(RULE) == []


def test_a_new_name_that_an_old_config_file_does_not_read_has_no_fix(audit):
    [finding] = audit(env={"CACHE_STORE": "redis"}, files=cache("'default' => env('CACHE_DRIVER', 'file')")).findings

    assert (finding.advice, finding.fix) == ("Make the config read CACHE_STORE, or rename it to CACHE_DRIVER.", ())


@pytest.mark.parametrize(
    ("file", "content"),
    [
        (".env.production", b'\xef\xbb\xbf# caf\xe9\r\nexport CACHE_DRIVER="redis" # why\r\nA=1'),
        ("compose.yaml", APP.encode() + b"      - 'CACHE_DRIVER=redis'\n"),
        ("compose.yaml", APP.encode() + b'      "CACHE_DRIVER": redis # why\n'),
        ("compose.yaml", APP.encode() + b"      CACHE_DRIVER: ${CACHE_DRIVER:-redis}\n"),
        ("Dockerfile", b"FROM php:8-fpm\nENV A=1 \\\n  CACHE_DRIVER=redis\n"),
    ],
)
def test_the_fix_changes_the_name_and_no_other_byte(make_app, laraudit, file, content):
    app = make_app(files={"compose.yaml": APP + "      A: 1\n", file: content})

    assert laraudit("check", app, "--fix").code == 0
    assert (app / file).read_bytes() == content.replace(b"CACHE_DRIVER", b"CACHE_STORE", 1)


@pytest.mark.parametrize(
    "files",
    [
        {".env.production": "CACHE_DRIVER=redis\nSESSION_DRIVER=${CACHE_DRIVER}\n"},
        {".env": "CACHE_DRIVER=redis\n", "compose.yaml": APP + "      - CACHE_DRIVER\n"},
        {".env.production": "DATABASE_URL=mysql://db/shop\n"},
    ],
)
def test_a_name_that_something_else_may_need_is_left_alone(make_app, laraudit, files):
    app = make_app(files=files)

    assert laraudit("check", app, "--fix").code == 1
    assert {name: (app / name).read_text() for name in files} == files


@pytest.mark.parametrize(
    "neighbour",
    [
        "DB_PASSWORD=hunter",
        "# the old one was hunter",
        "A=1 # hunter",
        'TLS_KEY="a\nhunter=\n"',
        "LINK=mysql://me:hunter@db",
    ],
)
def test_the_diff_shows_no_secret(make_app, laraudit, neighbour):
    app = make_app(files={".env.production": f"{neighbour}\nCACHE_DRIVER=redis\n{neighbour}\n"})

    done = laraudit("check", "--diff", cwd=app)

    assert "+CACHE_STORE=redis\n" in done.stdout
    assert "hunter" not in done.stdout + done.stderr


def test_a_diff_among_plain_lines_applies(make_app, laraudit):
    app = make_app(files={".env.production": "DB_PASSWORD=hunter\n\nCACHE_DRIVER=redis\nLOG_LEVEL=info\n"})

    patch = laraudit("check", "--diff", cwd=app).stdout
    subprocess.run(["git", "apply"], input=patch.encode(), cwd=app, check=True)

    assert laraudit("check", app).code == 0


def test_real_laravel_ignores_the_old_name_until_it_is_fixed(tmp_path, laraudit):
    queue = """<?php return [
        'default' => env('QUEUE_CONNECTION', 'null'),
        'connections' => ['sync' => ['driver' => 'sync']],
    ];"""
    app = real_app(tmp_path, dotenv={"QUEUE_DRIVER": "sync"}, files={"config/queue.php": queue})
    connection = "echo class_basename(app('queue')->connection());"

    before = app.run(connection)
    laraudit("check", app.root, "--fix")

    assert (before, app.run(connection)) == ("NullQueue", "SyncQueue")


def test_a_file_that_is_named_for_development_gives_a_note(audit):
    assert audit(files={".env.sail": "CACHE_DRIVER=file"}).summary == [(RULE, "note", "CACHE_DRIVER=file")]


@pytest.mark.parametrize(("example", "is_reported"), [("CACHE_STORE=database", True), ("CACHE_STORE=redis", False)])
def test_the_new_name_in_an_example_does_not_excuse_a_deployments_old_one(audit, example, is_reported):
    fly = 'app = "shop"\n[env]\nCACHE_DRIVER = "redis"\n[http_service]\ninternal_port = 8080\n'
    findings = audit(files={".env.example": example, "fly.toml": fly}).of(RULE)

    assert [(each.primary.at.file, "only an example" in each.message) for each in findings] == [
        ("fly.toml", True)
    ] * is_reported


@pytest.mark.parametrize(("line", "severity"), [("QUEUE_DRIVER=sync", "note"), ("QUEUE_DRIVER=redis", "warning")])
def test_a_line_of_the_skeleton_in_the_example_is_a_note(audit, line, severity):
    assert audit(env=line).summary == [(RULE, severity, line)]
