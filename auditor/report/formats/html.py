"""The report that an auditor hands to a client. This module gathers what `templates/report.html` lays out."""

import os
import time
from collections.abc import Iterator

from markupsafe import Markup
from msgspec import Struct

from auditor.analysis.counters import Counter
from auditor.findings.finding import Finding, Label, Severity
from auditor.findings.places import Needs
from auditor.findings.result import AuditedApp, Result
from auditor.model.application import BlindSpot
from auditor.report import digest, markup, pictures, witness
from auditor.report.coverage import coverage_line
from auditor.report.excerpts import Excerpts
from auditor.report.page import render_page
from auditor.report.route_rows import RouteRow, route_rows
from auditor.source.paths import is_php
from auditor.source.span import Span
from auditor.wording import plural

_MAX_PRIORITIES = 5
_MAX_NAMED = 200
MAX_IN_FULL = 100  # later findings on one counter would repeat the same rivals and witness
_GUIDE_SECTIONS = ("What happens", "Why", "How to fix")


class _Quote(Struct, frozen=True):
    place: str
    rows: list[tuple[int, Markup]]
    label: str


class _Shared(Struct, frozen=True):
    """A counter that several routes spend. `group` is the number of the findings about it."""

    number: int
    counter: Counter
    chart: pictures.Chart
    group: int | None
    tone: str


class _App(Struct, frozen=True):
    root: str
    scope: str
    environment: str
    shared: list[_Shared]
    diagrams: list[pictures.AddressDiagram]
    routes: list[RouteRow]


def needs(result: Result) -> Needs:
    quoted = [spot.at for spot in result.blind_spots if _is_quotable(spot)]
    for group in digest.groups(result, result.findings):
        quoted += (reported.finding.primary.at for reported in group.findings)
        quoted += digest.labelled(group.findings[: MAX_IN_FULL if group.counter else None])
    return Needs(regions=digest.parts(result.findings), quoted=tuple(quoted), manuals=bool(result.findings))


def render(result: Result) -> bytes:
    report = _Report(result)
    name = os.path.basename(result.root) or result.root
    return render_page(
        "report.html",
        styles=("report.css",),
        script="report.js",
        title=f"{name}: configuration audit",
        name=name,
        date=time.strftime("%Y-%m-%d"),
        result=result,
        report=report,
        apps=list(report.apps()),
        max_in_full=MAX_IN_FULL,
        left_out=coverage_line(result.apps),
        left_out_by_name=coverage_line(result.apps, _MAX_NAMED),
        digest=digest,
        witness=witness,
        plural=plural,
        sentence=markup.sentence,
    )


def _is_quotable(spot: BlindSpot) -> bool:
    """Outside PHP, what could not be read is not quoted: we cannot tell what it holds."""
    return is_php(spot.at.file) and spot.at.start < spot.at.end


class _Report:
    def __init__(self, result: Result) -> None:
        self._result = result
        self._excerpts = Excerpts(result)
        self._quotes: dict[Label, _Quote] = {}
        self.groups = digest.groups(result, result.findings)
        self.manuals = result.manuals
        problems = [group for group in self.groups if group.first.finding.severity > Severity.NOTE]
        self.priorities, self.later = problems[:_MAX_PRIORITIES], len(problems[_MAX_PRIORITIES:])

    def headline(self) -> tuple[str, str]:
        """The tone and the words. A counter or a rule with many findings is one problem."""
        result = self._result
        if result.incomplete:
            return "error", "Part of the app could not be audited"
        if problems := len(self.priorities) + self.later:
            return str(self.groups[0].first.finding.severity), f"{plural(problems, 'problem')} to fix"
        if result.blind_spots:
            return "warning", "No fault found, but some code could not be read"
        if digest.set_aside(result):
            return "note", "No fault found beyond those already accepted"
        return "good", "No fault found in the rate limits, proxy trust or other configuration"

    def place(self, span: Span) -> str:
        return f"{span.file}:{self._result.places.lines[span]}"

    def _rows(self, span: Span) -> list[tuple[int, Markup]]:
        return [(row.number, markup.source_row(row, is_php(span.file))) for row in self._result.places.rows[span]]

    def quotes(self, finding: Finding, with_related: bool) -> list[_Quote]:
        labels = (finding.primary, *(self._excerpts.related(finding) if with_related else ()))
        for label in labels:
            if label not in self._quotes:
                self._quotes[label] = _Quote(self.place(label.at), self._rows(label.at), label.message)
        return [self._quotes[label] for label in labels]

    def unread(self) -> list[_Quote]:
        return [
            _Quote(
                self.place(spot.at),
                self._rows(spot.at) if _is_quotable(spot) else [],
                spot.reason + (" (so the audit is incomplete)" if spot.fatal else ""),
            )
            for spot in digest.blind_spots(self._result)
        ]

    def guides(self) -> Iterator[tuple[str, str, Markup]]:
        for rule in dict.fromkeys(group.first.finding.rule for group in self.groups):
            manual = self.manuals[rule]
            text = "\n\n".join(f"## {heading}\n\n{manual.sections[heading]}" for heading in _GUIDE_SECTIONS)
            yield rule, manual.title, markup.manual_text(text)

    def apps(self) -> Iterator[_App]:
        numbered = 0
        for app in self._result.apps:
            site = app.sites[0]
            shared = self._shared(app, numbered + 1)
            numbered += len(shared)
            rows = route_rows(site, {each.counter.id: each.number for each in shared})
            yield _App(app.root, digest.scope(app), site.environment.name, shared, pictures.diagrams(app), list(rows))

    def _shared(self, app: AuditedApp, first_number: int) -> list[_Shared]:
        """Counters with findings come first."""
        found: dict[str, tuple[Counter, int | None, str]] = {}
        for number, group in enumerate(self.groups, 1):
            if group.counter and group.first.app == app.root:
                found.setdefault(group.counter.id, (group.counter, number, str(group.first.finding.severity)))
        for counter in app.sites[0].counters.all:
            found.setdefault(counter.id, (counter, None, "neutral"))
        shared = (each for each in found.values() if each[0].route_count > 1)
        return [
            _Shared(number, counter, pictures.chart(counter), group, tone)
            for number, (counter, group, tone) in enumerate(shared, first_number)
        ]
