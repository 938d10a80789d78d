"""Text for a terminal or a log, in which audited text can neither give orders nor hide.

`--help` and `explain` load this module, so it imports nothing that click has not.
"""

import os
import re
from typing import NamedTuple, TextIO

_STYLES = {"bold": "1", "dim": "2", "red": "31", "green": "32", "yellow": "33", "blue": "34", "cyan": "36"}


def visible(text: str) -> str:
    """One line of text, with controls, direction marks and other invisible characters spelt out as escapes."""
    if text.isprintable():
        return text
    return "".join(character if character.isprintable() else _escape(character) for character in text)


def without_commands(text: str) -> str:
    """CI runners obey `::` at the start of a line, and `##[`, `##vso[` or `##teamcity[` anywhere."""
    return re.sub(r"(##[a-z]{0,8})\[", r"\1\\x5b", re.sub(r"(?m)^( *):(?=:)", r"\1\\x3a", text))


def _escape(character: str) -> str:
    if "\udc80" <= character <= "\udcff":  # a byte that is not UTF-8
        return f"\\x{ord(character) & 0xFF:02x}"
    return character.encode("unicode_escape").decode()


def cells(text: str) -> int:
    """How many columns printable text takes."""
    if text.isascii():
        return len(text)
    from unicodedata import category, east_asian_width

    return sum(0 if category(each) in ("Mn", "Me") else 1 + (east_asian_width(each) in "WF") for each in text)


class Terminal(NamedTuple):
    """Where text goes. The default suits a file."""

    colour: bool = False
    width: int = 80
    encoding: str = "utf-8"
    columns: int = 0  # of the window, if there is one; `width` is for paragraphs, and has bounds

    @classmethod
    def of(cls, stream: TextIO) -> "Terminal":
        """Colour is for a terminal only; NO_COLOR and FORCE_COLOR overrule that."""
        live = stream.isatty()
        wanted = bool(os.environ.get("FORCE_COLOR")) or (live and os.environ.get("TERM") != "dumb")
        try:
            columns = os.get_terminal_size(stream.fileno()).columns if live else 0
        except OSError:
            columns = 0
        width = min(max(columns or 80, 60), 110)
        return cls(wanted and not os.environ.get("NO_COLOR"), width, stream.encoding or "utf-8", columns)

    def show(self, text: str) -> str:
        """Audited text, safe to print and in characters that this terminal has."""
        text = visible(text)
        return text if text.isascii() else text.encode(self.encoding, "backslashreplace").decode(self.encoding)

    def clip(self, text: str, taken: int) -> str:
        """Like `show`, but cut to the columns that are not taken, or to a few if all are."""
        shown, room = self.show(text), max(self.width - taken, 16)
        return shown if len(shown) <= room else shown[: room - 3] + "..."

    def rest_of_line(self, before: str, text: str) -> str:
        """Like `show`, but no more than a window has room for after `before`. A file or a pipe gets it all."""
        shown, room = self.show(text), self.columns - cells(before)
        if not self.columns or cells(shown) <= room:
            return shown
        shown = shown[: max(room - 3, 0)]
        while shown and cells(shown) > room - 3:
            shown = shown[:-1]
        return f"{shown}..."

    def end_of_path(self, before: str, path: str) -> str:
        """Like `rest_of_line`, but it is the first folders that go. The file's name always stays."""
        shown = self.show(path)
        parts = shown.split("/")
        while self.columns and len(parts) > 1 and cells(before + shown) > self.columns:
            parts = parts[1:]
            shown = "/".join(("...", *parts))
        return shown

    def paint(self, shown: str, *styles: str) -> str:
        if not (self.colour and shown and styles):
            return shown
        return f"\x1b[{';'.join(_STYLES[style] for style in styles)}m{shown}\x1b[0m"

    def wrap(self, text: str, first: str = "", rest: str | None = None) -> list[str]:
        """Audited text as safe lines, after the prefixes `first` and `rest`. A word is never broken."""
        rest = " " * len(first) if rest is None else rest
        lines, line, room = [], first, self.width - len(first)
        separator = ""
        for word in self.show(text).split(" "):
            needed = len(separator) + cells(word)
            if needed > room and separator:
                lines.append(line)
                line, room = rest + word, self.width - len(rest) - cells(word)
            else:
                line, room = line + separator + word, room - needed
            separator = " "
        return [*lines, line]

    def encode(self, lines: list[str]) -> bytes:
        text = "\n".join(lines).rstrip("\n") + "\n"
        return without_commands(text).encode(self.encoding, "backslashreplace")
