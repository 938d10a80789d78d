"""Lines of a trace. Audited text passes through here, and comes out as text."""

from collections.abc import Iterator, Sequence

from auditor.findings.result import Result
from auditor.report.terminal import Terminal, cells
from auditor.source.paths import join
from auditor.source.span import Span


class Layout:
    def __init__(self, result: Result, terminal: Terminal) -> None:
        self._result, self.terminal = result, terminal

    def place(self, span: Span) -> str:
        return f"{join(self._result.folder, span.file) or '.'}:{self._result.places.lines[span]}"

    def text(self, text: str, depth: int = 1, *styles: str) -> Iterator[str]:
        return (self.terminal.paint(line, *styles) for line in self.terminal.wrap(text, "  " * depth))

    def title(self, text: str) -> Iterator[str]:
        return self.text(text, 0, "bold")

    def table(self, rows: Sequence[tuple[str, Span | None]], depth: int = 1) -> Iterator[str]:
        """Each text with its place. A place is never cut, so that it can be opened."""
        terminal, margin = self.terminal, "  " * depth
        shown = [(margin + terminal.show(text), terminal.show(self.place(at)) if at else "") for text, at in rows]
        fitting = (cells(text) for text, _ in shown if cells(text) <= terminal.width * 3 // 5)
        column = max(fitting, default=0) + 2
        for text, place in shown:
            yield f"{text}{' ' * max(column - cells(text), 2)}{terminal.paint(place, 'dim')}".rstrip()
