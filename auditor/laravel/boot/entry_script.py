"""What public/index.php does to the application before it hands over the request."""

from __future__ import annotations

from functools import partial

from tree_sitter import Node

from auditor.laravel.runtime.context import Context
from auditor.laravel.runtime.vocabulary import CALLS, Vocabulary
from auditor.php.evaluation.paths import RETURN
from auditor.php.syntax.compiler import Compiler
from auditor.php.values import Value
from auditor.source.paths import join

# The stock script has none of these, and then bootstrap/app.php is all that there is to run.
_SETS_UP = Vocabulary("""
    *bootstrapping *middleware* _env afterresolving app_env bind booted booting config instance loadenvironmentfrom
    putenv register resolving router singleton useenvironmentpath
""")
_BOOTSTRAP = Vocabulary("*bootstrap/app.php")
_SERVES = Vocabulary("handle handlerequest run")
# Statements with these are about the request, or about a site that is down.
_LEFT_OUT = Vocabulary("*maintenance.php remote_addr settrustedproxies")


def run_entry_script(laravel: Context) -> None:
    """Statement by statement, since a script may exit for want of something that a deployment has."""
    vm, path = laravel.vm, join(laravel.folder, "public/index.php")
    if not vm.files.tree.is_file(path):
        return
    file = vm.files.codebase.file(path)
    statements = [(compiler, node) for compiler, nodes in file.sections for node in nodes]
    if not any(_uses(_SETS_UP, compiler, node) for compiler, node in statements):
        return
    for compiler, node in statements:
        run, at = partial(_run, laravel, compiler, node), compiler.span(node)
        if any(_is_called(name) for name in _SERVES.uses(compiler.source, node)):
            if _uses(_SETS_UP, compiler, node):
                laravel.blind(at, "This sets the app up and serves the request in one statement, which we do not run.")
            return
        if _uses(_BOOTSTRAP, compiler, node):
            laravel.run(run, at, vital=True)
        elif not _uses(_LEFT_OUT, compiler, node):
            vm.attempt(run, at)


def _uses(words: Vocabulary, compiler: Compiler, node: Node) -> bool:
    return any(words.uses(compiler.source, node))


def _is_called(name: Node) -> bool:
    return name.parent is not None and name.parent.type in CALLS


def _run(laravel: Context, compiler: Compiler, node: Node) -> Value:
    laravel.vm.paths.converge(laravel.vm.globals, compiler.block(lambda: [node]), RETURN)
    return None
