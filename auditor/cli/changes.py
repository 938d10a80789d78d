"""`laraudit changes`."""

import sys
from typing import Any

import click

from auditor.cli.console import CLEAN, COULD_NOT_AUDIT, FINDINGS, tell
from auditor.cli.options import app_options, judging_options
from auditor.cli.outputs import choose_outputs, deliver, output_options, tell_if_incomplete
from auditor.report.changes import FORMATS, render_review, review_needs


@click.command()
@click.option("--since", metavar="REV", help="The earlier side.  [default: HEAD]")
@click.option("--to", metavar="REV", help="The later side.  [default: the working copy]")
@click.option("--staged", is_flag=True, help="Take the index as the later side.")
@click.option("--merge-base", is_flag=True, help="Start where the later side's branch left --since.")
@app_options
@output_options(FORMATS)
@judging_options
def changes(
    since: str | None,
    to: str | None,
    staged: bool,
    merge_base: bool,
    formats: tuple[str, ...],
    files: tuple[str, ...],
    **asked: Any,
) -> None:
    """Show what a change does to routes, checks, limits and settings.

    Exits 1 if it weakens any of them, or brings a finding that blocks.
    """
    from msgspec.structs import replace

    from auditor.audit.presenting import present
    from auditor.audit.request import Request
    from auditor.changes.run import Between, review
    from auditor.cli.overwriting import refuse_overwrites

    outputs = choose_outputs(formats, files, FORMATS)
    request = Request(**asked)
    between = Between(since, to, staged or request.committed_only, merge_base)
    if between.staged and to is not None:
        raise click.UsageError("--to and --staged both name the later side; give one of them")
    if "" in (since, to):
        raise click.UsageError(f"{'--to' if to == '' else '--since'} names no revision")
    found, side = review(request, between)
    if side.audit is not None:
        refuse_overwrites(side.audit, (output.file for output in outputs))
    needs = [review_needs(found, output.format) for output in outputs]
    found = replace(found, result=present(found.result, side.tree, needs))
    deliver(outputs, lambda name, terminal: render_review(found, name, terminal))
    if all(output.file for output in outputs):
        from auditor.report.changes.sentences import verdict

        tell(f"{verdict(found)} Wrote {', '.join(str(output.file) for output in outputs)}.")
    tell_if_incomplete(found.result)
    sys.exit(COULD_NOT_AUDIT if found.result.incomplete else FINDINGS if found.blocks else CLEAN)
