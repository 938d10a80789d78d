"""The picture of a request with a forged address, on its way to the limiter."""

from msgspec import Struct

from auditor.analysis.client_address import LimiterAddress, forged_through_gateway, limiter_address
from auditor.analysis.forwarding import CLIENT, FORGED, RequestTrace, Sees, Sender, Stop, follow, gateway
from auditor.analysis.site import Site
from auditor.analysis.trusted import Trusted, trusted_lists
from auditor.findings.address_answer import address_answer, whose_address
from auditor.findings.result import AuditedApp
from auditor.model.headers import FORWARDED_FOR
from auditor.model.proxies import Header
from auditor.wording import HANDLING

_TONES = {Sees.CLIENT: "good", Sees.PROXY: "warning", Sees.CLAIM: "error", Sees.DEPENDS: "neutral"}
_WORST_FIRST = ("error", "warning", "neutral", "good")
_MAX_ENTRIES = 3


class Box(Struct, frozen=True):
    """One box on the way in. `sends` is the X-Forwarded-For that leaves it."""

    name: str
    text: str
    tone: str = "neutral"
    believes: bool = False  # this is where the forged address is taken for true
    sends: tuple[tuple[str, str], ...] = ()  # each entry with its tone


class Way(Struct, frozen=True):
    caption: str
    nodes: tuple[Box, ...]


class AddressDiagram(Struct, frozen=True):
    """Environments that have the same answer and the same pictures."""

    environments: list[str]
    answer: str
    tone: str
    ways: tuple[Way, ...]


def diagrams(app: AuditedApp) -> list[AddressDiagram]:
    found: dict[tuple[str, tuple[Way, ...]], AddressDiagram] = {}
    for site in app.sites:
        seen = limiter_address(site.app, site.environment)
        answer, ways = address_answer(seen), _ways(site, seen)
        diagram = found.setdefault((answer, ways), AddressDiagram([], answer, _tone(seen, ways), ways))
        diagram.environments.append(site.environment.name)
    return sorted(found.values(), key=lambda diagram: _WORST_FIRST.index(diagram.tone))


def _tone(seen: LimiterAddress, ways: tuple[Way, ...]) -> str:
    """A forged address that is believed on some ways in only is still worth a warning."""
    believed = any(node.believes for way in ways for node in way.nodes)
    return "warning" if believed and seen.sees is not Sees.CLAIM else _TONES[seen.sees]


def _ways(site: Site, seen: LimiterAddress) -> tuple[Way, ...]:
    found = []
    for trace in seen.traces:
        trusted = trusted_lists(site.app.proxies)[0]
        first = trace.way.hops[0].name if trace.way.hops else None
        if seen.supposed:
            caption = f"If {first} stands in front" if first else "If clients connect directly"
        else:
            caption = f"Through {first}" if first else "Straight to the published port"
        found.append(_way(caption, trace, trusted, CLIENT))
        if trace.sees is not Sees.CLAIM and forged_through_gateway(trace.way, trusted):
            masked = gateway(trace.way)
            caption = "If a client arrives through Docker's gateway"
            found.append(_way(caption, follow(trace.way, trusted, masked), trusted, masked))
    return tuple(dict.fromkeys(found))


def _way(caption: str, trace: RequestTrace, trusted: Trusted, client: Sender) -> Way:
    forges, sends = ("the header", (FORGED,)) if trace.header == FORWARDED_FOR else (trace.header, ())
    nodes = [Box("Client", f"Forges {forges}", sends=_header(sends))]
    if client is not CLIENT:
        nodes.append(Box("Docker", "Relays it from the gateway's private address", sends=_header(sends)))
    nodes += (_hop(stop, trace.header) for stop in trace.stops)
    forged = trace.sees is Sees.CLAIM
    believes = forged and not any(node.believes for node in nodes)
    nodes.append(Box("Laravel", _trusts(trusted), "error" if believes else "neutral", believes))
    counted = whose_address(trace.sees, trace.counted.name)
    together = ", so all clients count as one" if trace.sees is Sees.PROXY else ""
    conditions = ", if the trusted list holds each hop" if set(trace.assumed) - {client} else ""
    nodes.append(Box("Limiter", f"Counts by {counted}{together}{conditions}", _TONES[trace.sees]))
    return Way(caption, tuple(nodes))


def _hop(stop: Stop, header: str) -> Box:
    hop = stop.hop
    if stop.believes_forgery:
        return Box(hop.name, f"Takes the address from {header}", "error", True, _header(stop.forwarded_for))
    return Box(hop.name, f"{HANDLING[stop.handling].capitalize()} the header", sends=_header(stop.forwarded_for))


def _header(entries: tuple[Sender, ...]) -> tuple[tuple[str, str], ...]:
    names = {Sees.CLAIM: "forged", Sees.DEPENDS: "unknown"}
    words = ((names.get(sender.kind, sender.name), _TONES[sender.kind]) for sender in entries)
    return tuple(words) or (("empty", "neutral"),)


def _trusts(trusted: Trusted) -> str:
    if not trusted.anyone:
        return "Trusts no proxy"
    if not trusted.trust.headers & Header.FOR:
        return "Ignores the header"
    if trusted.everyone:
        return "Trusts every address" if trusted.every_hop else "Trusts whoever connects"
    entries = list(dict.fromkeys(entry.proxy.written for entry in trusted.entries if entry.ranges))
    more = f" and {len(entries) - _MAX_ENTRIES} more" if len(entries) > _MAX_ENTRIES else ""
    return f"Trusts {', '.join(entries[:_MAX_ENTRIES])}{more}"
