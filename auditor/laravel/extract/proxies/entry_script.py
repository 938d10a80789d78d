"""An address that public/index.php overwrites before Laravel takes its copy of the request."""

from __future__ import annotations

from auditor.laravel.extract.runs import perform
from auditor.laravel.runtime.context import Context
from auditor.laravel.runtime.visit import Visit
from auditor.model.effects import AddressOverwrite
from auditor.php.evaluation.paths import Frame
from auditor.source.span import Span
from auditor.source.tree import join


def overwrites_in_entry_script(laravel: Context) -> list[AddressOverwrite]:
    """The boot stands in for this script, so only its statements about $_SERVER are run."""
    vm, at = laravel.vm, Span(join(laravel.folder, "public/index.php"), 0, 0)

    def run() -> None:
        file = vm.files.codebase.file(at.file)
        if b"REMOTE_ADDR" in file.source:
            for compiler, statements in file.sections:
                wanted = [node for node in statements if b"$_SERVER" in file.source[node.start_byte : node.end_byte]]
                compiler.block(wanted.copy)(Frame(vm, {}))

    return perform(laravel, Visit(), run, at).visit.all(AddressOverwrite) if vm.files.tree.is_file(at.file) else []
