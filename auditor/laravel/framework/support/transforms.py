"""The methods of a collection that give a new one. Each takes the items first."""

from __future__ import annotations

from auditor.laravel.framework.support import arr
from auditor.laravel.framework.support.nested import reach
from auditor.php.evaluation.call import Call
from auditor.php.evaluation.functions import Invokable
from auditor.php.evaluation.iteration import mapped
from auditor.php.library import arrays
from auditor.php.library.callbacks import Visit, filtered, ordered
from auditor.php.library.lifting import Items, Known, Option, closed, items_of, known_bool
from auditor.php.syntax.calls import unpack
from auditor.php.values import Array, Key, Unknown, Value
from auditor.php.values.convert import negate
from auditor.php.values.objects import Object
from auditor.php.values.operators import BINARY, compare, identical


def is_callback(call: Call, value: Value) -> bool:
    """A string is never taken for one."""
    if isinstance(value, Object):
        return isinstance(value, Invokable) or value.cls.method("__invoke") is not None
    owner, name = value.values() if isinstance(value, Array) and len(value.values()) == 2 else (None, None)
    if not isinstance(owner, Object | str) or not isinstance(name, str):
        return False
    cls = owner.cls if isinstance(owner, Object) else call.vm.classes.get(owner)
    return cls.method(name.lower()) is not None or (cls.partly_foreign and "\\" in cls.name)


def retriever(call: Call, how: Value) -> Visit:
    """A callback, or the dotted key of what to take from each item."""
    if is_callback(call, how):
        return lambda value, key: call.vm.call(how, call.at, value, key)
    return lambda value, _: reach(call, value, how, loosely=True)


def test_of(call: Call, key: Value, operands: tuple[Value, ...]) -> Visit:
    """A callback; or a key, then a value to equal or an operator and a value."""
    take = retriever(call, key)
    if is_callback(call, key):
        return take
    symbol, wanted = ("==", *operands, True)[:2] if len(operands) < 2 else operands[:2]
    operator = BINARY.get(symbol, BINARY["=="]) if isinstance(symbol, str) else BINARY["=="]
    return lambda value, key: operator(take(value, key), wanted)


def php_filter(call: Call, items: Items, callback: Value = None) -> Value:
    return filtered(call, items, None) if callback is None else arr.php_where(call, items, callback)


def php_reject(call: Call, items: Items, callback: Value = True) -> Value:
    if is_callback(call, callback):
        return filtered(call, items, lambda value, key: negate(call.vm.call(callback, call.at, value, key)))
    return filtered(call, items, lambda value, _: BINARY["!="](value, callback))


def php_where(call: Call, items: Items, key: Value, *operands: Value) -> Value:
    return filtered(call, items, test_of(call, key, operands))


def php_where_in(call: Call, items: Items, key: Known, values: Items) -> Value:
    return filtered(call, items, lambda item, k: arrays.php_in_array(call, retriever(call, key)(item, k), values))


def php_where_not_in(call: Call, items: Items, key: Known, values: Items) -> Value:
    return filtered(
        call, items, lambda item, k: negate(arrays.php_in_array(call, retriever(call, key)(item, k), values))
    )


def php_where_not_null(call: Call, items: Items, key: Known = None) -> Value:
    return filtered(call, items, lambda item, k: negate(identical(retriever(call, key)(item, k), None)))


def php_flat_map(call: Call, items: Items, callback: Value) -> Array:
    return arr.php_collapse(call, arr.php_map(call, items, callback))


def php_map_into(call: Call, items: Items, name: str) -> Array:
    cls = call.vm.classes.get(name)
    return mapped(call, items, lambda value, key: call.vm.instantiate(cls, call.with_arguments(value, key)))


def spreading(call: Call, callback: Value) -> Visit:
    """The callback is given the values of a row, then its key."""

    def visit(row: Value, key: Value) -> Value:
        arguments = arrays.php_array_merge(items_of(call, row), Array.of([key]))
        return call.vm.invoke(callback, unpack(arguments, call.with_arguments()))

    return visit


