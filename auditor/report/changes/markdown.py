"""A review in GitHub's Markdown, for a job summary or a comment."""

from auditor.findings.review import Change, Review
from auditor.report import digest
from auditor.report.anchors import Anchors
from auditor.report.changes import sentences
from auditor.report.coverage import coverage_line
from auditor.report.formats import markdown
from auditor.report.quoting import markdown_text
from auditor.report.terminal import Terminal
from auditor.source.paths import join
from auditor.source.span import Span

needs = markdown.needs

_MAX_ROUTES = 12
_TABLE_BYTES = 20_000  # it may share a summary with the report of `check`
_OF_CHANGES = ("Kind", "Where", "What happens", "Routes")


def render(review: Review, terminal: Terminal) -> bytes:
    result, anchors = review.result, Anchors(review.result)

    def place(span: Span | None) -> str:
        return f"{anchors.path(span)}:{anchors.places.lines[span]}" if span else ""

    def row(change: Change) -> tuple[str, ...]:
        where = place(change.at) + (" (deleted)" if change.deleted else "")
        return change.kind, where, sentences.sentence(change), sentences.routes(change, _MAX_ROUTES)

    blocking = [change for change in review.changes if change.blocks]
    new = (each.finding for each in digest.worst_first(result.findings))
    tables = (
        ("Weakenings", _OF_CHANGES, [row(change) for change in blocking]),
        (
            "New findings",
            ("Severity", "Rule", "Where", "What happens"),
            [
                (str(each.severity), each.rule, place(each.primary.at), f"{each.message} Fix: {anchors.advice(each)}")
                for each in new
            ],
        ),
        (
            "Accepted weakenings",
            _OF_CHANGES,
            [row(each) for each in review.changes if each.weakens and not each.blocks],
        ),
        ("Other changes", _OF_CHANGES, [row(each) for each in review.changes if not each.weakens]),
        (
            "Findings that are gone",
            ("Rule", "Where it was"),
            [
                (each.reported.finding.rule, f"{join(result.repository.prefix, each.at.file)}:{each.at.line}")
                for each in review.fixed
            ],
        ),
        (
            "Not read, and notices",
            ("Where", "What"),
            [(place(each.at), each.message) for each in digest.caveats(result)],
        ),
    )
    lines = ["## laraudit changes", "", f"**{sentences.verdict(review)}**", ""]
    lines += (markdown_text(f"{sentences.title(review)}. {coverage_line(result.apps)}".rstrip()), "")
    lines += (line for title, heading, rows in tables for line in markdown.table(title, heading, rows, _TABLE_BYTES))
    if blocking:
        lines += (
            f"To accept a weakening, add a comment at its line: `{sentences.comment(blocking[0])}`",
            "",
        )
    return "\n".join(lines).encode()
