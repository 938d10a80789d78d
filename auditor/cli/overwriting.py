"""Keeping a report or a baseline from landing on a file that the user needs."""

import os
from collections.abc import Iterable

from auditor.audit.request import Request
from auditor.errors import AuditError
from auditor.source.tree import Tree


def refuse_overwrites(tree: Tree, request: Request, reports: Iterable[str | None], baseline: str | None = None) -> None:
    """Call this after the audit, which shows what it reads, and before anything is written."""
    for file in filter(None, reports):
        _refuse(file, tree, (request.env_file, request.settings_file, request.baseline, baseline))
    if baseline is not None:
        _refuse(baseline, tree, (request.env_file, request.settings_file))


def _refuse(file: str, tree: Tree, named: Iterable[str | None]) -> None:
    target = os.path.realpath(file)
    if os.path.exists(target) and not os.path.isfile(target):
        return  # a device or a pipe loses nothing
    read = (os.path.join(tree.root, path) for path in tree.files_read())
    if target in map(os.path.realpath, (*filter(None, named), *read)):
        raise AuditError(f"{file}: this run uses that file for something else, so it was not overwritten")
    # The audited repository made such a link, and so would choose which file is lost.
    if tree.real_path(os.path.dirname(os.path.abspath(file))) is not None and tree.real_path(target) is None:
        raise AuditError(f"{file}: is a link that leaves the audited folder, so it was not written")
