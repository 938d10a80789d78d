"""What one throttle does to one kind of client: which counters it spends, and up to what limit."""

from collections import Counter

from msgspec import Struct
from msgspec.structs import replace

from auditor.analysis.rates import Rate
from auditor.model.application import Application
from auditor.model.keys import Key, KeyPart, Limit, Part, plain_key
from auditor.model.limiters import Limiter
from auditor.model.parameters import Misreading, ThrottleParameters, read_parameters, split_parameters
from auditor.model.release import Feature, Release
from auditor.model.routes import Override, Route, Throttle
from auditor.wording import route_title

_AS_PARENT = Override()


class CounterKey(Struct, frozen=True):
    """Allowances with equal keys spend one count for each client. A route or domain part is named after its value."""

    redis: bool
    limiter: str | None  # None for plain throttles
    prefix: str
    parts: Key


class Allowance(Struct, frozen=True):
    counter: CounterKey
    rate: Rate
    selective: bool = False  # charged after the response, and only if after() says so


class AppliedThrottle(Struct, frozen=True, eq=False):
    """`outcomes` has the allowances for each way through a limiter's callback, and one way for a plain throttle.

    With no outcomes, the throttle crashes or we cannot tell what it does.
    """

    throttle: Throttle
    outcomes: tuple[tuple[Allowance, ...], ...] = ()
    crashes: bool = False
    misreading: Misreading | None = None
    checked_before_crash: tuple[Allowance, ...] = ()  # if one of these is used up, the answer is 429 and not 500

    @property
    def allowances(self) -> tuple[Allowance, ...]:
        """The outcome that lets the fewest requests through at once."""
        return self.outcomes[0] if self.outcomes else ()

    @property
    def known(self) -> bool:
        """Whether the simulator can tell what happens to a request here."""
        if not self.outcomes:
            return self.crashes
        return all(each.rate.attempts is not None and each.rate.seconds is not None for each in self.allowances)


def apply_throttle(
    app: Application, throttle: Throttle, route: Route, has_user: bool, is_global: bool = False
) -> AppliedThrottle:
    if is_global and "\\" not in throttle.middleware:
        return AppliedThrottle(throttle, crashes=True, misreading=Misreading.GLOBAL_ALIAS)
    override = throttle.override or _AS_PARENT
    if not throttle.readable or override.unreadable:
        return AppliedThrottle(throttle)
    if override.idle:
        return AppliedThrottle(throttle, ((),))
    if limiter := named_limiter(app, throttle):
        return _apply_limiter(app.release, throttle, route, limiter, has_user)

    reading = read_parameters(throttle.parameters, throttle.bare, app.release, has_user, app.limiters)
    if has_user and override.user_attempts is not None:
        override = replace(override, attempts=override.user_attempts)
    reading = _overridden(reading, override)
    if reading.misreading is Misreading.UNDEFINED_LIMITER and not app.all_limiters_known:
        return AppliedThrottle(throttle)
    key = override.user_key if has_user else override.guest_key
    if key is None:
        key = plain_key(app.release, has_user)
        if is_global and any(part.kind in (Part.DOMAIN, Part.ROUTE) for part in key):
            return AppliedThrottle(throttle, crashes=True, misreading=reading.misreading or Misreading.NO_ROUTE)
    elif _has_unknown(key):
        # Nothing says that another route or declaration arrives at the same key.
        key = (*key, KeyPart(Part.ROUTE), KeyPart(Part.UNKNOWN, f"{throttle.middleware}:{throttle.parameters}"))
    prefix = "" if override.drops_prefix else reading.prefix
    counter = CounterKey(throttle.redis, None, prefix, _on_route(key, route))
    allowance = Allowance(counter, Rate(reading.attempts, reading.seconds))
    if reading.crashes:
        at_once = throttle.redis or app.release.newest_has(Feature.WINDOW_READ_BEFORE_CHECK)
        return AppliedThrottle(throttle, (), True, reading.misreading, () if at_once else (allowance,))
    return AppliedThrottle(throttle, ((allowance,),), misreading=reading.misreading)


