"""Loops. One whose length is unknown runs its body once, on a path that may not be taken."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cached_property

from tree_sitter import Node

from auditor.php.evaluation.escapes import doubt_properties
from auditor.php.evaluation.generators import Generator, LoopLeft
from auditor.php.evaluation.iteration import (
    after_any_rounds,
    assigned_places,
    doubt_places,
    forget_counters,
    within_budget,
)
from auditor.php.evaluation.paths import GONE, Exit, Frame, Guard, Reference
from auditor.php.limits import MAX_LOOP_ROUNDS, OutOfSteps
from auditor.php.syntax import descendants, field, parts
from auditor.php.syntax.compiler import Compiler, Expression, Statement, statement
from auditor.php.syntax.literals import constant
from auditor.php.syntax.references import ElementReference, kept_reference, locate
from auditor.php.syntax.statements import branch, nothing
from auditor.php.syntax.variables import target
from auditor.php.values import MISSING, Array, Key, OneOf, Unknown, Value, derived
from auditor.php.values.convert import truth
from auditor.php.values.objects import Object, Thrown

_MAX_OPEN_EXITS = 32

# Before each round it prepares the frame and yields true, or something unknown if that round may not happen.
Rounds = Callable[[Frame], Iterator[Value]]


class _Loop:
    def __init__(self, compiler: Compiler, node: Node) -> None:
        self._end, self._next_round = object(), object()
        inner = compiler.within((*compiler.loops, (self._end, self._next_round)))
        bodies = node.children_by_field_name("body")
        self._body = (
            inner.body(bodies[0]) if len(bodies) == 1 else inner.block(lambda: [b for b in bodies if b.is_named])
        )
        self._at = compiler.error_span(node)
        self._is_foreach = node.type == "foreach_statement"
        self._compiler, self._repeated = compiler, parts(node)[2:] if self._is_foreach else parts(node)

    @cached_property
    def _assigned(self) -> list[tuple[str, str]]:
        """The places that a round may leave changed for the next."""
        return assigned_places(self._compiler, self._repeated)

    def run(self, frame: Frame, repeat: Statement, prepare: Callable[[Unknown], Value]) -> Exit | None:
        """`prepare` sets up a round of which nothing is known, and tells whether the loop would go on."""

        def any_round(why: Unknown) -> Exit | None:
            parked, endless = len(frame.parked), truth(prepare(why))
            way_out = self.unknown_rounds(frame, why)
            if endless and len(frame.parked) == parked:
                frame.vm.report(self._at, "This code loops more than we can follow, with no end that we can find.")
            return way_out

        def bounded(frame: Frame) -> Exit | None:
            return within_budget(frame, self._at, repeat, any_round)

        way_out = frame.vm.paths.converge(frame, bounded, self._end)
        return None if way_out is None or way_out.target is self._end else way_out

    def repeat(self, frame: Frame, rounds: Iterator[Value]) -> Exit | None:
        parked, budget = len(frame.parked), frame.vm.budget
        last_steps = budget.left // 16  # to stop between two rounds where that can be done
        for count, sure in enumerate(rounds):
            if sure is not True:
                return self.unknown_rounds(frame, sure)
            too_many_exits = not self._is_foreach and len(frame.parked) > parked + _MAX_OPEN_EXITS
            if count >= MAX_LOOP_ROUNDS or budget.left < last_steps or too_many_exits:
                raise OutOfSteps
            if (way_out := self.one_round(frame)) is not None:
                return way_out
        return None

    def follow(self, frame: Frame, generator: Generator, enter: Callable[[Frame, Value, Value], None]) -> Exit | None:
        """Each round runs inside the `yield` that feeds it."""
        paths, parked = frame.vm.paths, len(frame.parked)
        left: list[LoopLeft] = []

        def visit(key: Value, value: Value, doubt: Unknown | None) -> None:
            def run(frame: Frame) -> Exit | None:
                enter(frame, key, value)
                return self.one_round(frame)

            try:
                how: Exit | Thrown | None = run(frame) if doubt is None else branch(frame, derived(doubt), run, nothing)
            except Thrown as thrown:
                how = thrown
            if how is not None:
                left.append(LoopLeft(how))
                raise left[0]

        try:
            generator.each(visit)
        except LoopLeft as leaving:
            if leaving not in left:
                raise
        if len(frame.parked) > parked:
            paths.guards = (*paths.guards, Guard(frame.parked[-1].why))
        if not left:
            return None
        if isinstance(how := left[0].how, Thrown):
            raise how
        return how

    def one_round(self, frame: Frame) -> Exit | None:
        frame.vm.spend(1)
        way_out = frame.vm.paths.converge(frame, self._body, self._next_round)
        return None if way_out is None or way_out.target is self._next_round else way_out

    def unknown_rounds(self, frame: Frame, why: Value) -> Exit | None:
        doubt_places(frame, self._assigned, derived(why))
        before, mark = frame.snapshot(), len(frame.vm.paths.journal)
        way_out = branch(frame, why, self.one_round, nothing)
        forget_counters(frame.vm.paths, mark)
        for name, new in frame.variables.items():
            if not isinstance(new, Reference) and not isinstance(old := before.get(name), Reference):
                frame.variables[name] = after_any_rounds(old, new)
        return way_out


def _loop(compiler: Compiler, node: Node, rounds: Rounds, condition: Expression) -> Statement:
    loop = _Loop(compiler, node)
    return lambda frame: loop.run(frame, lambda _: loop.repeat(frame, rounds(frame)), lambda _: condition(frame))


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

    return _loop(compiler, node, rounds, condition)


@statement("for_statement")
def _for(compiler: Compiler, node: Node) -> Statement:
    start, condition, update = (
        compiler.expression(part) if (part := node.child_by_field_name(name)) else constant(True)
        for name in ("initialize", "condition", "update")
    )

    def rounds(frame: Frame) -> Iterator[Value]:
        start(frame)
        return _while(condition, frame, update)

    return _loop(compiler, node, rounds, condition)


def _live(array: Reference, items: Array) -> Iterator[tuple[Key, Value]]:
    """A loop by reference sees the entries that its rounds add and remove."""
    seen: set[Key] = set()
    while keys := [key for key in items.entries if key not in seen]:
        seen.update(keys)
        for key in keys:
            if key in items.entries:
                yield key, items.entries[key]
                items = now if isinstance(now := array.read(), Array) else items


def _with_shared(items: Array, holder: Value | Reference) -> Iterator[tuple[Key, Value]]:
    """An element to which a reference is still held may change while the loop runs."""
    references = holder.parts or () if isinstance(holder, Reference) else ()
    shared = {part.key: part for part in references if isinstance(part, ElementReference) and not part.properties}
    for key, value in items.entries.items():
        now = shared[key].read() if key in shared else MISSING
        yield key, value if now is MISSING else now


@statement("foreach_statement")
def _foreach(compiler: Compiler, node: Node) -> Statement:
    source, slot = parts(node)[:2]
    *key_node, value_node = parts(slot) if slot.type == "pair" else [slot]
    subject, at = compiler.expression(source), compiler.span(source)
    set_key, set_value = (target(compiler, key_node[0]) if key_node else None), target(compiler, value_node)
    alias = compiler.variable(value_node) if value_node.type == "by_ref" else None
    if value_node.type == "list_literal" and any(descendants(value_node, "by_ref")):
        subject = kept_reference(compiler, source)
    place = locate(compiler, source) if alias else lambda _: None
    variable = compiler.variable(source) if source.type == "variable_name" else ""
    loop = _Loop(compiler, node)

    def enter(frame: Frame, key: Value, value: Value, array: Reference | None = None) -> None:
        if alias and array:
            frame.variables[alias] = ElementReference(frame.vm, array, key, at)
        elif alias:
            frame.variables[alias] = value
        else:
            set_value(frame, value)
        if set_key:
            set_key(frame, key)

    def rounds(frame: Frame, items: Value, array: Reference | None) -> Iterator[Value]:
        rest = items.rest if isinstance(items, Array) else items if isinstance(items, Unknown) else None
        if isinstance(items, Array):
            shared = frame.variables.get(variable)
            entries = _live(array, items) if array else _with_shared(items, shared)
            for key, value in entries:
                enter(frame, derived(rest) if items.shifted and isinstance(key, int) else key, value, array)
                yield True
        if rest is not None:
            enter(frame, Unknown(rest.reason, rest.at), rest.member("", at), array)
            yield derived(rest)

    def over(items: Value) -> Statement:
        def run(frame: Frame) -> Exit | None:
            array = place(frame)
            if array is not None and isinstance(array.read(), Object):
                array = None

            def prepare(why: Unknown) -> Value:
                enter(frame, why, why, array)
                return why

            def repeat(frame: Frame) -> Exit | None:
                if isinstance(items, Generator):
                    return loop.follow(frame, items, enter)
                return loop.repeat(frame, rounds(frame, items, array))

            way_out = loop.run(frame, repeat, prepare)
            if alias and source.type != "variable_name":  # a reference does not notice when a property is replaced
                frame.variables[alias] = frame.vm.variable(frame, alias, at)
            return way_out

        return run

    def run(frame: Frame) -> Exit | None:
        items = subject(frame)
        if alias and isinstance(items, Object) and items.unmodelled:
            doubt_properties(items, Unknown("is changed in a loop over its object", at))
        items = items if isinstance(items, Generator) else frame.vm.iterable(items, at)
        if not isinstance(items, OneOf):
            return over(items)(frame)
        return None if frame.vm.paths.fork(frame, [(Guard(items), over(option)) for option in items.inputs]) else GONE

    return run
