"""Where limiters run. Named and hand-written limiters look alike here, so that one rule serves both."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from msgspec import Struct
from msgspec.structs import replace

from auditor.analysis.applied_throttles import named_limiter
from auditor.analysis.counters import audiences
from auditor.analysis.rates import Rate
from auditor.analysis.simulator import SimulatedClient
from auditor.analysis.site import Site
from auditor.analysis.witnesses import Simulation, simplest
from auditor.findings.finding import Label
from auditor.model.effects import HandLimiter
from auditor.model.keys import Key, Limit, is_shared, plain_key
from auditor.model.limiters import Answer, Limiter
from auditor.model.routes import Route, Throttle
from auditor.model.witness import Step
from auditor.source.span import Span
from auditor.wording import class_basename, route_title

from ..counters._declarations import coverage

Fault = TypeVar("Fault")


class Use(Struct, frozen=True):
    """One limiter, as one kind of client meets it on routes that all have the same middleware."""

    limiter: Limiter
    throttle: Throttle | None  # None for a hand-written limiter
    routes: tuple[Route, ...]
    signed_in: bool
    has_user: bool  # a client who is signed in is a guest to a limiter that runs before the user is known

    @property
    def answer(self) -> Answer:
        return self.limiter.user if self.has_user else self.limiter.guest

    @property
    def title(self) -> str:
        name = self.limiter.name
        return name if self.throttle is None or self.throttle.override else f"the limiter '{name}'"

    @property
    def identity(self) -> str | Span:
        """A limiter in a service has the name of each action that calls it, and is one all the same."""
        return self.limiter.name if self.throttle else self.limiter.at

    @property
    def served(self) -> bool:
        """False for a client whom middleware further in turns away in any case."""
        return self.signed_in in audiences(self.routes[0])

    @property
    def client(self) -> SimulatedClient:
        return SimulatedClient(signed_in=self.signed_in)

    def limits(self) -> Iterator[tuple[Limit, tuple[Limit, ...]]]:
        """Each limit that it can give, with the list that it is in."""
        return ((limit, outcome) for outcome in self.answer.outcomes for limit in outcome)


def uses(site: Site) -> Iterator[Use]:
    for routes in site.app.limited_alike:
        for throttle in (*site.app.global_throttles, *routes[0].throttles):
            if (limiter := _limiter_of(site, throttle)) is not None:
                if throttle.guests:
                    yield Use(limiter, throttle, routes, signed_in=False, has_user=False)
                yield Use(limiter, throttle, routes, signed_in=True, has_user=throttle.users)
        for hand in routes[0].hand_limiters:
            if hand.guests:
                yield Use(hand, None, routes, signed_in=False, has_user=False)
            yield Use(hand, None, routes, signed_in=True, has_user=True)


def _limiter_of(site: Site, throttle: Throttle) -> Limiter | None:
    """A subclass that makes its own key is a limiter too, with numbers that only the counter model has."""
    override = throttle.override
    if override is None:
        return named_limiter(site.app, throttle)
    if (at := override.at) is None:
        return None

    def answer(key: Key | None, has_user: bool) -> Answer:
        key = plain_key(site.app.release, has_user) if key is None else key
        return Answer(((Limit(None, None, key, at, at),),))

    guest = Answer(null_user=override.null_user) if override.null_user else answer(override.guest_key, False)
    return Limiter(class_basename(throttle.middleware), at, guest, answer(override.user_key, True))


def hand_limiters(site: Site) -> list[tuple[HandLimiter, "UseGroup"]]:
    """Each hand-written limiter once, though it may run with several sets of parameters."""
    found = grouped((use.limiter.at, use) for use in uses(site) if use.throttle is None)
    return [(limiter, group) for group in found.values() if isinstance(limiter := group.use.limiter, HandLimiter)]


class UseGroup:
    """The uses that show one fault, and the one among them that is easiest to try."""

    def __init__(self, members: list[Use]) -> None:
        self.members = members
        self.routes = list({id(route): route for use in members for route in use.routes}.values())
        served = [use for use in members if use.served] or members
        self.route = simplest(route for use in served for route in use.routes)
        self.use = next(use for use in served if any(route is self.route for route in use.routes))

    @property
    def coverage(self) -> str:
        return coverage(self.route, self.routes)

    def context(self, primary: Span, *others: Label) -> tuple[Label, ...]:
        labels = {self.route.at: Label(self.route.at, route_title(self.route))}
        if (throttle := self.use.throttle) is not None and not throttle.at.starts_in(self.route.at):
            labels[throttle.at] = Label(throttle.at, "used here")
        labels.update((label.at, label) for label in others)
        labels.pop(primary, None)
        return tuple(labels.values())

    def witness(self, site: Site, play: Callable[[Simulation, Route], object]) -> tuple[Step, ...]:
        """`play` sends the requests, and says whether they showed the fault."""
        route, limiter = self.route, self.use.limiter
        if self.use.throttle is None:
            in_component = isinstance(limiter, HandLimiter) and limiter.in_component
            if in_component or not (self.use.answer.refusals or self.use.answer.null_user or limiter.lost):
                return ()
            stand_in = Throttle(limiter.name, limiter.name, limiter.at, limiter=limiter)
            route = replace(route, throttles=(*route.throttles, stand_in))
        simulation = Simulation(site.counters)
        return simulation.witness if play(simulation, route) else ()


def grouped(pairs: Iterable[tuple[Fault, Use]]) -> dict[Fault, UseGroup]:
    members: dict[Fault, list[Use]] = {}
    for fault, use in pairs:
        members.setdefault(fault, []).append(use)
    return {fault: UseGroup(found) for fault, found in members.items()}


def second_client_is_refused(first: SimulatedClient, note: str) -> Callable[[Simulation, Route], bool]:
    def play(simulation: Simulation, route: Route) -> bool:
        simulation.exhaust(route, first)
        return simulation.send(route, 1, replace(first, number=2), note=note) == 0

    return play


def allowance(limit: Limit) -> str:
    return "allowance" if limit.attempts is None else f"allowance of {size(limit)}"


def size(limit: Limit) -> str:
    """Such as "5 a minute", or "5" where the window is not known."""
    return (
        f"{limit.attempts:,}" if limit.attempts and limit.seconds is None else str(Rate(limit.attempts, limit.seconds))
    )


def strict_limits(site: Site, route: Route) -> Iterator[Limit]:
    """Those for each client that are tighter than the usual 60 a minute, and so make up for a fault in another."""
    for limit in _limits_of(site, route):
        if not is_shared(limit.key) and (limit.attempts is None or limit.attempts < 60 or (limit.seconds or 0) > 60):
            yield limit


def _limits_of(site: Site, route: Route) -> Iterator[Limit]:
    """All that a guest meets on a route."""
    for applied in site.counters.throttles(route, False):
        if named_limiter(site.app, applied.throttle) is None:
            at = applied.throttle.at
            yield from (
                Limit(each.rate.attempts, each.rate.seconds, each.counter.parts, at) for each in applied.allowances
            )
    named = (named_limiter(site.app, throttle) for throttle in (*site.app.global_throttles, *route.throttles))
    for limiter in filter(None, (*named, *route.hand_limiters)):
        yield from (limit for outcome in limiter.guest.outcomes for limit in outcome)
