"""Comments that accept a weakening."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache

from msgspec.structs import replace

from auditor.changes.edits import Cause, Edits, content
from auditor.findings.change_kinds import WEAKENINGS, Kind
from auditor.findings.finding import Severity
from auditor.findings.result import Notice, Reported, Result
from auditor.findings.review import Change
from auditor.findings.suppressions import Suppression, read_suppressions
from auditor.source.position import Positions
from auditor.source.span import Span
from auditor.source.tree import Tree


class Acceptances:
    """Only a comment that comes with the change counts. An older one was written for an older weakening."""

    def __init__(self, edits: Edits) -> None:
        self._edits = edits
        self._comments = [comment for path in edits.files for comment in self._new_in(path)]
        self._used: set[Span] = set()
        self._is_at_any = cache(self._reaches)

    def accepting(self, kind: Kind, cause: Cause, route_at: Span | None, routes: frozenset[Span]) -> Span | None:
        """The comment at the cause, or at the route. Where the cause can hold no comment, any will do.

        One that stands in the place of a deleted line counts too, unless it is at another of the weakened `routes`.
        """
        file = cause.at.file
        has_no_room = file.endswith((".json", ".lock", ".toml")) or content(self._edits.after, file) is None
        for comment in self._comments:
            is_in_its_place = cause.stands_for is not None and comment.at.starts_in(cause.stands_for)
            is_in_its_place = is_in_its_place and not self._is_at_any(comment, routes)
            places = filter(None, (cause.at, route_at))
            if comment.rule == kind and (has_no_room or is_in_its_place or self._reaches(comment, places)):
                self._used.add(comment.at)
                return comment.at
        return None

    def idle(self) -> Iterator[Notice]:
        for each in self._comments:
            if each.at not in self._used:
                yield Notice("unused-suppression", f"there is no {each.rule} change to accept here", each.at)

    def _reaches(self, comment: Suppression, places: Iterable[Span]) -> bool:
        """From its own line on, since what it stands above may be code that is now a comment."""
        start, end = self._edits.line_start(comment.at).start, max(end for _, end in comment.reach())
        return any(at.starts_in(Span(comment.at.file, start, end)) for at in places)

    def _new_in(self, path: str) -> Iterator[Suppression]:
        edits = self._edits
        if comments := _comments(edits.after, path):
            surplus = Counter(text for _, text in comments)
            surplus.subtract(text for _, text in _comments(edits.before, edits.earlier_path(path)))
            yield from (each for each, text in comments if surplus[text] > 0 and edits.cause_of_later(each.at))


def _comments(tree: Tree, path: str) -> list[tuple[Suppression, tuple[str, ...]]]:
    """Each with its kind and the words of its reason."""
    source = content(tree, path) or b""
    found = (each for each in read_suppressions({path: source}, ())[0] if each.rule in WEAKENINGS)
    reasons = ((each, source[each.at.end : each.at.end + 4096].partition(b"\n")[0]) for each in found)
    return [(each, (each.rule, *reason.decode(errors="replace").split())) for each, reason in reasons]


def with_rules(changes: Iterable[Change], result: Result, positions: Positions) -> list[Change]:
    """Each with the rules of the new findings at its line, so that one comment can name them all."""
    rules: dict[tuple[str, int], set[str]] = {}
    for each in (reported.finding for reported in result.blocking):
        rules.setdefault((each.primary.at.file, positions.line(each.primary.at)), set()).add(each.rule)
    return [
        replace(each, rules=tuple(sorted(rules.get((each.at.file, positions.line(each.at)), ()))))
        if each.blocks and rules
        else each
        for each in changes
    ]


def after_acceptances(findings: Iterable[Reported], changes: Iterable[Change]) -> Iterator[Reported]:
    """A limit that is given up on purpose leaves its limiter idle, at another line. That is then only a note."""
    accepted = {each.app for each in changes if each.kind is Kind.LOST_LIMIT and each.accepted_at}
    for each in findings:
        is_echo = each.finding.rule == "dropped-throttle" and each.app in accepted
        yield replace(each, finding=replace(each.finding, severity=Severity.NOTE)) if is_echo else each
