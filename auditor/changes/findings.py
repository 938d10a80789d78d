"""The findings that a change brings, and those that it ends."""

from collections.abc import Hashable, Mapping, Sequence
from math import inf

from msgspec.structs import replace

from auditor.changes.edits import Edits, content, is_manifest
from auditor.changes.pairing import pair
from auditor.findings.finding import Severity
from auditor.findings.result import Reported
from auditor.source.paths import is_php
from auditor.wording import listed


def compare_findings(
    before: Sequence[Reported], after: Sequence[Reported], edits: Edits, earlier_names: Mapping[str, str], bar: Severity
) -> tuple[list[Reported], list[Reported]]:
    """The new ones and the gone ones. `earlier_names` are those of environments, and `bar` is what blocks.

    A fingerprint will not do: it holds the file's name, and a subject may hold that of a class or a route.
    """

    def file(each: Reported, is_earlier: bool) -> str:
        path = each.finding.primary.at.file
        return edits.later_path(path) if is_earlier else path

    def line(each: Reported, is_earlier: bool) -> Hashable:
        at = each.finding.primary.at
        return each.finding.rule, edits.now(at) if is_earlier else edits.line_start(at)

    def subject(each: Reported, _: bool) -> Hashable:
        return each.finding.rule, each.finding.subject

    def code(each: Reported, is_earlier: bool) -> Hashable:
        at = each.finding.primary.at
        text = (content(edits.before if is_earlier else edits.after, at.file) or b"")[at.start : at.end]
        return each.finding.rule, file(each, is_earlier), text

    paired = pair(
        before,
        after,
        lambda each, is_earlier: (subject(each, is_earlier), line(each, is_earlier)),
        lambda each, is_earlier: (subject(each, is_earlier), file(each, is_earlier)),
        subject,
        lambda each, is_earlier: (code(each, is_earlier), line(each, is_earlier)),
        lambda each, _: (each.finding.rule, each.finding.message),
        line,
    )
    worse = (_as_worse(new, how) for old, new in paired.pairs if (how := _worsening(old, new, earlier_names, bar)))
    unread = [each for each in paired.new if _was_unreadable(each, edits)]
    return [*(each for each in paired.new if each not in unread), *worse], paired.gone


def is_at_deployment(reported: Reported) -> bool:
    """Whether its line belongs to one environment, and not to the app."""
    file = reported.finding.primary.at.file
    return not (is_php(file) or is_manifest(file))


def _as_worse(new: Reported, how: str) -> Reported:
    """Its own line may be untouched, so a part of the same cause that comes with the change speaks before it."""
    finding = new.finding
    cause = finding.cause and replace(finding.cause, rank=(inf, *finding.cause.rank))
    return replace(new, finding=replace(finding, message=f"{finding.message} {how}", cause=cause))


def _worsening(old: Reported, new: Reported, earlier_names: Mapping[str, str], bar: Severity) -> str | None:
    """How it blocks now and did not: as a whole, or in an environment that has a faulty line of its own."""
    if new.finding.severity < bar:
        return None
    if old.finding.severity < new.finding.severity:
        return f"Before this change it was only a {old.finding.severity}."
    blocked = {name for name, severity in zip(old.environments, old.severities, strict=True) if severity >= bar}
    blocking = (name for name, severity in zip(new.environments, new.severities, strict=True) if severity >= bar)
    has_own_lines = is_at_deployment(new)
    more = [
        name for name in blocking if (earlier_names[name] not in blocked if name in earlier_names else has_own_lines)
    ]
    return f"Before this change it did not block in {listed(more, 'or')}." if more else None


def _was_unreadable(new: Reported, edits: Edits) -> bool:
    """As where git has a file only in encrypted form."""
    path = edits.earlier_path(new.finding.primary.at.file)
    return content(edits.before, path) is None and path in (edits.before.committed() or ())
