"""The methods of a collection that give a plain answer. Each takes the items first."""

from __future__ import annotations

from auditor.laravel.framework.support import arr, transforms
from auditor.laravel.framework.support.conditionable import value_of
from auditor.php.evaluation.call import Call
from auditor.php.evaluation.functions import NativeClosure
from auditor.php.evaluation.iteration import mapped
from auditor.php.library import arrays, maths
from auditor.php.library.callbacks import reduced, until_true
from auditor.php.library.lifting import Items, Known, Option, closed
from auditor.php.library.strings import joined
from auditor.php.values import Array, Value
from auditor.php.values.convert import negate, to_bool
from auditor.php.values.objects import Object


def php_to_array(call: Call, items: Items) -> Array:
    def plain(value: Value) -> Value:
        arrayable = isinstance(value, Object) and value.cls.is_a("Illuminate\\Contracts\\Support\\Arrayable")
        return call.vm.send(value, "toArray", call.at) if arrayable else value

    return Array({key: plain(value) for key, value in items.entries.items()}, items.rest)


def php_get(call: Call, items: Items, key: Known, default: Value = None) -> Value:
    if arrays.php_array_key_exists(call, key, items):
        return call.vm.element(items, key, call.at)
    return value_of(call, default)


def php_has(call: Call, items: Items, *keys: Known) -> bool:
    wanted = keys[0].values() if keys and isinstance(keys[0], Array) else keys
    return all(arrays.php_array_key_exists(call, key, items) for key in wanted)


def php_is_empty(items: Items) -> Value:
    return negate(items)


def php_is_not_empty(items: Items) -> Value:
    return to_bool(items)


def php_contains(call: Call, items: Items, key: Option, *operands: Value) -> Value:
    if not operands and not transforms.is_callback(call, key):
        return arrays.php_in_array(call, key, items)
    return arrays.any_of(until_true(call, items, transforms.test_of(call, key, operands)).values())


def php_doesnt_contain(call: Call, items: Items, key: Option, *operands: Value) -> Value:
    return negate(php_contains(call, items, key, *operands))


def php_every(call: Call, items: Items, key: Value, *operands: Value) -> Value:
    test = transforms.test_of(call, key, operands)
    return negate(arrays.any_of(until_true(call, items, lambda *entry: negate(test(*entry))).values()))


def php_first_where(call: Call, items: Array, key: Value, *operands: Value) -> Value:
    test = transforms.test_of(call, key, operands)
    return arr.php_first(call, items, NativeClosure(call.vm, lambda inner: test(*inner.args)))


def php_search(call: Call, items: Array, value: Known, strict: bool = False) -> Value:
    if transforms.is_callback(call, value):
        return arrays.php_array_search(True, until_true(call, items, transforms.retriever(call, value)))
    return arrays.php_array_search(value, items, strict)


def php_reduce(call: Call, items: Items, callback: Value, initial: Value = None) -> Value:
    return reduced(call, items, initial, lambda carry, value, key: call.vm.call(callback, call.at, carry, value, key))


def php_implode(call: Call, items: Items, value: Value, glue: Value = None) -> Value:
    first = next(iter(items.entries.values()), None)
    records = isinstance(first, Array) or (isinstance(first, Object) and not first.cls.is_a("Stringable"))
    if records or transforms.is_callback(call, value):
        return joined(call, glue, mapped(call, items, transforms.retriever(call, value)))
    return joined(call, value, items)


def php_join(call: Call, items: Items, glue: Value) -> Value:
    return php_implode(call, items, glue)


def php_sum(call: Call, items: Items, callback: Value = None) -> Value:
    return maths.php_array_sum(closed(mapped(call, items, transforms.retriever(call, callback))))


def _compared(call: Call, function: str, items: Array, callback: Value) -> Value:
    values = [
        value for value in mapped(call, items, transforms.retriever(call, callback)).values() if value is not None
    ]
    return call.vm.call(function, call.at, Array.of(values)) if values else None


def php_max(call: Call, items: Items, callback: Value = None) -> Value:
    return _compared(call, "max", items, callback)


def php_min(call: Call, items: Items, callback: Value = None) -> Value:
    return _compared(call, "min", items, callback)


php_count = arrays.php_count
php_first = arr.php_first
php_last = arr.php_last
php_some = php_contains
