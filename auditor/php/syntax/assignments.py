"""Assignment in all its forms."""

from __future__ import annotations

from tree_sitter import Node

from auditor.php.evaluation.paths import Frame, Reference
from auditor.php.syntax import field, parts
from auditor.php.syntax.compiler import Compiler, Expression, Statement, expression, statement
from auditor.php.syntax.expressions import apply, coalesce
from auditor.php.syntax.references import locate
from auditor.php.syntax.variables import element_target, optional, target
from auditor.php.values import MISSING, Unknown, Value
from auditor.php.values.convert import is_null, numeric


@expression("assignment_expression")
def _assignment(compiler: Compiler, node: Node) -> Expression:
    assign, right = target(compiler, field(node, "left")), compiler.expression(field(node, "right"))

    def evaluate(frame: Frame) -> Value:
        value = right(frame)
        assign(frame, value)
        return value

    return evaluate


@expression("reference_assignment_expression")
def _reference_assignment(compiler: Compiler, node: Node) -> Expression:
    """A variable can be bound to any place. A reference that is stored in an element or a property is a copy."""
    left, copy = field(node, "left"), _assignment(compiler, node)
    if left.type != "variable_name":
        return copy
    name, place = compiler.text(left)[1:], locate(compiler, field(node, "right"))

    def evaluate(frame: Frame) -> Value:
        if (shared := place(frame)) is None:
            return copy(frame)
        frame.variables[name] = shared
        value = frame.vm.variable(frame, name, frame.vm.at)
        if is_null(value) is not False:
            shared.write(frame.vm, value)  # taking a reference creates the element
        return value

    return evaluate


@expression("augmented_assignment_expression")
def _augmented(compiler: Compiler, node: Node) -> Expression:
    left, right, at = field(node, "left"), compiler.expression(field(node, "right")), compiler.span(node)
    read, assign, symbol = optional(compiler, left), target(compiler, left), field(node, "operator").type[:-1]

    def evaluate(frame: Frame) -> Value:
        old = read(frame)
        value = coalesce(frame, old, right) if symbol == "??" else apply(symbol, old, right(frame), frame, at)
        assign(frame, value)
        return value

    return evaluate


@expression("update_expression")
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
    places = parts(node)
    names = [compiler.text(place)[1:] for place in places if place.type == "variable_name"]
    elements = [element_target(compiler, place) for place in places if place.type == "subscript_expression"]
    properties = [target(compiler, place) for place in places if place.type == "member_access_expression"]

    def run(frame: Frame) -> None:
        for name in names:
            frame.variables.pop(name, None)
        for element in elements:
            element(frame, MISSING)
        for assign in properties:
            assign(frame, None)

    return run


@statement("global_declaration")
def _global(compiler: Compiler, node: Node) -> Statement:
    names = [compiler.text(part)[1:] for part in parts(node)]
    return lambda frame: frame.variables.update({name: frame.vm.globals.reference(name) for name in names})


@statement("function_static_declaration")
def _static(compiler: Compiler, node: Node) -> Statement:
    declared = [
        (compiler.text(field(part, "name"))[1:], part.child_by_field_name("value"), compiler.span(part))
        for part in parts(node)
    ]

    def run(frame: Frame) -> None:
        kept = frame.vm.static_variables
        for name, initial, at in declared:
            if at not in kept:
                kept[at] = Reference()
                kept[at].properties[""] = compiler.expression(initial)(frame) if initial else None
            frame.variables[name] = kept[at]

    return run


@statement("const_declaration")
def _constants(compiler: Compiler, node: Node) -> Statement:
    declared = [
        (compiler.names.declared(compiler.text(parts(part)[0])), compiler.expression(parts(part)[1]))
        for part in parts(node)
        if part.type == "const_element"
    ]

    def run(frame: Frame) -> None:
        for name, value in declared:
            frame.vm.symbols.constants[name] = value(frame)

    return run
