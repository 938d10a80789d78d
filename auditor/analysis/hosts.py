"""What keeps a host that a client has chosen out of the app's links."""

import re

from auditor.analysis.site import Site
from auditor.model.access import writing
from auditor.model.proxies import CacheGate
from auditor.model.routes import Route

_RESET = r"(?i)forgot|recover|reset.?(?:password|link)|password.?(?:email|reset)"
_FIXED_DOMAIN = r"(?:.*\.)?(?:[^{}]+|\{[A-Z_]+\}|\{\w+\.[\w.]+\})"  # it ends in a name, or in a setting


def closed_gate(site: Site) -> CacheGate | None:
    """A cache entry without which the trusted hosts are skipped, and which nothing else writes."""
    hosts = site.app.proxies.urls.hosts
    gate = hosts and hosts.gate
    return gate if hosts and gate and not site.references.may_fill(gate.key, hosts.at) else None


def checks_hosts(site: Site) -> bool:
    """TrustHosts rests while APP_ENV is `local`, which tells of a server only in a deployed environment."""
    proxies = site.app.proxies
    hosts = proxies.urls.hosts
    is_resting = hosts is not None and not hosts.enforced and not site.environment.deployed
    return (proxies.trusts_hosts or is_resting) and not closed_gate(site)


def reset_routes(site: Site) -> list[Route]:
    """Those on which, to judge by their names, a guest has a link mailed to someone."""
    forms = (route for route in site.app.routes if route.guests and writing(route.methods))
    return [route for route in forms if re.search(_RESET, f"{route.name} {route.uri} {route.action}")]


def answers_any_host(route: Route) -> bool:
    return not (route.domain and re.fullmatch(_FIXED_DOMAIN, route.domain))


def is_bound_to_domains(site: Site) -> bool:
    """Whether a foreign host reaches no password reset or, in an app without one, no route of its own."""
    routes = reset_routes(site) or [route for route in site.app.routes if route.origin == "app"]
    return bool(routes) and not any(map(answers_any_host, routes))
