"""The one way to read a deployment file. A file that cannot be used leaves a blind spot."""

import re
from collections.abc import Callable
from typing import TypeVar

from auditor.model.application import BlindSpot
from auditor.source.span import Span
from auditor.source.stand_ins import conflict_mark
from auditor.source.tree import Tree, Unreadable

MAX_CONFIG_BYTES = 512 * 1024
MAX_TOTAL_BYTES = 2 * 1024 * 1024  # for one app; a file counts each time that it is used

_PASTED_SPACE = rb"(?m)^[ \t]*+[\w-]*+:?\xc2\xa0"  # in the indent, or after the first word
_Parsed = TypeVar("_Parsed")


class Malformed(Exception):
    """A file that its own program would refuse. The reason never quotes the file, which may hold secrets."""

    def __init__(self, reason: str, offset: int = 0) -> None:
        super().__init__(reason)
        self.offset = offset


class Steps:
    """Small files that refer to each other can ask for any amount of work."""

    def __init__(self, limit: int, reason: str) -> None:
        self._left = limit
        self._reason = reason

    def spend(self, count: int) -> None:
        """Raises Malformed."""
        self._left -= count
        if self._left < 0:
            raise Malformed(self._reason)


class DeploymentFiles:
    """The tree, with a blind spot kept for each deployment file that cannot be used."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.blind_spots: dict[str, BlindSpot] = {}
        self.opened: set[str] = set()
        self._budget = MAX_TOTAL_BYTES

    def read(self, path: str) -> bytes | None:
        """None, with a blind spot, is not an empty file: the caller must claim nothing that the file decides."""
        return self.parse(path, lambda content: content)

    def parse(self, path: str, parser: Callable[[bytes], _Parsed]) -> _Parsed | None:
        """As `read`, through a parser that raises Malformed."""
        self.opened.add(path)
        try:
            content = self.tree.read(path)
            if len(content) > MAX_CONFIG_BYTES:
                raise Malformed(f"this file is larger than {MAX_CONFIG_BYTES >> 10} KiB")
            if self.afford(path, len(content)):
                refuse_damage(content)
                return parser(content)
        except Unreadable as error:
            self.give_up(path, Malformed(f"this file cannot be read: {error.cause}"))
        except Malformed as fault:
            self.give_up(path, fault)
        return None

    def afford(self, path: str, size: int) -> bool:
        """Charges one use of so many bytes of a file. Small files that refer to each other can add up to any amount."""
        if size > self._budget:
            self.give_up(path, Malformed(f"the deployment files add up to more than {MAX_TOTAL_BYTES >> 20} MiB"))
            return False
        self._budget -= size
        return True

    def give_up(self, path: str, fault: Malformed) -> None:
        # The span is empty, so that no report takes it for something to show.
        self.blind_spots.setdefault(path, BlindSpot(Span(path, fault.offset, fault.offset), str(fault)))

    def names(self, folder: str, needed: bool = True) -> list[str]:
        """A folder that cannot be listed is a blind spot if it is `needed`. A database's own folder often cannot."""
        try:
            return self.tree.names(folder)
        except Unreadable as error:
            if needed:
                self.give_up(error.path, Malformed(f"this folder cannot be read: {error.cause}"))
            return []

    def is_file(self, path: str) -> bool:
        """True too where the folder cannot be listed, so that the attempt to read the file says why."""
        try:
            return self.tree.is_file(path)
        except Unreadable:
            return True

    def is_dir(self, path: str) -> bool:
        return not self.is_file(path) and self.tree.is_dir(path)


def refuse_damage(content: bytes) -> None:
    """Raises Malformed for what no format allows, and a lenient parser would pass over."""
    if b"\0" in content:
        raise Malformed("this file has zero bytes, as UTF-16 and binary files do; save it as UTF-8")
    if (mark := conflict_mark(content)) is not None:
        raise Malformed("this file has the marks of a merge conflict", mark)
    if b"\xc2\xa0" in content and (space := re.search(_PASTED_SPACE, content)):
        raise Malformed("this line has a no-break space, as text pasted from a web page does", space.start())
