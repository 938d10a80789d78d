"""From what each environment shows to one finding for each fault."""

import re
from collections.abc import Container, Iterable

from msgspec import Struct
from msgspec.structs import replace

from auditor.findings.finding import Finding, Severity
from auditor.model.environment import DEFAULTS
from auditor.model.marks import SECRET_MARK
from auditor.source.paths import is_php
from auditor.source.span import Span

Identity = tuple[str, str, str, Span]  # app, rule, subject, place
_ANYWHERE = Span("", 0, 0)


class Occurrence(Struct, frozen=True):
    finding: Finding
    app: str
    environment: str


Faults = dict[Identity, list[Occurrence]]


def with_shared_subjects(occurrences: list[Occurrence], derived: Container[str]) -> list[Occurrence]:
    """A route that is `{APP_URL}/login` in a `derived` environment is the one that its example file gives a host."""
    places: dict[tuple[str, Span], dict[str, list[Occurrence]]] = {}
    for each in occurrences:
        places.setdefault((each.finding.rule, each.finding.primary.at), {}).setdefault(each.environment, []).append(
            each
        )
    renamed = {}
    for found in places.values():
        models = [group for name, group in found.items() if name not in derived]
        known = {each.finding.subject for other in models for each in other}
        for group in (group for name, group in found.items() if name in derived):
            model = next((each for each in models if len(each) == len(group)), [])
            for own, other in zip(group, model, strict=False):
                if own.finding.subject not in known and re.search(SECRET_MARK, own.finding.subject):
                    renamed[id(own)] = replace(own, finding=replace(own.finding, subject=other.finding.subject))
    return [renamed.get(id(each), each) for each in occurrences]


def by_identity(occurrences: Iterable[Occurrence]) -> Faults:
    """One group for each fault: a rule, a subject and a place.

    The place does not count when each environment has the fault once, at a deployment line of its own.
    """
    subjects: dict[tuple[str, str, str], list[Occurrence]] = {}
    for each in occurrences:
        subjects.setdefault((each.app, each.finding.rule, each.finding.subject), []).append(each)
    groups: Faults = {}
    for subject, alike in subjects.items():
        places = {(each.environment, each.finding.primary.at) for each in alike}
        roams = len(places) == len(dict(places)) and not all(is_php(at.file) for _, at in places)
        for each in alike:
            groups.setdefault((*subject, _ANYWHERE if roams else each.finding.primary.at), []).append(each)
    return {key: group for key, group in groups.items() if not all(each.finding.only_seconds for each in group)}


def merge(occurrences: list[Occurrence], other_environments: bool) -> Finding:
    """The worst of them speaks for all, and gains the env, Compose and web-server lines of the others.

    `defaults` is nobody's deployment if the app has `other_environments`, so what holds only there is a note.
    """
    is_seconded = any(each.finding.only_seconds for each in occurrences)
    occurrences = [each for each in occurrences if not each.finding.only_seconds]
    deployed = [each.finding for each in occurrences if each.environment != DEFAULTS]
    if not deployed:
        worst = max((each.finding for each in occurrences), key=_severity)
        return replace(worst, severity=Severity.NOTE) if other_environments and not is_seconded else worst
    worst = max(deployed, key=_severity)
    if worst.cause and worst.cause.value_at and len(deployed) < len(occurrences):
        default = f"The default in {worst.primary.at.file} has the same fault and applies without this line."
        worst = replace(worst, advice=f"{worst.advice} {default} Change it too.")
    if len(deployed) == 1:
        return worst
    shown = {label.at for label in (worst.primary, *worst.related)}
    more = {
        label.at: label
        for finding in deployed
        for label in (finding.primary, *finding.related)
        if label.at not in shown and not is_php(label.at.file)
    }
    return replace(worst, related=(*worst.related, *more.values())) if more else worst


def _severity(finding: Finding) -> tuple[Severity, bool]:
    return finding.severity, not finding.only_if
