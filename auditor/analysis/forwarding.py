"""One request with a forged X-Forwarded-For, followed from the client to the limiter."""

from collections.abc import Sequence
from enum import Enum, auto

from msgspec import Struct

from auditor.analysis.addresses import client_address, covers_everyone, holds
from auditor.analysis.trusted import Trusted
from auditor.model.proxies import Header
from auditor.model.way_in import Handling, Hop, RealAddress, WayIn
from auditor.networks import Network, networks


class Sees(Enum):
    """Whose address the limiter gets."""

    CLIENT = auto()
    PROXY = auto()
    CLAIM = auto()  # one that the client made up
    DEPENDS = auto()  # the repository does not show enough


class Sender(Struct, frozen=True):
    """Someone whose address can turn up in the chain."""

    name: str
    kind: Sees
    addresses: tuple[str, ...] = ()
    position: int = 0  # tells two hops of one name apart


FORGED = Sender("forged address", Sees.CLAIM)
CLIENT = Sender("client", Sees.CLIENT)


class Stop(Struct, frozen=True):
    """A request as it leaves one hop."""

    hop: Hop
    handling: Handling  # what the hop did with X-Forwarded-For
    peer: Sender  # whom the next in line takes for its caller
    forwarded_for: tuple[Sender, ...]
    trusted: bool | None  # whether Laravel takes `peer` for a proxy; None if that depends on an unknown address


class RequestTrace(Struct, frozen=True):
    """The client sends `X-Forwarded-For: FORGED`, the request makes its stops, and the limiter counts `counted`."""

    way: WayIn
    stops: tuple[Stop, ...]
    counted: Sender
    assumed: tuple[Sender, ...] = ()  # hops taken to be on a list, though their addresses are not known

    @property
    def sees(self) -> Sees:
        return self.counted.kind


def gateway(way: WayIn) -> Sender:
    """A client whose address Docker has replaced with its gateway's."""
    return Sender("the Docker gateway", Sees.PROXY, way.gateways)


def follow(way: WayIn, trusted: Trusted, client: Sender = CLIENT) -> RequestTrace:
    ranges, caller = trusted.ranges, trusted.caller
    peer, forwarded, stops = client, [FORGED], []
    visitor = FORGED  # what a single-address header such as X-Real-IP holds
    for position, hop in enumerate(way.hops):
        if hop.real_address:
            peer = _real_address(hop.real_address, peer, forwarded, visitor)
        handling = hop.forwarded_for
        if _is_in(networks(hop.believes), peer) is not False:
            handling = Handling.APPEND
        forwarded = _forward(handling, forwarded, peer)
        if hop.proxies:
            visitor = peer if visitor is FORGED else visitor
            peer = Sender(hop.name, Sees.PROXY, hop.addresses, position)
        stops.append((hop, handling, peer, tuple(forwarded)))

    def trusts(sender: Sender) -> bool | None:
        return (caller and sender == peer) or _is_in(ranges, sender)

    believed = forwarded if trusted.trust.headers & Header.FOR else []
    counted = client_address(peer, believed, lambda sender: trusts(sender) is not False)
    chain = [*believed, peer]
    assumed = tuple(sender for sender in chain[chain.index(counted) + 1 :] if trusts(sender) is None)
    return RequestTrace(way, tuple(Stop(*stop, trusts(stop[2])) for stop in stops), counted, assumed)


def _forward(handling: Handling, forwarded: list[Sender], peer: Sender) -> list[Sender]:
    if handling is Handling.APPEND:
        return [*forwarded, peer]
    if handling is Handling.REPLACE:
        return [peer]
    return [] if handling is Handling.REMOVE else forwarded


def _real_address(setting: RealAddress, peer: Sender, forwarded: list[Sender], visitor: Sender) -> Sender:
    sources = networks(setting.sources)
    if _is_in(sources, peer) is False:
        return peer
    if setting.header.lower() != "x-forwarded-for":
        return visitor
    if setting.recursive:
        return client_address(peer, forwarded, lambda sender: _is_in(sources, sender) is not False)
    return forwarded[-1] if forwarded else peer


def _is_in(ranges: Sequence[Network], sender: Sender) -> bool | None:
    if not ranges:
        return False
    return holds(ranges, networks(sender.addresses)) if sender.kind is Sees.PROXY else covers_everyone(ranges)
