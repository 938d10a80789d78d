"""The audited repository chooses no program."""

import os

import pytest

from auditor.source.git_backends import Index, Revision
from auditor.source.tree import Tree, Unreadable
from tests.support.apps import write_files
from tests.support.samples import CLASH, commit_all, git

pytestmark = pytest.mark.skipif(os.name != "posix", reason="uses shell scripts")


def marker_script(location, marker):
    location.parent.mkdir(exist_ok=True, parents=True)
    location.write_text(f"#!/bin/sh\n: > '{marker}'\nexit 1\n")
    location.chmod(0o755)
    return location


@pytest.mark.parametrize("entry", ["", ".", "bin", "{app}/bin"])
def test_a_git_in_the_repository_is_never_run(make_app, check, monkeypatch, tmp_path, entry):
    app = commit_all(make_app(CLASH))
    for place in ("git", "bin/git"):
        marker_script(app / place, tmp_path / "ran")
    monkeypatch.setenv("PATH", entry.format(app=app) + os.pathsep + os.environ["PATH"])

    assert check("--committed-only", cwd=app).code == 1
    assert not (tmp_path / "ran").exists()


def test_no_setting_runs_a_program(make_app, laraudit, tmp_path):
    pointer = "version https://git-lfs.github.com/spec/v1\n"
    app = commit_all(make_app(CLASH, env=pointer, files={".gitattributes": "* filter=x diff=x\n", ".keep": ""}))
    (app / ".env.example").write_text("A=1\n")
    os.utime(app / "routes/web.php", (1, 1))
    script = marker_script(tmp_path / "hooks/post-index-change", tmp_path / "ran")
    git(app, "config", "core.hooksPath", script.parent)
    for key in (
        "core.fsmonitor",
        "core.pager",
        "diff.external",
        "diff.x.textconv",
        "filter.x.clean",
        "filter.x.smudge",
    ):
        git(app, "config", key, script)

    assert laraudit("check", app, "--committed-only", "--format", "sarif").code == 1
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("backend", [Index, lambda root: Revision(root, "HEAD")])
def test_a_missing_object_is_not_fetched(tmp_path, backend):
    top = commit_all(write_files(tmp_path / "top", {"a": "a\n", "b": "b\n"}))
    blob = git(top, "rev-parse", "HEAD:a", text=True).stdout.strip()
    (top / ".git/objects" / blob[:2] / blob[2:]).unlink()
    git(top, "config", "remote.origin.url", top)
    git(top, "config", "remote.origin.promisor", "true")
    git(top, "config", "remote.origin.uploadpack", marker_script(tmp_path / "script", tmp_path / "ran"))
    git(top, "config", "protocol.file.allow", "always")
    tree = Tree(str(top), backend=backend(str(top)))

    with pytest.raises(Unreadable, match="missing from git's objects"):
        tree.read("a")
    assert tree.read("b") == b"b\n"
    assert not (tmp_path / "ran").exists()
