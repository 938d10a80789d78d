"""The subcommands, each loaded only when it is run."""

import importlib
import os
from collections.abc import Sequence

import click

from auditor import __version__
from auditor.cli.console import CLEAN, COULD_NOT_AUDIT, INTERRUPTED

_COMPLETE = "_LARAUDIT_COMPLETE"
# Each is the click command of the same name in the module of the same name. Listing them imports none.
SUMMARIES = {
    "check": "Report faults in rate limits, proxy trust and other configuration.",
    "changes": "Show what a change does to routes, checks, limits and settings.",
    "routes": "List routes with their real limits and shared counters.",
    "trace": "Follow one request to its route, middleware, limits and findings.",
    "config": "Show the settings in each environment, and where they come from.",
    "packages": "Show how each package was read, and how many routes it brings.",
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
@click.version_option(__version__, prog_name="laraudit", message="%(prog)s %(version)s")
def cli() -> None:
    """Audit the configuration of a Laravel app, without running it.

    It checks rate limits and proxy trust, and also debug, keys, sessions, requests from other sites, wiring, caching
    and queues.

    Exits 0 when nothing blocks, 1 on findings, and 2 when it could not audit.
    """


def invoke(arguments: Sequence[str]) -> int:
    """Not through `cli.main`, which exits 1 on Ctrl-C and a closed pipe, and callers would read that as findings."""
    if instruction := os.environ.get(_COMPLETE):
        from auditor.cli.completion import complete

        return complete(cli, _COMPLETE, instruction)
    try:
        with cli.make_context("laraudit", list(arguments)) as context:
            cli.invoke(context)
    except click.exceptions.Exit as end:
        return end.exit_code
    except SystemExit as end:
        return int(end.code or CLEAN)
    except click.Abort:
        return INTERRUPTED
    except click.ClickException as error:
        error.show()
        return COULD_NOT_AUDIT
    return CLEAN
