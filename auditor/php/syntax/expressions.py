"""Operators, conditions, casts and includes."""

from __future__ import annotations

from collections.abc import Callable

from tree_sitter import Node

from auditor.php.evaluation.generators import Generator
from auditor.php.evaluation.paths import Frame
from auditor.php.syntax import field, parts
from auditor.php.syntax.compiler import Compiler, Expression, expression
from auditor.php.syntax.literals import constant, joined
from auditor.php.syntax.members import class_reference
from auditor.php.syntax.variables import optional
from auditor.php.values import MISSING, Array, Unknown, Value, derived, each_option, either, options
from auditor.php.values.conditions import AnyOf, Both, null_test
from auditor.php.values.convert import is_null, negate, to_array, to_bool, to_float, to_int, to_text, truth
from auditor.php.values.objects import Object
from auditor.php.values.operators import BINARY
from auditor.source.span import Span


def conditional(frame: Frame, condition: Value, then: Expression, otherwise: Expression) -> Value:
    paths = frame.vm.paths
    known = paths.decide(condition)
    if known is None:
        return either(*paths.choose(frame, condition, then, otherwise))
    return then(frame) if known else otherwise(frame)


def coalesce(frame: Frame, value: Value, fallback: Expression) -> Value:
    """`value ?? fallback`"""
    null = is_null(value)
    if null is not None:
        return fallback(frame) if null else value
    return _first_or(frame, value, [option for option in options(value) if option is not None], fallback)


def _first_or(frame: Frame, value: Value, kept: list[Value], fallback: Expression) -> Value:
    why = derived(value)
    return conditional(frame, why, constant(either(kept, why)), fallback)


def apply(symbol: str, left: Value, right: Value, frame: Frame, at: Span) -> Value:
    if symbol == ".":
        return joined(frame, (left, right), at)
    if symbol == "|>":
        return frame.vm.call(right, at, left)
    is_open = isinstance(left, Unknown) or isinstance(right, Unknown)
    if is_open and symbol in ("==", "===", "!=", "!==", "<>") and frame.vm.host.compared(left, right, at):
        return symbol[0] != "="
    if symbol in ("===", "!==") and (left is None or right is None):
        null = null_test(right if left is None else left)
        return null if symbol == "===" else negate(null)
    if isinstance(left, Array) and isinstance(right, Array):
        frame.vm.spend(len(left.entries) + len(right.entries) >> 3)
    try:
        return BINARY[symbol](left, right)
    except (ArithmeticError, ValueError):
        frame.vm.paths.abandoned += 1  # PHP throws
        return Unknown("is arithmetic that has no result", at)


@expression("parenthesized_expression", "error_suppression_expression")
def _inner(compiler: Compiler, node: Node) -> Expression:
    return compiler.expression(parts(node)[0])


@expression("print_intrinsic")
def _print(compiler: Compiler, node: Node) -> Expression:
    printed = _inner(compiler, node)
    return lambda frame: (printed(frame), 1)[1]


@expression("sequence_expression")
def _sequence(compiler: Compiler, node: Node) -> Expression:
    steps = [compiler.expression(part) for part in parts(node)]
    return lambda frame: [step(frame) for step in steps][-1]


@expression("binary_expression")
def _binary(compiler: Compiler, node: Node) -> Expression:
    symbol, at = compiler.text(field(node, "operator")).lower(), compiler.span(node)
    if symbol == ".":
        return _concatenation(compiler, node)
    if symbol == "instanceof":
        return _instance_of(compiler, node)
    if symbol == "??":
        first, fallback = optional(compiler, field(node, "left")), _fallback(compiler, node)
        return lambda frame: coalesce(frame, first(frame), fallback)
    left, right = (compiler.expression(field(node, side)) for side in ("left", "right"))
    if symbol in ("&&", "and", "||", "or"):
        return _logical(left, right, settles=symbol in ("||", "or"))
    return lambda frame: apply(symbol, left(frame), right(frame), frame, at)


def _fallback(compiler: Compiler, node: Node) -> Expression:
    """The right side of `??` or `?:`, which is as secret as what it stands in for."""
    first, *_, last = parts(node)
    return compiler.named(compiler.name_of(first), last, whole=False)


def _logical(left: Expression, right: Expression, *, settles: bool) -> Expression:
    """`settles` is the truth of the left side that makes the right one needless."""

    def evaluate(frame: Frame) -> Value:
        first, paths = left(frame), frame.vm.paths
        known = paths.decide(first)
        if known is not None:
            return settles if known is settles else to_bool(right(frame))
        arms = (constant(settles), right) if settles else (right, constant(settles))
        results, _ = paths.choose(frame, first, *arms)
        open_results = [result for result in results if truth(result) is not settles]
        return (AnyOf if settles else Both)(first, *open_results) if open_results else settles

    return evaluate


def _concatenation(compiler: Compiler, node: Node) -> Expression:
    at, operands = compiler.span(node), []
    while node.type == "binary_expression" and field(node, "operator").type == ".":
        operands.append(compiler.expression(field(node, "right")))
        node = field(node, "left")
    operands = [compiler.expression(node), *reversed(operands)]
    return lambda frame: joined(frame, [operand(frame) for operand in operands], at)


def _instance_of(compiler: Compiler, node: Node) -> Expression:
    subject, at = compiler.expression(field(node, "left")), compiler.span(node)
    reference = class_reference(compiler, field(node, "right"))

    def evaluate(frame: Frame) -> Value:
        value, cls = subject(frame), reference(frame)
        return cls if isinstance(cls, Unknown) else frame.vm.instance_of(value, cls.name, at)

    return evaluate


