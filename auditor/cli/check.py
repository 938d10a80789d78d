"""`laraudit check`."""

import sys
from typing import TYPE_CHECKING, Any

import click

from auditor.cli.console import CLEAN, COULD_NOT_AUDIT, FINDINGS, print_bytes, tell
from auditor.cli.options import app_options, judging_options
from auditor.cli.outputs import choose_outputs, deliver, output_options, tell_if_incomplete
from auditor.report.formats import CHECK_FORMATS, WITH_CALLERS, check_needs, render_check
from auditor.report.terminal import Terminal

if TYPE_CHECKING:
    from auditor.audit.fixing import Fixed
    from auditor.audit.run import Audit
    from auditor.findings.result import Result


@click.command()
@app_options
@output_options(CHECK_FORMATS)
@judging_options
@click.option(
    "--rule",
    "rules",
    metavar="NAME",
    multiple=True,
    callback=lambda _context, _option, given: tuple(name for each in given for name in each.split(",")),
    help="Run only this rule or family of rules. Repeat it, or use commas.",
)
@click.option("--strict", is_flag=True, help="Exit 2 on any blind spot.")
@click.option("--write-baseline", metavar="FILE", help="Accept today's findings, in FILE.")
@click.option("--fix", is_flag=True, help="Edit the files where a fault has one right answer.")
@click.option("--diff", is_flag=True, help="Print what --fix would change, and change nothing.")
def check(
    formats: tuple[str, ...],
    files: tuple[str, ...],
    write_baseline: str | None,
    fix: bool,
    diff: bool,
    **asked: Any,
) -> None:
    """Report faults in rate limits, proxy trust and other configuration.

    PATH is an app, a folder in one, or a repository with apps in subfolders. It defaults to the working folder.
    """
    from auditor.audit.presenting import present
    from auditor.audit.request import Request
    from auditor.audit.run import Audit
    from auditor.cli.overwriting import refuse_overwrites
    from auditor.findings.causes import folded

    outputs = choose_outputs(formats, files, CHECK_FORMATS)
    if diff and (fix or write_baseline):
        raise click.UsageError("--diff changes nothing, so it cannot go with --fix or --write-baseline")
    if asked["rules"] and write_baseline is not None:
        raise click.UsageError("--write-baseline cannot go with --rule, since the file would lack the other rules")
    if diff:
        outputs = [output for output in outputs if output.file is not None]

    callers = any(output.format in WITH_CALLERS for output in outputs)
    audit = Audit(Request(callers=callers, **asked))
    tree = audit.tree
    result = audit.check(tree)
    refuse_overwrites(audit, (output.file for output in outputs), write_baseline)
    if fix or diff:
        fixed = _fix(audit, result, write=fix)
        # Until the edits are staged, the commit still has the faults.
        if fix and fixed and not (audit.request.committed_only and write_baseline is None):
            result, tree = fixed.result, fixed.after
    if write_baseline is not None and not result.incomplete:
        result = audit.write_baseline(result, write_baseline)
        tell(f"accepted {_findings(result.baselined)} in {write_baseline}")
    else:
        result = audit.without_baselined(result)

    result = folded(result)
    result = present(result, tree, [check_needs(result, output.format) for output in outputs])
    deliver(outputs, lambda name, terminal: render_check(result, name, terminal))
    if outputs and all(output.file for output in outputs):
        written = ", ".join(str(output.file) for output in outputs)
        tell(f"{_findings(len(result.findings))}, {len(result.blocking)} blocking; wrote {written}")
    tell_if_incomplete(result)
    if write_baseline is not None and result.incomplete:
        tell(f"{write_baseline} was not written")
    sys.exit(COULD_NOT_AUDIT if result.incomplete else FINDINGS if result.blocking else CLEAN)


def _fix(audit: "Audit", result: "Result", write: bool) -> "Fixed | None":
    from auditor.audit.fixing import fix
    from auditor.audit.run import is_broken

    if is_broken(result):
        tell("nothing is fixed while start-up code cannot be read")
        return None
    fixed = fix(audit, result)
    if write:
        fixed.write(staged=audit.request.committed_only)
    else:
        diff = fixed.diff()
        _print_diff(diff.text)
        for path in diff.starred:
            tell(f"{path}: the diff has stars for a secret, so it will not apply; --fix makes the same edits")
    where = f" in {', '.join(sorted(fixed.files))}" if fixed.files else ""
    tell(f"{'fixed' if write else 'would fix'} {_findings(fixed.count)}{where}")
    if write and fixed.files and audit.request.committed_only:
        tell("the fixes are in the working copy only; stage them with `git add`")
    if fixed.refused:
        tell(f"left {_findings(fixed.refused)} alone, where a second audit did not bear the fix out")
    return fixed


def _print_diff(diff: bytes) -> None:
    """A pipe gets the exact bytes, for `git apply`; a terminal gets them as safe text."""
    if diff and sys.stdout.isatty():
        terminal = Terminal.of(sys.stdout)
        lines = (line.decode("utf-8", "surrogateescape").expandtabs(4) for line in diff.splitlines())
        colours = {"+": ["green"], "-": ["red"], "@": ["cyan"]}
        diff = terminal.encode([terminal.paint(terminal.show(line), *colours.get(line[:1], ())) for line in lines])
    print_bytes(diff)


def _findings(count: int) -> str:
    from auditor.wording import plural

    return plural(count, "finding")
