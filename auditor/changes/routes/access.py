"""What has become of the checks on who calls a route."""

from collections.abc import Iterable, Iterator, Sequence

from auditor.analysis.site import Site
from auditor.changes.effect import Effect, Lead
from auditor.changes.routes.actions import HandCheck
from auditor.changes.routes.endpoints import Endpoint
from auditor.changes.routes.pair import RoutePair, class_of, parameters_of
from auditor.findings.change_kinds import Kind
from auditor.model.access import READING_METHODS, Access, Caller, Ways
from auditor.wording import listed

# Names by which an action may do the same by hand.
_ASKS_RIGHTS = (
    r"authori[sz]e\w*|gate|(token)?(can|cannot|cant)"
    r"|(has|is|check|ensure|require|assert|verify|must|only|deny)\w*(permission|role|admin|access|abilit|owner|allowed)\w*"
)
_DENIALS = "401 403 http_unauthorized http_forbidden"
_RIGHTS_ALONE = HandCheck(_ASKS_RIGHTS)
_BY_HAND = {
    Kind.LOST_AUTH: HandCheck(rf"{_ASKS_RIGHTS}|check|guest|authenticate", _DENIALS),
    Kind.LOST_ABILITY: HandCheck(_ASKS_RIGHTS, _DENIALS),
    Kind.LOST_SIGNATURE: HandCheck(r"has\w*signature\w*", "invalidsignatureexception"),
    Kind.LOST_CSRF: HandCheck(r"csrf\w*", "419 tokenmismatchexception"),
}


def access_effects(pair: RoutePair) -> Iterator[Effect]:
    before, after = pair.before.route.access, pair.after.route.access
    if before == after:
        yield from filter(None, [_check_in_action(pair)])
        return
    of_caller = _caller(pair)
    if of_caller:
        yield of_caller
    if of_caller is None or of_caller.kind in (Kind.UNKNOWN, Kind.CHANGED_ACCESS):
        yield from filter(None, (_guards(pair), *_abilities(pair)))
    yield from filter(None, (_signature(pair), _csrf(pair), _cookies(pair)))


def _lost(
    pair: RoutePair, kind: Kind, what: str, by: Iterable[str], is_sure: bool, first: Iterable[Lead] = ()
) -> Effect:
    """`by` is the middleware that made the check. Code that we could not read before is no reason for doubt now."""
    by = [pair.renamed(label) for label in by]
    if stand_in := _stand_in(pair, kind, by, is_sure):
        return pair.effect(Kind.UNKNOWN, f"lost {what}, unless {stand_in} does the same", by, first)
    if not is_sure and pair.running.intersection(by):
        return pair.effect(Kind.UNKNOWN, f"may have lost {what}: we cannot tell what {listed(by)} does now", by, first)
    return pair.effect(kind, f"lost {what}", by, first)


def _stand_in(pair: RoutePair, kind: Kind, by: list[str], is_sure: bool) -> str | None:
    newcomers = pair.newcomers(Ways.NONE if kind is Kind.LOST_CSRF and is_sure else Ways.TESTS_CALLER)
    if kind is Kind.LOST_AUTH:  # other parameters, such as `:optional`, make no new middleware
        doubts, classes = pair.after.route.access.undecided_by, set(map(class_of, by))
        newcomers = [label for label in newcomers if label in doubts and class_of(label) not in classes]
    if kind in (Kind.LOST_AUTH, Kind.LOST_ABILITY) and not newcomers and pair.has_new_form_request:
        return "the action's form request"
    return pair.stand_in(newcomers, _BY_HAND[kind])


def _denying(pair: RoutePair, labels: Iterable[str]) -> list[str]:
    """Those of this earlier middleware that were seen to deny some callers, as for a key or an address."""
    return [label for label in labels if Ways.DENIES in pair.ways(label, earlier=True)]


def _check_in_action(pair: RoutePair) -> Effect | None:
    """It may have moved to a form request or a service, which we do not compare."""
    if not pair.has_edited_action:
        return None
    earlier, now = pair.checks_in_action(_BY_HAND[Kind.LOST_ABILITY])
    if now or not earlier:
        return None
    text = "lost the test of the user's rights in «its action|their actions», unless other code makes it now"
    if not pair.checks_in_action(_RIGHTS_ALONE)[0]:
        text = "no longer «answers|answer» 401 or 403 in «its action|their actions», unless other code does it now"
    return pair.effect(Kind.UNKNOWN, text, first=[Lead(at, True) for at in earlier])


