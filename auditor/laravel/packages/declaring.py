"""Declaring routes on a package's behalf."""

from __future__ import annotations

from auditor.laravel.framework.routing.attributes import Attributes
from auditor.laravel.framework.routing.reader import Reader
from auditor.laravel.framework.routing.route import DeclaredRoute
from auditor.laravel.framework.routing.routing import Routing
from auditor.laravel.runtime.context import Context
from auditor.laravel.runtime.entries import cause, shown
from auditor.php.evaluation.call import Call
from auditor.php.values import Array, Value
from auditor.php.values.objects import Object
from auditor.source.span import Span

_SWITCH = "registersRoutes"


def declare(
    laravel: Context, package: str, at: Span, verb: str, uri: Value, action: Value, name: str | None, *middleware: Value
) -> DeclaredRoute:
    """`at` is the nearest line that the user owns."""
    reader = laravel.shared(Reader)
    with reader.declaring_for(package):
        attributes = Attributes(name=name, middleware=reader.entries(Array.of(middleware), at), unknown=cause(uri))
        return laravel.shared(Routing).add((verb,), shown(uri), action, attributes, at)


class RouteSwitch(Object):
    """A package's main class, through which the app can decline the package's routes."""

    @staticmethod
    def php_ignore_routes(call: Call) -> Value:
        if call.cls is not None:
            call.vm.paths.store(call.cls.statics(_SWITCH), _SWITCH, False)
        return None

    @classmethod
    def declined(cls, laravel: Context) -> bool:
        return laravel.vm.classes.get(cls.NAME).statics(_SWITCH).peek(_SWITCH) is False
