"""One PHP file: parsed and compiled at most once, however many environments boot."""

from __future__ import annotations

import re
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from functools import cached_property
from itertools import islice

from tree_sitter import Node

from auditor.php.evaluation.functions import Function
from auditor.php.evaluation.paths import Exit, Frame
from auditor.php.limits import BoundReached
from auditor.php.syntax import FUNCTIONS, descendants, first_error, parse, parts
from auditor.php.syntax.compiler import Compiler, Statement, does_nothing
from auditor.php.syntax.declarations import ClassBody
from auditor.php.syntax.names import Names
from auditor.php.syntax.outline import Outline
from auditor.source.span import Span

_CLASSES = frozenset(("class_declaration", "interface_declaration", "trait_declaration", "enum_declaration"))
_MAY_WRAP_DECLARATIONS = frozenset(
    ("if_statement", "compound_statement", "colon_block", "else_clause", "else_if_clause")
)
_MAX_HALT_WORDS = 3


class SourceFile:
    def __init__(self, path: str, source: bytes, written_at: Span | None = None) -> None:
        """`written_at` is the place of code that is in no file, as that of eval() is."""
        self._written_at = written_at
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
        return Outline(self.path, self.source)

    @cached_property
    def without_helpers(self) -> SourceFile | None:
        """What is left to run once the functions of `outline.helpers` are declared."""
        rest = self.outline.helpers and SourceFile(self.path, self.outline.helpers[1])
        return rest if rest and rest.error is None else None

    def _compiler(self, namespace: str = "") -> Compiler:
        return Compiler(self.path, self.source, Names(namespace), written_at=self._written_at)

    @cached_property
    def _before_halt(self) -> bytes:
        """PHP reads nothing after `__halt_compiler();`. The word counts only where a statement starts with it."""
        for word in islice(re.finditer(b"__halt_compiler", self.lowered), _MAX_HALT_WORDS):
            root = parse(self.source[: word.start()] + b"_;")
            if not root.has_error and root.children[-1].start_byte == word.start() and root.child_count > 1:
                return self.source[: word.start()]
        return self.source

    @cached_property
    def _parsed(self) -> Node | str:
        """The syntax tree, or why there is none, so that a costly failure happens once."""
        try:
            return parse(self._before_halt)
        except BoundReached as bound:
            return str(bound)

    @property
    def root(self) -> Node:
        if isinstance(self._parsed, str):
            raise BoundReached(self._parsed)
        return self._parsed

    @cached_property
    def error(self) -> Span | None:
        """The first syntax error, wherever it is."""
        if b"\0" in self._before_halt[:1024] or self.source.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
            return Span(self.path, 0, 0)
        node = first_error(self.root, within_bodies=True) if self.root.has_error else None
        return node and self._compiler().error_span(node)

    @cached_property
    def defect(self) -> str | None:
        """Why this is no PHP source at all. It completes "this file ..."."""
        if self.source.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
            return "is saved as UTF-16, which PHP does not run"
        if self.error is not None and re.search(rb"(?m)^(?:<{7}|>{7}) ", self.source):
            return "has the markers of a merge conflict"
        return "is binary or encoded" if b"\0" in self._before_halt[:1024] else None

    @cached_property
    def hidden_code(self) -> str | None:
        """Why the code that this file is loaded for cannot be seen, though PHP would accept the file."""
        nodes = parts(self.root)
        if not any(node.type == "php_tag" for node in nodes):
            printed = self.source.removeprefix(BOM_UTF8).strip()
            return "has no <?php tag, so PHP prints it" if printed and self.path.endswith(".php") else None
        last = self.root.named_children[-1]
        text = last.named_children[-1] if last.type == "text_interpolation" and last.named_child_count else last
        has_payload = text.type == "text" or len(self._before_halt) < len(self.source)
        return "is encoded" if has_payload and self._may_exit() else None

    def _may_exit(self) -> bool:
        """An encoder's stub exits unless its extension, which runs the rest of the file, has taken over."""
        if any(descendants(self.root, "exit_statement", skipping=FUNCTIONS)):
            return True
        names = descendants(self.root, "name", skipping=FUNCTIONS)
        return any(self.lowered[name.start_byte : name.end_byte] in (b"die", b"exit") for name in names)

    @cached_property
    def short_tag(self) -> Span | None:
        """The first `<?`, which opens PHP code on some servers only."""
        if re.search(rb"<\?(?!php|=)", self.lowered) is None:
            return None
        tags = [tag for tag in descendants(self.root, "php_tag") if tag.end_byte - tag.start_byte == len("<?")]
        return min(map(self._compiler().span, tags), default=None)

    @cached_property
    def sections(self) -> list[tuple[Compiler, list[Node]]]:
        """The top-level statements of each namespace."""
        sections: list[tuple[Compiler, list[Node]]] = [(self._compiler(), [])]
        pending = [self.root] if self.root.is_error else parts(self.root)[::-1]
        while pending:
            node, (compiler, statements) = pending.pop(), sections[-1]
            if node.type == "namespace_definition":
                name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
                sections.append((self._compiler(compiler.text(name) if name else ""), []))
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
    def top_level(self) -> set[Node]:
        """What is declared here is known before the file starts to run."""
        return {node for _, statements in self.sections for node in statements}

    @cached_property
    def has_code(self) -> bool:
        """Whether running it does more than declare classes."""
        return not all(node.type in _CLASSES or node.has_error or does_nothing(node) for node in self.top_level)

    @cached_property
    def _blocks(self) -> list[Statement]:
        return [compiler.block(statements.copy) for compiler, statements in self.sections]

    def run(self, frame: Frame) -> Exit | None:
        for block in self._blocks:
            if (way_out := block(frame)) is not None:
                return way_out
        return None