def _caller(pair: RoutePair) -> Effect | None:
    before, after = pair.before.route.access, pair.after.route.access
    if before.caller is after.caller is Caller.SIGNED_IN:
        first, heir = pair.renamed(before.signed_in_by), after.signed_in_by or ""
        if (
            first in pair.running
            or first == heir
            or heir in pair.arrivals
            or first in (*before.abilities, *before.user_tests)
        ):
            return None
        return pair.effect(Kind.CHANGED_ACCESS, f"lost {first}, and «relies|rely» on {heir} to stop a guest", [first])
    if before.caller is after.caller:
        gone = [label for label in before.undecided_by if pair.renamed(label) not in pair.running | {*after.may_refuse}]
        if not gone or pair.arrivals.intersection(after.undecided_by):
            return None
        if denying := _denying(pair, gone):
            return _lost(pair, Kind.LOST_AUTH, _the_checks(denying), denying, True)
        return _lost_unread(pair, gone, "guests")
    if after.caller is Caller.SIGNED_IN:
        return _now_for_users(pair)
    if before.caller is Caller.SIGNED_IN:
        what = "«its|their» sign-in check"
        effect = _lost(pair, Kind.LOST_AUTH, what, [before.signed_in_by or ""], not after.undecided_by)
        if effect.kind is Kind.UNKNOWN:
            return effect
        text = f"lost {what}; only {listed(after.undecided_by)} may still stop a guest"
        text = text if after.undecided_by else "became public: no middleware stops a guest"
        return pair.effect(Kind.LOST_AUTH, text, [before.signed_in_by or ""])
    if after.caller is Caller.GUEST:
        if denying := _denying(pair, before.undecided_by):
            return _lost(pair, Kind.LOST_AUTH, _the_checks(denying), denying, True)
        text = (
            f"«is|are» now open to guests; we could not tell whether {listed(before.undecided_by, 'or')} stopped them"
        )
        return pair.effect(Kind.UNKNOWN, text, before.undecided_by)
    text = f"«was|were» open to guests; we cannot tell whether {listed(after.undecided_by, 'or')} stops them now"
    return pair.effect(Kind.UNKNOWN, text, after.undecided_by)


def _now_for_users(pair: RoutePair) -> Effect:
    """That is tighter only if what we could not decide is still there. It may have let in fewer than all users."""
    before, after = pair.before.route.access, pair.after.route.access
    text, by = "now «needs|need» a signed-in user", after.signed_in_by or ""
    kept = pair.running.union(after.may_refuse) - {by}
    if not (others := [label for label in before.undecided_by if pair.renamed(label) not in kept]):
        return pair.effect(Kind.TIGHTER_ACCESS, text, [by])
    text += f"; we could not tell whom {listed(others, 'or')} let in before"
    return pair.effect(Kind.UNKNOWN, text, [by, *others])


def _lost_unread(pair: RoutePair, gone: list[str], whom: str) -> Effect:
    """What is not among the middleware is a controller."""
    ran = {pair.renamed(each.label) for each in pair.before.places.running}
    names = [label if pair.renamed(label) in ran else f"any unread middleware of {label}" for label in gone]
    first = pair.action_leads if names != gone else []
    return pair.effect(Kind.UNKNOWN, f"lost {listed(names)}, which may have turned {whom} away", gone, first)


def _guards(pair: RoutePair) -> Effect | None:
    """Guards have no order. What weakens is to admit other users as well, or the app's ordinary users instead."""
    before, after = pair.before.route.access, pair.after.route.access
    old, new, site = set(before.guards), set(after.guards), pair.after.site
    if old == new or not (old and new):
        return None
    gone = [each.label for each in pair.before.places.running if each.label not in pair.running]
    checking = [label for label in gone if old.intersection(parameters_of(label).split(","))]
    about = [before.signed_in_by or "", after.signed_in_by or "", *checking]
    if not any(_guard(site, name, "driver") for name in old) and _guard_facts(pair.before.site, old) == _guard_facts(
        site, new
    ):
        return None  # they were renamed
    default = site.app.settings["auth.defaults.guard"]
    strangers = [name for name in new - old if not any(_has_same_users(site, name, other) for other in old)]
    is_wider = bool(strangers) and (old < new or default.value in strangers)
    is_wider &= all(_guard(site, name, "driver") for name in old) and not pair.arrivals.intersection(after.abilities)
    is_dropped = new < old and bool(checking) and not pair.arrivals
    text = (
        f"now «admits|admit» users of the guard {listed(sorted(new), 'or')}, where it was {listed(sorted(old), 'or')}"
    )
    if is_dropped:
        text = f"lost the guard {listed(sorted(old - new))}"
    first = [Lead(at) for at in default.origin] if not gone else []
    return pair.effect(Kind.LOST_GUARD if is_wider or is_dropped else Kind.CHANGED_ACCESS, text, about, first)


def _guard(site: Site, name: str, part: str) -> object:
    entries = site.app.settings["auth.guards.*"].entries
    return next((each.value for each in entries if each.key == f"auth.guards.{name}.{part}" and each.known), None)


