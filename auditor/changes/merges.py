"""What a merge does by itself, beyond bringing together what its two branches did."""

from collections.abc import Hashable

from auditor.changes.comparison import Comparison
from auditor.changes.effect import Effect
from auditor.changes.sides import Side
from auditor.findings.change_kinds import WEAKENINGS


def without_merged(ours: Comparison, head: Side, merged: Side, other: Side, start: Side) -> Comparison:
    """`ours` is from `head` to `merged`. A careless resolution can also undo a check that `other` brought."""
    theirs = Comparison(other, merged)
    done_there, done_here = _effects(Comparison(start, other)), _effects(Comparison(start, head))
    for app in ours.apps:
        app.seen[:] = (each for each in app.seen if _key(each.effect) not in done_there)
    told = done_here | _effects(ours)
    for app in theirs.apps:
        app.seen[:] = (each for each in app.seen if each.effect.kind in WEAKENINGS and _key(each.effect) not in told)
    ours.apps += theirs.apps
    ours.whole_apps = [each for each in ours.whole_apps if each in theirs.whole_apps]
    new_to_both = {each.fingerprint for each in theirs.findings}
    ours.findings = [each for each in ours.findings if each.fingerprint in new_to_both]
    gone_from_both = {each.fingerprint for each in theirs.fixed}
    ours.fixed = [each for each in ours.fixed if each.fingerprint in gone_from_both]
    return ours


def _key(effect: Effect) -> Hashable:
    return effect.kind, effect.route, effect.text


def _effects(comparison: Comparison) -> set[Hashable]:
    return {_key(each.effect) for app in comparison.apps for each in app.seen}
