"""Assignment in all its forms."""

from __future__ import annotations

from collections.abc import Callable

from tree_sitter import Node

from auditor.php.evaluation.paths import Frame, Reference
from auditor.php.limits import BoundReached
from auditor.php.syntax import descendants, field, parts
from auditor.php.syntax.compiler import CompileExpression, Compiler, Expression, Statement, expression, statement
from auditor.php.syntax.expressions import apply, coalesce
from auditor.php.syntax.references import kept_reference, locate
from auditor.php.syntax.variables import element_target, optional, property_target, target
from auditor.php.values import MISSING, Unknown, Value, same
from auditor.php.values.convert import is_null, numeric

_PLAIN_KEYS = frozenset(("string", "integer", "variable_name", "class_constant_access_expression"))


def _keys_first(compile_node: CompileExpression) -> CompileExpression:
    """The call and the keys in `f()->a[$i++] .= ...` are evaluated once, though the place is read and written."""

    def compile_with_keys(compiler: Compiler, node: Node) -> Expression:
        place, keys = parts(node)[0], list[Node]()
        while place.type == "subscript_expression":
            place, *index = parts(place)
            keys[:0] = (key for key in index if key.type not in _PLAIN_KEYS)
        while place.type == "member_access_expression":
            place = field(place, "object")
        if place.type.endswith("call_expression"):
            keys.insert(0, place)
        if not keys:
            return compile_node(compiler, node)
        hidden = {f"#{key.id}": compiler.expression(key) for key in keys}  # no variable of PHP's has such a name
        inner = compiler.within(compiler.loops)
        inner.held = dict(zip(keys, hidden, strict=True))
        assignment = compile_node(inner, node)

        def evaluate(frame: Frame) -> Value:
            for name, key in hidden.items():
                value = key(frame)
                frame.variables[name] = value
            result = assignment(frame)
            for name in hidden:
                frame.variables.pop(name, None)
            return result

        return evaluate

    return compile_with_keys


def _assigned(compiler: Compiler, node: Node) -> Expression:
    left, right = field(node, "left"), field(node, "right")
    takes_references = left.type == "list_literal" and any(descendants(left, "by_ref"))
    if takes_references:
        return kept_reference(compiler, right)
    return compiler.named(compiler.name_of(left), right)


@expression("assignment_expression")
@_keys_first
def _assignment(compiler: Compiler, node: Node) -> Expression:
    assign, right = target(compiler, field(node, "left")), _assigned(compiler, node)

    def evaluate(frame: Frame) -> Value:
        value = right(frame)
        assign(frame, value)
        return value

    return evaluate


@expression("reference_assignment_expression")
def _reference_assignment(compiler: Compiler, node: Node) -> Expression:
    """A variable can be bound to any place. A reference that is stored in an element or a property is lost."""
    left, right, at = field(node, "left"), field(node, "right"), compiler.span(node)
    place, read, assign = locate(compiler, right), compiler.expression(right), target(compiler, left)
    name = compiler.variable(left) if left.type == "variable_name" else None

    def evaluate(frame: Frame) -> Value:
        vm, shared = frame.vm, place(frame)
        if shared is None:
            returned = vm.returned_references = []
            value = read(frame)
            if len(returned) != 1 or not same(returned[0].read(), value):
                for rival in returned:
                    value = rival.lose(vm, at)
                frame.variables.pop(name or "", None)
                assign(frame, value)
                return value
            shared = returned[0]
        if name is None:
            assign(frame, value := shared.lose(vm, at))
            return value
        frame.variables[name] = shared
        value = vm.variable(frame, name, vm.at)
        if is_null(value) is not False:
            shared.write(vm, value)  # taking a reference creates the element
        return value

    return evaluate


@expression("augmented_assignment_expression")
@_keys_first
def _augmented(compiler: Compiler, node: Node) -> Expression:
    left, right, at = field(node, "left"), compiler.expression(field(node, "right")), compiler.span(node)
    read, assign, symbol = optional(compiler, left), target(compiler, left), field(node, "operator").type[:-1]

    def evaluate(frame: Frame) -> Value:
        old = read(frame)
        if symbol == "??" and is_null(old) is False:
            return old
        value = coalesce(frame, old, right) if symbol == "??" else apply(symbol, old, right(frame), frame, at)
        assign(frame, value)
        return value

    return evaluate


@expression("update_expression")
@_keys_first
def _update(compiler: Compiler, node: Node) -> Expression:
    place, at = field(node, "argument"), compiler.span(node)
    read, assign, prefix = optional(compiler, place), target(compiler, place), not node.children[0].is_named
    symbol = node.children[0 if prefix else -1].type[0]

    def evaluate(frame: Frame) -> Value:
        old = read(frame)
        new = old if old is None and symbol == "-" else apply(symbol, old, 1, frame, at)
        if isinstance(old, str) and old and numeric(old) is None:
            new = Unknown("is a word that is counted up or down", at)
        assign(frame, new)
        return new if prefix else old

    return evaluate


@statement("unset_statement")
def _unset(compiler: Compiler, node: Node) -> Statement:
    return unset(compiler, parts(node))


def unset(compiler: Compiler, places: list[Node]) -> Callable[[Frame], None]:
    names = [compiler.variable(place) for place in places if place.type == "variable_name"]
    elements = [element_target(compiler, place) for place in places if place.type == "subscript_expression"]
    properties = [property_target(compiler, place) for place in places if place.type == "member_access_expression"]
    computed = [target(compiler, place) for place in places if place.type == "dynamic_variable_name"]

    def run(frame: Frame) -> None:
        for name in names:
            frame.variables.pop(name, None)
        for remove in (*elements, *properties):
            remove(frame, MISSING)
        for assign in computed:
            assign(frame, None)

    return run


@statement("global_declaration")
def _global(compiler: Compiler, node: Node) -> Statement:
    if any(part.type != "variable_name" for part in parts(node)):
        raise BoundReached("uses a global with a computed name, which we do not follow")
    names = [compiler.variable(part) for part in parts(node)]
    return lambda frame: frame.variables.update({name: frame.vm.globals.reference(name) for name in names})


@statement("function_static_declaration")
def _static(compiler: Compiler, node: Node) -> Statement:
    declared = [
        (compiler.text(field(part, "name"))[1:], part.child_by_field_name("value"), compiler.span(part))
        for part in parts(node)
    ]

    def run(frame: Frame) -> None:
        kept = frame.vm.static_variables
        for name, initial, place in declared:
            at = (place, name, frame.closure, frame.cls)
            if at not in kept:
                kept[at] = Reference()
                kept[at].properties[""] = compiler.expression(initial)(frame) if initial else None
            frame.variables[name] = kept[at]

    return run


@statement("const_declaration")
def _constants(compiler: Compiler, node: Node) -> Statement:
    declared = [
        (
            compiler.names.declared(compiler.text(parts(part)[0])),
            compiler.named(compiler.text(parts(part)[0]), parts(part)[1]),
        )
        for part in parts(node)
        if part.type == "const_element"
    ]

    def run(frame: Frame) -> None:
        for name, value in declared:
            frame.vm.symbols.constants[name] = value(frame)

    return run
