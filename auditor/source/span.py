"""Places in the audited tree."""

from msgspec import Struct


class Span(Struct, frozen=True, order=True, gc=False):
    """Bytes `start` to `end` (exclusive) of a file, whose path is relative to the tree's root and uses `/`."""

    file: str
    start: int
    end: int

    def starts_in(self, outer: "Span") -> bool:
        return self.file == outer.file and outer.start <= self.start < outer.end
