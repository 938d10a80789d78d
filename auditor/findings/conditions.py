"""What a finding depends on besides its environment."""

from collections.abc import Sequence

from msgspec.structs import replace

from auditor.findings.finding import Finding
from auditor.model.routes import Route
from auditor.source.span import Span
from auditor.wording import route_title


def with_conditions(findings: list[Finding], routes: Sequence[Route]) -> list[Finding]:
    """A finding on the line of a route, or of its throttle, holds only where that route is in use."""
    if not findings or not any(route.conditional or route.switched_off for route in routes):
        return findings
    declared: dict[Span, list[Route]] = {}
    for route in routes:
        for at in (route.at, *(throttle.at for throttle in route.throttles)):
            declared.setdefault(at, []).append(route)
    found = (condition_of(declared.get(finding.primary.at, ())) for finding in findings)
    return [replace(finding, only_if=text) if text else finding for finding, text in zip(findings, found, strict=True)]


def condition_of(routes: Sequence[Route]) -> str:
    """Nothing if one of them is surely in use."""
    if not routes or not all(route.conditional or route.switched_off for route in routes):
        return ""
    if routes[0].switched_off:
        return f"{route_title(routes[0])} is called, although a setting has it switched off"
    return f"{route_title(routes[0])} is registered, which depends on a condition that could not be decided"
