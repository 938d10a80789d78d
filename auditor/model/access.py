"""Who can call a route, and what its middleware checks on the way. In each answer, None is "we cannot tell"."""

import re
from enum import Enum, Flag, auto
from fnmatch import fnmatchcase

from msgspec import Struct

from auditor.source.span import Span

READING_METHODS = ("GET", "HEAD", "OPTIONS")  # Laravel asks for no CSRF token with these
PARAMETER = r"\{[^{}]*\}"


class Caller(Enum):
    """Whom a route's middleware lets through to its action."""

    GUEST = "guest"  # and so anyone
    SIGNED_IN = "signed_in"
    UNKNOWN = "unknown"


class Access(Struct, frozen=True):
    """It has no places, so that two commits can be compared by it. Its lists are sorted."""

    # These take runs of the app's middleware. Unless a boot is asked for callers, only routes that a rule needs do.
    caller: Caller = Caller.UNKNOWN
    guards: tuple[str, ...] = ()  # by which a user is signed in, as far as they are known
    abilities: tuple[str, ...] = ()  # middleware that admits only some users, such as "Authorize:update,post"
    signature: bool | None = None
    undecided_by: tuple[str, ...] = ()  # the middleware, or the controller, that leaves the caller unknown
    may_refuse: tuple[str, ...] = ()  # other middleware, or a controller, that may turn a signed-in user away
    user_tests: tuple[str, ...] = ()  # of that, what was seen to stop some users for who they are, as `verified` does
    signed_in_by: str | None = None  # the first middleware that stops every guest
    signed_by: str | None = None  # and the first that needs a signature

    csrf: bool | None = None  # a request that writes needs a token
    session: bool | None = None  # a session is started
    stateful: bool = False  # only for requests from the app's own pages, by middleware that sets the cookie's flags
    only_stateful: bool = False  # nothing else starts one, so a page of another origin has no session
    foreign_session: bool | None = None  # if `stateful`: what `session` and `csrf` are for a page of another origin
    foreign_csrf: bool | None = None
    encrypted_cookies: bool | None = None
    cors: bool = False  # Laravel's CORS middleware runs, and answers as config/cors.php says


class Gap(Enum):
    """Why CSRF is not checked."""

    PATTERN = auto()  # an exemption matches the path
    QUERY = auto()  # an exemption matches the whole URL, which a query string can make fit
    CODE = auto()  # the app's subclass lets the request through
    EXCLUDED = auto()  # withoutMiddleware
    ABSENT = auto()  # a session is started, and the middleware is not there


class Unchecked(Struct, frozen=True):
    """Routes that write and start a session, with no CSRF check for one reason."""

    gap: Gap
    written: str
    at: Span
    routes: tuple[int, ...]  # here and below, places in `Application.routes`


class Attempt(Enum):
    """How an app tries to spare routes the CSRF check."""

    PATTERN = auto()
    EXCLUSION = auto()  # withoutMiddleware
    ONE_OF_TWO = auto()  # withoutMiddleware, where a second CSRF class runs too
    OVERRULED = auto()  # a pattern of one class, where a second class runs too
    REMOVAL = auto()  # from a group
    REPLACEMENT = auto()  # in a group, by a subclass that has exemptions


class IdleExemption(Struct, frozen=True):
    """An attempt that spares no route."""

    attempt: Attempt
    written: str
    at: Span
    routes: tuple[int, ...] = ()  # those that it is written for; a pattern does not say
    running: str | None = None  # the class to name instead, if naming one would do
    is_constant: bool = False  # `at` is exactly the class's name, as `Name::class` or a string


class UndefinedGuard(Struct, frozen=True):
    name: str
    at: Span
    routes: tuple[int, ...]
    is_default: bool = False  # auth.defaults.guard names it
    conditional: bool = False
    defined: tuple[str, ...] = ()  # the guards that there are


class LostRedirect(Struct, frozen=True):
    """A guest who does not ask for JSON is sent to a route name that no route has."""

    name: str
    at: Span  # the app's call of route(), else where the app could say otherwise
    routes: tuple[int, ...]
    is_default: bool  # Laravel makes the call
    despite_json: bool = False  # middleware has made the request ask for JSON


