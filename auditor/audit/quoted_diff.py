"""The patch that `--diff` prints. A line that is shown only for context can hold a secret too."""

from collections.abc import Iterator
from io import BytesIO

from auditor.audit.literals import STARS, literals
from auditor.findings.edits import diff
from auditor.php.syntax import parse
from auditor.source.position import Mask, masked
from auditor.source.tree import Tree

_CONTEXTS = (3, 1)  # with none, `git apply` takes a hunk for the end of the file


def safe_diff(name: str, path: str, before: Tree, after: Tree) -> tuple[bytes, bool]:
    """One file's part, with less context if that keeps a secret out; and whether it is exact, or needed stars."""
    exact = before.read(path), after.read(path)
    old, new = (b"".join(_lines_without_secrets(path, source)) for source in exact)
    for context in _CONTEXTS:
        if (starred := diff(name, old, new, context)) == diff(name, *exact, context):
            return starred, True
    return starred, False


def _lines_without_secrets(path: str, source: bytes) -> Iterator[bytes]:
    found = literals(parse(source), path, source, 0, len(source))
    masks = [Mask(literal.start, literal.end, STARS) for literal in found if literal.is_secret]
    start = 0
    for line in BytesIO(source):
        end = start + len(line.rstrip(b"\r\n"))
        yield masked(source, masks, start, end) + line[end - start :]
        start += len(line)
