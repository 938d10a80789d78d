"""One call, as the function that receives it sees it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from auditor.php.values import Array, Unknown, Value
from auditor.source.span import Span

if TYPE_CHECKING:
    from auditor.php.evaluation.classes import PhpClass
    from auditor.php.evaluation.machine import Machine
    from auditor.php.evaluation.paths import Frame
    from auditor.php.syntax.calls import Arguments


class Call:
    __slots__ = ("args", "at", "cls", "frame", "name", "named", "rest", "site", "vm", "written")

    def __init__(
        self,
        vm: Machine,
        name: str,
        at: Span,
        args: list[Value],
        named: dict[str, Value] | None = None,
        frame: Frame | None = None,
    ) -> None:
        self.vm = vm
        self.name = name
        self.at = at
        self.args = args
        self.named = named
        self.frame = frame  # the caller's, unless Python makes the call
        self.cls: PhpClass | None = None  # what `static` means, for a modelled method
        self.site: Arguments | None = None  # the arguments as they are written, if PHP code makes the call
        self.rest: Unknown | None = None  # the last argument, if it stands for any number of them
        self.written: dict[int, Value] | None = None

    def arg(self, index: int, name: str, default: Value = None) -> Value:
        if index < len(self.args):
            return self.args[index]
        return self.named.get(name, default) if self.named else default

    def first_argument(self) -> Value:
        """Whatever it is named."""
        return next(iter(self.all_arguments()), None)

    def all_arguments(self) -> list[Value]:
        return [*self.args, *self.named.values()] if self.named else self.args

    def for_magic(self) -> Call:
        """As __call() and __callStatic() receive it."""
        given = Array.of(self.args)
        given.entries.update((self.named or {}).items())
        return self.with_arguments(self.name, given)

    def with_arguments(self, *args: Value) -> Call:
        return Call(self.vm, self.name, self.at, list(args), None, self.frame)

    def write_back(self, index: int, value: Value) -> None:
        """Give a new value to an argument that is passed by reference."""
        self.written = {**(self.written or {}), index: value}

    def unknown(self, owner: str = "") -> Unknown:
        return Unknown(f"comes from {owner}{'::' if owner else ''}{self.name}()", self.at)

    def unfollowed(self, owner: str = "", *, foreign: bool = False) -> Value:
        """The result of code that we do not have. The host hears of it, because the arguments get away."""
        return self.vm.unfollowed(self, self.unknown(owner), foreign=foreign)
