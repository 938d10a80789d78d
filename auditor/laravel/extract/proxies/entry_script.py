"""What public/index.php does to the request before Laravel sees it: an address that it overwrites, or proxy trust."""

from __future__ import annotations

from functools import partial

from tree_sitter import Node

from auditor.laravel.extract.runs import perform
from auditor.laravel.framework.http.proxy_log import ProxyLog
from auditor.laravel.runtime.context import Context
from auditor.laravel.runtime.visit import Visit
from auditor.model.effects import AddressOverwrite
from auditor.php.evaluation.paths import RETURN, Frame
from auditor.php.syntax import descendants, parts
from auditor.php.syntax.compiler import Compiler
from auditor.php.values import Value
from auditor.source.paths import join
from auditor.source.span import Span


class EntryScript:
    """The boot stands in for the script's use of bootstrap/app.php. The rest of it is run here."""

    def __init__(self, laravel: Context) -> None:
        self._laravel = laravel
        self._at = Span(join(laravel.folder, "public/index.php"), 0, 0)
        self._frame = Frame(laravel.vm, {})
        self.setting: Value = None
        visit = Visit()
        if laravel.vm.files.tree.is_file(self._at.file):
            perform(laravel, visit, self._run, self._at)
        self.overwrites = visit.all(AddressOverwrite)

    def _run(self) -> None:
        """Statement by statement, since a script may exit for want of something that a deployment has."""
        vm, log = self._laravel.vm, self._laravel.shared(ProxyLog)
        log.put(None)
        for compiler, statements in vm.files.codebase.file(self._at.file).sections:
            for node in statements:
                vm.attempt(partial(self._run_statement, compiler, node), self._at)
        self.setting = log.in_force

    def _run_statement(self, compiler: Compiler, node: Node) -> None:
        vm, frame = self._laravel.vm, self._frame
        for include in (*descendants(node, "require_expression"), *descendants(node, "include_expression")):
            path = compiler.expression(parts(include)[0])(frame)
            if isinstance(path, str) and join("", path).endswith("bootstrap/app.php"):
                return
        vm.paths.converge(frame, compiler.block(lambda: [node]), RETURN)


def overwrites_in_entry_script(laravel: Context) -> list[AddressOverwrite]:
    return laravel.shared(EntryScript).overwrites
