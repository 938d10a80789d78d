"""The disk, a revision and the index, against each other."""

import os
import shutil

import pytest

from auditor.errors import AuditError
from auditor.source.backend import MAX_FILE_BYTES, Refused
from auditor.source.disk import Disk
from auditor.source.git_backends import Index, Revision
from auditor.source.paths import join
from auditor.source.recorder import Recorder
from auditor.source.tree import Tree, Unreadable
from tests.support.apps import write_files
from tests.support.samples import commit_all, git, snapshot

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs links and odd file names")

BACKENDS = {"disk": lambda root: Disk(), "revision": lambda root: Revision(root, "HEAD"), "index": Index}
FILES = {
    "top.txt": b"above\n",
    "my app/a.php": b"<?php\r\n",
    "my app/a/b/c.php": b"\0\xff\n",
    "my app/a-b": b"sorts before a/\n",
    "my app/a0": b"sorts after a/\n",
    "my app/empty": b"",
    "my app/caf\u00e9 \t\n[x]*.php": b"odd\n",
    "my app/big": bytes(MAX_FILE_BYTES + 1),
    "my app/full": bytes(MAX_FILE_BYTES),
}
LINKS = {
    "file": "a.php",
    "folder": "a/b",
    "chain": "folder/../b/c.php",
    "back": "../my app/a.php",
    "out": "../top.txt",
    "out-folder": "..",
    "far": "../../library",
    "loop": "loop",
    "dangling": "nothing",
}


def tree_of(backend, root):
    return Tree(str(root), backend=BACKENDS[backend](str(root)))


def attempt(action, *arguments):
    try:
        return action(*arguments)
    except (Unreadable, Refused) as error:
        return str(error)


def survey(tree, path=""):
    if not tree.is_dir(path):
        content = "fails" if path in ("loop", "dangling") and attempt(tree.read, path)[:4] == path[:4] else None
        return tree.is_file(path), tree.is_link(path), tree.real_path(path), content or attempt(tree.read, path)
    if isinstance(names := attempt(tree.names, path), str):
        return names
    return {name: survey(tree, join(path, name)) for name in [*names, "absent"] if name != ".git"}


@pytest.fixture(params=["sha1", "sha256"])
def app(tmp_path, request, monkeypatch):
    monkeypatch.setenv("GIT_DEFAULT_HASH", request.param)
    library = commit_all(write_files(tmp_path / "library", {"src/lib.php": "<?php\n"}))
    top = commit_all(write_files(tmp_path / "top", FILES))
    for name, target in (LINKS | {"absolute": top / "my app/a.php"}).items():
        (top / "my app" / name).symlink_to(target)
    for name in ("present", "not there"):
        git(top, "-c", "protocol.file.allow=always", "submodule", "add", library, f"my app/{name}")
    commit_all(top)
    git(top, "submodule", "deinit", "my app/not there")
    return top / "my app"


def test_all_three_agree_on_a_clean_checkout_and_write_nothing(app):
    before = snapshot(app.parent)

    disk, revision, index = (survey(tree_of(backend, app)) for backend in BACKENDS)

    assert disk == revision == index
    assert disk["chain"] == (True, True, "a/b/c.php", b"\0\xff\n")
    assert disk["back"][3] == disk["absolute"][3] == b"<?php\r\n"
    assert disk["present"]["src"]["lib.php"][3] == b"<?php\n"
    assert "git submodule update --init" in disk["not there"]
    assert "larger than 8 MiB" in disk["big"][3]
    assert len(disk["full"][3]) == MAX_FILE_BYTES
    assert all("leaves the audited folder" in cause for cause in (disk["out"][3], disk["out-folder"], disk["far"]))
    assert snapshot(app.parent) == before


def test_each_reads_its_own_state(app):
    write_files(app, {"a.php": "staged\n", "new.php": "new\n", "intended.php": "later\n", "new/empty": ""})
    git(app, "add", "a.php", "new.php", "new")
    git(app, "add", "--intent-to-add", "intended.php")
    write_files(app, {"a.php": "working\n", "present/src/lib.php": "edited\n"})
    shutil.rmtree(app / "a")
    trees = [tree_of(backend, app) for backend in BACKENDS]

    assert [tree.read("file") for tree in trees] == [b"working\n", b"<?php\r\n", b"staged\n"]
    assert [tree.read("present/src/lib.php") for tree in trees] == [b"edited\n", b"<?php\n", b"<?php\n"]
    assert [tree.is_file("new.php") and tree.is_file("new/empty") for tree in trees] == [True, False, True]
    assert [tree.is_file("intended.php") for tree in trees] == [True, False, False]
    assert [tree.is_file("folder/c.php") for tree in trees] == [False, True, True]


def test_an_unmerged_file_is_unreadable_in_the_index(tmp_path):
    commit_all(write_files(tmp_path, {"a.php": "base\n", "b.php": "b\n"}))
    git(tmp_path, "checkout", "-qb", "other")
    commit_all(write_files(tmp_path, {"a.php": "theirs\n"}))
    git(tmp_path, "checkout", "-q", "-")
    commit_all(write_files(tmp_path, {"a.php": "ours\n"}))
    git(tmp_path, "merge", "other", check=False)
    tree = tree_of("index", tmp_path)

    assert tree.names("") == ["a.php", "b.php"]
    assert "merge conflict" in attempt(tree.read, "a.php")
    assert tree.read("b.php") == b"b\n"


def test_a_sparse_checkout_is_read_whole(tmp_path):
    commit_all(write_files(tmp_path, {"in/a": "a\n", "out/deep/b": "b\n"}))
    git(tmp_path, "sparse-checkout", "set", "--sparse-index", "in")

    assert not (tmp_path / "out").exists()
    assert tree_of("index", tmp_path).read("out/deep/b") == b"b\n"


@pytest.mark.parametrize("revision", ["nowhere", "--all", "HEAD~9"])
def test_a_wrong_revision(tmp_path, revision):
    with pytest.raises(AuditError, match="is not a revision"):
        Revision(str(commit_all(write_files(tmp_path, {"a": "a\n"}))), revision)


@pytest.mark.parametrize(
    ("change", "noticed"),
    [("read.php", True), ("absent.php", True), ("listed/new", True), ("unread.php", False), ("new.php", False)],
)
def test_the_record_changes_only_with_what_was_asked(tmp_path, change, noticed):
    tree = Tree(str(write_files(tmp_path, {"read.php": "a\n", "unread.php": "b\n", "listed/c": "c\n"})))
    tree.read("read.php")
    tree.is_file("absent.php")
    tree.with_overlay({}).names("listed")

    write_files(tmp_path, {change: "changed\n"})

    assert Recorder(Disk()).agrees_with(tree.recorder) != noticed


def test_an_edit_shows_through_every_link(tmp_path):
    (write_files(tmp_path, {"a.php": "old\n"}) / "b.php").symlink_to("a.php")
    (tmp_path / "c.php").symlink_to("b.php")
    tree = Tree(str(tmp_path))
    tree.read("a.php")

    edited = tree.with_overlay({"b.php": b"new\n"})

    assert {edited.read(f"{name}.php") for name in "abc"} == {b"new\n"}
    assert tree.read("c.php") == b"old\n"
