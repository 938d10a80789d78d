"""`laraudit explain`."""

import sys

import click

from auditor.audit.rulebook import all_manuals
from auditor.cli.console import print_bytes
from auditor.errors import AuditError, suggest
from auditor.report.formats.explain import index, page
from auditor.report.terminal import Terminal


@click.command()
@click.argument("rule", required=False)
def explain(rule: str | None) -> None:
    """Show a rule's manual page, or list the rules."""
    manuals, terminal = all_manuals(), Terminal.of(sys.stdout)
    if rule is None:
        print_bytes(index(manuals, terminal))
    elif (manual := manuals.get(rule.lower().replace("_", "-"))) is not None:
        print_bytes(page(manual, terminal))
    else:
        raise AuditError(f"there is no rule {rule!r}; {suggest(rule, manuals, '`laraudit explain` lists the rules')}")
