"""One PHP file: parsed and compiled at most once, however many environments boot."""

from __future__ import annotations

from functools import cached_property

from tree_sitter import Node

from auditor.php.evaluation.functions import Function
from auditor.php.evaluation.paths import Exit, Frame
from auditor.php.limits import BoundReached
from auditor.php.syntax import first_error, parse, parts
from auditor.php.syntax.compiler import Compiler, Statement
from auditor.php.syntax.declarations import ClassBody
from auditor.php.syntax.names import Names
from auditor.php.syntax.outline import Outline
from auditor.source.span import Span

_CLASSES = frozenset(("class_declaration", "interface_declaration", "trait_declaration", "enum_declaration"))
_MAY_WRAP_DECLARATIONS = frozenset(("if_statement", "compound_statement", "colon_block", "else_clause"))


class SourceFile:
    def __init__(self, path: str, source: bytes) -> None:
        self.path = path
        self.source = source
        self._mentions: dict[tuple[bytes, ...], bool] = {}

    def mentions(self, words: tuple[bytes, ...]) -> bool:
        """Whether it has any of these lower-case words. Base classes are asked the same for each heir."""
        if (known := self._mentions.get(words)) is None:
            known = self._mentions[words] = any(word in self.lowered for word in words)
        return known

    @cached_property
    def lowered(self) -> bytes:
        return self.source.lower()

    @cached_property
    def outline(self) -> Outline:
        return Outline(self.path, self.source, self.lowered)

    @cached_property
    def _parsed(self) -> Node | str:
        """The syntax tree, or why there is none, so that a costly failure happens once."""
        try:
            return parse(self.source)
        except BoundReached as bound:
            return str(bound)

    @property
    def _root(self) -> Node:
        if isinstance(self._parsed, str):
            raise BoundReached(self._parsed)
        return self._parsed

    @cached_property
    def error(self) -> Span | None:
        """The first syntax error, wherever it is."""
        if b"\0" in self.source[:1024]:
            return Span(self.path, 0, 0)
        node = first_error(self._root, within_bodies=True) if self._root.has_error else None
        return node and Compiler(self.path, self.source, Names()).error_span(node)

    @cached_property
    def sections(self) -> list[tuple[Compiler, list[Node]]]:
        """The top-level statements of each namespace."""
        sections: list[tuple[Compiler, list[Node]]] = [(Compiler(self.path, self.source, Names()), [])]
        pending = [self._root] if self._root.is_error else parts(self._root)[::-1]
        while pending:
            node, (compiler, statements) = pending.pop(), sections[-1]
            if node.type == "namespace_definition":
                name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
                sections.append((Compiler(self.path, self.source, Names(compiler.text(name) if name else "")), []))
                pending += parts(body)[::-1] if body else ()
            elif node.type == "namespace_use_declaration":
                compiler.names.add_imports(compiler.text(node)[3:].rstrip(";"))
            else:
                statements.append(node)
        return sections

    @cached_property
    def classes(self) -> dict[str, ClassBody]:
        bodies = (ClassBody(compiler, node) for compiler, node in self._declarations if node.type in _CLASSES)
        return {body.name.lower(): body for body in bodies}

    @cached_property
    def functions(self) -> list[Function]:
        return [Function(compiler, node) for compiler, node in self._declarations if node.type not in _CLASSES]

    @cached_property
    def _declarations(self) -> list[tuple[Compiler, Node]]:
        """Classes and functions at the top level, also behind an `if`."""
        found = []
        for compiler, statements in self.sections:
            pending = statements[::-1]
            while pending:
                node = pending.pop()
                if node.type in _CLASSES or node.type == "function_definition":
                    found.append((compiler, node))
                elif node.type in _MAY_WRAP_DECLARATIONS:
                    pending += node.named_children[::-1]
        return found

    @cached_property
    def _blocks(self) -> list[Statement]:
        return [compiler.block(statements.copy) for compiler, statements in self.sections]

    def run(self, frame: Frame) -> Exit | None:
        for block in self._blocks:
            if (way_out := block(frame)) is not None:
                return way_out
        return None
