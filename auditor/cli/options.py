"""The options that commands share: what to audit, and how to judge the findings."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, TypeVar

import click

if TYPE_CHECKING:
    from auditor.findings.finding import Severity

_Command = TypeVar("_Command", bound=Callable[..., None])


def app_options(command: _Command) -> _Command:
    """Each one's name is that of a field of `Request`."""
    for decorate in (
        click.option("--config", "settings_file", metavar="FILE", help="Read settings from FILE, not laraudit.toml."),
        click.option("--no-vendor", is_flag=True, help="Leave vendor/ unread, and use the models of packages."),
        click.option("--committed-only", is_flag=True, help="Read the files as they are staged in git."),
        click.option(
            "-e", "variables", metavar="NAME=VALUE", multiple=True, callback=_variables, help="Set a process variable."
        ),
        click.option("--environment", "environments", metavar="NAME", multiple=True, help="Use only this environment."),
        click.option("--env-file", metavar="FILE", help="Use FILE as .env, and no other environment."),
        click.argument("path", default="."),
    ):
        command = decorate(command)
    return command


def judging_options(command: _Command) -> _Command:
    """These too are named for fields of `Request`."""
    for decorate in (
        click.option("--verbose", "-v", is_flag=True, help="Show every finding in full, with its witness."),
        click.option("--no-baseline", is_flag=True, help="Do not use the baseline that the settings name."),
        click.option("--baseline", metavar="FILE", help="Leave out the findings that FILE accepts."),
        click.option(
            "--fail-on",
            type=click.Choice(["note", "warning", "error"], case_sensitive=False),
            callback=_severity,
            help="The lowest severity of a finding that exits 1.  [default: that of the settings, or warning]",
        ),
    ):
        command = decorate(command)
    return command


def _severity(context: click.Context, option: click.Parameter, word: str | None) -> "Severity | None":
    from auditor.findings.finding import Severity

    return None if word is None else Severity[word.upper()]


def _variables(context: click.Context, option: click.Parameter, pairs: Sequence[str]) -> dict[str, str]:
    parts = [pair.partition("=") for pair in pairs]
    if not all(name and equals for name, equals, _ in parts):
        raise click.BadParameter("write NAME=VALUE")
    return {name: value for name, _, value in parts}
