"""PHP's conversions between types."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Sequence
from itertools import product

from auditor.php.limits import MAX_ALTERNATIVES, MAX_ORIGIN, MAX_STRING_LENGTH, BoundReached
from auditor.php.values import (
    Array,
    Key,
    OneOf,
    Text,
    Unknown,
    Value,
    derived,
    each_option,
    either,
    options,
    origin_of,
    traced,
)
from auditor.php.values.objects import Object
from auditor.source.span import Span

_NUMBER = r"[ \t\n\r\v\f]*([+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?)[ \t\n\r\v\f]*"
_MAX_HOLES = 32
INT_MAX = (1 << 63) - 1


def truth(value: Value) -> bool | None:
    """None when it cannot be told."""
    if isinstance(value, str):
        return value not in ("", "0")
    if isinstance(value, OneOf):
        truths = {truth(option) for option in value.inputs}
        return truths.pop() if len(truths) == 1 else None
    if isinstance(value, Unknown):
        return value.truthy
    if isinstance(value, Array):
        return True if value.entries else False if value.rest is None else None
    return bool(value)


def to_bool(value: Value) -> bool | Unknown:
    known = truth(value)
    return derived(value) if known is None else known


def negate(value: Value) -> bool | Unknown:
    known = truth(value)
    return Negation(derived(value)) if known is None else not known


class Negation(Unknown):
    """True exactly when its one input is false."""

    __slots__ = ()

    def __init__(self, of: Unknown) -> None:
        super().__init__(of.reason, of.at, of.inputs, nullable=False)


def is_null(value: Value) -> bool | None:
    if isinstance(value, OneOf):
        answers = {is_null(option) for option in value.inputs}
        return answers.pop() if len(answers) == 1 else None
    return None if isinstance(value, Unknown) and value.nullable else value is None


def to_text(value: Value) -> str | Unknown:
    if isinstance(value, str):
        return value
    if isinstance(value, OneOf):
        text = each_option(value, to_text)
        assert isinstance(text, str | Unknown)
        return text
    if isinstance(value, Unknown):
        return value
    if isinstance(value, Object):
        return to_text(value.as_text())
    if isinstance(value, Array):
        return "Array"
    if isinstance(value, float):
        return _float_text(value)
    return "" if value is None or value is False else str(int(value))


def _float_text(number: float) -> str:
    if not math.isfinite(number):
        return str(number).upper()
    mantissa, _, exponent = f"{number:.14G}".partition("E")
    if not exponent:
        return mantissa
    return f"{mantissa if '.' in mantissa else mantissa + '.0'}E{int(exponent):+d}"


def numeric(text: str, *, leading: bool = False) -> int | float | None:
    """The number that a string spells, or with `leading`, starts with."""
    found = (re.match if leading else re.fullmatch)(_NUMBER, text)
    if found is None:
        return None
    digits = found[1]
    return fit(int(digits)) if len(digits) <= 20 and digits.lstrip("+-").isdigit() else float(digits)


def fit(number: int | float) -> int | float:
    """Integers that overflow become floats."""
    return number if -INT_MAX - 1 <= number <= INT_MAX else float(number)


def to_number(value: Value) -> int | float | Unknown:
    if isinstance(value, str):
        return numeric(value, leading=True) or 0
    if isinstance(value, int | float):
        return +value
    known = None if isinstance(value, Unknown) else truth(value)
    return derived(value) if known is None else int(known)


def to_int(value: Value) -> int | Unknown:
    number = to_number(value)
    if isinstance(number, float) and isinstance(value, str):
        return int(max(-INT_MAX - 1, min(number, INT_MAX)))
    if isinstance(number, float):
        return (int(number) + INT_MAX + 1) % (1 << 64) - INT_MAX - 1 if math.isfinite(number) else 0
    return number


def to_float(value: Value) -> float | Unknown:
    number = to_number(value)
    return number if isinstance(number, Unknown) else float(number)


def to_key(value: Value) -> Key | Unknown:
    if isinstance(value, str):
        looks_whole = value[-1:].isdigit() and len(value) < 19 and re.fullmatch("0|-?[1-9][0-9]*", value)
        return int(value) if looks_whole else value
    if isinstance(value, Unknown):
        return value
    return "" if value is None else to_int(value)


def to_array(value: Value) -> Array | Unknown:
    """The (array) cast."""
    if isinstance(value, Array):
        return value
    if isinstance(value, OneOf):
        array = each_option(value, to_array)
        assert isinstance(array, Array | Unknown)
        return array
    if isinstance(value, Unknown) and not isinstance(value, Text):
        return value
    if isinstance(value, Object) and value.cls.name == "stdClass":
        return Array({to_key_of_name(name): item for name, item in value.properties.items()})
    return Array.of(() if value is None else (value,))


def to_key_of_name(name: str) -> Key:
    key = to_key(name)
    assert not isinstance(key, Unknown)
    return key


def concatenate(values: Sequence[Value], at: Span) -> Value:
    """Join values into a string, which has holes where they are unknown."""
    texts = list(map(to_text, values))
    choices = [text for text in texts if isinstance(text, OneOf)]
    if not choices or len(choices) > MAX_ALTERNATIVES or math.prod(len(c.inputs) for c in choices) > MAX_ALTERNATIVES:
        return _joined(texts, at)
    return either((_joined(combination, at) for combination in product(*map(options, texts))), choices[-1])


def _joined(texts: Sequence[Value], at: Span) -> str | Unknown:
    runs: list[list[str]] = [[]]  # the known text before, between and after the holes
    holes: list[Unknown] = []
    origin: list[Span] = []
    length = 0
    for text in texts:
        for piece in text.inputs if isinstance(text, Text) else (text,):
            if isinstance(piece, Unknown):
                holes.append(piece)
                runs.append([])
            elif isinstance(piece, str):
                runs[-1].append(piece)
                origin += origin_of(piece)
                length += len(piece)
    check_length(length)
    places = (*list(dict.fromkeys(origin))[: MAX_ORIGIN - 1], at)
    if not holes:
        return traced("".join(runs[0]), places)
    if len(holes) > _MAX_HOLES:
        return Unknown(holes[0].reason, holes[0].at, nullable=False)
    known = [traced("".join(run), places) for run in runs]
    pairs: Iterable[tuple[Value, Value]] = zip(known, (*holes, ""), strict=True)
    pieces = [piece for pair in pairs for piece in pair if piece != ""]
    filled = any(map(truth, pieces)) or None
    return Text(holes[0].reason, holes[0].at, pieces, truthy=filled, nullable=False)


def check_length(length: float) -> None:
    if length > MAX_STRING_LENGTH:
        raise BoundReached(f"builds a string of more than {MAX_STRING_LENGTH:,} characters")


def text_cost(value: Value) -> int:
    """The steps that building a string costs, so that the bound on steps is one on memory too."""
    if isinstance(value, str):
        return len(value) >> (9 if value.isascii() else 7)
    return sum(map(text_cost, value.inputs)) if isinstance(value, Text) else 0
