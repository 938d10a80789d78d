"""Which throttles spend which counter, and what each route's limit therefore really is."""

from collections.abc import Iterator, Sequence
from enum import Enum, auto
from functools import cached_property

from msgspec import Struct
from msgspec.structs import replace

from auditor.analysis.applied_throttles import AppliedThrottle, CounterKey, apply_throttle
from auditor.analysis.rates import Rate
from auditor.analysis.simulator import SimulatedClient, Simulator
from auditor.model.application import Application
from auditor.model.keys import SAME_FOR_ALL, CountedBy, Key, Part
from auditor.model.routes import Route, Throttle
from auditor.source.span import Span
from auditor.wording import whom

ENDLESS = 2**64  # more requests than any limit that PHP can hold

Declaration = tuple[Span, str, str]


def declaration(throttle: Throttle) -> Declaration:
    """What is the same on every route that one written throttle reaches."""
    return throttle.at, throttle.middleware, throttle.parameters


class Member(Struct, frozen=True, eq=False):
    """One declaration that spends a counter, with the routes on which it does."""

    throttle: Throttle
    rate: Rate
    routes: tuple[Route, ...]
    misread: bool  # its parameters do not mean what they seem to, which is a fault of its own


class Stack(Struct, frozen=True):
    """Limits of one route that spend the same counter, so that each request is counted more than once."""

    rate: Rate  # the tightest of them
    cost: int
    passes: int  # on a store that keeps its counts


class Counter(Struct, frozen=True, eq=False):
    """One count for each client. Where the same members count guests by one key and users by another, it has both."""

    id: str  # says what it is in words, such as "plain throttles, by user"; unique in an app
    keys: tuple[CounterKey, ...]
    counted_by: CountedBy
    members: tuple[Member, ...]
    ceiling: int | None  # the smallest limit on it
    route_count: int
    stacks: tuple[tuple[Stack, Route], ...]
    effective_ceiling: int | None  # the fewest requests after which one of its routes answers 429

    @property
    def limiter(self) -> str | None:
        return self.keys[0].limiter


class QuotaVerdict(Enum):
    LIMITED = auto()
    UNLIMITED = auto()
    CRASHES = auto()
    UNKNOWN = auto()


class Quota(Struct, frozen=True):
    """What one kind of client gets from a throttled route."""

    signed_in: bool | None  # None when guests and users get the same
    declared: tuple[Rate, ...]  # outermost first
    verdict: QuotaVerdict
    real: Rate | None  # when LIMITED: the successes from fresh counters, and the wait that follows them
    varies: bool  # a limiter can also give a looser answer than this one
    ceiling: int | None  # the smallest limit on any of its counters
    counters: tuple[Counter, ...]  # their members are who shares it


