"""A function cut down to the statements that can bear on some words."""

from __future__ import annotations

import re
from functools import cached_property

from auditor.php.evaluation.functions import Function
from auditor.php.syntax import field, parts
from auditor.php.syntax.compiler import Statement

# What may change the object, leave the function or run more of the class's own code.
_ALWAYS = (b"$this", b"parent::", b"self::", b"static::", b"return")


class Slice(Function):
    """Keeps each top-level statement that has one of the words, or a variable that a later kept one has."""

    def __init__(self, function: Function, words: tuple[bytes, ...]) -> None:
        super().__init__(function.compiler, function.node)
        self._words = (*words, *_ALWAYS)

    @cached_property
    def _body(self) -> Statement:
        if self.node.has_error or self.abstract:
            return super()._body
        kept, needed = [], set[bytes]()
        for statement in reversed(parts(field(self.node, "body"))):
            code = self.compiler.source[statement.start_byte : statement.end_byte].lower()
            variables = re.findall(rb"\$\w+", code)
            if any(word in code for word in self._words) or not needed.isdisjoint(variables):
                kept.append(statement)
                needed.update(variables)
        return self.compiler.within(()).block(lambda: kept[::-1])
