"""Lines of a trace. Audited text passes through here, and comes out as text."""

from collections.abc import Iterable, Iterator

from auditor.findings.result import Result
from auditor.report.terminal import Terminal, cells
from auditor.source.paths import join
from auditor.source.span import Span
from auditor.trace.touching import is_written


class Layout:
    def __init__(self, result: Result, terminal: Terminal) -> None:
        self._result, self.terminal = result, terminal

    def place(self, span: Span) -> str:
        return f"{join(self._result.folder, span.file) or '.'}:{self._result.places.lines[span]}"

    def _origin(self, span: Span | None) -> str:
        return "" if span is None else self.terminal.show(self.place(span)) if is_written(span) else "by default"

    def text(self, text: str, depth: int = 1, *styles: str) -> Iterator[str]:
        return (self.terminal.paint(line, *styles) for line in self.terminal.wrap(text, "  " * depth))

    def title(self, text: str) -> Iterator[str]:
        return (self.terminal.paint(line, "bold") for line in self.terminal.wrap(text, "", "   "))

    def table(self, rows: Iterable[tuple[str, Span | None]], depth: int = 1) -> Iterator[str]:
        """Each text with its place. A place is never cut, so that it can be opened."""
        terminal, margin = self.terminal, "  " * depth
        shown = [(margin + terminal.show(text), self._origin(at)) for text, at in rows]
        fitting = (cells(text) for text, _ in shown if cells(text) <= terminal.width)
        column = max(fitting, default=0) + 2
        for text, place in shown:
            yield f"{text}{' ' * max(column - cells(text), 2)}{terminal.paint(place, 'dim')}".rstrip()