class Counters:
    """The counters of one boot. Each answer is worked out when it is first asked for."""

    def __init__(self, app: Application) -> None:
        self.app = app
        self._throttles: dict[tuple[int, bool], tuple[Route, tuple[AppliedThrottle, ...]]] = {}
        self._shared_throttles: dict[tuple[Throttle, str | None, bool, bool], AppliedThrottle] = {}
        self._quotas: dict[tuple[tuple[AppliedThrottle, ...], ...], tuple[Quota, ...]] = {}
        self._measured: dict[object, Rate | None] = {}

    def __reduce__(self) -> tuple[type["Counters"], tuple[Application]]:
        """All else follows from the app, and is keyed by identities that a copy does not keep."""
        return Counters, (self.app,)

    def throttles(self, route: Route, signed_in: bool) -> tuple[AppliedThrottle, ...]:
        """The throttles that such a client meets, outermost first, global ones included."""
        if (known := self._throttles.get((id(route), signed_in))) is None:
            throttles = tuple(self._apply_throttles(route, signed_in))
            known = self._throttles[id(route), signed_in] = route, throttles  # holding the route keeps its id taken
        return known[1]

    @cached_property
    def throttled(self) -> tuple[Route, ...]:
        return tuple(route for route in self.app.routes if route.throttles or self.app.global_throttles)

    @cached_property
    def has_accounts(self) -> bool:
        """Whether some route tells users from guests or checks a password, so that anyone can be signed in."""
        return any(route.used and (route.password_check or len(audiences(route)) == 1) for route in self.app.routes)

    def visits(self) -> Iterator[tuple[Route, bool, tuple[AppliedThrottle, ...]]]:
        """Each throttled route with each kind of client that it serves (is it signed in?) and its throttles."""
        for route in self.throttled:
            for signed_in in audiences(route):
                yield route, signed_in, self.throttles(route, signed_in)

    @cached_property
    def all(self) -> tuple[Counter, ...]:
        spenders: dict[CounterKey, dict[tuple[Declaration, Rate], tuple[AppliedThrottle, dict[int, Route]]]] = {}
        stacks: dict[CounterKey, list[tuple[Stack, Route]]] = {}
        for route, signed_in, throttles in self.visits():
            for key, stack in self._stacks(throttles, signed_in):
                stacks.setdefault(key, []).append((stack, route))
            for applied in throttles:
                for allowances in applied.outcomes:
                    for each in allowances:
                        members = spenders.setdefault(each.counter, {})
                        members.setdefault((declaration(applied.throttle), each.rate), (applied, {}))[1][id(route)] = (
                            route
                        )

        alike: dict[object, list[CounterKey]] = {}
        for key, members in spenders.items():
            shape = tuple((member, tuple(routes)) for member, (_, routes) in members.items())
            group = alike.setdefault((key.redis, key.limiter, key.prefix, shape), [])
            if group and not self._are_alternatives(group, key, next(iter(members.values()))[1]):
                group = alike[key] = []
            group.append(key)

        counters: dict[str, Counter] = {}
        for keys in alike.values():
            found = tuple(
                Member(applied.throttle, rate, tuple(routes.values()), applied.misreading is not None)
                for (_, rate), (applied, routes) in spenders[keys[0]].items()
            )
            counted = counted_by([key.parts for key in keys])
            name = _name(keys[0], counted)
            if name in counters:
                name = f"{name} ({len(counters) + 1})"
            limits = [member.rate.attempts for member in found if member.rate.attempts is not None]
            route_count = len({id(route) for member in found for route in member.routes})
            stacked = tuple(each for key in keys for each in stacks.get(key, ()))
            lowest = min(limits, default=None)
            effective = min([*limits, *(stack.passes for stack, _ in stacked)], default=None)
            counters[name] = Counter(name, tuple(keys), counted, found, lowest, route_count, stacked, effective)
        return tuple(counters.values())

    def counter(self, key: CounterKey) -> Counter:
        return self._by_key[key]

    def quotas(self, route: Route) -> tuple[Quota, ...]:
        """One for everyone, or one for guests and one for users if they differ. An unthrottled route has none."""
        kinds = audiences(route)
        ways = tuple(self.throttles(route, signed_in) if signed_in in kinds else () for signed_in in (False, True))
        if (quotas := self._quotas.get(ways)) is None:
            quotas = self._quotas[ways] = self._work_out_quotas(*ways)
        return quotas

    @cached_property
    def _by_key(self) -> dict[CounterKey, Counter]:
        return {key: counter for counter in self.all for key in counter.keys}

    def _apply_throttles(self, route: Route, signed_in: bool) -> Iterator[AppliedThrottle]:
        for place, throttle in enumerate((*self.app.global_throttles, *route.throttles)):
            has_user = signed_in and throttle.users
            if not has_user and not throttle.guests:
                continue
            is_global = place < len(self.app.global_throttles)
            situation = throttle, route.domain, has_user, is_global
            if (applied := self._shared_throttles.get(situation)) is None:
                applied = apply_throttle(self.app, throttle, route, has_user, is_global)
                parts = (part for allowances in applied.outcomes for each in allowances for part in each.counter.parts)
                if all(part.kind is not Part.ROUTE for part in parts):
                    self._shared_throttles[situation] = applied
            yield applied

    def _stacks(self, throttles: tuple[AppliedThrottle, ...], signed_in: bool) -> Iterator[tuple[CounterKey, Stack]]:
        allowances = [each for applied in throttles for each in applied.allowances]
        for key in dict.fromkeys(each.counter for each in allowances) if len(allowances) > 1 else ():
            rates = [each.rate for each in allowances if each.counter == key]
            if len(rates) < 2:
                continue
            spending = tuple(each for each in throttles if any(one.counter == key for one in each.allowances))
            if (case := (signed_in, *(each.allowances for each in spending))) not in self._measured:
                self._measured[case] = measure(self.app, spending, signed_in)[1]
            if (real := self._measured[case]) and real.attempts is not None:
                yield key, Stack(min(rates, key=lambda rate: rate.attempts or 0), len(rates), real.attempts)

    def _are_alternatives(self, group: list[CounterKey], key: CounterKey, routes: dict[int, Route]) -> bool:
        """Whether no request spends both this key and one of the group."""
        route = next(iter(routes.values()))
        for signed_in in audiences(route):
            spent = {each.counter for applied in self.throttles(route, signed_in) for each in applied.allowances}
            if key in spent and not spent.isdisjoint(group):
                return False
        return True

    def _work_out_quotas(
        self, guest: tuple[AppliedThrottle, ...], user: tuple[AppliedThrottle, ...]
    ) -> tuple[Quota, ...]:
        kinds = ((guest, False), (user, True))
        quotas = tuple(self._quota(throttles, signed_in) for throttles, signed_in in kinds if throttles)
        alike = {replace(quota, signed_in=None) for quota in quotas}
        return tuple(alike) if len(alike) < len(quotas) else quotas

    def _quota(self, throttles: tuple[AppliedThrottle, ...], signed_in: bool) -> Quota:
        allowances = [each for applied in throttles for each in applied.allowances]
        counters = tuple(dict.fromkeys(self.counter(each.counter) for each in allowances))
        verdict, real = measure(self.app, throttles, signed_in, self.app.store.driver)
        return Quota(
            signed_in=signed_in,
            declared=tuple(each.rate for each in allowances),
            verdict=verdict,
            real=real,
            varies=any(len(applied.outcomes) > 1 for applied in throttles),
            ceiling=min((counter.ceiling for counter in counters if counter.ceiling is not None), default=None),
            counters=counters,
        )


