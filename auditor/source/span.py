"""Places in the audited tree."""

from msgspec import Struct


class Span(Struct, frozen=True, order=True, gc=False):
    """Bytes `start` to `end` (exclusive) of a file, whose path is relative to the tree's root and uses `/`."""

    file: str
    start: int
    end: int
