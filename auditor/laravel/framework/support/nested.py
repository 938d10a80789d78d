"""Reading and changing nested arrays and objects by a dotted key."""

from __future__ import annotations

from auditor.laravel.framework.support.conditionable import or_else, value_of
from auditor.php.evaluation.call import Call
from auditor.php.evaluation.escapes import doubt_properties
from auditor.php.evaluation.paths import Frame
from auditor.php.evaluation.properties import read_if_set
from auditor.php.library.lifting import Known, Option, items_of, known_text, lift
from auditor.php.library.references import writing
from auditor.php.values import MISSING, Array, Key, Missing, OneOf, Unknown, Value
from auditor.php.values.convert import to_key_of_name
from auditor.php.values.nesting import with_entry
from auditor.php.values.objects import Object

_LATER_STEPS = ("{first}", "{last}", "\\{first}", "\\{last}", "\\*")  # plain keys in earlier releases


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
    if loosely and step in _LATER_STEPS:
        return call.unknown()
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
        value = read_if_set(Frame(call.vm, {}), target, str(step), call.at, testing=True) if loosely else None
    return MISSING if value is None else value


def assigned(
    call: Call, target: Value, path: list[Key], value: Value, *, loosely: bool, overwrite: bool = True
) -> Value:
    """The target after Arr::set() or, `loosely`, data_set(). An array is copied, and an object is changed."""
    call.vm.spend(1)
    step, *rest = path
    target = target.real() if isinstance(target, Object) else target
    if isinstance(target, OneOf):
        return call.vm.paths.among(
            target, target.inputs, lambda one: assigned(call, one, path, value, loosely=loosely, overwrite=overwrite)
        )
    if not loosely and not isinstance(target, Object):
        call.vm.spend_on(array := with_entry(target, [(path, value)]))
        return array

    def replacement(held: Value | Missing) -> Value:
        if not rest:
            return value if overwrite or held is MISSING else held
        inner = Array({}) if held is MISSING or (isinstance(held, Object) and not loosely) else held
        return assigned(call, inner, rest, value, loosely=loosely, overwrite=overwrite)

    if isinstance(target, Object):
        for key in items_of(call, target).entries if loosely and step == "*" else [step]:
            _set_member(call, target, key, replacement(_member(call, target, key, loosely=True)))
        return target
    if not (rest or overwrite or isinstance(target, Array | Unknown)):
        return Array({})
    array = target.copy() if isinstance(target, Array) else Array({}, target if isinstance(target, Unknown) else None)
    call.vm.spend_on(array)
    for key in list(array.entries) if step == "*" else [step]:
        array.put(key, replacement(_member(call, array, key, loosely=True)))
    return array


def _set_member(call: Call, target: Object, key: Key, value: Value) -> None:
    if target.cls.is_a("ArrayAccess"):
        target.set_element(key, value, call.at)
    elif target.peek(str(key)) is MISSING and target.cls.method("__set") is not None:
        call.vm.send(target, "__set", call.at, str(key), value)
    else:
        target.set(str(key), value)


def removed(call: Call, target: Value, path: list[Key], *, loosely: bool) -> Value:
    """The target after Arr::forget() or, `loosely`, data_forget()."""
    call.vm.spend(1)
    step, *rest = path
    if isinstance(target, OneOf):
        return call.vm.paths.among(target, target.inputs, lambda one: removed(call, one, path, loosely=loosely))
    if isinstance(target, Object) and (rest or step == "*" or not target.cls.is_a("ArrayAccess")):
        doubt_properties(target, call.unknown())
        raise ValueError
    if isinstance(target, Object):
        call.vm.send(target, "offsetUnset", call.at, step)
    if not isinstance(target, Array):
        return target
    array, every = target.copy(), loosely and step == "*"
    call.vm.spend_on(array)
    for key in target.entries if every else target.entries.keys() & {step}:
        if rest:
            array.put(key, removed(call, array.entries[key], rest, loosely=loosely))
        elif not every:
            del array.entries[key]
    return array


def php_data_get(call: Call, target: Value, key: Option, default: Value = None) -> Value:
    return reach(call, target, key, default, loosely=True)


def _data_set(call: Call, target: Value, key: Known, value: Value, overwrite: bool = True) -> Value:
    call.write_back(0, result := assigned(call, target, segments(key), value, loosely=True, overwrite=overwrite))
    return result


def _data_fill(call: Call, target: Value, key: Known, value: Value) -> Value:
    return _data_set(call, target, key, value, overwrite=False)


def _data_forget(call: Call, target: Value, key: Known) -> Value:
    call.write_back(0, result := removed(call, target, segments(key), loosely=True))
    return result


php_data_fill = writing(lift(_data_fill), "0target")
php_data_forget = writing(lift(_data_forget), "0target")
php_data_set = writing(lift(_data_set), "0target")
