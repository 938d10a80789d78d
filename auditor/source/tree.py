"""The audited folder. Nothing outside it is read, and nothing in it is read twice."""

import os
from collections.abc import Callable, Container, Mapping
from contextlib import suppress
from typing import Any, NamedTuple, TypeVar

from auditor.errors import AuditError
from auditor.source import stand_ins
from auditor.source.backend import MAX_FILE_BYTES, Backend, Kind, Refused
from auditor.source.disk import Disk
from auditor.source.git import committed_files, is_within, path_below
from auditor.source.paths import join
from auditor.source.recorder import Recorder

_Parsed = TypeVar("_Parsed")


class Unreadable(AuditError):
    """A file or folder is there, or should be, and its content cannot be had."""

    def __init__(self, path: str, cause: str) -> None:
        super().__init__(f"{path}: {cause}")
        self.path = path
        self.cause = cause


class _Node(NamedTuple):
    """What a path leads to, with links followed."""

    real: str | None  # its own tree path; None if it lies outside
    is_folder: bool
    is_link: bool = False
    fault: str | None = None  # why it cannot be opened


class _Files:
    def __init__(self, tree: "Tree") -> None:
        self._tree = tree

    def __contains__(self, path: object) -> bool:
        with suppress(Unreadable):
            return self._tree.is_file(str(path))
        return False


