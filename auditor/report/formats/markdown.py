"""A job summary in GitHub's Markdown. GitHub drops one above 1 MiB, so each table has a budget."""

from collections.abc import Iterable, Iterator, Sequence

from auditor.findings.places import Needs
from auditor.findings.result import Result
from auditor.report import digest
from auditor.report.anchors import Anchors
from auditor.report.coverage import audited_line, coverage_line
from auditor.report.families import family_verdicts
from auditor.report.quoting import markdown_text
from auditor.source.span import Span

TABLE_BYTES = 200_000


def needs(result: Result) -> Needs:
    return Needs(regions=digest.parts(result.findings), repository=True, commit=True)


def render(result: Result) -> bytes:
    anchors = Anchors(result)

    def place(span: Span | None) -> str:
        return f"{anchors.path(span)}:{anchors.places.lines[span]}" if span else ""

    findings = [
        (
            str(each.finding.severity),
            each.finding.rule,
            place(each.finding.primary.at),
            f"{each.finding.message} Fix: {anchors.advice(each.finding)}",
            digest.where_it_holds(result, each),
        )
        for each in digest.worst_first(result.findings)
    ]
    answers = [
        (app.root or ".", ", ".join(names), answer)
        for app in result.apps
        for answer, names in digest.answers(app).items()
    ]
    spots = [(place(spot.at), spot.reason) for spot in digest.blind_spots(result)]
    notices = [(place(notice.at), notice.message) for notice in result.notices]
    families = [(each.family.name, each.words) for each in family_verdicts(result)]
    lines = (
        *("## laraudit", "", f"**{digest.verdict(result)}**", ""),
        *(markdown_text(f"{audited_line(result)} {coverage_line(result.apps)}".rstrip()), ""),
        *table("Findings", ("Severity", "Rule", "Where", "What happens", "Holds in"), findings),
        *table("Families of rules", ("Family", "Verdict"), families),
        *table("Client addresses", ("App", "Environments", "Answer"), answers),
        *table("Blind spots", ("Where", "What could not be read"), spots),
        *table("Notices", ("Where", "Notice"), notices),
    )
    return "\n".join(lines).encode()


def table(
    title: str, heading: tuple[str, ...], rows: Sequence[tuple[str, ...]], room: int | None = None
) -> Iterator[str]:
    if not rows:
        return
    yield from (f"### {title}", "", _row(heading), "|" + "---|" * len(heading))
    room = room or TABLE_BYTES
    for shown, line in enumerate(map(_row, rows)):
        if (room := room - len(line.encode())) < 0:
            yield from ("", f"{len(rows) - shown:,} more do not fit here; the other formats have them all.")
            break
        yield line
    yield ""


def _row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(map(markdown_text, cells))} |"
