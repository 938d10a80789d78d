"""Which formats a command writes, and where they go."""

import os
import sys
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import click

from auditor.cli.console import print_bytes, tell
from auditor.errors import suggest
from auditor.report.terminal import Terminal

if TYPE_CHECKING:
    from auditor.findings.result import Result

_Command = TypeVar("_Command", bound=Callable[..., None])
_BY_EXTENSION = {".json": "json", ".sarif": "sarif", ".html": "html", ".htm": "html", ".md": "markdown"}


class Output(NamedTuple):
    format: str
    file: str | None  # None is stdout


class FormatOption(click.Option):
    def __init__(self, *arguments: Any, formats: Sequence[str], **settings: Any) -> None:
        super().__init__(*arguments, **settings)
        self.formats = formats


def output_options(names: Sequence[str]) -> Callable[[_Command], _Command]:
    formats = click.option(
        "--format",
        "formats",
        cls=FormatOption,
        formats=names,
        metavar="NAME[=FILE]",
        multiple=True,
        help=f"{', '.join(names)}. Repeat it with =FILE to write several.  [default: text]",
    )
    output = click.option("--output", "-o", "files", metavar="FILE", multiple=True, help="Write the report to FILE.")
    return lambda command: formats(output(command))


def choose_outputs(formats: Sequence[str], files: Sequence[str], known: Sequence[str]) -> list[Output]:
    """With no format, a file's extension chooses one."""
    outputs = []
    for choice in formats:
        name, named, file = choice.partition("=")
        if name.lower() not in known:
            raise click.UsageError(f"there is no format {name!r}; {suggest(name, known)}")
        if named and not file:
            raise click.UsageError(f"--format {choice} names no file")
        outputs.append(Output(name.lower(), file or None))
    unplaced = [output for output in outputs if output.file is None]
    if len(unplaced) > 1 or len(files) > 1:
        raise click.UsageError("give each format its own file, as in --format sarif=a.sarif --format html=a.html")
    outputs = [output for output in outputs if output.file is not None]
    if unplaced or files or not outputs:
        implied = _BY_EXTENSION.get(os.path.splitext(files[0])[1].lower()) if files else None
        name = unplaced[0].format if unplaced else implied if implied and implied in known else "text"
        outputs.append(Output(name, files[0] if files else None))
    outputs = [Output(name, None if file in ("-", "/dev/stdout") else file) for name, file in outputs]
    if len({file and os.path.realpath(file) for _, file in outputs}) < len(outputs):
        raise click.UsageError("two formats cannot go to the same place")
    return outputs


def deliver(outputs: Sequence[Output], render: Callable[[str, Terminal], bytes]) -> None:
    """Files come first, so that a closed pipe costs none of them."""
    for name, file in sorted(outputs, key=lambda output: output.file is None):
        if file is None:
            print_bytes(render(name, Terminal.of(sys.stdout)))
        else:
            from auditor.source.writing import write_file

            write_file(file, render(name, Terminal()))


def tell_if_incomplete(result: "Result") -> None:
    """The report has the whole list, but it may have gone to a file."""
    if not result.incomplete:
        return
    causes = [notice.message for notice in result.notices if notice.fatal]
    spots = [spot for spot in result.blind_spots if spot.fatal] or (result.blind_spots if result.strict else ())
    first = causes[0] if causes else f"{spots[0].at.file}:{result.places.lines[spots[0].at]}: {spots[0].reason}"
    others = len(causes) + len(spots) - 1
    tell(f"the audit is incomplete: {first}" + (f" (and {others} more)" if others else ""))