def _guard_facts(site: Site, names: Iterable[str]) -> set[tuple[object, object]]:
    return {(_guard(site, name, "driver"), _guard(site, name, "provider")) for name in names}


def _has_same_users(site: Site, one: str, other: str) -> bool:
    """As a session and a token have. Two guards of one driver are there to keep two kinds of sign-in apart."""
    usual = _guard(site, str(site.app.settings["auth.defaults.guard"].value), "provider")  # Sanctum's guard names none
    providers = {_guard(site, name, "provider") or usual for name in (one, other)}
    return len(providers - {None}) < 2 and _guard(site, one, "driver") != _guard(site, other, "driver")


def _abilities(pair: RoutePair) -> Iterator[Effect]:
    before, after = pair.before.route.access, pair.after.route.access
    is_for_users = before.caller is Caller.SIGNED_IN
    left = [label for label in before.may_refuse if is_for_users and pair.renamed(label) in pair.departures]
    tests = (*before.user_tests, *_denying(pair, left)) if is_for_users else ()
    had = {pair.renamed(label) for label in (*before.abilities, *tests)}
    has = {*after.abilities, *(after.user_tests if is_for_users else ())}
    lost, gained = _beyond(had, has), _beyond(has, had)
    if not lost:
        unread = {pair.renamed(each.label) for each in pair.before.places.running if Ways.UNREAD in each.ways}
        if new := [label for label in gained if label not in unread]:
            yield pair.effect(Kind.TIGHTER_ACCESS, f"gained {_the_checks(new)}", new)
        elif is_for_users and gained:
            text = f"now «has|have» a test of the user in {listed(gained)}; we could not tell whom that let in before"
            yield pair.effect(Kind.UNKNOWN, text, gained)
        elif is_for_users:
            doubtful = {pair.renamed(label) for label in before.may_refuse} - {*before.undecided_by}
            if gone := sorted(doubtful - pair.running - {*after.may_refuse}):
                yield _lost_unread(pair, gone, "users")
        return
    rivals = [label for label in gained if label in after.abilities or _is_own(pair, label)]
    rivals = [label for label in rivals if not pair.is_general(label)]
    for name in sorted({*map(class_of, lost)} & {*map(class_of, rivals)}):
        old, new = ([label for label in labels if class_of(label) == name] for labels in (lost, rivals))
        yield _replaced(pair, old, new)
        lost, rivals = [label for label in lost if label not in old], [label for label in rivals if label not in new]
    if lost:
        yield _replaced(pair, lost, rivals) if rivals else _dropped(pair, lost, has)


def _the_checks(labels: Sequence[str]) -> str:
    return f"the check{'s' * (len(labels) > 1)} {listed(labels)}"


def _replaced(pair: RoutePair, lost: list[str], rivals: list[str]) -> Effect:
    text = f"now «checks|check» {listed(rivals)} in place of {listed(lost)}"
    if any(_admits_more(old, new, pair.ways(new)) for old in lost for new in rivals):
        return pair.effect(Kind.LOST_ABILITY, f"{text}, which admits more users", [*lost, *rivals])
    return pair.effect(Kind.CHANGED_ACCESS, text, [*lost, *rivals])


def _dropped(pair: RoutePair, lost: list[str], has: set[str]) -> Effect:
    before, after = pair.before.route.access, pair.after.route.access
    kept = has.union(after.may_refuse).difference(lost, pair.arrivals)
    if heirs := pair.rewritten(label for label in kept if pair.ways(label) & (Ways.TESTS_CALLER | Ways.UNREAD)):
        text = f"lost {_the_checks(lost)}, unless {listed(heirs)} now does the same"
        return pair.effect(Kind.UNKNOWN, text, lost)
    has_new_guard = before.guards and after.guards and set(before.guards).isdisjoint(after.guards)
    if has_new_guard and not {*map(pair.renamed, before.abilities)}.intersection(lost):
        # A second factor or a confirmed password belongs to one way of signing in.
        (old, old_is_all), (new, new_is_all) = _sign_ins(pair.before), _sign_ins(pair.after)
        if old.isdisjoint(new):
            if old_is_all and new_is_all:
                return pair.effect(Kind.CHANGED_ACCESS, f"left {_the_checks(lost)} behind with the old guard", lost)
            text = f"lost {_the_checks(lost)}; we cannot tell whether the old way of signing in still works"
            return pair.effect(Kind.UNKNOWN, text, lost)
    what = f"the test that {listed(lost)} made of the user" if pair.running >= {*lost} else _the_checks(lost)
    return _lost(pair, Kind.LOST_ABILITY, what, lost, set(lost).isdisjoint(after.may_refuse))


