"""Illuminate\\Config\\Repository."""

from __future__ import annotations

import re
from collections import Counter

from auditor.laravel.framework.support.conditionable import value_of
from auditor.laravel.runtime.config_sources import descend
from auditor.laravel.runtime.context import Component, Context
from auditor.php.evaluation.call import Call
from auditor.php.evaluation.classes import PhpClass
from auditor.php.values import MISSING, Array, Missing, OneOf, Text, Unknown, Value, each_option, either, options
from auditor.php.values.convert import concatenate
from auditor.php.values.nesting import with_entry
from auditor.php.values.objects import Object
from auditor.php.values.secrets import concealed
from auditor.source.span import Span


class Repository(Component):
    """The app's own. One that code makes for itself is a `PlainRepository`."""

    NAME = "Illuminate\\Config\\Repository"
    INTERFACES = ("ArrayAccess", "Illuminate\\Contracts\\Config\\Repository")

    def __init__(self, laravel: Context, cls: PhpClass | None = None) -> None:
        super().__init__(laravel, cls)
        self._computed: dict[str, Unknown] = {}  # a pattern for each key that code has set and we know in part
        self.modelled_files: set[str] = set()  # those whose defaults a package's model supplies as it reads them

    def read(self, key: str, at: Span) -> Value | Missing:
        value = self.laravel.config.find(key, at).value
        if value is MISSING and not self.laravel.config.has_source(key):
            value = MISSING if (why := self._from_package(key, at)) is None else why
        for pattern, why in self._computed.items():
            if re.match(pattern, key):
                value = either((None if value is MISSING else value, why), why)
            elif pattern.startswith(re.escape(f"{key}.")) and isinstance(value, Array):
                value = either((value, why), why)
        return value

    def write(self, key: Value, value: Value, at: Span) -> None:
        if isinstance(key, OneOf):
            self.vm.paths.among(key, key.inputs, lambda option: self.write(option, value, at))
        elif isinstance(key, str):
            self.laravel.config.put(key, value, at)
        elif isinstance(key, Text) and any(isinstance(piece, str) and piece.strip("._") for piece in key.inputs):
            pattern = "".join(re.escape(piece) if isinstance(piece, str) else ".*" for piece in key.inputs)
            self._computed[rf"{pattern}(?:\.|$)"] = Unknown("may be set under a computed name", at)
        elif isinstance(key, Unknown) and not self.laravel.visit.serving:
            self.laravel.blind(at, f"This may change any setting, and we use those in the files: its key {key.reason}.")

    def clone(self) -> Object:
        if isinstance(self, PlainRepository):
            return super().clone()
        twin = PlainRepository(self.laravel)
        twin.set("items", Unknown("comes from a copy of the config", self.vm.at))
        return twin

    def _from_package(self, key: str, at: Span) -> Unknown | None:
        """A package that we do not read may give a key that nothing of ours has."""
        file, laravel = key.partition(".")[0], self.laravel
        if file in self.modelled_files or laravel.config.evaluating:
            return None
        return Unknown(f"comes from a package's own {file}.php", at) if laravel.composer.may_configure(file) else None

    def php_get(self, call: Call) -> Value:
        value, laravel = self._get(call), self.laravel
        return value if laravel.config.evaluating else laravel.visit.setting(call.arg(0, "key"), value, call.at)

    def _get(self, call: Call) -> Value:
        key, default = call.arg(0, "key"), call.arg(1, "default")
        if isinstance(key, OneOf):
            return either((self.php_get(call.with_arguments(option, default)) for option in key.inputs), key)
        if isinstance(key, Array):
            return self.php_get_many(call)
        if not isinstance(key, str):
            return Unknown("comes from a config entry with a computed name", call.at)
        value = self.read(key, call.at)
        if isinstance(value, OneOf) and default is not None and any(option is None for option in value.inputs):
            kept = [one for one in value.inputs if one is not None or self.laravel.config.holds_null(key, call.at)]
            return either((*kept, concealed(key, value_of(call, default), call.at)), value)
        if value is not MISSING:
            return value
        if default is None and (why := self._from_package(key, call.at)) is not None:
            return why  # a package fills in what the app's copy of its file lacks
        if not isinstance(self, PlainRepository):
            self.laravel.config.missed[call.at] = key
        return concealed(key, value_of(call, default), call.at)

    php_string = php_integer = php_float = php_boolean = php_array = php_offset_get = php_get

    def php_get_many(self, call: Call) -> Value:
        if not isinstance(keys := call.arg(0, "keys"), Array) or keys.rest is not None:
            return call.unknown("Config")
        pairs = [(item, None) if isinstance(key, int) else (key, item) for key, item in keys.entries.items()]
        named = {key: self.php_get(call.with_arguments(key, default)) for key, default in pairs if isinstance(key, str)}
        return Array.named(named) if len(named) == len(pairs) else call.unknown("Config")

    def php_all(self, call: Call) -> Value:
        return _Branch(self, "", self.laravel.config.writes.copy())

    def php_collection(self, call: Call) -> Value:
        return call.vm.call("collect", call.at, self.php_get(call))

    def php_has(self, call: Call) -> Value:
        key = call.arg(0, "key")
        value = self.read(key, call.at) if isinstance(key, str) else call.unknown("Config")
        if isinstance(value, OneOf) and any(option is None for option in value.inputs):
            return Unknown(value.reason, value.at)
        doubtful = any(
            type(option) is Unknown and not option.inputs for option in options(None if value is MISSING else value)
        )
        return call.unknown("Config") if doubtful and not self._is_written(key, call.at) else value is not MISSING

    php_offset_exists = php_has

    def _is_written(self, key: Value, at: Span) -> bool:
        return isinstance(key, str) and self.laravel.config.find(key, at).entry is not None

    def php_set(self, call: Call) -> Value:
        key = call.arg(0, "key")
        if isinstance(key, OneOf):
            return self.vm.paths.among(
                key, key.inputs, lambda one: self.php_set(call.with_arguments(one, call.arg(1, "value")))
            )
        if not isinstance(key, Array):
            self.write(key, call.arg(1, "value"), call.at)
            return None
        for name, value in key.entries.items():
            self.write(str(name), value, call.at)
        if key.rest is not None:
            self.write(next(reversed(key.rest.inputs), key.rest), key.rest, call.at)
        return None

    php_offset_set = php_offset_unset = php_set

    def php_push(self, call: Call) -> Value:
        key, added = call.arg(0, "key"), Array.of([call.arg(1, "value")])

        def joined(old: Value) -> Value:
            new = Array({})
            for part in (added, old) if call.name.lower() == "prepend" else (old, added):
                new.extend(part)
            return new

        self.write(key, each_option(self.php_get(call.with_arguments(key)), joined), call.at)
        return None

    php_prepend = php_push

    def missing_method(self, call: Call) -> Value:
        if call.name.lower() not in ("macro", "hasmacro", "mixin"):
            self.laravel.blind(call.at, f"{call.name}() is not Laravel's own, and may change any setting.")
        return call.unknown("Config")


