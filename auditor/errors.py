"""The one exception that reaches users, and the wording that errors share."""

import os
import sys
from collections.abc import Iterable
from contextlib import suppress


class AuditError(Exception):
    """Input that we cannot work with. The message is one line that names the file and the cause."""


def trace_crash(error: BaseException) -> None:
    """With LARAUDIT_DEBUG=1, print where a bug of ours happened. Call it wherever one is caught.

    Only lines of Python and the names of exception classes are shown. Messages and values may hold audited secrets.
    """
    if os.environ.get("LARAUDIT_DEBUG", "") in ("", "0"):
        return
    import traceback

    chain: list[BaseException] = []
    link: BaseException | None = error
    while link is not None and link not in chain:
        chain.append(link)
        link = link.__cause__ or link.__context__
    parts = []
    for link in reversed(chain):
        frames = "".join(traceback.format_tb(link.__traceback__))
        parts.append(f"Traceback (most recent call last):\n{frames}{type(link).__name__} (message withheld)\n")
    with suppress(OSError):
        print(*parts, sep="\nThat led to:\n\n", end="", file=sys.stderr, flush=True)


def describe_crash(error: Exception) -> str:
    """A bug of ours, in one line. The exception's own text is left out, since it may quote a secret."""
    trace_crash(error)
    place = ""
    frame = error.__traceback__
    while frame is not None:
        if (module := frame.tb_frame.f_globals.get("__name__", "")).startswith("auditor."):
            place = f" in {module}, line {frame.tb_lineno}"
        frame = frame.tb_next
    return f"internal error ({type(error).__name__}{place}); please report it, with what LARAUDIT_DEBUG=1 prints"


def suggest(word: str, known: Iterable[str], otherwise: str = "") -> str:
    """The end of a message about a misspelt word: the nearest known one, else `otherwise`, else all of them."""
    from difflib import get_close_matches

    choices = list(known)
    if close := get_close_matches(word.lower(), choices, n=1):
        return f"did you mean {close[0]!r}?"
    return otherwise or f"choose from {', '.join(choices)}"
