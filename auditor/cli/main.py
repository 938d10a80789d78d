"""The `laraudit` command: finds the subcommand, and turns every way of ending into an exit code."""

import gc
import importlib
import io
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import NoReturn

import click

from auditor.errors import AuditError, describe_crash

CLEAN, FINDINGS, COULD_NOT_AUDIT = 0, 1, 2
INTERRUPTED, PIPE_CLOSED = 130, 141  # what a shell reports for SIGINT and SIGPIPE

# Each is the click command of the same name in the module of the same name. Listing them imports none.
SUMMARIES = {
    "check": "Report faults in rate limits and proxy trust.",
    "routes": "List routes with their real limits and shared counters.",
    "explain": "Show a rule's manual page, or list the rules.",
    "probe": "Test the limits of a running app that you own.",
    "scaffold": "Generate code for an app.",
}


class LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(SUMMARIES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in SUMMARIES:
            return None
        command: click.Command = getattr(importlib.import_module(f"auditor.cli.{cmd_name}"), cmd_name)
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(SUMMARIES.items()))


@click.group("laraudit", cls=LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="laraudit", prog_name="laraudit", message="%(prog)s %(version)s")
def cli() -> None:
    """Audit the rate limits and proxy trust of a Laravel app, without running it.

    Exits 0 when nothing blocks, 1 on findings, and 2 when it could not audit.
    """


def main() -> NoReturn:
    # A run is short and keeps nearly all that it builds, so frequent collection and interpreter teardown only cost.
    gc.set_threshold(200_000, 20, 20)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    os._exit(run(sys.argv[1:]))


def run(arguments: Sequence[str]) -> int:
    """Run one command line and flush what it printed. Never raises."""
    try:
        code = _invoke(arguments)
        if sys.stdout is not None:
            sys.stdout.flush()
    except (KeyboardInterrupt, click.Abort):
        return INTERRUPTED
    except BrokenPipeError:
        return PIPE_CLOSED
    except AuditError as error:
        return _fail(str(error))
    except OSError as error:
        return _fail(f"{error.filename or 'output'}: {error.strerror or error}")
    except MemoryError:
        return _fail("out of memory")
    except Exception as error:
        return _fail(describe_crash(error))
    return code


def _invoke(arguments: Sequence[str]) -> int:
    try:
        with cli.make_context("laraudit", list(arguments)) as context:
            cli.invoke(context)
    except click.exceptions.Exit as end:
        return end.exit_code
    except SystemExit as end:
        return int(end.code or CLEAN)
    except click.ClickException as error:
        error.show()
        return COULD_NOT_AUDIT
    return CLEAN


def _fail(message: str) -> int:
    with suppress(OSError):
        tell(f"error: {message}")
    return COULD_NOT_AUDIT


def tell(message: str) -> None:
    """One line on stderr. File names come from the audited tree, so control characters are spelt out."""
    from auditor.report.terminal import visible

    click.echo(f"laraudit: {visible(message)}", err=True)


def print_bytes(report: bytes) -> None:
    click.echo(report, nl=False)
