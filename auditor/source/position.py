"""From byte spans to lines, columns and excerpts.

A file is indexed once. After that a look-up costs the same however long the file or the line is.
"""

from bisect import bisect_right
from codecs import BOM_UTF8
from collections.abc import Callable, Sequence
from itertools import accumulate
from operator import attrgetter
from typing import NamedTuple

from auditor.source.span import Region, Row, Span
from auditor.source.tree import Tree, Unreadable

_STRIDE = 1024  # bytes between remembered columns on a long line
_MARGIN = 240  # bytes shown on each side of a span
_MAX_MARKED = 160  # bytes of a span shown for each line


class Mask(NamedTuple):
    """Bytes of a file, and what stands for them on each line that they touch."""

    start: int
    end: int
    shown: str


class Positions:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._files: dict[str, _File] = {}

    def line(self, span: Span) -> int:
        if span.start == 0:
            return 1
        file = self._file(span.file)
        return file.index(file.clamp(span.start)) + 1

    def region(self, span: Span) -> Region:
        if span.start == span.end == 0:
            return Region(1, 1, 1, 1)  # this names a file as a whole, which need not be opened
        file = self._file(span.file)
        start, end = file.trim(span)
        return Region(file.index(start) + 1, file.column(start), file.index(end) + 1, file.column(end))

    def surroundings(self, span: Span, max_rows: int) -> Span:
        """The bytes that the span's excerpt can draw on."""
        file = self._file(span.file)
        start, end = file.trim(span)
        lines = file.first_lines(start, end, max_rows)
        if not lines:
            return Span(span.file, 0, 0)
        left = max(file.start_of(lines[0]), start - _MARGIN - 4)
        marked_end = min(end, max(start, file.start_of(lines[-1])) + _MAX_MARKED)
        return Span(span.file, left, min(file.end_of(lines[-1]), marked_end + _MARGIN))

    def excerpt(self, span: Span, max_rows: int, neighbours: bool = True, masks: Sequence[Mask] = ()) -> list[Row]:
        """The span's first lines, with or without what stands beside it on them. `masks` are in order, and apart."""
        file = self._file(span.file)
        start, end = file.trim(span)
        lines = file.first_lines(start, end, max_rows)

        def text(left: int, right: int) -> str:
            return masked(file.content, masks, left, right).decode("utf-8", "surrogateescape")

        last = file.index(end)
        return [file.row(index, start, end, neighbours, index == lines[-1] < last, text) for index in lines]

    def _file(self, path: str) -> "_File":
        if (file := self._files.get(path)) is None:
            try:
                content = self._tree.read(path)
            except Unreadable:
                content = b""  # a blind spot names the file and the cause
            file = self._files[path] = _File(content)
        return file


def masked(content: bytes, masks: Sequence[Mask], start: int, end: int) -> bytes:
    """A part of one line, with the masks over it."""
    pieces: list[bytes] = []
    for place in range(bisect_right(masks, start, key=attrgetter("end")), len(masks)):
        mask = masks[place]
        if max(mask.start, start) >= end:
            break
        pieces += (content[start : mask.start], mask.shown.encode())
        start = mask.end
    return b"".join((*pieces, content[start:end]))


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
            end = self.end_of(index - 1)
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

    def row(
        self, index: int, start: int, end: int, neighbours: bool, more: bool, text: Callable[[int, int], str]
    ) -> Row:
        left, right = self._starts[index], self.end_of(index)
        start, end = min(max(start, left), right), min(end, right)
        if not neighbours:
            left, right = start, end
        begin = self._whole(max(left, start - _MARGIN), left)
        before = ("..." if begin > left else "") + text(begin, start)
        if end - start > _MAX_MARKED:
            return Row(index + 1, before, text(start, self._whole(start + _MAX_MARKED, start)), "...")
        stop = right if right - end <= _MARGIN else self._whole(end + _MARGIN, end)
        after = text(end, stop) + ("..." if stop < right else " ..." if more else "")
        return Row(index + 1, before, text(start, end), after)

    def first_lines(self, start: int, end: int, count: int) -> range:
        first = self.index(start)
        return range(first, min(self.index(end) + 1, first + count)) if self.content else range(0)

    def start_of(self, index: int) -> int:
        return self._starts[index]

    def end_of(self, index: int) -> int:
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

    def _units(self, start: int, end: int) -> int:
        text = self.content[start:end].decode("utf-8", "surrogateescape")
        return len(text) if text.isascii() else len(text.encode("utf-16-le", "surrogatepass")) // 2
