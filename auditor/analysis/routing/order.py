"""The order in which the router tries its routes."""

from collections.abc import Sequence
from functools import cached_property

from auditor.analysis.routing.patterns import Pattern
from auditor.model.release import Feature, Release
from auditor.model.wiring import DeclaredAs


class Entry:
    def __init__(self, declared: DeclaredAs) -> None:
        self.declared = declared
        self.path = Pattern(declared.route.uri, declared.constraints)

    @cached_property
    def host(self) -> Pattern | None:
        domain = self.declared.route.domain
        return Pattern(domain, self.declared.constraints, ".") if domain else None


def domain_orders(declared: Sequence[DeclaredAs], release: Release) -> tuple[bool, ...]:
    """Whether routes with a domain come first. Both count where the release is not known."""
    first = release.has(Feature.DOMAIN_ROUTES_FIRST) if any(each.filed[0] for each in declared) else False
    return (True, False) if first is None else (first,)


def rank(entry: Entry, domains_first: bool) -> tuple[bool, bool]:
    """Within one rank, the order is that in which each address was first declared."""
    return entry.declared.fallback, domains_first and not entry.declared.filed[0]
