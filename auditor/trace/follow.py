"""A question, answered for each environment of each app."""

from collections.abc import Iterator

from msgspec import Struct

from auditor.analysis.site import Site
from auditor.findings.result import AuditedApp, Reported, Result
from auditor.model.access import MiddlewarePlaces
from auditor.model.coverage import Reading
from auditor.model.routes import Route
from auditor.source.span import Span
from auditor.trace.lookup import Lookup, look_up
from auditor.trace.question import Question
from auditor.trace.spending import Brake, brakes
from auditor.trace.touching import touching


class Layer(Struct, frozen=True):
    """One middleware that a request passes."""

    label: str  # without its namespace
    at: Span
    is_global: bool
    conditional: bool


class Trace(Struct, frozen=True):
    """What becomes of the request in one environment."""

    site: Site
    lookup: Lookup
    layers: tuple[Layer, ...] = ()
    written: MiddlewarePlaces = MiddlewarePlaces()
    brakes: tuple[Brake, ...] = ()
    findings: tuple[Reported, ...] = ()

    @property
    def route(self) -> Route | None:
        found = self.lookup.match.found
        return found.route if found else None

    @property
    def is_certain(self) -> bool:
        """A blind spot may hide a route that comes first."""
        match = self.lookup.match
        doubts = match.found.doubts if match.found else self.lookup.doubts_methods
        return not (doubts or match.rivals or self.site.app.blind_spots)


class TracedApp(Struct, frozen=True):
    app: AuditedApp
    traces: tuple[Trace, ...]  # the most production-like environment first

    @property
    def has_route(self) -> bool:
        return any(trace.route for trace in self.traces)


def follow(question: Question, result: Result) -> tuple[TracedApp, ...]:
    """The apps that have a route for it, or else all. `result` comes from a check that asked for callers."""
    traced = tuple(TracedApp(app, tuple(_traces(question, app, result))) for app in result.apps)
    return tuple(each for each in traced if each.has_route) or traced


def _traces(question: Question, app: AuditedApp, result: Result) -> Iterator[Trace]:
    modelled = {each.name for each in app.coverage.packages if each.read is Reading.MODEL}
    findings = [each for each in result.findings if each.app == app.root]
    lookups: dict[int, Lookup] = {}
    for site in app.sites:
        if (lookup := lookups.get(id(site.app))) is None:
            lookup = lookups[id(site.app)] = look_up(question, site.app, modelled)
        if lookup.match.found is None:
            yield Trace(site, lookup)
            continue
        route = lookup.match.found.route
        pairs = zip(site.app.routes, site.app.checks.places, strict=False)
        written = next((places for each, places in pairs if each is route), MiddlewarePlaces())
        layers, limits = _layers(route, written), brakes(route, site.counters)
        own = (*written.running[len(written.running) - len(route.middleware) :], *written.excluded)
        yield Trace(site, lookup, layers, written, limits, touching(findings, site, route, own, limits))


def _layers(route: Route, written: MiddlewarePlaces) -> tuple[Layer, ...]:
    names = (*[None] * (len(written.running) - len(route.middleware)), *route.middleware)
    return tuple(
        Layer(each.label, each.at, name is None, name is not None and name not in route.sure_middleware)
        for each, name in zip(written.running, names, strict=False)
    )
