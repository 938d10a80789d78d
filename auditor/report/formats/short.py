"""The report for a hook: what blocks, one line for the rest, and one for the coverage."""

from auditor.findings.places import Needs
from auditor.findings.result import Result
from auditor.model.application import BlindSpot
from auditor.report import digest
from auditor.report.coverage import coverage_line
from auditor.report.formats.text import COLOURS, TextReport
from auditor.report.terminal import Terminal
from auditor.wording import listed, plural

_MAX_PLACES = 10


def needs(result: Result) -> Needs:
    return Needs(regions=digest.parts(result.blocking))


def blocking_lines(result: Result, terminal: Terminal) -> list[str]:
    report, lines = TextReport(result, terminal), []
    for group in digest.groups(result, result.blocking):
        told = group.findings[:1] if group.counter else group.findings
        for reported in told:
            finding = reported.finding
            tag = terminal.paint(f"{finding.severity}[{finding.rule}]", "bold", COLOURS[finding.severity])
            lines.append(f"{terminal.show(report.place(finding.primary.at))}: {tag}")
            holds = digest.where_it_holds(result, reported)
            lines += terminal.wrap(f"{finding.message} Holds in: {holds}.", "  ")
            lines += terminal.wrap(finding.advice, "  Fix: ", "  ")
            lines += report.parts(finding, _MAX_PLACES)
        if places := [report.place(reported.finding.primary.at) for reported in group.findings[len(told) :]]:
            more = [f"{len(places) - _MAX_PLACES:,} more"] if len(places) > _MAX_PLACES else []
            lines += terminal.wrap(listed([*places[:_MAX_PLACES], *more]), "  On the same counter: ", "    ")

    stopping = _stopping(result)
    failures = [notice for notice in result.notices if notice.fatal]
    if result.incomplete:
        lines.append(terminal.paint("The audit is incomplete:", "bold", "red"))
        lines += (line for spot in stopping for line in report.remark(spot.at, spot.reason, fatal=False))
        lines += (line for notice in failures for line in report.remark(notice.at, notice.message, fatal=False))
    return lines


def _stopping(result: Result) -> list[BlindSpot]:
    return [spot for spot in digest.blind_spots(result) if spot.fatal or result.strict]


def render(result: Result, terminal: Terminal) -> bytes:
    lines = blocking_lines(result, terminal)
    counts = (
        (len(result.blind_spots) - len(_stopping(result)), "blind spot"),
        (sum(not each.fatal for each in result.notices), "notice"),
    )
    rest = digest.tally(reported for reported in result.findings if not result.blocks(reported))
    rest += [plural(count, noun) for count, noun in counts if count]
    if rest and not lines and digest.is_narrowed(result):
        lines += terminal.wrap(digest.verdict(result))
    if rest:
        lines.append(f"Not blocking: {listed(rest)}. `laraudit check` shows everything.")
    return terminal.encode([*(lines or [digest.verdict(result)]), coverage_line(result.apps, max_names=0)])
