"""Statements other than loops."""

from __future__ import annotations

from tree_sitter import Node

from auditor.php.evaluation.functions import Function
from auditor.php.evaluation.paths import GONE, RETURN, Exit, Frame
from auditor.php.syntax import field, parts
from auditor.php.syntax.compiler import Compiler, Expression, Statement, statement
from auditor.php.syntax.declarations import ClassBody
from auditor.php.syntax.expressions import apply
from auditor.php.syntax.references import locate
from auditor.php.values import MISSING, Value
from auditor.php.values.objects import Object


def branch(frame: Frame, condition: Value, then: Statement, otherwise: Statement) -> Exit | None:
    paths = frame.vm.paths
    known = paths.decide(condition)
    if known is not None:
        return then(frame) if known else otherwise(frame)
    results, _ = paths.choose(frame, condition, then, otherwise)
    return None if results else GONE


def nothing(frame: Frame) -> None:
    return None


@statement("expression_statement", "echo_statement")
def _expression(compiler: Compiler, node: Node) -> Statement:
    inner = parts(node)[0]
    is_call = node.type == "expression_statement" and inner.type.endswith("call_expression")
    compiler.unused_end = inner.end_byte if is_call else -1
    value = compiler.expression(inner)
    kept = inner.type == "assignment_expression"

    def run(frame: Frame) -> None:
        destructors = frame.vm.destructors
        first, result = len(destructors.watched), value(frame)
        if not kept and isinstance(result, Object):
            result.release()
            if len(destructors.watched) > first:
                destructors.drop(result, frame, first)

    return run


@statement("return_statement")
def _return(compiler: Compiler, node: Node) -> Statement:
    if not (inner := parts(node)):
        return lambda _: Exit(RETURN)
    value = compiler.expression(inner[0])
    if not compiler.returns_reference:
        return lambda frame: Exit(RETURN, value(frame))
    place = locate(compiler, inner[0])

    def run(frame: Frame) -> Exit:
        if (shared := place(frame)) is None or (held := shared.read()) is MISSING:
            return Exit(RETURN, value(frame))
        frame.vm.returned_references.append(shared)
        return Exit(RETURN, held)

    return run


@statement("exit_statement")
def _exit(compiler: Compiler, node: Node) -> Statement:
    at = compiler.span(node)
    return lambda frame: frame.vm.throw(None, at)


@statement("break_statement", "continue_statement")
def _jump(compiler: Compiler, node: Node) -> Statement:
    written = "".join(compiler.text(part) for part in parts(node)).strip("() ")
    levels = int(written) if written.isdigit() else 1
    if not 0 < levels <= len(compiler.loops):
        return nothing
    way_out = Exit(compiler.loops[-levels][node.type == "continue_statement"])
    return lambda _: way_out


def _first_that_holds(
    frame: Frame, tests: list[tuple[Expression, Statement]], otherwise: Statement, first: int = 0
) -> Exit | None:
    for index in range(first, len(tests)):
        test, body = tests[index]
        condition = test(frame)
        if frame.vm.paths.decide(condition) is not False:
            return branch(frame, condition, body, lambda frame: _first_that_holds(frame, tests, otherwise, index + 1))  # noqa: B023
    return otherwise(frame)


@statement("if_statement")
def _if(compiler: Compiler, node: Node) -> Statement:
    tests: list[tuple[Expression, Statement]] = []
    otherwise: Statement = nothing
    for clause in (node, *node.children_by_field_name("alternative")):
        body = compiler.body(field(clause, "body"))
        if (condition := clause.child_by_field_name("condition")) is None:
            otherwise = body
        else:
            tests.append((compiler.expression(condition), body))
    return lambda frame: _first_that_holds(frame, tests, otherwise)


@statement("switch_statement")
def _switch(compiler: Compiler, node: Node) -> Statement:
    subject, end = compiler.expression(field(node, "condition")), object()
    inner = compiler.within((*compiler.loops, (end, end)))
    cases = [case for case in parts(field(node, "body")) if case.type in ("case_statement", "default_statement")]
    bodies = [parts(case)[case.type == "case_statement" :] for case in cases]

    def falling_from(first: int) -> Statement:
        return inner.block(lambda: [step for body in bodies[first:] for step in body])

    labels = [
        (compiler.expression(field(case, "value")), falling_from(index))
        for index, case in enumerate(cases)
        if case.type == "case_statement"
    ]
    default = next((falling_from(i) for i, case in enumerate(cases) if case.type == "default_statement"), nothing)

    def select(frame: Frame) -> Exit | None:
        value = subject(frame)

        def equals(label: Expression) -> Expression:
            return lambda frame: apply("==", value, label(frame), frame, compiler.span(node))

        return _first_that_holds(frame, [(equals(label), body) for label, body in labels], default)

    def run(frame: Frame) -> Exit | None:
        way_out = frame.vm.paths.converge(frame, select, end)
        return None if way_out is None or way_out.target is end else way_out

    return run


@statement("declare_statement")
def _declare(compiler: Compiler, node: Node) -> Statement:
    return compiler.block(lambda: [part for part in parts(node) if part.type != "declare_directive"])


@statement("function_definition")
def _function(compiler: Compiler, node: Node) -> Statement:
    function = Function(compiler, node)
    return lambda frame: frame.vm.symbols.define(function)


@statement("class_declaration", "interface_declaration", "trait_declaration", "enum_declaration")
def _class(compiler: Compiler, node: Node) -> Statement:
    body = ClassBody(compiler, node)

    def run(frame: Frame) -> None:
        frame.vm.classes.declare(body)

    return run
