"""Which module of a package has which function or class, so that the others need not be imported."""

from __future__ import annotations

from collections.abc import Callable
from importlib import import_module

from auditor.php.evaluation.call import Call
from auditor.php.library.lifting import lift
from auditor.php.values import Value
from auditor.php.values.objects import Object


class Catalogue:
    """Each table gives a module's members, separated by spaces.

    The function `trim` is that module's `php_trim`, and its classes are listed in its `MODELS`.
    """

    def __init__(self, package: str, functions: dict[str, str], classes: dict[str, str]) -> None:
        self._package = package
        self.functions = {name: module for module, names in functions.items() for name in names.split()}
        self.classes = {name: module for module, names in classes.items() for name in names.lower().split()}

    def function(self, name: str) -> Callable[[Call], Value] | None:
        """A function by its lower-case name."""
        if (module := self.functions.get(name)) is None:
            return None
        return lift(getattr(import_module(f"{self._package}.{module}"), "php_" + name.rpartition("\\")[2]))

    def model(self, name: str) -> type[Object] | None:
        """A class by its lower-case full name."""
        if (module := self.classes.get(name)) is None:
            return None
        models: list[type[Object]] = import_module(f"{self._package}.{module}").MODELS
        return next(model for model in models if model.NAME.lower() == name)
