"""What the rules about names that lead nowhere share."""

import re
from collections.abc import Container, Iterable, Sequence

from auditor.analysis.witnesses import simplest
from auditor.findings.finding import Label
from auditor.model.routes import Route
from auditor.model.wiring import Dangling
from auditor.model.witness import Step
from auditor.source.span import Span
from auditor.wording import class_basename, route_title

from ..counters._declarations import coverage

_MAX_LABELS = 5
_MAX_COMPARED = 200
_KIND = r"(?<=.)(?:Controller|Middleware)s?$"  # an ending that makes any two names look alike
# These let a first GET through. Any other could answer it before the fault shows.
_PASSING = frozenset(
    {"AddQueuedCookiesToResponse", "EncryptCookies", "PreventRequestForgery", "ShareErrorsFromSession", "StartSession"}
    | {"SubstituteBindings", "ValidateCsrfToken", "VerifyCsrfToken"}
)


def affected(routes: Sequence[Route]) -> str:
    return coverage(routes[0], routes) if routes else "every request"


def route_labels(routes: Iterable[Route], primary: Span) -> tuple[Label, ...]:
    others = [route for route in routes if route.at != primary]
    labels = {route.at: Label(route.at, route_title(route, all_methods=True)) for route in reversed(others)}
    return tuple(reversed(labels.values()))[:_MAX_LABELS]


def nearest(name: str, known: Sequence[str], likeness: float = 0.7) -> str | None:
    """The name that a misspelt one most resembles, if any does."""
    from difflib import get_close_matches

    by_lower = {each.lower(): each for each in known[:_MAX_COMPARED]}
    close = get_close_matches(name.lower()[:100], by_lower, n=1, cutoff=likeness)
    return by_lower[close[0]] if close else None


def is_slip(written: str, known: str) -> bool:
    """Whether a name differs from another by one letter, or by its case and separators alone.

    Packages do name aliases so that they differ by a digit, a plural or, if they are short, by any letter.
    """
    written, known = (re.sub(r"[._-]", "", name.lower()) for name in (written, known))
    start = _shared(written, known)
    end = _shared(written[start:][::-1], known[start:][::-1])
    one, other = (name[start : len(name) - end] for name in (written, known))
    if one == other[::-1] and len(one) <= 2:
        return True
    is_plural = not end and one + other == "s" and known not in ("auth", "guest", "throttle")
    return len(known) > 3 and max(len(one), len(other)) == 1 and (one + other).isalpha() and not is_plural


def _shared(one: str, other: str) -> int:
    """How many letters two words start with alike."""
    differing = (index for index, pair in enumerate(zip(one, other, strict=False)) if pair[0] != pair[1])
    return next(differing, min(len(one), len(other)))


def is_routine(middleware: str) -> bool:
    return class_basename(middleware) in _PASSING


def correction(written: str, meant: str | None) -> str:
    """The end of a piece of advice."""
    if meant and meant != written and "\\" in written and meant.lower() == written.lower():
        return f": did you mean {meant}? A server tells a file's capitals from small letters."
    return f": did you mean {meant}?" if meant else "."


def class_advice(missing: Dangling, remedy: str, used: Container[str] = ()) -> str:
    """For a class that is not there. One that was renamed is likely to be near by, and not among those `used`."""
    namespace, _, short = missing.name.rpartition("\\")
    if missing.misnamed:
        file, declared = missing.misnamed
        if declared != missing.name:
            return f"{file} declares {declared}. Correct its namespace or its class name."
        if not file.lower().endswith(f"/{short.lower()}.php"):
            return f"{file} declares it. Rename that file to {short}.php."
        return f"{file} declares it. Give that path the capitals of the class's name, which a server tells apart."
    by_stem = {re.sub(_KIND, "", name): name for name in missing.known}
    close = by_stem.get(nearest(re.sub(_KIND, "", short), list(by_stem)) or "")
    namesake = missing.meant if missing.meant != missing.name else None
    is_miscased = namesake is not None and namesake.lower() == missing.name.lower()
    is_renamed = close is not None and f"{namespace}\\{close}" not in used and (namesake or "") in used
    meant = close if is_renamed and not is_miscased else namesake or close
    if missing.unfit and not meant:
        return f"Write the action, or delete the route. {missing.unfit} does not have it either."
    return remedy + correction(missing.name, meant)


def request_to(routes: Iterable[Route], status: int, *, besides: str = "", note: str = "") -> tuple[Step, ...]:
    """One GET, if a route takes it with no middleware in the way `besides` the one named."""

    def is_plain(route: Route) -> bool:
        passes = all(name.partition(":")[0] == besides or is_routine(name) for name in route.middleware)
        return passes and "GET" in route.methods and "{" not in f"{route.domain}{route.uri}" and not route.conditional

    if not (plain := list(filter(is_plain, routes))):
        return ()
    route = simplest(plain)
    return (Step("GET", route.uri, 1, ((status, 1),), route.domain, note=note),)