class PlainRepository(Repository):
    """A repository that code has made for itself, from an array."""

    def php_construct(self, call: Call) -> Value:
        self.set("items", call.arg(0, "items", Array({})))
        return None

    def read(self, key: str, at: Span) -> Value | Missing:
        items = self.get("items")
        return (
            items.entries[key]
            if isinstance(items, Array) and key in items.entries
            else descend(items, tuple(key.split(".")))
        )

    def write(self, key: Value, value: Value, at: Span) -> None:
        known = isinstance(key, str) and with_entry(self.get("items"), [(key.split("."), value)])
        self.set("items", known or Unknown("may be set under a computed name", at))

    def _from_package(self, key: str, at: Span) -> Unknown | None:
        return None

    def php_all(self, call: Call) -> Value:
        return self.get("items")

    def missing_method(self, call: Call) -> Value:
        return call.unfollowed("Repository")


class _Branch(Object):
    """The array of all settings, or of one file's, without evaluating it."""

    NAME = "ArrayAccess"

    def __init__(self, config: Repository, file: str, writes: Counter[str]) -> None:
        super().__init__(config.vm)
        self._config, self._file, self._writes = config, file, writes

    def element(self, key: Value, at: Span) -> Value:
        if not self._file and isinstance(key, str):
            return _Branch(self._config, key, self._writes)
        return self._read(concatenate((self._file, ".", key), at), at)

    def set_element(self, key: Value, value: Value, at: Span) -> None:
        self.vm.report(at, "This changes a copy of the whole config, which we do not follow.")

    def elements(self, at: Span) -> Value:
        return self._read(self._file, at) if self._file else Unknown("is the whole config", at)

    def _read(self, key: Value, at: Span) -> Value:
        if self._config.laravel.config.writes[self._file] != self._writes[self._file]:
            return Unknown("comes from an older copy of the config", at)
        return self._config.element(key, at)


MODELS = [PlainRepository]
