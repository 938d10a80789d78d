"""What has become of a route's limits."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from math import inf

from msgspec import Struct
from msgspec.structs import replace

from auditor.analysis.applied_throttles import named_limiter
from auditor.analysis.counters import audiences
from auditor.analysis.rates import Rate
from auditor.changes.effect import Effect, Lead
from auditor.changes.routes.actions import HandCheck
from auditor.changes.routes.endpoints import Endpoint
from auditor.changes.routes.pair import RoutePair
from auditor.findings.change_kinds import WEAKENINGS, Kind
from auditor.model.access import Ways
from auditor.model.keys import SAME_FOR_ALL, Key, Limit, Part
from auditor.model.limiters import Limiter
from auditor.model.routes import Throttle
from auditor.wording import CLIENTS, class_basename, listed, whom

_BY_HAND = HandCheck(r"ratelimiter|toomany\w*|ratelimit\w*|throttle\w*", "429 *too_many* *toomanyrequests*")

Way = frozenset[Rate]  # the limits that one request meets
Whom = tuple[Part, ...]  # the parts of a key that tell clients apart
Verdict = tuple[Kind, str]


class _Allowed(Struct, frozen=True):
    """What one kind of client gets from a route."""

    ways: tuple[Way, ...]  # one for each answer that its limiters can give, the tightest first
    limits: frozenset[tuple[Rate, Whom]]
    always: frozenset[Whom]  # by which every request is counted
    unread: int  # limits whose numbers or presence we cannot tell
    is_broken: bool  # a throttle crashes or is misread, which is a finding

    @property
    def counted_by(self) -> set[Whom]:
        return {parts for _, parts in self.limits}

    def bound(self, parts: Whom) -> Way:
        """The limits on requests that share these parts. One by address also holds for an address and a name."""
        return _binding(frozenset(rate for rate, own in self.limits if _is_known(rate) and {*own} <= {*parts}))

    @property
    def has_none(self) -> bool:
        return not (self.unread or any(self.ways))


def limit_effects(pair: RoutePair) -> Iterator[Effect]:
    before, after = pair.before, pair.after
    if not (_may_be_limited(before) or _may_be_limited(after)):
        return
    kinds = [kind for kind in audiences(after.route) if kind in audiences(before.route)]
    clients = [(kind, kind) for kind in kinds] or [(audiences(before.route)[0], audiences(after.route)[0])]
    verdicts = {now: _verdict(_allowed(before, then), _allowed(after, now)) for then, now in clients}
    is_for_all = len(set(verdicts.values())) == 1
    for signed_in, verdict in verdicts.items():
        if verdict is not None:
            yield _effect(pair, verdict[0], verdict[1] + ("" if is_for_all else f", for {CLIENTS[signed_in]}"))
        if is_for_all:
            return


def _may_be_limited(each: Endpoint) -> bool:
    return bool(each.route.throttles or each.route.hand_limiters or each.site.app.global_throttles)


def _allowed(each: Endpoint, signed_in: bool) -> _Allowed:
    answers: list[list[list[tuple[Rate, Key]]]] = []  # for each limiter, for each of its outcomes
    unread, is_broken = 0, False
    for applied in each.site.counters.throttles(each.route, signed_in):
        is_broken |= applied.crashes or applied.misreading is not None
        if applied.outcomes and not applied.throttle.conditional:
            answers.append([[(one.rate, one.counter.parts) for one in outcome] for outcome in applied.outcomes])
        else:
            unread += 1
    for limiter in each.route.hand_limiters:
        outcomes = (limiter.user if signed_in else limiter.guest).outcomes
        answers.append(
            [[(Rate(one.attempts, one.seconds), one.key) for one in outcome] for outcome in outcomes] or [[]]
        )
    limits = [limit for outcomes in answers for outcome in outcomes for limit in outcome]
    unread += len({rate for rate, _ in limits if not _is_known(rate)})
    ranked = [
        sorted((frozenset(rate for rate, _ in each if _is_known(rate)) for each in one), key=_size) for one in answers
    ]
    depth = max(map(len, ranked), default=1)
    ways = (frozenset().union(*(one[min(place, len(one) - 1)] for one in ranked)) for place in range(depth))
    keys = ([{_whom(key) for _, key in outcome} for outcome in outcomes] for outcomes in answers)
    always = frozenset(parts for each in keys for parts in set.intersection(*each))
    keyed = frozenset((rate, _whom(key)) for rate, key in limits)
    return _Allowed(tuple(dict.fromkeys(map(_binding, ways))), keyed, always, unread, is_broken)


def _whom(key: Key) -> Whom:
    return tuple(sorted({part.kind for part in key} - SAME_FOR_ALL, key=str))


def _is_known(rate: Rate) -> bool:
    return rate.attempts is not None and bool(rate.seconds)


def _size(way: Iterable[Rate]) -> tuple[Fraction | float, float]:
    """The requests that it lets through each second in the long run, and those at once."""
    rates = [(rate.attempts or 0, rate.seconds or 1) for rate in way]
    return min((Fraction(*rate) for rate in rates), default=inf), min((rate[0] for rate in rates), default=inf)


def _binding(way: Way) -> Way:
    """Without the limits that another one makes idle."""

    def is_idle(rate: Rate) -> bool:
        own = _size([rate])
        return any(size != own and size[0] <= own[0] and size[1] <= own[1] for size in (_size([one]) for one in way))

    return frozenset(rate for rate in way if not is_idle(rate))


def _is_looser(old: Way, new: Way) -> bool:
    """A larger burst is no loosening where the long run is tighter, as from 5 a minute to 10 an hour."""
    return _size(new) > _size(old)


def _verdict(before: _Allowed, after: _Allowed) -> Verdict | None:
    if before == after or before.is_broken or after.is_broken:
        return None
    old, new = before.ways[0], after.ways[0]
    if after.has_none:
        return Kind.LOST_LIMIT, "lost «its|their» limit" + (f" of {_told(old)}" if old else "")
    if before.has_none:
        return Kind.TIGHTER_LIMIT, "gained a limit" + (f" of {_told(new)}" if new else "")
    if before.unread or after.unread:
        if (before.ways, before.unread) == (after.ways, after.unread):
            return None
        if after.unread > before.unread or not old:
            then, now = (_told(each.ways[0], each.unread) for each in (before, after))
            return Kind.UNKNOWN, f"had {then} and now «has|have» {now}"
    same_depth = len(before.ways) == len(after.ways)
    ways = (
        list(zip(before.ways, after.ways, strict=True))
        if same_depth
        else [(old, new), (before.ways[-1], after.ways[-1])]
    )
    some = " for some requests" if len(before.ways) + len(after.ways) > 2 else ""
    for then_way, now_way in ways:
        if _is_looser(then_way, now_way):
            if not now_way:
                return Kind.LOST_LIMIT, f"lost «its|their» limit of {_told(then_way)}{some}"
            return Kind.LOOSER_LIMIT, f"now «allows|allow» {_told(now_way)}{some}, where it was {_told(then_way)}"
    if weakened := _by_one_key(before, after):
        return weakened
    if after.unread < before.unread:
        return Kind.UNKNOWN, f"lost a limit that we could not read, and «keeps|keep» {_told(new, after.unread)}"
    for then_way, now_way in ways:
        if then_way != now_way:
            kind = Kind.TIGHTER_LIMIT if _size(now_way)[1] <= _size(then_way)[1] else Kind.CHANGED_LIMIT
            return kind, f"now «allows|allow» {_told(now_way)}{some}, where it was {_told(then_way)}"
    if before.counted_by != after.counted_by:
        then, now = (whom(tuple(sorted(each.counted_by, key=str))) for each in (before, after))
        return Kind.CHANGED_LIMIT, f"«is|are» now counted by {now}, where it was by {then}"
    return None


def _by_one_key(before: _Allowed, after: _Allowed) -> Verdict | None:
    """A tighter limit on each account does not make up for one on each address. Other keys are another design."""
    if not after.counted_by <= before.counted_by or after.unread:
        return None
    for parts in sorted(before.always, key=str):
        old, new, by = before.bound(parts), after.bound(parts), f"by {whom((parts,))}"
        if Part.UNKNOWN not in parts and _is_looser(old, new):
            if parts in after.counted_by:
                return Kind.LOOSER_LIMIT, f"now «allows|allow» {_told(new)} {by}, where it was {_told(old)}"
            if after.limits <= before.limits:  # or else it has only got another key
                return Kind.LOST_LIMIT, f"lost «its|their» limit of {_told(old)} {by}"
    return None


def _told(way: Way, unread: int = 0) -> str:
    rates = [str(rate) for rate in sorted(way, key=lambda rate: (rate.seconds, rate.attempts))]
    return listed([*rates, *["a limit that we cannot read"] * bool(unread)]) or "no limit"


def _effect(pair: RoutePair, kind: Kind, text: str) -> Effect:
    before, after = (_throttles(each) for each in (pair.before, pair.after))
    stand_in = pair.stand_in(pair.newcomers(Ways.COUNTS), _BY_HAND) if kind in WEAKENINGS else None
    if stand_in and not (pair.after.route.hand_limiters and kind is Kind.LOOSER_LIMIT):
        kind, text = Kind.UNKNOWN, f"{text}, unless {stand_in} limits «it|them»"
    sides = (pair.after, after, False), (pair.before, before, True)
    differing = before.keys() ^ after.keys()
    leads = [
        Lead(at, is_earlier)
        for _, throttles, is_earlier in sides
        for label in sorted(differing & throttles.keys())
        for at in (*throttles[label].origin, throttles[label].at)
    ]
    by_hand = {class_basename(one.name) for each in (pair.before, pair.after) for one in each.route.hand_limiters}
    last = [lead for each, throttles, is_earlier in sides for lead in _definitions(each, throttles, is_earlier)]
    then, now = ({(one.attempts, one.seconds) for one in _limits_by_hand(each)} for each in (pair.before, pair.after))
    if then and now and then != now:  # the number is where the counter is tested, which may be far from its place
        last += (pair.function_at(limit.at) for limit in _limits_by_hand(pair.after))
        last.sort(key=lambda lead: lead.onwards)
    if not differing or (then and now and then != now):
        effect = pair.effect(kind, text, [*after, *differing, *by_hand], last)
        numbers = sorted(_numbers(pair.before) - _numbers(pair.after))  # a whole number keeps no trace of its line
        return replace(effect, words=(*map(str, numbers), *effect.words))
    effect = pair.effect(kind, text, [*differing, *by_hand], leads if kind is not Kind.LOST_LIMIT else ())
    return replace(effect, leads=(*effect.leads, *leads, *last))


def _numbers(each: Endpoint) -> set[int]:
    limits = (limit for signed_in in audiences(each.route) for limit in _allowed(each, signed_in).limits)
    return {rate.attempts for rate, _ in limits if rate.attempts}


def _limits_by_hand(each: Endpoint) -> list[Limit]:
    outcomes = (
        one for limiter in each.route.hand_limiters for one in (*limiter.guest.outcomes, *limiter.user.outcomes)
    )
    return [limit for outcome in outcomes for limit in outcome]


def _throttles(each: Endpoint) -> dict[str, Throttle]:
    """By their labels."""
    found = (*each.site.app.global_throttles, *each.route.throttles)
    return {class_basename(one.middleware) + ("" if one.bare else f":{one.parameters}"): one for one in found}


def _definitions(each: Endpoint, throttles: dict[str, Throttle], is_earlier: bool) -> Iterator[Lead]:
    named = (named_limiter(each.site.app, throttle) for throttle in throttles.values())
    limiters: list[Limiter] = [*filter(None, named), *each.route.hand_limiters]
    for limiter in limiters:
        outcomes = (*limiter.guest.outcomes, *limiter.user.outcomes)
        yield from (Lead(limit.at, is_earlier) for outcome in outcomes for limit in outcome)
    if is_earlier:
        yield from (Lead(limiter.at, True, onwards=True) for limiter in limiters)
