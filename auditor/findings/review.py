"""The result of comparing two states of a repository, as plain data."""

from typing import NamedTuple

from msgspec import Struct

from auditor.findings.change_kinds import Kind
from auditor.findings.result import Reported, Result
from auditor.source.span import Span


class OldLine(NamedTuple):
    """A place on the earlier side."""

    file: str
    line: int


class Change(Struct, frozen=True):
    """What one edit does, for all the routes and environments in which it does so."""

    kind: Kind
    weakens: bool
    message: str
    at: Span  # on the later side; for a deleted line, the one that now stands in its place
    app: str = ""
    routes: tuple[str, ...] = ()
    environments: tuple[str, ...] = ()
    everywhere: bool = True  # those are all that were compared
    deleted: OldLine | None = None
    accepted_at: Span | None = None  # the comment
    rules: tuple[str, ...] = ()  # of the new findings that block at its line

    @property
    def blocks(self) -> bool:
        return self.weakens and self.accepted_at is None


class Fixed(Struct, frozen=True):
    reported: Reported
    at: OldLine


class Review(Struct, frozen=True):
    """`result` is the later side's, with only the findings, blind spots and notices that are new or fatal."""

    since: str
    to: str
    result: Result
    changes: tuple[Change, ...] = ()
    fixed: tuple[Fixed, ...] = ()
    old_blind_spots: int = 0
    compared: bool = True  # False when a side is too broken for that

    @property
    def blocks(self) -> bool:
        return bool(self.result.blocking) or any(change.blocks for change in self.changes)
