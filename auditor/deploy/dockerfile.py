"""The little that a Dockerfile tells about its image."""

import re

from msgspec import Struct

from auditor.deploy.service import Build
from auditor.deploy.text import Files
from auditor.source.tree import join


class Image(Struct, frozen=True):
    base: str  # the outside image from which the built stage descends
    instructions: tuple[str, ...] = ()  # of that stage and its parents
    copied: tuple[tuple[str, str], ...] = ()  # tree path and destination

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
    return Image(stages[lineage[-1]][0], instructions, copied)


def _copied(line: str, context: str) -> list[tuple[str, str]]:
    if line.split()[0].upper() not in ("COPY", "ADD") or "--from" in line:
        return []
    paths = [word for word in re.split(r"""[\s,"'\[\]]+""", line)[1:] if word and not word.startswith("--")]
    return [(join(context, source), paths[-1]) for source in paths[:-1]]
