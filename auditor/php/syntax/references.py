"""References to properties and to the elements of arrays."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING
from weakref import WeakSet

from tree_sitter import Node

from auditor.php.evaluation.paths import Aliased, Frame, Reference
from auditor.php.syntax import field, parts
from auditor.php.syntax.compiler import Compiler, Expression, expression
from auditor.php.syntax.members import class_reference, member_name
from auditor.php.syntax.variables import changed_copy
from auditor.php.values import MISSING, Array, Missing, Unknown, Value, each_option
from auditor.php.values.objects import Cells, Object
from auditor.source.span import Span

if TYPE_CHECKING:
    from auditor.php.evaluation.machine import Machine

Locate = Callable[[Frame], Reference | None]


class CellReference(Reference):
    """A property, static or not."""

    def __init__(self, owner: Cells, name: str) -> None:
        super().__init__()
        self._owner, self._name = owner, name

    def read(self) -> Value | Missing:
        return self._owner.peek(self._name)

    def write(self, vm: Machine, value: Value) -> None:
        if not isinstance(self.read(), Aliased):
            vm.paths.store(self._owner, self._name, value)


class ElementReference(Reference):
    def __init__(self, vm: Machine, array: Reference, key: Value, at: Span) -> None:
        super().__init__()
        self._vm, self._array, self.key, self._at = vm, array, key, at
        array.parts = array.parts or WeakSet()
        array.parts.add(self)

    def _container(self) -> Value:
        return None if (container := self._array.read()) is MISSING else container

    def read(self) -> Value | Missing:
        if self.properties:
            return super().read()
        return self._vm.element(self._container(), self.key, self._at)

    def write(self, vm: Machine, value: Value) -> None:
        if self.properties:
            super().write(vm, value)
            return
        changed = each_option(self._container(), lambda option: changed_copy(vm, option, self.key, value, self._at))
        self._array.write(vm, changed)


def locate(compiler: Compiler, node: Node) -> Locate:
    """How to get a reference to what a node names; there is none to the result of a call."""
    at = compiler.span(node)
    if (
        node.type == "variable_name"
        and (name := compiler.variable(node)) not in ("this", "GLOBALS")
        and not (name[0] == "_" and name.isupper())
    ):
        return lambda frame: frame.reference(name)
    if node.type == "subscript_expression":
        base, *index = parts(node)
        array, key = locate(compiler, base), compiler.expression(index[0]) if index else None

        def element(frame: Frame) -> Reference | None:
            if (container := array(frame)) is None or isinstance(container.read(), Object):
                return None
            return ElementReference(frame.vm, container, key(frame) if key else _next_key(container), at)

        return element
    if node.type == "member_access_expression":
        owner, member = compiler.expression(field(node, "object")), member_name(compiler, field(node, "name"))

        def instance_property(frame: Frame) -> Reference | None:
            holder, name = owner(frame), member(frame)
            if isinstance(holder, Object) and isinstance(name, str) and holder.peek(name) is not MISSING:
                return CellReference(holder, holder.cls.slot(name, frame.cls))
            return None

        return instance_property
    if node.type == "scoped_property_access_expression" and field(node, "name").type == "variable_name":
        scope, static = class_reference(compiler, field(node, "scope")), compiler.text(field(node, "name"))[1:]
        return lambda frame: (
            None if isinstance(cls := scope(frame), Unknown) else CellReference(cls.statics(static), static)
        )
    return lambda _: None


@expression("by_ref")
def kept_reference(compiler: Compiler, node: Node) -> Expression:
    """`&$place`, or the place alone, as the value of an element or a property."""
    node = parts(node)[0] if node.type == "by_ref" else node
    place, value, at = locate(compiler, node), compiler.expression(node), compiler.span(node)
    return lambda frame: value(frame) if (shared := place(frame)) is None else shared.lose(frame.vm, at)


def _next_key(container: Reference) -> Value:
    array = container.read()
    if not isinstance(array, Array):
        return array if isinstance(array, Unknown) else 0
    longer = array.copy()
    longer.append(None)
    return next(reversed(longer.entries))
