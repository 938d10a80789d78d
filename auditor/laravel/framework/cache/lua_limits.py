"""The limit of a Redis script: the range of the number with which it compares a count."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import product

from msgspec import Struct

from auditor.php.values import Unknown, Value
from auditor.php.values.convert import numeric

_COUNT_ONE = ("incr", "zadd", "lpush", "rpush", "sadd")
_GIVE_COUNT = ("incr", "lpush", "rpush", "get", "zcard", "llen", "scard", "zcount")
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}


class _Range(Struct, frozen=True):
    """With a key, it is added to the number of requests that the key had counted before this one."""

    low: float = -math.inf
    high: float = math.inf
    key: Value = None

    @property
    def is_finite(self) -> bool:
        return math.isfinite(self.low) and math.isfinite(self.high)


_ANY = _Range()


class ScriptLimits:
    """It is told of each step of a script, with the value that stands for the step's result."""

    def __init__(self) -> None:
        self._ranges: dict[Unknown, _Range] = {}
        self._counted: list[Value] = []  # a key for each time that the script adds one to it
        self._tests: dict[Unknown, _Range] = {}  # by comparison: how many requests come before its answer changes
        self._deciding: list[_Range] = []
        self._is_sure = True

    def of(self, key: Value) -> tuple[int, int] | None:
        """The fewest and the most requests that a key admits. A test for the first request is no limit."""
        found = {(each.low, each.high) for each in self._deciding if each.key is key and each.high > 1}
        if len(found) != 1 or sum(each is key for each in self._counted) != 1:
            return None
        low, high = found.pop()
        return (int(max(low, 0)), int(high)) if math.isfinite(high) else None

    def sent(self, command: str, key: Value, reply: Value) -> None:
        if command in _COUNT_ONE:
            self._counted.append(key)
        if command in _GIVE_COUNT:
            added = sum(each is key for each in self._counted)
            self._note(reply, _Range(added, added, key))

    def reassigned(self, old: Value) -> None:
        """Every branch is read, so from here on a variable may hold another number than we think."""
        self._is_sure &= old is not None and self._range(old) == _ANY

    def decides(self, condition: Value) -> None:
        """The script's answer depends on it."""
        if isinstance(condition, Unknown) and condition in self._tests:
            self._deciding.append(self._tests[condition])

    def rounded(self, function: str, argument: Value, result: Value) -> None:
        if (known := self._range(argument)).is_finite and known.key is None:
            rounding = math.ceil if function == "math.ceil" else math.floor
            self._note(result, _Range(rounding(known.low), rounding(known.high)))

    def chosen(self, function: str, arguments: Sequence[Value], result: Value) -> None:
        ranges = [each if each.key is None else _ANY for each in map(self._range, arguments)]
        if ranges and function in ("math.max", "math.min"):
            choose = max if function == "math.max" else min
            self._note(result, _Range(choose(each.low for each in ranges), choose(each.high for each in ranges)))

    def calculated(self, operands: Sequence[Value], operators: Sequence[str], result: Value) -> None:
        ranges, signs = list(map(self._range, operands)), list(operators)
        for tightest in (("*", "/"), ("+", "-")):
            ranges, signs = _reduced(ranges, signs, tightest)
        if not signs:
            self._note(result, ranges[0])
        elif len(signs) == 1 and signs[0] in _MIRRORED and isinstance(result, Unknown):
            (count, bound), sign = (ranges, signs[0]) if ranges[1].key is None else (ranges[::-1], _MIRRORED[signs[0]])
            if count.key is not None and bound.key is None:
                room = _combined(bound, "-", _Range(count.low, count.high)) if self._is_sure else _ANY
                self._tests[result] = _Range(_admitted(room.low, sign), _admitted(room.high, sign), count.key)

    def is_bounded(self, value: Value) -> bool:
        return isinstance(value, Unknown) and self._range(value).is_finite and self._range(value).key is None

    def _note(self, value: Value, known: _Range) -> None:
        if isinstance(value, Unknown):
            self._ranges.setdefault(value, known)

    def _range(self, value: Value) -> _Range:
        if isinstance(value, Unknown):
            return self._ranges.get(value, _ANY)
        number = numeric(value) if isinstance(value, str) else value
        return _Range(number, number) if isinstance(number, int | float) and math.isfinite(number) else _ANY


def _reduced(ranges: list[_Range], signs: list[str], wanted: tuple[str, ...]) -> tuple[list[_Range], list[str]]:
    operands, others = ranges[:1], []
    for sign, right in zip(signs, ranges[1:], strict=True):
        if sign in wanted:
            operands[-1] = _combined(operands[-1], sign, right)
        else:
            operands.append(right)
            others.append(sign)
    return operands, others


def _combined(left: _Range, sign: str, right: _Range) -> _Range:
    if sign == "+" and (left.key is None or right.key is None):
        return _Range(left.low + right.low, left.high + right.high, right.key if left.key is None else left.key)
    if sign == "-" and right.key is None:
        return _Range(left.low - right.high, left.high - right.low, left.key)
    if left.key is not None or right.key is not None or (sign == "/" and right.low <= 0 <= right.high):
        return _ANY
    pairs = product((float(left.low), float(left.high)), (right.low, right.high))
    corners = [one * other if sign == "*" else one / other for one, other in pairs]
    return _ANY if any(map(math.isnan, corners)) else _Range(min(corners), max(corners))


def _admitted(bound: float, sign: str) -> float:
    """How many of the counts 0, 1, 2... give the same answer as the first."""
    if not math.isfinite(bound):
        return bound
    return math.ceil(bound) if sign in ("<", ">=") else math.floor(bound) + 1
