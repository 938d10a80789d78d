"""What code that we do not have may do to the arguments that it is given."""

from __future__ import annotations

from typing import TYPE_CHECKING

from auditor.php.evaluation.functions import Closure
from auditor.php.evaluation.paths import Reference
from auditor.php.values import MISSING, Array, Unknown, Value, either, options
from auditor.php.values.objects import Object

if TYPE_CHECKING:
    from auditor.php.evaluation.call import Call


_DEPTH = 2  # of the arrays in which callbacks are looked for


def hand_over(call: Call, why: Unknown, *, foreign: bool) -> None:
    """A callback may be run by anything. `foreign` code, of which no model says otherwise, may change its arguments.

    That is assumed of a call whose result is not used, since a change is then what it is made for.
    """
    changes = foreign and call.site is not None and call.site.result_unused
    for index, value in enumerate(call.all_arguments()):
        _may_run(call, value, why, _DEPTH)
        if changes and isinstance(value, Object) and value.unmodelled:
            doubt_properties(value, why)
        elif changes and (value is None or isinstance(value, Array | Unknown)):
            _doubt_variable(call, index, why)


def _may_run(call: Call, value: Value, why: Unknown, depth: int) -> None:
    for option in options(value):
        if isinstance(option, Closure):
            _doubt_captured(call, option, why)
        elif isinstance(option, Object):
            option.may_run(why)
        elif isinstance(option, Array) and depth:
            call.vm.spend(len(option.entries) >> 5)
            for item in option.entries.values():
                if isinstance(item, Object | Array):
                    _may_run(call, item, why, depth - 1)


def doubt_properties(owner: Object, why: Unknown) -> None:
    declared = (name for cls in owner.cls.lineage if cls.body for name in cls.body.members.properties)
    for name in dict.fromkeys((*owner.properties, *declared)):
        found = owner.cls.declared_property(name)
        if found is None or not found[1].readonly:
            owner.set(name, _or_else(owner.get(name), why))


def _doubt_captured(call: Call, closure: Closure, why: Unknown) -> None:
    for shared in closure.captured.values():
        if isinstance(shared, Reference) and (value := shared.read()) is not MISSING:
            shared.write(call.vm, _or_else(value, why))


def _doubt_variable(call: Call, index: int, why: Unknown) -> None:
    """Only an array or a variable with no value is taken to be passed by reference."""
    name = call.site.variable(index) if call.site else None
    if call.frame is not None and name is not None:
        held = call.frame.lookup(name)
        if held is MISSING or held is None or isinstance(held, Array):
            shared = call.frame.reference(name)
            shared.write(call.vm, _or_else(None if held is MISSING else held, why))


def _or_else(value: Value, why: Unknown) -> Value:
    """An object stays what it is: code that replaces a collaborator is too rare to doubt them all."""
    if isinstance(value, Object | Unknown):
        return value
    changed = Unknown(f"may be changed by code that we do not read: it {why.reason}", why.at)
    return either((value, changed), changed)