def php_map_spread(call: Call, items: Items, callback: Value) -> Array:
    return mapped(call, items, spreading(call, callback))


def php_key_by(call: Call, items: Items, key_by: Value) -> Array:
    keys = mapped(call, items, retriever(call, key_by))
    return arrays.keyed(zip(keys.entries.values(), items.entries.values(), strict=True), items.rest)


def php_group_by(call: Call, items: Array, group_by: Value) -> Array:
    if isinstance(group_by, Array):
        raise ValueError
    groups: dict[Key, list[Value]] = {}
    for key, names in mapped(call, items, retriever(call, group_by)).entries.items():
        for name in names.values() if isinstance(names, Array) else [names]:
            groups.setdefault(arrays.known_key(name), []).append(items.entries[key])
    return Array({name: call.vm.call("collect", call.at, Array.of(group)) for name, group in groups.items()})


def php_unique(call: Call, items: Items, key: Value = None) -> Array:
    kept = arrays.php_array_unique(call, mapped(call, items, retriever(call, key)), 0)
    return Array({key: items.entries[key] for key in kept.entries}, items.rest)


def php_sort(call: Call, items: Items, callback: Value = None) -> Array:
    if not is_callback(call, callback):
        return php_sort_by(call, items, None, known_bool(callback))
    return ordered(call, items, lambda a, b: call.vm.call(callback, call.at, items.entries[a], items.entries[b]))


def php_sort_by(call: Call, items: Items, callback: Option, options: int = 0, descending: bool = False) -> Array:
    if options or isinstance(callback, Array):
        return Array({}, Unknown("is sorted in a way that we do not evaluate", call.at, items.values()))
    ranks = mapped(call, items, retriever(call, callback)).entries
    return ordered(call, items, lambda a, b: compare(ranks[b], ranks[a]) if descending else compare(ranks[a], ranks[b]))


def php_sort_by_desc(call: Call, items: Items, callback: Option) -> Array:
    return php_sort_by(call, items, callback, descending=True)


def php_sort_desc(call: Call, items: Items, options: int = 0) -> Array:
    return php_sort_by(call, items, None, options, descending=True)


def php_sort_keys(call: Call, items: Items) -> Array:
    return ordered(call, items, compare)


def php_reverse(items: Items) -> Array:
    return arrays.php_array_reverse(items, preserve_keys=True)


def php_concat(items: Items, source: Items) -> Array:
    longer = items.copy()
    longer.extend(arrays.php_array_values(source))
    return longer


def php_union(items: Items, others: Items) -> Value:
    return BINARY["+"](items, others)


def php_only(call: Call, items: Items, keys: Option, *more: Value) -> Array:
    if keys is None:
        return items
    return arr.php_only(items, closed(items_of(call, Array.of((keys, *more)) if more else keys)))


def php_except(call: Call, items: Items, *keys: Array) -> Value:
    return arr.php_except(call, items, arrays.php_array_merge(*keys))


def php_slice(items: Array, offset: int, length: int | None = None) -> Array:
    return arrays.php_array_slice(items, offset, length, preserve_keys=True)


def php_take(items: Array, limit: int | None) -> Array:
    return items if limit is None else php_slice(items, min(limit, 0), abs(limit))


php_collapse = arr.php_collapse
php_combine = arrays.php_array_combine
php_cross_join = arr.php_cross_join
php_diff = arrays.php_array_diff
php_diff_keys = arrays.php_array_diff_key
php_flatten = arr.php_flatten
php_flip = arrays.php_array_flip
php_intersect = arrays.php_array_intersect
php_intersect_by_keys = arrays.php_array_intersect_key
php_keys = arrays.php_array_keys
php_map = arr.php_map
php_map_with_keys = arr.php_map_with_keys
php_merge = arrays.php_array_merge
php_merge_recursive = arrays.php_array_merge_recursive
php_pluck = arr.php_pluck
php_replace = arrays.php_array_replace
php_skip = php_slice
php_values = arrays.php_array_values
