"""The methods of `Arr`."""

from __future__ import annotations

import math
from collections.abc import Iterator
from itertools import product

from auditor.laravel.framework.support.conditionable import choose, value_of
from auditor.laravel.framework.support.macros import Macroable
from auditor.laravel.framework.support.nested import assigned, reach, removed, segments
from auditor.php.evaluation.call import Call
from auditor.php.evaluation.iteration import mapped
from auditor.php.library import arrays
from auditor.php.library.callbacks import filtered
from auditor.php.library.lifting import (
    Items,
    Known,
    Option,
    Undecided,
    check_count,
    closed,
    items_of,
    lift,
    native_methods,
)
from auditor.php.library.references import writing
from auditor.php.values import Array, Key, Text, Unknown, Value, derived, options
from auditor.php.values.convert import is_null, negate
from auditor.php.values.objects import Object
from auditor.php.values.operators import identical


def php_wrap(value: Option) -> Value:
    if isinstance(value, Unknown) and not isinstance(value, Text):
        return Array({}, value)
    return value if isinstance(value, Array) else Array.of(() if value is None else (value,))


def php_accessible(call: Call, value: Option) -> Value:
    return isinstance(value, Array) or call.vm.instance_of(value, "ArrayAccess", call.at)


def php_exists(call: Call, array: Option, key: Known) -> bool:
    return arrays.php_array_key_exists(call, key, array)


def php_cross_join(*arrays: Array) -> list[Array]:
    check_count(math.prod(len(array.entries) for array in arrays) * len(arrays))
    return [Array.of(row) for row in product(*(array.values() for array in arrays))]


def php_is_list(array: Array) -> bool:
    return arrays.php_array_is_list(array)


def php_is_assoc(array: Array) -> bool:
    return not arrays.php_array_is_list(array)


def php_get(call: Call, array: Option, key: Known, default: Value = None) -> Value:
    return reach(call, array, key, default, loosely=False)


def _holds(call: Call, array: Value, keys: Array) -> Iterator[Value]:
    absent = Object(call.vm)
    return (negate(identical(reach(call, array, key, absent, loosely=False), absent)) for key in keys.values())


def php_has(call: Call, array: Option, keys: Array) -> Value:
    return bool(keys.entries) and negate(arrays.any_of(map(negate, _holds(call, array, keys))))


def php_has_any(call: Call, array: Option, keys: Array) -> Value:
    return arrays.any_of(_holds(call, array, keys))


def _set(call: Call, array: Value, key: Known, value: Value) -> Value:
    """It gives the innermost array on the way to the key."""
    path = [] if key is None else segments(key)
    call.write_back(0, result := assigned(call, array, path, value, loosely=False) if path else value)
    for step in path[:-1]:
        result = call.vm.element(result, step, call.at)
    return result


def _push(call: Call, array: Value, key: Known, *values: Value) -> Value:
    longer = items_of(call, reach(call, array, key, loosely=False)).copy()
    longer.extend(Array.of(values))
    return _set(call, array, key, longer)


def php_add(call: Call, array: Option, key: Known, value: Value) -> Value:
    if (absent := is_null(held := reach(call, array, key, loosely=False))) is None:
        raise Undecided(derived(held))
    if key is None:
        return array
    return assigned(call, array, segments(key), value, loosely=False) if absent else array


def php_except(call: Call, array: Option, keys: Array) -> Value:
    for key in map(arrays.known_key, keys.values()):
        whole = isinstance(array, Array) and key in array.entries
        array = removed(call, array, [key] if whole else segments(key), loosely=False)
    return array


def _forget(call: Call, array: Option, keys: Array) -> None:
    call.write_back(0, php_except(call, array, keys))


def _pull(call: Call, array: Option, key: Known, default: Value = None) -> Value:
    pulled = reach(call, array, key, default, loosely=False)
    _forget(call, array, items_of(call, key))
    return pulled


php_forget = writing(lift(_forget), "0array")
php_pull = writing(lift(_pull), "0array")
php_push = writing(lift(_push), "0array")
php_set = writing(lift(_set), "0array")


