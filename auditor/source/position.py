"""From byte spans to lines, columns and excerpts.

A file is indexed once. After that a look-up costs the same however long the file or the line is.
"""

from bisect import bisect_right
from codecs import BOM_UTF8
from itertools import accumulate

from msgspec import Struct

from auditor.source.span import Span
from auditor.source.tree import Tree, Unreadable

_STRIDE = 1024  # bytes between remembered columns on a long line
_MARGIN = 240  # bytes shown on each side of a span
_MAX_MARKED = 160  # bytes of a span shown for each line


class Region(Struct, frozen=True, gc=False):
    """All count from 1. Columns are in UTF-16 code units, as in editors, and the end is exclusive."""

    line: int
    column: int
    end_line: int
    end_column: int


class Row(Struct, frozen=True, gc=False):
    """One line of an excerpt, with `...` where it is cut. Bytes that are not UTF-8 are surrogate escapes."""

    number: int
    before: str
    marked: str
    after: str


class Positions:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._files: dict[str, _File] = {}

    def line(self, span: Span) -> int:
        file = self._file(span.file)
        return file.index(file.clamp(span.start)) + 1

    def region(self, span: Span) -> Region:
        file = self._file(span.file)
        start, end = file.trim(span)
        return Region(file.index(start) + 1, file.column(start), file.index(end) + 1, file.column(end))

    def excerpt(self, span: Span, max_rows: int, neighbours: bool = True) -> list[Row]:
        """The span's first lines, with or without what stands beside it on them."""
        file = self._file(span.file)
        start, end = file.trim(span)
        first, last = file.index(start), file.index(end)
        shown = range(first, min(last + 1, first + max_rows)) if file.content else range(0)
        return [file.row(index, start, end, neighbours, more=index == shown[-1] < last) for index in shown]

    def _file(self, path: str) -> "_File":
        if (file := self._files.get(path)) is None:
            try:
                content = self._tree.read(path)
            except Unreadable:
                content = b""  # a blind spot names the file and the cause
            file = self._files[path] = _File(content)
        return file


class _File:
    def __init__(self, content: bytes) -> None:
        self.content = content
        self._starts = [0, *accumulate(map(len, content.splitlines(keepends=True)))]
        if content and not content.endswith((b"\n", b"\r")):
            self._starts.pop()
        if content.startswith(BOM_UTF8):
            self._starts[0] = len(BOM_UTF8)
        self._strides: dict[int, list[int]] = {}

    def clamp(self, offset: int) -> int:
        return min(max(offset, self._starts[0]), len(self.content))

    def index(self, offset: int) -> int:
        return bisect_right(self._starts, offset) - 1

    def trim(self, span: Span) -> tuple[int, int]:
        """A span that ends with a line break ends on that line."""
        start, end = self.clamp(span.start), self.clamp(span.end)
        index = self.index(end)
        if end > start and end == self._starts[index]:
            end = self._end_of(index - 1)
        return start, max(start, end)

    def column(self, offset: int) -> int:
        start = self._starts[self.index(offset)]
        stride = (offset - start) // _STRIDE
        if stride == 0:
            return self._units(start, offset) + 1
        counts = self._strides.setdefault(start, [0])
        while len(counts) <= stride:
            begin = start + (len(counts) - 1) * _STRIDE
            counts.append(counts[-1] + self._units(self._whole(begin, start), self._whole(begin + _STRIDE, start)))
        return counts[stride] + self._units(self._whole(start + stride * _STRIDE, start), offset) + 1

    def row(self, index: int, start: int, end: int, neighbours: bool, more: bool) -> Row:
        left, right = self._starts[index], self._end_of(index)
        start, end = min(max(start, left), right), min(end, right)
        if not neighbours:
            left, right = start, end
        begin = self._whole(max(left, start - _MARGIN), left)
        before = ("..." if begin > left else "") + self._text(begin, start)
        if end - start > _MAX_MARKED:
            return Row(index + 1, before, self._text(start, self._whole(start + _MAX_MARKED, start)), "...")
        stop = right if right - end <= _MARGIN else self._whole(end + _MARGIN, end)
        after = self._text(end, stop) + ("..." if stop < right else " ..." if more else "")
        return Row(index + 1, before, self._text(start, end), after)

    def _end_of(self, index: int) -> int:
        if index + 1 == len(self._starts):
            return len(self.content)
        following = self._starts[index + 1]
        return following - (2 if self.content.endswith(b"\r\n", 0, following) else 1)

    def _whole(self, offset: int, floor: int) -> int:
        """The offset, moved back to the start of the character that it would split."""
        for start in range(offset, max(offset - 4, floor - 1), -1):
            if start >= len(self.content) or self.content[start] & 0xC0 != 0x80:
                return start
        return offset

    def _text(self, start: int, end: int) -> str:
        return self.content[start:end].decode("utf-8", "surrogateescape")

    def _units(self, start: int, end: int) -> int:
        text = self._text(start, end)
        return len(text) if text.isascii() else len(text.encode("utf-16-le", "surrogatepass")) // 2
