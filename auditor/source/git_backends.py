"""The files of a git revision and of the index, read from git's objects. Nothing is checked out or written."""

import os
import re
import stat
from abc import ABC, abstractmethod
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from auditor.errors import AuditError
from auditor.source.backend import MAX_FILE_BYTES, Kind, Refused, Target, absent_submodule, merge_conflict
from auditor.source.disk import Disk
from auditor.source.git import is_within, path_below, repository_root
from auditor.source.git_process import Git
from auditor.source.stand_ins import MAX_LINK_BYTES, announced_cause

_SUBMODULE = 0o160000
_KINDS = {stat.S_IFDIR: Kind.FOLDER, _SUBMODULE: Kind.FOLDER, stat.S_IFLNK: Kind.LINK}
_MAX_LINKS = 40
_EMPTY_TREES = {  # by the id of the empty file, in SHA-1 and SHA-256
    "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391": "4b825dc642cb6eb9a060e54bf8d69288fbee4904",
    "473a0f4c3be8a93681a267e3b1e9a7dcda1185436fe141f7749120a303721813": (
        "6ef19b41225c5369f1c104d45d8d85efa9b057b53b14b4b9b939dd74decc5321"
    ),
}


class _Entry(NamedTuple):
    git: Git  # the repository that lists it
    mode: int  # the bits for the type alone
    id: str = ""  # none for a folder of the index
    unmerged: bool = False


