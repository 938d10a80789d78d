"""Binary operators that always evaluate both sides."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from itertools import starmap, zip_longest

from auditor.php.limits import MAX_ARRAY_LENGTH, BoundReached
from auditor.php.values import Array, OneOf, Text, Unknown, Value, derived, each_option, first_unknown
from auditor.php.values.convert import INT_MAX, fit, is_null, negate, numeric, to_int, to_number, to_text, truth
from auditor.php.values.objects import Object

Operator = Callable[[Value, Value], Value]


def identical(left: Value, right: Value) -> Value:
    """`===`"""
    if isinstance(left, OneOf) or isinstance(right, OneOf):
        return _spread(identical)(left, right)
    if isinstance(left, Unknown) or isinstance(right, Unknown):
        return False if _excludes(left, right) or _excludes(right, left) else derived(left, right)
    if isinstance(left, Array) and isinstance(right, Array):
        if left.rest is not None or right.rest is not None:
            return derived(left, right)
        _check_extent(left)
        if list(left.entries) != list(right.entries):
            return False
        return _all([identical(value, right.entries[key]) for key, value in left.entries.items()])
    if isinstance(left, str):
        return left == right
    return type(left) is type(right) and left == right


def _check_extent(array: Array) -> None:
    """A few lines can nest an array in itself so often that going through all of it would never end."""
    pending, count = [array], 0
    while pending:
        entries = pending.pop().entries
        if (count := count + len(entries)) > MAX_ARRAY_LENGTH:
            raise BoundReached(f"compares arrays of more than {MAX_ARRAY_LENGTH:,} entries")
        pending += (value for value in entries.values() if isinstance(value, Array))


def _excludes(unknown: Value, other: Value) -> bool:
    """Whether the little that we know of an unknown value rules out a known one."""
    if not isinstance(unknown, Unknown) or isinstance(other, Unknown):
        return False
    if isinstance(unknown, Text):
        return not isinstance(other, str) or any(isinstance(p, str) and p not in other for p in unknown.inputs)
    if other is None:
        return is_null(unknown) is False
    return unknown.truthy is not None and truth(other) == (not unknown.truthy)


def equal(left: Value, right: Value) -> Value:
    """`==`"""
    order = compare(left, right)
    return order if isinstance(order, Unknown) else order == 0


def compare(left: Value, right: Value) -> int | Unknown:
    """`<=>`, by the rules of PHP 8."""
    if isinstance(left, bool) or isinstance(right, bool) or left is None or right is None:
        if left is None and isinstance(right, str):
            return _order("", right)
        if right is None and isinstance(left, str):
            return _order(left, "")
        first, second = truth(left), truth(right)
        return derived(left, right) if first is None or second is None else first - second
    if first_unknown(left) is not None or first_unknown(right) is not None:
        return derived(left, right)
    if isinstance(left, Array) and isinstance(right, Array):
        return _compare_arrays(left, right)
    if isinstance(left, Array | Object) or isinstance(right, Array | Object):
        return _compare_unlike(left, right)
    one = numeric(left) if isinstance(left, str) else left
    other = numeric(right) if isinstance(right, str) else right
    if isinstance(one, int | float) and isinstance(other, int | float):
        return (one > other) - (one < other)
    return _order(str(to_text(left)), str(to_text(right)))


def _order(left: str, right: str) -> int:
    return (left > right) - (left < right)


def _compare_arrays(left: Array, right: Array) -> int | Unknown:
    if len(left.entries) != len(right.entries):
        return 1 if len(left.entries) > len(right.entries) else -1
    _check_extent(left)
    for key, value in left.entries.items():
        order = compare(value, right.entries[key]) if key in right.entries else 1
        if order != 0:
            return order
    return 0


def _compare_unlike(left: Value, right: Value) -> int | Unknown:
    if isinstance(left, Object) and isinstance(right, str):
        return compare(to_text(left), right)
    if isinstance(left, str) and isinstance(right, Object):
        return compare(left, to_text(right))
    if isinstance(left, Object) and isinstance(right, Object) and left is not right and _are_alike(left, right):
        return Unknown("compares two objects by their properties", left.vm.at, nullable=False)
    return 0 if left is right else 1 if isinstance(left, Array | Object) else -1


def _are_alike(left: Object, right: Object) -> bool:
    unique = isinstance(left, left.vm.classes.enum_type) or left.cls.name == "Closure"
    return left.cls is right.cls and not unique


def _all(answers: list[Value]) -> Value:
    return False if any(a is False for a in answers) else next((a for a in answers if a is not True), True)


def _spread(function: Operator) -> Operator:
    return lambda left, right: each_option(left, lambda one: each_option(right, lambda other: function(one, other)))


def _ordering(test: Callable[[int, int], bool], *, swapped: bool = False) -> Operator:
    def apply(left: Value, right: Value) -> Value:
        order = compare(right, left) if swapped else compare(left, right)
        return order if isinstance(order, Unknown) else test(order, 0)

    return apply


def _arithmetic(function: Callable[[float, float], float]) -> Operator:
    def apply(left: Value, right: Value) -> Value:
        one, other = to_number(left), to_number(right)
        if isinstance(one, Unknown) or isinstance(other, Unknown):
            return derived(left, right)
        return fit(function(one, other))

    return apply


def _integer(function: Callable[[int, int], int]) -> Operator:
    def apply(left: Value, right: Value) -> Value:
        one, other = to_int(left), to_int(right)
        if isinstance(one, Unknown) or isinstance(other, Unknown):
            return derived(left, right)
        return (function(one, other) + INT_MAX + 1) % (1 << 64) - INT_MAX - 1

    return apply


def _bitwise(function: Callable[[int, int], int]) -> Operator:
    on_integers = _integer(function)

    def apply(left: Value, right: Value) -> Value:
        if not isinstance(left, str) or not isinstance(right, str):
            return on_integers(left, right)
        one, other = left.encode(), right.encode()
        pairs = zip_longest(one, other, fillvalue=0) if function is operator.or_ else zip(one, other, strict=False)
        return bytes(starmap(function, pairs)).decode(errors="replace")

    return apply


def _divide(left: float, right: float) -> float:
    return left // right if isinstance(left, int) and isinstance(right, int) and left % right == 0 else left / right


def _power(base: float, exponent: float) -> float:
    try:
        estimate = math.inf if base == 0 and exponent < 0 else math.pow(base, exponent)
    except OverflowError:
        return -math.inf if base < 0 and exponent % 2 else math.inf
    exact = isinstance(base, int) and isinstance(exponent, int) and exponent >= 0 and abs(estimate) <= 2.0**63
    return pow(int(base), int(exponent)) if exact else estimate


def _remainder(left: int, right: int) -> int:
    return abs(left) % abs(right) * (-1 if left < 0 else 1)


def _add(left: Value, right: Value) -> Value:
    if isinstance(left, Array) and isinstance(right, Array):
        added = {key: value for key, value in right.entries.items() if key not in left.entries}
        return Array(left.entries | added, right.rest if left.rest is None else left.rest)
    if isinstance(left, Array) and isinstance(right, Unknown):
        return Array(left.entries, right)
    return _arithmetic(operator.add)(left, right)


def _exclusive_or(left: Value, right: Value) -> Value:
    one, other = truth(left), truth(right)
    return derived(left, right) if one is None or other is None else one != other


_ON_ONE_OPTION: dict[str, Operator] = {
    "===": identical,
    "!==": lambda left, right: negate(identical(left, right)),
    "==": equal,
    "!=": lambda left, right: negate(equal(left, right)),
    "<>": lambda left, right: negate(equal(left, right)),
    "<=>": compare,
    "<": _ordering(operator.lt),
    "<=": _ordering(operator.le),
    ">": _ordering(operator.lt, swapped=True),
    ">=": _ordering(operator.le, swapped=True),
    "+": _add,
    "-": _arithmetic(operator.sub),
    "*": _arithmetic(operator.mul),
    "/": _arithmetic(_divide),
    "**": _arithmetic(_power),
    "%": _integer(_remainder),
    "&": _bitwise(operator.and_),
    "|": _bitwise(operator.or_),
    "^": _bitwise(operator.xor),
    "<<": _integer(lambda number, places: number << min(places, 64)),
    ">>": _integer(operator.rshift),
    "xor": _exclusive_or,
}
BINARY = {symbol: _spread(function) for symbol, function in _ON_ONE_OPTION.items()}
