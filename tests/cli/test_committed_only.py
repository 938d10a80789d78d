"""`--committed-only` judges what would be committed."""

import os
import shlex

import pytest

from tests.support.apps import build_app, write_files
from tests.support.command import COMMAND
from tests.support.samples import (
    CLASH,
    NO_CLASH,
    PROXIES_FROM_ENV,
    SHARED,
    append,
    blocking,
    clash_at,
    commit_all,
    git,
    snapshot,
)

SECOND = CLASH.removeprefix(NO_CLASH)


def test_contents_come_from_the_index(make_app, check):
    app = commit_all(make_app(NO_CLASH))
    routes = app / "routes/web.php"
    clean = routes.read_text()

    append(routes, SECOND)
    assert check(app, "--committed-only").code == 0
    git(app, "add", "-u")
    routes.write_text(clean)
    assert blocking(check(app, "--committed-only")) == clash_at()


@pytest.mark.parametrize("path", [".", "backend", "backend/routes"])
@pytest.mark.parametrize("file", ["laraudit.toml", "backend/laraudit.toml", "named.toml"])
def test_settings_come_from_the_index(tmp_path, check, path, file):
    build_app(tmp_path / "backend", CLASH)
    commit_all(write_files(tmp_path, {file: ""}))
    write_files(tmp_path, {file: f"[rules]\n{SHARED} = 'off'\n"})
    arguments = [path, "--committed-only", *(["--config", file] if file == "named.toml" else [])]

    assert check(*arguments, cwd=tmp_path).code == 1
    git(tmp_path, "add", "-u")
    assert check(*arguments, cwd=tmp_path).code == 0


def test_a_baseline_and_an_env_file_come_from_the_index_if_they_are_tracked(make_app, check):
    app = make_app(NO_CLASH, files=PROXIES_FROM_ENV | {"vars": "A=1\n"})
    check("--write-baseline", "tracked.json", cwd=app)
    append(app / "routes/web.php", SECOND)
    commit_all(app)
    (app / "vars").write_text("TRUSTED_PROXIES=*\n")
    for file in ("tracked.json", "untracked.json"):
        check("--write-baseline", file, cwd=app)

    assert check("--committed-only", "--baseline", "tracked.json", cwd=app).code == 1
    assert check("--committed-only", "--baseline", "untracked.json", cwd=app).code == 0
    assert blocking(check("--committed-only", "--env-file", "vars", cwd=app)) == clash_at()


@pytest.mark.skipif(os.name != "posix", reason="uses a shell script")
@pytest.mark.parametrize("in_worktree", [False, True])
@pytest.mark.parametrize(("arguments", "code"), [(["-a"], 1), (["backend/routes"], 1), (["note"], 0), ([], 0)])
def test_a_plain_hook_sees_what_this_commit_takes(tmp_path, arguments, code, in_worktree):
    build_app(tmp_path / "top/backend", NO_CLASH)
    top = commit_all(write_files(tmp_path / "top", {"note": "1\n"}))
    write_files(top, {".git/hooks/pre-commit": f"#!/bin/sh\ncd backend\n{shlex.join(COMMAND)} check --committed-only"})
    (top / ".git/hooks/pre-commit").chmod(0o755)
    if in_worktree:
        git(top, "worktree", "add", top := tmp_path / "second")
    append(top / "note", "2\n")
    git(top, "add", "note")
    append(top / "backend/routes/web.php", SECOND)

    done = git(top, "commit", "-m", "Next", *arguments, check=False, text=True)

    assert (done.returncode, SHARED in done.stderr) == (code, bool(code)), done.stderr


def test_the_variables_of_another_repositorys_hook_are_ignored(make_app, check, monkeypatch):
    app, other = commit_all(make_app(CLASH)), commit_all(make_app())
    monkeypatch.setenv("GIT_DIR", str(other / ".git"))
    monkeypatch.setenv("GIT_INDEX_FILE", str(other / ".git/index"))

    assert blocking(check(app, "--committed-only")) == clash_at()


def test_fix_loses_no_unstaged_work(make_app, check):
    app = commit_all(make_app(CLASH))
    append(app / "routes/web.php", "// unstaged\n")
    before = snapshot(app)

    outcome = check(app, "--committed-only", "--fix")

    assert (outcome.code, snapshot(app)) == (2, before)
    assert "routes/web.php: has unstaged changes" in outcome.stderr


def test_with_autocrlf_places_and_fixes_are_those_of_the_working_copy(make_app, check):
    staged, plain = commit_all(make_app(CLASH)), commit_all(make_app(CLASH))
    for app in (staged, plain):
        git(app, "config", "core.autocrlf", "true")
        (app / "routes/web.php").unlink()
        git(app, "checkout", ".")
    assert check(staged, "--committed-only").json["findings"] == check(plain).json["findings"]

    outcome = check(staged, "--committed-only", "--fix")

    assert (outcome.code, check(plain, "--fix").code) == (1, 0)
    assert "stage them" in outcome.stderr
    assert b"\r\n" in (staged / "routes/web.php").read_bytes() == (plain / "routes/web.php").read_bytes()
    git(staged, "add", "-u")
    assert check(staged, "--committed-only").code == 0


@pytest.mark.skipif(os.name != "posix", reason="uses a shell command")
def test_a_file_that_is_staged_encrypted_is_read_from_an_unchanged_working_copy(make_app, check):
    app = make_app(CLASH, files={".gitattributes": "routes/web.php filter=crypt\n"})
    git(app, "init", "-q")
    git(app, "config", "filter.crypt.clean", r"printf '\0GITCRYPT\0'; cksum")
    commit_all(app)

    assert blocking(check(app, "--committed-only")) == clash_at()
    append(app / "routes/web.php", "// unstaged\n")
    assert "has unstaged changes" in check(app, "--committed-only").stderr
