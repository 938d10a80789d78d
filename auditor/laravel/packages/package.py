"""What the model of one package can add to a boot."""

from __future__ import annotations

from collections.abc import Callable

from auditor.laravel.framework.routing.routing import Routing
from auditor.laravel.runtime.context import Context
from auditor.model.effects import HandLimiter, PasswordCheck
from auditor.php.evaluation.call import Call
from auditor.php.values import Value
from auditor.source.span import Span


class Package:
    """A package's module names its subclass `Model`, and lists in `MODELS` the classes that an app may name."""

    def __init__(self, laravel: Context, name: str) -> None:
        self.laravel = laravel
        self.name = name
        self.at = laravel.composer.mention(name)
        self.functions: dict[str, Callable[[Call], Value]] = {}
        self.router_macros = laravel.shared(Routing).package_macros

    def register(self) -> None:
        """What its provider does when it is registered."""

    def boot(self) -> None:
        """What its provider does when it boots."""

    def effects(self, action: tuple[str, str], at: Span) -> tuple[HandLimiter | None, PasswordCheck | None]:
        """The limit that one of its own controllers keeps, and the password that it lets a client guess."""
        return None, None
