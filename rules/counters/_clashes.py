"""For each plain throttle, the rival on its counter that does it the most harm."""

import re
from collections.abc import Container, Iterator, Sequence
from enum import Enum, IntEnum, auto

from msgspec import Struct

from auditor.analysis.counters import Counter, Counters, Declaration, Member, declaration
from auditor.model.keys import Part

from ._clients import Clients

_NEARLY = 1.2  # limits that are no further apart than this do each other no more harm than equal ones
_BY_HAND = range(3, 11)  # limits a minute that are meant for forms, and that one user's forms seldom use up together
_BUSY = 30  # a limit from which on routes are called all the time
_SPARE = 5  # a limit a minute from which on a few steps of another flow leave enough
# Steps that a user takes once: resetting a password, a provider's sign-in, accepting an invitation.
_ONE_OFF = r"(?i)password\W(?:reset|email|update)|(?:reset|forgot)\W?password|socialite"
_ONE_OFF += r"|auth/(?:\S+/)?(?:redirect|callback)|(?:join|invit\w+)/\{"
_VERIFICATION = ("verification.verify", "verification.send", "verification.resend")


class Harm(IntEnum):
    """From least to most."""

    UNUSED_RIVAL = 1  # only a package's route that the app does not use has another limit
    EQUAL_LIMITS = 2
    CROWDED = 3  # the limits are equal, and too low for one request under each throttle
    OTHER_LIMIT = 4
    LONGER_WINDOW = 5  # the rival's window can hold this throttle's refusals for longer
    SHORTER_WINDOW = 6  # the rival's window can reset this throttle's count


class Excuse(Enum):
    """Why a clash is no more than a note."""

    DEFAULT = auto()  # it takes a package's default throttle
    VERIFICATION = auto()  # it takes the starter kits' routes for verifying an email, which a user calls once
    BY_HAND = auto()  # it takes one user who sends different forms within a minute
    ONE_OFF = auto()  # the looser throttles are all on steps that a user takes once
    NO_SESSION = auto()  # it takes a user who is signed in to a session, and nothing signs one in
    OTHER_GUARD = auto()  # it takes two accounts of different kinds with one id


class Clash(Struct, frozen=True):
    harm: Harm
    counter: Counter
    member: Member
    rivals: tuple[Member, ...]  # at most three; the first does the harm
    excuse: Excuse | None = None
    bystander: Member | None = None  # one more to name, where both the app and a package have a rival

    @property
    def blocks(self) -> bool:
        return self.harm >= Harm.CROWDED and self.excuse is None


def find_clashes(counters: Counters, set_aside: Container[Declaration], clients: Clients) -> list[Clash]:
    """One for each declaration: the worst, if it spends both a guest's counter and a user's."""
    worst: dict[Declaration, Clash] = {}
    for counter in sorted(counters.all, key=lambda counter: -len(counter.members)):
        if counter.limiter is None and len(counter.members) > 1:
            members = [m for m in counter.members if not m.misread and declaration(m.throttle) not in set_aside]
            for clash in _clashes(counter, members, clients):
                key = declaration(clash.member.throttle)
                if key not in worst or _weight(clash) > _weight(worst[key]):
                    worst[key] = clash
    return list(worst.values())


def is_default(member: Member) -> bool:
    """Also where the app declares one of Laravel's packages' routes again, as the package has it."""
    if member.throttle.bare and all(route.action.lstrip("\\").startswith("Laravel\\") for route in member.routes):
        return True
    return member.throttle.package is not None and member.throttle.literal is None


def joined_counters(clashes: Sequence[Clash]) -> dict[Counter, str]:
    """One name for the counters that have a throttle in common, as a guest's and a user's do."""
    names: dict[Counter, str] = {}
    spent: dict[Declaration, Counter] = {}
    for counter in dict.fromkeys(clash.counter for clash in clashes):
        others = (spent.setdefault(declaration(member.throttle), counter) for member in counter.members)
        names[counter] = min((names[each] for each in others if each is not counter), default=counter.id)
    return names


def _weight(clash: Clash) -> tuple[bool, bool, Harm]:
    return clash.blocks, clash.excuse is None and clash.harm > Harm.UNUSED_RIVAL, clash.harm


def limit(member: Member) -> float:
    """A limit that each user's record holds ranks as the most generous."""
    return float("inf") if member.rate.attempts is None else member.rate.attempts


def _window(member: Member) -> int:
    return member.rate.seconds or 0


class _Pool:
    """Throttles among which to look for a rival."""

    def __init__(self, members: list[Member]) -> None:
        self._members, self._extremes, self._nearby = members, _extremes(members), _nearby_extremes(members)

    def harm_to(self, member: Member) -> tuple[Harm, tuple[Member, ...]] | None:
        if rivals := [rival for rival in self._extremes if _differ(rival, member)]:
            harm, rival = _worst(member, rivals)
            if near := [other for other in self._nearby.get(member, ()) if _differ(other, member)]:
                near_harm, near_rival = _worst(member, near)
                rival = near_rival if near_harm is harm else rival
            return harm, tuple(dict.fromkeys((rival, *near, *rivals)))[:3]
        if rivals := [rival for rival in self._members[:4] if rival is not member]:
            return Harm.CROWDED if len(self._members) > limit(member) else Harm.EQUAL_LIMITS, tuple(rivals[:3])
        return None