class Door(Enum):
    """What lets people into a dashboard."""

    GATE = auto()
    CALLBACK = auto()  # given to its auth()
    NO_GATE = auto()  # the app defines neither
    MIDDLEWARE = auto()  # the middleware that would ask is not there


class OpenDashboard(Struct, frozen=True):
    """A dashboard that admits every signed-in user, and maybe every guest."""

    title: str
    ability: str
    door: Door
    at: Span
    route: int
    for_guests: bool
    behind_auth: bool  # the app has put middleware before it that needs a user


class Ways(Flag):
    """How one middleware goes about its work, on any route."""

    NONE = 0
    UNREAD = auto()
    TESTS_CALLER = auto()  # it stops some requests and not others, after a look at the user or at credentials
    DENIES = auto()  # with 401 or 403
    ASKS_ROUTE = auto()
    COUNTS = auto()  # it may be a rate limiter
    CSRF = auto()
    ANY_LISTED = auto()  # one of its parameters is enough
    ALL_LISTED = auto()


class Written(Struct, frozen=True):
    """The name of a middleware or a group, without its namespace and with its parameters, and where that stands."""

    label: str
    at: Span
    code: str | None = None  # the file of its class or closure, once it is resolved
    ways: Ways = Ways.NONE


class MiddlewarePlaces(Struct, frozen=True):
    """The lines that decide what one route runs."""

    running: tuple[Written, ...] = ()  # the global middleware, then the route's own, with groups and aliases resolved
    given: tuple[Written, ...] = ()  # to the route and to the groups around it
    excluded: tuple[Written, ...] = ()


class Checks(Struct, frozen=True):
    """What the access to an app's routes rests on, with its places."""

    drivers: dict[str, str] = {}  # of the guards that routes use
    csrf_classes: tuple[str, ...] = ()
    unchecked: tuple[Unchecked, ...] = ()
    idle_exemptions: tuple[IdleExemption, ...] = ()
    undefined_guards: tuple[UndefinedGuard, ...] = ()
    lost_redirects: tuple[LostRedirect, ...] = ()
    open_dashboards: tuple[OpenDashboard, ...] = ()
    unread: tuple[str, ...] = ()  # packages and files that may add such a guard after all
    unread_logins: tuple[str, ...] = ()  # and those that may name such a route
    places: tuple[MiddlewarePlaces, ...] = ()  # for each route, if the boot is asked for callers


def writing(methods: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(method for method in methods if method not in READING_METHODS)


def covers(pattern: str, uri: str) -> bool | None:
    """Whether `$request->is($pattern)` holds for a route's requests. None is "for some of them"."""
    pattern = pattern if pattern == "/" else pattern.strip("/")
    if "{" not in uri:
        return fits(pattern, uri)
    shortest = re.sub(r"(/?\{[^{}]*\?\})+$", "", uri) or "/"
    answers = {fits(pattern, re.sub(PARAMETER, "\0", path)) for path in (uri, shortest)}
    if answers == {True}:
        return True
    return None if True in answers or _may_fit(pattern, uri) else False


def fits(pattern: str, text: str) -> bool:
    """Str::is, in which only `*` is special."""
    if "*" not in pattern:
        return pattern == text
    return fnmatchcase(text, pattern.replace("[", "[[]").replace("?", "[?]"))


def _may_fit(pattern: str, uri: str) -> bool:
    """Whether some values of the parameters could make the path fit. No client sends a brace for one."""
    wanted, segments = pattern.split("/"), uri.split("/")
    if "{" in pattern or len(wanted) > len(segments):
        return False
    ending = wanted[-1].rpartition("*")[2]
    for part, segment in zip(wanted, segments, strict=False):
        start, star, _ = part.partition("*")
        if "{" not in segment and not (segment.startswith(start) if star else segment == part):
            return False
        if star:
            return "{" in segments[-1] or segments[-1].endswith(ending)
    return all(segment.endswith("?}") for segment in segments[len(wanted) :])
