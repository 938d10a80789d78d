"""The env files that Compose reads, which differ from Laravel's."""

import re
from collections import ChainMap
from collections.abc import Iterator, Mapping, MutableMapping
from typing import cast

from auditor.deploy.files import DeploymentFiles, Malformed
from auditor.deploy.interpolation import Interpolation
from auditor.deploy.lines import text_start
from auditor.model.environment import Variable
from auditor.source.span import Span

_ENTRY = (
    rb"[ \t]*+(?:export[ \t]++)?(?P<name>[\w.\[\]-]++)[ \t]*+(?:[=:][ \t]*+"
    rb"""(?:"(?P<double>(?:[^"\\]|\\[\s\S])*+)"|'(?P<single>(?:\\'|[^'])*+)'|(?P<bare>(?!["'])[^\r\n]*+))|(?=[\r\n]|\Z))"""
)
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t", "$": "$$", '"': '"', "\\": "\\"}


class UnknownVariables(Mapping[str, Variable]):
    """Those of a file that could not be read: any name may be set, to anything."""

    def __getitem__(self, name: str) -> Variable:
        return Variable(None)

    def __iter__(self) -> Iterator[str]:
        return iter(())

    def __len__(self) -> int:
        return 0


def read_env_file(files: DeploymentFiles, path: str, outer: Mapping[str, Variable]) -> dict[str, Variable] | None:
    """An `env_file`, or the `.env` beside a Compose file."""
    return files.parse(path, lambda content: _load(content, path, outer))


def _load(content: bytes, file: str, outer: Mapping[str, Variable]) -> dict[str, Variable]:
    loaded: dict[str, Variable] = {}
    known = ChainMap(loaded, cast(MutableMapping[str, Variable], outer))  # only the first is written to
    entry, gap = re.compile(_ENTRY), re.compile(rb"(?:\s++|#[^\r\n]*+)*+")
    position = text_start(content)
    while (skipped := gap.match(content, position)) and (position := skipped.end()) < len(content):
        if not (match := entry.match(content, position)):
            raise Malformed("Compose refuses this env file: a name is not valid, or a quote is never closed", position)
        name, position, end = match["name"].decode(), match.end(), match.end()
        if match["single"] is not None:
            template = match["single"].decode(errors="replace").replace("\\'", "'").replace("$", "$$")
        elif match["double"] is not None:
            written = match["double"].decode(errors="replace")
            template = re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[0]), written)
        elif match["bare"] is not None:
            bare = match["bare"].partition(b" #")[0].rstrip()
            template, end = bare.decode(errors="replace"), match.start("bare") + len(bare)
        else:
            template = f"${{{name}}}"
        loaded[name] = Interpolation(template, known).as_variable(name, Span(file, match.start("name"), end))
    return loaded