def audiences(route: Route) -> tuple[bool, ...]:
    """The kinds of client that a route serves, as values of `signed_in`."""
    if not route.guests:
        return (True,)
    guests_only = any("\\RedirectIfAuthenticated" in middleware for middleware in route.middleware)
    return (False,) if guests_only else (False, True)


def measure(
    app: Application, throttles: tuple[AppliedThrottle, ...], signed_in: bool, driver: str | None = None
) -> tuple[QuotaVerdict, Rate | None]:
    """What a client gets who finds every counter fresh and sends until it is refused."""
    if not all(applied.known for applied in throttles):
        return QuotaVerdict.UNKNOWN, None
    burst = Simulator(app.release, driver).send(
        throttles, SimulatedClient(signed_in=signed_in), ENDLESS, until_refused=True
    )
    if burst.last.status != 429:
        return (QuotaVerdict.UNLIMITED if burst.last.status == 200 else QuotaVerdict.CRASHES), None
    return QuotaVerdict.LIMITED, Rate(dict(burst.statuses).get(200, 0), burst.last.retry_after)


def counted_by(keys: Sequence[Key]) -> CountedBy:
    """A user's key follows a guest's in `keys`, and comes first here."""
    telling = (dict.fromkeys(part.kind for part in key if part.kind not in SAME_FOR_ALL) for key in reversed(keys))
    return tuple(dict.fromkeys(map(tuple, telling)))


def _name(key: CounterKey, counted: CountedBy) -> str:
    words = ["plain throttles" if key.limiter is None else f"limiter {key.limiter}"]
    if key.prefix:
        words.append(f"with prefix {key.prefix}")
    words += (f"on {part.name}" for part in key.parts if part.kind in (Part.DOMAIN, Part.ROUTE) and part.name)
    if key.redis:
        words.append("in Redis")
    return f"{' '.join(words)}, {'by' if counted[0] else 'for'} {whom(counted)}"
