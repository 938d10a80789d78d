"""What writing generated files would do to an app. All of it is settled before the first write."""

from collections.abc import Mapping
from enum import Enum

from auditor.errors import AuditError
from auditor.source.tree import Tree


class Change(Enum):
    CREATE = "create"
    REPLACE = "replace"
    KEEP = "keep"  # it already has this content


def plan(tree: Tree, files: Mapping[str, bytes], *, force: bool) -> dict[str, Change]:
    changes = {path: _change(tree, path, content) for path, content in files.items()}
    if not force and (taken := [path for path, change in changes.items() if change is Change.REPLACE]):
        raise AuditError(f"{', '.join(taken)}: already there with other content; nothing was written (see --force)")
    return changes


def _change(tree: Tree, path: str, content: bytes) -> Change:
    if tree.real_path(path) is None:
        raise AuditError(f"{path}: leads out of the project's folder; nothing was written")
    if not (tree.is_file(path) or tree.is_dir(path)):
        return Change.CREATE
    # Git may have checked an earlier run's file out with CRLF.
    same = tree.read(path).replace(b"\r\n", b"\n") == content
    return Change.KEEP if same else Change.REPLACE
