"""The route table as JSON. A route names its counters, and each counter lists its members once."""

from collections.abc import Callable

from auditor.analysis.counters import Counters, Quota
from auditor.analysis.trusted import proxy_trust
from auditor.findings.places import Needs, Places
from auditor.findings.result import AuditedApp, Result
from auditor.model.access import Access
from auditor.model.effects import HandLimiter
from auditor.model.routes import Route
from auditor.report import limits, sharing
from auditor.report.formats import json
from auditor.report.json_text import encode
from auditor.source.span import Span
from auditor.wording import CLIENTS, whom


def needs(result: Result) -> Needs:
    spans: list[Span] = []
    for site in (app.sites[0] for app in result.apps):
        spans += (route.at for route in site.app.routes)
        spans += (limiter.at for route in site.app.routes for limiter in route.hand_limiters)
        spans += (member.throttle.at for counter in site.counters.all for member in counter.members)
    return Needs(lines=tuple(spans))


def render(result: Result, keep: Callable[[Route], bool]) -> bytes:
    places = result.places
    return encode({"apps": [_app(app, keep, places) for app in result.apps], **json.caveats(result, places)})


def _app(app: AuditedApp, keep: Callable[[Route], bool], places: Places) -> json.Object:
    site = app.sites[0]
    routes = [route for route in site.app.routes if keep(route)]
    return {
        "root": app.root or ".",
        "laravel": site.app.release.text,
        "environment": site.environment.name,
        "proxy_trust": proxy_trust(site.app.proxies),
        "routes": [described(route, site.counters, places) for route in routes],
        "counters": [json.counter(counter, places) for counter in sharing.spent_by(routes, site.counters)],
        "coverage": json.coverage(app.coverage),
    }


def described(route: Route, counters: Counters, places: Places) -> json.Object:
    return {
        "methods": route.methods,
        "domain": route.domain,
        "uri": route.uri,
        "name": route.name,
        "action": route.action,
        "origin": route.origin,
        "development_only": route.development_only,
        "conditional": route.conditional,
        "guests": route.guests,
        "access": _access(route.access),
        "location": json.place(route.at, places),
        "middleware": route.sure_middleware,
        "possible_middleware": route.middleware,
        "throttles": [throttle.parameters for throttle in route.throttles],
        "limits": [_limit(quota) for quota in counters.quotas(route)],
        "hand_limiters": [_hand_limiter(limiter, places) for limiter in route.hand_limiters],
    }


def _access(access: Access) -> json.Object:
    return {
        "caller": access.caller.value,
        "guards": access.guards,
        "abilities": access.abilities,
        "signature": access.signature,
        "csrf": access.csrf,
        "session": access.session,
        "encrypted_cookies": access.encrypted_cookies,
        "undecided_by": access.undecided_by,
    }


def _hand_limiter(limiter: HandLimiter, places: Places) -> json.Object:
    return {
        "name": limiter.name,
        **json.place(limiter.at, places),
        "declared": [json.rate(rate) for rate in limits.hand_rates(limiter)],
        "fewest": limits.hand_fewest(limiter),
        "counts": whom(limits.hand_counted_by(limiter)),
        "stores": list(dict.fromkeys(tally.backend.name.lower() for tally in limiter.tallies)),
    }


def _limit(quota: Quota) -> json.Object:
    return {
        "clients": CLIENTS[quota.signed_in],
        "verdict": quota.verdict.name.lower(),
        "declared": [json.rate(rate) for rate in quota.declared],
        "alone": json.rate(quota.real) if quota.real else None,
        "ceiling": limits.ceiling(quota),
        "effective_ceiling": limits.effective_ceiling(quota),
        "varies": quota.varies,
        "counters": [counter.id for counter in quota.counters],
    }
