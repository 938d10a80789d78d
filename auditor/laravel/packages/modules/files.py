"""The files that a module loader finds by their paths."""

from __future__ import annotations

from functools import partial

from auditor.laravel.framework.routing.router import Router
from auditor.laravel.project.composer import matching
from auditor.laravel.project.sources import php_files
from auditor.laravel.runtime.context import Context
from auditor.laravel.runtime.entries import cause
from auditor.php.evaluation.paths import Frame
from auditor.php.values import Array, Value
from auditor.source.span import Span


def found_in(laravel: Context, folders: Value, at: Span, *, nested: bool = False) -> list[str]:
    """The absolute paths of the PHP files in the folders that a path with wildcards stands for, in order."""
    files = laravel.vm.files
    if (why := cause(folders)) is not None:
        laravel.blind(at, f"The files of some modules are not known: their folder {why.reason}.")
    if not isinstance(folders, str) or (pattern := files.tree_path(folders)) is None:
        return []
    if nested:
        paths = [path for folder in matching(files.tree, "", pattern) for path in php_files(files.tree, folder)]
    else:
        paths = list(filter(files.tree.is_file, matching(files.tree, "", f"{pattern}/*.php")))
    return list(map(files.absolute, sorted(paths)))


def include(laravel: Context, path: str, at: Span) -> None:
    vm = laravel.vm
    laravel.run(partial(vm.files.include, path, at, Frame(vm, {})), at)


def load_routes(laravel: Context, path: Value, attributes: dict[str, Value], at: Span) -> None:
    """Load a route file in a group."""
    laravel.run(partial(laravel.vm.send, laravel.shared(Router), "group", at, Array.named(attributes), path), at)
