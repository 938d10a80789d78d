"""Which of an audited app's routes to probe, and at what URL."""

import re
from collections.abc import Iterator, Sequence
from urllib.parse import quote

import httpx
from msgspec import Struct

from auditor.analysis.applied_throttles import Allowance
from auditor.analysis.routing.patterns import Pattern
from auditor.analysis.routing.router import Address, Router
from auditor.analysis.site import Site
from auditor.analysis.witnesses import may_have_effects
from auditor.errors import AuditError
from auditor.model.routes import Route
from auditor.probe.target import Target

_KINDS_COMPARED = 50  # routes with unlike throttles, among which a pair is sought
_STATUS_PAGE = re.compile(r"\b(ping|health|status|version)$")


class BaseUrl(Struct, frozen=True):
    """Where the app is served, and to whom."""

    url: httpx.URL
    host: str  # as the app sees it
    signed_in: bool

    def target(self, path: str, method: str) -> Target:
        """Whatever the path holds, the host stays that of the base."""
        path, _, query = path.partition("?")
        url = self.url.copy_with(path=quote(f"{self.url.path.rstrip('/')}/{path.lstrip('/')}", safe="/%@:+,;="))
        return Target(url.copy_merge_params(query) if query else url, method)

    def route_of(self, target: Target, site: Site) -> Route | None:
        prefix = self.url.path.rstrip("/") + "/"
        if target.url.netloc != self.url.netloc or not f"{target.url.path}/".startswith(prefix):
            return None
        path = target.url.raw_path.decode().partition("?")[0].split("/", prefix.count("/"))[prefix.count("/") :]
        found = Router(site.app).match(target.method, Address(f"/{''.join(path)}", self.host)).found
        return found.route if found and found.is_likely else None

    def serves(self, route: Route) -> bool:
        return not route.domain or Pattern(route.domain, {}, ".").fits(self.host) is not False


class _Candidate(Struct, frozen=True):
    route: Route
    path: str
    allowances: tuple[Allowance, ...]  # empty when its throttle could not be read

    @property
    def limit(self) -> int:
        return min((each.rate.attempts or 0 for each in self.allowances), default=0)


def choose_targets(base: BaseUrl, sites: Sequence[Site]) -> tuple[Target, Target | None]:
    """Two GET routes that should share a counter by mistake; else the roomiest, and one that should be apart."""
    for site in sites:
        if candidates := _candidates(base, site)[:_KINDS_COMPARED]:
            pairs = [(first, second) for place, first in enumerate(candidates) for second in candidates[place + 1 :]]
            mistaken = [pair for pair in pairs if _share_by_mistake(*pair)]
            apart = [pair for pair in pairs if pair[0] is candidates[0] and _are_apart(*pair)]
            if not mistaken and not apart:
                return base.target(candidates[0].path, "GET"), None
            first, second = (mistaken or apart)[0]
            return base.target(first.path, "GET"), base.target(second.path, "GET")
    whom = "" if base.signed_in else " that guests reach"
    raise AuditError(
        f"--project: found no throttled GET route{whom}, for this host, that has no parameters and looks safe to call; "
        "name one with --route (and --method), or sign in with --header"
    )


def _candidates(base: BaseUrl, site: Site) -> list[_Candidate]:
    """One route for each set of allowances, the best first."""
    ranked = sorted(_callable_routes(base, site), key=lambda each: _rank(each, base.signed_in))
    kinds: dict[tuple[Allowance, ...], _Candidate] = {}
    for candidate in ranked:
        kinds.setdefault(candidate.allowances, candidate)
    return list(kinds.values())


def _callable_routes(base: BaseUrl, site: Site) -> Iterator[_Candidate]:
    for route in site.counters.throttled:
        path = re.sub(r"(?:^|/)\{\w+\?\}", "", route.uri)
        signed = any("ValidateSignature" in middleware for middleware in route.middleware)
        if "GET" not in route.methods or "{" in path or signed or may_have_effects(path) or not base.serves(route):
            continue
        throttles = site.counters.throttles(route, base.signed_in) if route.guests or base.signed_in else ()
        allowances = tuple(each for applied in throttles for each in applied.allowances)
        if allowances or not all(applied.known for applied in throttles):
            yield _Candidate(route, path, allowances)


def _rank(candidate: _Candidate, signed_in: bool) -> tuple[object, ...]:
    route = candidate.route
    reads_only = route.action.endswith(("@index", "@show")) or _STATUS_PAGE.search(candidate.path) is not None
    unsure = route.conditional, signed_in and route.guests, route.origin != "app"
    return *unsure, -candidate.limit, not reads_only, len(route.uri)


def _common_counters(first: _Candidate, second: _Candidate) -> list[tuple[Allowance, Allowance]]:
    return [(one, two) for one in first.allowances for two in second.allowances if one.counter == two.counter]


def _are_apart(first: _Candidate, second: _Candidate) -> bool:
    return bool(first.allowances and second.allowances) and not _common_counters(first, second)


def _share_by_mistake(first: _Candidate, second: _Candidate) -> bool:
    return any(one.rate != two.rate for one, two in _common_counters(first, second))
