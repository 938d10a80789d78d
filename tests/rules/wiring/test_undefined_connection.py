import json

import pytest

from tests.support.replay import predicted, replay
from tests.support.witnesses import real_app

RULE = "undefined-connection"
HOME = "Route::get('/', fn () => 'home');"


def production(lines, **files):
    return {".env.production": lines.replace(" ", "\n"), **files}


def requiring(package):
    return {"composer.json": json.dumps({"require": {"laravel/framework": "^12.0", package: "^1.0"}})}


@pytest.mark.parametrize(
    "lines",
    [
        "DB_CONNECTION=postgres",
        "CACHE_STORE=",
        "CACHE_STORE=Redis",
        "QUEUE_CONNECTION=rabbit",
        "MAIL_MAILER=mailgun",
        "SESSION_DRIVER=null",
        "SESSION_DRIVER=mysql",
        "SESSION_DRIVER=redis SESSION_CONNECTION=sessions",
        "SESSION_DRIVER=redis SESSION_STORE=sessions",
        "SESSION_DRIVER=database SESSION_CONNECTION=default",
        "CACHE_STORE=redis REDIS_CACHE_CONNECTION=other",
        "DB_QUEUE_CONNECTION=jobs",
    ],
)
def test_a_name_in_use_that_nothing_defines(audit, lines):
    assert audit(HOME, files=production(lines)).summary == [(RULE, "error", lines.split()[-1])]


@pytest.mark.parametrize(
    "files",
    [
        production("CACHE_STORE=null QUEUE_CONNECTION=null LOG_CHANNEL=other"),
        production("SESSION_DRIVER=File SESSION_CONNECTION=other SESSION_STORE=other"),
        production("CACHE_STORE=file REDIS_CACHE_CONNECTION=other DB_CONNECTION=mysql::write"),
        production("DB_CONNECTION=${ENGINE}"),
        production("DB_CONNECTION=mongodb SESSION_DRIVER=mongodb") | requiring("mongodb/laravel-mongodb"),
        production("DB_CONNECTION=own")
        | {"config/database.php": "<?php return ['connections' => ['own' => ['url' => 'a']]];"},
        production("CACHE_STORE=redis")
        | {"config/database.php": "<?php return ['redis' => ['clusters' => ['cache' => [[]]]]];"},
        production("DB_CONNECTION=own") | {"config/database.php": "<?php return ['connections' => connections()];"},
        {".env.example": "DB_CONNECTION=\nMAIL_MAILER=null\nSESSION_DRIVER="},
    ],
)
def test_names_that_are_defined_unused_or_placeholders(audit, files):
    assert audit(HOME, files=files).of(RULE) == []


@pytest.mark.parametrize(
    ("boot", "lines"),
    [
        ("config(['cache.stores.own' => ['driver' => 'file']]);", "CACHE_STORE=own"),
        ("config(['cache.stores.'.gethostname() => ['driver' => 'file']]);", "CACHE_STORE=own"),
        (r"\Illuminate\Support\Facades\Session::extend('own', fn () => 1);", "SESSION_DRIVER=own"),
    ],
)
def test_a_provider_can_define_a_name(audit, boot, lines):
    assert audit(HOME, boot=boot, files=production(lines)).of(RULE) == []


@pytest.mark.parametrize(
    ("files", "severity"),
    [
        ({".env.example": "DB_CONNECTION=postgres"}, "warning"),
        (production("DB_CONNECTION=other") | requiring("acme/tools"), "warning"),
        (production("DB_CONNECTION=msyql") | requiring("acme/tools"), "error"),
        (production("MAIL_MAILER=null"), "note"),
        ({".env.example": "MAIL_MAILER=mailgun\nMAILGUN_DOMAIN=\nMAILGUN_SECRET="}, "note"),
        ({".env.example": "MAIL_MAILER=mailgun\nMAILGUN_DOMAIN=mg.shop.example"}, "warning"),
        ({".env.example": "MAIL_MAILER=mailgun"} | production("MAIL_MAILER=smtp"), "note"),
        ({".env.example": "MAIL_MAILER=smpt"} | production("MAIL_MAILER=smtp"), "warning"),
    ],
)
def test_what_is_not_proven_is_no_error(audit, files, severity):
    assert [str(finding.severity) for finding in audit(HOME, files=files).of(RULE)] == [severity]


def test_a_session_driver_counts_only_where_a_session_starts(audit):
    assert audit(api=HOME, files=production("SESSION_DRIVER=other")).of(RULE) == []


def test_real_laravel_answers_500_until_the_name_is_corrected(audit, tmp_path):
    app = real_app(tmp_path, web=HOME)
    correct = (app.root / "config/session.php").read_text()
    app.write("config/session.php", correct.replace("'file'", "'files'"))

    [finding] = audit(app.root).findings
    assert "Did you mean file?" in finding.advice
    assert replay(app, finding.witness) == predicted(finding.witness)
    app.write("config/session.php", correct)
    assert (audit(app.root).summary, replay(app, finding.witness)) == ([], [((200, 1),)])
