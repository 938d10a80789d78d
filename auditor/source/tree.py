"""The audited folder. Nothing outside it is read, and nothing in it is read twice."""

import os
import posixpath
import stat
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from auditor.errors import AuditError

MAX_FILE_BYTES = 8 * 1024 * 1024
_Parsed = TypeVar("_Parsed")


class Unreadable(AuditError):
    """A file is there, or should be, and its bytes cannot be had."""

    def __init__(self, path: str, cause: str) -> None:
        super().__init__(f"{path}: {cause}")
        self.path = path
        self.cause = cause


class Tree:
    """Paths are normalised, relative to `root` and use `/`; the root itself is the empty string.

    `overlay` holds files that stand in for those on disk. With `committed`, no other file exists.
    """

    def __init__(
        self, root: str, overlay: Mapping[str, bytes] | None = None, committed: frozenset[str] | None = None
    ) -> None:
        self.root = os.path.realpath(root)
        self.committed = committed
        self._contents = dict(overlay or {})
        self._listings: dict[str, dict[str, os.DirEntry[str]]] = {}
        self._parsed: dict[tuple[str, object], Any] = {}

    def read(self, path: str) -> bytes:
        if (content := self._contents.get(path)) is None:
            content = self._contents[path] = self._read_from_disk(path)
        return content

    def parsed(self, path: str, parse: Callable[[str, bytes], _Parsed]) -> _Parsed:
        """`parse(path, content)`, worked out once for this tree and for its overlays that leave the file alone."""
        if (known := self._parsed.get((path, parse))) is None:
            known = self._parsed[path, parse] = parse(path, self.read(path))
        result: _Parsed = known
        return result

    def files_read(self) -> Mapping[str, bytes]:
        return self._contents

    def with_overlay(self, overlay: Mapping[str, bytes]) -> "Tree":
        """This tree as it was read, with some files changed."""
        tree = Tree(self.root, {**self._contents, **overlay}, self.committed)
        tree._listings = self._listings
        tree._parsed = {key: parsed for key, parsed in self._parsed.items() if key[0] not in overlay}
        return tree

    def is_file(self, path: str) -> bool:
        """Whether anything but a folder has this name. Reading it can still fail."""
        return path in self._contents or (self._entry(path) is not None and not self.is_dir(path))

    def is_dir(self, path: str) -> bool:
        if not path:
            return True
        entry = self._entry(path)
        try:
            return entry is not None and entry.is_dir()
        except OSError:
            return False

    def names(self, folder: str) -> list[str]:
        """What a folder holds, sorted; nothing if there is no such folder."""
        return sorted(name for name in self._listing(folder) if self._entry(join(folder, name)) is not None)

    def is_link(self, path: str) -> bool:
        entry = self._entry(path)
        return entry is not None and entry.is_symlink()

    def real_path(self, path: str) -> str | None:
        """The tree path that a tree path or an absolute one leads to through links; None if that lies outside."""
        real = os.path.join(os.path.realpath(os.path.join(self.root, path)), "")
        inside = os.path.join(self.root, "")
        return real.removeprefix(inside).replace(os.sep, "/").rstrip("/") if real.startswith(inside) else None

    def _entry(self, path: str) -> os.DirEntry[str] | None:
        folder, _, name = path.rpartition("/")
        entry = self._listing(folder).get(name)
        if entry is None or self.committed is None or path in self.committed:
            return entry
        if entry.is_dir(follow_symlinks=False):
            return entry
        real_folder = self.real_path(folder)  # git knows a file behind a linked folder by its real path
        return entry if real_folder is not None and join(real_folder, name) in self.committed else None

    def _listing(self, folder: str) -> dict[str, os.DirEntry[str]]:
        if (listing := self._listings.get(folder)) is None:
            listing = self._listings[folder] = self._scan(folder)
        return listing

    def _scan(self, folder: str) -> dict[str, os.DirEntry[str]]:
        if not self.is_dir(folder):
            return {}
        self._refuse_escape(folder)
        try:
            with os.scandir(os.path.join(self.root, folder)) as entries:
                return {entry.name: entry for entry in entries}
        except OSError as error:
            raise Unreadable(folder or ".", error.strerror or "cannot be listed") from error

    def _read_from_disk(self, path: str) -> bytes:
        if self._entry(path) is None:
            raise Unreadable(path, "no such file")
        self._refuse_escape(path)
        return read_file(os.path.join(self.root, path), shown_as=path)

    def _refuse_escape(self, path: str) -> None:
        if path and self.is_link(path) and self.real_path(path) is None:
            raise Unreadable(path, "is a link that leaves the audited folder")


def read_file(location: str, shown_as: str) -> bytes:
    """The bytes of a regular file of a sane size, anywhere on disk."""
    try:
        status = os.stat(location)
        if not stat.S_ISREG(status.st_mode):
            raise Unreadable(shown_as, "is not a regular file")
        if status.st_size > MAX_FILE_BYTES:
            raise Unreadable(shown_as, f"is larger than {MAX_FILE_BYTES >> 20} MiB")
        with open(location, "rb", buffering=0) as file:
            return file.read()
    except OSError as error:
        raise Unreadable(shown_as, error.strerror or "cannot be read") from error


def decode_text(content: bytes, shown_as: str) -> str:
    """One of laraudit's own files, which are UTF-8."""
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise Unreadable(shown_as, f"line {line} is not UTF-8; save the file in that encoding") from None


def is_php(path: str) -> bool:
    """Any other file that an audit reads describes a deployment, and may hold secrets."""
    name = path.rpartition("/")[2].lower()
    return name.endswith(".php") and not name.startswith(".env")


def join(folder: str, path: str) -> str:
    """A normalised tree path. One that climbs out keeps its leading `..`, and so names nothing."""
    joined = posixpath.normpath(f"{folder}/{path}" if folder else path.lstrip("/"))
    return "" if joined == "." else joined
