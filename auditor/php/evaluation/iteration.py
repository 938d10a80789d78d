"""Loops and callback iterations whose rounds are unknown or cost too much. Each loses only what it writes."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

from tree_sitter import Node

from auditor.php.evaluation.call import Call
from auditor.php.evaluation.functions import Closure
from auditor.php.evaluation.paths import Frame, Paths, Reference
from auditor.php.limits import MAX_STEPS, OutOfSteps
from auditor.php.syntax import FUNCTIONS, descendants, parts
from auditor.php.syntax.compiler import Compiler
from auditor.php.values import MISSING, Array, Key, Missing, OneOf, Unknown, Value, common_part, derived, either, same
from auditor.php.values.objects import Object
from auditor.source.span import Span

Result = TypeVar("Result")
_ASSIGNMENTS = ("assignment_expression", "augmented_assignment_expression", "update_expression")


def within_budget(
    frame: Frame, at: Span, run: Callable[[Frame], Result], any_round: Callable[[Unknown], Result]
) -> Result | None:
    """Run a loop. If it costs too much, one round with unknown values stands for all that are left.

    Whatever that round does to a route or a setting is then reported as it is for any unknown value.
    """
    vm, paths = frame.vm, frame.vm.paths
    before, mark, born, guards = frame.snapshot(), paths.mark(), paths.clock, paths.guards
    parked, targets = len(frame.parked), set(frame.marks)
    try:
        with vm.budget.apart(loop=True):
            return run(frame)
    except OutOfSteps:
        why = Unknown("comes from a loop that takes more steps than we allow", at)

    def forget_writes() -> None:
        frame.parked[parked:] = [path for path in frame.parked[parked:] if path.exit.target in targets]
        paths.guards = paths.guards[: len(guards) + (len(frame.parked) > parked)]
        for (owner, name), _ in paths.journal[mark:]:
            if owner.born < born and owner.properties.get(name) is not why:
                paths.store(owner, name, why)
        for name in {*before, *frame.variables}:
            old, new = before.get(name, MISSING), frame.variables.get(name, MISSING)
            if isinstance(new, Reference):
                continue
            if isinstance(old, Reference) or not same(old, new):
                frame.variables[name] = why

    forget_writes()
    result = None
    try:
        with vm.budget.apart(MAX_STEPS // 8, loop=True):
            result = any_round(why)
    except OutOfSteps as bound:
        vm.report(at, f"This loop {bound}.")
    forget_writes()
    vm.spend(MAX_STEPS // 200)
    return result


def assigned_places(compiler: Compiler, nodes: list[Node]) -> list[tuple[str, str]]:
    """Each variable that this code assigns to, or one of whose properties it does, with the property's name."""
    places = (
        parts(assignment)[0]
        for node in nodes
        for kind in _ASSIGNMENTS
        for assignment in descendants(node, kind, skipping=FUNCTIONS)
    )
    found = []
    for place in places:
        holder, *member = parts(place) if place.type == "member_access_expression" else [place]
        if holder.type == "variable_name":
            found.append((compiler.variable(holder), compiler.text(member[0]) if member else ""))
    return list(dict.fromkeys(found))


def doubt_places(frame: Frame, places: list[tuple[str, str]], why: Unknown) -> None:
    """Before one round that stands for any: earlier ones may have assigned to these."""
    for variable, name in places:
        held = frame.this if variable == "this" else frame.lookup(variable)
        if not name:
            frame.assign(variable, _before_any_round(held, why))
        elif isinstance(held, Object) and not held.cls.hooks and (value := held.peek(name)) is not MISSING:
            held.set(name, _before_any_round(value, why))


def _before_any_round(held: Value | Missing, why: Unknown) -> Value:
    if held is None or held is MISSING:
        return either((None, why), why)
    return why if isinstance(held, int | float | str) else held


def _doubt_shared(call: Call, why: Unknown) -> None:
    """The variables and objects that a callback shares and assigns to."""
    for closure in call.all_arguments():
        if isinstance(closure, Closure):
            function = closure.function
            doubt_places(closure.frame(), assigned_places(function.compiler, parts(function.node)), why)


def after_any_rounds(before: Value, after: Value) -> Value:
    """One round has stood for any number, so a scalar or an array that it changed may have gone further."""
    if not isinstance(after, OneOf) or same(before, after):
        return after
    if isinstance(before, int | float | str) or all(type(option) is Unknown for option in after.inputs):
        return derived(after)
    arrays = [option for option in after.inputs if isinstance(option, Array)]
    if not arrays:
        return after
    if isinstance(before, Array) and all(array.entries.keys() == before.entries.keys() for array in arrays):
        changed = Array({}, next((array.rest for array in reversed(arrays) if array.rest is not None), None))
        for key, old in before.entries.items():
            changed.put(key, after_any_rounds(old, either((array.entries[key] for array in arrays), after)))
        return either([*(option for option in after.inputs if option not in arrays), changed], after)
    longer = common_part(OneOf(after.reason, after.at, [*arrays, Array({})] if before is None else arrays))
    return either([*(option for option in after.inputs if option not in arrays), longer], after)


def forget_counters(paths: Paths, mark: int) -> None:
    for owner, name, before, after in paths.written_since(mark):
        if (further := after_any_rounds(before, after)) is not after:
            paths.store(owner, name, further)


def mapped(call: Call, array: Array, visit: Callable[[Value, Value], Value]) -> Array:
    """`visit` takes each value and its key. Unknown entries are visited once, on a path that may not be taken."""
    results: dict[Key, Value] = {}

    def visit_unknown(rest: Unknown) -> Array:
        _doubt_shared(call, Unknown(rest.reason, rest.at))
        key, mark = Unknown(rest.reason, rest.at), len(call.vm.paths.journal)
        result = call.vm.paths.maybe(rest, lambda: visit(rest.member("", call.at), key))
        forget_counters(call.vm.paths, mark)
        return Array(results, Unknown(rest.reason, rest.at, (result,)))

    def visit_all(_: Frame) -> Array:
        for key, value in array.entries.items():
            results[key] = visit(value, key)
        whole = Array(results) if array.rest is None else visit_unknown(array.rest)
        whole.shifted = array.shifted
        return whole

    def visit_rest(why: Unknown) -> Array:
        results.update({key: why for key in array.entries if key not in results})
        rest = visit_unknown(why).rest
        return Array(results, None if array.rest is None else rest)

    found = within_budget(Frame(call.vm, {}), call.at, visit_all, visit_rest)
    return Array(results, None if array.rest is None else call.unknown()) if found is None else found
