"""What an expression read on its way to a value. Only strings carry their origin; this gives one to the rest."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

from msgspec import Struct

from auditor.source.span import Span

_Result = TypeVar("_Result")


class Read(Struct, frozen=True):
    """One call of env() or config()."""

    at: Span
    origin: tuple[Span, ...]  # of the value that it found


class Trace:
    def __init__(self) -> None:
        self._open: list[list[Read]] = []

    def of(self, action: Callable[[], _Result]) -> tuple[_Result, list[Read]]:
        reads: list[Read] = []
        self._open.append(reads)
        try:
            return action(), reads
        finally:
            self._open.pop()

    def note(self, at: Span, origin: tuple[Span, ...], *, found: bool) -> None:
        """A call that has `found` a value does not use its default, so the reads inside the call are dropped."""
        if self._open:
            reads = self._open[-1]
            while found and reads and reads[-1].at.starts_in(at):
                reads.pop()
            reads.append(Read(at, origin))
