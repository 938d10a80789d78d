"""Loops. One whose length is unknown runs its body once, on a path that may not be taken."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator

from tree_sitter import Node

from auditor.php.evaluation.paths import GONE, Exit, Frame, Guard
from auditor.php.limits import MAX_LOOP_ROUNDS, BoundReached
from auditor.php.syntax import field, parts
from auditor.php.syntax.compiler import Compiler, Expression, Statement, statement
from auditor.php.syntax.literals import constant
from auditor.php.syntax.references import ElementReference, locate
from auditor.php.syntax.statements import branch, nothing
from auditor.php.syntax.variables import target
from auditor.php.values import Array, OneOf, Unknown, Value, derived, same

# Before each round it prepares the frame and yields true, or something unknown if that round may not happen.
Rounds = Callable[[Frame], Iterator[Value]]


def _loop(compiler: Compiler, node: Node, rounds: Rounds) -> Statement:
    end, next_round = object(), object()
    inner = compiler.within((*compiler.loops, (end, next_round)))
    bodies = node.children_by_field_name("body")
    body = inner.body(bodies[0]) if len(bodies) == 1 else inner.block(lambda: [b for b in bodies if b.is_named])

    update = node.child_by_field_name("update")
    counters = re.findall(r"\$(\w+)", compiler.text(update)) if update else []

    def one_round(frame: Frame) -> Exit | None:
        frame.vm.spend(1)
        way_out = frame.vm.paths.converge(frame, body, next_round)
        return None if way_out is None or way_out.target is next_round else way_out

    def unknown_rounds(frame: Frame, why: Value) -> Exit | None:
        for name in counters:  # this one round stands for all of them
            if isinstance(frame.variables.get(name), int):
                frame.variables[name] = derived(why)
        before = frame.snapshot()
        way_out = branch(frame, why, one_round, nothing)
        for name, old in before.items():
            new = frame.variables.get(name)
            if isinstance(new, OneOf) and isinstance(old, int | float | str) and not same(old, new):
                frame.variables[name] = derived(new)
        return way_out

    def repeat(frame: Frame) -> Exit | None:
        parked = len(frame.parked)
        for count, sure in enumerate(rounds(frame)):
            if sure is not True:
                return unknown_rounds(frame, sure)
            if count >= MAX_LOOP_ROUNDS:
                raise BoundReached(f"loops more than {MAX_LOOP_ROUNDS:,} times")
            if (way_out := one_round(frame)) is not None:
                return way_out
            if node.type != "foreach_statement" and len(frame.parked) > parked + 32:
                return GONE
        return None

    def run(frame: Frame) -> Exit | None:
        way_out = frame.vm.paths.converge(frame, repeat, end)
        return None if way_out is None or way_out.target is end else way_out

    return run


def _while(condition: Expression, frame: Frame, after_round: Expression) -> Iterator[Value]:
    while (known := frame.vm.paths.decide(value := condition(frame))) is not False:
        yield known or value
        after_round(frame)


@statement("while_statement", "do_statement")
def _conditional_loop(compiler: Compiler, node: Node) -> Statement:
    condition = compiler.expression(field(node, "condition"))

    def rounds(frame: Frame) -> Iterator[Value]:
        if node.type == "do_statement":
            yield True
        yield from _while(condition, frame, nothing)

    return _loop(compiler, node, rounds)


@statement("for_statement")
def _for(compiler: Compiler, node: Node) -> Statement:
    start, condition, update = (
        compiler.expression(part) if (part := node.child_by_field_name(name)) else constant(True)
        for name in ("initialize", "condition", "update")
    )

    def rounds(frame: Frame) -> Iterator[Value]:
        start(frame)
        return _while(condition, frame, update)

    return _loop(compiler, node, rounds)


@statement("foreach_statement")
def _foreach(compiler: Compiler, node: Node) -> Statement:
    source, slot = parts(node)[:2]
    *key_node, value_node = parts(slot) if slot.type == "pair" else [slot]
    subject, at = compiler.expression(source), compiler.span(source)
    set_key, set_value = (target(compiler, key_node[0]) if key_node else None), target(compiler, value_node)
    alias = compiler.text(value_node).lstrip("& $") if value_node.type == "by_ref" else None
    place = locate(compiler, source) if alias else lambda _: None
    current: list[Value] = []

    def rounds(frame: Frame) -> Iterator[Value]:
        items, array = current.pop(), place(frame)
        rest = items.rest if isinstance(items, Array) else items if isinstance(items, Unknown) else None
        entries: Iterable[tuple[Value, Value]] = items.entries.items() if isinstance(items, Array) else ()
        if rest is not None:
            entries = [*entries, (Unknown(rest.reason, rest.at), rest.member("", at))]
        for key, value in entries:
            if alias and array:
                frame.variables[alias] = ElementReference(frame.vm, array, key, at)
            else:
                set_value(frame, value)
            if set_key:
                set_key(frame, key)
            yield derived(rest) if isinstance(key, Unknown) else True

    loop = _loop(compiler, node, rounds)

    def over(items: Value) -> Statement:
        def run(frame: Frame) -> Exit | None:
            current.append(items)
            way_out = loop(frame)
            if alias:  # the array may be replaced later, which the reference would not notice
                frame.variables[alias] = frame.vm.variable(frame, alias, at)
            return way_out

        return run

    def run(frame: Frame) -> Exit | None:
        items = frame.vm.iterable(subject(frame), at)
        if not isinstance(items, OneOf):
            return over(items)(frame)
        return None if frame.vm.paths.fork(frame, [(Guard(items), over(option)) for option in items.inputs]) else GONE

    return run
