"""Shell completion. The options are told here what to offer, so that no other run pays for it."""

from collections.abc import Iterable

import click
from click.shell_completion import CompletionItem, shell_complete

from auditor.audit import rulebook
from auditor.cli.outputs import FormatOption


class _RuleList(click.types.StringParamType):
    """Names of rules and families, with commas between them."""

    def shell_complete(self, ctx: click.Context, param: click.Parameter, incomplete: str) -> list[CompletionItem]:
        earlier, comma, last = incomplete.rpartition(",")
        return [CompletionItem(earlier + comma + name) for name in rulebook.rules_by_name() if name.startswith(last)]


def complete(group: click.Group, variable: str, instruction: str) -> int:
    context = click.Context(group)
    for name in group.list_commands(context):
        _prepare(group.get_command(context, name))
    return shell_complete(group, {}, "laraudit", variable, instruction)


def _prepare(command: click.Command | None) -> None:
    for inner in command.commands.values() if isinstance(command, click.Group) else ():
        _prepare(inner)
    for parameter in command.params if command else ():
        if parameter.metavar == "FILE":
            parameter.type = click.Path()
        elif parameter.name in ("path", "project"):
            parameter.type = click.Path(file_okay=False)
        elif parameter.name == "rules":
            parameter.type = _RuleList()
        elif words := list(_words(parameter)):
            parameter.type = click.Choice(words)


def _words(parameter: click.Parameter) -> Iterable[str]:
    if isinstance(parameter, FormatOption):
        return parameter.formats
    return rulebook.rule_ids() if parameter.name == "rule" else ()
