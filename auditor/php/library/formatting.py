"""Numbers and versions as text."""

from __future__ import annotations

import re

from auditor.php.evaluation.call import Call
from auditor.php.library.lifting import Option
from auditor.php.library.maths import php_round
from auditor.php.library.strings import php_str_pad, php_substr
from auditor.php.values import Array, Unknown, Value, derived
from auditor.php.values.convert import check_length, concatenate, to_int, to_number, to_text
from auditor.php.values.operators import BINARY

_CONVERSION = r"%(?:([1-9][0-9]*)\$)?((?:[-+ 0]|'.)*+)([0-9]*)(?:\.([0-9]+))?(.?)"
_VERSION_WORDS = ("dev", "a", "b", "rc", "#", "p")  # in order; "#" stands for any number
_COMPARISONS = {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "==", "ne": "!="}


def php_sprintf(call: Call, format: str, *values: Option) -> Value:
    pieces: list[Value] = []
    remaining, end = iter(range(len(format))), 0
    for found in re.finditer(_CONVERSION, format):
        call.vm.spend(1)
        pieces.append(format[end : found.start()])
        position, flags, width, precision, kind = found.groups()
        end = found.end()
        if kind == "%":
            pieces.append("%")
            continue
        if (index := int(position) - 1 if position else next(remaining)) >= len(values):
            raise ValueError
        check_length(int(precision or 0))
        piece = _converted(values[index], kind, int(precision) if precision else None, signed="+" in flags)
        if width and isinstance(piece, str):
            piece = _padded(piece, int(width), flags, numeric=kind != "s")
            call.vm.spend(len(piece) >> 8)
        pieces.append(derived(piece) if isinstance(piece, Unknown) and (width or precision) else piece)
    return concatenate([*pieces, format[end:]], call.at)


def _converted(value: Value, kind: str, precision: int | None, *, signed: bool) -> Value:
    if kind == "s":
        text = to_text(value)
        return php_substr(text, 0, precision) if isinstance(text, str) and precision is not None else text
    number = to_number(value) if kind in ("f", "F") else to_int(value)
    if isinstance(number, Unknown):
        return number
    sign = "+" if signed else ""
    if kind in ("f", "F"):
        places = 6 if precision is None else precision
        return f"{number:{sign}.{places}f}"
    if kind not in ("d", "u", "x", "X", "o", "b"):
        raise ValueError
    return f"{number:{sign}d}" if kind == "d" else f"{number % (1 << 64):{kind.replace('u', 'd')}}"


def _padded(text: str, width: int, flags: str, *, numeric: bool) -> str:
    filler = flags.partition("'")[2][:1] or ("0" if "0" in flags else " ")
    if "-" in re.sub("'.", "", flags):
        return php_str_pad(text, width, " " if numeric and filler == "0" and "." not in text else filler)
    sign = text[0] if numeric and filler == "0" and text[0] in "+-" else ""
    return sign + php_str_pad(text[len(sign) :], width - len(sign), filler, 0)


def php_vsprintf(call: Call, format: str, values: Array) -> Value:
    return php_sprintf(call, format, *values.values())


def php_number_format(
    num: float, decimals: int = 0, decimal_separator: str = ".", thousands_separator: str = ","
) -> str:
    check_length(places := max(decimals, 0))
    text = f"{php_round(num, places) + 0.0:,.{places}f}"
    return text.translate({ord("."): decimal_separator, ord(","): thousands_separator})


def php_version_compare(version1: str, version2: str, operator: str | None = None) -> Value:
    first, second = _version(version1), _version(version2)
    order = (first > second) - (first < second)
    if operator is None:
        return order
    if (symbol := _COMPARISONS.get(operator, operator)) not in (*_COMPARISONS.values(), "<>"):
        raise ValueError
    return BINARY[symbol](order, 0)


def _version(text: str) -> list[tuple[int, int]]:
    number = _VERSION_WORDS.index("#")

    def rank(part: str) -> tuple[int, int]:
        if part.isdigit():
            return number, int(part)
        return next((i for i, word in enumerate(_VERSION_WORDS) if part.replace("RC", "rc").startswith(word)), -1), 0

    return [*map(rank, re.findall("[0-9]+|[A-Za-z]+", text)), (number, -1)] if text else []
