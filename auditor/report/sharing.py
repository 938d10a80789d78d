"""Routes and counters in the words and shapes that people read."""

import collections
from collections.abc import Iterable, Iterator
from itertools import islice

from msgspec import Struct

from auditor.analysis.counters import Counter, Counters
from auditor.analysis.rates import Rate
from auditor.model.access import Caller, writing
from auditor.model.routes import Route
from auditor.wording import listed, route_title, times


class Tier(Struct, frozen=True):
    """The routes of a counter that have one limit. Throttles that stack on a route make one."""

    rate: Rate
    cost: int  # how often each request is counted
    passes: int | None
    examples: list[str]
    more: int

    @property
    def remark(self) -> str:
        return f"counted {times(self.cost)}, so {self.passes:,} get through" if self.cost > 1 else ""


def tiers(counter: Counter, examples: int) -> list[Tier]:
    """Tightest first."""
    routes: dict[tuple[Rate, int, int | None], dict[int, Route]] = {}
    for stack, route in counter.stacks:
        routes.setdefault((stack.rate, stack.cost, stack.passes), {})[id(route)] = route
    stacked = {id(route) for _, route in counter.stacks}
    for member in counter.members:
        for route in (each for each in member.routes if id(each) not in stacked):
            routes.setdefault((member.rate, 1, member.rate.attempts), {})[id(route)] = route
    found = (
        Tier(
            *limit,
            [route_title(route, all_methods=True) for route in islice(alike.values(), examples)],
            max(len(alike) - examples, 0),
        )
        for limit, alike in routes.items()
    )
    return sorted(found, key=lambda tier: (tier.passes is None, tier.passes or 0, -(tier.rate.seconds or 0)))


def provenance(route: Route) -> list[str]:
    """Nothing for a route that the app itself always registers."""
    origin = [] if route.origin == "app" else [f"from {route.origin}"]
    origin += ["for development only"] * route.development_only
    return [*origin, "registered only under a condition"] if route.conditional else origin


def guards(names: tuple[str, ...]) -> str:
    return f"the guard{'s' * (len(names) > 1)} {listed(names)}" if names else "a guard that we cannot name"


def usual_guards(routes: Iterable[Route]) -> tuple[str, ...]:
    counts = collections.Counter(route.access.guards for route in routes if route.access.guards)
    return max(counts, key=counts.__getitem__, default=())


def access_checks(route: Route, usual: tuple[str, ...]) -> Iterator[str]:
    """What sets a route apart from those that take the `usual` guards and check CSRF."""
    access = route.access
    if access.caller is Caller.SIGNED_IN and access.guards != usual:
        yield f"by {guards(access.guards)}"
    if access.undecided_by:
        yield f"caller depends on {listed(access.undecided_by)}"
    if access.abilities:
        yield f"needs {listed(access.abilities)}"
    if access.signature:
        yield "needs a signature"
    if may_skip_csrf(route):
        yield "CSRF check unknown" if access.csrf is None else "no CSRF check"


def may_skip_csrf(route: Route) -> bool:
    """It writes and may have a session, and is not known to ask for a token."""
    return bool(writing(route.methods)) and route.access.session is not False and not route.access.csrf


def counter_ceiling(counter: Counter) -> str:
    return "unknown" if counter.effective_ceiling is None else f"{counter.effective_ceiling:,}"


def is_limited(route: Route, counters: Counters) -> bool:
    return bool(route.throttles or route.hand_limiters or counters.app.global_throttles)


def spent_by(routes: Iterable[Route], counters: Counters) -> list[Counter]:
    """In the order in which the routes meet them."""
    return list(dict.fromkeys(each for route in routes for quota in counters.quotas(route) for each in quota.counters))
