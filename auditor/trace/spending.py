"""The limits that one route runs, and the other routes that spend their counters."""

from collections.abc import Iterable, Iterator
from math import inf

from msgspec import Struct
from msgspec.structs import replace

from auditor.analysis.applied_throttles import Allowance, AppliedThrottle, named_limiter
from auditor.analysis.counters import Counter, Counters, Declaration, audiences, declaration
from auditor.analysis.rates import Rate
from auditor.model.effects import Backend, HandLimiter
from auditor.model.keys import Key, Limit, Part
from auditor.model.routes import Route
from auditor.source.span import Span
from auditor.wording import class_basename


class Spender(Struct, frozen=True):
    """Another route on a counter, with the limit that it declares there."""

    route: Route
    rate: Rate
    at: Span  # of that throttle
    cost: int = 1  # how much one request adds to the count


class Count(Struct, frozen=True):
    """One allowance. `signed_in` is None if all whom the route serves get it."""

    signed_in: bool | None
    rate: Rate
    key: Key
    counter: Counter | None = None  # a hand-written limiter has none
    others: tuple[Spender, ...] = ()  # the most generous first
    sometimes: bool = False  # the limiter gives it to some requests only
    selective: bool = False  # only some responses count
    fewest: int | None = None  # how far the limit can fall


class Brake(Struct, frozen=True):
    """A throttle or a hand-written limiter."""

    label: str
    at: Span
    defined_at: Span | None  # its named limiter
    backend: Backend | None  # None if it is not known
    counts: tuple[Count, ...]
    hand_written: bool = False
    in_component: bool = False  # a Livewire method of the page counts, and not the request for the page
    conditional: bool = False
    crashes_for: tuple[bool, ...] = ()  # values of `signed_in`, as below
    unknown_for: tuple[bool, ...] = ()
    unlimited_for: tuple[bool, ...] = ()  # some of their requests, or all


def brakes(route: Route, counters: Counters) -> tuple[Brake, ...]:
    """The throttles, outermost first, then the hand-written limiters."""
    met: dict[int, dict[bool, AppliedThrottle]] = {}
    throttles = (*counters.app.global_throttles, *route.throttles)
    for signed_in in audiences(route):
        for applied in counters.throttles(route, signed_in):
            met.setdefault(throttles.index(applied.throttle), {})[signed_in] = applied
    throttling = (_throttle(met[place], route, counters) for place in sorted(met))
    return (*throttling, *(_by_hand(limiter, route, counters.app.routes) for limiter in route.hand_limiters))


def _throttle(met: dict[bool, AppliedThrottle], route: Route, counters: Counters) -> Brake:
    def count(signed_in: bool, applied: AppliedThrottle, allowance: Allowance) -> Count:
        key, counter = allowance.counter, counters.counter(allowance.counter)
        sometimes = not all(allowance in outcome for outcome in applied.outcomes)
        spenders = _most_generous_first(_spenders(counter), route)
        return Count(signed_in, allowance.rate, key.parts, counter, spenders, sometimes, allowance.selective)

    throttle = next(iter(met.values())).throttle
    limiter = named_limiter(counters.app, throttle)
    counts = (
        count(signed_in, applied, allowance)
        for signed_in, applied in met.items()
        for allowance in dict.fromkeys(each for outcome in applied.outcomes for each in outcome)
    )
    return Brake(
        label=class_basename(throttle.middleware) + ("" if throttle.bare else f":{throttle.parameters}"),
        at=throttle.at,
        defined_at=limiter.at if limiter else None,
        backend=Backend.REDIS if throttle.redis else Backend.RATE_LIMITER,
        counts=_merged(counts, audiences(route)),
        conditional=throttle.conditional,
        crashes_for=tuple(kind for kind, applied in met.items() if applied.crashes),
        unknown_for=tuple(kind for kind, applied in met.items() if not (applied.outcomes or applied.crashes)),
        unlimited_for=tuple(kind for kind, applied in met.items() if () in applied.outcomes),
    )


def _spenders(counter: Counter) -> Iterator[Spender]:
    """A throttle counts with the most that it may allow, and of several on one route the tightest decides.

    Routes with a throttle of their own come before those of a large group.
    """
    met: dict[int, dict[Declaration, Spender]] = {}
    for member in sorted(counter.members, key=lambda member: len(member.routes)):
        for route in member.routes:
            spender, known = Spender(route, member.rate, member.throttle.at), met.setdefault(id(route), {})
            written = declaration(member.throttle)
            known[written] = min(known.get(written, spender), spender, key=_tightness)
    return (replace(max(each.values(), key=_tightness), cost=len(each)) for each in met.values())


def _by_hand(limiter: HandLimiter, route: Route, routes: Iterable[Route]) -> Brake:
    """Routes share a count if the same line counts under the same key, and all of that key is known."""
    spenders: dict[tuple[Span, Key], list[Spender]] = {}
    for other in routes:
        for each in other.hand_limiters:
            for _, limit in _hand_limits(each, other):
                spender = Spender(other, Rate(limit.attempts, limit.seconds), each.at)
                spenders.setdefault((limit.at, limit.key), []).append(spender)

    def count(signed_in: bool, limit: Limit) -> Count:
        is_own = any(part.kind in (Part.ROUTE, Part.UNKNOWN) for part in limit.key)
        others = () if is_own else _most_generous_first(spenders.get((limit.at, limit.key), ()), route)
        return Count(signed_in, Rate(limit.attempts, limit.seconds), limit.key, others=others, fewest=limit.fewest)

    counts = _merged((count(*pair) for pair in _hand_limits(limiter, route)), audiences(route))
    return Brake(
        label=class_basename(limiter.name),
        at=limiter.at,
        defined_at=None,
        backend=limiter.tallies[0].backend if limiter.tallies else None,
        counts=counts or tuple(Count(None, Rate(None, None), tally.key) for tally in limiter.tallies),
        hand_written=True,
        in_component=limiter.in_component,
        conditional=limiter.conditional,
        unknown_for=() if counts or limiter.tallies else audiences(route),
    )


def _hand_limits(limiter: HandLimiter, route: Route) -> Iterator[tuple[bool, Limit]]:
    for signed_in in audiences(route):
        answer = limiter.user if signed_in or not limiter.guests else limiter.guest
        yield from ((signed_in, limit) for outcome in answer.outcomes for limit in outcome)


def _merged(counts: Iterable[Count], kinds: tuple[bool, ...]) -> tuple[Count, ...]:
    alike: dict[object, list[Count]] = {}
    for count in counts:
        alike.setdefault((count.rate, count.key, count.counter, count.sometimes), []).append(count)
    return tuple(
        replace(same[0], signed_in=None) if {each.signed_in for each in same} == set(kinds) else same[0]
        for same in alike.values()
    )


def _most_generous_first(spenders: Iterable[Spender], own: Route) -> tuple[Spender, ...]:
    """Each route once. Within one limit, the app's own routes come first."""
    first: dict[int, Spender] = {}
    for spender in sorted(spenders, key=lambda each: (_tightness(each), each.route.origin != "app")):
        if spender.route is not own:
            first.setdefault(id(spender.route), spender)
    return tuple(first.values())


def _tightness(spender: Spender) -> tuple[float, float]:
    """A limit that is not known may be the highest."""
    rate = spender.rate
    return -(inf if rate.attempts is None else rate.attempts), rate.seconds or inf
