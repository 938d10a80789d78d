"""A trace as JSON, whole for each environment."""

from collections.abc import Sequence

from auditor.analysis.client_address import shown_ways
from auditor.analysis.routing.router import Candidate
from auditor.findings.places import Places
from auditor.findings.result import Reported, Result
from auditor.model.access import Written
from auditor.model.routes import Route
from auditor.model.way_in import WayIn
from auditor.report import digest
from auditor.report.formats import json
from auditor.report.formats.routes_json import described
from auditor.report.json_text import encode
from auditor.report.traces import words
from auditor.report.traces.places import store_place
from auditor.source.span import Span
from auditor.trace.follow import Trace, TracedApp
from auditor.trace.spending import Brake, Count
from auditor.trace.touching import is_written
from auditor.wording import CLIENTS


def render(result: Result, apps: Sequence[TracedApp]) -> bytes:
    places = result.places
    traced = [
        {
            "root": each.app.root or ".",
            "laravel": each.traces[0].site.app.release.text,
            "environments": [_Environment(trace, places).whole() for trace in each.traces],
            "coverage": json.coverage(each.app.coverage),
        }
        for each in apps
    ]
    return encode({"matched": any(app.has_route for app in apps), "apps": traced, **json.caveats(result, places)})


class _Environment:
    def __init__(self, trace: Trace, places: Places) -> None:
        self._trace, self._places = trace, places

    def whole(self) -> json.Object:
        trace, lookup, site = self._trace, self._trace.lookup, self._trace.site
        found = lookup.match.found
        route = found and described(found.route, site.counters, self._places) | self._doubts(found)
        return {
            **json.environment(site),
            "ways_in": [self._way(way) for way in shown_ways(site.environment)],
            "outcome": lookup.outcome.value,
            "method": lookup.method,
            "certain": trace.is_certain,
            "route": route,
            "rivals": [self._brief(each.route) | self._doubts(each) for each in lookup.match.rivals],
            "allowed_methods": lookup.allowed,
            "siblings": [self._brief(each) for each in lookup.siblings],
            "namesakes": [self._brief(each) for each in lookup.namesakes],
            "shadowed_by": lookup.shadowed_by and self._brief(lookup.shadowed_by),
            "nearest": [self._brief(each.route) | {"reason": each.reason or None} for each in lookup.nearest],
            "middleware": [
                {"name": each.label, "global": each.is_global, "conditional": each.conditional, **self._at(each.at)}
                for each in trace.layers
            ],
            "given_middleware": self._written(trace.written.given),
            "excluded_middleware": self._written(trace.written.excluded),
            "limits": [self._brake(brake) for brake in trace.brakes],
            "findings": [self._finding(each) for each in digest.worst_first(trace.findings)],
        }

    def _at(self, span: Span | None) -> json.Object:
        return {"location": json.place(span, self._places) if span and is_written(span) else None}

    def _brief(self, route: Route) -> json.Object:
        names = {"methods": route.methods, "domain": route.domain, "uri": route.uri, "name": route.name}
        return {**names, **self._at(route.at)}

    def _doubts(self, candidate: Candidate) -> json.Object:
        doubts = [doubt.value for doubt in candidate.doubts]
        return {"scheme": candidate.scheme or None, "fallback": candidate.is_fallback, "doubts": doubts}

    def _written(self, written: Sequence[Written]) -> list[json.Object]:
        return [{"name": each.label, **self._at(each.at)} for each in written]

    def _way(self, way: WayIn) -> json.Object:
        return {"hops": [{"name": hop.name, **self._at(hop.at)} for hop in way.hops], **self._at(way.at)}

    def _brake(self, brake: Brake) -> json.Object:
        store, is_in_cache = self._trace.site.app.store, words.is_in_cache(brake)
        exceptions = {"crashes_for": brake.crashes_for, "unknown_for": brake.unknown_for}
        exceptions["unlimited_for"] = brake.unlimited_for
        return {
            "name": brake.label,
            **self._at(brake.at),
            "limiter": brake.defined_at and json.place(brake.defined_at, self._places),
            "hand_written": brake.hand_written,
            "in_component": brake.in_component,
            "conditional": brake.conditional,
            "store": {
                "backend": brake.backend and brake.backend.name.lower(),
                "driver": store.driver if is_in_cache else None,
                **self._at(store_place(store) if is_in_cache else None),
            },
            "allowances": [self._count(count) for count in brake.counts],
            **{key: [CLIENTS[kind] for kind in kinds] for key, kinds in exceptions.items()},
        }

    def _count(self, count: Count) -> json.Object:
        return {
            "clients": CLIENTS[count.signed_in],
            **json.rate(count.rate),
            "fewest": count.fewest,
            "some_requests": count.sometimes,
            "some_responses": count.selective,
            "key": words.key_words(count.key),
            "counter": count.counter and count.counter.id,
            "ceiling": count.counter and count.counter.ceiling,
            "shared_with": [
                self._brief(other.route)
                | json.rate(other.rate)
                | {"cost": other.cost, "throttle": json.place(other.at, self._places)}
                for other in count.others
            ],
        }

    def _finding(self, reported: Reported) -> json.Object:
        finding = reported.finding
        said = {"message": finding.message, "advice": finding.advice, "fingerprint": reported.fingerprint}
        return {"rule": finding.rule, "severity": str(finding.severity), **said, **self._at(finding.primary.at)}
