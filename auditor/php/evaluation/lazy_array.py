"""A file that returns an array literal, evaluated one entry at a time."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

from tree_sitter import Node

from auditor.php.evaluation.paths import Frame
from auditor.php.syntax import parts
from auditor.php.syntax.compiler import Compiler
from auditor.php.syntax.source_file import SourceFile
from auditor.php.values import Key, Unknown, Value
from auditor.php.values.convert import to_key_of_name

if TYPE_CHECKING:
    from auditor.php.evaluation.machine import Machine

_STRINGS = ("string", "encapsed_string")


class LazyValue:
    def __init__(self, frame: Frame, compiler: Compiler, node: Node, entry: Node) -> None:
        self._frame, self._compiler, self._node = frame, compiler, node
        self.at = compiler.span(entry)  # the key and the value

    @cached_property
    def entries(self) -> dict[Key, LazyValue] | None:
        """None unless this is an array literal whose keys are all plain strings."""
        if self._node.type != "array_creation_expression":
            return None
        entries: dict[Key, LazyValue] = {}
        for item in parts(self._node):
            *key, value = parts(item)
            name = self._compiler.text(key[0])[1:-1] if key and key[0].type in _STRINGS else None
            if name is None or "\\" in name or "$" in name:
                return None
            entries[to_key_of_name(name)] = LazyValue(self._frame, self._compiler, value, item)
        return entries

    @cached_property
    def value(self) -> Value:
        vars(self)["value"] = Unknown("is defined by itself", self.at)
        return self._compiler.expression(self._node)(self._frame)


def returned_lazily(vm: Machine, file: SourceFile) -> LazyValue | None:
    """Run a file up to its one `return`. None if it is not laid out so simply."""
    if file.error is not None or not vm.files.declare(file):
        return None
    compiler, statements = file.sections[-1]
    code = [node for node in statements if node.type not in ("php_tag", "text_interpolation", "declare_statement")]
    if not code or code[-1].type != "return_statement" or not (returned := parts(code[-1])):
        return None
    blocks = (node for node in code[:-1] if node.type not in ("expression_statement", "function_definition"))
    if any(b"return" in file.lowered[node.start_byte : node.end_byte] for node in blocks):
        return None
    frame = Frame(vm, {})
    compiler.block(lambda: code[:-1])(frame)
    return LazyValue(frame, compiler, returned[0], returned[0])
