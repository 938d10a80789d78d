"""For each plain throttle, the rival on its counter that does it the most harm."""

from collections.abc import Container, Iterator, Sequence
from enum import IntEnum

from msgspec import Struct

from auditor.analysis.counters import Counter, Counters, Declaration, Member, declaration


class Harm(IntEnum):
    """From least to most."""

    UNUSED_RIVAL = 1  # only a package's route that the app does not use has another limit
    EQUAL_LIMITS = 2
    OTHER_LIMIT = 3
    LONGER_WINDOW = 4  # the rival's window can hold this throttle's refusals for longer
    SHORTER_WINDOW = 5  # the rival's window can reset this throttle's count


class Clash(Struct, frozen=True):
    harm: Harm
    counter: Counter
    member: Member
    rivals: tuple[Member, ...]  # at most three; the first does the harm


def find_clashes(counters: Counters, set_aside: Container[Declaration]) -> list[Clash]:
    """One for each declaration: the worst, if it spends both a guest's counter and a user's."""
    worst: dict[Declaration, Clash] = {}
    for counter in sorted(counters.all, key=lambda counter: -len(counter.members)):
        if counter.limiter is None and len(counter.members) > 1:
            members = [m for m in counter.members if not m.misread and declaration(m.throttle) not in set_aside]
            for clash in _clashes(counter, members):
                key = declaration(clash.member.throttle)
                if key not in worst or clash.harm > worst[key].harm:
                    worst[key] = clash
    return list(worst.values())


def limit(member: Member) -> float:
    """A limit that each user's record holds ranks as the most generous."""
    return float("inf") if member.rate.attempts is None else member.rate.attempts


def _window(member: Member) -> int:
    return member.rate.seconds or 0


def _clashes(counter: Counter, members: list[Member]) -> Iterator[Clash]:
    used = [member for member in members if any(route.used for route in member.routes)]
    unused = [member for member in members if not any(route.used for route in member.routes)]
    extremes = _extremes(used)
    unused_extremes = _extremes(unused)
    nearby = _nearby_extremes(used)
    for member in used:
        if rivals := [rival for rival in extremes if rival.rate != member.rate]:
            harm, rival = _worst(member, rivals)
            if near := [other for other in nearby[member] if other.rate != member.rate]:
                near_harm, near_rival = _worst(member, near)
                rival = near_rival if near_harm is harm else rival
            yield Clash(harm, counter, member, tuple(dict.fromkeys((rival, *near, *rivals)))[:3])
        elif rivals := [rival for rival in used[:4] if rival is not member]:
            yield Clash(Harm.EQUAL_LIMITS, counter, member, tuple(rivals[:3]))
        elif rivals := [rival for rival in unused_extremes if rival.rate != member.rate]:
            yield Clash(Harm.UNUSED_RIVAL, counter, member, tuple(rivals[:3]))


def _extremes(members: Sequence[Member]) -> list[Member]:
    """If any member differs from a given one, one of these four does, so no member is compared with all the rest."""
    if not members:
        return []
    return list(dict.fromkeys(pick(members, key=by) for by in (limit, _window) for pick in (min, max)))


def _nearby_extremes(members: Sequence[Member]) -> dict[Member, list[Member]]:
    """Routes behind the same middleware have the same callers, so they make the most telling rivals."""
    areas: dict[tuple[str, ...], list[Member]] = {}
    for member in members:
        others = (name for name in member.routes[0].middleware if not name.startswith(member.throttle.middleware))
        areas.setdefault(tuple(others), []).append(member)
    extremes = [(area, _extremes(area)) for area in areas.values()]
    return {member: found for area, found in extremes for member in area}


def _worst(member: Member, rivals: list[Member]) -> tuple[Harm, Member]:
    shortest, longest, loosest = min(rivals, key=_window), max(rivals, key=_window), max(rivals, key=limit)
    # The request that opens the short window is counted too, which leaves nothing of a limit of one.
    if _window(shortest) < _window(member) and limit(member) > 1:
        return Harm.SHORTER_WINDOW, shortest
    if _window(longest) > _window(member):
        return Harm.LONGER_WINDOW, longest
    return Harm.OTHER_LIMIT, loosest if limit(loosest) >= limit(member) else min(rivals, key=limit)
