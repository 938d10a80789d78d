"""A review for a terminal."""

from collections.abc import Iterator

from msgspec.structs import replace

from auditor.findings.places import Needs
from auditor.findings.result import Result
from auditor.findings.review import Change, Review
from auditor.report.changes import sentences
from auditor.report.formats import text
from auditor.report.terminal import Terminal
from auditor.source.paths import join

_MAX_ROUTES = 6


def needs(result: Result) -> Needs:
    return replace(text.needs(result), commit=False)


def render(review: Review, terminal: Terminal) -> bytes:
    report, result = text.TextReport(review.result, terminal), review.result
    lines = [*(terminal.paint(line, "dim") for line in terminal.wrap(sentences.title(review))), ""]
    for change in review.changes:
        lines += (*change_lines(review, change, terminal, _MAX_ROUTES), "")
    if result.findings:
        lines += (terminal.paint("New findings", "bold"), "")
        lines += report.findings()
    if review.fixed:
        lines.append(terminal.paint("Findings that are gone", "bold"))
        for each in review.fixed:
            finding, place = each.reported.finding, f"{join(result.folder, each.at.file)}:{each.at.line}"
            lines += terminal.wrap(f"{finding.severity}[{finding.rule}] {place}", "  ", "    ")
        lines.append("")
    colour = "red" if review.blocks or result.incomplete else "green"
    lines += report.caveats()
    lines += (terminal.paint(line, "bold", colour) for line in terminal.wrap(sentences.verdict(review)))
    return terminal.encode(lines)


def change_lines(review: Review, change: Change, terminal: Terminal, most_routes: int) -> Iterator[str]:
    folder, lines = review.result.folder, review.result.places.lines
    level, colour = ("weakens", "red") if change.blocks else ("accepted", "yellow") if change.weakens else ("", "cyan")
    place = f"{join(folder, change.at.file)}:{lines[change.at]}" + (" (deleted)" if change.deleted else "")
    tag = terminal.paint(f"{level or 'change'}[{change.kind}]", "bold", colour)
    yield f"{tag} {terminal.show(place)}"
    yield from terminal.wrap(sentences.sentence(change), "  ")
    yield from (
        terminal.paint(f"    {terminal.show(each)}", "dim") for each in sentences.route_lines(change, most_routes)
    )
    if change.blocks:
        yield f"  If intended, comment there: {sentences.comment(change)}"
