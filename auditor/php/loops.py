"""Loops. One whose length is unknown runs its body once, on a path that may not be taken."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from tree_sitter import Node

from auditor.php.compiler import Compiler, Expression, Statement, statement
from auditor.php.limits import MAX_LOOP_ROUNDS, BoundReached
from auditor.php.literals import constant
from auditor.php.paths import GONE, Exit, Frame, Guard
from auditor.php.statements import branch, nothing
from auditor.php.syntax import field, parts
from auditor.php.values import Array, OneOf, Unknown, Value, derived, same
from auditor.php.variables import target

# Before each round it prepares the frame and yields true, or something unknown if that round may not happen.
Rounds = Callable[[Frame], Iterator[Value]]


def _loop(compiler: Compiler, node: Node, rounds: Rounds) -> Statement:
    end, next_round = object(), object()
    inner = compiler.within((*compiler.loops, (end, next_round)))
    bodies = node.children_by_field_name("body")
    body = inner.body(bodies[0]) if len(bodies) == 1 else inner.block(lambda: [b for b in bodies if b.is_named])

    def one_round(frame: Frame) -> Exit | None:
        frame.vm.spend(1)
        way_out = frame.vm.paths.converge(frame, body, next_round)
        return None if way_out is None or way_out.target is next_round else way_out

    def unknown_rounds(frame: Frame, why: Value) -> Exit | None:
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
    by_reference = value_node.type == "by_ref"
    write_back, changed = (target(compiler, source), compiler.expression(value_node)) if by_reference else (None, None)
    current: list[Value] = []

    def visit(frame: Frame, key: Value, value: Value) -> None:
        set_value(frame, value)
        if set_key:
            set_key(frame, key)

    def rounds(frame: Frame) -> Iterator[Value]:
        items = current.pop()
        rest = items if isinstance(items, Unknown) else None
        if isinstance(items, Array):
            rest, updated = items.rest, items
            for key, value in items.entries.items():
                visit(frame, key, value)
                yield True
                if write_back and changed:
                    updated = updated.copy()
                    frame.vm.spend_on(updated)
                    updated.put(key, changed(frame))
                    write_back(frame, updated)
        if rest is not None:
            visit(frame, Unknown(rest.reason, rest.at), rest.member("", at))
            yield derived(rest)

    loop = _loop(compiler, node, rounds)

    def over(items: Value) -> Statement:
        def run(frame: Frame) -> Exit | None:
            current.append(frame.vm.iterable(items, at))
            return loop(frame)

        return run

    def run(frame: Frame) -> Exit | None:
        items = subject(frame)
        if not isinstance(items, OneOf):
            return over(items)(frame)
        return None if frame.vm.paths.fork(frame, [(Guard(items), over(option)) for option in items.inputs]) else GONE

    return run
