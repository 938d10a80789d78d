"""Destructors. We count no references, so we know when one runs only for an object that a statement makes and drops."""

from __future__ import annotations

from typing import TYPE_CHECKING

from auditor.php.evaluation.functions import Method
from auditor.php.evaluation.paths import Frame
from auditor.php.syntax import descendants
from auditor.php.values import Array, Missing, Value, options
from auditor.php.values.objects import Object
from auditor.source.span import Span

if TYPE_CHECKING:
    from auditor.php.evaluation.machine import Machine

_CALLS = ("member_call_expression", "scoped_call_expression")


class Destructors:
    def __init__(self, vm: Machine) -> None:
        self._vm = vm
        self.watched: list[tuple[Object, Span, int]] = []  # each with its place, and the journal's length then

    def watch(self, instance: Object, at: Span) -> None:
        if self._vm.host.starting_up and isinstance(instance.cls.method("__destruct"), Method):
            self.watched.append((instance, at, self._vm.paths.mark()))

    def drop(self, result: Value, frame: Frame, first: int) -> None:
        """`result` is the unused one of a statement that made the objects from `first` on."""
        for index, (instance, at, mark) in enumerate(self.watched[first:], first):
            if instance is result:
                written = [owner.properties.get(name) for (owner, name), _ in self._vm.paths.journal[mark:]]
                if not any(_holds(value, instance) for value in (*written, *map(frame.lookup, frame.variables))):
                    del self.watched[index]
                    self._vm.send(instance, "__destruct", at)

    def report_since(self, first: int) -> None:
        """A destructor that calls no method can declare nothing."""
        for instance, at, _ in self.watched[first:]:
            method = instance.cls.method("__destruct")
            if isinstance(method, Method) and any(any(descendants(method.function.node, kind)) for kind in _CALLS):
                self._vm.report(at, f"We cannot tell when the destructor of this {instance.cls.short_name} runs.")
        del self.watched[first:]


def _holds(value: Value | Missing, instance: Object) -> bool:
    if isinstance(value, Missing):
        return False
    return any(one is instance or (isinstance(one, Array) and instance in one.values()) for one in options(value))
