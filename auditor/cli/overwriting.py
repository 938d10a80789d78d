"""Keeping a report or a baseline from landing on a file that the user needs."""

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING

from auditor.errors import AuditError

if TYPE_CHECKING:
    from auditor.audit.run import Audit


def refuse_overwrites(audit: "Audit", reports: Iterable[str | None], baseline: str | None = None) -> None:
    """Call this after the audit, which shows what it reads, and before anything is written."""
    baselines = (audit.request.baseline, baseline, *(each.baseline_location for each in audit.settings.values()))
    for file in filter(None, reports):
        refuse_overwrite(file, audit.tree.root, (*audit.inputs(), *baselines))
    if baseline is not None:
        refuse_overwrite(baseline, audit.tree.root, audit.inputs())


def refuse_overwrite(file: str, folder: str, used: Iterable[str | None]) -> None:
    from auditor.source.writing import refuse_escape

    refuse_escape(file, folder)
    target = os.path.realpath(file)
    if os.path.exists(target) and not os.path.isfile(target):
        return  # a device or a pipe loses nothing
    if target in map(os.path.realpath, filter(None, used)):
        raise AuditError(f"{file}: this run uses that file for something else, so it was not overwritten")
