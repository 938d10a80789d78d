"""Applying the edits that findings carry, and showing them as a patch."""

from bisect import bisect_right
from difflib import unified_diff
from io import BytesIO

from auditor.findings.finding import Edit
from auditor.source.span import Span
from auditor.source.tree import Tree


class Patch:
    """Edits that do not touch one another."""

    def __init__(self) -> None:
        self._edits: dict[str, list[Edit]] = {}  # by file, in source order
        self._new_starts: dict[str, list[int]] = {}

    def add(self, edits: tuple[Edit, ...]) -> bool:
        """Take all of them, or none if one touches a different edit that is already here."""
        if any(self._clashes(edit) for edit in edits):
            return False
        for edit in edits:
            known = self._edits.setdefault(edit.at.file, [])
            place = bisect_right(known, edit.at, key=_span)
            if edit not in known[max(place - 1, 0) : place]:
                known.insert(place, edit)
        return True

    def apply(self, tree: Tree) -> dict[str, bytes]:
        """The new content of each file that changes."""
        changed = {}
        for path, edits in self._edits.items():
            old, new, done = tree.read(path), bytearray(), 0
            starts = self._new_starts[path] = []
            for edit in edits:
                new += old[done : edit.at.start]
                starts.append(len(new))
                new += _bytes(edit)
                done = edit.at.end
            changed[path] = bytes(new) + old[done:]
        return changed

    def origin(self, path: str, offset: int) -> int:
        """Where a byte of the applied result was before. New text counts as being where its edit starts."""
        starts = self._new_starts.get(path, [])
        if (index := bisect_right(starts, offset) - 1) < 0:
            return offset
        edit = self._edits[path][index]
        beyond = offset - starts[index] - len(_bytes(edit))
        return edit.at.start if beyond < 0 else edit.at.end + beyond

    def _clashes(self, edit: Edit) -> bool:
        known = self._edits.get(edit.at.file, [])
        place = bisect_right(known, edit.at, key=_span)
        return any(
            other != edit and other.at.start <= edit.at.end and edit.at.start <= other.at.end
            for other in known[max(place - 1, 0) : place + 1]
        )


def diff(path: str, old: bytes, new: bytes, context: int) -> bytes:
    """A unified diff that `git apply` and `patch -p1` accept, whatever the file's encoding and line ends."""
    name = _quoted if any(letter < " " or letter in '"\\' for letter in path) else _plain
    lines = unified_diff(_lines(old), _lines(new), name(f"a/{path}"), name(f"b/{path}"), n=context)
    text = "".join(line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in lines)
    return text.encode("utf-8", "surrogateescape")


def _plain(name: str) -> str:
    return f"{name}\t" if " " in name else name


def _quoted(name: str) -> str:
    return '"' + "".join(f"\\{ord(letter):03o}" if letter < " " or letter in '"\\' else letter for letter in name) + '"'


def _lines(content: bytes) -> list[str]:
    return [line.decode("utf-8", "surrogateescape") for line in BytesIO(content)]


def _span(edit: Edit) -> Span:
    return edit.at


def _bytes(edit: Edit) -> bytes:
    return edit.text.encode("utf-8", "surrogateescape")
