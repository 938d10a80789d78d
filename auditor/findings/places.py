"""Where the spans of a result lie, and the source that a report may quote for them."""

from msgspec import Struct

from auditor.source.span import Region, Row, Span


class Places(Struct, frozen=True):
    regions: dict[Span, Region] = {}
    lines: dict[Span, int] = {}  # of each span in `regions`, and of those that need no columns
    rows: dict[Span, tuple[Row, ...]] = {}  # already masked; none for what may not be shown


class Repository(Struct, frozen=True):
    """What git and the file system say of the files that have regions."""

    prefix: str = ""  # the tree's root as seen from the repository's root, with `/` between folders and none at the end
    real_paths: dict[str, str] = {}  # tree paths, with links followed
    uncommitted: frozenset[str] = frozenset()


class Needs(Struct, frozen=True):
    """What a format asks for beyond the regions of primary labels, blind spots and notices. Each costs time."""

    regions: tuple[Span, ...] = ()
    lines: tuple[Span, ...] = ()
    quoted: tuple[Span, ...] = ()  # these get regions too
    manuals: bool = False
    repository: bool = False
    commit: bool = False
