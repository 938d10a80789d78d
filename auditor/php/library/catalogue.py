"""Which module of a package has which function or class, so that the others need not be imported."""

from __future__ import annotations

from collections.abc import Callable
from importlib import import_module
from types import ModuleType

from auditor.php.evaluation.call import Call
from auditor.php.library.lifting import lift
from auditor.php.values import Value
from auditor.php.values.objects import Object


class Catalogue:
    """Each table gives a module's members, separated by spaces.

    The function `trim` is that module's `php_trim`, and its classes are listed in its `MODELS`. A name that ends in
    a backslash stands for a whole namespace.
    """

    def __init__(self, package: str, functions: dict[str, str], classes: dict[str, str]) -> None:
        self._package = package
        self.functions = {name: module for module, names in functions.items() for name in names.split()}
        self.classes = {name: module for module, names in classes.items() for name in names.lower().split()}
        self._namespaces = tuple(name for name in self.classes if name.endswith("\\"))

    def module(self, name: str) -> ModuleType:
        return import_module(f"{self._package}.{name}")

    def native(self, name: str) -> Callable[..., Value] | None:
        """A function by its lower-case name, as Python has it."""
        module = self.functions.get(name)
        return None if module is None else getattr(self.module(module), "php_" + name.rpartition("\\")[2])

    def function(self, name: str) -> Callable[[Call], Value] | None:
        native = self.native(name)
        return None if native is None else lift(native)

    def model(self, name: str) -> type[Object] | None:
        """A class by its lower-case full name."""
        if name not in self.classes and not name.startswith(self._namespaces):
            return None
        module = self.classes.get(name) or self.module_of_namespace(name)
        models: list[type[Object]] = getattr(self.module(module), "MODELS", []) if module else []
        return next((model for model in models if model.NAME.lower() == name), None)

    def module_of_namespace(self, name: str) -> str | None:
        return next((self.classes[prefix] for prefix in self._namespaces if name.startswith(prefix)), None)
