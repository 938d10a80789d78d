"""Which address the limiter sees, for one app in one environment."""

from msgspec import Struct

from auditor.analysis.addresses import covers_everyone
from auditor.analysis.forwarding import Journey, Sees, follow, gateway
from auditor.analysis.trusted import Trusted, effective_overwrites, trusted_lists
from auditor.model.application import Application
from auditor.model.environment import Environment
from auditor.model.proxies import Header
from auditor.model.way_in import DOCKER_GATEWAYS, Handling, Hop, WayIn
from auditor.networks import networks

_WORST_FIRST = (Sees.CLAIM, Sees.PROXY, Sees.CLIENT)
_THROUGH_GATEWAY = f"; from a client that arrives through the Docker gateway, {Sees.CLAIM.value}"
_LIKELY_WAYS = (WayIn(gateways=DOCKER_GATEWAYS), WayIn((Hop("a proxy", None, Handling.APPEND),)))


class Sighting(Struct, frozen=True):
    sees: Sees
    line: str  # one sentence, with the condition if there is one
    journeys: tuple[Journey, ...] = ()  # one for each way in
    supposed: bool = False  # no front is shown, so the journeys are examples: direct, and through one proxy


def sighting(app: Application, environment: Environment) -> Sighting:
    branches = trusted_lists(app.proxies)
    answers = [_answer(trusted, environment) for trusted in branches]
    if len({answer.line for answer in answers}) != 1:
        return _unknown("which proxy setting is in force could not be decided")
    answer = answers[0]
    for overwrite in effective_overwrites(app):
        if not overwrite.checks_peer and answer.sees is not Sees.CLAIM:
            claim = f"{Sees.CLAIM.value} in {overwrite.header}, unless a front sets that header on every request"
            return Sighting(Sees.DEPENDS, _line(claim))
    return answer


def shown_ways(environment: Environment) -> tuple[WayIn, ...]:
    """The ways in that say something: a closed port with no hop only tells that the front is elsewhere."""
    return tuple(way for way in environment.ways_in if way.hops or way.public)


def _answer(trusted: Trusted, environment: Environment) -> Sighting:
    if trusted.crashing:
        return _unknown("an entry in the list of trusted proxies crashes the request")
    if trusted.summary == "unknown":
        return _unknown("the list of trusted proxies could not be read")
    if trusted.anyone and trusted.trust.headers & (Header.FORWARDED | Header.FOR) == Header.FORWARDED:
        return _unknown("the app reads the Forwarded header, and what the front does to that is not followed")
    if not (ways := shown_ways(environment)):
        journeys = tuple(follow(way, trusted) for way in _LIKELY_WAYS)
        return Sighting(Sees.DEPENDS, _line(_behind_unknown_front(trusted, environment)), journeys, supposed=True)
    journeys = tuple(follow(way, trusted) for way in ways)
    worst = min(journeys, key=lambda journey: _WORST_FIRST.index(journey.sees))
    text = f"the address of {worst.counted.name} for every client" if worst.sees is Sees.PROXY else worst.sees.value
    if any(journey.sees is not worst.sees for journey in journeys):
        text += f" on the way in through {worst.way.hops[0].name if worst.way.hops else 'the published port'}"
    conditions = [f"{party.name} connects from a trusted address" for party in worst.assumed]
    if worst.sees is Sees.CLAIM:
        unread = (stop.hop.name for stop in worst.stops if stop.handling is Handling.UNKNOWN)
        conditions += [f"{name} passes X-Forwarded-For on" for name in unread]
    if not worst.way.public and worst.sees is not Sees.PROXY:
        conditions.append(f"no other proxy stands before {worst.way.hops[0].name}")
    if conditions:
        text += f", if {' and '.join(conditions)}"
    if worst.sees is not Sees.CLAIM and any(forged_through_gateway(way, trusted) for way in ways):
        text += _THROUGH_GATEWAY
    return Sighting(Sees.DEPENDS if conditions else worst.sees, _line(text), journeys)


def forged_through_gateway(way: WayIn, trusted: Trusted) -> bool:
    if not (way.public and way.gateways and (trusted.anyone or any(hop.real_address for hop in way.hops))):
        return False
    return follow(way, trusted, gateway(way)).sees is Sees.CLAIM


def _behind_unknown_front(trusted: Trusted, environment: Environment) -> str:
    for setting in environment.real_addresses:
        if covers_everyone(networks(setting.sources)):
            return f"{Sees.CLAIM.value} in {setting.header}, unless a front sets that header on every request"
    if not (trusted.anyone and trusted.trust.headers & Header.FOR):
        return f"{Sees.CLIENT.value} if no HTTP proxy stands in front, and otherwise the proxy's"
    if trusted.every_hop:
        return f"{Sees.CLAIM.value}, unless every request passes a proxy that replaces X-Forwarded-For"
    if trusted.caller:
        return f"{Sees.CLAIM.value}, unless every request passes a proxy that appends to X-Forwarded-For or replaces it"
    text = f"{Sees.CLIENT.value}, if the trusted list holds every proxy in front and no client"
    return text + _THROUGH_GATEWAY if forged_through_gateway(_LIKELY_WAYS[0], trusted) else text


def _unknown(reason: str) -> Sighting:
    return Sighting(Sees.DEPENDS, f"What the limiter sees is not known: {reason}.")


def _line(text: str) -> str:
    return f"The limiter sees {text}."