def php_only(array: Items, keys: Array) -> Array:
    wanted = dict.fromkeys(map(arrays.known_key, keys.values()))
    known = {key: value for key, value in array.entries.items() if key in wanted}
    return Array(known, array.rest if len(known) < len(wanted) else None)


def php_prepend(array: Items, value: Value, *key: Known) -> Array:
    if key == (None,):
        raise ValueError  # releases differ
    if not key:
        return arrays.php_array_merge(Array.of([value]), array)
    first: dict[Key, Value] = {arrays.known_key(key[0]): value}
    return Array(first | array.entries | first, array.rest)


def first_that(call: Call, entries: list[tuple[Key, Value]], callback: Value, default: Value, start: int = 0) -> Value:
    for index in range(start, len(entries)):
        key, value = entries[index]
        passes = callback is None or call.vm.call(callback, call.at, value, key)
        if call.vm.paths.decide(passes) is not False:
            return choose(call, passes, lambda: value, lambda: first_that(call, entries, callback, default, index + 1))  # noqa: B023
    return value_of(call, default)


def php_first(call: Call, array: Array, callback: Value = None, default: Value = None) -> Value:
    return first_that(call, list(array.entries.items()), callback, default)


def php_last(call: Call, array: Array, callback: Value = None, default: Value = None) -> Value:
    return first_that(call, list(reversed(array.entries.items())), callback, default)


def php_where(call: Call, array: Items, callback: Value) -> Value:
    return filtered(call, array, lambda value, key: call.vm.call(callback, call.at, value, key))


def php_where_not_null(call: Call, array: Items) -> Value:
    return filtered(call, array, lambda value, _: negate(identical(value, None)))


def php_map(call: Call, array: Items, callback: Value) -> Array:
    takes_key = not isinstance(callback, str) or "::" in callback
    return mapped(call, array, lambda value, key: call.vm.call(callback, call.at, *(value, key)[: 1 + takes_key]))


def php_map_with_keys(call: Call, array: Items, callback: Value) -> Array:
    return arrays.php_array_replace(*(items_of(call, pair) for pair in php_map(call, array, callback).values()))


def is_nested(value: Value) -> bool:
    return isinstance(value, Array) or (isinstance(value, Object) and value.cls.is_a("Illuminate\\Support\\Enumerable"))


def php_collapse(call: Call, array: Items) -> Array:
    inner = [value for value in array.values() if is_nested(value) or isinstance(value, Unknown)]
    return arrays.php_array_merge(*(items_of(call, value) for value in inner))


def php_flatten(call: Call, array: Items, depth: float = 0) -> Array:
    flat = Array({}, array.rest)
    call.vm.spend(1 + len(array.entries))
    for value in array.entries.values():
        if is_nested(value) or (isinstance(value, Unknown) and any(map(is_nested, options(value)))):
            inner = items_of(call, value)
            flat.extend(arrays.php_array_values(inner) if depth == 1 else php_flatten(call, inner, depth - 1))
        else:
            flat.append(value)
    return flat


def php_dot(call: Call, array: Array, prepend: str = "") -> Array:
    flat = Array({})
    call.vm.spend(1 + len(array.entries))
    for key, value in array.entries.items():
        if isinstance(value, Array) and value.entries:
            flat.entries |= php_dot(call, closed(value), f"{prepend}{key}.").entries
        else:
            flat.put(arrays.known_key(f"{prepend}{key}"), value)
    return flat


def php_pluck(call: Call, array: Items, value: Known, key: Known = None) -> Array:
    values = mapped(call, array, lambda item, _: reach(call, item, value, loosely=True))
    if key is None:
        return arrays.php_array_values(values)
    keys = (reach(call, item, key, loosely=True) for item in array.entries.values())
    return arrays.keyed(zip(keys, values.entries.values(), strict=True), values.rest)


def php_join(call: Call, array: Items, glue: Value) -> Value:
    return call.vm.call("implode", call.at, glue, array)


class Arr(Macroable):
    NAME = "Illuminate\\Support\\Arr"
    METHODS = Macroable.METHODS | native_methods(globals())


MODELS = (Arr,)