def _overridden(reading: ThrottleParameters, override: Override) -> ThrottleParameters:
    """A parameter that a subclass replaces cannot be misread."""
    attempts = reading.attempts if override.attempts is None else override.attempts
    seconds = reading.seconds if override.seconds is None else override.seconds
    of_window = reading.misreading in (Misreading.WINDOW_EMPTY, Misreading.WINDOW_NOT_A_NUMBER)
    if (override.seconds if of_window else override.attempts) is None:
        return replace(reading, attempts=attempts, seconds=seconds)
    return ThrottleParameters(attempts, seconds, reading.prefix)


def limit_and_window(throttle: Throttle) -> tuple[str, str]:
    """As written. What is left out is spelt as the class fills it in, since a subclass may have its own defaults."""
    given, own = [] if throttle.bare else throttle.parameters.split(","), throttle.override or _AS_PARENT
    limit, window, _ = split_parameters(throttle.parameters, throttle.bare)
    if not given and own.attempts is not None:
        limit = str(own.attempts)
    if len(given) < 2 and own.seconds is not None:
        window = f"{own.seconds / 60:g}"
    return limit, window


def named_limiter(app: Application, throttle: Throttle) -> Limiter | None:
    """The limiter that a throttle runs. Laravel looks a name up only when it is the sole parameter."""
    if throttle.bare or not throttle.readable or "," in throttle.parameters:
        return None
    return throttle.limiter or app.limiters.get(throttle.parameters)


def _apply_limiter(
    release: Release, throttle: Throttle, route: Route, limiter: Limiter, has_user: bool
) -> AppliedThrottle:
    answer = limiter.user if has_user else limiter.guest
    outcomes = [
        tuple(
            Allowance(
                CounterKey(throttle.redis, limiter.name, "", _on_route(key, route)),
                Rate(limit.attempts, limit.seconds),
                limit.counts_selectively,
            )
            for limit, key in zip(limits, _keys_in_force(release, limits), strict=True)
        )
        for limits in answer.outcomes
    ]
    outcomes.sort(key=_smallest_limit)
    return AppliedThrottle(throttle, tuple(outcomes), crashes=not outcomes and answer.null_user is not None)


def _smallest_limit(allowances: tuple[Allowance, ...]) -> float:
    return min((each.rate.attempts or 0 for each in allowances), default=float("inf"))


def _keys_in_force(release: Release, limits: tuple[Limit, ...]) -> list[Key]:
    """Newer releases rewrite the keys that occur twice in one list."""
    keys = [
        (*limit.key, KeyPart(Part.UNKNOWN, str(place))) if _has_unknown(limit.key) else limit.key
        for place, limit in enumerate(limits)
    ]
    occurrences = Counter(keys)
    if len(occurrences) == len(keys) or release.newest_has(Feature.EQUAL_KEYS_COLLIDE):
        return keys
    pools = release.newest_has(Feature.EQUAL_KEYS_POOL_CLIENTS)
    return [
        (*(() if pools else key), KeyPart(Part.CONSTANT, f"attempts:{limit.attempts}:decay:{limit.seconds}"))
        if occurrences[key] > 1
        else key
        for limit, key in zip(limits, keys, strict=True)
    ]


def _has_unknown(key: Key) -> bool:
    return any(part.kind is Part.UNKNOWN for part in key)


def _on_route(key: Key, route: Route) -> Key:
    return tuple(_part_on_route(part, route) for part in key)


def _part_on_route(part: KeyPart, route: Route) -> KeyPart:
    if part.kind is Part.DOMAIN:
        return KeyPart(Part.DOMAIN, route.domain or "")
    if part.kind is Part.ROUTE:
        return KeyPart(Part.ROUTE, route_title(route))
    return part
