"""The audited tree as PHP sees it: paths, includes and the files of classes."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar, TypeVarTuple

from auditor.php.evaluation.autoload import Autoload
from auditor.php.evaluation.budget import Ceiling
from auditor.php.evaluation.call import Call
from auditor.php.evaluation.paths import RETURN, Frame, Guard
from auditor.php.limits import MAX_CALL_DEPTH, MAX_STEPS, BoundReached, OutOfSteps
from auditor.php.syntax.declarations import ClassBody
from auditor.php.syntax.source_file import SourceFile
from auditor.php.values import OneOf, Unknown, Value
from auditor.php.values.convert import to_text
from auditor.source.paths import join
from auditor.source.span import Span
from auditor.source.tree import Tree, Unreadable

if TYPE_CHECKING:
    from auditor.php.evaluation.machine import Machine

ROOT = "/srv/audited"  # where PHP believes the tree to be, so that no real path can get into a value
_STEPS_PER_FILE = 100
_BYTES_PER_STEP = 16

_Given = TypeVarTuple("_Given")
_Result = TypeVar("_Result")


def _steps_for(file: SourceFile) -> int:
    return _STEPS_PER_FILE + min(len(file.source) // _BYTES_PER_STEP, MAX_STEPS)


class Codebase:
    """What all boots of one app share."""

    shortcuts = True  # a test turns this off to check that no filter on bytes changes a result

    def __init__(self, tree: Tree, autoload: Autoload) -> None:
        self.tree = tree
        self.autoload = autoload
        self.ceiling = Ceiling()
        self._worked_out: dict[object, Any] = {}

    def once(self, work: Callable[[*_Given], _Result], *given: *_Given) -> _Result:
        """`work(*given)`, kept for all boots. It may depend on files and on syntax, and on nothing of a boot."""
        if (key := (work, given)) not in self._worked_out:
            self._worked_out[key] = work(*given)
        result: _Result = self._worked_out[key]
        return result

    def file(self, path: str) -> SourceFile:
        return self.tree.parsed(path, SourceFile)


class Files:
    def __init__(self, vm: Machine, codebase: Codebase) -> None:
        self._vm = vm
        self.codebase = codebase
        self.tree = codebase.tree
        self.running: list[SourceFile] = []
        self._included: dict[str, Guard | None] = {}  # each with the path on which it last was
        # Each file that is loaded on every path and is not there: what loads it, its path, and whether it is required.
        self.absent: list[tuple[tuple[Span, str], bool]] = []
        self._opened: set[str] = set()
        self._short_tags_work: bool | None = None  # settled by the entry file

    def absolute(self, path: str) -> str:
        return f"{ROOT}/{path}" if path else ROOT

    def tree_path(self, absolute: str) -> str | None:
        """None for a path that is relative or lies outside the tree."""
        inside = (join("", absolute) + "/").partition(ROOT[1:] + "/")
        return inside[2].rstrip("/") if absolute.startswith("/") and inside[1] and not inside[0] else None

    def open(self, path: str, at: Span) -> SourceFile | None:
        try:
            file = self.codebase.file(path)
        except Unreadable as error:
            self._vm.lose(at, f"{error.path} cannot be read: {error.cause}.")
            return None
        if path not in self._opened:
            self._opened.add(path)
            self._vm.budget.earn(_steps_for(file))
        return file

    def was_included(self, path: str) -> bool:
        return path in self._included

    def of_class(self, name: str) -> SourceFile | None:
        path = self.codebase.autoload.locate(name, shortcuts=self.codebase.shortcuts)
        return None if path is None else self.open(path, self._vm.at)

    def class_body(self, file: SourceFile, name: str) -> ClassBody | None:
        with self._parsing(file):
            body = file.classes.get(name.lower())
            if body is None:
                lost = f"The class {name} cannot be read from this file."
                self._vm.lose(file.error or Span(file.path, 0, 0), lost)
            return body
        return None

    def load(self, file: SourceFile) -> None:
        """What autoloading does besides declaring the class that was asked for."""
        if file.path not in self._included and (file.has_code or len(file.classes) > 1):
            at = self._vm.at
            self.run(file, Frame(self._vm, {}))
            self._vm.at = at

    @contextmanager
    def _parsing(self, file: SourceFile) -> Iterator[None]:
        try:
            yield
            if file.defect is not None:
                self._vm.lose(file.error or Span(file.path, 0, 0), f"This file {file.defect}.")
            elif file.error is not None:
                self._vm.syntax_error(file.error, needed=False)
        except BoundReached as bound:
            self._vm.lose(Span(file.path, 0, 0), f"This file {bound}.")

    def include(self, path: Value, at: Span, frame: Frame, *, once: bool = False, required: bool = True) -> Value:
        vm, text = self._vm, to_text(path)
        if isinstance(text, OneOf):
            return vm.paths.among(text, text.inputs, lambda one: self.include(one, at, frame, once=once))
        if isinstance(text, Unknown):
            return vm.host.missing_include(text, at)
        folder = at.file.rpartition("/")[0]
        found = self.tree_path(text if text.startswith("/") else f"{self.absolute(folder)}/{text}")
        if found is None:
            return vm.host.missing_include(Unknown("lies outside the audited folder", at), at)
        if self._is_composers(found) and vm.packages.of(found) is None:
            unread = Unknown("leads into a part of vendor/ that we do not read", at)
            return unread if found.endswith("/autoload.php") else vm.host.missing_include(unread, at)
        if once and found in self._included:
            if (doubt := vm.paths.doubt(self._included[found])) is not None:
                self._included[found] = vm.paths.guard
                again: Callable[[Frame], Value] = partial(self.include, path, at, required=required)
                vm.paths.fork(frame, [(Guard(doubt), again), (Guard(doubt), lambda _: None)])
            return True
        if not self.tree.is_file(found):
            absent = Unknown(f"is {found}, which is not there", at)
            if text.startswith("/") and not vm.paths.guards:
                self.absent.append(((at, found), required))
            return vm.host.missing_include(absent, at) if required else False
        if (file := self.open(found, at)) is None:
            return Unknown("comes from a file that cannot be read", at)
        return self.run(vm.symbols.without_helpers(file), frame)

    def _is_composers(self, path: str) -> bool:
        """Any other folder that is named `vendor` is the app's own, if the file is there."""
        steps = path.split("/")
        parents = [steps[:index] for index, step in enumerate(steps[:-1]) if step == "vendor"]
        if any(self.tree.is_file("/".join([*parent, "composer.json"])) for parent in parents):
            return True
        return steps[-2:] == ["vendor", "autoload.php"] and not self.tree.is_file(path)

    def evaluate(self, call: Call) -> Value:
        """eval()"""
        vm, code, frame = self._vm, to_text(call.arg(0, "code")), call.frame or Frame(self._vm, {})
        if isinstance(code, str):
            vm.spend(len(code))
            return self.run(SourceFile(call.at.file, b"<?php " + code.encode(errors="replace"), call.at), frame)
        frame.forget_variables(call.unknown())
        if vm.host.starting_up:
            vm.report(
                call.at, f"We cannot read the code that eval() runs: it {code.reason}.", fatal=frame.function is None
            )
        return call.unfollowed()

    def run(self, file: SourceFile, caller: Frame) -> Value:
        """Run a file's top level with the caller's variables, and give what it returns."""
        if self.running.count(file) > 1 or len(self.running) > MAX_CALL_DEPTH:
            raise BoundReached("includes a file that is already running")
        vm = self._vm
        if vm.packages.any and vm.packages.of(file.path) != vm.packages.running:
            return vm.packages.cross(file.path, vm.at, partial(self.run, file, caller))
        if not self.declare(file):
            return Unknown("comes from a file that cannot be read", Span(file.path, 0, 0))
        self._check_short_tag(file)
        vm.spend(1)
        frame = Frame(vm, caller.variables, caller.this, caller.cls, caller.static)
        guards = vm.paths.guards
        self.running.append(file)
        try:
            with vm.budget.apart(MAX_STEPS + _steps_for(file)):
                way_out = vm.paths.converge(frame, file.run, RETURN)
        except OutOfSteps as bound:
            vm.lose_rest(bound)
            return Unknown("comes from a file that takes more steps than we allow", vm.at)
        finally:
            self.running.pop()
            vm.paths.guards, caller.variables = guards, frame.variables
        return way_out.value if way_out else 1

    def _check_short_tag(self, file: SourceFile) -> None:
        """An app whose entry file opens with `<?` would not start unless the server allows that."""
        vm, tag = self._vm, file.short_tag
        if self._short_tags_work is None and not vm.symbols.loading_helpers:
            self._short_tags_work = tag is not None and not file.source[: tag.start].strip()
        if tag is not None and not self._short_tags_work and vm.host.starting_up:
            vm.report(tag, "PHP runs this code only if short_open_tag is on. We assume that it is.")

    def declare(self, file: SourceFile) -> bool:
        """Make a file's classes and functions known, as including it does. False if it is not PHP that we can read."""
        if file.path not in self._included or self._vm.paths.doubt(self._included[file.path]) is not None:
            self._included[file.path] = self._vm.paths.guard
        with self._parsing(file):
            if self._vm.host.starting_up and file.defect is None and file.hidden_code is not None:
                self._vm.lose(Span(file.path, 0, 0), f"This file {file.hidden_code}.")
            elif file.error != Span(file.path, 0, 0):
                self._hoist(file)
                return True
        return False

    def _hoist(self, file: SourceFile) -> None:
        for function in file.functions:
            if function.node in file.top_level:
                self._vm.symbols.define(function)
        for body in file.classes.values():
            if body.node in file.top_level:
                self._vm.classes.declare(body)
