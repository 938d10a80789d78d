"""Labelled source excerpts for a terminal."""

from auditor.findings.finding import Finding, Label
from auditor.findings.result import Result
from auditor.report.excerpts import Excerpts
from auditor.report.terminal import Terminal, cells
from auditor.source.paths import join
from auditor.source.span import Row, Span


class Snippets:
    def __init__(self, result: Result, terminal: Terminal) -> None:
        self._folder = result.folder
        self._terminal = terminal
        self._places = result.places
        self._excerpts = Excerpts(result)

    def place(self, span: Span) -> str:
        """`file:line:column`, as editors and terminals open it."""
        region = self._places.regions[span]
        return f"{join(self._folder, span.file) or '.'}:{region.line}:{region.column}"

    def lines(self, finding: Finding, colour: str, most_related: int | None) -> list[str]:
        """Each file once, the primary's first. Labels on one line stand under one copy of it."""
        terminal, primary = self._terminal, finding.primary
        related = self._excerpts.related(finding)[:most_related]
        files: dict[str, list[Label]] = {}
        for label in dict.fromkeys((primary, *related)):
            files.setdefault(label.at.file, []).append(label)
        digits = max(len(str(self._places.lines[label.at] + 3)) for label in (primary, *related)) + 1
        bar = terminal.paint(f"{'':{digits}} |", "blue")
        room = terminal.width - digits - 3
        lines = []
        for path, labels in files.items():
            labels.sort(key=lambda label: self._places.lines[label.at])
            arrow, at = ("-->", primary.at) if path == primary.at.file else (" in", labels[0].at)
            lines.append(f"{'':{digits}}{terminal.paint(arrow, 'blue')} {terminal.show(self.place(at))}")
            previous = None
            for label in labels:
                mark, style = ("^", colour) if label is primary else ("-", "blue")
                rows = self._places.rows[label.at]
                start = width = 0
                for row in rows:
                    before, marked, after = self._fit(row, room)
                    source = f"{terminal.paint(f'{row.number:{digits}} |', 'blue')} {before}{marked}{after}".rstrip()
                    if source != previous:
                        lines.append(source)
                    previous = source
                    start, width = cells(before + marked) - cells(marked.lstrip()), max(cells(marked.strip()), 1)
                message = label.message if rows else f"line {self._places.lines[label.at]}: {label.message}"
                lines += (
                    f"{bar} {terminal.paint(line, style)}"
                    for line in self._underline(" " * start + mark * width, message, room)
                )
        return lines

    def _fit(self, row: Row, room: int) -> tuple[str, str, str]:
        """The marked text always stays. Of its neighbours the line's start, which names a route, goes last."""
        before, marked, after = map(self._terminal.show, (row.before, row.marked, row.after))
        spare = room - cells(marked)
        if cells(before) + cells(after) > spare:
            keep = max(spare - cells(before), min(spare // 4, 12), 3)
            after = after if len(after) <= keep else after[: keep - 3] + "..."
            keep = max(spare - cells(after), 3)
            if len(before) > keep:
                head = (keep - 3) * 3 // 4
                before = f"{before[:head]}...{before[len(before) - (keep - 3 - head) :]}"
        return before, marked, after

    def _underline(self, underline: str, message: str, room: int) -> list[str]:
        shown = self._terminal.show(message)
        start = len(underline) - len(underline.lstrip())
        if len(underline) + 1 + cells(shown) <= room:
            return [f"{underline} {shown}".rstrip()]
        if cells(shown) < start:
            return [" " * (start - cells(shown) - 1) + shown + underline[start - 1 :]]
        indent = " " * max(min(start, room - cells(shown)), 0)
        return [*filter(None, [underline]), *self._terminal._replace(width=room).wrap(message, indent)]
