"""The app's config: its files, the defaults behind them, and what code has set since."""

from __future__ import annotations

from collections.abc import Callable

from auditor.laravel.runtime.config_file import NOTHING, ConfigFile, Found, descend
from auditor.laravel.runtime.env import Env
from auditor.laravel.runtime.trace import Trace
from auditor.php.evaluation.machine import Machine
from auditor.php.values import MISSING, Array, Missing, Unknown, Value, origin_of
from auditor.php.values.convert import to_key_of_name
from auditor.php.values.objects import Cells
from auditor.source.span import Span

Defaults = Callable[[str, Span], Found]


class _Overrides(Cells):
    """Entries that code has set, by dotted key."""

    def __init__(self, beneath: Callable[[str], Value | Missing]) -> None:
        super().__init__()
        self._beneath = beneath

    def initial(self, name: str) -> Value | Missing:
        return self._beneath(name)


class Config:
    def __init__(self, vm: Machine, env: Env, trace: Trace, folder: str) -> None:
        self._vm, self._env, self._trace = vm, env, trace
        self._overrides = _Overrides(lambda key: self._from_files(key, vm.at).value)
        self._set_at: dict[str, Span] = {}
        self._files: dict[str, ConfigFile] = {}
        self._merged: list[tuple[str, str]] = []  # a key, and the file that gives it defaults
        self._defaults: Defaults = lambda key, at: NOTHING
        self._depth = 0
        self.folder = folder
        self.read_too_early: list[Span] = []

    def load(self, folder: str, defaults: Defaults) -> None:
        self.folder, self._defaults = folder, defaults

    @property
    def evaluating(self) -> bool:
        return self._depth > 0

    def get(self, key: str, at: Span | None = None, default: Value = None) -> Value:
        value = self.find(key, at or self._vm.at).value
        return default if value is MISSING else value

    def located(self, key: str, at: Span, default: Value = None) -> tuple[Value, Span]:
        """A value and its entry, or `at` if no config file has one."""
        found = self.find(key, at)
        return default if found.value is MISSING else found.value, found.entry or at

    def find(self, key: str, at: Span) -> Found:
        if not self._env.loaded:
            self.read_too_early.append(at)
            return Found(Unknown("reads the config before it is loaded", at))
        found = NOTHING
        below: list[tuple[str, Value]] = []
        for changed, new in self._overrides.properties.items():
            if key == changed or key.startswith(changed + "."):
                value, below = descend(new, key.split(".")[changed.count(".") + 1 :]), []
                found = NOTHING if value is MISSING else Found(value, None, (*origin_of(value), self._set_at[changed]))
            elif changed.startswith(key + "."):
                below.append((changed[len(key) + 1 :], new))
        if found.value is MISSING:
            found = self._from_files(key, at)
        for path, new in below:
            whole = _with_entry(None if found.value is MISSING else found.value, path.split("."), new)
            found = Found(whole, found.entry, found.origin)
        self._trace.note(at, found.origin, found=found.value is not MISSING)
        return found

    def put(self, key: str, value: Value, at: Span) -> None:
        for changed in [name for name in self._overrides.properties if name.startswith(key + ".")]:
            self._vm.paths.store(self._overrides, changed, MISSING)
        self._vm.paths.store(self._overrides, key, value)
        self._set_at[key] = at

    def changed(self, key: str) -> bool:
        """Whether code has set this key, or something above or below it."""
        names = (*self._overrides.properties, *(key for key, _ in self._merged))
        return any(f"{name}.".startswith(f"{key}.") or key.startswith(f"{name}.") for name in names)

    def merge_file(self, key: str, path: str) -> None:
        self._merged.append((key, path))

    def in_file(self, path: str, names: list[str], at: Span) -> Found:
        if not self._vm.files.tree.is_file(path):
            return NOTHING
        if path not in self._files:
            self._files[path] = ConfigFile(self._vm, self._trace, path)
        self._depth += 1
        try:
            return self._files[path].find(names, at)
        finally:
            self._depth -= 1

    def _from_files(self, key: str, at: Span) -> Found:
        found = self._in_folder(self.folder, key, at)
        for own, path in self._merged:
            value = found.value
            if value is MISSING and f"{key}.".startswith(f"{own}."):
                found = self.in_file(path, key.split(".")[own.count(".") + 1 :], at)
            elif (
                key == own and isinstance(value, Array) and isinstance(usual := self.in_file(path, [], at).value, Array)
            ):
                whole = Array(usual.entries | value.entries, usual.rest if value.rest is None else value.rest)
                found = Found(whole, found.entry, found.origin)
        return self._defaults(key, at) if found.value is MISSING else found

    def _in_folder(self, folder: str, key: str, at: Span) -> Found:
        """A dotted key names a file, which may lie in subfolders, and then the entries in it."""
        file, *names = key.split(".")
        if names and self._vm.files.tree.is_dir(inner := f"{folder}/{file}"):
            nested = self._in_folder(inner, ".".join(names), at)
            if nested.value is not MISSING:
                return nested
        return self.in_file(f"{folder}/{file}.php", names, at)


def _with_entry(container: Value, names: list[str], value: Value) -> Value:
    if not names:
        return value
    rest = container if isinstance(container, Unknown) else None
    array = container.copy() if isinstance(container, Array) else Array({}, rest)
    key = to_key_of_name(names[0])
    array.put(key, _with_entry(array.entries.get(key), names[1:], value))
    return array
