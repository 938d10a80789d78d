"""Lines of PHP without the secrets that are typed into them."""

import re
from functools import partial

from auditor.deploy.secrets import variable
from auditor.source.position import Row

# A comment, or a string and the name that it is given: `'name' => '...'`, `$name === '...'`, `env('NAME', '...')`.
_PIECE = r"""(?x)
    (?P<comment> (?: // | \#(?!\[) | /\* ) .* )
    | (?: (?: env\(\s*+['"] (?P<variable>\w++) ['"]\s*+,
            | ['"]? \b(?P<name>[\w.-]{1,80}+) ['"]?\s*+ (?:=>|[=!]=?=?) ) \s*+ )?
      (?P<quote>['"]) (?P<value> (?: \\. | (?!(?P=quote)) . )*+ ) (?P=quote)?
"""
_ACTION = r"[\w\\]++@\w++"  # a long one can look as random as a key


def masked(row: Row) -> Row:
    """A string that looks like a secret becomes stars, and a comment after the span goes. Columns stay."""
    start, end = len(row.before), len(row.before) + len(row.marked)
    line = re.sub(_PIECE, partial(_mask, end), row.before + row.marked + row.after)
    return Row(row.number, line[:start], line[start:end], line[end:])


def _mask(span_end: int, piece: re.Match[str]) -> str:
    if piece["comment"]:
        return "" if piece.start() >= span_end else piece[0]
    name, value = piece["variable"] or piece["name"] or "", piece["value"]
    if not variable(name, value, None).secret or (not name and re.fullmatch(_ACTION, value)):
        return piece[0]
    start, end = (offset - piece.start() for offset in piece.span("value"))
    return piece[0][:start] + "*" * (end - start) + piece[0][end:]
