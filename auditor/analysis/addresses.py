"""Addresses, ranges and forwarded chains, as Symfony's IpUtils and Request treat them."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from auditor.networks import Network, parse_address, parse_mask

Address = TypeVar("Address")


def crashes(entry: str | None) -> bool:
    """Whether matching against this entry throws: it is null, or its mask is text that passes PHP's range check."""
    if entry is None:
        return True
    address, _, mask = entry.partition("/")
    if parse_mask(mask) is not None or not mask or (parsed := parse_address(address)) is None:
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
