"""The PHP that the project's authors wrote, whether or not a boot runs it."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property

from tree_sitter import Node

from auditor.laravel.project.project import Project
from auditor.laravel.runtime.vocabulary import text_of
from auditor.php.evaluation.files import Codebase
from auditor.php.limits import BoundReached
from auditor.php.syntax import parts
from auditor.php.syntax.source_file import SourceFile
from auditor.source.backend import Kind
from auditor.source.paths import join
from auditor.source.tree import Unreadable

GAP = rb"(?:\s++|/\*(?s:.){0,2000}?\*/|(?://|#)[^\n]*+)*+"  # white space and comments
_FOLDERS = ("app", "routes", "bootstrap", "resources/views")
# No request, job or deployed command runs what these hold. A module has its own.
_SKIPPED = frozenset(
    {"vendor", "node_modules", "tests", "test", "database", "migrations", "lang", "stubs", "public", "storage"}
    | {"assets", ".git"}
)


class OwnFiles:
    def __init__(self, folder: str, codebase: Codebase) -> None:
        self.folder, self.tree = folder, codebase.tree
        self._autoload = codebase.autoload

    @cached_property
    def paths(self) -> list[str]:
        """In the usual folders and in those that Composer loads. Links are not followed."""
        autoload, root = self._autoload, self.folder
        loaded = [*(folder for folders in autoload.psr4.values() for folder in folders), *autoload.classmap]
        starts = {*(join(root, folder) for folder in _FOLDERS), *loaded, *autoload.files}
        starts = {path for path in starts if _SKIPPED.isdisjoint(path.removeprefix(root).lower().split("/"))}
        found = {path for path in starts if path.endswith(".php")}
        pending = list(starts - found)
        seen = {*pending, join(root, "bootstrap/cache")}
        while pending:
            folder = pending.pop()
            with suppress(Unreadable):
                for name, kind in self.tree.listing(folder).items():
                    path = f"{folder}/{name}" if folder else name
                    if kind is Kind.FOLDER and path not in seen and name.lower() not in _SKIPPED:
                        seen.add(path)
                        pending.append(path)
                    elif kind is Kind.FILE and name.endswith(".php"):
                        found.add(path)
        return sorted(found)

    def sources(self) -> Iterator[tuple[str, bytes]]:
        for path in self.paths:
            with suppress(Unreadable):
                yield path, self.tree.read(path)


def own_files(folder: str, codebase: Codebase) -> OwnFiles:
    return codebase.once(OwnFiles, folder, codebase)


class OwnCode(OwnFiles):
    def __init__(self, project: Project) -> None:
        super().__init__(project.folder, project.codebase)
        self.project = project

    def parsed(self, path: str) -> SourceFile | None:
        try:
            file = self.project.codebase.file(path)
            return None if file.root.has_error else file
        except (Unreadable, BoundReached):
            return None


def arguments_of(call: Node) -> list[Node]:
    """The value of each."""
    arguments = call.child_by_field_name("arguments")
    return [parts(each)[-1] for each in (parts(arguments) if arguments else ()) if parts(each)]


def above(node: Node) -> Iterator[Node]:
    while node.parent is not None:
        yield (node := node.parent)


def call_around(argument: Node) -> Node | None:
    return argument.parent and argument.parent.parent and argument.parent.parent.parent


def literal_text(source: bytes, node: Node) -> str | None:
    """Of a string with nothing interpolated or escaped, or of a number."""
    if node.type in ("integer", "float"):
        return text_of(source, node)
    if node.type in ("string", "encapsed_string") and all(part.type == "string_content" for part in parts(node)):
        return text_of(source, node)[1:-1]
    return None
