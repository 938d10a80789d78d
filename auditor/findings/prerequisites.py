"""What a witness's requests need to get as far as the fault: a session, a CSRF token and parameters that fit."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import dropwhile

from msgspec.structs import replace

from auditor.analysis.counters import Counters
from auditor.analysis.routing.patterns import Pattern
from auditor.analysis.witnesses import may_have_effects
from auditor.findings.result import Reported, Result
from auditor.model.access import READING_METHODS
from auditor.model.keys import Part
from auditor.model.routes import Route
from auditor.model.wiring import Constraints
from auditor.model.witness import Session, Step

_VALUES = ("1", "a", "en", "2020", "00000000-0000-4000-8000-000000000000", "0" * 26, "a" * 32, "a" * 40, "a" * 64)
_PAGES_TRIED = 20
_SHORTEST_SESSION = 600  # seconds; after a longer wait, a step starts a session again


def with_prerequisites(result: Result) -> tuple[Reported, ...]:
    """Each witness is completed for the first environment in which its finding holds."""
    boots = {id(site.app): _Prerequisites(site.counters) for app in result.apps for site in app.sites}
    sites = {(app.root, site.environment.name): boots[id(site.app)] for app in result.apps for site in app.sites}

    def completed(reported: Reported) -> Reported:
        finding = reported.finding
        found = next(filter(None, (sites.get((reported.app, name)) for name in reported.environments)), None)
        if found is None or not finding.witness:
            return reported
        if found.needs_signature(finding.witness):
            return replace(reported, finding=replace(finding, witness=()))
        witness = tuple(found.added_to(finding.witness))
        # With no page to start one, the reader's one session would be sent each time.
        is_stuck = any(step.new_sessions and step.session and step.session.page is None for step in witness)
        return replace(reported, finding=replace(finding, witness=() if is_stuck else witness))

    return tuple(map(completed, result.findings))


class _Prerequisites:
    def __init__(self, counters: Counters) -> None:
        self._counters = counters
        self._app = counters.app

    def added_to(self, witness: tuple[Step, ...]) -> Iterator[Step]:
        routes = list(map(self._route, witness))
        spent = {key for step, route in zip(witness, routes, strict=True) if route for key in self._spent(route, step)}
        opened: dict[int, tuple[int, str | None, Session]] = {}
        for number, (step, route) in enumerate(zip(witness, routes, strict=True)):
            if route is None:
                yield step
                continue
            step = replace(step, parameters=tuple(self._parameters(route)))
            has_token = self._needs_token(route, step)
            if not has_token and (step.new_sessions or not self._counts_by_session(route, step)):
                yield step
                continue
            node, domain, session = opened.get(step.client, (0, None, None))
            is_alive = (node, domain) == (step.node, step.domain) and step.wait < _SHORTEST_SESSION
            if session and is_alive and session.has_token >= has_token and not step.new_sessions:
                yield replace(step, session=Session(session.page, has_token, is_open=True))
                continue
            page, wait = self._page(step, spent, has_token=has_token, may_wait=number == 0 and not step.new_sessions)
            opened[step.client] = step.node, step.domain, Session(page, has_token, wait=wait)
            yield replace(step, session=opened[step.client][2])

    def needs_signature(self, witness: tuple[Step, ...]) -> bool:
        """Whether a request is refused as unsigned before a throttle counts it. Only the app can sign a URL."""
        for route in filter(None, map(self._route, witness)):
            throttles = {each.middleware for each in route.throttles}
            behind = dropwhile(lambda name: "ValidateSignature" not in name, route.middleware)
            if any(name.partition(":")[0] in throttles for name in behind):
                return True
        return False

    def _route(self, step: Step) -> Route | None:
        return self._routes.get((step.method, step.domain, _without_query(step.uri)))

    @cached_property
    def _routes(self) -> dict[tuple[str, str | None, str], Route]:
        return {(method, route.domain, route.uri): route for route in self._app.routes for method in route.methods}

    @cached_property
    def _constraints(self) -> dict[tuple[tuple[str, ...], str | None, str], Constraints]:
        declared = self._app.wiring.declared
        return {(each.route.methods, each.route.domain, each.route.uri): each.constraints for each in declared}

    def _parameters(self, route: Route) -> Iterator[tuple[str, str | None]]:
        names = re.findall(r"\{(\w+)\}", f"{route.domain}{route.uri}")
        constraints = self._constraints.get((route.methods, route.domain, route.uri), {}) if names else {}
        for name in filter(constraints.get, names):
            pattern = Pattern(f"{{{name}}}", constraints)
            words = re.findall(r"[\w.-]+", constraints[name] or "")[:3]  # of a list such as `csv|pdf`
            value = next(filter(pattern.matches, (*_VALUES, *words)), None)
            if value != "1":
                yield name, value

    def _checks_token(self, route: Route) -> bool:
        return any(name.partition(":")[0] in self._app.checks.csrf_classes for name in route.middleware)

    def _needs_token(self, route: Route, step: Step) -> bool:
        is_checked = step.method not in READING_METHODS and route.access.csrf is not False
        return is_checked and self._checks_token(route) and 419 not in dict(step.statuses)

    def _spent(self, route: Route, step: Step) -> dict[object, int | None]:
        """The counters that a request spends, each with its window. Those that we cannot name are under None."""
        throttles = self._counters.throttles(route, step.signed_in)
        spent: dict[object, int | None] = {hand.at: None for hand in route.hand_limiters}
        spent |= {each.counter: each.rate.seconds for applied in throttles for each in applied.allowances}
        return spent if all(applied.known for applied in throttles) else spent | {None: None}

    def _counts_by_session(self, route: Route, step: Step) -> bool:
        throttles = self._counters.throttles(route, step.signed_in)
        keys = [each.counter.parts for applied in throttles for each in applied.allowances]
        keys += (limit.key for hand in route.hand_limiters for outcome in hand.guest.outcomes for limit in outcome)
        return any(part.kind is Part.SESSION for key in keys for part in key)

    @cached_property
    def _pages(self) -> dict[str | None, list[Route]]:
        """For each domain, the GET routes that start a session. Those that hand out a token and do least come first."""

        def rank(route: Route) -> tuple[object, ...]:
            is_limited = bool(route.throttles or route.hand_limiters)
            is_form = re.search("csrf|login$|^/$", route.uri) is not None
            unsure = route.conditional, not route.guests, route.development_only
            return not self._checks_token(route), is_limited, *unsure, not is_form, len(route.uri)

        pages: dict[str | None, list[Route]] = {}
        for route in self._app.routes:
            is_plain = "GET" in route.methods and "{" not in route.uri and not may_have_effects(route.uri)
            if is_plain and route.access.session and not route.access.only_stateful:
                pages.setdefault(route.domain, []).append(route)
        return {domain: sorted(routes, key=rank)[:_PAGES_TRIED] for domain, routes in pages.items()}

    def _page(self, step: Step, spent: set[object], *, has_token: bool, may_wait: bool) -> tuple[str | None, int]:
        """A page that leaves the witness's counters alone, else one whose request can be waited out."""
        pages = (*self._pages.get(step.domain, ()), *self._pages.get(None, ()))
        waits: dict[str, int] = {}
        for page in filter(self._checks_token, pages) if has_token else pages:
            windows = [seconds for key, seconds in self._spent(page, step).items() if key is None or key in spent]
            if not windows or (may_wait and all(seconds and seconds < _SHORTEST_SESSION for seconds in windows)):
                waits.setdefault(page.uri, max((seconds + 1 for seconds in windows if seconds), default=0))
        return min(waits.items(), key=lambda each: each[1], default=(None, 0))


def _without_query(uri: str) -> str:
    return re.split(r"\?(?!\})", uri, maxsplit=1)[0]
