"""Arithmetic functions."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import reduce

from auditor.php.library.lifting import Known
from auditor.php.values import Array, Value
from auditor.php.values.convert import fit
from auditor.php.values.objects import Object
from auditor.php.values.operators import BINARY


def php_abs(num: float) -> float:
    return fit(abs(num))


def php_ceil(num: float) -> float:
    return math.copysign(math.ceil(num), num)


def php_floor(num: float) -> float:
    return math.copysign(math.floor(num), num)


def php_round(num: float, precision: int = 0) -> float:
    """Halves go away from zero, judged by the fifteen digits that PHP shows."""
    scale = 10.0 ** abs(precision)
    scaled = abs(num) * scale if precision >= 0 else abs(num) / scale
    if scaled >= 1e15:
        return float(num)
    whole = math.floor(float(f"{scaled:.15g}") + 0.5)
    return math.copysign(whole / scale if precision >= 0 else whole * scale, num)


def php_intdiv(num1: int, num2: int) -> int:
    return abs(num1) // abs(num2) * (-1 if (num1 < 0) != (num2 < 0) else 1)


def php_fmod(num1: float, num2: float) -> float:
    return math.fmod(num1, num2)


def php_sqrt(num: float) -> float:
    return math.sqrt(num)


def php_pow(num: float, exponent: float) -> Value:
    return BINARY["**"](num, exponent)


def php_array_sum(array: Array) -> Value:
    total: Value = 0
    return reduce(BINARY["+"], (value for value in array.values() if not isinstance(value, Array)), total)


def php_max(*values: Known) -> Value:
    return _extreme(values, ">")


def php_min(*values: Known) -> Value:
    return _extreme(values, "<")


def _extreme(values: Sequence[Value], beats: str) -> Value:
    if len(values) == 1 and isinstance(values[0], Array):
        values = values[0].values()
    if not values or any(isinstance(value, Array | Object) for value in values):
        raise ValueError
    return reduce(lambda best, value: value if BINARY[beats](value, best) is True else best, values)
