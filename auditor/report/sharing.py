"""Routes and counters in the words and shapes that people read."""

from collections.abc import Iterable
from itertools import islice

from msgspec import Struct

from auditor.analysis.counters import Counter, Counters
from auditor.analysis.rates import Rate
from auditor.model.routes import Route
from auditor.wording import listed, route_title


class Tier(Struct, frozen=True):
    """The routes of a counter that declare one limit."""

    rate: Rate
    examples: list[str]
    more: int


def tiers(counter: Counter, examples: int) -> list[Tier]:
    """Tightest first."""
    routes: dict[Rate, dict[int, Route]] = {}
    for member in counter.members:
        routes.setdefault(member.rate, {}).update((id(route), route) for route in member.routes)
    return [
        Tier(
            rate,
            [route_title(route, all_methods=True) for route in islice(routes[rate].values(), examples)],
            max(len(routes[rate]) - examples, 0),
        )
        for rate in sorted(routes, key=lambda rate: (rate.attempts is None, rate.attempts or 0, -(rate.seconds or 0)))
    ]


def provenance(route: Route) -> list[str]:
    """Nothing for a route that the app itself always registers."""
    origin = [] if route.origin == "app" else [f"from {route.origin}"]
    origin += ["for development only"] * route.development_only
    return [*origin, "registered only under a condition"] if route.conditional else origin


def guards(names: tuple[str, ...]) -> str:
    return f"the guard{'s' * (len(names) > 1)} {listed(names)}" if names else "a guard that we cannot name"


def counter_ceiling(counter: Counter) -> str:
    return "unknown" if counter.ceiling is None else f"{counter.ceiling:,}"


def is_limited(route: Route, counters: Counters) -> bool:
    return bool(route.throttles or route.hand_limiters or counters.app.global_throttles)


def spent_by(routes: Iterable[Route], counters: Counters) -> list[Counter]:
    """In the order in which the routes meet them."""
    return list(dict.fromkeys(each for route in routes for quota in counters.quotas(route) for each in quota.counters))
