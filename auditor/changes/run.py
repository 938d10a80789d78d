"""One run of `changes`, from a request to its review."""

import os
from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from auditor.audit.locate import require_folder
from auditor.audit.request import Request
from auditor.changes.accepting import after_acceptances, with_rules
from auditor.changes.comparison import Comparison, new_blind_spots
from auditor.changes.merges import without_merged
from auditor.changes.sides import Side, State, vendor_fits_all
from auditor.changes.skipping import skippable
from auditor.errors import AuditError
from auditor.findings.causes import by_cause, folded
from auditor.findings.change_kinds import Kind
from auditor.findings.result import Notice, Result
from auditor.findings.review import Fixed, OldLine, Review
from auditor.source.git import repository_root
from auditor.source.git_backends import Index, Nothing, Revision
from auditor.source.history import History
from auditor.source.position import Positions
from auditor.source.working_copy import WorkingCopy

_ORDER = {kind: place for place, kind in enumerate(Kind)}
_NO_VENDOR = "vendor/ fits only one side's packages, so it was read on neither"
_WAY_ON = "If this change repairs that, use `laraudit check` for it, and pass the hook with SKIP=laraudit-changes"


class Between(Struct, frozen=True):
    """What to compare. With neither `to` nor `staged`, the later side is the working copy."""

    since: str | None = None
    to: str | None = None
    staged: bool = False
    merge_base: bool = False


def review(request: Request, between: Between) -> tuple[Review, Side]:
    """With the later side, which has what a report may look up."""
    later, *earlier = _states(request.path, between)
    if not (later.located or earlier[0].located):
        raise AuditError(f"{later.lack}, on either side")
    notices = []
    if not (request.no_vendor or vendor_fits_all([later, *earlier])):
        request, notices = replace(request, no_vendor=True), [Notice("unread-vendor", _NO_VENDOR)]
    after = later.audited(request)
    request = replace(request, skipped=skippable(after.result, after.tree, [state.tree for state in earlier]))
    sites = (site for app in after.result.apps for site in app.sites)
    request = replace(request, callers=not any(site.environment.deployed for site in sites))
    outline = Review(earlier[0].name, later.name, after.result)
    try:
        before, *merged = (_earlier(state, request, after) for state in earlier)
    except AuditError as error:
        return replace(outline, result=_without_base(after, outline.since, str(error)), compared=False), after
    if (broken := _broken(before, after, outline.since)) is not None:
        return replace(outline, result=broken, compared=False), after

    comparison = Comparison(before, after)
    if merged:
        comparison = without_merged(comparison, before, after, *merged)
        notices.append(Notice("merge", "a merge is in progress; what either branch had done already is left out"))
    changes, idle = comparison.changes()
    known = {(each.kind, each.message) for each in before.result.notices}
    fresh = (each for each in after.result.notices if each.fatal or (each.kind, each.message) not in known)
    spots = dict.fromkeys((*comparison.blind_spots, *(spot for spot in after.result.blind_spots if spot.fatal)))
    result = replace(after.result, findings=tuple(after_acceptances(comparison.findings, changes)), notices=())
    if after.audit is not None:
        result = after.audit.without_baselined(result)
    result = replace(folded(result), blind_spots=tuple(spots), notices=(*notices, *fresh, *(() if merged else idle)))
    changes = with_rules(changes, result, Positions(after.tree))
    lines = Positions(before.tree)
    places = ((each, each.finding.primary.at) for each in by_cause(comparison.fixed))
    return replace(
        outline,
        result=result,
        changes=tuple(sorted(changes, key=lambda each: (not each.blocks, _ORDER[each.kind], each.at, each.message))),
        fixed=tuple(Fixed(each, OldLine(at.file, lines.line(at))) for each, at in places),
        old_blind_spots=len(after.result.blind_spots) - len(spots),
    ), after


def _earlier(state: State, request: Request, after: Side) -> Side:
    """An environment that is asked for may have come with the change."""
    try:
        return state.audited(request, after)
    except AuditError:
        if not request.environments:
            raise
    return state.audited(replace(request, environments=()), after)


def _states(path: str, between: Between) -> Sequence[State]:
    """The later side and the earlier one. In a merge, also the other branch and the commit that both start from."""
    if not os.path.lexists(path) and (here := repository_root(os.getcwd())) and History(here).find(path):
        raise AuditError(f"{path}: no such folder; for a revision, write --since {path}")
    require_folder(path)
    if (top := repository_root(os.path.realpath(path))) is None:
        raise AuditError(f"{path}: is not in a git repository, so there is nothing to compare it with")
    history = History(top)

    def state(commit: str, name: str) -> State:
        return State(name if commit.startswith(name) else f"{name} ({commit[:7]})", path, Revision(top, commit))

    if between.to is not None:
        tip = history.commit(between.to)
        later = state(tip, between.to)
    elif between.staged:
        later = State("the index", path, Index(top))
    else:
        later = State("the working copy", path, WorkingCopy(top))
    name = between.since or "HEAD"
    if name == "HEAD" and history.find(name) is None and history.is_unborn():
        return later, State("an empty repository", path, Nothing())
    commit = history.commit(name)
    if between.merge_base:
        commit, name = history.merge_base(commit, history.commit(between.to or "HEAD")), f"the merge base with {name}"
    if name == "HEAD" and between.to is None and (other := history.being_merged()):
        fork = history.find_merge_base(commit, other)
        start = state(fork, "the merge base") if fork else State("nothing", path, Nothing())
        return later, state(commit, name), state(other, "MERGE_HEAD"), start
    return later, state(commit, name)


def _broken(before: Side, after: Side, since: str) -> Result | None:
    """What to report if one side has lost start-up code that the other has. It would seem to lack every route."""
    result = replace(after.result, findings=())
    failures = [{each.message for each in side.result.notices if each.fatal} for side in (before, after)]
    if any(spot.fatal for spot in new_blind_spots(before, after)) or failures[1] - failures[0]:
        spots = tuple(spot for spot in result.blind_spots if spot.fatal)
        return replace(result, blind_spots=spots, notices=tuple(each for each in result.notices if each.fatal))
    lines = Positions(before.tree)
    spots = tuple(spot for spot in new_blind_spots(after, before) if spot.fatal)
    causes = [*(f"{spot.at.file}:{lines.line(spot.at)}: {spot.reason}" for spot in spots), *failures[0] - failures[1]]
    return _without_base(after, since, causes[0]) if causes else None


def _without_base(after: Side, since: str, cause: str) -> Result:
    notice = Notice("unreadable-base", f"{since} cannot be audited: {cause.removesuffix('.')}. {_WAY_ON}", fatal=True)
    return replace(after.result, findings=(), blind_spots=(), notices=(notice,))
