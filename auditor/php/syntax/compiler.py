"""Turns syntax nodes into Python closures over a frame. Each environment's boot reuses them."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from tree_sitter import Node

from auditor.php.limits import MAX_NESTING, BoundReached
from auditor.php.syntax import first_error, parts
from auditor.php.syntax.names import Names
from auditor.php.values import Array, Unknown, Value
from auditor.php.values.secrets import concealed
from auditor.source.secrecy import is_secret_name
from auditor.source.span import Span

if TYPE_CHECKING:
    from auditor.php.evaluation.paths import Exit, Frame

Expression = Callable[["Frame"], Value]
Statement = Callable[["Frame"], "Exit | None"]
CompileExpression = Callable[["Compiler", Node], Expression]
CompileStatement = Callable[["Compiler", Node], Statement]

EXPRESSIONS: dict[str, CompileExpression] = {}
STATEMENTS: dict[str, CompileStatement] = {}
_INERT = frozenset(
    (
        "comment",
        "empty_statement",
        "named_label_statement",
        "namespace_use_declaration",
        "php_end_tag",
        "php_tag",
        "text",
        "text_interpolation",
    )
)


def does_nothing(node: Node) -> bool:
    if node.type == "declare_statement":
        return all(part.type == "declare_directive" for part in parts(node))
    return node.type in _INERT


def expression(*node_types: str) -> Callable[[CompileExpression], CompileExpression]:
    def register(function: CompileExpression) -> CompileExpression:
        EXPRESSIONS.update(dict.fromkeys(node_types, function))
        return function

    return register


def statement(*node_types: str) -> Callable[[CompileStatement], CompileStatement]:
    def register(function: CompileStatement) -> CompileStatement:
        STATEMENTS.update(dict.fromkeys(node_types, function))
        return function

    return register


_NAMED_BY_LAST_PART = (
    "subscript_expression",
    "parenthesized_expression",
    "binary_expression",
    "conditional_expression",
)


class Compiler:
    """Compiles the nodes of one namespace block. `source` starts `offset` bytes into the file."""

    def __init__(self, path: str, source: bytes, names: Names, offset: int = 0, written_at: Span | None = None) -> None:
        self.path = path
        self.source = source
        self.names = names
        self.offset = offset
        self.written_at = written_at  # the place of all code that eval() runs
        self.returns_reference = False
        self.held: dict[Node, str] = {}  # each expression whose value is already in a variable
        self.unused_end = -1  # where the expression ends whose result the statement being compiled does not use
        self.loops: tuple[tuple[object, object], ...] = ()  # the targets of break and continue, innermost last
        self._depth = 0

    def text(self, node: Node) -> str:
        return self.source[node.start_byte : node.end_byte].decode(errors="replace")

    def variable(self, node: Node) -> str:
        """The name in `$name` or `&$name`."""
        return self.text(parts(node)[0] if node.type == "by_ref" else node)[1:]

    def span(self, node: Node, last: Node | None = None) -> Span:
        return self.written_at or Span(self.path, node.start_byte + self.offset, (last or node).end_byte + self.offset)

    def within(self, loops: tuple[tuple[object, object], ...]) -> Compiler:
        inner = Compiler(self.path, self.source, self.names, self.offset, self.written_at)
        inner.loops, inner.returns_reference = loops, self.returns_reference
        return inner

    def expression(self, node: Node) -> Expression:
        if self.held and (name := self.held.get(node)):
            return lambda frame: frame.vm.variable(frame, name, frame.vm.at)
        compile_node = EXPRESSIONS.get(node.type)
        if compile_node is None:
            unknown = Unknown(f"is a kind of expression that we do not evaluate ({node.type})", self.span(node))
            return lambda _: unknown
        if self._depth >= MAX_NESTING:
            raise BoundReached(f"is nested more than {MAX_NESTING} deep")
        self._depth += 1
        try:
            return compile_node(self, node)
        finally:
            self._depth -= 1

    def name_of(self, node: Node) -> str:
        """What a value goes by: its variable, property or key, or the text that a call starts with, as env() does."""
        while node.type in _NAMED_BY_LAST_PART:
            node = parts(node)[-1]
        given = map(self.text, parts(arguments)[:1]) if (arguments := node.child_by_field_name("arguments")) else ()
        key = next((text for text in given if text.startswith(("'", '"'))), None)
        holder = node.child_by_field_name("name") or node.child_by_field_name("function") or node
        return (key or self.text(holder)).strip("'\"")

    def named(self, name: str, node: Node, *, whole: bool = True) -> Expression:
        """An expression whose value is given a name, which may make a secret of it. `whole` takes in arrays."""
        value = self.expression(node)
        if not is_secret_name(name, True):
            return value
        at = self.span(node)

        def evaluate(frame: Frame) -> Value:
            result = value(frame)
            return concealed(name, result, at, in_code=True) if whole or not isinstance(result, Array) else result

        return evaluate

    def body(self, node: Node | None) -> Statement:
        """A block or a single statement, compiled when it first runs."""
        if node is None:
            return lambda _: None
        if node.type not in ("compound_statement", "colon_block"):
            return self.block(lambda: [node])
        if node.has_error:
            return self.block(lambda: [child for child in node.children if child.is_named or child.is_missing])
        return self.block(lambda: parts(node))

    def block(self, nodes: Callable[[], list[Node]]) -> Statement:
        compiled: list[tuple[Span, Statement]] | None = None

        def run(frame: Frame) -> Exit | None:
            nonlocal compiled
            if compiled is None:
                compiled = [(self.span(node), self._statement(node)) for node in nodes() if not does_nothing(node)]
            vm = frame.vm
            vm.spend(len(compiled) >> 2)
            for at, step in compiled:
                vm.at = at
                try:
                    if (way_out := step(frame)) is not None:
                        return way_out
                except BoundReached as bound:
                    vm.stop_at(bound, at)
            return None

        return run

    def _statement(self, node: Node) -> Statement:
        if node.type == "compound_statement":
            return self.body(node)
        if node.has_error and (error := first_error(node, within_bodies=False)) is not None:
            at = self.error_span(error)
            return lambda frame: frame.vm.syntax_error(at, needed=True)
        try:
            if (compile_node := STATEMENTS.get(node.type)) is None:
                raise BoundReached(f"is a kind of statement that we do not evaluate ({node.type})")
            return compile_node(self, node)
        except BoundReached as bound:
            reason, at = str(bound), self.error_span(node)
            return lambda frame: frame.vm.report(at, f"This code {reason}.")

    def error_span(self, node: Node) -> Span:
        """At most the first line of a node, which can be most of a file."""
        start, end = node.start_byte, node.end_byte
        line_end = self.source.find(b"\n", start, end)
        return self.written_at or Span(
            self.path, start + self.offset, (end if line_end < 0 else line_end) + self.offset
        )
