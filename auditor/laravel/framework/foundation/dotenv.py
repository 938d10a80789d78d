"""The library that Laravel reads env files with, where an app calls it to load one itself."""

from __future__ import annotations

from auditor.deploy.dotenv.reader import Dialect, load
from auditor.deploy.files import Malformed
from auditor.laravel.runtime.context import Component, Context
from auditor.laravel.runtime.entries import first_set, flatten
from auditor.laravel.runtime.env import value_of
from auditor.php.evaluation.call import Call
from auditor.php.evaluation.classes import PhpClass
from auditor.php.values import Value
from auditor.php.values.objects import Object
from auditor.source.span import Span
from auditor.source.tree import join


class Dotenv(Component):
    NAME = "Dotenv\\Dotenv"
    overwrites = False

    def php_construct(self, call: Call) -> Value:
        self.set("paths", call.arg(0, "paths"))
        self.set("names", first_set(call.arg(1, "names"), ".env"))
        return None

    @classmethod
    def call_static(cls, laravel: Context, call: Call, php_class: PhpClass) -> Value:
        name = call.name.lower()
        if not name.startswith("create") or name == "createarraybacked":
            return call.unknown("Dotenv")
        loader, given = Dotenv(laravel), call.args
        loader.overwrites = name in ("createmutable", "createunsafemutable")
        if name == "create" and given and isinstance(given[0], Object):  # from version 4, a repository comes first
            call = call.with_arguments(*given[1:])
        loader.php_construct(call)
        return loader

    def php_load(self, call: Call) -> Value:
        laravel, files = self.laravel, self.vm.files
        pairs = [(folder, name) for folder in flatten(self.get("paths")) for name in flatten(self.get("names"))]
        paths = [files.tree_path(f"{a}/{b}") if isinstance(a, str) and isinstance(b, str) else None for a, b in pairs]
        path = next((path for path in paths if path is None or self._is_own(path) or files.tree.is_file(path)), "")
        if path and self._is_own(path):
            laravel.env.load_file()
        elif path:
            self._load(path, call.at, overwrite=self.overwrites or call.name.lower() == "overload")
        elif path is None or call.name.lower() != "safeload":
            laravel.blind(call.at, "This loads variables from a file that we cannot find.")
        return call.unknown("Dotenv")

    php_safe_load = php_overload = php_load

    def _is_own(self, path: str) -> bool:
        """Whether it is the file that each environment stands in for."""
        return path == join(self.laravel.folder, ".env")

    def _load(self, path: str, at: Span, *, overwrite: bool) -> None:
        env, content = self.laravel.env, self.vm.files.tree.read(path)
        try:
            variables = load(content, path, Dialect.of(self.laravel.release), {})
        except Malformed as fault:
            self.laravel.blind(Span(path, fault.offset, fault.offset), f"This env file cannot be read: {fault}.")
            return
        for name, variable in variables.items():
            (env.write if overwrite else env.add)(name, value_of(name, variable, at), at)


MODELS = [Dotenv]
