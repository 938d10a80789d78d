"""The commit that is checked out, and how what an audit saw differs from it."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress

from auditor.errors import AuditError
from auditor.source.backend import Refused
from auditor.source.git import is_within, path_below, repository_root
from auditor.source.git_backends import Revision
from auditor.source.history import History
from auditor.source.stand_ins import announced_cause
from auditor.source.tree import Tree, Unreadable


def against_head(tree: Tree, paths: Iterable[str]) -> tuple[str, list[str], list[str]] | None:
    """HEAD's id, what is edited or gone since, and those of `paths` that it lacks. None where git can say nothing.

    `git status` would run the repository's filters, so the files that were read are compared with git's objects.
    """
    with suppress(AuditError, Refused):
        if (top := repository_root(tree.root)) is not None and (commit := History(top).find("HEAD")) is not None:
            committed = Tree(tree.root, backend=Revision(top, commit))
            if committed.names(""):
                present = {path: committed.is_file(path) for path in sorted(paths)}
                edited = {path for path in present if present[path] and _is_edited(tree, committed, path)}
                added = [path for path in present if not present[path]]
                return commit, sorted({*edited, *_deleted(tree, committed)}), added
    return None


def _is_edited(tree: Tree, committed: Tree, path: str) -> bool:
    """A checkout may change line ends, and put the real file where git has a pointer or its encrypted form."""
    try:
        return tree.read(path).replace(b"\r\n", b"\n") != committed.read(path).replace(b"\r\n", b"\n")
    except Unreadable as error:
        held = (answer for answer in committed.recorder.answers.values() if isinstance(answer, bytes))
        return error.cause not in map(announced_cause, held)


def _deleted(tree: Tree, committed: Tree) -> Iterator[str]:
    """What the audit would have come across."""
    for (question, folder, *names), answer in list(tree.recorder.answers.items()):
        if question in ("kind", "listing") and is_within(folder, tree.root) and not isinstance(answer, Refused):
            if question == "listing":
                names = [name for name in committed.recorder.listing(folder) if name not in answer]
            elif answer is not None or committed.recorder.kind(folder, *names) is None:
                continue
            yield from (path_below(tree.root, os.path.join(folder, name)) for name in names)
