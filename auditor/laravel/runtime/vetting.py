"""Whether a function holds a value from the client against a list or a table before it relies on it.

The evaluator forgets a condition once its branches meet, so this reads the branches themselves.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial

from tree_sitter import Node

from auditor.laravel.runtime.texts import nodes_of, without_comments
from auditor.php.evaluation.functions import Function
from auditor.php.syntax import field, parts
from auditor.source.span import Span

_LONGEST = 10_000  # bytes of a function
_LOOKS_UP = (
    rb"\b(?:in_array|array_key_exists|array_search|hash_equals|tryfrom|contains\w*|has(?=\(.\w+:)|sismember|\w*where\w*|find\w*"
    rb"|lookup\w*|verify\w*|authenticate\w*|(?:is)?(?:valid|known|allowed|registered)\w*(?<!ip)(?<!uuid))\("
)
_CHECKS_PEER = rb"checkip\(|isfromtrustedproxy\(|in_array\([^;]{0,200}remote_addr"
_HELPER_DENIES = rb"!\s*(?:\$this->|[\w\\]+(?<!str)(?<!cache)(?<!redis)(?<!limiter)::)\w+\("
_NEGATION = rb"!(?!==?\s*(?:null|false))|(?<![!=])===?\s*(?:null|false)|is_null\(|empty\(|doesnt"


def is_vetted(function: Function, read_at: Span) -> bool:
    """`read_at` is where the function takes the value from the request."""
    if len(function.code) > _LONGEST:
        return False
    nodes = list(nodes_of(function.node))
    spans = ((function.compiler.span(node), node) for node in nodes)
    around = [node for span, node in spans if span.end == read_at.end and span.start <= read_at.start]
    reads = [node for node in around if node.type.startswith(("member_", "scoped_call", "function_call", "subscript"))]
    return bool(reads) and _Reading(function, nodes, re.escape(_text(function, reads[-1]))).vetted()


def vets_parameter(function: Function, name: str) -> bool:
    """Whether a helper checks what it is given."""
    pattern = rb"\$%s\b" % re.escape(name.lower().encode())
    return len(function.code) <= _LONGEST and _Reading(function, list(nodes_of(function.node)), pattern).vetted()


def _text(function: Function, *nodes: Node | None) -> bytes:
    source = function.compiler.source
    return without_comments(b" ".join(source[node.start_byte : node.end_byte] for node in nodes if node).lower())


class _Reading:
    def __init__(self, function: Function, nodes: list[Node], value: bytes) -> None:
        self._function = function
        self._nodes = nodes
        self._text = partial(_text, function)
        self._value = self._or_its_variables(value)
        compared = rb"%s\s*[!=]==?\s*['\"]\w|isset\([^;]{0,200}\[%s\]" % (self._value, self._value)
        self._test = self._or_its_variables(
            b"|".join((_LOOKS_UP + rb"[^;]{0,200}" + self._value, compared, _CHECKS_PEER))
        )

    def vetted(self) -> bool:
        insists = rb"(?:abort|throw)_(?:if|unless)\([^;]{0,200}%s|%s[^;]{0,200}orfail\(|::from\(%s" % (
            self._test,
            self._value,
            self._value,
        )
        return bool(re.search(insists, self._text(self._function.node))) or any(
            self._keeps_out(*branches) for node in self._nodes for branches in self._branches(node)
        )

    def _or_its_variables(self, pattern: bytes) -> bytes:
        """A pattern for the same thing, or for a variable that is assigned it."""
        assignments = (node for node in self._nodes if node.type == "assignment_expression")
        holders = (field(node, "left") for node in assignments if re.search(pattern, self._text(field(node, "right"))))
        return rb"(?:%s)" % b"|".join((pattern, *(re.escape(self._text(holder)) + rb"\b" for holder in holders)))

    def _branches(self, node: Node) -> Iterator[tuple[bytes, bytes, bytes]]:
        """If it tests the value: the code for one that passes, for one that fails, and for both afterwards."""
        if (condition := node.child_by_field_name("condition")) is None:
            return
        body, tested = node.child_by_field_name("body"), self._text(condition)
        following = self._function.compiler.source[node.end_byte : self._function.node.end_byte].lower()
        following = following if node.type.endswith("statement") else b""
        if node.type in ("match_expression", "switch_statement"):
            if body is not None and re.fullmatch(rb"\(\s*%s\s*\)" % self._value, tested):
                default = [arm for arm in parts(body) if "default" in arm.type]
                yield self._text(*(arm for arm in parts(body) if arm not in default)), self._text(*default), following
        elif re.search(self._test, tested) or re.search(_HELPER_DENIES + self._value, tested):
            then, otherwise = self._text(body), self._text(*node.children_by_field_name("alternative"))
            yield (otherwise, then, following) if re.search(_NEGATION, tested) else (then, otherwise, following)

    def _keeps_out(self, passing: bytes, failing: bytes, following: bytes) -> bool:
        keyed = rb"by\([^;]{0,200}%s" % self._value
        if re.search(keyed + rb"|429|too_?many", failing):
            return False
        diverts = re.search(rb"return|throw|abort|%s\s*=[^=>]" % self._value, failing)
        adopts = re.search(rb"[^=!<>]=\s*%s\s*;" % self._value, passing)
        return bool(diverts or adopts or (re.search(self._value, passing) and not re.search(keyed, following)))
