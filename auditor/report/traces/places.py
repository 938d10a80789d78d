"""The lines that a trace points at."""

from collections.abc import Iterator, Sequence

from auditor.findings.places import Needs
from auditor.model.application import Store
from auditor.source.span import Span
from auditor.trace.follow import Trace, TracedApp


def needs(apps: Sequence[TracedApp]) -> Needs:
    return Needs(lines=tuple(dict.fromkeys(at for app in apps for trace in app.traces for at in _spans(trace) if at)))


def store_place(store: Store) -> Span:
    """The env line that chooses it, if one does."""
    return store.origin[0] if store.origin else store.at


def _spans(trace: Trace) -> Iterator[Span | None]:
    lookup, written = trace.lookup, trace.written
    routes = (trace.route, lookup.shadowed_by, *lookup.siblings, *lookup.namesakes)
    routes += (*(each.route for each in lookup.match.rivals), *(each.route for each in lookup.nearest))
    yield from (route.at for route in routes if route)
    yield from (each.at for each in (*written.running, *written.given, *written.excluded))
    yield store_place(trace.site.app.store)
    for way in trace.site.environment.ways_in:
        yield from (way.at, *(hop.at for hop in way.hops))
    yield from (limiter.at for limiter in (trace.route.hand_limiters if trace.route else ()))
    for brake in trace.brakes:
        yield from (brake.at, brake.defined_at)
        yield from (at for count in brake.counts for other in count.others for at in (other.at, other.route.at))
