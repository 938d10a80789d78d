"""Which lines differ between two trees. Indentation, the kind of quote and the name of a file are no difference."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from difflib import SequenceMatcher
from functools import cache, cached_property
from itertools import accumulate
from posixpath import basename, splitext

from msgspec import Struct

from auditor.findings.review import OldLine
from auditor.source.paths import join
from auditor.source.span import Span
from auditor.source.tree import Tree, Unreadable

_LAYOUT = bytes.maketrans(b'"', b"'"), b" \t\r\n"
_ALIKE = 0.5
_NEARBY = 40  # lines among which a rewritten one is looked for
_SMALL_HUNK = 5


class Cause(Struct, frozen=True):
    """A line of the later side."""

    at: Span
    deleted: OldLine | None = None
    stands_for: Span | None = None  # the few lines that have taken the place of a deleted one


class Hunk(Struct, frozen=True):
    old: range
    new: range


class Lines:
    """Of one file, counted from 0."""

    def __init__(self, path: str, content: bytes) -> None:
        self.path = path
        self._raw = content.splitlines(keepends=True) or [b""]
        self._starts = [0, *accumulate(map(len, self._raw))]

    @cached_property
    def texts(self) -> list[bytes]:
        return [line.translate(*_LAYOUT) for line in self._raw]

    def of(self, span: Span) -> range:
        first, last = (bisect_right(self._starts, offset) - 1 for offset in (span.start, max(span.start, span.end - 1)))
        return range(min(first, len(self._raw) - 1), min(last + 1, len(self._raw)))

    def start(self, index: int) -> Span:
        index = min(index, len(self._raw) - 1)
        offset = self._starts[index] + len(self._raw[index]) - len(self._raw[index].lstrip(b" \t"))
        return Span(self.path, offset, offset)

    def span(self, lines: range) -> Span:
        return Span(self.path, self._starts[lines.start], self._starts[lines.stop])


class FileEdits:
    def __init__(self, old: Lines, new: Lines) -> None:
        self.old, self.new = old, new
        self.hunks = list(_hunks(old.texts, new.texts))

    def of_new(self, lines: range) -> Cause | None:
        for hunk in self._near(lines, old=False):
            if hunk.new.start < lines.stop and lines.start < hunk.new.stop:
                return self.cause(hunk, max(hunk.new.start, lines.start))
        return None

    def of_old(self, lines: range) -> Cause | None:
        for hunk in self._near(lines, old=True):
            if hunk.old.start < lines.stop and lines.start < hunk.old.stop:
                return self._in_place_of(hunk, max(hunk.old.start, lines.start))
        return None

    def below_old(self, line: int) -> Cause | None:
        following = (hunk for hunk in self.hunks if line <= hunk.old.start <= line + _NEARBY // 2)
        return next(map(self.cause, following), None)

    def cause(self, hunk: Hunk, line: int | None = None) -> Cause:
        if not hunk.new:
            return self._in_place_of(hunk, hunk.old.start)
        return Cause(self.new.start(hunk.new.start if line is None else line))

    def line_now(self, line: int) -> int:
        """Where an earlier line stands, or what stands in its place."""
        if not (place := bisect_right(self.hunks, line, key=lambda hunk: hunk.old.start)):
            return line
        hunk = self.hunks[place - 1]
        return self._rewritten(hunk, line)[0] if line in hunk.old else line - hunk.old.stop + hunk.new.stop

    def _near(self, lines: range, old: bool) -> list[Hunk]:
        first = bisect_right(self.hunks, lines.start, key=lambda hunk: (hunk.old if old else hunk.new).stop)
        return self.hunks[first : first + len(lines) + 1]

    def _in_place_of(self, hunk: Hunk, line: int) -> Cause:
        now, is_kept = self._rewritten(hunk, line)
        deleted = None if is_kept else OldLine(self.old.path, line + 1)
        return Cause(
            self.new.start(now), deleted, self.new.span(hunk.new) if deleted and len(hunk.new) <= _SMALL_HUNK else None
        )

    def _rewritten(self, hunk: Hunk, line: int) -> tuple[int, bool]:
        """The new line that is most like an old one, if any is; else the one at its depth in the hunk."""
        level = min(hunk.new.start + line - hunk.old.start, max(hunk.new.stop - 1, hunk.new.start))
        nearby = range(max(hunk.new.start, level - _NEARBY), min(hunk.new.stop, level + _NEARBY))
        matcher = SequenceMatcher(None, b"", self.old.texts[line][:200])

        def likeness(index: int) -> tuple[float, int]:
            matcher.set_seq1(self.new.texts[index][:200])
            return matcher.ratio(), -abs(index - level)

        best = max(nearby, key=likeness, default=None)
        return (best, True) if best is not None and likeness(best)[0] >= _ALIKE else (level, False)


def _hunks(old: list[bytes], new: list[bytes]) -> Iterator[Hunk]:
    shortest = min(len(old), len(new))
    start = next((index for index in range(shortest) if old[index] != new[index]), shortest)
    kept = next((index for index in range(shortest - start) if old[~index] != new[~index]), shortest - start)
    matcher = SequenceMatcher(None, old[start : len(old) - kept], new[start : len(new) - kept])
    for tag, *ends in matcher.get_opcodes():
        if tag != "equal":
            first, last, new_first, new_last = (start + end for end in ends)
            yield Hunk(range(first, last), range(new_first, new_last))


class Edits:
    """From one app to the same app later. Its folder may have moved. `masked` hides the secrets of both sides."""

    def __init__(self, before: Tree, after: Tree, old_root: str, root: str, masked: Callable[[str], str]) -> None:
        self.before, self.after, self.masked = before, after, masked
        self._old_root, self._root = old_root, root
        self._compared = cache(self._compare)
        self.later_path = cache(self._later_path)
        self.earlier_path = cache(self._earlier_path)

    def of_earlier(self, path: str) -> FileEdits:
        return self._compared(path, self.later_path(path))

    def of_later(self, path: str) -> FileEdits:
        return self._compared(self.earlier_path(path), path)

    def cause_of_earlier(self, span: Span) -> Cause | None:
        """If the span was edited."""
        file = self.of_earlier(span.file)
        return file.of_old(file.old.of(span))

    def cause_of_later(self, span: Span) -> Cause | None:
        file = self.of_later(span.file)
        return file.of_new(file.new.of(span))

    def now(self, span: Span) -> Span:
        """The start of the line that stands for an earlier place."""
        file = self.of_earlier(span.file)
        return file.new.start(file.line_now(file.old.of(span).start))

    def line_start(self, span: Span) -> Span:
        lines = self.of_later(span.file).new
        return lines.start(lines.of(span).start)

    @cached_property
    def files(self) -> list[str]:
        """The later paths of the app's own files that an audit has read, and that differ."""
        own = (_own(self.after.files_read()), (self._moved(path) for path in _own(self.before.files_read())))
        paths = {path for each in own for path in each}
        differing = (path for path in paths if content(self.before, self._unmoved(path)) != content(self.after, path))
        return sorted({self.later_path(self._unmoved(path)) for path in differing})

    def _compare(self, old: str, new: str) -> FileEdits:
        return FileEdits(Lines(old, content(self.before, old) or b""), Lines(new, content(self.after, new) or b""))

    def _moved(self, path: str) -> str:
        return _below(path, self._old_root, self._root)

    def _unmoved(self, path: str) -> str:
        return _below(path, self._root, self._old_root)

    def _later_path(self, path: str) -> str:
        there = (each for each in (self._moved(path), path) if content(self.after, each) is not None)
        return next(there, None) or self._renames.get(path, self._moved(path))

    def _earlier_path(self, path: str) -> str:
        there = (each for each in (self._unmoved(path), path) if content(self.before, each) is not None)
        return next(there, None) or next((old for old, new in self._renames.items() if new == path), path)

    @cached_property
    def _renames(self) -> dict[str, str]:
        """Each file that is gone, and the new one that shares most of its lines, if that is half of them."""
        gone = [path for path in _own(self.before.files_read()) if content(self.after, self._moved(path)) is None]
        come = [path for path in _own(self.after.files_read()) if content(self.before, self._unmoved(path)) is None]
        if not (gone and come):
            return {}
        old, new = (
            {path: _gist(path, tree.read(path)) for path in paths}
            for tree, paths in ((self.before, gone), (self.after, come))
        )
        alike = (
            (2 * len(old[one] & new[other]) / (len(old[one]) + len(new[other]) or 1), one, other)
            for one in gone
            for other in come
            if splitext(one)[1] == splitext(other)[1] or not one.endswith(".php")
        )
        ranked = sorted(
            (-share - (basename(one) == basename(to)), one, to) for share, one, to in alike if share >= _ALIKE
        )
        renames: dict[str, str] = {}
        for _, one, other in ranked:
            if one not in renames and new.pop(other, None) is not None:
                renames[one] = other
        return renames


def content(tree: Tree, path: str) -> bytes | None:
    with suppress(Unreadable):
        return tree.read(path)
    return None


def is_installed(path: str) -> bool:
    return "/vendor/" in f"/{path}"


def is_manifest(path: str) -> bool:
    return basename(path) in ("composer.json", "composer.lock")


def _gist(path: str, source: bytes) -> set[bytes]:
    """Its lines, without the name that a class shares with its file."""
    name = splitext(basename(path))[0].encode(errors="replace")
    return set(Lines(path, source.replace(name, b"")).texts) - {b""}


def _own(paths: Iterable[str]) -> list[str]:
    return [path for path in paths if not is_installed(path)]


def _below(path: str, root: str, other: str) -> str:
    if root == other or (root and not path.startswith(f"{root}/")):
        return path
    return join(other, path[len(root) :].lstrip("/"))
