"""The app's config: its files, the defaults behind them, and what code has set since."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from auditor.laravel.runtime.config_file import ConfigFile
from auditor.laravel.runtime.config_sources import NOTHING, Folder, Found, Loaded, Merged, Path, Source, descend, merge
from auditor.laravel.runtime.env import Env
from auditor.laravel.runtime.trace import Trace
from auditor.php.evaluation.machine import Machine
from auditor.php.values import MISSING, Array, Missing, Unknown, Value, options, origin_of
from auditor.php.values.nesting import with_entry
from auditor.php.values.objects import Cells
from auditor.php.values.secrets import concealed
from auditor.source.span import Span


class Defaults(Struct, frozen=True):
    """What the framework has behind the app's files."""

    files: Mapping[str, Loaded] = {}
    merged_by_entry: frozenset[Path] = frozenset()  # arrays, such as cache.stores, that an app's file only adds to
    loaded_first: bool = False  # the app's files can read those that the app has no copy of

    def goes_deeper(self, file: str, path: Path) -> bool:
        return (file, *path) in self.merged_by_entry


class _Overrides(Cells):
    """Entries that code has set, by dotted key. A key replaces those below it, so the longest one is the latest."""

    def __init__(self, beneath: Callable[[str], Value | Missing]) -> None:
        super().__init__()
        self._beneath = beneath
        self.set_at: dict[str, Span] = {}
        self.ever_below: dict[str, dict[str, None]] = {}  # for each key, those below it that were set on any path

    def initial(self, name: str) -> Value | Missing:
        return self._beneath(name)

    def below(self, key: str) -> list[str]:
        return sorted((name for name in self.ever_below.get(key, ()) if name in self.properties), key=_depth)


