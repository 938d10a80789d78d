"""The braces of a PHP file, found as PHP's lexer finds them: never in a comment or a string."""

from __future__ import annotations

import re

from auditor.php.syntax import has_too_many_tokens

_COMMENT = rb"/\*[^*]*\*+(?:[^/*][^*]*\*+)*/|(?://|#(?!\[))[^\r\n?]*(?:\?(?!>)[^\r\n?]*)*"
_SINGLE = rb"'[^'\\]*(?:\\.[^'\\]*)*'"
_SPECIAL = rb"""\{\$(?:[^{}"'`/#<?\r\n]|'[^'\\\r\n]*'|\?->)*\}|\{(?!\$)|\$(?!\{)"""  # in a string that interpolates
_DOUBLE = rb'"[^"\\{$]*(?:(?:\\.|%s)[^"\\{$]*)*"' % _SPECIAL
_LINE = rb"[^\r\n{$]*(?:(?:%s)[^\r\n{$]*)*\r?\n" % _SPECIAL
_HEREDOC = rb"""<<<[ \t]*['"]?(\w+)['"]?\r?\n(?:%s)*?[ \t]*\1(?![\w\x80-\xff])""" % _LINE
_TEXT = b"|".join((_COMMENT, _SINGLE, _DOUBLE))

_CODE = re.compile(rb"""(?:[^{}'"`/#<?]++|%s|/(?!\*)|#\[|<(?!<<)|\?(?!>))*+""" % _TEXT, re.DOTALL)
_TEXTS = re.compile(rb"/\*.*?\*/|//[^\r\n]*|#(?!\[)[^\r\n]*|%s|\"[^\"\\]*(?:\\.[^\"\\]*)*\"" % _SINGLE, re.DOTALL)
_OPENING = re.compile(rb"(?i)(?:\xef\xbb\xbf)?<\?php\s")


class Block:
    """A pair of braces, with the code that leads up to it from the brace before."""

    __slots__ = ("close", "inner", "open", "start")

    def __init__(self, start: int, opening: int) -> None:
        self.start = start
        self.open = self.close = opening
        self.inner: list[Block] = []

    @property
    def tail(self) -> int:
        """Where the code after its last inner block starts."""
        return (self.inner[-1].close if self.inner else self.open) + 1


def blocks_of(source: bytes) -> Block | None:
    """The whole file as a block, two levels deep. None if it leaves PHP or has a string that is not simple."""
    opening = _OPENING.match(source)
    if opening is None or has_too_many_tokens(source):
        return None
    file = Block(0, opening.end() - 1)
    path, depth = [file], 0
    start = position = opening.end()
    while code := _CODE.match(source, position):
        end = code.end()
        sign, position = source[end : end + 1], end + 1
        if sign == b"{" and depth == 0 and source[end - 1 : end] == b"\\":  # use A\{B, C};
            if (names := _CODE.match(source, position)) is None or not source.startswith(b"}", names.end()):
                return None
            position = names.end() + 1
        elif sign == b"{":
            if depth < 2:
                path[-1].inner.append(block := Block(start, end))
                path.append(block)
            depth, start = depth + 1, position
        elif sign == b"}" and depth:
            if depth <= 2:
                path.pop().close = end
            depth, start = depth - 1, position
        elif sign == b"<" and depth >= 2 and (heredoc := re.compile(_HEREDOC).match(source, end)):
            position = heredoc.end()
        else:
            file.close = end
            return file if depth == 0 and source[end:].rstrip() in (b"", b"?>") else None
    return None


def bare(code: bytes) -> bytes:
    """Code of the same length, in which a comment is all spaces and a string all quotes."""
    return _TEXTS.sub(lambda text: (b" " if text[0][0] in b"/#" else b'"') * len(text[0]), code)
