"""A verdict for each family of rules, which tells what was checked and is clean from what was not checked."""

from enum import Enum

from msgspec import Struct
from msgspec.structs import replace

from auditor.findings.finding import Severity
from auditor.findings.result import Family, Reported, Result
from auditor.report import digest
from auditor.wording import capitalised, listed, plural


class Status(Enum):
    FAULTY = "faulty"  # it has an error or a warning
    UNREAD = "unread"  # start-up code could not be read, or a rule crashed
    PARTLY = "partly"  # no fault, but there is a blind spot, or the user has left out or changed something
    ACCEPTED = "accepted"  # no fault beyond the baseline and the suppression comments
    CLEAN = "clean"  # checked in full; it may have notes
    OFF = "off"  # none of its rules ran


class FamilyVerdict(Struct, frozen=True):
    family: Family
    status: Status
    words: str  # such as "1 error and 2 notes", or "No fault in what could be read"
    findings: tuple[Reported, ...]  # the most harmful first
    rules_run: tuple[str, ...]  # on every app


def family_verdicts(result: Result) -> list[FamilyVerdict]:
    """The family with the most harmful fault first, and those with none by their status."""
    ranked = digest.worst_first(result.findings)
    places = {each.finding.rule: place for place, each in reversed(list(enumerate(ranked)))}

    def rank(verdict: FamilyVerdict) -> tuple[int, int]:
        place = places[verdict.findings[0].finding.rule] if verdict.findings else len(ranked)
        return list(Status).index(verdict.status), place

    return sorted((_verdict(result, family, ranked) for family in result.families), key=rank)


def _verdict(result: Result, family: Family, ranked: list[Reported]) -> FamilyVerdict:
    findings = tuple(each for each in ranked if each.finding.rule in family.rules)
    ran = tuple(rule for rule in family.rules if all(rule in app.rules for app in result.apps))
    if not any(rule in app.rules for app in result.apps for rule in family.rules):
        return FamilyVerdict(family, Status.OFF, "Not checked: switched off", (), ())
    counts = listed(digest.tally(findings))
    off = len(family.rules) - len(ran)
    rest = f"; {off} of {plural(len(family.rules), 'rule')} switched off" if off else ""
    if any(each.finding.severity > Severity.NOTE for each in findings):
        return FamilyVerdict(family, Status.FAULTY, counts + rest, findings, ran)
    accepted = not result.accepted_rules.isdisjoint(family.rules)
    if replace(result, strict=False).incomplete:
        status, words = Status.UNREAD, "not checked in full: the audit is incomplete"
    else:
        lowered = not digest.lowered_rules(result).isdisjoint(family.rules)
        limits = digest.limits(result) + " at the severities of the settings" * lowered
        status = Status.PARTLY if limits or off else Status.ACCEPTED if accepted else Status.CLEAN
        words = f"no fault{' beyond those accepted' * accepted}{limits}"
    return FamilyVerdict(family, status, capitalised(words + rest + (counts and f"; {counts}")), findings, ran)