class Config:
    def __init__(self, vm: Machine, env: Env, trace: Trace, folder: str) -> None:
        self._vm, self._trace = vm, trace
        self._overrides = _Overrides(lambda key: self._base(key, vm.at, skip=1).value)
        self._root = Folder()
        self._files: list[Loaded] = []
        self._others: dict[str, ConfigFile] = {}
        self._withheld: dict[str, Source] = {}
        self._nulled: set[str] = set()  # by code, on any path
        self._depth = 0
        self.writes: Counter[str] = Counter()  # by the first name of the key
        self.loaded = False
        self.folder = folder
        self.read_too_early: list[Span] = []
        self.missed: dict[Span, str] = {}  # the keys that code has asked for and nothing defines
        env.before_write.append(self._settle)

    @property
    def evaluating(self) -> bool:
        return self._depth > 0

    def load(self, folder: str, framework: Defaults) -> None:
        """As Laravel does: in the order of their names, so that a file sees only those before it."""
        if self.loaded:
            return
        self.loaded, self.folder = True, folder
        paths = dict(self._paths(folder, ""))
        unpublished = {name: source for name, source in framework.files.items() if name not in paths}
        self._root.children.update(unpublished if framework.loaded_first else {})
        for key in sorted(paths, key=_naturally):
            source: Source = self._load_file(paths[key], key, Span(paths[key], 0, 5))
            if key in framework.files:
                source = Merged(source, framework.files[key], partial(framework.goes_deeper, key))
            self._clear(key)
            self._root.add(tuple(key.split(".")), source)
        self._root.children.update(unpublished)
        self._files += framework.files.values()

    def withhold(self, loaded: Callable[[str], bool]) -> None:
        """Lumen loads a file only when it is asked to."""
        children = self._root.children
        self._withheld = {name: children.pop(name) for name in list(children) if not loaded(name)}

    def release(self, name: str | None) -> None:
        """A name that is not known may be that of any file."""
        for one in [one for one in self._withheld if name in (one, None)]:
            self._root.children[one] = self._withheld.pop(one)

    def get(self, key: str, at: Span | None = None, default: Value = None) -> Value:
        value = self.find(key, at or self._vm.at).value
        return default if value is MISSING else value

    def located(self, key: str, at: Span, default: Value = None) -> tuple[Value, Span]:
        """A value and its entry, or `at` if no config file has one."""
        found = self.find(key, at)
        return default if found.value is MISSING else found.value, found.entry or at

    def find(self, key: str, at: Span) -> Found:
        if not self.loaded:
            self.read_too_early.append(at)
            return Found(Unknown("reads the config before it is loaded", at))
        found = self._base(key, at)
        if below := self._overrides.below(key):
            self._vm.spend(len(below) >> 3)
            changes = [(name[len(key) + 1 :].split("."), self._overrides.properties[name]) for name in below]
            found = replace(found, value=with_entry(None if found.value is MISSING else found.value, changes))
        self._trace.note(at, found.origin, found=found.value is not MISSING)
        return found

    def put(self, key: str, value: Value, at: Span) -> None:
        store, value = self._vm.paths.store, concealed(key, value, at)
        self._clear(key)
        store(self._overrides, key, value)
        if self._vm.paths.guards:  # another path may have set a key below, and each is joined by itself
            for name in self._overrides.ever_below.get(key, ()):
                inner = descend(value, tuple(name.split(".")[_depth(key) :]))
                store(self._overrides, name, None if inner is MISSING else inner)
        if value is None:
            self._nulled.add(key)
        self._overrides.set_at[key] = at
        self.writes[key.partition(".")[0]] += 1
        for above in _above(key):
            self._overrides.ever_below.setdefault(above, {})[key] = None

    def computed(self, at: Span) -> Iterator[tuple[str, Value]]:
        """The keys and values that files or code have given, and that can hold an object. Some are replaced since."""
        with self._evaluation():
            files = [file.computed(at) for file in self._files if isinstance(file, ConfigFile)]
        yield from (entry for entries in files for entry in entries)
        yield from ((key, value) for key, value in self._overrides.properties.items() if not isinstance(value, Missing))

    def holds_null(self, key: str, at: Span) -> bool:
        """Whether a null among a key's alternatives was put there. If not, it stands for a path without the key."""
        with self._evaluation():
            return key in self._nulled or _may_be_null(self._root.find(tuple(key.split(".")), at).value)

    def has_source(self, key: str) -> bool:
        """Whether a file, the framework or code has given anything under the first name of a key."""
        name = key.partition(".")[0]
        return name in self._root.children or self._is_set(name)

    def merge_file(self, key: str, path: str, *, recursively: bool = False) -> None:
        """A provider gives defaults for a key."""
        at = self._vm.at
        if self._vm.files.tree.is_file(path):
            self.merge_source(key, self._load_file(path, key, at), at, recursively=recursively)

    def merge_source(self, key: str, file: Source, at: Span, *, recursively: bool = False) -> None:
        def goes_deeper(_: Path) -> bool:
            return recursively

        if "." in key or self._is_set(key) or self._vm.paths.guards:
            self.put(key, merge(self.find(key, at).value, file.find((), at).value, goes_deeper), at)
        elif (own := self._root.children.get(key)) is not None:
            self._root.children[key] = Merged(own, file, goes_deeper)
        else:
            self._root.children[key] = file

    def merge_unknown(self, key: str, why: Unknown) -> None:
        """A provider gives defaults for a key from a file that we cannot name."""
        found = self.find(key, why.at).value
        self.put(key, merge(Array({}) if found is MISSING else found, why, lambda _: False), why.at)

    def in_file(self, path: str, names: list[str], at: Span) -> Found:
        """An entry of a file that is laid out like config and is not part of it, such as a file of translations."""
        if not self._vm.files.tree.is_file(path):
            return NOTHING
        if path not in self._others:
            self._others[path] = ConfigFile(self._vm, self._trace, path, "")
        with self._evaluation():
            return self._others[path].find(tuple(names), at)

    def _paths(self, folder: str, prefix: str) -> Iterator[tuple[str, str]]:
        """Each file's key and path. Symfony's Finder passes over hidden files and does not follow linked folders."""
        tree = self._vm.files.tree
        for name in (name for name in tree.names(folder) if not name.startswith(".")):
            path = f"{folder}/{name}"
            if tree.is_dir(path):
                yield from () if tree.is_link(path) else self._paths(path, f"{prefix}{name}.")
            elif name.endswith(".php"):
                yield prefix + name.removesuffix(".php"), path

    def _load_file(self, path: str, key: str, at: Span) -> ConfigFile:
        file = ConfigFile(self._vm, self._trace, path, key)
        self._files.append(file)
        with self._evaluation():
            self._vm.attempt(partial(file.load, at), at)
        return file

    def _settle(self, variable: str) -> None:
        at = self._vm.at
        with self._evaluation():
            for file in self._files:
                self._vm.attempt(partial(file.settle, variable, at), at)

    @contextmanager
    def _evaluation(self) -> Iterator[None]:
        self._depth += 1
        statement = self._vm.at
        try:
            yield
        finally:
            self._depth -= 1
            self._vm.at = statement

    def _base(self, key: str, at: Span, skip: int = 0) -> Found:
        """From the nearest key at or above this one that code has set, but for the first `skip`, else the files."""
        path = tuple(key.split("."))
        for name in [key, *reversed(_above(key))][skip:] if self._overrides.properties else ():
            if name in self._overrides.properties:
                value = descend(self._overrides.properties[name], path[_depth(name) :])
                return (
                    NOTHING
                    if value is MISSING
                    else Found(value, None, (*origin_of(value), self._overrides.set_at[name]))
                )
        with self._evaluation():
            return self._root.find(path, at)

    def _is_set(self, name: str) -> bool:
        return name in self._overrides.properties or bool(self._overrides.below(name))

    def _clear(self, key: str) -> None:
        for name in self._overrides.below(key):
            self._vm.paths.store(self._overrides, name, MISSING)


def _may_be_null(value: Value | Missing) -> bool:
    return value is not MISSING and any(option is None for option in options(value))


def _depth(key: str) -> int:
    return key.count(".") + 1


def _above(key: str) -> list[str]:
    return [key[: dot.start()] for dot in re.finditer(r"\.", key)]


def _naturally(key: str) -> list[tuple[str, int]]:
    """PHP's SORT_NATURAL, in which a run of digits counts as a number."""
    return [("0", int(piece)) if piece.isdigit() else (piece, 0) for piece in re.findall(r"[0-9]{1,18}|.", key)]
