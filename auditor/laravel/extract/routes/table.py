"""The finished route table, as the model has it."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from auditor.laravel.extract.routes.controllers import Controllers
from auditor.laravel.extract.routes.stack import Resolver, Stack
from auditor.laravel.extract.routes.throttles import Throttles
from auditor.laravel.extract.routes.unread import report_routing_calls
from auditor.laravel.extract.runs import class_named
from auditor.laravel.framework.cache.limiters import Limiters
from auditor.laravel.framework.routing.reader import Reader
from auditor.laravel.framework.routing.route import DeclaredRoute
from auditor.laravel.framework.routing.routing import Routing
from auditor.laravel.packages.catalogue import Packages
from auditor.laravel.runtime.context import Context
from auditor.laravel.runtime.entries import Entry, shown
from auditor.model.routes import DroppedThrottle, IdleRemoval, Loss, Route, Throttle
from auditor.php.evaluation.functions import Invokable
from auditor.source.secrecy import without_tokens
from auditor.source.span import Span


class Served(Struct, frozen=True):
    """What the evaluator needs to send a request down one route."""

    route: DeclaredRoute
    stack: Stack
    action: Invokable | tuple[str, str] | None
    waived: tuple[str, ...] = ()  # what it excludes


class Table:
    def __init__(self, laravel: Context) -> None:
        self._laravel = laravel
        self._resolver, self._throttles = Resolver(laravel), Throttles(laravel)
        self._by_stack: dict[Stack, tuple[tuple[str, ...], tuple[str, ...], tuple[Throttle, ...], bool]] = {}
        self._exclusions: list[tuple[int, Entry, bool]] = []
        controllers = self._controllers = Controllers(laravel)
        self.served = [
            self._serve(index, route, controllers)
            for index, route in enumerate(laravel.shared(Routing).declared.routes)
        ]
        report_routing_calls(laravel)
        self._throttles.removed = {entry.text for _, entry, removed in self._exclusions if removed}
        self.routes = tuple(map(self._route, self.served))
        self._mark_unused()
        self.stacks = list(self._by_stack)
        self.global_throttles = self._throttles.of(laravel.shared(Reader).registry.global_middleware)[0]
        self.dropped = (*self._dropped(), *self._dropped_from_packages())
        self.idle_removals = self._idle_removals()

    def describe(self, route: DeclaredRoute) -> tuple[Served, Route]:
        """A route that a later one has replaced, as it would have run."""
        served = self._serve(len(self.served), route, self._controllers)
        return served, self._route(served)

    def _serve(self, index: int, route: DeclaredRoute, controllers: Controllers) -> Served:
        attributes, asked = route.attributes, controllers.asked_for(route)
        if (unknown := attributes.unknown) is not None:
            self._laravel.blind(unknown.at, f"Part of the address of some routes is not known: it {unknown.reason}.")
        resolved = self._resolver.resolve(
            attributes.middleware + asked.middleware, attributes.excluded + asked.excluded
        )
        self._exclusions += ((index, entry, removed) for entry, removed in resolved.exclusions)
        action = route.action if isinstance(route.action, tuple | Invokable) else None
        waived = tuple(_text(entry) for entry, _ in resolved.exclusions if not entry.conditional)
        return Served(route, resolved.stack, action, waived)

    def _route(self, served: Served) -> Route:
        route, stack = served.route, served.stack
        if (facts := self._by_stack.get(stack)) is None:
            texts = tuple(map(_text, stack))
            sure = tuple(text for text, entry in zip(texts, stack, strict=True) if not entry.conditional)
            facts = self._by_stack[stack] = (texts, sure, *self._throttles.of(stack))
        modelled = route.as_model(*facts)
        return self._from_source(modelled, served.action) if self._laravel.vm.packages.any else modelled

    def _from_source(self, route: Route, action: Invokable | tuple[str, str] | None) -> Route:
        """A package's route and throttles go where its model has them, or else to the nearest line of the app."""
        laravel, declared_at = self._laravel, route.at
        if route.origin in laravel.vendor.readable:
            route = replace(route, development_only=laravel.composer.only_for_development(route.origin))
            if isinstance(action, tuple) and route.at == laravel.composer.mention(route.origin):
                route = replace(route, at=self._place_of(action) or route.at)
        throttles = tuple(self._editable(throttle, route, declared_at) for throttle in route.throttles)
        return route if throttles == route.throttles else replace(route, throttles=throttles)

    def _place_of(self, action: tuple[str, str]) -> Span | None:
        """A package may have found the action among the app's own classes."""
        if (model := self._laravel.shared(Packages).owner_of(action[0])) is not None:
            return model.place_of(action)
        cls = class_named(self._laravel, action[0], self._laravel.start)
        return cls.heading.at if cls and cls.heading and not cls.package else None

    def _editable(self, throttle: Throttle, route: Route, declared_at: Span) -> Throttle:
        """One that a package's controller lists has the place of its route."""
        laravel = self._laravel
        is_listed = throttle.at == declared_at and route.origin in laravel.vendor.readable
        if (package := route.origin if is_listed else laravel.vm.packages.of(throttle.at.file)) is None:
            return throttle
        at = route.at if package == route.origin else laravel.composer.mention(package)
        return replace(throttle, at=at, package=package)

    def _mark_unused(self) -> None:
        """Finding out takes a search, so it is done only when a plain throttle elsewhere could be a rival."""
        routes, named = list(self.routes), self._laravel.shared(Limiters).defined
        plain = {index for index, route in enumerate(routes) for one in route.throttles if one.parameters not in named}
        for index in plain if len(plain) > 1 else ():
            action = self.served[index].action
            if isinstance(action, tuple) and (package := self._laravel.shared(Packages).owner_of(action[0])):
                used = self._laravel.vm.attempt(partial(package.in_use, action), routes[index].at)
                routes[index] = replace(routes[index], used=used is not False)
        self.routes = tuple(routes)

    def _dropped(self) -> tuple[DroppedThrottle, ...]:
        registry = self._laravel.shared(Reader).registry
        losses = registry.losses + [
            (entry, Loss.ROUTE, new.at)
            for old, new in self._laravel.shared(Routing).declared.replaced
            if old.origin == "app"
            for entry in old.attributes.middleware
        ]
        lost = [
            (entry, member, loss, by)
            for entry, loss, by in losses
            if not entry.package and entry.text not in registry.groups.properties
            for member in filter(self._throttles.is_throttle, self._resolver.expand(entry))
        ]
        answering = [pair for pair in zip(self.routes, self.served, strict=True) if lost and pair[1].route.answers]
        running = {throttle.at for route, _ in answering for throttle in route.throttles}
        holders = {  # a route that has each thing that can replace a throttle
            at: route
            for route, served in reversed(answering)
            for at in (route.at, *(entry.at for entry in served.route.attributes.middleware))
        }
        dropped: dict[Span, DroppedThrottle] = {}
        for entry, member, loss, by in lost:
            at, route = self._throttles.place(member)[0], holders.get(by) if by else None
            replaced_by = by if loss in (Loss.REGISTRAR, Loss.ROUTE, Loss.GROUP) else None
            if at not in running and not (loss is Loss.ROUTE and route and member.text in route.middleware):
                dropped.setdefault(at, DroppedThrottle(str(shown(entry.value)), at, loss, replaced_by, route))
        return tuple(dropped.values())

    def _dropped_from_packages(self) -> Iterator[DroppedThrottle]:
        """The app declares a package's route again, for the package's own action, and leaves it with no throttle."""
        replaced = [pair for pair in self._laravel.shared(Routing).declared.replaced if pair[0].origin != "app"]
        finished = {served.route: route for served, route in zip(self.served, self.routes, strict=True) if replaced}
        for old, new in replaced:
            route = finished.get(new)
            if route and route.origin == "app" and not route.throttles and self._has_action_of(new, old):
                for entry in old.attributes.middleware:
                    if any(map(self._throttles.is_throttle, self._resolver.expand(entry))):
                        yield DroppedThrottle(_text(entry), route.at, Loss.PACKAGE_ROUTE, None, route)

    def _has_action_of(self, new: DeclaredRoute, old: DeclaredRoute) -> bool:
        if not isinstance(new.action, tuple) or not isinstance(old.action, tuple) or new.action[1] != old.action[1]:
            return False
        return self._laravel.vm.classes.get(new.action[0]).is_a(old.action[0])

    def _idle_removals(self) -> tuple[IdleRemoval, ...]:
        idle: dict[Span, IdleRemoval] = {}
        effective = set()
        for index, entry, removed in self._exclusions:
            if self._throttles.is_throttle(entry) and not entry.package:
                at, route = self._throttles.place(entry)[0], self.routes[index]
                own = at.starts_in(entry.at)
                if removed:
                    effective.add(at)
                elif own and (at not in idle or (route.throttles and not idle[at].route.throttles)):
                    idle[at] = IdleRemoval(str(shown(entry.value)), at, route)
        return tuple(removal for at, removal in idle.items() if at not in effective)


def _text(entry: Entry) -> str:
    return str(entry.name) if entry.parameters is None else f"{entry.name}:{without_tokens(entry.parameters)}"
