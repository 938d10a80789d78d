"""The last step of a boot: what the app's own code does to a request."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from msgspec.structs import replace

from auditor.laravel.extract.actions import NONE, Actions, Effects
from auditor.laravel.extract.limiters.error_pages import throttled_pages
from auditor.laravel.extract.limiters.placement import Placement
from auditor.laravel.extract.limiters.stacks import Limits, Stacks
from auditor.laravel.extract.proxies.entry_script import overwrites_in_entry_script
from auditor.laravel.extract.relevance import last_word
from auditor.laravel.extract.routes.stack import Resolver, Stack
from auditor.laravel.extract.secret_middleware import SecretMiddleware
from auditor.laravel.framework.cache.limiters import Limiters
from auditor.laravel.packages.catalogue import Packages
from auditor.laravel.runtime.context import Context
from auditor.laravel.runtime.visit import Visit
from auditor.laravel.runtime.vocabulary import Vocabulary
from auditor.model.application import Application
from auditor.model.effects import AddressOverwrite, HandLimiter, Tenancy
from auditor.model.guesses import Exposure, Guess, Hint, Target, Via
from auditor.model.keys import Part
from auditor.model.limiters import Answer, Limiter
from auditor.model.routes import DroppedThrottle, Loss, Route
from auditor.source.span import Span

if TYPE_CHECKING:
    from auditor.laravel.extract.routes.table import Served
    from auditor.laravel.runtime.entries import Entry

_STEPS_PER_ROUTE = 100
_MAKES_ACCOUNT = Vocabulary("*regist* *signup* *install* *setup* *invit* *reset*")


def with_request_facts(laravel: Context, app: Application, served: Sequence[Served]) -> Application:
    """`served[i]` belongs to `app.routes[i]`."""
    laravel.vm.budget.earn(_STEPS_PER_ROUTE * len(served))
    at_start = laravel.visit.all(AddressOverwrite)
    with laravel.visiting(Visit(examining=True)):
        return _Requests(laravel, app).finish(served, at_start)


class _Requests:
    def __init__(self, laravel: Context, app: Application) -> None:
        self._laravel = laravel
        self._app = app
        self._stacks = Stacks(laravel)
        self._actions = Actions(laravel)
        self._global = self._stacks.global_limits(app.global_throttles)
        self._too_late: dict[Span, DroppedThrottle] = {}
        self._by_user: dict[int, Stack] = {}  # the middleware of the routes on which a limiter counts by user

    def finish(self, served: Sequence[Served], at_start: list[AddressOverwrite]) -> Application:
        laravel, app = self._laravel, self._app
        routes = self._routes(served)
        overwrites = (
            *overwrites_in_entry_script(laravel),
            *at_start,
            *(each for middleware in self._stacks.middleware.values() for each in middleware.overwrites),
        )
        alike: dict[object, list[Route]] = {}
        for route in routes:
            if route.throttles or route.hand_limiters or app.global_throttles:
                shape = id(route.middleware), id(route.throttles), id(route.hand_limiters), route.guests
                alike.setdefault(shape, []).append(route)
        throttled = bool(app.global_throttles) or any(group[0].throttles for group in alike.values())
        app = replace(
            app,
            routes=routes,
            limiters={name: self._limiter(name) for name in list(laravel.shared(Limiters).defined)},
            global_throttles=self._global.throttles,
            dropped=(*app.dropped, *self._too_late.values()),
            address_overwrites=tuple({each.at: each for each in overwrites}.values()),
            throttled_pages=throttled_pages(laravel) if throttled else (),
            tenancy=self._tenancy(),
            limited_alike=tuple(map(tuple, alike.values())),
        )
        return Placement(laravel, app, served, self._stacks, self._actions.run_once).added()

    def _routes(self, served: Sequence[Served]) -> tuple[Route, ...]:
        limited = list(map(self._limited, self._app.routes, served))
        routes = [
            self._with(self._actions.effects(each.action, route, limits), each, route, limits)
            for each, route, limits in limited
        ]
        for index, route in enumerate(routes):
            has_own = any(each.at.file == route.at.file and each.at.start >= route.at.start for each in route.throttles)
            if has_own and route.origin == "app":
                routes[index] = replace(route, switched_off=self._actions.is_switched_off(served[index].action, route))
        if (components := self._laravel.shared(Packages).components()) is not None:
            from auditor.laravel.extract.components import ComponentActions

            for index, effects in ComponentActions(self._laravel, self._actions, components, limited).effects():
                routes[index] = self._with(effects, served[index], routes[index], limited[index][2])
        checking = SecretMiddleware(self._laravel, self._actions, self._stacks)
        for index, (each, route, limits) in enumerate(limited):
            if limits.unlimited and (found := tuple(checking.exposures(route, each.stack))):
                routes[index] = replace(routes[index], exposures=routes[index].exposures + found)
        return tuple(routes)

    def _limited(self, route: Route, served: Served) -> tuple[Served, Route, Limits]:
        limits = self._stacks.limits(served.stack, route.throttles, route)
        if limits.throttles or limits.hand_limiters or self._global.vetted:
            vetted = limits.vetted + self._global.vetted
            route = replace(route, throttles=limits.throttles, hand_limiters=limits.hand_limiters, vetted=vetted)
            if route.guests and not all(throttle.guests for throttle in limits.throttles):
                route = replace(route, guests=False)
        return served, route, limits if self._global.unlimited else replace(limits, unlimited=False)

    def _with(self, effects: Effects, served: Served, route: Route, limits: Limits) -> Route:
        if limits.by_user or (effects.limiter and _counts_by_user(effects.limiter)):
            self._by_user[id(served.stack)] = served.stack
        if effects is NONE:
            return route
        if effects.exposures and route.guests:
            guests, _ = self._stacks.audience(self._stacks.pipeline(served.stack), route)
            route = replace(route, guests=guests)
        own = (replace(effects.limiter, guests=route.guests),) if effects.limiter else ()
        exposures = tuple(
            _with_hints(each, route, limits)
            for each in effects.exposures
            if limits.public or each.target is not Target.MAIL
        )
        exposures = tuple(map(self._with_web_limit, exposures)) if route.guests else exposures
        route = replace(route, hand_limiters=route.hand_limiters + own, exposures=route.exposures + exposures)
        for entry in effects.late_middleware:
            self._note_too_late(entry, route)
        return route

    def _with_web_limit(self, check: Exposure) -> Exposure:
        """The search is made only for what would otherwise block."""
        if check.hints or check.of_user or check.target is Target.MAIL or check.via is not Via.ACTION:
            return check
        from auditor.laravel.extract.secret_checks.web_limits import WebLimits

        at = self._laravel.shared(WebLimits).at
        return check if at is None else replace(check, hints=(Hint(Guess.WEB_SERVER, at),))

    def _note_too_late(self, entry: Entry, route: Route) -> None:
        kinds = self._stacks.kinds
        if any(map(kinds.is_throttle, Resolver(self._laravel).resolve((entry,), ()).stack)):
            at = kinds.place(entry)[0]
            self._too_late.setdefault(at, DroppedThrottle(entry.text, at, Loss.TOO_LATE, route=route))

    def _limiter(self, name: str) -> Limiter:
        """One that no route uses is not run here: it may be for queued jobs."""
        if name in self._stacks.named:
            return self._stacks.named[name].anywhere
        definition = self._laravel.shared(Limiters).defined[name]
        return Limiter(name, definition.at, Answer(), Answer(), definition.in_route_file, definition.conditional)

    def _tenancy(self) -> Tenancy | None:
        if not (self._by_user or self._global.by_user):
            return None
        from auditor.laravel.extract.limiters.tenancy import tenancy

        stacks = (*self._by_user.values(), ())
        return tenancy(self._laravel, [each for stack in stacks for each in self._stacks.pipeline(stack)])


def _counts_by_user(limiter: HandLimiter) -> bool:
    return any(part.kind is Part.USER for outcome in limiter.user.outcomes for limit in outcome for part in limit.key)


def _with_hints(check: Exposure, route: Route, limits: Limits) -> Exposure:
    """Add what the route's middleware and its name suggest."""
    hints = [*check.hints, *limits.hints]
    if check.target is Target.PASSWORD and last_word(route) in _MAKES_ACCOUNT:
        hints.append(Hint(Guess.NEW_ACCOUNT, route.at))
    if any("ValidateSignature" in name for name in route.middleware):
        hints.append(Hint(Guess.SIGNED, route.at))
    return replace(check, hints=tuple(hints))
