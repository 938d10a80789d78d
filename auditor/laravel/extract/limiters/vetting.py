"""Where a function seems to hold a value from the client against a list or a table before it relies on it.

The evaluator forgets a condition once its branches meet, so this reads the branches themselves. The answer is a guess.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator

from tree_sitter import Node

from auditor.laravel.runtime.vocabulary import CALLS, Vocabulary, nodes_of
from auditor.php.evaluation.functions import Function
from auditor.php.syntax import field, parts
from auditor.source.span import Span

_LOOKS_UP = Vocabulary("""
    in_array array_key_exists array_search hash_equals tryfrom contains* sismember *where* find* lookup* verify*
    authenticate* valid* isvalid* known* isknown* allowed* isallowed* registered* isregistered* isset
""")
_CHECKS_SHAPE = Vocabulary("*ip *uuid")
_CHECKS_PEER = Vocabulary("checkip isfromtrustedproxy")
_INSISTS = Vocabulary("abort_if abort_unless throw_if throw_unless")
_MUST_FIND = Vocabulary("*orfail from")
_DENIES = Vocabulary("is_null empty doesnt*")
_REFUSES = Vocabulary("429 *toomany* *too_many*")
_NOT_THE_APPS = Vocabulary("*str *cache *redis *limiter")
_PEER = Vocabulary("remote_addr")
_ANY_CALL = (*CALLS, "function_call_expression")
_READS = (*_ANY_CALL, "member_access_expression", "subscript_expression")
_SHORT = 40  # nodes
_LEAVES = ("return_statement", "throw_expression")


def vetted_read(function: Function, read_at: Span) -> Span | None:
    """`read_at` is where the function takes the value from the request."""

    def is_read(node: Node) -> bool:
        at = function.compiler.span(node)
        return node.type in _READS and at.end == read_at.end and at.start <= read_at.start

    return _Branches(function, is_read).check()


def vetted_parameter(function: Function, name: str) -> Span | None:
    """Where a helper checks what it is given."""
    text = function.compiler.text
    return _Branches(function, lambda node: node.type == "variable_name" and text(node) == f"${name}").check()


class _Places:
    """Some of a function's nodes."""

    def __init__(self, nodes: Iterable[Node]) -> None:
        self.nodes = set(nodes)
        self._starts = sorted(node.start_byte for node in self.nodes)

    def within(self, *nodes: Node | None) -> bool:
        return any(self.between(node.start_byte, node.end_byte) for node in nodes if node is not None)

    def between(self, start: int, end: int) -> bool:
        return bisect_left(self._starts, start) < bisect_left(self._starts, end)


