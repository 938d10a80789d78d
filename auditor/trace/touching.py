"""Which findings concern one route."""

from collections.abc import Iterable, Iterator

from auditor.analysis.site import Site
from auditor.findings.finding import Finding
from auditor.findings.result import Reported
from auditor.model.access import Written
from auditor.model.effects import Backend
from auditor.model.keys import Part
from auditor.model.limiters import Limiter
from auditor.model.routes import Route
from auditor.model.wiring import Needed
from auditor.source.span import Span
from auditor.trace.spending import Brake


def touching(
    findings: Iterable[Reported], site: Site, route: Route, written: Iterable[Written], brakes: tuple[Brake, ...]
) -> tuple[Reported, ...]:
    """Those that name it or its counter, or point at a line that decides what it does. Its own come first."""
    faults = list(_faults(site))
    own_faults = [at for at, routes in faults if not routes or any(_is_same(each, route) for each in routes)]
    # One line can declare many routes, and a fault there may be another's.
    is_anothers = not own_faults and any(each.at == route.at for _, routes in faults for each in routes)
    shares_line = sum(each.at == route.at for each in site.app.routes) > 1
    middleware = (each.at for each in written if is_written(each.at) and each.at != route.at)
    lines = (*middleware, *own_faults, *_of_limits(site, route, brakes), *_of_checks(site, route))
    starts = {(at.file, at.start) for at in lines}
    counters = {count.counter.id for brake in brakes for count in brake.counts if count.counter}

    def is_own(at: Span) -> bool:
        return (at.file, at.start) in starts

    def concerns(finding: Finding) -> bool:
        if _is_sent_to(finding, route):
            return True
        if shares_line and finding.witness and finding.counter is None and finding.primary.at == route.at:
            return False
        if is_own(finding.primary.at):
            return True
        if finding.counter is not None:  # what one other route suffers by itself is no matter of this one
            return finding.counter in counters and len({(step.method, step.uri) for step in finding.witness}) != 1
        labels = [label.at for label in (finding.primary, *finding.related)]
        is_on_route = any(at.starts_in(route.at) for at in labels) and not (
            shares_line and (finding.witness or is_anothers)
        )
        return is_on_route or any(map(is_own, labels))

    found = (each for each in findings if site.environment.name in each.environments and concerns(each.finding))
    return tuple(sorted(found, key=lambda each: not is_own(each.finding.primary.at)))


def is_written(at: Span) -> bool:
    """What the framework or a package brings by itself has the start of the bootstrap file for its place."""
    return at.start > 0 or not at.file.endswith("bootstrap/app.php")


def _is_sent_to(finding: Finding, route: Route) -> bool:
    steps = (step for step in finding.witness if step.method in route.methods)
    return any((step.domain, step.uri) == (route.domain, route.uri) for step in steps)


def _of_limits(site: Site, route: Route, brakes: tuple[Brake, ...]) -> Iterator[Span]:
    app = site.app
    for brake in brakes:
        yield brake.at
    throttles = (*app.global_throttles, *route.throttles)
    for limiter in filter(None, (each.limiter or app.limiters.get(each.parameters) for each in throttles)):
        yield from _of_limiter(limiter)
    for hand in route.hand_limiters:
        yield from _of_limiter(hand)
        yield from (*(each.at for each in hand.tallies), *(each.at for each in hand.scripts))
    if throttles:
        yield from (each.at for each in app.throttled_pages)
    yield from (refusal.at for throttle in throttles for refusal in throttle.refusals)
    if any(brake.backend in (Backend.RATE_LIMITER, Backend.CACHE) for brake in brakes):
        yield from (app.store.at, *app.store.origin)
    if any(part.kind is Part.ADDRESS for brake in brakes for count in brake.counts for part in count.key):
        for trust in app.proxies.trusts:
            yield from (trust.at, *(at for proxy in trust.proxies for at in proxy.origin))
        for settings in (app.proxies.idle, app.address_overwrites, site.environment.real_addresses):
            yield from (each.at for each in settings)


def _of_limiter(limiter: Limiter) -> Iterator[Span]:
    yield limiter.at
    yield from (lost.limit.at for lost in limiter.lost)
    for answer in (limiter.guest, limiter.user):
        limits = [limit for outcome in answer.outcomes for limit in outcome]
        yield from filter(None, (answer.null_user, *(at for limit in limits for at in (limit.at, limit.keyed_at))))
        yield from (refusal.at for refusal in answer.refusals)


def _of_checks(site: Site, route: Route) -> Iterator[Span]:
    """The facts that list the routes which they hold for."""
    app, checks = site.app, site.app.checks
    index = next((place for place, each in enumerate(app.routes) if each is route), None)
    for facts in (checks.unchecked, checks.idle_exemptions, checks.undefined_guards, checks.lost_redirects):
        yield from (fact.at for fact in facts if index in fact.routes)
    yield from (each.at for each in checks.open_dashboards if app.routes[each.route].origin == route.origin)


def _faults(site: Site) -> Iterator[tuple[Span, tuple[Route, ...]]]:
    """Each line of which something is amiss for certain routes. With none, it is for every request."""
    app = site.app
    yield from ((each.at, each.routes) for each in app.wiring.dangling if each.needed is not Needed.ROUTE_FILE)
    yield from ((each.at, (each.route,)) for each in app.dropped if each.route)
    yield from ((each.at, (each.route,)) for each in app.idle_removals)
    yield from ((each.at, (route,)) for route in app.routes for each in route.exposures)


def _is_same(one: Route, other: Route) -> bool:
    """A fact may hold a route as it was before all was known of it."""
    return (one.at, one.methods, one.domain, one.uri) == (other.at, other.methods, other.domain, other.uri)
