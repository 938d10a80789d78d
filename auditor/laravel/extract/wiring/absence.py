"""Telling that a file or a class is not there, and will not be where the app is deployed either."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import cached_property
from posixpath import basename, dirname

from auditor.deploy.discovery import ancestors
from auditor.laravel.extract.wiring.own_code import own_files
from auditor.laravel.runtime.context import Context
from auditor.source.paths import join
from auditor.source.tree import Unreadable

_FILLED_LATER = frozenset({"vendor", "storage", "cache", "node_modules"})
_TEMPLATES = (".example", ".dist", ".sample", ".stub", ".template")
_LOADERS = (b"spl_autoload_register", b"addPsr4", b"setPsr4", b"addClassMap")


class Absence:
    def __init__(self, laravel: Context) -> None:
        self._laravel = laravel
        self._tree = laravel.vm.files.tree
        self._code = own_files(laravel.folder, laravel.vm.files.codebase)
        self._classes: dict[str, bool] = {}
        self.misnamed: dict[str, tuple[str, str]] = {}  # of the absent classes: the file, and what it declares instead

    def is_own(self, path: str) -> bool:
        """Whether a file is the app's, and no package's."""
        return self._laravel.vm.packages.of(path) is None

    def of_file(self, path: str) -> bool:
        """Of one that the tree lacks. An empty folder may be a submodule, or a mount."""
        try:
            folder = next(folder for folder in ancestors(dirname(path)) if self._tree.is_dir(folder))
            names = self._tree.names(folder)
        except Unreadable:
            return False
        has_template = any(basename(path) + ending in names for ending in _TEMPLATES)
        if not names or has_template or not _FILLED_LATER.isdisjoint(path.split("/")):
            return False
        return not any(self._ignores(folder, path) for folder in ancestors(dirname(path)))

    def _ignores(self, folder: str, path: str) -> bool:
        """Whether a folder's .gitignore may cover a path. In doubt, it does."""
        steps = path.removeprefix(folder).strip("/").split("/")
        leads = ["/".join(steps[: count + 1]) for count in range(len(steps))]
        with suppress(Unreadable):
            for line in self._tree.read(join(folder, ".gitignore")).decode("utf-8-sig", "replace").splitlines():
                pattern = line.strip().rstrip("/")
                names = leads if "/" in pattern else steps
                if any(fnmatchcase(name, pattern.lstrip("/").replace("**/", "*")) for name in names):
                    return True
        return False

    def may_be_written(self, path: str) -> bool:
        """Whether a script names a file, or PHP that writes files does."""
        from auditor.deploy.scripts.commands import command_files

        name = basename(path).encode()
        for script in command_files(self._tree, self._laravel.folder):
            with suppress(Unreadable):
                if name in self._tree.read(script):
                    return True
        writers = (b"file_put_contents", b"::put(", b"->put(", b"copy(", b"fopen(", b"publishes(")
        return any(name in code and any(word in code for word in writers) for _, code in self._code.sources())

    def of_class(self, name: str) -> bool:
        """Whether the container can make nothing of a name, as far as the app's own code decides that."""
        if name not in self._classes:
            self._classes[name] = self._of_class(name)
        return self._classes[name]

    def _of_class(self, name: str) -> bool:
        laravel, codebase = self._laravel, self._laravel.vm.files.codebase
        if name.startswith("Illuminate\\"):
            return False
        if (path := codebase.autoload.locate(name, shortcuts=codebase.shortcuts)) is not None:
            return self._is_misnamed(name, path)
        cls = laravel.vm.classes.get(name)
        is_miscased = cls.file is not None and cls.name != name and cls.name.lower() == name.lower()
        is_there = not is_miscased and (cls.has_source or cls.model or cls.name != name)
        if is_there or laravel.container.bound(name) is not False:
            return False
        if "\\" not in name:
            return True
        if not laravel.composer.owns_class(name):
            return laravel.composer.provides_class(name) is False and self.namesake(name, as_suffix=True) is not None
        paths = [
            join(folder, name.removeprefix(prefix).replace("\\", "/") + ".php")
            for prefix, folders in codebase.autoload.psr4.items()
            for folder in (folders if prefix and name.startswith(prefix) else ())
            if self._tree.is_dir(folder)
        ]
        is_absent = bool(paths) and all(map(self.of_file, paths)) and not self._is_supplied(name)
        if is_absent and (namesake := self.namesake(name)) and namesake.lower() == name.lower():
            path = codebase.autoload.locate(namesake, shortcuts=codebase.shortcuts)
            if path and codebase.autoload.declares(path, name, codebase.shortcuts):
                self.misnamed[name] = (path, name)
        elif is_absent and (path := self._declaring(name, {*map(dirname, paths)})):
            self.misnamed[name] = (path, name)
        return is_absent

    def _declaring(self, name: str, folders: set[str]) -> str | None:
        """The file in a class's folder that holds it under another name, where the loader does not look."""
        codebase, short = self._laravel.vm.files.codebase, name.rpartition("\\")[2].encode()
        for path in (path for path in self._code.paths if dirname(path) in folders):
            with suppress(Unreadable):
                if short in self._tree.read(path) and codebase.autoload.declares(path, name, codebase.shortcuts):
                    return path
        return None

    def _is_misnamed(self, name: str, path: str) -> bool:
        """Whether a class's file holds only another class, as after a move that left the namespace line alone."""
        laravel, codebase = self._laravel, self._laravel.vm.files.codebase
        if not self.is_own(path) or codebase.autoload.declares(path, name, codebase.shortcuts) is not False:
            return False
        file = codebase.file(path)
        if file.error or file.has_code or not file.classes or name.lower() in file.classes:
            return False
        if laravel.container.bound(name) is not False or self._is_supplied(name):
            return False
        self.misnamed[name] = (path, next(iter(file.classes.values())).name)
        return True

    def _is_supplied(self, name: str) -> bool:
        """Whether the app makes it an alias, or adds its namespace to a loader, in a way that we did not follow."""
        short, vendor = name.rpartition("\\")[2].encode(), name.partition("\\")[0].encode()
        for code in self._loading_code:
            if b"class_alias" in code and short in code:
                return True
            if vendor != b"App" and vendor in code and any(word in code for word in _LOADERS):
                return True
        return False

    @cached_property
    def _loading_code(self) -> list[bytes]:
        words = (b"class_alias", *_LOADERS)
        return [code for _, code in self._code.sources() if any(word in code for word in words)]

    @cached_property
    def classes(self) -> list[str]:
        """The names that the app's files have by PSR-4."""
        return [
            prefix + path.removeprefix(f"{folder}/").removesuffix(".php").replace("/", "\\")
            for prefix, folders in self._laravel.composer.psr4.items()
            for folder in folders
            for path in self._code.paths
            if path.startswith(f"{folder}/")
        ]

    @cached_property
    def _by_short_name(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for name in self.classes:
            found.setdefault(name.rpartition("\\")[2].lower(), []).append(name)
        return found

    def namesake(self, name: str, *, as_suffix: bool = False, fits: Callable[[str], bool] = bool) -> str | None:
        """The class of the app with the same short name, and with the most of the namespace."""
        words = set(name.lower().split("\\"))
        found = self._by_short_name.get(name.rpartition("\\")[2].lower(), [])
        found = [each for each in found if (not as_suffix or each.endswith(f"\\{name}")) and fits(each)]
        return max(found, key=lambda each: (len(words & set(each.lower().split("\\"))), -len(each)), default=None)

    def neighbours(self, name: str) -> tuple[str, ...]:
        """The short names of the classes in a class's namespace."""
        return self._by_namespace.get(name.rpartition("\\")[0], ())

    @cached_property
    def _by_namespace(self) -> dict[str, tuple[str, ...]]:
        found: dict[str, list[str]] = {}
        for namespace, _, short in (name.rpartition("\\") for name in self.classes):
            found.setdefault(namespace, []).append(short)
        return {namespace: tuple(names) for namespace, names in found.items()}
