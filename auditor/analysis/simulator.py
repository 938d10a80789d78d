"""Laravel's throttle middleware and the store behind it, run on paper."""

from collections.abc import Sequence

from msgspec import Struct

from auditor.analysis.applied_throttles import Allowance, AppliedThrottle, CounterKey
from auditor.analysis.stores import VOLATILE_DRIVERS
from auditor.model.keys import SAME_FOR_ALL, KeyPart, Part
from auditor.model.release import Feature, Release

_StoredKey = tuple[object, ...]


class SimulatedClient(Struct, frozen=True):
    """Who sends a request. Clients with different numbers differ in every part of a key that can differ."""

    number: int = 1
    signed_in: bool = False
    fixed: tuple[tuple[Part, str], ...] = ()  # parts with a given value, such as a proxy's address in place of its own
    changing: tuple[Part, ...] = ()  # parts that are new on every request, such as a forged address
    node: int = 1  # replicas with different numbers have a cache store each


class SimulatedResponse(Struct, frozen=True):
    """A status, and the X-RateLimit-Limit, X-RateLimit-Remaining and Retry-After headers."""

    status: int
    limit: int | None = None
    remaining: int | None = None
    retry_after: int | None = None


class BurstResult(Struct, frozen=True):
    statuses: tuple[tuple[int, int], ...]  # runs of (status, how many)
    last: SimulatedResponse


class _Window(Struct):
    ends: int
    count: int = 0
    locked: bool = False


class _Charge(Struct):
    """One allowance as one request meets it."""

    key: _StoredKey
    limit: int
    seconds: int
    redis: bool
    selective: bool
    lasting: bool  # False when no later request can find what this one counts


class _Trace(Struct):
    """What one request did, from which follows how many more will do just the same."""

    hits: dict[_StoredKey, int] = {}
    margins: list[tuple[_StoredKey, int]] = []  # for each check passed, how far the count was below the limit
    repeatable: bool = True


