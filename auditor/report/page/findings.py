"""The findings in their groups, with their quoted source, and the menus that filter them."""

from collections import Counter
from collections.abc import Iterator

from markupsafe import Markup
from msgspec import Struct

from auditor.findings.finding import Label, Severity
from auditor.findings.result import Reported, Result
from auditor.model.application import BlindSpot
from auditor.report import digest
from auditor.report.excerpts import Excerpts
from auditor.report.page import markup
from auditor.report.page.filters import Choice, choices, environment_tags
from auditor.source.paths import is_php
from auditor.source.span import Span
from auditor.wording import capitalised

MAX_IN_FULL = 100  # later findings on one counter would repeat the same kind of source, rivals and witness
_GUIDE_SECTIONS = ("What happens", "Why", "How to fix")


class Quote(Struct, frozen=True):
    place: str
    rows: list[tuple[int, Markup]]
    label: Markup


def quoted_spans(result: Result) -> Iterator[Span]:
    yield from (spot.at for spot in result.blind_spots if _is_quotable(spot))
    for group in digest.groups(result, result.findings):
        yield from digest.labelled(group.findings[: MAX_IN_FULL if group.counter else None])


def _is_quotable(spot: BlindSpot) -> bool:
    """Outside PHP, what could not be read is not quoted: we cannot tell what it holds."""
    return is_php(spot.at.file) and spot.at.start < spot.at.end


class Findings:
    def __init__(self, result: Result) -> None:
        self._result = result
        self._excerpts = Excerpts(result)
        self._quotes: dict[Label, Quote] = {}
        self._environments = environment_tags(result)
        self.groups = digest.groups(result, result.findings)
        self.max_in_full = MAX_IN_FULL

    def tags(self, reported: Reported) -> str:
        family = self._result.manuals[reported.finding.rule].family_id
        environments = (self._environments[reported.app][name] for name in reported.environments)
        return " ".join((str(reported.finding.severity), family, *environments))

    def menus(self) -> dict[str, list[Choice]]:
        counts = Counter(tag for reported in self._result.findings for tag in self.tags(reported).split())
        environments = {
            tag: digest.environment_name(self._result.apps, app, name)
            for app in self._result.apps
            for name, tag in self._environments[app.root].items()
        }
        return {
            "Severity": choices({str(each): capitalised(f"{each}s") for each in reversed(Severity)}, counts),
            "Family": choices({family.id: family.name for family in self._result.families}, counts),
            "Environment": choices(environments, counts),
        }

    def environments(self, reported: Reported) -> str:
        """It says where the finding is milder than its badge."""
        milder = {
            name: f" (as a {severity})"
            for name, severity in zip(reported.environments, reported.severities, strict=False)
            if severity < reported.finding.severity
        }
        return ", ".join(name + milder.get(name, "") for name in reported.environments)

    def place(self, span: Span) -> str:
        return f"{span.file}:{self._result.places.lines[span]}"

    def quotes(self, reported: Reported) -> list[Quote]:
        finding = reported.finding
        labels = (finding.primary, *self._excerpts.related(finding))
        for label in labels:
            if label not in self._quotes:
                self._quotes[label] = Quote(self.place(label.at), self._rows(label.at), markup.with_code(label.message))
        return [self._quotes[label] for label in labels]

    def blind_spots(self) -> list[Quote]:
        return [
            Quote(
                self.place(spot.at),
                self._rows(spot.at) if _is_quotable(spot) else [],
                markup.with_code(
                    f"{spot.reason.removesuffix('.')} (so the audit is incomplete)" if spot.fatal else spot.reason
                ),
            )
            for spot in digest.blind_spots(self._result)
        ]

    def guides(self) -> Iterator[tuple[str, str, Markup]]:
        for rule in dict.fromkeys(group.first.finding.rule for group in self.groups):
            manual = self._result.manuals[rule]
            text = "\n\n".join(f"## {heading}\n\n{manual.sections[heading]}" for heading in _GUIDE_SECTIONS)
            yield rule, manual.title, markup.manual_text(text)

    def _rows(self, span: Span) -> list[tuple[int, Markup]]:
        return [(row.number, markup.source_row(row, is_php(span.file))) for row in self._result.places.rows[span]]