def _sign_ins(endpoint: Endpoint) -> tuple[set[str], bool]:
    """Its guards, with those that Sanctum's asks for the user of a session; and whether these are surely all."""
    access, app = endpoint.route.access, endpoint.site.app
    if access.session is False or all(app.checks.drivers.get(name) != "sanctum" for name in access.guards):
        return set(access.guards), True
    asked = app.settings["sanctum.guard"]
    if access.session is None or not asked.known:
        return set(access.guards), False
    names = asked.value if asked.is_set else "web"
    return {*access.guards, *map(str, names if isinstance(names, tuple) else filter(None, [names]))}, True


def _beyond(labels: set[str], others: set[str]) -> list[str]:
    """The order of alternatives is no difference."""

    def meaning(label: str) -> tuple[str, frozenset[str]]:
        return class_of(label), frozenset(parameters_of(label).split("|"))

    known = set(map(meaning, others))
    return sorted(label for label in labels if meaning(label) not in known)


def _is_own(pair: RoutePair, label: str) -> bool:
    return any(each.label == label and each.code for each in pair.after.places.running)


def _admits_more(old: str, new: str, ways: Ways) -> bool:
    """As `role:admin|editor` does. What a list with commas means depends on the class."""
    first, second = parameters_of(old), parameters_of(new)
    if class_of(old) != class_of(new) or not (first and second):
        return False
    listed_before, listed_now = set(first.split(",")), set(second.split(","))
    if Ways.ALL_LISTED in ways:
        return listed_now < listed_before
    return set(first.split("|")) < set(second.split("|")) or (Ways.ANY_LISTED in ways and listed_before < listed_now)


def _signature(pair: RoutePair) -> Effect | None:
    before, after = pair.before.route.access, pair.after.route.access
    if bool(before.signature) == bool(after.signature):
        return None
    if after.signature:
        return pair.effect(Kind.TIGHTER_ACCESS, "now «needs|need» a signed URL", [after.signed_by or ""])
    if before.signed_by is None and after.signature is None:  # the action made the check
        return pair.effect(Kind.UNKNOWN, "may no longer need a signed URL")
    by, is_sure = [before.signed_by or ""], after.signature is False
    return _lost(pair, Kind.LOST_SIGNATURE, "the check of «its|their» signature", by, is_sure)


def _csrf(pair: RoutePair) -> Effect | None:
    before, after = pair.before.route.access, pair.after.route.access
    if pair.after.method in READING_METHODS or (before.csrf, _always_checks(before)) == (
        after.csrf,
        _always_checks(after),
    ):
        return None
    checks = pair.after.site.app.checks
    by = sorted(
        {each.label for side in (pair.before, pair.after) for each in side.places.running if Ways.CSRF in each.ways}
    )
    if before.csrf and after.csrf:
        return _csrf_for_other_origins(pair, by)
    if after.csrf:
        whom = "" if _always_checks(after) else ", for requests from the app's own pages"
        return pair.effect(Kind.TIGHTER_ACCESS, f"gained the CSRF check{whom}", by)
    if not before.csrf:
        return None
    if before.session and after.session is False:  # with no cookie to ride on, there is nothing to forge
        return pair.effect(Kind.CHANGED_ACCESS, "no longer «has|have» a session, nor the CSRF check with it", by)
    routes = pair.after.site.app.routes
    gaps = (gap for gap in checks.unchecked if any(routes[index] is pair.after.route for index in gap.routes))
    first = (Lead(gap.at) for gap in gaps if gap.written)
    return _lost(pair, Kind.LOST_CSRF, "the CSRF check", by, after.csrf is False, list(first))


def _always_checks(access: Access) -> bool:
    """Sanctum asks for a token only with requests from the app's own pages."""
    return bool(access.foreign_csrf if access.stateful else access.csrf)


def _csrf_for_other_origins(pair: RoutePair, by: list[str]) -> Effect:
    after, what = pair.after.route.access, "the CSRF check for requests from other origins"
    if _always_checks(after):
        return pair.effect(Kind.TIGHTER_ACCESS, f"gained {what}", by)
    if after.only_stateful:
        text = "now «has|have» a session, and the CSRF check with it, only for requests from the app's own pages"
        return pair.effect(Kind.CHANGED_ACCESS, text, by)
    if after.foreign_session and after.foreign_csrf is False:
        return _lost(pair, Kind.LOST_CSRF, what, by, True)
    return pair.effect(Kind.UNKNOWN, f"may have lost {what}", by)


def _cookies(pair: RoutePair) -> Effect | None:
    before, after = pair.before.route.access, pair.after.route.access
    if not (before.encrypted_cookies and after.encrypted_cookies is False and after.session):
        return None
    return pair.effect(Kind.CHANGED_ACCESS, "no longer «encrypts|encrypt» cookies", ["EncryptCookies"])
