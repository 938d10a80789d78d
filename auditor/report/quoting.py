"""Audited text as one harmless piece of a URL, a shell command or a Markdown document."""

import re

from auditor.report.terminal import visible


def url_path(text: str) -> str:
    """Only letters, digits and `/._~-` stay as they are."""
    raw = text.encode("utf-8", "surrogateescape")
    return re.sub(rb"[^A-Za-z0-9/._~-]", lambda byte: b"%%%02X" % byte[0][0], raw).decode()


def shell_word(text: str) -> str:
    """For a POSIX shell. Unlike shlex.quote, this leaves no control character for the terminal."""
    return "'" + visible(text).replace("'", "'\\''") + "'"


def markdown_text(text: str) -> str:
    """For the inside of a line: no tag, link, emphasis, formula, emoji or table cell comes of it."""
    return re.sub(r"[\\`*_\[\]<>&|~#!$@]|:(?=[/A-Za-z+-])|(?<=[wW]{3})\.", r"\\\g<0>", visible(text))
