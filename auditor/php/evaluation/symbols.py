"""Functions and constants by name. Composer's helper files are opened only for what is asked of them."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from auditor.php import library
from auditor.php.evaluation.call import Call
from auditor.php.evaluation.functions import Function
from auditor.php.syntax.source_file import SourceFile
from auditor.php.values import MISSING, Unknown, Value
from auditor.source.span import Span

if TYPE_CHECKING:
    from auditor.php.evaluation.machine import Machine

Callee = Callable[[Call], Value]


class Symbols:
    def __init__(self, vm: Machine) -> None:
        self._vm = vm
        self._functions: dict[str, Callee] = {}
        self._resolved: dict[tuple[str, ...], Callee] = {}
        self.constants: dict[str, Value] = {}
        self.helper_files: list[SourceFile] = []  # loaded at start-up, as far as PHP is concerned
        self.collecting_helpers = False
        self._opened: set[SourceFile] = set()

    def define(self, function: Function) -> None:
        self._functions.setdefault(function.compiler.names.declared(function.name).lower(), function.invoke)

    def function(self, candidates: tuple[str, ...]) -> Callee:
        """The first of these lower-case full names that exists."""
        if (callee := self._resolved.get(candidates)) is None:
            if (callee := self.find_function(candidates)) is None:
                return Call.unfollowed
            self._resolved[candidates] = callee
        return callee

    def find_function(self, candidates: tuple[str, ...]) -> Callee | None:
        plain = candidates[-1]
        return self._defined(candidates[:-1]) or (
            self._vm.host.function(plain) or library.function(plain) or self._from_app(candidates)
        )

    def _defined(self, candidates: tuple[str, ...]) -> Callee | None:
        return next((self._functions[name] for name in candidates if name in self._functions), None)

    def _from_app(self, candidates: tuple[str, ...]) -> Callee | None:
        short = candidates[-1].rpartition("\\")[2]
        for file in self.helper_files:  # grows as files that include others are opened
            if (callee := self._defined(candidates)) is not None:
                return callee
            if short in file.outline.function_names:
                quick = file.outline.function(short)
                for function in [quick] if quick else self._vm.files.functions(file):
                    self.define(function)
            elif not file.outline.function_names or b"\nrequire" in file.lowered or b"\ninclude" in file.lowered:
                self._open(file)
        return self._defined(candidates)

    def constant(self, candidates: tuple[str, ...], at: Span) -> Value:
        short = candidates[-1].rpartition("\\")[2]
        if (built_in := library.constant(candidates[-1])) is not MISSING:
            return built_in
        for file in self.helper_files:
            if not any(name in self.constants for name in candidates) and (
                short.encode() in file.source or not file.outline.function_names
            ):
                self._open(file)
        found = (self.constants[name] for name in candidates if name in self.constants)
        return next(found, Unknown(f"is the constant {short}, which we did not find", at))

    def _open(self, file: SourceFile) -> None:
        """Run a helper file's top level, noting the files that it includes for later."""
        if file not in self._opened:
            self._opened.add(file)
            before, self.collecting_helpers = self.collecting_helpers, True
            try:
                self._vm.files.run(file, self._vm.globals)
            finally:
                self.collecting_helpers = before
