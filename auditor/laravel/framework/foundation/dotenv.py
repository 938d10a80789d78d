"""The library that Laravel reads env files with, where an app calls it to load one itself."""

from __future__ import annotations

import re

from auditor.deploy.dotenv.reader import Dialect, load
from auditor.deploy.files import Malformed
from auditor.laravel.framework.foundation.environment import EnvRepository
from auditor.laravel.runtime.context import Component, Context
from auditor.laravel.runtime.entries import first_set, flatten
from auditor.laravel.runtime.env import Place, value_of
from auditor.model.environment import Variable
from auditor.php.evaluation.call import Call
from auditor.php.evaluation.classes import PhpClass
from auditor.php.values import Value
from auditor.php.values.objects import Object
from auditor.source.paths import join
from auditor.source.span import Span


class Dotenv(Component):
    NAME = "Dotenv\\Dotenv"
    overwrites = False
    replaces_file = False  # it has Laravel's own repository, which lets it change what an env file has set
    places: tuple[Place, ...] = tuple(Place)

    def php_construct(self, call: Call) -> Value:
        self.set("paths", call.arg(0, "paths"))
        self.set("shortCircuit", call.arg(2, "shortCircuit", default=True))
        self.set("names", first_set(call.arg(1, "names"), ".env"))
        return None

    @classmethod
    def call_static(cls, laravel: Context, call: Call, php_class: PhpClass) -> Value:
        name = call.name.lower()
        if not name.startswith("create") or name == "createarraybacked":
            return call.unknown("Dotenv")
        loader, given = Dotenv(laravel), call.args
        loader.overwrites = name in ("createmutable", "createunsafemutable")
        if name in ("createimmutable", "createmutable") and Dialect.of(laravel.release) is Dialect.V5:
            loader.places = (Place.SERVER, Place.ENV)
        if name == "create" and given and isinstance(given[0], Object):  # from version 4, a repository comes first
            loader.replaces_file = isinstance(given[0], EnvRepository)
            call = call.with_arguments(*given[1:])
        loader.php_construct(call)
        return loader

    def php_load(self, call: Call) -> Value:
        laravel, files = self.laravel, self.vm.files
        pairs = [(folder, name) for folder in flatten(self.get("paths")) for name in flatten(self.get("names"))]
        paths = [files.tree_path(f"{a}/{b}") if isinstance(a, str) and isinstance(b, str) else None for a, b in pairs]
        found = [path for path in paths if path is None or self._is_own(path) or files.tree.is_file(path)]
        overwrite = self.overwrites or call.name.lower() == "overload"
        if not found and call.name.lower() != "safeload":
            found = [None]
        for path in found if self.get("shortCircuit") is False else found[:1]:
            if path is None:
                laravel.blind(call.at, "This loads variables from a file that we cannot find.")
            elif not self._is_own(path):
                self._load(path, call.at, overwrite=overwrite)
            else:
                laravel.env.load_file()
                if overwrite:
                    laravel.env.restore_from_file(call.at, self.places)
            self.replaces_file = True  # of several files, the last one wins
        return call.unknown("Dotenv")

    php_safe_load = php_overload = php_load

    def _is_own(self, path: str) -> bool:
        """Whether it is the file that each environment stands in for."""
        return path == join(self.laravel.folder, ".env")

    def _load(self, path: str, at: Span, *, overwrite: bool) -> None:
        env, content = self.laravel.env, self.vm.files.tree.read(path)
        try:
            variables = load(content, path, Dialect.of(self.laravel.release), self._referred_to(content, at))
        except Malformed as fault:
            self.laravel.blind(Span(path, fault.offset, fault.offset), f"This env file cannot be read: {fault}.")
            return
        for name, variable in variables.items():
            replaces = overwrite or (self.replaces_file and env.variable(name, early=True) is None)
            (env.write if replaces else env.add)(name, value_of(name, variable, at), at, self.places)

    def _referred_to(self, content: bytes, at: Span) -> dict[str, Variable]:
        """The variables from elsewhere that a file puts into its own values."""
        env, known = self.laravel.env, {}
        for name in map(bytes.decode, re.findall(rb"\$\{([\w.]+)\}", content)):
            is_own = re.search(rb"(?m)^\s*(?:export\s+)?%b\s*=" % re.escape(name.encode()), content)
            if not is_own and (value := env.raw(name, at)) is not None:
                known[name] = Variable(value if isinstance(value, str) else None)
        return known


MODELS = [Dotenv]
