"""A fault that touches only the skeleton's example route, which nothing calls, is a note.

No rule has to know of this. It is asked again about the app without that route, and what is then gone needed it.
"""

from collections.abc import Callable
from typing import TypeVar

from msgspec.structs import replace

from auditor.analysis.counters import Counters
from auditor.analysis.site import Site
from auditor.findings.finding import Finding, Severity
from auditor.model.access import Access, LostRedirect, Unchecked, UndefinedGuard
from auditor.model.application import Application
from auditor.model.routes import Route
from auditor.wording import route_title

_Numbered = TypeVar("_Numbered", Unchecked, UndefinedGuard, LostRedirect)


def lowered_for_example(site: Site, check: Callable[[Site], list[Finding]]) -> list[Finding]:
    findings, routes = check(site), site.app.routes
    if all(finding.severity is Severity.NOTE for finding in findings):
        return findings
    alike = (route for route in routes if route.uri.rpartition("/")[2] == "user" and route.action == "Closure")
    if (example := next(filter(site.references.is_example, alike), None)) is None:
        return findings
    app = _without(site.app, example)
    rest = check(replace(site, app=app, counters=Counters(app)))
    staying = {finding.primary.at for finding in rest if finding.severity > Severity.NOTE}
    gone = [each.severity > Severity.NOTE and each.primary.at not in staying for each in findings]
    if not any(gone) or site.references.link_to(example, routes):
        return findings
    why = f"This touches only {route_title(example)}, the skeleton's example, which nothing in the project calls."
    return [
        replace(finding, severity=Severity.NOTE, message=f"{finding.message} {why}") if is_gone else finding
        for finding, is_gone in zip(findings, gone, strict=True)
    ]


def _without(app: Application, example: Route) -> Application:
    """Some facts name routes by their number, so one that runs nothing keeps its place."""
    number = app.routes.index(example)
    blank = Route(
        example.methods, example.domain, example.uri, None, example.at, used=False, access=Access(session=False)
    )

    def on_others(facts: tuple[_Numbered, ...]) -> tuple[_Numbered, ...]:
        return tuple(each for each in facts if each.routes != (number,))

    def is_elsewhere(*routes: Route | None) -> bool:
        return not routes or any(route is None or route.at != example.at for route in routes)

    checks, dangling = app.checks, app.wiring.dangling
    return replace(
        app,
        routes=(*app.routes[:number], blank, *app.routes[number + 1 :]),
        limited_alike=tuple(filter(None, (tuple(filter(is_elsewhere, group)) for group in app.limited_alike))),
        dropped=tuple(each for each in app.dropped if is_elsewhere(each.route)),
        checks=replace(
            checks,
            unchecked=on_others(checks.unchecked),
            undefined_guards=on_others(checks.undefined_guards),
            lost_redirects=on_others(checks.lost_redirects),
        ),
        wiring=replace(app.wiring, dangling=tuple(each for each in dangling if is_elsewhere(*each.routes))),
    )
