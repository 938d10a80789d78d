"""Which lines a comment speaks of. It goes by layout alone, so that it serves PHP, env, YAML and web-server files."""

from collections.abc import Iterator

_MAX_LINES = 200
_COMMENT_STARTS = (b"//", b"#", b"/*", b"*")
_CONTINUATIONS = (b"->", b"?->", b")", b"]", b"{", b"}")


def lines_in_reach(lines: list[bytes], comment: int) -> Iterator[int]:
    """The line of code that a comment stands on or above, then the lines that carry that code on.

    A formatter that splits a statement leaves its comment behind the `;`, so from there the earlier lines follow.
    """
    end = min(comment + _MAX_LINES, len(lines))
    first = next((each for each in range(comment, end) if _is_code(lines[each])), comment)
    yield from _onwards(lines, first, end)
    if first == comment and _carries_on(lines[first]) and b";" in lines[first]:
        yield from _onwards(lines, _statement_start(lines, first), first)


def _onwards(lines: list[bytes], first: int, end: int) -> Iterator[int]:
    """The body of a route group is left out: its routes are statements of their own, and can be added later."""
    margin, grouping = _indent(lines[first]), False
    for index in range(first, end):
        line = lines[index]
        if index > first and not _is_code(line):
            continue
        if index > first and _indent(line) < margin + (not _carries_on(line)):
            return
        yield index
        grouping |= b"group(" in line.lower()
        if grouping and b"function" in line.lower():
            return


def _statement_start(lines: list[bytes], last: int) -> int:
    """Only a line that closes a bracket stands as far left as the start of its statement."""
    margin = _indent(lines[last]) + lines[last].lstrip().startswith((b")", b"]", b"}"))
    for index in range(last - 1, max(last - _MAX_LINES, -1), -1):
        line = lines[index]
        if _is_code(line) and not _carries_on(line) and _indent(line) < max(margin, 1):
            return index
    return last


def _carries_on(line: bytes) -> bool:
    return line.lstrip().startswith(_CONTINUATIONS)


def _is_code(line: bytes) -> bool:
    text = line.strip()
    if text.startswith((b"/*", b"*")):
        text = text.partition(b"*/")[2].strip()
    return bool(text) and not text.startswith(_COMMENT_STARTS)


def _indent(line: bytes) -> int:
    spaced = line.expandtabs(4)
    return len(spaced) - len(spaced.lstrip())