class Simulator:
    """Takes throttles that are all `known`. Where `release` is a range, it behaves as the newest release in it."""

    def __init__(self, release: Release, driver: str | None = None) -> None:
        self.now = 0
        self._driver = driver
        self._windows: dict[_StoredKey, _Window] = {}
        self._checks_first = release.newest_has(Feature.CHECKS_LIMITS_BEFORE_CHARGING)
        self._redis_counts_refused = release.newest_has(Feature.REDIS_COUNTS_REFUSED)
        self._locks_out = release.newest_has(Feature.REFUSAL_STARTS_LOCKOUT)
        self._remaining_stops_at_zero = release.newest_has(Feature.REMAINING_STOPS_AT_ZERO)

    def send(
        self,
        throttles: Sequence[AppliedThrottle],
        client: SimulatedClient,
        count: int,
        selected: bool = True,
        until_refused: bool = False,
    ) -> BurstResult:
        """Send at least one request, all in the same second. `selected` is what a limit's after() answers.

        The cost grows with the number of changes in what happens, and not with `count`.
        """
        stack = [
            (
                [self._charge(each, client) for each in applied.allowances or applied.checked_before_crash],
                applied.crashes,
            )
            for applied in throttles
        ]
        runs: list[tuple[int, int]] = []
        while True:
            trace = _Trace()
            response = self._request(stack, selected, trace)
            done = count <= 1 or (until_refused and response.status != 200)
            # The last request is always made in full, for its headers.
            repeats = 0 if done else self._repeat(trace, count - 2)
            earlier = runs.pop()[1] if runs and runs[-1][0] == response.status else 0
            runs.append((response.status, earlier + 1 + repeats))
            if done:
                return BurstResult(tuple(runs), response)
            count -= 1 + repeats

    def _repeat(self, trace: _Trace, at_most: int) -> int:
        if not trace.repeatable:
            return 0
        for key, margin in trace.margins:
            if key in trace.hits:
                at_most = min(at_most, (margin - 1) // trace.hits[key])
        for key, hits in trace.hits.items():
            self._windows[key].count += hits * at_most
        return at_most

    def _charge(self, allowance: Allowance, client: SimulatedClient) -> _Charge:
        counter, rate = allowance.counter, allowance.rate
        redis = counter.redis
        kept = redis or self._driver not in VOLATILE_DRIVERS
        return _Charge(
            key=_stored_key(counter, client),
            limit=rate.attempts or 0,
            seconds=(rate.seconds or 0) if redis or self._driver != "null" else 0,
            redis=redis,
            selective=allowance.selective and not (redis and self._redis_counts_refused),
            lasting=kept and not any(part.kind in client.changing for part in counter.parts),
        )

    def _request(self, stack: list[tuple[list[_Charge], bool]], selected: bool, trace: _Trace) -> SimulatedResponse:
        response = SimulatedResponse(200)
        passed: list[tuple[list[_Charge], dict[_StoredKey, int]]] = []
        for charges, crashes in stack:
            left: dict[_StoredKey, int] = {}
            if stopped := self._crash(charges, trace) if crashes else self._enter(charges, left, trace):
                response = stopped
                break
            passed.append((charges, left))
        for charges, left in reversed(passed):
            for charge in charges:
                if charge.selective and selected:
                    left[charge.key] = self._hit(charge, trace)
                remaining = left[charge.key] if charge.redis and charge.key in left else self._remaining(charge)
                if response.remaining is None or remaining < response.remaining:
                    response = SimulatedResponse(response.status, charge.limit, remaining, response.retry_after)
        for charges, _ in stack:
            for charge in charges:
                if not charge.lasting:
                    self._windows.pop(charge.key, None)
        return response

    def _enter(self, charges: list[_Charge], left: dict[_StoredKey, int], trace: _Trace) -> SimulatedResponse | None:
        """Check and charge one throttle's limits; a response is its refusal."""
        put_off = []
        for charge in charges:
            if window := self._exhausted(charge, trace):
                return self._refuse(charge, window, trace)
            if charge.selective:
                continue
            if self._checks_first and not charge.redis:
                put_off.append(charge)
            else:
                left[charge.key] = self._hit(charge, trace)
        for charge in put_off:
            self._hit(charge, trace)
        return None

    def _crash(self, checked_first: list[_Charge], trace: _Trace) -> SimulatedResponse:
        for charge in checked_first:
            if window := self._exhausted(charge, trace):
                return self._refuse(charge, window, trace)
        return SimulatedResponse(500)

    def _exhausted(self, charge: _Charge, trace: _Trace) -> _Window | None:
        window = self._open_window(charge)
        if window is None:
            return None
        if window.locked or window.count >= charge.limit:
            return window
        trace.margins.append((charge.key, charge.limit - window.count))
        return None

    def _refuse(self, charge: _Charge, window: _Window, trace: _Trace) -> SimulatedResponse:
        if charge.redis and self._redis_counts_refused:
            self._hit(charge, trace)
        elif self._locks_out and not window.locked:
            window.locked, window.ends, trace.repeatable = True, self.now + charge.seconds, False
        return SimulatedResponse(429, charge.limit, 0, window.ends - self.now)

    def _hit(self, charge: _Charge, trace: _Trace) -> int:
        """Count one request, and tell how many Redis would say are left. The first hit fixes the window."""
        window = self._open_window(charge)
        if window is None:
            if charge.seconds <= 0:
                return max(0, charge.limit - 1)
            window = self._windows[charge.key] = _Window(self.now + charge.seconds)
            trace.repeatable = trace.repeatable and not charge.lasting
        window.count += 1
        if charge.lasting:
            trace.hits[charge.key] = trace.hits.get(charge.key, 0) + 1
        return max(0, charge.limit - window.count)

    def _remaining(self, charge: _Charge) -> int:
        window = self._open_window(charge)
        remaining = charge.limit - (window.count if window else 0)
        return max(0, remaining) if self._remaining_stops_at_zero else remaining

    def _open_window(self, charge: _Charge) -> _Window | None:
        window = self._windows.get(charge.key)
        return window if window is not None and self.now < window.ends else None


def _stored_key(counter: CounterKey, client: SimulatedClient) -> _StoredKey:
    """A limiter's name and key are joined with nothing between them, so `api` and 12 meet `api1` and 2."""
    text = "".join(_value(part, client) for part in counter.parts)
    store = None if counter.redis else client.node
    return (store, counter.prefix, text) if counter.limiter is None else (store, counter.limiter + text)


def _value(part: KeyPart, client: SimulatedClient) -> str:
    if part.kind is Part.CONSTANT:
        return part.name
    if part.kind in SAME_FOR_ALL:
        return f"<{part.name}>"
    if part.kind in client.changing:
        return f"<new {part.kind.name} {part.name}>"
    return dict(client.fixed).get(part.kind, f"<{part.kind.name} {part.name} {client.number}>")