@expression("unary_op_expression")
def _unary(compiler: Compiler, node: Node) -> Expression:
    symbol, operand = node.children[0].type, compiler.expression(parts(node)[0])
    if symbol == "!":
        return lambda frame: negate(operand(frame))
    function, other = {"-": (BINARY["*"], -1), "+": (BINARY["*"], 1), "~": (BINARY["^"], -1)}[symbol]
    return lambda frame: function(operand(frame), other)


@expression("conditional_expression")
def _ternary(compiler: Compiler, node: Node) -> Expression:
    condition = compiler.expression(field(node, "condition"))
    if (body := node.child_by_field_name("body")) is not None:
        then, alternative = compiler.expression(body), compiler.expression(field(node, "alternative"))
        return lambda frame: conditional(frame, condition(frame), then, alternative)
    otherwise = _fallback(compiler, node)

    def shorthand(frame: Frame) -> Value:
        value = condition(frame)
        known = frame.vm.paths.decide(value)
        if known is not None:
            return value if known else otherwise(frame)
        return _first_or(frame, value, [option for option in options(value) if truth(option) is not False], otherwise)

    return shorthand


@expression("match_expression")
def _match(compiler: Compiler, node: Node) -> Expression:
    subject, at = compiler.expression(field(node, "condition")), compiler.span(node)
    arms: list[tuple[Expression, Expression]] = []
    defaults: list[Expression] = [lambda frame: frame.vm.fail("UnhandledMatchError", at)]
    for arm in parts(field(node, "body")):
        result = compiler.expression(field(arm, "return_expression"))
        if (tests := arm.child_by_field_name("conditional_expressions")) is None:
            defaults.append(result)
        else:
            arms += [(compiler.expression(test), result) for test in parts(tests)]

    def from_arm(frame: Frame, value: Value, first: int) -> Value:
        for index in range(first, len(arms)):
            test, result = arms[index]
            matches = apply("===", value, test(frame), frame, at)
            if matches is not False:
                return conditional(frame, matches, result, lambda frame: from_arm(frame, value, index + 1))  # noqa: B023
        return defaults[-1](frame)

    return lambda frame: from_arm(frame, subject(frame), 0)


def _to_array(value: Value) -> Value:
    if isinstance(value, Object) and value.unmodelled and value.cls.name != "stdClass":
        return Unknown(f"is a {value.cls.short_name} that is cast to an array", value.vm.at)
    return to_array(value)


_CASTS: dict[str, Callable[[Value], Value]] = {
    "array": _to_array,
    "binary": to_text,
    "bool": to_bool,
    "boolean": to_bool,
    "double": to_float,
    "float": to_float,
    "int": to_int,
    "integer": to_int,
    "real": to_float,
    "string": to_text,
    "unset": lambda _: None,
}


@expression("cast_expression")
def _cast(compiler: Compiler, node: Node) -> Expression:
    operand = compiler.expression(field(node, "value"))
    if (cast := _CASTS.get(compiler.text(field(node, "type")).lower())) is not None:
        return lambda frame: each_option(operand(frame), cast)

    def to_object(frame: Frame) -> Value:
        value = operand(frame)
        if isinstance(value, Object | Unknown):
            return value
        if not isinstance(value, Array):
            value = Array({} if value is None else {"scalar": value})
        if value.rest is not None:
            return derived(value)
        plain = Object(frame.vm)
        plain.properties = {str(key): item for key, item in value.entries.items()}
        return plain

    return to_object


@expression("clone_expression")
def _clone(compiler: Compiler, node: Node) -> Expression:
    operand, at = compiler.expression(parts(node)[0]), compiler.span(node)

    def copy(value: Value) -> Value:
        if not isinstance(value, Object):
            return value
        twin = value.clone()
        if twin.cls.method("__clone") is not None:
            twin.vm.send(twin, "__clone", at)
        return twin

    return lambda frame: each_option(operand(frame), copy)


@expression("throw_expression")
def _throw(compiler: Compiler, node: Node) -> Expression:
    operand, at = compiler.expression(parts(node)[0]), compiler.span(node)
    return lambda frame: frame.vm.throw(operand(frame), at)


@expression("yield_expression")
def _yield(compiler: Compiler, node: Node) -> Expression:
    inner, at = parts(node), compiler.span(node)
    single = not inner or inner[0].type == "array_element_initializer"
    operands = [compiler.expression(part) for part in (parts(inner[0]) if inner and single else inner)]

    def evaluate(frame: Frame) -> Value:
        *key, value = [operand(frame) for operand in operands] or [None]
        if (consume := frame.consume) is None:
            return None
        if single:
            consume(key[0] if key else MISSING, value, False)
            return None
        if isinstance(value, Generator):
            return value.each(lambda key, item, _: consume(key, item, True))
        items = frame.vm.iterable(value, at)
        if not isinstance(items, Array):
            items = Array({}, items if isinstance(items, Unknown) else None)
        for index, item in items.entries.items():
            consume(index, item, True)
        if (rest := items.rest) is not None:
            frame.vm.paths.maybe(rest, lambda: consume(rest, rest.member("", at), True))
        return None

    return evaluate


@expression("include_expression", "include_once_expression", "require_expression", "require_once_expression")
def _include(compiler: Compiler, node: Node) -> Expression:
    path, at = compiler.expression(parts(node)[0]), compiler.span(node)
    once, required = "once" in node.type, node.type.startswith("require")
    return lambda frame: frame.vm.files.include(path(frame), at, frame, once=once, required=required)
