"""Listeners that may count failed logins. The guard's events are not sent, so we go by the names they use."""

from __future__ import annotations

from functools import cached_property

from auditor.laravel.runtime.context import Context
from auditor.laravel.runtime.vocabulary import Vocabulary
from auditor.php.syntax.source_file import SourceFile
from auditor.source.paths import is_php, join
from auditor.source.span import Span

_FOLDERS = ("app/Listeners", "app/Listeners/Auth", "app/Providers")
_EVENTS = Vocabulary("failed attempting")
_NAMES_CLASS = ("named_type", "qualified_name", "class_constant_access_expression")
_COUNTS = Vocabulary("hit increment incr toomanyattempts")


class Listeners:
    def __init__(self, laravel: Context) -> None:
        self._laravel = laravel

    @cached_property
    def counting(self) -> list[Span]:
        """Where a file that names the event of a login counts something."""
        vm = self._laravel.vm
        tree, found = vm.files.tree, list[Span]()
        for folder in (join(self._laravel.folder, folder) for folder in _FOLDERS):
            for path in (join(folder, name) for name in tree.names(folder) if is_php(name)):
                file = vm.files.open(path, vm.at) if tree.is_file(path) else None
                if file is None or (vm.files.codebase.shortcuts and _lacks_letters(file)):
                    continue
                for body in file.classes.values():
                    events = _EVENTS.uses(file.source, body.node)
                    if any(token.parent and token.parent.type in _NAMES_CLASS for token in events):
                        found += map(body.compiler.span, _COUNTS.uses(file.source, body.node))
        return found


def _lacks_letters(file: SourceFile) -> bool:
    return not (file.mentions(_EVENTS.letters) and file.mentions(_COUNTS.letters))
