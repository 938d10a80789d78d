"""Addresses, ranges and forwarded chains, as Symfony's IpUtils and Request treat them."""

from bisect import bisect_left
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


class Ranges:
    """Ranges joined and sorted, so that a question about them does not have to look at each."""

    def __init__(self, ranges: Iterable[Network]) -> None:
        self._joined: list[Network] = []
        for each in sorted(ranges):
            previous = self._joined[-1] if self._joined else None
            if previous and previous.bits == each.bits and each.first <= previous.last + 1:
                self._joined[-1] = Network(each.bits, previous.first, max(previous.last, each.last))
            else:
                self._joined.append(each)

    def cover(self, wanted: Network) -> bool:
        """Whether, taken together, they hold all of `wanted`."""
        found = self._first_overlap(wanted)
        return found is not None and found.first <= wanted.first and wanted.last <= found.last

    def overlap(self, wanted: Network) -> bool:
        return self._first_overlap(wanted) is not None

    def _first_overlap(self, wanted: Network) -> Network | None:
        place = bisect_left(self._joined, (wanted.bits, wanted.first), key=lambda each: (each.bits, each.last))
        return next(filter(wanted.overlaps, self._joined[place : place + 1]), None)


# All unicast IPv4 addresses, and all global IPv6 addresses.
INTERNET = (Network(32, 1 << 24, (224 << 24) - 1), Network(128, 1 << 125, (1 << 126) - 1))


def covers_everyone(ranges: Sequence[Network]) -> bool:
    return any(map(Ranges(ranges).cover, INTERNET))


def holds(ranges: Sequence[Network], places: Sequence[Network]) -> bool | None:
    """Whether a host somewhere in `places` (anywhere, if there are none) is in the ranges; None if that depends."""
    if not ranges:
        return False
    joined = Ranges(ranges)
    if all(map(joined.cover, places or INTERNET[:1])):
        return True
    return None if not places or any(map(joined.overlap, places)) else False


def client_address(peer: Address, forwarded: Sequence[Address], trusted: Callable[[Address], bool]) -> Address:
    """`$request->ip()`: the rightmost untrusted entry of the chain that ends in the peer, else the leftmost entry."""
    chain = [*forwarded, peer]
    return next((address for address in reversed(chain) if not trusted(address)), chain[0])
