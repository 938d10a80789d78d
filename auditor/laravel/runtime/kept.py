"""What code hands over now, to be used later."""

from __future__ import annotations

from collections.abc import Callable

from auditor.php.evaluation.machine import Machine
from auditor.php.values import Unknown, Value
from auditor.source.span import Span


class Kept:
    """A callback, a listener or a tagged name. If it was given on a path that may not be taken, it may not be there."""

    __slots__ = ("_guard", "_paths", "at", "used", "value")

    def __init__(self, vm: Machine, value: Value, at: Span) -> None:
        self.value = value
        self.at = at
        self.used = False
        self._paths = vm.paths
        self._guard = vm.paths.guard

    @property
    def doubt(self) -> Unknown | None:
        """Why it may not be there, seen from the current path."""
        return self._paths.doubt(self._guard)

    def use(self, action: Callable[[], Value], otherwise: Value = None) -> Value:
        """`otherwise` is the result where it is not there."""
        self.used = True
        if (doubt := self.doubt) is None:
            return action()
        return self._paths.among(doubt, (True, False), lambda there: action() if there else otherwise)
