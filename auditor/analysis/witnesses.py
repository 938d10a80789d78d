"""Witnesses: request sequences whose statuses the simulator fills in."""

import re
from collections.abc import Iterable

from msgspec.structs import replace

from auditor.analysis.applied_throttles import AppliedThrottle
from auditor.analysis.counters import ENDLESS, Counters
from auditor.analysis.simulator import BurstResult, SimulatedClient, Simulator
from auditor.model.keys import Part
from auditor.model.routes import Route
from auditor.model.witness import Step
from auditor.wording import route_method

GUEST = SimulatedClient()

# Each limit that a request meets can have a finding, and each finding would send requests through all of them.
_MAX_LIMITS = 50
_EFFECTS = (
    "log-?out|sign-?out|delete|destroy|remove|revoke|clear|flush|reset|cron|install|update|create|cancel|toggle|enable"
    "|disable|verif|confirm|send|notif|subscribe|webhook|callback|import|export|backup|sync|migrate|impersonat|mail"
)


def may_have_effects(path: str) -> bool:
    """Real apps answer GET on paths like these by sending mail or changing data."""
    return re.search(_EFFECTS, path, re.IGNORECASE) is not None


def simplest(routes: Iterable[Route]) -> Route:
    """The route that is easiest to try by hand, and whose answers the fewest other throttles affect."""
    return min(routes, key=_difficulty)


def _difficulty(route: Route) -> tuple[int, ...]:
    return not route.used, route.conditional, len(route.throttles), "{" in route.uri, "GET" not in route.methods


class Simulation:
    """Requests sent in order to an app whose counters start fresh, in a working store unless `driver` says otherwise.

    simulation = Simulation(site.counters)
    allowed = simulation.exhaust(route)
    forger = SimulatedClient(changing=(Part.ADDRESS,))
    simulation.send(route, 1, forger, headers=(("X-Forwarded-For", "203.0.113.{i}"),))
    Finding(..., witness=simulation.witness)
    """

    def __init__(self, counters: Counters, driver: str | None = None) -> None:
        self._counters = counters
        self._simulator = Simulator(counters.app.release, driver)
        self._steps: list[Step] = []
        self._predictable = True

    @property
    def witness(self) -> tuple[Step, ...]:
        """Empty if a request met a throttle whose numbers we do not know, or too many limits."""
        return tuple(self._steps) if self._predictable else ()

    def send(
        self,
        route: Route,
        count: int = 1,
        client: SimulatedClient = GUEST,
        *,
        headers: tuple[tuple[str, str], ...] = (),
        wait: int = 0,
        note: str = "",
        fields: tuple[tuple[str, str], ...] = (),
        until_refused: bool = False,
    ) -> int | None:
        """How many of the requests succeed, or None if we cannot tell. `client` says what `headers` do to a key."""
        throttles = self._counters.throttles(route, client.signed_in)
        if not _can_simulate(throttles):
            self._predictable = False
        if not self._predictable:
            return None
        self._simulator.now += wait
        burst = self._simulator.send(throttles, client, count, until_refused=until_refused)
        if count == ENDLESS and burst.last.status == 200:
            self._predictable = False
            return None
        self._steps.append(replace(_step(route, burst, client), headers=headers, fields=fields, wait=wait, note=note))
        return dict(burst.statuses).get(200, 0)

    def exhaust(
        self,
        route: Route,
        client: SimulatedClient = GUEST,
        *,
        headers: tuple[tuple[str, str], ...] = (),
        wait: int = 0,
        note: str = "",
    ) -> int | None:
        """Send up to and including the first refusal. If none ever comes, this gives None and there is no witness."""
        return self.send(route, ENDLESS, client, headers=headers, wait=wait, note=note, until_refused=True)


def _can_simulate(throttles: tuple[AppliedThrottle, ...]) -> bool:
    if len(throttles) > _MAX_LIMITS or sum(len(applied.allowances) for applied in throttles) > _MAX_LIMITS:
        return False
    return all(applied.known for applied in throttles)


def _step(route: Route, burst: BurstResult, client: SimulatedClient) -> Step:
    return Step(
        method=route_method(route),
        uri=route.uri,
        count=sum(count for _, count in burst.statuses),
        statuses=burst.statuses,
        domain=route.domain,
        client=client.number,
        signed_in=client.signed_in,
        node=client.node,
        new_sessions=Part.SESSION in client.changing,
    )
