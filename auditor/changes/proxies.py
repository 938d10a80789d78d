"""What has become of the trust in proxies."""

from collections.abc import Iterable, Iterator
from functools import reduce
from operator import or_

from msgspec import Struct

from auditor.analysis.addresses import Ranges
from auditor.analysis.site import Site
from auditor.analysis.trusted import trusted_lists
from auditor.changes.effect import Effect, Lead
from auditor.findings.change_kinds import Kind
from auditor.model.proxies import Header
from auditor.networks import Network
from auditor.wording import listed

_MAX_ENTRIES = 4
_NOBODY, _LISTED, _CALLER, _EVERY_HOP = range(4)


class _Reach(Struct, frozen=True):
    """The most that any branch trusts."""

    level: int
    ranges: frozenset[Network]
    headers: Header
    unknown: bool


def proxy_effects(before: Site, after: Site) -> Iterator[Effect]:
    old, new = _reach(before), _reach(after)
    if old == new or not after.app.proxies.trusts:
        return
    kind, text = Kind.CHANGED_PROXY_TRUST, f"The trusted proxies went from {_told(before)} to {_told(after)}"
    leads = [*_places(after, False), *_places(before, True)]
    is_everyone = new.level > max(old.level, _LISTED)
    if (old.unknown or new.unknown) and not (is_everyone and not old.unknown):
        kind = Kind.UNKNOWN
    elif new.level > old.level or (new.level == old.level == _LISTED and _has_grown(old.ranges, new.ranges)):
        kind = Kind.WIDER_PROXY_TRUST
    elif old.level == new.level and (new.level != _LISTED or _covers(new.ranges, old.ranges)):
        if old.headers == new.headers:
            return
        text = f"Proxies are no longer believed about {_headers(old.headers & ~new.headers)}"
    if (more := new.headers & ~old.headers) and old.level and kind is Kind.CHANGED_PROXY_TRUST:
        text = f"Proxies are now believed about {_headers(more)}"
        # A new release adds to the default, and the port, the scheme and the prefix say nothing of who is calling.
        kind = Kind.WIDER_PROXY_TRUST if more & (Header.FOR | Header.FORWARDED | Header.HOST) else kind
        leads[:0] = (Lead(each.headers_at) for each in after.app.proxies.trusts if each.headers_at)
    yield Effect(kind, text, leads[0], tuple(leads), ("proxies", "HEADER_"))


def _reach(site: Site) -> _Reach:
    lists = trusted_lists(site.app.proxies)
    level = max(
        (_EVERY_HOP if each.every_hop else _CALLER if each.caller else int(each.anyone) for each in lists), default=0
    )
    headers = reduce(or_, (each.trust.headers for each in lists if each.anyone), Header(0))
    ranges = frozenset(one for each in lists for one in each.ranges)
    return _Reach(level, ranges, headers, any(each.trust.unknown for each in lists))


def _covers(ranges: frozenset[Network], others: frozenset[Network]) -> bool:
    return all(map(Ranges(list(ranges)).cover, others))


def _has_grown(old: frozenset[Network], new: frozenset[Network]) -> bool:
    """One address in place of another is a move."""
    sizes = ([sum(each.size for each in side if each.bits == bits) for side in (old, new)] for bits in (32, 128))
    return not _covers(old, new) and any(then < now for then, now in sizes)


def _told(site: Site) -> str:
    lists = trusted_lists(site.app.proxies)
    if any(each.everyone for each in lists):
        return "every address in the chain" if any(each.every_hop for each in lists) else "whoever connects"
    entries = list(dict.fromkeys(one.proxy.written for each in lists for one in each.entries if one.ranges))
    if len(entries) > _MAX_ENTRIES:
        entries[_MAX_ENTRIES - 1 :] = [f"{len(entries) - _MAX_ENTRIES + 1} more"]
    unread = ["a value that we cannot read"] * any(each.trust.unknown for each in lists)
    return listed([*entries, *unread]) or "none"


def _headers(headers: Iterable[Header]) -> str:
    return listed(
        "Forwarded" if each is Header.FORWARDED else f"X-Forwarded-{str(each.name).title()}" for each in headers
    )


def _places(site: Site, is_earlier: bool) -> Iterator[Lead]:
    for trust in site.app.proxies.trusts:
        yield from (Lead(at, is_earlier) for proxy in trust.proxies for at in proxy.origin)
        yield from (Lead(at, is_earlier) for at in (trust.at, trust.headers_at) if at)