class _Objects(ABC):
    """A submodule is read at the commit that is recorded for it."""

    def __init__(self, folder: str) -> None:
        if (top := repository_root(os.path.realpath(folder))) is None:
            raise AuditError(f"{folder} is not in a git repository")
        self._git = Git(top)
        self._folders: dict[str, dict[str, _Entry]] = {}

    @abstractmethod
    def _root(self) -> _Entry: ...

    def listing(self, location: str) -> dict[str, Kind]:
        entries = self._entries(os.path.normpath(location))
        return {name: _KINDS.get(entry.mode, Kind.FILE) for name, entry in entries.items()}

    def read(self, location: str, limit: int) -> bytes:
        entry = self._entry(os.path.normpath(location))
        if entry is None or entry.mode != stat.S_IFREG:
            raise Refused("is not a file that git tracks")
        return _content(entry, limit)

    def follow(self, location: str) -> Target:
        here, name = os.path.split(location)
        ahead, links = [name], 0
        while ahead:
            here = os.path.normpath(os.path.join(here, ahead.pop()))
            if not is_within(here, self._git.top):
                here = os.path.realpath(here)
            elif (entry := self._entry(here)) is not None and entry.mode == stat.S_IFLNK:
                target = os.fsdecode(_content(entry, MAX_LINK_BYTES))
                if (links := links + 1) > _MAX_LINKS or "\0" in target:
                    return Target(location, False)
                here = os.sep if target.startswith("/") else os.path.dirname(here)
                ahead += reversed(target.split("/"))
        if not is_within(here, self._git.top):
            return Disk().follow(here)
        return Target(here, _is_folder(self._entry(here)))

    def holds(self, location: str) -> bool:
        with suppress(Refused):
            return self._entry(location) is not None
        return False

    def _entry(self, location: str) -> _Entry | None:
        if location == self._git.top:
            return self._root()
        folder, name = os.path.split(location)
        return self._entries(folder).get(name) if is_within(location, self._git.top) else None

    def _entries(self, location: str) -> dict[str, _Entry]:
        if location not in self._folders:
            entry = self._entry(location)
            self._folders[location] = dict(self._inside(entry, location)) if entry and _is_folder(entry) else {}
        return self._folders[location]

    def _inside(self, folder: _Entry, location: str) -> Iterator[tuple[str, _Entry]]:
        if folder.mode == _SUBMODULE and not folder.unmerged:
            folder = _submodule(location, folder.id)
        record = rb"(?s)([0-7]+) ([^\0]+)\0(.{%d})" % (len(folder.id) // 2)
        for mode, name, identity in re.findall(record, _content(folder, MAX_FILE_BYTES)):
            if name not in (b".", b"..") and b"/" not in name:
                yield os.fsdecode(name), _Entry(folder.git, stat.S_IFMT(int(mode, 8)), identity.hex())


class Revision(_Objects):
    """One commit of the repository that holds `folder`."""

    def __init__(self, folder: str, revision: str) -> None:
        super().__init__(folder)
        if (tree := _tree_of(self._git, revision)) is None:
            raise AuditError(f"{revision}: is not a revision of the repository at {self._git.top}")
        self._tree = tree

    def _root(self) -> _Entry:
        return self._tree


class Index(_Objects):
    """What would be committed now in the repository that holds `folder`."""

    def __init__(self, folder: str) -> None:
        super().__init__(folder)
        # Each is `MODE ID STAGE\tPATH`, in the order of the paths. Only those of folders that are listed get parsed.
        self._records = self._git.run("ls-files", "--stage", "-z").split(b"\0")[:-1]
        self._path_start = self._records[0].index(b"\t") + 1 if self._records else 0
        self._committable: frozenset[bytes] | None = None

    def read(self, location: str, limit: int) -> bytes:
        """Git LFS and git-crypt stage a stand-in. The real content is the working file, while that is as staged."""
        staged = super().read(location, limit)
        if announced_cause(staged) is None or os.path.realpath(location) != location or not os.path.isfile(location):
            return staged
        working = Disk().read(location, limit)
        if announced_cause(working) is None and not self._is_as_staged(location):
            raise Refused("is staged as a pointer or encrypted, and has unstaged changes; stage or stash them")
        return working

    def _root(self) -> _Entry:
        return _Entry(self._git, stat.S_IFDIR)

    def _inside(self, folder: _Entry, location: str) -> Iterator[tuple[str, _Entry]]:
        if folder.id:
            yield from super()._inside(folder, location)
            return
        prefix = os.fsencode(path_below(self._git.top, location) + "/").lstrip(b"/")
        place = self._first_from(prefix)
        while place < len(self._records) and (path := self._records[place][self._path_start :]).startswith(prefix):
            name, is_deeper, _ = path[len(prefix) :].partition(b"/")
            if is_deeper:
                yield os.fsdecode(name), _Entry(self._git, stat.S_IFDIR)
                place = max(place + 1, self._first_from(prefix + name + b"0"))  # `0` is the character after `/`
                continue
            mode, identity, stage = self._records[place][: self._path_start].decode().split()
            if not self._is_only_intended(path, identity):
                yield os.fsdecode(name), _Entry(self._git, stat.S_IFMT(int(mode, 8)), identity, stage != "0")
            place += 1

    def _first_from(self, path: bytes) -> int:
        return bisect_left(self._records, path, key=lambda record: record[self._path_start :])

    def _is_only_intended(self, path: bytes, identity: str) -> bool:
        """`git add --intent-to-add` lists a file as empty, and a commit leaves it out."""
        if (nothing := _EMPTY_TREES.get(identity)) is None:
            return False
        if self._committable is None:
            added = self._git.run("diff-index", "--cached", "--ita-invisible-in-index", "--name-only", "-z", nothing)
            self._committable = frozenset(added.split(b"\0"))
        return path not in self._committable

    def _is_as_staged(self, location: str) -> bool:
        """By the time and size in the index. Asking git to compare the contents would run the filter."""
        entry = self._entry(location)
        git = entry.git if entry else self._git
        noted = git.run("ls-files", "--debug", "--", path_below(git.top, location))
        found = re.search(rb"(?s)\n +mtime: (\d+):(\d+).*\n +size: (\d+)", noted)
        if found is None:
            return False
        seconds, nanoseconds, size = map(int, found.groups())
        status = os.stat(location)
        now = divmod(status.st_mtime_ns, 10**9)
        return size == status.st_size and seconds == now[0] and nanoseconds in (0, now[1])  # some gits keep none


class Nothing:
    """What there is before the first commit."""

    def listing(self, location: str) -> dict[str, Kind]:
        return {}

    def read(self, location: str, limit: int) -> bytes:
        raise Refused("is not a file that git tracks")

    def follow(self, location: str) -> Target:
        return Target(location, False)

    def holds(self, location: str) -> bool:
        return False


def _is_folder(entry: _Entry | None) -> bool:
    return entry is not None and _KINDS.get(entry.mode) is Kind.FOLDER


def _content(entry: _Entry, limit: int) -> bytes:
    if entry.unmerged:
        raise merge_conflict()
    return entry.git.object(entry.id, limit)


def _submodule(location: str, commit: str) -> _Entry:
    if os.path.realpath(location) == location and repository_root(location) == location:
        if (tree := _tree_of(Git(location), commit)) is not None:
            return tree
        raise Refused("is a git submodule that lacks the recorded commit; run `git submodule update`")
    raise absent_submodule()


def _tree_of(git: Git, revision: str) -> _Entry | None:
    identity = git.find(revision, "tree")
    return None if identity is None else _Entry(git, stat.S_IFDIR, identity)
