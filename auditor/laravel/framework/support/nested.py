"""Reaching into nested arrays with a dotted key."""

from __future__ import annotations

from auditor.laravel.framework.support.conditionable import or_else, value_of
from auditor.php.evaluation.call import Call
from auditor.php.library.lifting import items_of, known_text
from auditor.php.values import MISSING, Array, Key, Missing, OneOf, Unknown, Value
from auditor.php.values.convert import to_key_of_name
from auditor.php.values.objects import Object


def segments(key: Value) -> list[Key]:
    written = map(known_text, key.values()) if isinstance(key, Array) else known_text(key).split(".")
    return [to_key_of_name(segment) for segment in written]


def reach(call: Call, target: Value, key: Value, default: Value = None, *, loosely: bool) -> Value:
    """Arr::get(), or `loosely`, data_get(), which also reads properties and knows `*`."""
    if key is None:
        return target
    if not loosely and isinstance(target, Array) and (whole := to_key_of_name(known_text(key))) in target.entries:
        return target.entries[whole]
    return _follow(call, target, segments(key), default, loosely=loosely)


def _follow(call: Call, target: Value, path: list[Key], default: Value, *, loosely: bool) -> Value:
    vm = call.vm
    vm.spend(1)
    if not path:
        return target
    if isinstance(target, OneOf):
        return vm.paths.among(target, target.inputs, lambda one: _follow(call, one, path, default, loosely=loosely))
    step, rest = path[0], path[1:]
    if isinstance(target, Unknown):
        for step in path:
            target = vm.element(target, step, call.at)
        return target if default is None else or_else(call, target, lambda: value_of(call, default))
    if loosely and step == "*" and isinstance(target, Array | Object):
        items, found = items_of(call, target), Array({})
        for item in items.entries.values():
            result = _follow(call, item, rest, None, loosely=True)
            found.extend(result if "*" in rest else Array.of([result]))
        return Array(found.entries, found.rest if items.rest is None else items.rest)
    inner = _member(call, target, step, loosely=loosely)
    return value_of(call, default) if inner is MISSING else _follow(call, inner, rest, default, loosely=loosely)


def _member(call: Call, target: Value, step: Key, *, loosely: bool) -> Value | Missing:
    if isinstance(target, Array):
        return target.entries.get(step, MISSING if target.rest is None else target.rest)
    if not isinstance(target, Object):
        return MISSING
    if target.cls.is_a("ArrayAccess"):
        value = target.element(step, call.at)
    else:
        value = call.vm.property(target, str(step), call.at) if loosely else None
    return MISSING if value is None else value


def changed(array: Value, path: list[Key], value: Value | Missing) -> Array:
    """A copy with a value set at a path or, for MISSING, removed from it."""
    copy = array.copy() if isinstance(array, Array) else Array({}, array if isinstance(array, Unknown) else None)
    step, *rest = path
    if rest and (value is not MISSING or isinstance(copy.get(step), Array)):
        copy.put(step, changed(copy.get(step), rest, value))
    elif value is not MISSING:
        copy.put(step, value)
    elif not rest:
        copy.entries.pop(step, None)
    return copy
