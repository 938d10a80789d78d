"""The lines of a deployment file, with their byte offsets."""

from codecs import BOM_UTF8
from collections.abc import Iterator
from typing import NamedTuple


class SourceLine(NamedTuple):
    text: bytes
    start: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)


def text_start(content: bytes) -> int:
    """The offset after a byte order mark."""
    return len(BOM_UTF8) if content.startswith(BOM_UTF8) else 0


def all_lines(content: bytes) -> Iterator[SourceLine]:
    """Without their line breaks."""
    start = text_start(content)
    for line in content[start:].splitlines(keepends=True):
        yield SourceLine(line.rstrip(b"\r\n"), start)
        start += len(line)


def statements(content: bytes) -> Iterator[SourceLine]:
    """The lines that are not blank or a `#` comment. One that ends in a backslash goes on in the next.

    Spaces stand for what is left out between two joined lines, so offsets into the text hold.
    """
    joined, start = bytearray(), 0
    for line in all_lines(content):
        text = line.text.rstrip()
        if text.lstrip()[:1] in (b"", b"#"):
            continue
        start = start if joined else line.start
        joined += b" " * (line.start - start - len(joined)) + text.removesuffix(b"\\")
        if not text.endswith(b"\\"):
            yield SourceLine(bytes(joined), start)
            joined.clear()
    if joined.strip():
        yield SourceLine(bytes(joined), start)
