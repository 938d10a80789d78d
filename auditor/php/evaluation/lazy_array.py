"""A file that returns an array literal, evaluated one entry at a time."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cached_property

from tree_sitter import Node

from auditor.php.evaluation.machine import Machine
from auditor.php.evaluation.paths import Frame
from auditor.php.syntax import parts
from auditor.php.syntax.compiler import Compiler
from auditor.php.syntax.source_file import SourceFile
from auditor.php.values import Key, Value
from auditor.php.values.convert import to_key_of_name
from auditor.source.span import Span

_STRINGS = ("string", "encapsed_string")
_NOT_CODE = ("php_tag", "text_interpolation", "declare_statement")


class LazyValue:
    """One expression of the file. `prelude` is the statements that have run before the `return`."""

    def __init__(self, frame: Frame, compiler: Compiler, prelude: list[Node], node: Node, entry: Node) -> None:
        self._frame, self._compiler, self._prelude, self._node = frame, compiler, prelude, node
        self.at = compiler.span(entry)  # the key and the value

    @cached_property
    def entries(self) -> dict[Key, LazyValue] | None:
        """None unless this is an array literal whose keys are all plain strings."""
        if self._node.type != "array_creation_expression":
            return None
        entries: dict[Key, LazyValue] = {}
        for item in parts(self._node):
            if (name := _key_of(self._compiler, item)) is None:
                return None
            entries[to_key_of_name(name)] = LazyValue(self._frame, self._compiler, self._prelude, parts(item)[-1], item)
        return entries

    @property
    def code(self) -> bytes:
        return self._compiler.source[self._node.start_byte : self._node.end_byte]

    def evaluate(self) -> Value:
        return self._compiler.expression(self._node)(self._frame)

    def sources(self) -> list[Span]:
        """The statements of the prelude that its variables come through."""
        needed, found = self._variables(self._node), []
        for statement in reversed(self._prelude):
            if needed & (variables := self._variables(statement)):
                needed |= variables
                found.append(self._compiler.span(statement))
        return found

    def _variables(self, root: Node) -> set[str]:
        return {self._compiler.text(node) for node in _below([root]) if node.type == "variable_name"}


def returned_lazily(vm: Machine, file: SourceFile) -> LazyValue | None:
    """Run a file up to its one `return`. None if it is not laid out so simply."""
    if file.error is not None or not vm.files.declare(file):
        return None
    compiler, statements = file.sections[-1]
    code = [node for node in statements if node.type not in _NOT_CODE]
    if not code or code[-1].type != "return_statement" or not (returned := parts(code[-1])):
        return None
    before = code[:-1]
    blocks = (node for node in before if node.type not in ("expression_statement", "function_definition"))
    if any(node.type == "return_statement" for node in _below(blocks)):
        return None
    frame = Frame(vm, {})
    compiler.block(before.copy)(frame)
    return LazyValue(frame, compiler, before, returned[0], returned[0])


def entries_named(file: SourceFile, name: str) -> Iterator[Span]:
    """Each entry with this key, in any array literal of a file."""
    for compiler, statements in file.sections:
        for node in _below(statements):
            if node.type == "array_element_initializer" and _key_of(compiler, node) == name:
                yield compiler.span(node)


def _key_of(compiler: Compiler, item: Node) -> str | None:
    *key, _ = parts(item)
    name = compiler.text(key[0])[1:-1] if key and key[0].type in _STRINGS else None
    return None if name is None or "\\" in name or "$" in name else name


def _below(roots: Iterable[Node]) -> Iterator[Node]:
    pending = list(roots)
    while pending:
        yield (node := pending.pop())
        pending += node.named_children
