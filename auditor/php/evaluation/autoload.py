"""Composer's map from class names to files."""

import re
from contextlib import suppress
from functools import cached_property

from auditor.source.tree import Tree, Unreadable, join

_MAX_CLASSMAP_FILES = 20_000
_DECLARATION = rb"(?m)(?:^|[;{}]|<\?php)[ \t]*(?:abstract |final )?(?:class|trait|interface|enum) +(\w+)"


class Autoload:
    """All folders and files are tree paths."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self.psr4: dict[str, list[str]] = {}
        self.classmap: list[str] = []
        self.files: list[str] = []
        self._located: dict[str, str | None] = {}

    def locate(self, name: str) -> str | None:
        if name not in self._located:
            self._located[name] = self._by_prefix(name) or self._by_classmap(name)
        return self._located[name]

    def _by_prefix(self, name: str) -> str | None:
        prefix = name
        while prefix:
            prefix = prefix.rpartition("\\")[0]
            for folder in self.psr4.get(prefix + "\\" if prefix else "", ()):
                path = join(folder, name[len(prefix) :].replace("\\", "/").lstrip("/") + ".php")
                if self._tree.is_file(path):
                    return path
        return None

    def _by_classmap(self, name: str) -> str | None:
        namespace, _, short = name.rpartition("\\")
        for path in self._classmap_files.get(short, ()):
            try:
                declared = re.search(rb"namespace\s+([\w\\]+)", self._tree.read(path))
            except Unreadable:
                return path
            if (declared[1].decode() if declared else "") == namespace:
                return path
        return None

    @cached_property
    def _classmap_files(self) -> dict[str, list[str]]:
        """By file name where that looks like a class's: reading them all would cost more than the boot."""
        found: dict[str, list[str]] = {}
        pending = [*self.classmap, *self.files]
        while pending and len(found) < _MAX_CLASSMAP_FILES:
            path = pending.pop()
            if path.endswith(".php"):
                for short in self._class_names(path):
                    found.setdefault(short, []).append(path)
            elif not self._tree.is_link(path):
                pending += (f"{path}/{name}".lstrip("/") for name in self._tree.names(path) if name != "vendor")
        return found

    def _class_names(self, path: str) -> list[str]:
        """A file that is listed alone, or whose name is in lower case, is read to find out."""
        stem = path.rpartition("/")[2].partition(".")[0]
        if path in self.classmap or path in self.files or stem[:1].islower():
            with suppress(Unreadable):
                return [name.decode() for name in re.findall(_DECLARATION, self._tree.read(path))]
        return [stem]
