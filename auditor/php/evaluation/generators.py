"""Generators. The body runs when something asks for its values, and hands each to the asker as it is yielded."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from auditor.php.evaluation.call import Call
from auditor.php.evaluation.paths import Consumer, Exit
from auditor.php.values import MISSING, Array, Missing, Unknown, Value, either
from auditor.php.values.convert import to_key
from auditor.php.values.objects import Object, Thrown
from auditor.source.span import Span

if TYPE_CHECKING:
    from auditor.php.evaluation.machine import Machine

# Takes a key, a value, and why they may not be yielded at all, if there is doubt.
Visit = Callable[[Value, Value, Unknown | None], None]


class LoopLeft(Exception):
    """The body of a loop has left it, so the generator that feeds the loop is never resumed."""

    def __init__(self, how: Exit | Thrown) -> None:
        self.how = how


class Generator(Object):
    NAME = "Generator"
    INTERFACES = ("Iterator", "Traversable")

    def __init__(self, vm: Machine, body: Callable[[Consumer], Value]) -> None:
        super().__init__(vm)
        self._body = body

    def each(self, visit: Visit) -> Value:
        """Run the body, and give what it returns."""
        paths, count = self.vm.paths, 0
        guards = len(paths.guards)
        doubted: Unknown | None = None

        def consume(key: Value | Missing, value: Value, passed_on: bool) -> None:
            nonlocal count, doubted
            if key is MISSING:
                key, count = count if doubted is None else Unknown(doubted.reason, doubted.at), count + 1
            elif type(key) is int and not passed_on:
                count = max(count, key + 1)
            doubt = paths.guards[-1].condition if len(paths.guards) > guards else None
            doubted = doubted if doubt is None else doubt
            visit(key, value, doubt)

        self.set("started", True)
        self.set("result", result := self._body(consume))
        return result

    def elements(self, at: Span) -> Value:
        """A key that comes twice leaves doubt, since some callers keep both values and some the last."""
        array = Array({})

        def collect(key: Value, value: Value, doubt: Unknown | None) -> None:
            if doubt is not None:
                array.rest = Unknown(doubt.reason, doubt.at, (value, array.rest))
            elif isinstance(index := to_key(key), Unknown):
                array.append(value)
            elif index in array.entries:
                array.rest = Unknown("comes from a generator that repeats a key", at, (value, array.rest))
                array.put(index, either((array.entries[index], value), array.rest))
            else:
                array.put(index, value)
            self.vm.check_size(array)

        self.each(collect)
        return array

    def php_get_return(self, call: Call) -> Value:
        return self.get("result")

    def missing_method(self, call: Call) -> Value:
        """Stepping by hand runs some of the body, and we cannot tell how much."""
        self.may_run(call.unknown("Generator"))
        return call.unfollowed("Generator")

    def may_run(self, why: Unknown) -> None:
        if self.get("started") is None:
            self.vm.paths.maybe(why, lambda: self.elements(why.at))
            self.set("result", why)