def _clashes(counter: Counter, members: list[Member], clients: Clients) -> Iterator[Clash]:
    """The app's own throttles that one client meets come first. Any other rival needs an excuse."""
    used = [member for member in members if any(route.used for route in member.routes)]
    used.sort(key=lambda member: all(route.conditional or route.switched_off for route in member.routes))
    unused = _extremes([member for member in members if not any(route.used for route in member.routes)])
    by_user = all(any(part.kind is Part.USER for part in key.parts) for key in counter.keys)
    unmet = {member for member in used if by_user and clients.never_sees_a_user(member)}
    met = [member for member in used if not is_default(member) and member not in unmet]
    rare = _rarely_called(met)
    guards = {member: clients.guard(member) for member in met if member not in rare}
    own = {
        guard: _Pool([member for member, other in guards.items() if guard is None or other in (guard, None)])
        for guard in set(guards.values())
    }
    defaults = [member for member in used if is_default(member)]
    loosest, everyone = max(defaults, key=limit, default=None), _Pool(used)
    by_hand = Excuse.BY_HAND if by_user and _are_forms(met, has_default=bool(defaults)) else None
    one_off = Excuse.ONE_OFF if _are_seldom_drained(met) else None
    for member in used:
        found = own[guards[member]].harm_to(member) if member in guards else None
        starved = [] if by_user or member not in guards else [each for each in defaults if _starves(member, each)]
        if starved and not (found and found[0] >= Harm.CROWDED):
            yield Clash(Harm.OTHER_LIMIT, counter, member, tuple(starved[:3]))
        elif found:
            (harm, rivals), looser = found, loosest if loosest and limit(loosest) > limit(member) else None
            if looser and harm <= Harm.OTHER_LIMIT and all(route.switched_off for route in rivals[0].routes):
                rivals, looser = (looser, *rivals[:2]), rivals[0]  # the story is told with a route that answers
            if harm is Harm.SHORTER_WINDOW and _verifies(member):
                harm = Harm.OTHER_LIMIT  # nobody gains by more requests to it
            yield Clash(harm, counter, member, rivals, by_hand or one_off, looser)
        elif found := everyone.harm_to(member):
            yield Clash(found[0], counter, member, found[1], _excuse((member, found[1][0]), unmet, rare))
        elif idle := [rival for rival in unused if rival.rate != member.rate]:
            yield Clash(Harm.UNUSED_RIVAL, counter, member, tuple(idle[:3]))


def _verifies(member: Member) -> bool:
    return _window(member) == 60 and all((route.name or "").endswith(_VERIFICATION) for route in member.routes)


def _rarely_called(members: list[Member]) -> set[Member]:
    """Verification matters only beside a throttle that is spent all the time, or whose longer window it can reset."""
    rare = set(filter(_verifies, members))
    return set() if any(limit(each) >= _BUSY or _window(each) > 60 for each in members if each not in rare) else rare


def _are_forms(members: list[Member], has_default: bool) -> bool:
    """Whether these are a few low limits on forms. Beside a package's uploads, the very lowest is soon used up.

    Routes that guests can call are judged on the guests' counter.
    """
    lowest = min(map(limit, members), default=0)
    return lowest >= max(len(members), _BY_HAND.start + has_default) and all(
        each.rate.attempts in _BY_HAND
        and _window(each) == 60
        and (_verifies(each) or all(route.guests or "GET" not in route.methods for route in each.routes))
        for each in members
    )


def _are_seldom_drained(members: list[Member]) -> bool:
    """Whether all that could use up the tightest of these low limits is called once in a while."""
    lowest = min(map(limit, members), default=0)
    looser = [each for each in members if limit(each) > lowest and not _verifies(each)]
    return (
        lowest >= _SPARE
        and bool(looser)
        and all(each.rate.attempts in _BY_HAND and _window(each) == 60 for each in members)
        and all(re.search(_ONE_OFF, f"{route.uri} {route.name}") for each in looser for route in each.routes)
    )


def _excuse(pair: tuple[Member, Member], unmet: set[Member], rare: set[Member]) -> Excuse:
    if not unmet.isdisjoint(pair):
        return Excuse.NO_SESSION
    if not rare.isdisjoint(pair):
        return Excuse.VERIFICATION
    return Excuse.DEFAULT if any(map(is_default, pair)) else Excuse.OTHER_GUARD


def _starves(member: Member, default: Member) -> bool:
    """Whether a program that keeps to the limit of the app's API locks itself out of a package's route."""
    is_api = all(route.access.session is False for each in (member, default) for route in each.routes)
    return is_api and limit(member) > limit(default) * _NEARLY and _window(member) <= _window(default)


def _differ(one: Member, other: Member) -> bool:
    lower, higher = sorted((limit(one), limit(other)))
    return _window(one) != _window(other) or higher > lower * _NEARLY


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
