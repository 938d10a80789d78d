"""Which findings the `exclude` of the settings keeps out of a report."""

from collections.abc import Callable, Sequence

from auditor.findings.causes import by_cause, causes
from auditor.findings.finding import Severity
from auditor.findings.merging import Faults, Occurrence
from auditor.findings.result import Reported

Excludes = Callable[[str, str], bool]  # of an app's root and a path


def outside_excluded(faults: Faults, excludes: Excludes) -> Faults:
    """A fault goes with the file that has it, and with the one that gives the faulty value, as do the notes on that.

    Each environment goes by its own lines, so an excluded env file hides nothing of another.
    """

    def by_value(each: Occurrence) -> bool:
        cause = each.finding.cause
        return bool(cause and cause.value_at and excludes(each.app, cause.value_at.file))

    gone = {_cause(each) for group in faults.values() for each in group if by_value(each)}

    def stays(each: Occurrence) -> bool:
        follows = each.finding.severity is Severity.NOTE and _cause(each) in gone
        return not (follows or by_value(each) or excludes(each.app, each.finding.primary.at.file))

    left = {key: list(filter(stays, group)) for key, group in faults.items()}
    return {key: group for key, group in left.items() if not all(each.finding.only_seconds for each in group)}


def shown_outside_excluded(findings: Sequence[Reported], excludes: Excludes) -> list[Reported]:
    """Several findings can be shown as one, at a line that none of them has."""
    hidden = {
        each.fingerprint
        for cause, shown in zip(causes(findings), by_cause(findings), strict=True)
        if excludes(shown.app, shown.finding.primary.at.file)
        for each in cause
    }
    return [each for each in findings if each.fingerprint not in hidden]


def _cause(each: Occurrence) -> tuple[str, str, str | None]:
    return each.app, each.environment, each.finding.cause.name if each.finding.cause else None
