"""What a fix must leave as it is."""

from collections.abc import Iterable

from auditor.analysis.applied_throttles import limit_and_window
from auditor.findings.result import AuditedApp
from auditor.model.routes import Route, Throttle


def route_tables(apps: Iterable[AuditedApp]) -> list[object]:
    """The routes, limits and proxies of each environment, without their places or the throttles' prefixes."""
    return [
        (
            app.root,
            site.environment.name,
            [_row(route, site.app.checks.csrf_classes) for route in site.app.routes],
            [_limit(throttle) for throttle in site.app.global_throttles],
            sorted(site.app.limiters),
            [([proxy.text for proxy in trust.proxies], trust.headers) for trust in site.app.proxies.trusts],
        )
        for app in apps
        for site in app.sites
    ]


def _row(route: Route, csrf_classes: tuple[str, ...]) -> object:
    """A fix may make a CSRF exemption work. If that leaves a route open, a finding says so."""
    throttling = {throttle.middleware for throttle in route.throttles}
    stack = [name if (name := entry.partition(":")[0]) in throttling else entry for entry in route.middleware]
    stack = [entry for entry in stack if entry not in csrf_classes]
    limits = [_limit(throttle) for throttle in route.throttles]
    return route.methods, route.domain, route.uri, route.name, route.action, route.conditional, stack, limits


def _limit(throttle: Throttle) -> object:
    """A prefix is the third parameter, so adding one spells out the defaults of the first two."""
    return throttle.middleware, *limit_and_window(throttle), throttle.conditional
