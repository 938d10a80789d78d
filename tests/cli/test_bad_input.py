"""Trees and processes that go wrong end in a message or a blind spot: no traceback, no hang, no false "clean"."""

import os
import signal
import subprocess
import sys

import pytest

from tests.support.apps import build_app
from tests.support.command import COMMAND
from tests.support.samples import CLASH, NO_CLASH, PROXIES_FROM_ENV, blocking, clash_at, snapshot

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs FIFOs, signals and resource limits")

SECRET_ROUTES = "<?php Route::get('/outside-secret', fn () => 1)->middleware('throttle:1,1');"
MANY_ROUTES = "".join(f"Route::get('/route-{number}', fn () => 1);\n" for number in range(3000))


def loop(path):
    path.symlink_to(path.name)


def dangling(path):
    path.symlink_to("nothing")


def too_large(path):
    with path.open("wb") as file:
        file.truncate(9 * 2**20)


def run(*arguments, **options):
    return subprocess.run([*COMMAND, *arguments], capture_output=True, text=True, timeout=60, **options)


@pytest.mark.parametrize("make", [os.mkfifo, loop, dangling, too_large])
@pytest.mark.parametrize("name", ["routes/web.php", "bootstrap/app.php", "composer.json"])
def test_a_start_up_file_that_cannot_be_read(make_app, laraudit, name, make):
    app = make_app(NO_CLASH, files={name: None})
    (app / name).parent.mkdir(exist_ok=True)
    make(app / name)

    outcome = laraudit("check", app)

    assert outcome.code == 2
    assert name in outcome.stderr or "no Laravel app" in outcome.stderr


@pytest.mark.parametrize("make", [os.mkfifo, loop])
@pytest.mark.parametrize("name", [".env", "compose.yaml"])
def test_a_deployment_file_that_cannot_be_read_is_a_blind_spot(make_app, check, name, make):
    app = make_app(CLASH)
    make(app / name)

    outcome = check(app)

    assert blocking(outcome) == clash_at()
    assert [spot["file"] for spot in outcome.json["blind_spots"]] == [name]


@pytest.mark.parametrize("option", ["--baseline", "--config", "--env-file"])
def test_a_fifo_as_an_option_is_refused(make_app, check, tmp_path, option):
    os.mkfifo(tmp_path / "pipe")

    assert "pipe: is not a regular file" in check(make_app(), option, tmp_path / "pipe").stderr


def test_folders_that_link_back_to_their_parents(tmp_path, check):
    app = build_app(tmp_path / "site", CLASH)
    for link in (tmp_path / "again", app / "app/again", app / "config/again", app / "docker/again"):
        link.parent.mkdir(exist_ok=True)
        link.symlink_to(link.parent)

    assert blocking(check(tmp_path)) == clash_at("site/routes/web.php")


@pytest.mark.parametrize(
    "code",
    [
        "require __DIR__.'/linked.php';",
        "require __DIR__.'/linked/routes.php';",
        "require __DIR__.'/../../outside/routes.php';",
        "require '%s/routes.php';",
    ],
)
def test_php_outside_the_tree_is_not_read(make_app, laraudit, tmp_path, code):
    outside = tmp_path / "outside"
    outside.mkdir()
    (outside / "routes.php").write_text(SECRET_ROUTES)
    app = make_app(code.replace("%s", str(outside)))
    (app / "routes/linked.php").symlink_to(outside / "routes.php")
    (app / "routes/linked").symlink_to(outside)

    assert "outside-secret" not in laraudit("routes", app).stdout
    assert laraudit("check", app, "--format", "json").json["blind_spots"]


def test_an_env_file_linked_from_outside_is_not_read(make_app, check, tmp_path):
    app = make_app(NO_CLASH, files=PROXIES_FROM_ENV)
    (tmp_path / "shared.env").write_text("TRUSTED_PROXIES=*\n")
    (app / ".env").symlink_to(tmp_path / "shared.env")

    outcome = check(app)

    assert blocking(outcome) == []
    assert "leaves the audited folder" in outcome.json["blind_spots"][0]["reason"]


@pytest.mark.parametrize("arguments", [["check"], ["routes"], ["explain"], ["--help"]])
def test_a_pipe_that_is_already_closed(make_app, arguments):
    reading, writing = os.pipe()
    os.close(reading)

    done = subprocess.run([*COMMAND, *arguments], cwd=make_app(CLASH), stdout=writing, stderr=subprocess.PIPE)

    os.close(writing)
    assert (done.returncode, done.stderr) == (141, b"")


@pytest.mark.parametrize(("stop", "code"), [("close", 141), ("interrupt", 130)])
def test_stopping_a_report_midway_is_quiet_and_costs_no_file(make_app, tmp_path, stop, code):
    command = [*COMMAND, "routes", make_app(MANY_ROUTES), "--format", "json", "--format", f"text={tmp_path}/table"]

    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.read(1)  # the report is larger than a pipe holds, so the command is now waiting
        process.stdout.close() if stop == "close" else process.send_signal(signal.SIGINT)

        assert (process.wait(30), process.stderr.read()) == (code, b"")
    assert "/route-2999" in (tmp_path / "table").read_text()


def test_ctrl_c_during_a_write_leaves_the_old_file(make_app, laraudit, monkeypatch):
    app = make_app(CLASH)
    before = snapshot(app)
    monkeypatch.setattr(os, "fsync", lambda descriptor: signal.raise_signal(signal.SIGINT))

    assert laraudit("check", app, "--fix") == (130, "", "")
    assert snapshot(app) == before


@pytest.mark.parametrize("arguments", [["--output", "old.json"], ["--write-baseline", "old.json"], ["--fix"]])
def test_a_failed_write_leaves_the_old_file_whole(make_app, arguments):
    import resource

    app = make_app(CLASH, files={"old.json": "precious"})
    before = snapshot(app)
    limit = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))}

    done = run("check", *arguments, cwd=app, env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}, **limit)

    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1)
    assert "cannot be written" in done.stderr
    assert snapshot(app) == before


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_a_full_disk_behind_stdout(make_app):
    with open("/dev/full", "wb") as full:
        done = subprocess.run([*COMMAND, "check", make_app(CLASH)], stdout=full, stderr=subprocess.PIPE, text=True)

    assert (done.returncode, done.stderr) == (2, "laraudit: error: output: No space left on device\n")


def test_output_to_dev_stdout_adds_to_a_redirected_log(make_app, tmp_path):
    log = tmp_path / "log"
    log.write_text("earlier\n")

    with log.open("ab") as stream:
        subprocess.run([*COMMAND, "check", make_app(CLASH), "-o", "/dev/stdout"], stdout=stream)

    assert log.read_text().startswith("earlier\n")
    assert "routes/web.php" in log.read_text()


def test_control_characters_in_an_error_stay_text(laraudit):
    assert laraudit("check", "a\x1b[2J\n::b").stderr == "laraudit: error: a\\x1b[2J\\n::b: no such folder\n"
