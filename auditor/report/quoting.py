"""Audited text as one harmless piece of a URL, a shell command or a Markdown document."""

import re

from auditor.report.terminal import visible

# Code in a message. A backtick inside a word is the audited app's, and stays as it is.
CODE_SPAN = r"(?<![^\s(])`([^`\s][^`]*)`(?![^\s.,:;)])"


def url_path(text: str) -> str:
    """Only letters, digits and `/._~-` stay as they are."""
    raw = text.encode("utf-8", "surrogateescape")
    return re.sub(rb"[^A-Za-z0-9/._~-]", lambda byte: b"%%%02X" % byte[0][0], raw).decode()


def shell_word(text: str) -> str:
    """For a POSIX shell. Unlike shlex.quote, this leaves no control character for the terminal."""
    return "'" + visible(text).replace("'", "'\\''") + "'"


def markdown_text(text: str) -> str:
    """For the inside of a line: no tag, link, emphasis, formula, emoji or table cell comes of it."""
    runs = re.split(CODE_SPAN, shown := visible(text))
    # A bar ends a table's cell even in code, and code is not trusted to hold back a tag or a link.
    if "<" in shown or "](" in shown or any("|" in code for code in runs[1::2]):
        return _escaped(shown)
    return "".join(f"`{run}`" if index % 2 else _escaped(run) for index, run in enumerate(runs))


def _escaped(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>&|~#!$@]|:(?=[/A-Za-z+-])|(?<=[wW]{3})\.", r"\\\g<0>", text)
