"""nginx config as directives with byte spans, from crossplane's lexer."""

import re
from collections.abc import Iterator, Mapping
from operator import length_hint

from auditor.deploy.compose.interpolation import Interpolation
from auditor.deploy.text import BOM, Malformed
from auditor.deploy.webservers.config import MAX_DEPTH, Directive
from auditor.model.environment import Variable
from auditor.source.span import Span

# The lexer takes the braces of a placeholder for a block, so they are hidden from it, at equal length.
_HIDE_BRACES = str.maketrans("{}", "\1\2")
_SHOW_BRACES = str.maketrans("\1\2", "{}")


def parse(content: bytes, file: str, variables: Mapping[str, Variable]) -> list[Directive]:
    """`variables` fill `${NAME}`, as the official image does for templates. Raises Malformed."""
    blocks: list[list[Directive]] = [[]]
    words: list[str] = []
    start = 0
    for token, quoted, token_start, token_end in _tokens(content):
        if quoted or token not in ("{", "}", ";"):
            start = start if words else token_start
            words.append(_filled(token, variables))
        elif token == "}":
            if len(blocks) == 1:
                raise Malformed("this nginx config closes a block that is not open", token_start)
            blocks.pop()
            words = []
        else:
            name, *arguments = words or [""]
            block: list[Directive] | None = [] if token == "{" else None
            blocks[-1].append(Directive(name, tuple(arguments), Span(file, start, token_end), block))
            words = []
            if block is not None:
                blocks.append(block)
            if len(blocks) > MAX_DEPTH:
                raise Malformed(f"this nginx config nests more than {MAX_DEPTH} levels deep", token_start)
    if len(blocks) > 1 or words:
        raise Malformed("this nginx config ends inside a block or a directive", start)
    return blocks[0]


def _tokens(content: bytes) -> Iterator[tuple[str, bool, int, int]]:
    # Its public functions open the file themselves, which would bypass the tree and its bounds.
    from crossplane.errors import NgxParserBaseException
    from crossplane.lexer import _lex_file_object

    # Latin-1 makes each byte one character, so offsets are byte offsets.
    text = _without_templating(content.replace(BOM, b"   ", 1).decode("latin-1")) + "\n"
    characters = iter(text)
    try:
        for token, _, quoted in _lex_file_object([characters]):
            if quoted or not token.startswith("#"):
                read = len(text) - length_hint(characters)
                start = text.rfind(token, max(read - len(token) - 2, 0), read)
                yield token, quoted, start if start >= 0 else read, start + len(token) if start >= 0 else read
    except NgxParserBaseException:
        raise Malformed("this nginx config is not valid", len(text) - length_hint(characters) - 1) from None


def _without_templating(text: str) -> str:
    statement = r"(?m)\{%[^\n]{0,300}?%\}|^[ \t]{0,80}(?:\{\{[^\n]{0,300}\}\}|\$\{\w{1,80}\})[ \t\r]{0,80}$"
    text = re.sub(statement, lambda match: " " * len(match[0]), text)
    text = re.sub(r"\{\{[^\n]{0,300}?\}\}", lambda match: "_" * len(match[0]), text)
    return re.sub(r"\$\{[^{}\s]{1,300}\}", lambda match: match[0].translate(_HIDE_BRACES), text)


def _filled(token: str, variables: Mapping[str, Variable]) -> str:
    def value(match: re.Match[str]) -> str:
        filled = Interpolation(match[0].translate(_SHOW_BRACES), variables)
        return "\0" if filled.secret else filled.text

    return re.sub("\\$\1[^\2]*\2", value, token) if "\1" in token else token
