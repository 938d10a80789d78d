"""Comments that accept a weakening."""

from collections import Counter
from collections.abc import Iterable, Iterator

from auditor.changes.edits import Cause, Edits, content
from auditor.findings.change_kinds import WEAKENINGS, Kind
from auditor.findings.result import Notice
from auditor.findings.suppressions import Suppression, read_suppressions
from auditor.source.span import Span
from auditor.source.tree import Tree


class Acceptances:
    """Only a comment that comes with the change counts. An older one was written for an older weakening."""

    def __init__(self, edits: Edits) -> None:
        self._edits = edits
        self._comments = [comment for path in edits.files for comment in self._new_in(path)]
        self._used: set[Span] = set()

    def accepting(self, kind: Kind, cause: Cause, route_at: Span | None) -> Span | None:
        """The comment at the cause, or at the route. Where the cause can hold no comment, any will do."""
        file = cause.at.file
        has_no_room = file.endswith((".json", ".lock", ".toml")) or content(self._edits.after, file) is None
        for comment in self._comments:
            is_in_its_place = cause.stands_for is not None and comment.at.starts_in(cause.stands_for)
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
