"""Throttles that count a request which another throttle on the same route counts too."""

from msgspec import Struct

from auditor.analysis.applied_throttles import AppliedThrottle, CounterKey
from auditor.analysis.counters import Counters, Declaration, declaration
from auditor.model.routes import Route


class StackedThrottles(Struct, frozen=True):
    throttles: tuple[AppliedThrottle, ...]  # those on one counter, outermost first
    extra: AppliedThrottle  # the one to change
    route: Route
    signed_in: bool


def find_stacks(counters: Counters) -> dict[Declaration, list[StackedThrottles]]:
    """By the declaration to change. That is all but one in each stack: a package's stays, or else the outermost."""
    found: dict[Declaration, list[StackedThrottles]] = {}
    for route, signed_in, throttles in counters.visits():
        if len(throttles) < 2:
            continue
        spenders: dict[CounterKey, dict[AppliedThrottle, None]] = {}
        for applied in throttles:
            for allowance in () if applied.misreading else applied.allowances:
                spenders.setdefault(allowance.counter, {})[applied] = None
        for stacked in dict.fromkeys(tuple(together) for together in spenders.values()):
            for extra in sorted(stacked, key=lambda applied: applied.throttle.package is None)[1:]:
                found.setdefault(declaration(extra.throttle), []).append(
                    StackedThrottles(stacked, extra, route, signed_in)
                )
    return found
