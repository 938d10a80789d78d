"""What the page opens with: the outcome, the verdict for each family of rules, and what to fix first."""

from msgspec import Struct

from auditor.findings.finding import Severity
from auditor.findings.result import Notice, Result
from auditor.report import digest
from auditor.report.families import FamilyVerdict, Status, family_verdicts
from auditor.wording import plural

_MAX_PRIORITIES = 5
# A sign beside each tone, for a reader who cannot tell the colours apart.
_LOOKS = {
    Status.UNREAD: ("neutral", "?"),
    Status.PARTLY: ("note", "\N{CHECK MARK}"),
    Status.ACCEPTED: ("note", "\N{CHECK MARK}"),
    Status.CLEAN: ("good", "\N{CHECK MARK}"),
    Status.OFF: ("neutral", "\N{EN DASH}"),
}


class Verdict(Struct, frozen=True):
    """A counter or a rule with many findings is one problem."""

    tone: str
    headline: str
    families: list[tuple[FamilyVerdict, str, str]]  # each with its tone and its sign
    priorities: list[digest.FindingGroup]
    later: int
    obstacles: list[Notice]  # what makes the audit incomplete


def verdict(result: Result, groups: list[digest.FindingGroup]) -> Verdict:
    problems = [group for group in groups if group.first.finding.severity > Severity.NOTE or result.blocks(group.first)]
    tone, headline = _headline(result, len(problems))
    families = [(each, *_look(result, each)) for each in family_verdicts(result)]
    obstacles = [each for each in digest.caveats(result) if each.fatal]
    return Verdict(tone, headline, families, problems[:_MAX_PRIORITIES], len(problems[_MAX_PRIORITIES:]), obstacles)


def _headline(result: Result, problems: int) -> tuple[str, str]:
    ran, total = digest.rules_run(result)
    if result.incomplete:
        return "error", "Part of the app could not be audited"
    if digest.checked_nothing(result):
        return "warning", "No rule ran"
    if problems:
        return str(max(each.finding.severity for each in result.findings)), f"{plural(problems, 'problem')} to fix"
    if ran < total:
        return "warning", f"No fault found, but only {ran} of {total} rules ran"
    if any(app.coverage.excluded or app.coverage.environments_left_out for app in result.apps):
        return "warning", "No fault found, but part of the app was left out"
    if digest.lowered_rules(result):
        return "warning", "No fault found, but the settings turn some into notes"
    if digest.is_narrowed(result):
        return "warning", "No fault found, but with variables that were given for this run"
    if result.blind_spots:
        return "warning", "No fault found, but some code could not be read"
    if digest.set_aside(result):
        return "note", "No fault found beyond those already accepted"
    return "good", f"No fault found by any of the {total} rules"


def _look(result: Result, family: FamilyVerdict) -> tuple[str, str]:
    if family.status is Status.FAULTY or any(map(result.blocks, family.findings)):
        return str(max(each.finding.severity for each in family.findings)), "!"
    return _LOOKS[family.status]
