"""Byte filters, which say without parsing whether code is worth running. All text is in lower case."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from tree_sitter import Node

from auditor.laravel.runtime.context import Context
from auditor.php.evaluation.classes import PhpClass
from auditor.php.syntax.source_file import SourceFile
from auditor.php.values.objects import Object
from auditor.source.span import Span

_SHORT = 600  # bytes, with the comment on the next method


def mentions(text: bytes, words: Iterable[bytes]) -> bool:
    return any(word in text for word in words)


def without_comments(code: bytes) -> bytes:
    return re.sub(rb"(?s)(?<!\S)(?://[^\n]*|#[^\n]*|/\*.*?(?:\*/|\Z))", b"", code)


def nodes_of(root: Node) -> Iterator[Node]:
    """The syntax of a function, without that of the functions inside it."""
    pending = list(root.named_children)
    while pending:
        yield (node := pending.pop())
        if node.type not in ("anonymous_function", "arrow_function", "anonymous_class"):
            pending += node.named_children


def class_named(laravel: Context, name: str, at: Span) -> PhpClass | None:
    """The class that the container would build. None if its relatives cannot be read, which is then reported."""
    found: list[PhpClass] = []

    def load() -> None:
        bound = laravel.container.concrete(name)
        found.append(laravel.vm.classes.get(bound if isinstance(bound, str) else name).lineage[0])

    laravel.vm.attempt(load, at)
    return found[0] if found else None


def files_of(cls: PhpClass | None) -> list[SourceFile]:
    """The files of a class and of its parents and traits in the app."""
    return [part.file for part in cls.lineage if part.file] if cls else []


def method_text(cls: PhpClass, method: str) -> bytes:
    """The source of a method, and of each method of its own class that it leads to."""
    files = files_of(cls)
    pending, texts = [method.lower()], {}
    while pending:
        if (name := pending.pop()) not in texts:
            texts[name] = text = b"".join(_declarations(file, name) for file in files)
            pending += (called.decode() for called in re.findall(rb"(?:\$this->|self::|static::)(\w+)\(", text))
    return b"".join(texts.values())


def _declarations(file: SourceFile, name: str) -> bytes:
    """From each declaration of that name up to the next function."""
    pieces = []
    for start in file.outline.function_names.get(name, ()):
        following = re.compile(rb"function\s+&?\w").search(file.lowered, start + 1)
        pieces.append(file.lowered[start : following.start() if following else None])
    return b"".join(pieces)


class Relevance:
    """Which methods are worth following: those that say one of `words`, and short ones in the same class."""

    def __init__(self, words: tuple[bytes, ...]) -> None:
        self._words = words
        self._classes: dict[PhpClass, bool] = {}

    def skips(self, cls: PhpClass, method: str) -> bool:
        if cls.file is None:
            return False
        if (relevant := self._classes.get(cls)) is None:
            relevant = self._classes[cls] = cls.instance_type is not Object or any(
                part.mentions(*self._words) for part in cls.ancestry
            )
        if not relevant:
            return True
        text = method_text(cls, method)
        return len(text) > _SHORT and not mentions(text, self._words)
