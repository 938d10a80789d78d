"""The places, advice and witnesses that the proxy rules share."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from msgspec.structs import replace

from auditor.analysis.client_address import shown_ways
from auditor.analysis.counters import Counters, audiences
from auditor.analysis.simulator import SimulatedClient
from auditor.analysis.site import Site
from auditor.analysis.trusted import Trusted
from auditor.analysis.witnesses import Simulation, simplest
from auditor.findings.finding import Cause, Label, value_source
from auditor.model.environment import Environment
from auditor.model.keys import Key, Part
from auditor.model.proxies import Header, Idle, IdleSetting, Proxy, Trust
from auditor.model.routes import Route
from auditor.model.way_in import WayIn
from auditor.model.witness import Step
from auditor.source.paths import is_php
from auditor.source.span import Span
from auditor.wording import HANDLING, listed, plural, route_method, route_path

SETTING = "the trusted proxies"
_ROUTES_TRIED = 5


def known_ways(environment: Environment) -> tuple[WayIn, ...]:
    """Also those of the services that load this env file. They may excuse a setting, but prove nothing against it."""
    return environment.ways_in or tuple(way for service in environment.loaded_by for way in service.ways_in)


def platform_ways(site: Site) -> tuple[WayIn, ...]:
    """The ways in, where nobody can go round them. A setting in the code is there for the sake of these.

    An environment for development, or one whose files show no way in, takes those of the app's deployments.
    """
    environment, ways = site.environment, shown_ways(site.environment)
    is_only_declared = not environment.deployed and all(way.at is None for way in ways)
    if not any(way.sole for way in ways) and (environment.development or is_only_declared or not ways):
        ways = tuple(way for each in site.deployments for way in shown_ways(each)) or ways
    return ways if all(way.sole for way in ways) else ()


def may_run_elsewhere(site: Site) -> bool:
    """A deployment that shows no way in, and whose variables no platform is known to use."""
    environment = site.environment
    return environment.deployed and not (shown_ways(environment) or environment.loaded_by)


def advised_ways(site: Site) -> tuple[WayIn, ...]:
    return platform_ways(site) or known_ways(site.environment)


def routers_of(way: WayIn) -> WayIn:
    """A platform's way in without the app's own web server, for when what that does is not known."""
    return replace(way, hops=tuple(hop for hop in way.hops if not hop.rewrites)) if way.sole else way


def is_confirmed(way: WayIn) -> bool:
    return all(hop.confirmed for hop in way.hops)


def open_ways(environment: Environment) -> tuple[WayIn, ...]:
    """Ways in that are shown from end to end, outside development, so that what happens on them is proven."""
    return () if environment.development else tuple(way for way in shown_ways(environment) if way.public)


def is_harmless(idle: IdleSetting, environment: Environment) -> bool:
    """A leftover class, or an early env() of a variable that no env file offers."""
    is_unset = idle.cause is Idle.ENV_TOO_EARLY and idle.written not in environment.dotenv
    return is_unset or idle.cause is Idle.LEFTOVER_CLASS


def branch_sentence(trust: Trust) -> str:
    return f" Whether this setting applies depends on a value that {trust.condition}." if trust.condition else ""


def address_header(trust: Trust) -> str:
    return "X-Forwarded-For" if trust.headers & Header.FOR else "Forwarded"


def is_speculative(site: Site, trust: Trust) -> bool:
    """One branch of a setting that is made at run time, such as from the database."""
    return trust.condition is not None and any(other.unknown for other in site.app.proxies.trusts)


def origin_labels(proxies: Iterable[Proxy], primary: Span) -> tuple[Label, ...]:
    places = dict.fromkeys(at for proxy in proxies for at in proxy.origin if not _nested(at, primary))
    return tuple(value_source(at) for at in list(places)[:4])


def trust_cause(trusted: Trusted, culprits: Sequence[Proxy] = ()) -> Cause:
    """What findings about one list have in common. The line to edit is one outside PHP that gives all the culprits."""
    sources = {proxy.origin[0] if proxy.origin else trusted.trust.at for proxy in culprits}
    value_at = next((at for at in sources if len(sources) == 1 and not is_php(at.file)), None)
    return Cause(f"{'everyone' if trusted.everyone else 'some'} trusted at {trusted.trust.at}", value_at=value_at)


def way_labels(way: WayIn) -> tuple[Label, ...]:
    """Of several hops that one line stands for, the last speaks."""
    labels = {way.at: "anyone can connect here"} if way.at and way.public else {}
    labels |= {hop.at: f"{hop.name} {HANDLING[hop.forwarded_for]} X-Forwarded-For" for hop in way.hops if hop.at}
    return tuple(Label(at, message) for at, message in labels.items())


def listing(texts: Iterable[str]) -> str:
    """Each text once, and at most four of them."""
    distinct = list(dict.fromkeys(texts))
    shown = distinct if len(distinct) <= 4 else [*distinct[:3], f"{len(distinct) - 3} more"]
    return listed(shown)


def forged_witness(counters: Counters, header: str = "X-Forwarded-For", note: str = "") -> tuple[Step, ...]:
    """A client uses up a limit, then carries on under forged addresses."""
    forged = ((header, "for=203.0.113.{i}" if header == "Forwarded" else "203.0.113.{i}"),)

    def carries_on(simulation: Simulation, route: Route, signed_in: bool) -> bool:
        if not simulation.exhaust(route, SimulatedClient(signed_in=signed_in), note=note):
            return False
        client = SimulatedClient(signed_in=signed_in, changing=(Part.ADDRESS,))
        return simulation.send(route, 3, client, headers=forged, note="each forged address has a new allowance") == 3

    return _first_witness(counters, carries_on)


def lifted_sentence(site: Site) -> str:
    """Names a limit on guests that a forged address gets round: one on a login, else the strictest."""
    counted = [
        (route, member.rate.attempts)
        for counter in site.counters.all
        if any(_has_address(key.parts) for key in counter.keys)
        for member in counter.members
        for route in member.routes
        if not member.misread
    ]
    counted += [
        (route, limit.attempts)
        for route in site.app.routes
        for limiter in route.hand_limiters
        if limiter.guests
        for outcome in limiter.guest.outcomes
        for limit in outcome
        if _has_address(limit.key)
    ]
    ranked = [
        ("login" not in route.uri, attempts, len(route.uri), route_path(route))
        for route, attempts in counted
        if attempts and route.guests and route.used
    ]
    if not ranked:
        return ""
    _, attempts, _, path = min(ranked)
    return f" That voids the limit of {plural(attempts, 'attempt')} for each address on {path}."


def _has_address(key: Key) -> bool:
    return any(part.kind is Part.ADDRESS for part in key)


def pooled_witness(counters: Counters) -> tuple[Step, ...]:
    """One client uses up a limit, and another is refused."""

    def locks_out(simulation: Simulation, route: Route, signed_in: bool) -> bool:
        first, second = (SimulatedClient(number, signed_in, fixed=((Part.ADDRESS, "proxy"),)) for number in (1, 2))
        if not simulation.exhaust(route, first, note="through the proxy"):
            return False
        return simulation.send(route, 1, second, note="another client's first request is refused") == 0

    return _first_witness(counters, locks_out)


def plain_step(route: Route, status: int, headers: tuple[tuple[str, str], ...] = (), note: str = "") -> Step:
    """One request whose outcome has nothing to do with counters."""
    return Step(route_method(route), route.uri, 1, ((status, 1),), route.domain, headers, note=note)


def _first_witness(counters: Counters, shows: Callable[[Simulation, Route, bool], bool]) -> tuple[Step, ...]:
    for route in _limited_by_address(counters):
        simulation = Simulation(counters)
        if shows(simulation, route, audiences(route)[0]) and simulation.witness:
            return simulation.witness
    return ()


def _limited_by_address(counters: Counters) -> Iterator[Route]:
    """Those that the app uses, and the strictest first, as they make the shortest witness."""
    members = [
        member
        for counter in counters.all
        if any(_has_address(key.parts) for key in counter.keys)
        for member in counter.members
        if member.rate.attempts and not member.misread
    ]
    members.sort(key=lambda member: (not any(route.used for route in member.routes), member.rate.attempts))
    for member in members[:_ROUTES_TRIED]:
        yield simplest([route for route in member.routes if route.guests] or member.routes)


def _nested(one: Span, other: Span) -> bool:
    return one.file == other.file and one.start < other.end and other.start < one.end
