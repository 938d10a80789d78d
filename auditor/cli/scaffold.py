"""`laraudit scaffold`."""

import os
import sys
from typing import TYPE_CHECKING

import click

from auditor.cli.console import print_bytes
from auditor.errors import AuditError
from auditor.report.terminal import Terminal

if TYPE_CHECKING:
    from auditor.scaffold.target import Target


@click.group()
def scaffold() -> None:
    """Generate code for an app. The code is yours to change, and does not depend on laraudit."""


@scaffold.command()
@click.argument("path", default=".")
@click.option("--dry-run", is_flag=True, help="Say what would be written, and write nothing.")
@click.option("--force", is_flag=True, help="Replace files that are already there.")
def backpressure(path: str, dry_run: bool, force: bool) -> None:
    """Write a Redis sliding-window limiter that tightens while a downstream service is slow.

    It only adds files to the app at PATH, and prints the lines that register them.
    """
    from auditor.scaffold.backpressure import generate, steps
    from auditor.scaffold.plan import Change, plan
    from auditor.source.writing import refuse_escape, write_file

    target = _target(path)
    files, next_steps = generate(target), steps(target)
    changes = plan(target.tree, files, force=force)
    for file in changes:
        refuse_escape(os.path.join(target.tree.root, file), target.tree.root)
    lines = [f"In {target.tree.root}:"]
    for file, change in changes.items():
        if change is not Change.KEEP and not dry_run:
            write_file(os.path.join(target.tree.root, file), files[file])
        lines.append(f"  {change.value:<8}{file}")
    lines += ["", *next_steps]
    if dry_run:
        lines += ["", "This was a dry run: nothing was written."]
    terminal = Terminal.of(sys.stdout)
    print_bytes(terminal.encode([terminal.show(line) for line in lines]))


def _target(path: str) -> "Target":
    from auditor.audit.locate import locate
    from auditor.laravel.boot.boots import Boots
    from auditor.laravel.project.project import Project
    from auditor.model.environment import DEFAULTS, Environment
    from auditor.scaffold.target import Target

    located = locate(path)
    if len(located.apps) > 1:
        raise AuditError(f"{path}: holds several apps ({', '.join(located.apps)}); give the path of one")
    tree, root = located.tree, located.apps[0]
    project = Project(tree, root)
    layout = Boots(project).of(Environment(DEFAULTS)).layout
    return Target(tree, root, project.release, layout, project.composer.psr4, project.composer.has)
