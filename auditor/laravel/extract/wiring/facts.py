"""What the rules about wiring and caching read of one boot."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from functools import cache
from typing import TypeVar

from msgspec.structs import replace

from auditor.laravel.extract.routes.stack import Stack
from auditor.laravel.extract.routes.table import Table
from auditor.laravel.extract.wiring.absence import Absence
from auditor.laravel.extract.wiring.actions import missing_actions, missing_route_files
from auditor.laravel.extract.wiring.config_objects import unserialisable
from auditor.laravel.extract.wiring.middleware import UndefinedMiddleware, unread_code
from auditor.laravel.framework.routing.reader import Reader
from auditor.laravel.framework.routing.route import DeclaredRoute
from auditor.laravel.framework.routing.routing import Routing
from auditor.laravel.runtime.context import Context
from auditor.model.application import Application
from auditor.model.routes import Route
from auditor.model.wiring import DeclaredAs, Needed, Wiring
from auditor.php.evaluation.functions import Closure
from auditor.source.paths import is_php
from auditor.source.span import Span

_Fact = TypeVar("_Fact")


def with_wiring(laravel: Context, app: Application, table: Table) -> Application:
    """Code that cannot be read here only costs a finding. And what is proven not to be there hides nothing."""

    def attempt(facts: Callable[[], Iterable[_Fact]]) -> tuple[_Fact, ...]:
        found: list[_Fact] = []
        laravel.vm.attempt(lambda: found.extend(facts()), laravel.start)
        return tuple(found)

    absence, unread = Absence(laravel), unread_code(laravel)
    routes = {served.route: route for served, route in zip(table.served, app.routes, strict=True)}
    stacks: dict[Stack, list[Route]] = {}
    for served in table.served:
        if served.route.answers and routes[served.route].origin == "app":
            stacks.setdefault(served.stack, []).append(routes[served.route])
    files = attempt(lambda: missing_route_files(laravel, absence))
    actions = attempt(lambda: missing_actions(laravel, absence, (pair for pair in routes.items() if pair[0].answers)))
    middleware = attempt(lambda: UndefinedMiddleware(laravel, absence).among(stacks))
    named = tuple(replace(each, misnamed=absence.misnamed.get(each.name)) for each in (*actions, *middleware))
    wiring = Wiring(
        declared=attempt(lambda: _declared(laravel, absence, app, table, has_all_aliases=not unread)),
        dangling=(*(file for _, file in files), *named),
        unread=unread,
        everywhere=tuple(entry.name for entry in laravel.shared(Reader).registry.global_middleware),
        unserialisable=attempt(lambda: unserialisable(laravel, absence)),
        early_reads=tuple(at for _, at in laravel.env.early_reads),
    )
    classes = (each for each in actions if each.meant and not (each.implied or each.conditional))
    explained = {at for at, _ in files} | {route.at for each in classes for route in each.routes}
    misnamed = {Span(each.misnamed[0], 0, 0) for each in named if each.misnamed}
    spots = tuple(
        spot for spot in app.blind_spots if spot.at not in misnamed and (spot.fatal or spot.at not in explained)
    )
    return replace(app, wiring=wiring, blind_spots=spots)


def with_declared_routes(laravel: Context, app: Application, table: Table) -> Application:
    """Only what it takes to match a request."""
    declared: list[DeclaredAs] = []
    laravel.vm.attempt(lambda: declared.extend(_declared(laravel, Absence(laravel), app, table)), laravel.start)
    return replace(app, wiring=Wiring(tuple(declared)))


def _declared(
    laravel: Context, absence: Absence, app: Application, table: Table, *, has_all_aliases: bool = False
) -> Iterable[DeclaredAs]:
    declared, tree = laravel.shared(Routing).declared, laravel.vm.files.tree

    @cache
    def written_anywhere() -> set[str]:
        return {name for path in list(tree.files_read()) if is_php(path) for name in tree.parsed(path, _in_braces)}

    def marks(each: DeclaredRoute, route: Route) -> set[str]:
        """A secret in a path is shown by its name in braces, as a parameter is. Only a parameter is written so."""
        names = set(filter(str.isupper, re.findall(r"\{(\w+)\}", f"{route.domain or ''}{route.uri}")))
        unwritten = names and names - tree.parsed(route.at.file, _in_braces)
        typed = {"secret"} if (route.uri, route.domain) != (each.uri, each.domain or None) else set()
        return typed | (unwritten and unwritten - written_anywhere())

    def undefined(stack: Stack, route: Route) -> Iterable[str]:
        found = UndefinedMiddleware(laravel, absence).among({stack: [route]})
        return (each.name for each in found if has_all_aliases or each.needed is not Needed.ALIAS)

    routes = {pair[0].route: pair for pair in zip(table.served, app.routes, strict=True)}
    described = {each: routes.get(each) or table.describe(each) for each in declared.filed}
    replaced = ((each, route) for each, (_, route) in described.items() if not each.answers)
    dead = {route.action for missing in missing_actions(laravel, absence, replaced) for route in missing.routes}
    for each, filed in declared.filed.items():
        served, route = described[each]
        constraints = each.patterns | each.attributes.constraints | dict.fromkeys(marks(each, route))
        listed = declared.is_listed(each)
        yield DeclaredAs(
            route,
            filed,
            each.answers,
            listed,
            constraints,
            _action(each),
            each.fallback,
            each.implied,
            dead=not each.answers and route.action in dead,
            waived=served.waived,
            undefined=() if each.answers else tuple(undefined(served.stack, route)),
            scheme=each.scheme,
        )


def _in_braces(path: str, source: bytes) -> frozenset[str]:
    return frozenset(name.decode() for name in re.findall(rb"\{(\w++)[?:}]", source))


def _action(route: DeclaredRoute) -> int | None:
    if isinstance(route.action, Closure):
        return hash(route.action.function.code)
    return None if route.action is None else hash(route.action if isinstance(route.action, tuple) else route)
