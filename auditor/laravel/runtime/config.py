"""The config repository. A file is opened when it is first asked for, and only the asked entry is evaluated."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, TypeAlias

from auditor.php.evaluation.call import Call
from auditor.php.evaluation.functions import Invokable
from auditor.php.evaluation.lazy_array import LazyValue, returned_lazily
from auditor.php.evaluation.paths import Frame
from auditor.php.values import MISSING, Array, Missing, OneOf, Text, Unknown, Value, either, origin_of, traced
from auditor.php.values.convert import concatenate, to_key_of_name
from auditor.php.values.objects import Cells, Object, Thrown
from auditor.source.span import Span
from auditor.source.tree import join

if TYPE_CHECKING:
    from auditor.laravel.runtime.context import Laravel

Source: TypeAlias = "LazyValue | Value"
Fallback = Callable[[str, Span], "Value | Missing"]


class _Overrides(Cells):
    """Entries that code has set, by dotted key."""

    def __init__(self, config: Config) -> None:
        super().__init__()
        self._config = config

    def initial(self, name: str) -> Value | Missing:
        return self._config.from_files(name, self._config.vm.at)


class Config(Object):
    NAME = "Illuminate\\Config\\Repository"

    def __init__(self, laravel: Laravel) -> None:
        super().__init__(laravel.vm)
        self._laravel = laravel
        self._overrides = _Overrides(self)
        self._files: dict[str, Source | Missing] = {}
        self._merged: list[tuple[str, str]] = []  # a key, and the file that gives it defaults
        self._open: dict[str, Unknown] = {}  # each start of a key whose end code has computed
        self.folder = join(laravel.folder, "config")
        self.fallbacks: list[Fallback] = []  # the framework's and packages' own defaults
        self.evaluating = 0
        self.last_entry: Span | None = None  # where the value that was read last is written
        self.read_too_early: list[Span] = []

    def get(self, name: str, at: Span | None = None, default: Value = None) -> Value:
        value = self.lookup(name, at or self.vm.at)
        return default if value is MISSING else value

    def lookup(self, key: str, at: Span) -> Value | Missing:
        if not self._laravel.env.loaded:
            self.read_too_early.append(at)
            return Unknown("reads the config before it is loaded", at)
        self.last_entry = None
        value: Value | Missing = MISSING
        below: list[tuple[str, Value]] = []
        for changed, new in self._overrides.properties.items():
            if key == changed or key.startswith(changed + "."):
                value, below = self._descend(new, key.split(".")[changed.count(".") + 1 :], at), []
            elif changed.startswith(key + "."):
                below.append((changed[len(key) + 1 :], new))
        if value is MISSING:
            value = self.from_files(key, at)
        for path, new in below:
            value = _with_entry(None if value is MISSING else value, path.split("."), new)
        return value

    def put(self, key: str, value: Value) -> None:
        for changed in [name for name in self._overrides.properties if name.startswith(key + ".")]:
            self.vm.paths.store(self._overrides, changed, MISSING)
        self.vm.paths.store(self._overrides, key, value)

    def changed(self, *keys: str) -> bool:
        """Whether code has set any of these, or something above or below one."""
        names = (*self._overrides.properties, *(key for key, _ in self._merged))
        return any(f"{name}.".startswith(f"{key}.") or key.startswith(f"{name}.") for name in names for key in keys)

    def merge_file(self, key: str, path: str) -> None:
        self._merged.append((key, path))

    def from_files(self, key: str, at: Span) -> Value | Missing:
        value = self._in_folder(self.folder, key, at)
        for own, path in self._merged:
            if value is MISSING and f"{key}.".startswith(f"{own}."):
                value = self.in_file(path, key.split(".")[own.count(".") + 1 :], at)
            elif key == own and isinstance(value, Array) and isinstance(usual := self.in_file(path, [], at), Array):
                value = Array(usual.entries | value.entries, usual.rest if value.rest is None else value.rest)
        for fallback in self.fallbacks:
            value = fallback(key, at) if value is MISSING else value
        return value

    def _in_folder(self, folder: str, key: str, at: Span) -> Value | Missing:
        """A dotted key names a file, which may lie in subfolders, and then the entries in it."""
        tree, (file, *names) = self.vm.files.tree, key.split(".")
        if names and tree.is_dir(inner := f"{folder}/{file}"):
            nested = self._in_folder(inner, ".".join(names), at)
            if nested is not MISSING:
                return nested
        return self.in_file(f"{folder}/{file}.php", names, at)

    def in_file(self, path: str, names: list[str], at: Span) -> Value | Missing:
        self.evaluating += 1
        try:
            return self._descend(self._file(path, at), names, at)
        except Thrown as thrown:
            return Unknown("comes from an entry that throws", thrown.at)
        finally:
            self.evaluating -= 1

    def _file(self, path: str, at: Span) -> Source | Missing:
        if path not in self._files:
            self._files[path] = MISSING
            if self.vm.files.tree.is_file(path):
                file = self.vm.files.open(path, at)
                if file is None:
                    self._files[path] = Unknown(f"comes from {path}, which cannot be read", at)
                else:
                    self._files[path] = returned_lazily(self.vm, file) or self.vm.files.run(file, Frame(self.vm, {}))
                    if file.error is not None:
                        self._files[path] = Unknown(f"comes from {path}, which cannot be parsed", file.error)
        return self._files[path]

    def _descend(self, source: Source | Missing, names: list[str], at: Span) -> Value | Missing:
        entry: Span | None = None
        while isinstance(source, LazyValue):
            if names and source.entries is not None:
                source, names = source.entries.get(to_key_of_name(names[0]), MISSING), names[1:]
            else:
                entry, source = source.at, source.value
        if source is MISSING:
            return source
        self.last_entry = entry
        if isinstance(source, OneOf) and names:
            found = [self._descend(option, names, at) for option in source.inputs]
            present = any(value is not MISSING for value in found)
            return either((None if value is MISSING else value for value in found), source) if present else MISSING
        if not names:
            return traced(source, (*origin_of(source), entry)) if isinstance(source, str) and entry else source
        if isinstance(source, Array):
            rest = MISSING if source.rest is None else source.rest
            return self._descend(source.entries.get(to_key_of_name(names[0]), rest), names[1:], at)
        return source if isinstance(source, Unknown) else MISSING

    def php_get(self, call: Call) -> Value:
        key, default = call.arg(0, "key"), call.arg(1, "default")
        if isinstance(key, OneOf):
            return either((self.php_get(call.with_arguments(option, default)) for option in key.inputs), key)
        if not isinstance(key, str):
            return Unknown("comes from a config entry with a computed name", call.at)
        value = self.lookup(key, call.at)
        unset = value is MISSING
        if value is MISSING:
            value = call.vm.call(default, call.at) if isinstance(default, Invokable) else default
            value = self._unpublished(key, call.at) if value is None else value
        for start, why in self._open.items():
            if key.startswith(start) and (start or (unset and not self._has_file(key))):
                value = either((value, Unknown(why.reason, why.at)), why)
        return value

    def _has_file(self, key: str) -> bool:
        return self.vm.files.tree.is_file(f"{self.folder}/{key.partition('.')[0]}.php")

    def _unpublished(self, key: str, at: Span) -> Unknown | None:
        """A package that we do not read has its own copy of a config file that the app lacks."""
        file, laravel = key.partition(".")[0], self._laravel
        if self._has_file(key) or self.changed(file) or laravel.packages.models(file):
            return None
        return Unknown(f"comes from a package's own {file}.php", at) if laravel.composer.may_configure(file) else None

    php_string = php_integer = php_float = php_boolean = php_array = php_get

    def php_all(self, call: Call) -> Value:
        return _Branch(self, "")

    def php_collection(self, call: Call) -> Value:
        return call.vm.call("collect", call.at, self.php_get(call))

    def php_has(self, call: Call) -> Value:
        key = call.arg(0, "key")
        return self.lookup(key, call.at) is not MISSING if isinstance(key, str) else call.unknown("Config")

    def php_set(self, call: Call) -> Value:
        key = call.arg(0, "key")
        for name, value in key.entries.items() if isinstance(key, Array) else [(key, call.arg(1, "value"))]:
            if isinstance(name, str):
                self.put(name, value)
        if isinstance(key, Array) and key.rest is not None:
            key = next(reversed(key.rest.inputs), key.rest)
        if isinstance(key, Unknown):
            start = key.inputs[0] if isinstance(key, Text) and isinstance(key.inputs[0], str) else ""
            self._open[start] = Unknown("may be set under a computed name", call.at)
        return None

    def php_push(self, call: Call) -> Value:
        pushed = Array({})
        pushed.extend(self.php_get(call.with_arguments(call.arg(0, "key"))))
        pushed.append(call.arg(1, "value"))
        return self.php_set(call.with_arguments(call.arg(0, "key"), pushed))

    def element(self, key: Value, at: Span) -> Value:
        return self.vm.send(self, "get", at, key)

    def set_element(self, key: Value, value: Value, at: Span) -> None:
        self.vm.send(self, "set", at, key, value)


class _Branch(Object):
    """The array of all settings, or of one file's, without evaluating it."""

    NAME = "ArrayAccess"

    def __init__(self, config: Config, file: str) -> None:
        super().__init__(config.vm)
        self._config, self._file = config, file

    def element(self, key: Value, at: Span) -> Value:
        if not self._file and isinstance(key, str):
            return _Branch(self._config, key)
        return self._config.element(concatenate((self._file, ".", key), at), at)

    def elements(self, at: Span) -> Value:
        return self._config.get(self._file, at) if self._file else Unknown("is the whole config", at)


def _with_entry(container: Value, names: list[str], value: Value) -> Value:
    if not names:
        return value
    rest = container if isinstance(container, Unknown) else None
    array = container.copy() if isinstance(container, Array) else Array({}, rest)
    key = to_key_of_name(names[0])
    array.put(key, _with_entry(array.entries.get(key), names[1:], value))
    return array
