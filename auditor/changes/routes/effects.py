"""The differences between the routes of two boots."""

from collections import Counter as Tally
from collections.abc import Iterator
from functools import cache, partial

from auditor.analysis.counters import Counter
from auditor.analysis.site import Site
from auditor.changes.edits import Edits
from auditor.changes.effect import Effect, Lead
from auditor.changes.pairing import Paired
from auditor.changes.routes.access import access_effects
from auditor.changes.routes.endpoints import Endpoint, pair_endpoints
from auditor.changes.routes.limits import limit_effects
from auditor.changes.routes.pair import RoutePair
from auditor.findings.change_kinds import Kind
from auditor.model.access import Caller
from auditor.wording import class_basename, listed, plural


def route_effects(before: Site, after: Site, edits: Edits) -> Iterator[Effect]:
    """Who can call a route is known only where the app is deployed. Anywhere else, only the limits are compared."""
    paired = pair_endpoints(before, after, edits)
    if not (has_callers(before) and has_callers(after)):
        yield from (effect for old, new in paired.pairs for effect in limit_effects(RoutePair(old, new, edits)))
        return
    general = cache(partial(_general_arrivals, paired, edits))
    for old, new in paired.pairs:
        pair = RoutePair(old, new, edits, general)
        yield from access_effects(pair)
        yield from limit_effects(pair)
        if old.method != new.method or (old.path != new.path and old.shape != new.shape):
            title = f"{new.title} (was {old.path if old.method == new.method else old.title})"
            kind, text = Kind.MOVED_ROUTE, "moved"
            if old.method == new.method and (old.may_be(new) or new.may_be(old)):
                kind, text = Kind.UNKNOWN, "may have moved: a part of «its|their» address cannot be read on one side"
            yield Effect(kind, text, Lead(new.route.at), route=title, by_file=True)
    kept = {id(each.route) for pair in paired.pairs for each in pair}
    is_hidden = len(after.app.blind_spots) > len(before.app.blind_spots)
    for old in paired.gone:
        text = "«is|are» gone" + (", unless a new blind spot hides «it|them»" if is_hidden else "")
        yield Effect(Kind.REMOVED_ROUTE, text, Lead(old.route.at, True), route=_title(old, kept), by_file=True)
    yield from (_added(new, _title(new, kept)) for new in paired.new)
    yield from _joined(before, after, paired, edits)


def has_callers(site: Site) -> bool:
    return len(site.app.checks.places) == len(site.app.routes)


def _general_arrivals(paired: Paired[Endpoint], edits: Edits) -> set[str]:
    """New middleware that has also come to routes which lost none, and so was not put in the place of any."""
    pairs = (RoutePair(old, new, edits) for old, new in paired.pairs)
    return {label for pair in pairs if not pair.departures for label in pair.arrivals}


def _title(each: Endpoint, kept: set[int]) -> str:
    """Only the method, if the route is on both sides with others."""
    return f"{each.method} {each.path}" if id(each.route) in kept else each.title


def _added(new: Endpoint, title: str) -> Effect:
    access, kind = new.route.access, Kind.ADDED_ROUTE
    if access.caller is Caller.SIGNED_IN:
        who = "for signed-in users"
    elif access.signature:
        who = "for whoever has a signed URL"
    elif access.caller is Caller.UNKNOWN:
        who = f"and we cannot tell whether {listed(access.undecided_by, 'or')} stops a guest"
    else:
        kind, who = Kind.ADDED_PUBLIC_ROUTE, "and a guest can call «it|them»"
    package = {"app": None, "framework": "laravel/framework"}.get(new.route.origin, new.route.origin)
    return Effect(kind, f"«is|are» new, {who}", Lead(new.route.at), route=title, by_file=True, comes_with=package)


def _joined(before: Site, after: Site, paired: Paired[Endpoint], edits: Edits) -> Iterator[Effect]:
    """A counter descends from its namesake, or else from the one that had most of its routes. The rest have joined."""
    earlier: dict[int, list[Counter]] = {}
    for counter in before.counters.all:
        for identity in _routes(counter):
            earlier.setdefault(identity, []).append(counter)
    pairs = {id(new.route): (old, new) for old, new in paired.pairs}
    fresh = {id(new.route): new for new in paired.new}
    for counter in after.counters.all:
        if counter.route_count < 2:
            continue
        had = {each: earlier.get(id(pairs[each][0].route), []) if each in pairs else [] for each in _routes(counter)}
        tally = Tally(one for counters in had.values() for one in counters)
        parent = max(tally, key=lambda one: (one.id == counter.id, tally[one]), default=None)
        is_mixed = len({member.rate for member in counter.members}) > 1
        text = f"joined a counter that {plural(counter.route_count, 'route')} spend ({counter.id})"
        if (ceiling := counter.effective_ceiling) is not None:
            text += f", with an effective ceiling of {ceiling:,}"
        for member in counter.members:
            label = f"{class_basename(member.throttle.middleware)}:{member.throttle.parameters}"
            for identity in map(id, member.routes):
                # To start on a counter whose routes all have one limit is only to gain that limit.
                if parent in had[identity] or not (had[identity] or is_mixed):
                    continue
                if identity in pairs:
                    pair = RoutePair(*pairs[identity], edits)
                    yield pair.effect(Kind.JOINED_COUNTER, text, [label], [Lead(member.throttle.at)])
                elif new := fresh.get(identity):
                    yield Effect(Kind.JOINED_COUNTER, text, Lead(new.route.at), route=new.title, by_file=True)


def _routes(counter: Counter) -> dict[int, None]:
    return {id(route): None for member in counter.members for route in member.routes}
