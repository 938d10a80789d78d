"""Array functions that call back or sort."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cmp_to_key
from itertools import product, zip_longest

from auditor.php.evaluation.call import Call
from auditor.php.evaluation.iteration import mapped
from auditor.php.library.arrays import any_of, php_array_values
from auditor.php.library.lifting import Items, Option, Undecided, closed, items_of, known_text
from auditor.php.values import Array, Key, Unknown, Value, derived, either, options
from auditor.php.values.convert import negate, to_float, to_int, truth
from auditor.php.values.objects import Object
from auditor.php.values.operators import compare

Visit = Callable[[Value, Value], Value]  # takes a value and its key

_MAX_DOUBTFUL_ENTRIES = 3  # each doubles the number of arrays that a filter may give
_BY_KEY, _BY_BOTH = 2, 1
_AS_NUMBERS, _AS_TEXT, _NATURALLY, _ANY_CASE = 1, 2, 6, 8


def filtered(call: Call, array: Array, test: Visit | None) -> Value:
    """With no test, what is true stays."""
    verdicts = array if test is None else mapped(call, array, test)
    decided = {key: call.vm.paths.decide(verdict) for key, verdict in verdicts.entries.items()}
    kept = {key: value for key, value in array.entries.items() if decided[key] is not False}
    if not (doubtful := [key for key in kept if decided[key] is None]):
        return Array(kept, array.rest)
    why = derived(verdicts.entries[doubtful[0]])
    if test is None:
        kept |= {key: either((o for o in options(kept[key]) if truth(o) is not False), why) for key in doubtful}
    if len(doubtful) > _MAX_DOUBTFUL_ENTRIES:
        possible = [kept.pop(key) for key in doubtful] + ([] if array.rest is None else [array.rest])
        return Array(kept, Unknown(why.reason, why.at, possible))
    omissions = product(*[(None, key) for key in doubtful])
    return either(
        (Array({k: v for k, v in kept.items() if k not in omitted}, array.rest) for omitted in omissions), why
    )


def ordered(call: Call, array: Array, order: Callable[[Key, Key], Value]) -> Array:
    """Sorted by a comparison of keys. An order that cannot be told leaves only the entries known."""

    def follows(one: Key, other: Key) -> bool:
        call.vm.spend(1)
        if isinstance(answer := to_int(order(one, other)), Unknown):
            raise Undecided(answer)
        return answer > 0

    def decide(one: Key, other: Key) -> int:
        """Both ways round, since a callback may answer with a boolean, and arrays may have no order."""
        after, before = follows(one, other), follows(other, one)
        if after and before:
            raise Undecided(call.unknown())
        return after - before

    try:
        return Array({key: array.entries[key] for key in sorted(array.entries, key=cmp_to_key(decide))}, array.rest)
    except Undecided as undecided:
        return Array({}, Unknown(undecided.cause.reason, undecided.cause.at, array.values()))


def php_array_map(call: Call, callback: Value, array: Items, *arrays: Items) -> Array:
    if not arrays:
        return array if callback is None else mapped(call, array, lambda v, _: call.vm.call(callback, call.at, v))
    rows = zip_longest(*(closed(each).values() for each in (array, *arrays)))
    return Array.of(Array.of(row) if callback is None else call.vm.call(callback, call.at, *row) for row in rows)


def php_array_filter(call: Call, array: Items, callback: Value = None, mode: int = 0) -> Value:
    def test(value: Value, key: Value) -> Value:
        return call.vm.call(callback, call.at, *{_BY_KEY: [key], _BY_BOTH: [value, key]}.get(mode, [value]))

    return filtered(call, array, None if callback is None else test)


def until_true(call: Call, array: Array, test: Visit) -> Array:
    """What a test says of each entry. After the first that passes, it is not asked."""
    passed = False

    def visit(value: Value, key: Value) -> Value:
        nonlocal passed
        answer = False if passed else test(value, key)
        passed = passed or truth(answer) is True
        return answer

    return mapped(call, array, visit)


def php_array_any(call: Call, array: Items, callback: Value) -> Value:
    return any_of(until_true(call, array, lambda value, key: call.vm.call(callback, call.at, value, key)).values())


def php_array_all(call: Call, array: Items, callback: Value) -> Value:
    failures = until_true(call, array, lambda value, key: negate(call.vm.call(callback, call.at, value, key)))
    return negate(any_of(failures.values()))


def reduced(call: Call, array: Array, initial: Value, step: Callable[[Value, Value, Value], Value]) -> Value:
    """`step` takes the result so far, a value and its key."""
    carried = [initial]

    def visit(value: Value, key: Value) -> Value:
        carried[0] = step(carried[0], value, key)
        return None

    mapped(call, array, visit)
    return carried[0] if array.rest is None else derived(array.rest, carried[0])


def php_array_reduce(call: Call, array: Items, callback: Value, initial: Value = None) -> Value:
    return reduced(call, array, initial, lambda carry, value, _: call.vm.call(callback, call.at, carry, value))


def _walker(*, recursive: bool) -> Callable[..., bool]:
    def walk(call: Call, array: Option, callback: Value, *extra: Value) -> bool:
        def visit(value: Value, key: Value) -> Value:
            if recursive and isinstance(value, Array):
                return mapped(call, value, visit)
            call.vm.invoke(callback, inner := call.with_arguments(value, key, *extra))
            return (inner.written or {}).get(0, value)

        if isinstance(array, Object):
            raise ValueError
        call.write_back(0, mapped(call, items_of(call, array), visit))
        return True

    return walk


php_array_walk = _walker(recursive=False)
php_array_walk_recursive = _walker(recursive=True)


def _rank(value: Value, flags: int) -> str:
    text = known_text(value).lower() if flags & _ANY_CASE else known_text(value)
    if flags & ~_ANY_CASE == _NATURALLY and re.search(r"\s|(?<![0-9])0[0-9]", text):
        raise ValueError  # blanks and leading zeros have rules of their own
    return re.sub("[0-9]+", lambda digits: digits[0].zfill(20), text) if flags & ~_ANY_CASE == _NATURALLY else text


def _sorter(*, by_key: bool = False, descending: bool = False, keep_keys: bool = True) -> Callable[..., bool]:
    def sort(call: Call, array: Items, how: Value = 0) -> bool:
        """`how` is a callback or one of the SORT_ constants."""

        def order(one: Key, other: Key) -> Value:
            pair = (one, other) if by_key else (array.entries[one], array.entries[other])
            left, right = pair[::-1] if descending else pair
            if not isinstance(how, int):
                return call.vm.call(how, call.at, left, right)
            if how & ~_ANY_CASE == _AS_NUMBERS:
                return compare(to_float(left), to_float(right))
            if how & ~_ANY_CASE not in (_AS_TEXT, _NATURALLY):
                return compare(left, right)
            first, second = _rank(left, how), _rank(right, how)
            return (first > second) - (first < second)

        result = ordered(call, array, order)
        call.write_back(0, result if keep_keys else php_array_values(result))
        return True

    return sort


php_sort = php_usort = _sorter(keep_keys=False)
php_rsort = _sorter(descending=True, keep_keys=False)
php_asort = php_uasort = _sorter()
php_arsort = _sorter(descending=True)
php_ksort = php_uksort = _sorter(by_key=True)
php_krsort = _sorter(by_key=True, descending=True)


def php_natsort(call: Call, array: Items) -> bool:
    return php_asort(call, array, _NATURALLY)


def php_natcasesort(call: Call, array: Items) -> bool:
    return php_asort(call, array, _NATURALLY | _ANY_CASE)