class _Branches:
    def __init__(self, function: Function, is_source: Callable[[Node], bool]) -> None:
        self._function, self._text = function, function.compiler.text
        self._nodes = nodes = sorted(nodes_of(function.node), key=lambda node: node.start_byte)
        self._assignments = [node for node in nodes if node.type == "assignment_expression"]
        sources = {self._tokens(node) for node in nodes if is_source(node)}
        reads = (node for node in nodes if node.type in (*_READS, "variable_name") and self._tokens(node) in sources)
        self._values = values = self._with_holders(reads)
        self._tests = self._with_holders(filter(self._is_test, nodes))
        self._keyed = _Places(node for node in nodes if self._name(node) == "by" and self._is_given_value(node))
        self._replaced = _Places(node for node in self._assignments if field(node, "left") in values.nodes)
        self._adopted = _Places(node for node in self._assignments if field(node, "right") in values.nodes)
        self._leaving = _Places(node for node in nodes if node.type in _LEAVES or self._name(node).startswith("abort"))
        self._refusing = _Places(_REFUSES.uses(function.compiler.source, function.node))

    def check(self) -> Span | None:
        """The first test that keeps out a value which fails it."""
        for node in self._nodes:
            if self._insists(node):
                return self._function.compiler.span(node)
            if any(self._keeps_out(node, *arms) for arms in self._arms(node)):
                return self._function.compiler.span(field(node, "condition"))
        return None

    def _tokens(self, node: Node) -> tuple[str, ...]:
        """Enough to tell that a short expression is written again."""
        if node.descendant_count > _SHORT:
            return (str(node.id),)
        return (node.type, *(self._text(part) for part in nodes_of(node) if not part.named_child_count))

    def _with_holders(self, nodes: Iterable[Node]) -> _Places:
        """The nodes, and each use of a variable that is assigned something with one of them in it."""
        found = _Places(nodes)
        holders = {self._text(field(each, "left")) for each in self._assignments if found.within(field(each, "right"))}
        uses = (node for node in self._nodes if node.type == "variable_name" and self._text(node) in holders)
        return _Places((*found.nodes, *uses))

    def _name(self, node: Node) -> str:
        """Of the function or the method that a node calls."""
        if node.type not in _ANY_CALL:
            return ""
        callee = node.child_by_field_name("name") or field(node, "function")
        return self._text(callee).rpartition("\\")[2].lower()

    def _is_given_value(self, call: Node) -> bool:
        return self._values.within(field(call, "arguments"))

    def _is_test(self, node: Node) -> bool:
        if self._compares_with_word(node):
            return True
        name = self._name(node)
        if name in _CHECKS_PEER or (name == "in_array" and any(_PEER.uses(self._function.compiler.source, node))):
            return True
        if not name or not self._is_given_value(node):
            return False
        arguments = [parts(argument)[-1] for argument in parts(field(node, "arguments")) if parts(argument)]
        if name in ("isset", "has"):  # of an entry that the value names, as opposed to the value itself
            return not any(argument in self._values.nodes for argument in arguments)
        if name in _LOOKS_UP:
            return name not in _CHECKS_SHAPE
        is_denied = node.parent is not None and node.parent.type == "unary_op_expression"
        return self._is_helper(node) and (is_denied or name.startswith(("get", "resolve", "load")))

    def _compares_with_word(self, node: Node) -> bool:
        if _operator(node) not in ("==", "===", "!=", "!=="):
            return False
        sides = field(node, "left"), field(node, "right")
        has_word = any(side.type in ("string", "encapsed_string") and side.named_children for side in sides)
        return has_word and any(side in self._values.nodes for side in sides)

    def _is_helper(self, call: Node) -> bool:
        receiver = self._text(parts(call)[0])
        return receiver.startswith("$this") or (call.type == "scoped_call_expression" and receiver not in _NOT_THE_APPS)

    def _insists(self, node: Node) -> bool:
        name = self._name(node)
        return self._tests.within(node) if name in _INSISTS else name in _MUST_FIND and self._values.within(node)

    def _arms(self, node: Node) -> Iterator[tuple[list[Node], list[Node]]]:
        """If it tests the value: the code for one that passes, and for one that fails."""
        if (condition := node.child_by_field_name("condition")) is None:
            return
        body = node.children_by_field_name("body")
        if node.type in ("match_expression", "switch_statement"):
            if body and not self._values.nodes.isdisjoint(parts(condition)):
                default = [arm for arm in parts(body[0]) if "default" in arm.type]
                yield [arm for arm in parts(body[0]) if arm not in default], default
        elif self._tests.within(condition):
            otherwise = node.children_by_field_name("alternative")
            yield (otherwise, body) if any(map(self._negates, (condition, *nodes_of(condition)))) else (body, otherwise)

    def _negates(self, node: Node) -> bool:
        operator = _operator(node)
        if operator in ("==", "===", "!=", "!=="):
            with_nothing = any(self._text(side).lower() in ("null", "false") for side in parts(node))
            return with_nothing is operator.startswith("=")
        return operator == "!" or self._name(node) in _DENIES

    def _keeps_out(self, node: Node, passing: list[Node], failing: list[Node]) -> bool:
        if self._keyed.within(*failing) or self._refusing.within(*failing):
            return False
        if self._leaving.within(*failing) or self._replaced.within(*failing) or self._adopted.within(*passing):
            return True
        keyed_later = node.type.endswith("statement") and self._keyed.between(
            node.end_byte, self._function.node.end_byte
        )
        return self._values.within(*passing) and not keyed_later


def _operator(node: Node) -> str:
    operator = node.child_by_field_name("operator")
    return "" if operator is None else operator.type
