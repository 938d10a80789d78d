"""Throttles that count a request which another throttle on the same route counts too."""

from collections.abc import Iterable

from msgspec import Struct

from auditor.analysis.applied_throttles import AppliedThrottle, CounterKey
from auditor.analysis.counters import Counters, Declaration, declaration
from auditor.model.routes import Route, Throttle
from auditor.source.span import Span


class StackedThrottles(Struct, frozen=True):
    throttles: tuple[AppliedThrottle, ...]  # those on one counter, outermost first
    extra: AppliedThrottle  # the one to change
    kept: Throttle  # the one that stays as it is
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
            kept, *extras = sorted(stacked, key=lambda applied: applied.throttle.package is None)
            for extra in extras:
                found.setdefault(declaration(extra.throttle), []).append(
                    StackedThrottles(stacked, extra, kept.throttle, route, signed_in)
                )
    return found


def around_several(stacks: Iterable[StackedThrottles]) -> set[Span]:
    """The throttles that are kept in more than one stack, as a group's is."""
    inside: dict[Span, set[tuple[Span, ...]]] = {}
    for stack in stacks:
        inside.setdefault(stack.kept.at, set()).add(tuple(applied.throttle.at for applied in stack.throttles))
    return {at for at, each in inside.items() if len(each) > 1}
