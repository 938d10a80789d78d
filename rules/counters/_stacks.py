"""Throttles that count a request which another throttle on the same route counts too."""

from msgspec import Struct

from auditor.analysis.applied_throttles import CounterKey, Gate
from auditor.analysis.counters import Counters, Declaration, declaration
from auditor.model.routes import Route


class Stack(Struct, frozen=True):
    gates: tuple[Gate, ...]  # those on one counter, outermost first
    extra: Gate  # the one to change
    route: Route
    signed_in: bool


def find_stacks(counters: Counters) -> dict[Declaration, list[Stack]]:
    """By the declaration to change. That is all but one in each stack: a package's stays, or else the outermost."""
    found: dict[Declaration, list[Stack]] = {}
    for route, signed_in, gates in counters.visits():
        if len(gates) < 2:
            continue
        spenders: dict[CounterKey, dict[Gate, None]] = {}
        for gate in gates:
            for allowance in () if gate.misreading else gate.allowances:
                spenders.setdefault(allowance.counter, {})[gate] = None
        for stacked in dict.fromkeys(tuple(together) for together in spenders.values()):
            for extra in sorted(stacked, key=lambda gate: gate.throttle.package is None)[1:]:
                found.setdefault(declaration(extra.throttle), []).append(Stack(stacked, extra, route, signed_in))
    return found
