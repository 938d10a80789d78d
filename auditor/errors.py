"""The one exception that reaches users, and the wording that errors share."""

from collections.abc import Iterable


class AuditError(Exception):
    """Input that we cannot work with. The message is one line that names the file and the cause."""


def describe_crash(error: Exception) -> str:
    """A bug of ours, in one line. The exception's own text is left out, since it may quote a secret."""
    place = ""
    frame = error.__traceback__
    while frame is not None:
        if (module := frame.tb_frame.f_globals.get("__name__", "")).startswith("auditor."):
            place = f" in {module}, line {frame.tb_lineno}"
        frame = frame.tb_next
    return f"internal error ({type(error).__name__}{place}); please report it"


def suggest(word: str, known: Iterable[str], otherwise: str = "") -> str:
    """The end of a message about a misspelt word: the nearest known one, else `otherwise`, else all of them."""
    from difflib import get_close_matches

    choices = list(known)
    if close := get_close_matches(word.lower(), choices, n=1):
        return f"did you mean {close[0]!r}?"
    return otherwise or f"choose from {', '.join(choices)}"
