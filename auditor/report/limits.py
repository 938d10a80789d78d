"""What limits a route, as the columns of the route table give it: its throttles, then its hand-written limiters."""

from msgspec import Struct

from auditor.analysis.counters import Counter, Counters, Quota, QuotaVerdict, counted_by
from auditor.analysis.rates import Rate
from auditor.model.effects import HandLimiter
from auditor.model.keys import CountedBy, Limit
from auditor.model.routes import Route
from auditor.wording import BACKENDS, CLIENTS, class_basename, whom

_NO_CEILING = {QuotaVerdict.UNLIMITED: "none", QuotaVerdict.CRASHES: "crashes"}


class RouteLimit(Struct, frozen=True):
    declared: tuple[Rate, ...]
    declared_words: tuple[str, ...]  # the rates, or where there is none the throttles' parameters
    alone: int | None  # how many requests a client gets who calls no other route
    ceiling: int | None
    ceiling_word: str
    counted_by: tuple[CountedBy, ...]  # one for each kind of counter
    counters: tuple[Counter, ...]
    remarks: tuple[str, ...]  # what the numbers alone do not tell

    @property
    def whom(self) -> str:
        return ", ".join(map(whom, self.counted_by))

    @property
    def alone_word(self) -> str:
        return str(self.alone) if self.alone is not None else self.ceiling_word if self.ceiling is None else "?"

    @property
    def lowered(self) -> bool:
        """Whether the ceiling is below all that the route itself declares."""
        declared = [rate.attempts for rate in self.declared if rate.attempts is not None]
        return self.ceiling is not None and self.ceiling < min(declared, default=0)


def route_limits(route: Route, counters: Counters) -> tuple[RouteLimit, ...]:
    quotas = counters.quotas(route)
    written = tuple(
        throttle.parameters or "throttle" for throttle in (*counters.app.global_throttles, *route.throttles)
    )
    differ = len(set(map(_remarks, quotas))) > 1
    return (*(_throttled(quota, written, differ) for quota in quotas), *map(_by_hand, route.hand_limiters))


def ceiling(quota: Quota) -> int | None:
    """The lowest limit on its counters, or what the route itself lets through if that is less."""
    if quota.verdict in _NO_CEILING:
        return None
    numbers = (quota.ceiling, quota.real.attempts if quota.real else None)
    return min((number for number in numbers if number is not None), default=None)


def effective_ceiling(quota: Quota) -> int | None:
    """The lowest of its counters'. That is less than `ceiling` where throttles stack on another of their routes."""
    if (own := ceiling(quota)) is None:
        return None
    return min([own, *(number for each in quota.counters if (number := each.effective_ceiling) is not None)])


def hand_rates(limiter: HandLimiter) -> tuple[Rate, ...]:
    return tuple(dict.fromkeys(Rate(limit.attempts, limit.seconds) for limit in _hand_limits(limiter)))


def hand_fewest(limiter: HandLimiter) -> int | None:
    """How far a limit that adapts can fall."""
    return min((limit.fewest for limit in _hand_limits(limiter) if limit.fewest is not None), default=None)


def hand_counted_by(limiter: HandLimiter) -> CountedBy:
    keys = [limit.key for limit in _hand_limits(limiter)] or [tally.key for tally in limiter.tallies]
    return counted_by(keys)


def _hand_limits(limiter: HandLimiter) -> list[Limit]:
    answers = (limiter.guest, limiter.user) if limiter.guests else (limiter.user,)
    return [limit for answer in answers for outcome in answer.outcomes for limit in outcome]


def _remarks(quota: Quota) -> tuple[str, ...]:
    remarks = []
    if quota.real and all(quota.real.attempts != rate.attempts for rate in quota.declared):
        remarks.append(f"called alone, really lets {quota.real.attempts} through")
    if quota.varies:
        remarks.append("the limiter allows some requests more")
    return tuple(remarks)


def _throttled(quota: Quota, written: tuple[str, ...], names_clients: bool) -> RouteLimit:
    number = effective_ceiling(quota)
    return RouteLimit(
        declared=quota.declared,
        declared_words=tuple(rate.short for rate in quota.declared) or written,
        alone=quota.real.attempts if quota.real else None,
        ceiling=number,
        ceiling_word=_NO_CEILING.get(quota.verdict, "?") if number is None else str(number),
        counted_by=tuple(dict.fromkeys(counter.counted_by for counter in quota.counters)),
        counters=quota.counters,
        remarks=tuple(
            f"{CLIENTS[quota.signed_in]}: {remark}" if names_clients else remark for remark in _remarks(quota)
        ),
    )


def _by_hand(limiter: HandLimiter) -> RouteLimit:
    """The simulator does not run such code, so its ceiling is not known."""
    name = class_basename(limiter.name)
    store = f", counting in {BACKENDS[limiter.tallies[0].backend]}" if limiter.tallies else ""
    rates = hand_rates(limiter) or (Rate(None, None),)
    attempts = [rate.attempts for rate in rates if rate.attempts is not None]
    falls = () if (fewest := hand_fewest(limiter)) is None else (f"its limit can fall to {fewest:,}",)
    return RouteLimit(
        declared=rates,
        declared_words=tuple(rate.short for rate in rates),
        alone=min(attempts) if len(attempts) == len(rates) else None,
        ceiling=None,
        ceiling_word="?",
        counted_by=(hand_counted_by(limiter),),
        counters=(),
        remarks=(f"hand-written in {name}{store}", *falls),
    )
