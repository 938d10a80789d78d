"""A value that one side knows for a secret, and that the other side spells out."""

import re
from collections.abc import Iterable, Iterator
from functools import cache

from auditor.changes.sides import Side
from auditor.wording import route_path


class Secrets:
    """Only those that stand in a path or a parameter are looked for, since `password` may be one as well."""

    def __init__(self, sides: Iterable[Side]) -> None:
        self._names: dict[int, dict[int, str]] = {}  # by length and digest
        for side in sides:
            texts = "\n".join(dict.fromkeys(_texts(side))) if side.secrets else ""
            for name, length, digest in sorted(side.secrets):
                if f"{{{name}}}" in texts and not any(_places(texts, length, digest)):
                    self._names.setdefault(length, {}).setdefault(digest, name)
        self.masked = cache(self._masked)

    def _masked(self, text: str) -> str:
        for length, names in sorted(self._names.items(), reverse=True):
            for digest, name in names.items():
                for value in set(_places(text, length, digest)):
                    text = text.replace(value, f"{{{name}}}")
        return text


def _texts(side: Side) -> Iterator[str]:
    for boot in {id(site.app): site.app for app in side.result.apps for site in app.sites}.values():
        for route in boot.routes:
            yield route_path(route)
            yield from route.middleware


def _places(text: str, length: int, digest: int) -> Iterator[str]:
    """The stretches that have this digest. `length` is in bytes."""
    for line in re.findall(rb".{%d,}" % length, text.encode(errors="replace")):
        stretches = (line[start : start + length].decode(errors="replace") for start in range(len(line) - length + 1))
        yield from (each for each in stretches if hash(each) == digest)
