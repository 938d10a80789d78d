"""Declaring routes on a package's behalf."""

from __future__ import annotations

from auditor.laravel.routing.attributes import Attributes
from auditor.laravel.routing.entries import cause, shown
from auditor.laravel.routing.route import DeclaredRoute
from auditor.laravel.state import Laravel
from auditor.php.values import Array, Value
from auditor.source.span import Span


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
