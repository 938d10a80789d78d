"""Addresses, ranges and forwarded chains, as Symfony's IpUtils and Request treat them."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from msgspec import Struct

Address = TypeVar("Address")


class Network(Struct, frozen=True, order=True):
    bits: int  # 32 or 128
    first: int
    last: int

    @property
    def size(self) -> int:
        return self.last - self.first + 1

    def overlaps(self, other: "Network") -> bool:
        return self.bits == other.bits and self.first <= other.last and other.first <= self.last


def network(entry: str) -> Network | None:
    """What an entry of a trusted list matches. Host bits are ignored; nothing is trimmed."""
    address, slash, mask = entry.partition("/")
    if (parsed := _address(address)) is None:
        return None
    bits, number = parsed
    prefix = _number(mask) if slash else bits
    if prefix is None or not (mask == "0" or (bits == 128) <= prefix <= bits):
        return None
    hosts = (1 << bits - int(prefix)) - 1
    return Network(bits, number & ~hosts, number | hosts)


def networks(entries: Iterable[str]) -> tuple[Network, ...]:
    return tuple(found for found in map(network, entries) if found)


def crashes(entry: str | None) -> bool:
    """Whether matching against this entry throws: it is null, or its mask is text that passes PHP's range check."""
    if entry is None:
        return True
    address, _, mask = entry.partition("/")
    if _number(mask) is not None or not mask or (parsed := _address(address)) is None:
        return False
    return "0" <= mask <= "32" if parsed[0] == 32 else "1" <= mask <= "128"


def covers(ranges: Iterable[Network], wanted: Network) -> bool:
    """Whether the ranges, taken together, hold all of `wanted`."""
    reached = wanted.first
    for candidate in sorted(filter(wanted.overlaps, ranges)):
        if candidate.first > reached:
            return False
        reached = max(reached, candidate.last + 1)
    return reached > wanted.last


# All unicast IPv4 addresses, and all global IPv6 addresses.
INTERNET = (Network(32, 1 << 24, (224 << 24) - 1), Network(128, 1 << 125, (1 << 126) - 1))


def covers_everyone(ranges: Sequence[Network]) -> bool:
    return any(covers(ranges, family) for family in INTERNET)


def holds(ranges: Sequence[Network], places: Sequence[Network]) -> bool | None:
    """Whether a host somewhere in `places` (anywhere, if there are none) is in the ranges; None if that depends."""
    if not ranges:
        return False
    if all(covers(ranges, place) for place in places or INTERNET[:1]):
        return True
    return None if not places or any(one.overlaps(place) for one in ranges for place in places) else False


def client_address(peer: Address, forwarded: Sequence[Address], trusted: Callable[[Address], bool]) -> Address:
    """`$request->ip()`: the rightmost untrusted entry of the chain that ends in the peer, else the leftmost entry."""
    chain = [*forwarded, peer]
    return next((address for address in reversed(chain) if not trusted(address)), chain[0])


def _address(text: str) -> tuple[int, int] | None:
    if not text or "%" in text:
        return None
    import ipaddress

    try:
        parsed = ipaddress.ip_address(text)
    except ValueError:
        return None
    return parsed.max_prefixlen, int(parsed)


def _number(text: str) -> float | None:
    """A PHP numeric string, which may have white space around it."""
    return float(text) if re.fullmatch(r"\s*[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?\s*", text, re.ASCII) else None
