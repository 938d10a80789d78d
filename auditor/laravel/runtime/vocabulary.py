"""Which names a piece of code uses. The policies that choose what to run for a request are stated in these terms.

A name is an identifier, a number, or a string without white space, such as the key of an input. Comments and
sentences have none. PHP allows nothing inside a name, so code that lacks its letters cannot use it: that is the only
thing that is concluded from bytes.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

from tree_sitter import Node

from auditor.php.evaluation.classes import PhpClass
from auditor.php.evaluation.functions import Function
from auditor.php.evaluation.machine import Machine
from auditor.php.syntax import parts
from auditor.source.span import Span

CALLS = ("member_call_expression", "nullsafe_member_call_expression", "scoped_call_expression")
_FUNCTIONS = ("anonymous_function", "arrow_function", "anonymous_class")


class Vocabulary:
    """Names in lower case, separated by spaces. A star at either end stands for any characters."""

    def __init__(self, patterns: str) -> None:
        self._listed = listed = patterns.split()
        self._whole = {pattern for pattern in listed if "*" not in pattern}
        self._starts = tuple(pattern[:-1] for pattern in listed if pattern[0] != "*" == pattern[-1])
        self._ends = tuple(pattern[1:] for pattern in listed if pattern[0] == "*" != pattern[-1])
        self._inner = [pattern[1:-1] for pattern in listed if pattern[0] == "*" == pattern[-1]]
        self._answers: dict[str, bool] = {}

    @cached_property
    def letters(self) -> tuple[bytes, ...]:
        """Code that uses one of the names has one of these."""
        words = [pattern.strip("*").encode() for pattern in self._listed]
        return tuple(word for word in words if not any(other in word for other in words if other != word))

    def __contains__(self, written: object) -> bool:
        if (answer := self._answers.get(name := str(written))) is None:
            answer = self._answers[name] = self._has(name.lower())
        return answer

    def _has(self, name: str) -> bool:
        if name in self._whole or name.startswith(self._starts) or name.endswith(self._ends):
            return True
        return any(letters in name for letters in self._inner)

    def uses(self, source: bytes, node: Node) -> Iterator[Node]:
        """The tokens below a node that are one of these names."""
        for token in tokens_with(self.letters, source, node):
            if is_name(source, token) and text_of(source, token) in self:
                yield token

    def place_in(self, function: Function, within: Span | None = None) -> Span | None:
        """One place at which a function, or a stretch of it, uses one of these names."""
        places = map(function.compiler.span, self.uses(function.compiler.source, function.node))
        return next((at for at in places if within is None or at.starts_in(within)), None)

    def may_be_in(self, cls: PhpClass) -> bool:
        """False if the files of a class, its parents and its traits need not be parsed to know that they use none."""
        return cls.lineage_mentions(self.letters)

    def place_in_class(self, cls: PhpClass) -> Span | None:
        """One place at which the file of a class, a parent or a trait uses one of these names, or imports it."""
        for part in cls.lineage:
            if part.mentions(*self.letters) and (body := part.body) is not None:
                for token in self.uses(body.compiler.source, _root_of(body.node)):
                    return body.compiler.span(token)
        return None


def text_of(source: bytes, node: Node) -> str:
    return source[node.start_byte : node.end_byte].decode(errors="replace")


def node_at(vm: Machine, at: Span) -> Node:
    """The smallest piece of syntax that has all of a span."""
    root = vm.files.codebase.file(at.file).root
    return root.descendant_for_byte_range(at.start, at.end) or root


def nodes_of(root: Node) -> Iterator[Node]:
    """The syntax of a function, without that of the functions inside it."""
    pending = parts(root)
    while pending:
        yield (node := pending.pop())
        if node.type not in _FUNCTIONS:
            pending += parts(node)


def tokens_with(words: tuple[bytes, ...], source: bytes, node: Node) -> Iterator[Node]:
    """Each smallest node that has one of the words in it. Finding them so is much quicker than walking the tree."""
    start = node.start_byte
    lowered = source[start : node.end_byte].lower()
    for word in words:
        offset = lowered.find(word)
        while offset >= 0:
            token = node.descendant_for_byte_range(start + offset, start + offset + len(word)) or node
            yield token
            offset = lowered.find(word, offset + 1 if token.child_count else token.end_byte - start)


def is_name(source: bytes, token: Node) -> bool:
    if token.type != "string_content":
        return token.type in ("name", "integer")
    literal = token.parent or token
    pieces = (piece for piece in literal.named_children if piece.type == "string_content")
    return all(_is_one_word(source[piece.start_byte : piece.end_byte]) for piece in pieces)


def _is_one_word(text: bytes) -> bool:
    return text.split() == [text]


def _root_of(node: Node) -> Node:
    while node.parent is not None:
        node = node.parent
    return node
