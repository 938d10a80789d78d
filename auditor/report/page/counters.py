"""The picture of a shared counter: a bar for each limit on it, and a line where the first route refuses."""

import re
from collections.abc import Iterable
from math import log1p

from msgspec import Struct

from auditor.analysis.applied_throttles import named_limiter
from auditor.analysis.counters import Counter, Counters
from auditor.analysis.stores import VOLATILE_DRIVERS
from auditor.findings.result import AuditedApp, Reported
from auditor.report import sharing
from auditor.report.digest import FindingGroup
from auditor.source.span import Span
from auditor.wording import capitalised

_MAX_BARS = 12
_MAX_EXAMPLES = 3
_MAX_STRETCH = 12  # above this many times the ceiling, a linear scale would hide the ceiling


class Bar(Struct, frozen=True):
    tier: sharing.Tier
    width: float  # a percentage
    refuses_first: bool


class Chart(Struct, frozen=True):
    bars: list[Bar]
    ceiling: str
    ceiling_width: float
    logarithmic: bool
    more_limits: int
    lowest_limit: int | None  # set where stacked throttles put the ceiling below it
    is_forgotten: bool  # the store of this environment keeps no count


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
    tiers = sharing.tiers(counter, _MAX_EXAMPLES)
    shown, ceiling = tiers[:_MAX_BARS], counter.effective_ceiling
    largest = max(1, *(tier.passes or 0 for tier in shown))
    logarithmic = largest > max(ceiling or 0, 1) * _MAX_STRETCH
    length = log1p if logarithmic else float

    def percent(attempts: int | None) -> float:
        return round(100 * length(max(attempts or 0, 0)) / length(largest), 1)

    has_looser = any(tier.passes not in (None, ceiling) for tier in tiers)
    return Chart(
        bars=[Bar(tier, percent(tier.passes), has_looser and tier.passes == ceiling) for tier in shown],
        ceiling=sharing.counter_ceiling(counter),
        ceiling_width=percent(ceiling),
        logarithmic=logarithmic,
        more_limits=len(tiers) - len(shown),
        lowest_limit=None if ceiling == counter.ceiling else counter.ceiling,
        is_forgotten=not counter.keys[0].redis and counters.app.store.driver in VOLATILE_DRIVERS,
    )
