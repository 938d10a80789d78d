"""What a declared type does to a scalar that is given to it."""

from __future__ import annotations

from tree_sitter import Node

from auditor.php.syntax.compiler import Compiler
from auditor.php.values import Unknown, Value, each_option
from auditor.php.values.convert import numeric, to_bool, to_float, to_int, to_text
from auditor.php.values.objects import Object
from auditor.source.span import Span

_SCALARS = {"int": to_int, "float": to_float, "string": to_text, "bool": to_bool}  # in the order that PHP tries them
_NAMES = {bool: "bool", int: "int", float: "float"}


class ScalarType:
    """A type that names a scalar, alone or in a union."""

    def __init__(self, names: set[str]) -> None:
        self._names = names

    def convert(self, value: Value, at: Span) -> Value:
        return each_option(value, lambda option: self._convert(option, at))

    def fits(self, value: Value) -> bool:
        """Whether PHP surely accepts what `convert` gave."""
        return isinstance(value, str | int | float) or ("null" if value is None else "array") in self._names

    def _convert(self, value: Value, at: Span) -> Value:
        names = self._names
        if isinstance(value, Object) and names - {"null"} == {"string"}:
            return to_text(value)
        if not isinstance(value, str | int | float):
            return value
        if _NAMES.get(type(value), "string") in names or (value is False and "false" in names):
            return value
        number = numeric(value) if isinstance(value, str) else value
        if number is None:
            names = names - {"int", "float"}
        elif isinstance(number, float) and "float" in names:
            return number
        convert = next((convert for name, convert in _SCALARS.items() if name in names), None)
        return convert(value) if convert else Unknown("is not the number that its type demands", at)


def scalar_type(compiler: Compiler, node: Node | None) -> ScalarType | None:
    if node is None or node.type == "named_type":
        return None
    leaves = node.named_children or [node]
    names = {compiler.text(leaf).lower() for leaf in leaves if not leaf.is_extra}
    names |= {"null"} if node.type == "optional_type" else set()
    return None if names.isdisjoint(_SCALARS) else ScalarType(names)
