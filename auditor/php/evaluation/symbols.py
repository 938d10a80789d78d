"""Functions and constants by name."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from auditor.php import library
from auditor.php.evaluation.call import Call
from auditor.php.evaluation.functions import Function
from auditor.php.evaluation.paths import Frame, Guard
from auditor.php.syntax.source_file import SourceFile
from auditor.php.values import MISSING, Unknown, Value
from auditor.source.span import Span

if TYPE_CHECKING:
    from auditor.php.evaluation.machine import Machine

Callee = Callable[[Call], Value]
_ABSENCE_TESTS = ("defined()", "_exists()")


def _decode(call: Call) -> Value:
    call.vm.lose(Span(call.at.file, 0, 0), "This file is encoded.")
    return call.unknown()


# The functions that bring in more code. The last three are those of SourceGuardian, ionCube and phpBolt.
_LOADERS: dict[str, Callee] = {
    "eval": lambda call: call.vm.files.evaluate(call),
    "spl_autoload_register": lambda call: call.vm.classes.add_autoloader(call),
    "sg_load": _decode,
    "_il_exec": _decode,
    "bolt_decrypt": _decode,
}


class Symbols:
    def __init__(self, vm: Machine) -> None:
        self._vm = vm
        self._functions: dict[str, Callee] = {}
        self._doubtful: dict[str, Span] = {}  # each function that was declared on a path that may not be taken
        self._guards: dict[str, tuple[Guard, ...]] = {}  # under which each function or constant was declared
        self._resolved: dict[tuple[str, ...], Callee] = {}
        self.constants: dict[str, Value] = {}
        self.helper_files: list[SourceFile] = []  # Composer's `files`, which run before the next unit of code
        self.loading_helpers = False

    def define(self, function: Function) -> None:
        name, paths = function.compiler.names.declared(function.name).lower(), self._vm.paths
        if name not in self._functions:
            self._functions[name] = function.invoke
            if paths.guards:
                self._doubtful[name] = function.at
                self.note_guards(name)
        elif paths.guards and self._doubtful.get(name, function.at) != function.at:
            rivals, why = (self._functions[name], function.invoke), paths.guards[-1].condition
            self._functions[name] = lambda call: paths.among(why, (0, 1), lambda second: rivals[second == 1](call))
            self._resolved.clear()

    def note_guards(self, name: str) -> None:
        """To declare something only if it is absent leaves no doubt that it is there."""
        guards = self._vm.paths.guards
        self._guards[name] = tuple(each for each in guards if not each.condition.reason.endswith(_ABSENCE_TESTS))

    def surely_declared(self, name: str) -> bool | Unknown:
        """Whether the path that declared a function or a constant is taken whenever the current one is."""
        doubts = (each.condition for each in self._guards.get(name, ()) if each not in self._vm.paths.guards)
        return next((Unknown(doubt.reason, doubt.at, nullable=False) for doubt in doubts), True)

    def function(self, candidates: tuple[str, ...]) -> Callee:
        """The first of these lower-case full names that exists."""
        if (callee := self._resolved.get(candidates)) is None:
            if (callee := self.find_function(candidates)) is None:
                return partial(Call.unfollowed, foreign=True)
            self._resolved[candidates] = callee
        is_skipped = self._vm.host.skips_functions and any(self._functions.get(name) is callee for name in candidates)
        return Call.unfollowed if is_skipped else callee

    def find_function(self, candidates: tuple[str, ...]) -> Callee | None:
        plain = candidates[-1]
        if callee := self._defined(candidates[:-1]) or self._vm.host.function(plain):
            return callee
        return _LOADERS.get(plain) or library.function(plain) or self._functions.get(plain)

    def _defined(self, candidates: tuple[str, ...]) -> Callee | None:
        return next((self._functions[name] for name in candidates if name in self._functions), None)

    def constant(self, candidates: tuple[str, ...], at: Span) -> Value:
        if (built_in := library.constant(candidates[-1])) is not MISSING:
            return built_in
        short = candidates[-1].rpartition("\\")[2]
        found = (self.constants[name] for name in candidates if name in self.constants)
        return next(found, Unknown(f"is the constant {short}, which we did not find", at))

    def load_helper_files(self) -> None:
        if not self.helper_files:
            return
        files, self.helper_files, self.loading_helpers = self.helper_files, [], True
        for file in files:
            self._vm.attempt(partial(self._load, file), Span(file.path, 0, 0))
        self.loading_helpers = False

    def _load(self, file: SourceFile) -> Value:
        return self._vm.files.run(self.without_helpers(file), Frame(self._vm, {}))

    def without_helpers(self, file: SourceFile) -> SourceFile:
        """Declares a helper file's functions without parsing them, and gives what is left to run."""
        if not self.loading_helpers or not self._vm.files.codebase.shortcuts or self._vm.paths.guards:
            return file
        if (rest := file.without_helpers) is None or file.outline.helpers is None:
            return file
        functions, names = file.outline.helpers[0], rest.sections[0][0].names

        def invoke(name: str, call: Call) -> Value:
            if (function := functions.get(name, names)) is not None:
                return function.invoke(call)
            self._vm.files.declare(file)  # reports the syntax error
            return next((each.invoke for each in file.functions if each.name.lower() == name), Call.unfollowed)(call)

        for name in functions.places:
            self._functions.setdefault(name, partial(invoke, name))
        return rest
