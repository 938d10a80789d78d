"""Declaring routes on a package's behalf."""

from __future__ import annotations

from auditor.laravel.framework.routing.attributes import Attributes
from auditor.laravel.framework.routing.route import DeclaredRoute
from auditor.laravel.runtime.context import Laravel
from auditor.laravel.runtime.entries import cause, shown
from auditor.php.evaluation.call import Call
from auditor.php.values import Array, Value
from auditor.php.values.objects import Object
from auditor.source.span import Span

_SWITCH = "registersRoutes"


def declare(
    laravel: Laravel, package: str, at: Span, verb: str, uri: Value, action: Value, name: str | None, *middleware: Value
) -> DeclaredRoute:
    """`at` is the nearest line that the user owns."""
    router = laravel.router
    with router.declaring_for(package):
        attributes = Attributes(name=name, middleware=router.entries(Array.of(middleware), at), unknown=cause(uri))
        return router.add((verb,), shown(uri), action, attributes, at)


def setting(laravel: Laravel, key: str, default: Value, at: Span) -> tuple[Value, Span]:
    """A package's setting, and where the app writes it; `at` if it does not."""
    value = laravel.config.get(key, at, default)
    return value, laravel.config.last_entry or at


class RouteSwitch(Object):
    """A package's main class, through which the app can decline the package's routes."""

    @staticmethod
    def php_ignore_routes(call: Call) -> Value:
        if call.cls is not None:
            call.vm.paths.store(call.cls.statics(_SWITCH), _SWITCH, False)
        return None

    @classmethod
    def declined(cls, laravel: Laravel) -> bool:
        return laravel.vm.classes.get(cls.NAME).statics(_SWITCH).peek(_SWITCH) is False
