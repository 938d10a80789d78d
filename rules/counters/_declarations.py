"""How findings name a written throttle and the routes that it covers."""

from collections.abc import Sequence

from auditor.findings.finding import Label
from auditor.model.routes import Route, Throttle
from auditor.source.span import Span
from auditor.wording import plural, route_title


def written(throttle: Throttle) -> str:
    return "throttle" if throttle.bare else f"throttle:{throttle.parameters}"


def subject(throttle: Throttle, routes: Sequence[Route]) -> str:
    """Holds no value from the environment, and stays the same when a group gains a route."""
    what = throttle.literal or throttle.package or "a throttle"
    named = throttle.package or follows(throttle, routes[0].at)
    return f"{what} on {route_title(routes[0]) if named else 'a group'}"


def follows(throttle: Throttle, at: Span) -> bool:
    """A throttle that is written on a route follows that route's start; a group's comes before it."""
    return throttle.at.file == at.file and throttle.at.start >= at.start


def coverage(example: Route, routes: Sequence[Route]) -> str:
    """For example "GET /a" or "GET /a (with 3 more routes)"."""
    others = len(routes) - 1
    return route_title(example) + (f" (with {plural(others, 'more route')})" if others else "")


def context(throttle: Throttle, route: Route) -> tuple[Label, ...]:
    """The route, and the lines that the parameters come from."""
    labels = {at: Label(at, "the parameters come from here") for at in throttle.origin}
    labels[route.at] = Label(route.at, route_title(route))
    labels.pop(throttle.at, None)
    return tuple(labels.values())