class Tree:
    """Paths are normalised, relative to `root` and use `/`; the root itself is the empty string.

    The files are those of `backend`, by default the disk. `overlay` holds files that take their place.
    Any question about a path below a folder that cannot be listed raises `Unreadable`.
    """

    def __init__(self, root: str, overlay: Mapping[str, bytes] | None = None, backend: Backend | None = None) -> None:
        self.root = os.path.realpath(root)
        self.recorder = Recorder(backend or Disk())
        self._contents = dict(overlay or {})
        self._edits: dict[str, bytes] = {}  # by real path, so that they show through every link
        self._nodes: dict[str, _Node | None] = {"": _Node("", is_folder=True)}
        self._parsed: dict[tuple[str, object], Any] = {}
        self._twin: Tree | None = None

    def read(self, path: str) -> bytes:
        if (content := self._contents.get(path)) is None:
            content = self._contents[path] = self._load(path)
        return content

    def parsed(self, path: str, parse: Callable[[str, bytes], _Parsed]) -> _Parsed:
        """`parse(path, content)`, worked out once for this tree and for its overlays that leave the file alone."""
        if (known := self._parsed.get((path, parse))) is None:
            content, twin = self.read(path), self._twin
            if twin is not None and twin._contents.get(path) == content:
                known = twin._parsed.get((path, parse))
            known = self._parsed[path, parse] = parse(path, content) if known is None else known
        result: _Parsed = known
        return result

    def share_parses(self, twin: "Tree") -> None:
        """Take what another state of this folder has parsed, for each file that is the same in both."""
        self._twin = twin

    def committed(self) -> Container[str] | None:
        """The real paths that git has or is about to get. None where it can say nothing, and every file counts."""
        return committed_files(self.root) if isinstance(self.recorder.backend, Disk) else _Files(self)

    def files_read(self) -> Mapping[str, bytes]:
        return self._contents

    def read_named(self, location: str, shown_as: str) -> bytes:
        """A file that the user names, which can be anywhere. If git is the backend and lacks it, it is the disk's."""
        return _whole(self.recorder.read_named, location, shown_as)

    def admit(self, folder: str, marker: str) -> bool:
        """Whether a folder has the file `marker`. If git lacks that and the disk has it, the folder is the disk's."""
        if self.is_file(marker) or isinstance(self.recorder.backend, Disk):
            return self.is_file(marker)
        parent, _, name = folder.rpartition("/")
        real = join(self.real_path(parent) or "", name)
        if self.recorder.take_from_disk(self._location(real), marker.removeprefix(f"{folder}/")):
            self._nodes = {path: node for path, node in self._nodes.items() if not path.startswith(f"{folder}/")}
            self._nodes[folder] = _Node(real, is_folder=True)
        return self.is_file(marker)

    def at(self, root: str) -> "Tree":
        """Another folder of the same backend, with the same recorder."""
        tree = Tree(root)
        tree.recorder = self.recorder
        return tree

    def with_overlay(self, overlay: Mapping[str, bytes]) -> "Tree":
        """This tree as it was read, with some files changed."""
        tree = self.at(self.root)
        tree._nodes = self._nodes
        edits = {self.real_path(path) or path: content for path, content in overlay.items()}
        changed = {path: edits[real] for path in (*self._contents, *overlay) if (real := self.real_path(path)) in edits}
        tree._edits = self._edits | edits
        tree._contents = self._contents | changed
        tree._parsed = {key: parsed for key, parsed in self._parsed.items() if key[0] not in changed}
        return tree

    def is_file(self, path: str) -> bool:
        """Whether anything but a folder has this name. Reading it can still fail."""
        return path in self._contents or (self._node(path) is not None and not self.is_dir(path))

    def is_dir(self, path: str) -> bool:
        if (node := self._node(path)) is None:
            return False
        return node.is_folder or (stand_ins.may_name_a_folder(path) and self._is_folder_link_as_text(node))

    def is_link(self, path: str) -> bool:
        node = self._node(path)
        return node is not None and node.is_link

    def names(self, folder: str) -> list[str]:
        """What a folder holds, sorted; nothing if there is no such folder."""
        return sorted(self.listing(folder))

    def listing(self, folder: str) -> Mapping[str, Kind]:
        """The names with what each is itself, which follows no link and opens no file."""
        try:
            real = self._real_folder(folder)
            return {} if real is None else self.recorder.listing(self._location(real))
        except Refused as refusal:
            raise Unreadable(folder or ".", str(refusal)) from None

    def real_path(self, path: str) -> str | None:
        """The tree path that a tree path or an absolute one leads to through links; None if that lies outside."""
        if os.path.isabs(path):
            return self._tree_path(os.path.realpath(path))
        with suppress(Unreadable):
            if (node := self._node(path)) is not None:
                return node.real
        folder, _, name = path.rpartition("/")
        real = None if name == ".." else self.real_path(folder)
        return None if real is None else join(real, name)

    def _node(self, path: str) -> _Node | None:
        if path not in self._nodes:
            self._nodes[path] = self._look_up(path)
        return self._nodes[path]

    def _look_up(self, path: str) -> _Node | None:
        folder, _, name = path.rpartition("/")
        try:
            parent = self._real_folder(folder)
            kind = None if parent is None else self.recorder.kind(self._location(parent), name)
        except Refused as refusal:
            raise Unreadable(folder or ".", str(refusal)) from None
        if kind is None:
            return None
        real = f"{parent}/{name}" if parent else name
        return self._follow(real) if kind is Kind.LINK else _Node(real, kind is Kind.FOLDER)

    def _follow(self, link: str) -> _Node:
        try:
            target = self.recorder.follow(self._location(link))
        except Refused as refusal:
            return _Node(link, stand_ins.may_name_a_folder(link), is_link=True, fault=str(refusal))
        real = self._tree_path(target.location)
        fault = "is a link that leaves the audited folder" if real is None else None
        return _Node(real, target.is_folder, is_link=True, fault=fault)

    def _real_folder(self, path: str) -> str | None:
        """None if there is no such folder."""
        if (node := self._node(path)) is None:
            return None
        if not node.is_folder:
            if self._is_folder_link_as_text(node):
                raise Refused(stand_ins.LINK_AS_TEXT)
            return None
        if node.fault:
            raise Refused(node.fault)
        return node.real

    def _load(self, path: str) -> bytes:
        if (node := self._node(path)) is None:
            raise Unreadable(path, "no such file")
        if node.fault or node.real is None:
            raise Unreadable(path, str(node.fault))
        if node.real in self._edits:
            return self._edits[node.real]
        content = _whole(self.recorder.read, self._location(node.real), path)
        if self._link_in_text(node.real, content) is not None:
            raise Unreadable(path, stand_ins.LINK_AS_TEXT)
        return content

    def _is_folder_link_as_text(self, node: _Node) -> bool:
        if node.fault or node.real is None:
            return False
        try:
            content = self.recorder.read(self._location(node.real), stand_ins.MAX_LINK_BYTES)
        except Refused:
            return False
        return self._link_in_text(node.real, content) is Kind.FOLDER

    def _link_in_text(self, path: str, content: bytes) -> Kind | None:
        return stand_ins.link_in_text(path, content, self._own_kind)

    def _own_kind(self, path: str) -> Kind | None:
        """Follows no link, so that links which name each other lead to no loop."""
        kind: Kind | None = Kind.FOLDER
        folder = self._location("")
        with suppress(Refused):
            for name in path.split("/"):
                kind = self.recorder.kind(folder, name) if kind is Kind.FOLDER else None
                folder = os.path.join(folder, name)
            return kind
        return None

    def _location(self, real: str) -> str:
        return os.path.join(self.root, real.replace("/", os.sep))

    def _tree_path(self, location: str) -> str | None:
        return path_below(self.root, location) if is_within(location, self.root) else None


def read_file(location: str, shown_as: str) -> bytes:
    """The bytes of a regular file of a sane size, anywhere on disk."""
    return _whole(Disk().read, location, shown_as)


def _whole(read: Callable[[str, int], bytes], location: str, shown_as: str) -> bytes:
    try:
        content = read(location, MAX_FILE_BYTES)
    except Refused as refusal:
        raise Unreadable(shown_as, str(refusal)) from None
    if cause := stand_ins.announced_cause(content):
        raise Unreadable(shown_as, cause)
    return content


def decode_text(content: bytes, shown_as: str) -> str:
    """One of laraudit's own files, which are UTF-8."""
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise Unreadable(shown_as, f"line {line} is not UTF-8; save the file in that encoding") from None
