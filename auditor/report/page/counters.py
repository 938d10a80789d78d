"""The picture of a shared counter: a bar for each limit on it, and a line where the first route refuses."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from math import inf, log1p

from msgspec import Struct

from auditor.analysis.applied_throttles import AppliedThrottle, named_limiter
from auditor.analysis.counters import Counter, Counters, audiences, measure
from auditor.analysis.rates import Rate
from auditor.findings.result import AuditedApp, Reported
from auditor.model.routes import Route
from auditor.report.digest import FindingGroup
from auditor.source.span import Span
from auditor.wording import capitalised, route_title, times

_MAX_BARS = 12
_MAX_EXAMPLES = 3
_MAX_STRETCH = 12  # above this many times the ceiling, a linear scale would hide the ceiling


class _Limit(Struct, frozen=True):
    rate: Rate
    passes: int | None  # fewer than the rate says if one request is counted more than once
    cost: int = 1


class Bar(Struct, frozen=True):
    """The routes that have one limit."""

    rate: str
    remark: str
    examples: list[str]
    more: int
    width: float  # a percentage
    refuses_first: bool


class Chart(Struct, frozen=True):
    bars: list[Bar]
    ceiling: str
    ceiling_width: float
    logarithmic: bool
    more_limits: int
    lowest_limit: int | None  # set where stacked throttles put the ceiling below it


class SharedCounter(Struct, frozen=True):
    """`finding` is the first of those about it. `elsewhere` names its environment, unless the route table has it."""

    number: int
    counter: Counter
    chart: Chart
    finding: Reported | None
    elsewhere: str

    @property
    def title(self) -> str:
        """Without the number that sets its id apart from another's."""
        return capitalised(re.sub(r" \(\d+\)$", "", self.counter.id))


def shared_counters(app: AuditedApp, groups: Iterable[FindingGroup], first_number: int) -> list[SharedCounter]:
    """First those that a finding names, then those with a finding on one of their throttles or limits."""
    main = app.sites[0]
    sites = {counter: site for site in reversed(app.sites) for counter in site.counters.all}
    in_table = {_shape(counter): counter for counter in main.counters.all}
    found: dict[Counter, Reported | None] = {}
    written: dict[Span, list[Counter]] = {}
    for counter in main.counters.all:
        for at in _places(counter, main.counters):
            written.setdefault(at, []).append(counter)
    own = [group for group in groups if group.first.app == app.root]
    for group in own:
        if group.counter:
            found.setdefault(in_table.get(_shape(group.counter), group.counter), group.first)
    for reported in (each for group in own if not group.counter for each in group.findings):
        if main.environment.name in reported.environments:
            for counter in written.get(reported.finding.primary.at, ()):
                found.setdefault(counter, reported)
    found |= {counter: None for counter in main.counters.all if counter not in found}
    shared = ((counter, sites[counter]) for counter in found if counter.route_count > 1)
    return [
        SharedCounter(
            number,
            counter,
            _chart(counter, site.counters),
            found[counter],
            "" if site is main else site.environment.name,
        )
        for number, (counter, site) in enumerate(shared, first_number)
    ]


def _places(counter: Counter, counters: Counters) -> set[Span]:
    throttles = [member.throttle for member in counter.members]
    limiters = {id(each): each for throttle in throttles if (each := named_limiter(counters.app, throttle))}.values()
    outcomes = (outcome for each in limiters for answer in (each.guest, each.user) for outcome in answer.outcomes)
    limits = (at for outcome in outcomes for limit in outcome for at in (limit.at, limit.keyed_at) if at)
    return {*(each.at for each in throttles), *(each.at for each in limiters), *limits}


def _shape(counter: Counter) -> object:
    """Equal for a counter that two environments both have, with the same limits."""
    return counter.keys, tuple((member.throttle.at, member.rate) for member in counter.members)


def _chart(counter: Counter, counters: Counters) -> Chart:
    routes: dict[_Limit, dict[int, Route]] = {}
    for route, limit in _limits(counter, counters):
        routes.setdefault(limit, {})[id(route)] = route
    limits = sorted(routes, key=lambda each: (inf if each.passes is None else each.passes, -(each.rate.seconds or 0)))
    shown, ceiling = limits[:_MAX_BARS], limits[0].passes
    largest = max(1, *(limit.passes or 0 for limit in shown))
    logarithmic = largest > max(ceiling or 0, 1) * _MAX_STRETCH
    length = log1p if logarithmic else float

    def percent(attempts: int | None) -> float:
        return round(100 * length(max(attempts or 0, 0)) / length(largest), 1)

    has_looser = any(limit.passes not in (None, ceiling) for limit in limits)
    bars = [
        Bar(
            str(limit.rate),
            f"counted {times(limit.cost)}, so {limit.passes:,} get through" if limit.cost > 1 else "",
            [route_title(route, all_methods=True) for route in islice(routes[limit].values(), _MAX_EXAMPLES)],
            max(len(routes[limit]) - _MAX_EXAMPLES, 0),
            percent(limit.passes),
            has_looser and limit.passes == ceiling,
        )
        for limit in shown
    ]
    words = "unknown" if ceiling is None else f"{ceiling:,}"
    lowest = counter.ceiling if (ceiling or 0) < (counter.ceiling or 0) else None
    return Chart(bars, words, percent(ceiling), logarithmic, len(limits) - len(shown), lowest)


def _limits(counter: Counter, counters: Counters) -> Iterator[tuple[Route, _Limit]]:
    """Throttles that stack on a route make one limit, which is simulated as it is for the route table."""
    simulated: dict[object, _Limit | None] = {}
    stacked: dict[int, list[_Limit]] = {}
    for route in {id(route): route for member in counter.members for route in member.routes}.values():
        for signed_in in audiences(route):
            spending = tuple(each for each in counters.throttles(route, signed_in) if _rates(counter, [each]))
            if (case := (signed_in, *(each.allowances for each in spending))) not in simulated:
                simulated[case] = _stacked_limit(counter, counters, spending, signed_in)
            if limit := simulated[case]:
                stacked.setdefault(id(route), []).append(limit)
    for member in counter.members:
        alone = [_Limit(member.rate, member.rate.attempts)]
        yield from ((route, limit) for route in member.routes for limit in stacked.get(id(route), alone))


def _stacked_limit(
    counter: Counter, counters: Counters, throttles: tuple[AppliedThrottle, ...], signed_in: bool
) -> _Limit | None:
    rates = _rates(counter, throttles)
    real = measure(counters.app, throttles, signed_in, counters.app.store.driver)[1] if len(rates) > 1 else None
    return _Limit(min(rates, key=lambda rate: rate.attempts or 0), real.attempts, len(rates)) if real else None


def _rates(counter: Counter, throttles: Iterable[AppliedThrottle]) -> list[Rate]:
    return [each.rate for applied in throttles for each in applied.allowances if each.counter in counter.keys]
