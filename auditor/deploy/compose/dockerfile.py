"""The little that a Dockerfile tells about its image."""

import re
from posixpath import basename, dirname

from msgspec import Struct

from auditor.deploy.compose.interpolation import Interpolation
from auditor.deploy.compose.service import Build
from auditor.deploy.text import Files
from auditor.model.environment import Variable
from auditor.source.span import Span
from auditor.source.tree import join

MAX_VARIABLES = 500

_ASSIGNMENT = r"""(?<!\S)(\w+)=("[^"]*"|'[^']*'|\S*)"""


class Image(Struct, frozen=True):
    base: str  # the outside image from which the built stage descends
    instructions: tuple[str, ...] = ()  # of that stage and its parents
    copied: tuple[tuple[str, str], ...] = ()  # tree path and destination
    variables: dict[str, Variable] = {}  # from ENV

    @property
    def command(self) -> str:
        last = {line.split()[0].upper(): line for line in self.instructions}
        return " ".join(last.get(keyword, "") for keyword in ("ENTRYPOINT", "CMD"))


def built_image(files: Files, build: Build) -> Image | None:
    if build.context is None or build.dockerfile is None or not files.is_file(build.dockerfile):
        return None
    if (content := files.read(build.dockerfile)) is None:
        return None
    lines = (line.strip() for line in content.decode("utf-8-sig", errors="replace").splitlines())
    joined = "\n".join(line for line in lines if line and not line.startswith("#")).replace("\\\n", " ")
    stages: dict[str, tuple[str, list[str]]] = {}
    parents: dict[str, str] = {}
    name = ""
    for line in filter(str.strip, joined.splitlines()):
        keyword, *arguments = line.split()
        if keyword.upper() == "FROM" and (arguments := [word.lower() for word in arguments if word[:2] != "--"]):
            name = arguments[2] if len(arguments) > 2 and arguments[2] not in stages else f" {len(stages)}"
            if arguments[0] in stages:
                parents[name] = arguments[0]
            stages[name] = (arguments[0], [])
        elif name:
            stages[name][1].append(line)
    if not stages:
        return None
    lineage = [build.target.lower() if build.target.lower() in stages else name]
    while lineage[-1] in parents:
        lineage.append(parents[lineage[-1]])
    instructions = tuple(line for stage in reversed(lineage) for line in stages[stage][1])
    copied = tuple(pair for line in instructions for pair in _copied(line, build.context))
    return Image(stages[lineage[-1]][0], instructions, copied, _variables(instructions, build, content))


def _variables(instructions: tuple[str, ...], build: Build, content: bytes) -> dict[str, Variable]:
    """An ARG that has neither a default nor a value in Compose comes from whoever builds, and is unknown."""
    known = dict(build.arguments)
    variables: dict[str, Variable] = {}
    for line in instructions:
        keyword, *rest = line.split(maxsplit=1)
        if keyword.upper() not in ("ARG", "ENV") or not rest:
            continue
        spaced = re.fullmatch(r"(\w+)\s+(.+)", rest[0])
        for match in [spaced] if spaced else re.finditer(_ASSIGNMENT, rest[0]):
            if len(known) >= MAX_VARIABLES:
                return variables
            name, written = match[1], match[0].encode()
            start = content.rfind(written)
            at = Span(build.dockerfile or "", start, start + len(written)) if start >= 0 else None
            known[name] = Interpolation(match[2].strip("\"'"), known).as_variable(name, at)
            if keyword.upper() == "ENV":
                variables[name] = known[name]
            elif name in build.arguments:
                known[name] = build.arguments[name]
    return variables


def _copied(line: str, context: str) -> list[tuple[str, str]]:
    if line.split()[0].upper() not in ("COPY", "ADD") or "--from" in line:
        return []
    paths = [word for word in re.split(r"""[\s,"'\[\]]+""", line)[1:] if word and not word.startswith("--")]
    sources = (dirname(source) if "*" in basename(source) else source for source in paths[:-1])
    return [(join(context, source), paths[-1]) for source in sources]
