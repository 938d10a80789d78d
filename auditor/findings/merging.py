"""From what each environment shows to one finding for each fault."""

from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import replace

from auditor.findings.finding import Finding, Severity
from auditor.model.environment import DEFAULTS
from auditor.source.span import Span
from auditor.source.tree import is_php

Identity = tuple[str, str, Span, str]


class Occurrence(Struct, frozen=True):
    finding: Finding
    app: str
    environment: str

    @property
    def identity(self) -> Identity:
        """What is the same in every environment that has this fault."""
        return self.app, self.finding.rule, self.finding.primary.at, self.finding.subject


def by_identity(occurrences: Iterable[Occurrence]) -> dict[Identity, list[Occurrence]]:
    groups: dict[Identity, list[Occurrence]] = {}
    for occurrence in occurrences:
        groups.setdefault(occurrence.identity, []).append(occurrence)
    return groups


def merge(occurrences: list[Occurrence], other_environments: bool) -> Finding:
    """The worst of them speaks for all, and gains the env, Compose and web-server lines of the others.

    `defaults` is nobody's deployment if the app has `other_environments`, so what holds only there is a note.
    """
    deployed = [each.finding for each in occurrences if each.environment != DEFAULTS]
    if not deployed:
        worst = max((each.finding for each in occurrences), key=_severity)
        return replace(worst, severity=Severity.NOTE) if other_environments else worst
    worst = max(deployed, key=_severity)
    shown = {label.at for label in worst.related}
    more = {
        label.at: label
        for finding in deployed
        for label in finding.related
        if label.at not in shown and not is_php(label.at.file)
    }
    return replace(worst, related=(*worst.related, *more.values())) if more else worst


def _severity(finding: Finding) -> Severity:
    return finding.severity
