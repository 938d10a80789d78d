"""Illuminate\\Config\\Repository."""

from __future__ import annotations

from auditor.laravel.runtime.context import Component, Context
from auditor.php.evaluation.call import Call
from auditor.php.evaluation.functions import Invokable
from auditor.php.values import MISSING, Array, OneOf, Text, Unknown, Value, either
from auditor.php.values.convert import concatenate
from auditor.php.values.objects import Object
from auditor.source.span import Span


class Repository(Component):
    NAME = "Illuminate\\Config\\Repository"

    def __init__(self, laravel: Context) -> None:
        super().__init__(laravel)
        self._config = laravel.config
        self._open: dict[str, Unknown] = {}  # each start of a key whose end code has computed
        self.modelled_files: set[str] = set()  # those whose defaults a package's model supplies as it reads them

    def php_get(self, call: Call) -> Value:
        key, default = call.arg(0, "key"), call.arg(1, "default")
        if isinstance(key, OneOf):
            return either((self.php_get(call.with_arguments(option, default)) for option in key.inputs), key)
        if not isinstance(key, str):
            return Unknown("comes from a config entry with a computed name", call.at)
        value = self._config.find(key, call.at).value
        unset = value is MISSING
        if value is MISSING:
            value = call.vm.call(default, call.at) if isinstance(default, Invokable) else default
            value = self._unpublished(key, call.at) if value is None else value
        for start, why in self._open.items():
            if key.startswith(start) and (start or (unset and not self._has_file(key))):
                value = either((value, Unknown(why.reason, why.at)), why)
        return value

    def _has_file(self, key: str) -> bool:
        return self.vm.files.tree.is_file(f"{self._config.folder}/{key.partition('.')[0]}.php")

    def _unpublished(self, key: str, at: Span) -> Unknown | None:
        """A package that we do not read has its own copy of a config file that the app lacks."""
        file, laravel = key.partition(".")[0], self.laravel
        if self._has_file(key) or self._config.changed(file) or file in self.modelled_files:
            return None
        return Unknown(f"comes from a package's own {file}.php", at) if laravel.composer.may_configure(file) else None

    php_string = php_integer = php_float = php_boolean = php_array = php_get

    def php_all(self, call: Call) -> Value:
        return _Branch(self, "")

    def php_collection(self, call: Call) -> Value:
        return call.vm.call("collect", call.at, self.php_get(call))

    def php_has(self, call: Call) -> Value:
        key = call.arg(0, "key")
        return self._config.find(key, call.at).value is not MISSING if isinstance(key, str) else call.unknown("Config")

    def php_set(self, call: Call) -> Value:
        key = call.arg(0, "key")
        for name, value in key.entries.items() if isinstance(key, Array) else [(key, call.arg(1, "value"))]:
            if isinstance(name, str):
                self._config.put(name, value, call.at)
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

    def __init__(self, config: Repository, file: str) -> None:
        super().__init__(config.vm)
        self._config, self._file = config, file

    def element(self, key: Value, at: Span) -> Value:
        if not self._file and isinstance(key, str):
            return _Branch(self._config, key)
        return self._config.element(concatenate((self._file, ".", key), at), at)

    def elements(self, at: Span) -> Value:
        return self._config.laravel.config.get(self._file, at) if self._file else Unknown("is the whole config", at)
