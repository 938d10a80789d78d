"""The words that rules and reports share: numbers, lists, routes and the facts of the model."""

from collections.abc import Iterable

from auditor.model.effects import Backend
from auditor.model.environment import Replicas
from auditor.model.keys import CountedBy, Part
from auditor.model.release import Release
from auditor.model.routes import Route
from auditor.model.way_in import Handling

# Each unit's length in seconds, its name and its abbreviation.
_UNITS = ((86400, "day", "day"), (3600, "hour", "h"), (60, "minute", "min"), (1, "second", "s"))
_SHORT_PARTS = {Part.ADDRESS: "address", Part.UNKNOWN: "an unknown value"}

# What a proxy does with a header, as in "nginx appends to X-Forwarded-For".
HANDLING = {
    Handling.APPEND: "appends to",
    Handling.PREPEND: "prepends to",
    Handling.REPLACE: "replaces",
    Handling.REMOVE: "removes",
    Handling.PASS: "passes on",
    Handling.UNKNOWN: "may pass on",
}
PARTS = {
    Part.CONSTANT: "constant",
    Part.ADDRESS: "client address",
    Part.PEER: "peer address",
    Part.USER: "user",
    Part.SESSION: "session value",
    Part.TENANT: "tenant",
    Part.ROUTE: "route",
    Part.DOMAIN: "route's domain",
    Part.ROUTE_PARAMETER: "route parameter",
    Part.INPUT: "request input",
    Part.HEADER: "request header",
    Part.COOKIE: "cookie",
    Part.TIME: "time",
    Part.UNKNOWN: "unknown",
}
BACKENDS = {
    Backend.REDIS: "Redis",
    Backend.CACHE: "the cache",
    Backend.RATE_LIMITER: "Laravel's rate limiter",
    Backend.REDIS_LIMITER: "Laravel's Redis limiter",
}
# By whether they are signed in.
CLIENTS = {False: "guests", True: "signed-in users", None: "everyone"}


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def times(count: int) -> str:
    return "twice" if count == 2 else f"{count} times"


def listed(items: Iterable[str], conjunction: str = "and") -> str:
    """Such as "a, b and c"."""
    words = list(items)
    if len(words) < 2:
        return "".join(words)
    return f"{', '.join(words[:-1])} {conjunction} {words[-1]}"


def capitalised(text: str) -> str:
    """Unlike str.capitalize, this leaves the other letters alone."""
    return text[:1].upper() + text[1:]


def duration(seconds: int) -> str:
    """Such as "a minute", "an hour" or "90 seconds"."""
    count, unit, _ = _in_units(seconds)
    if count != 1:
        return plural(count, unit)
    return "an hour" if seconds == 3600 else f"a {unit}"


def rate(attempts: int | None, seconds: int | None) -> str:
    """Such as "60 a minute" or "5 every 10 minutes"."""
    count = "an unknown number" if attempts is None else f"{attempts:,}"
    if seconds is None:
        return f"{count} per unknown window"
    is_one_unit = _in_units(seconds)[0] == 1
    return f"{count} {duration(seconds)}" if is_one_unit else f"{count} every {duration(seconds)}"


def short_rate(attempts: int | None, seconds: int | None) -> str:
    """Such as "60/min" or "5/10min"."""
    window = "?"
    if seconds is not None:
        count, _, unit = _in_units(seconds)
        window = unit if count == 1 else f"{count}{unit}"
    return f"{'?' if attempts is None else attempts}/{window}"


def _in_units(seconds: int) -> tuple[int, str, str]:
    """A count of the largest unit that divides the time, and that unit's names."""
    if seconds <= 0:
        return 0, *_UNITS[-1][1:]
    size, name, abbreviation = next(unit for unit in _UNITS if seconds % unit[0] == 0)
    return seconds // size, name, abbreviation


def full_path(domain: str | None, uri: str) -> str:
    """Such as "/login" or "api.example.com/users"."""
    return f"{domain or ''}/{uri.lstrip('/')}"


def route_path(route: Route) -> str:
    return full_path(route.domain, route.uri)


def route_method(route: Route) -> str:
    return route.methods[0] if route.methods else "GET"


def route_methods(route: Route) -> str:
    shown = [method for method in route.methods if method != "HEAD" or "GET" not in route.methods]
    return "ANY" if len(shown) >= 6 else "|".join(shown)


def route_title(route: Route, all_methods: bool = False) -> str:
    """Such as "POST /login". The form with one method goes into subjects, so fingerprints depend on it."""
    return f"{route_methods(route) if all_methods else route_method(route)} {route_path(route)}"


def class_basename(name: str) -> str:
    return name.rpartition("\\")[2]


def whom(counted_by: CountedBy) -> str:
    """Whom a counter tells apart, such as "user or address"."""
    alternatives = (" and ".join(_SHORT_PARTS.get(part, PARTS[part]) for part in parts) for parts in counted_by)
    return " or ".join(words or "everyone together" for words in alternatives)


def client_key(release: Release) -> str:
    """PHP for the user's id, or else the address. Before Laravel 9 an app may run on PHP 7, which has no `?->`."""
    user = "$request->user()?" if release.lowest >= (9, 0, 0) else "optional($request->user())"
    return f"{user}->id ?: $request->ip()"


def replicas_text(replicas: Replicas) -> str:
    if replicas.on_demand:
        return "the replicas"
    return f"{'up to' if replicas.is_ceiling else 'the'} {replicas.count} replicas"


def unless_set(name: str | None) -> str:
    return f" That holds unless the deployment sets {name}." if name else ""
