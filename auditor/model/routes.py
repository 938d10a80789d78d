"""Routes and the throttles that they run."""

from enum import Enum, auto

from msgspec import Struct

from auditor.model.access import Access
from auditor.model.effects import HandLimiter
from auditor.model.guesses import Exposure, Target
from auditor.model.keys import Key, VettedPart
from auditor.model.limiters import Limiter, Refusal
from auditor.source.span import Span


class Override(Struct, frozen=True):
    """What a throttle subclass does otherwise than its parent. None is "as the parent does"."""

    guest_key: Key | None = None
    user_key: Key | None = None
    attempts: int | None = None
    unreadable: bool = False  # reported as a blind spot; nothing may be concluded about its counter
    seconds: int | None = None
    idle: bool = False  # it passes every request on without counting it
    user_attempts: int | None = None  # for a known user, in place of `attempts`
    at: Span | None = None  # the method that makes the key
    null_user: Span | None = None  # where it dereferences the user, and so crashes for a guest
    drops_prefix: bool = False  # a third parameter, given or not, would not change its key


class Throttle(Struct, frozen=True):
    """ThrottleRequests or a subclass, at one place in one route's stack."""

    middleware: str  # the class
    parameters: str  # as Laravel receives them: "60,1", "api" or ""
    at: Span  # the declaration to edit
    literal: str | None = None  # the text, when `at` is exactly one quoted PHP string that spells all of it
    origin: tuple[Span, ...] = ()  # env lines and config entries that fed the parameters
    package: str | None = None  # set when a package declares it; `at` is then the nearest line that the user owns
    bare: bool = False  # no colon: `throttle` means 60,1 while `throttle:` names a limiter
    readable: bool = True  # False when the parameters have a hole, which is reported as a blind spot
    redis: bool = False  # counts in Redis itself, apart from the cache store
    guests: bool = True  # a request can get here with no user known
    users: bool = True  # a request can get here with its user known
    conditional: bool = False
    override: Override | None = None
    limiter: Limiter | None = None  # the named limiter's answers on this route, if they depend on the route
    refusals: tuple[Refusal, ...] = ()  # the 429s that a subclass builds in place of Laravel's


class Route(Struct, frozen=True):
    methods: tuple[str, ...]
    domain: str | None
    uri: str  # as Route::uri() gives it
    name: str | None
    at: Span
    middleware: tuple[str, ...] = ()  # all that may run: resolved, in execution order
    throttles: tuple[Throttle, ...] = ()  # outermost first
    action: str = "Closure"
    origin: str = "app"  # "app", "framework" or a package's name
    conditional: bool = False
    guests: bool = True  # guests reach the action
    sure_middleware: tuple[str, ...] = ()  # without what depends on a condition that we cannot decide
    used: bool = True  # False for a package's route that nothing in the app leads to
    hand_limiters: tuple[HandLimiter, ...] = ()  # outermost first
    exposures: tuple[Exposure, ...] = ()  # looked for only where no middleware limits the request
    vetted: tuple[VettedPart, ...] = ()  # inputs in its limiters' keys that other middleware checks or sets
    access: Access = Access()
    development_only: bool = False  # its package is one that `composer install --no-dev` leaves out
    switched_off: bool = False  # a setting makes its action abort; looked for only if it has a throttle of its own

    @property
    def password_check(self) -> Exposure | None:
        return next((each for each in self.exposures if each.target is Target.PASSWORD), None)


class Loss(Enum):
    REGISTRAR = auto()  # a second middleware() on one group
    ROUTE = auto()  # the route is declared again
    PACKAGE_ROUTE = auto()  # the app declares a package's route again, for the same action
    GROUP = auto()  # the middleware group is defined again
    UNATTACHED = auto()  # middleware() with no group or route after it
    TOO_LATE = auto()  # added inside an action
    INHERITED_ATTRIBUTE = auto()  # on a controller's parent, where the release does not look
    ATTRIBUTE_BESIDE_LIST = auto()  # on a controller with getMiddleware() or HasMiddleware, which the release prefers
    NEVER_ATTACHED = auto()  # a named limiter that no route and no job uses


class DroppedThrottle(Struct, frozen=True):
    """A throttle that is written and never runs."""

    written: str
    at: Span
    loss: Loss
    by: Span | None = None  # what replaces it
    route: Route | None = None  # one route that it was meant for, as that route ends up
    doubtful: bool = False  # it is as the skeleton has it, or the route may be limited in another way


class IdleRemoval(Struct, frozen=True):
    """A withoutMiddleware entry that names a throttle and removes nothing from any route."""

    written: str
    at: Span
    route: Route  # one route that it was meant for, preferably one that is still throttled
