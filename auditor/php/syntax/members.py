"""Class references, properties and class constants."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from tree_sitter import Node

from auditor.php.evaluation import properties
from auditor.php.evaluation.paths import Frame
from auditor.php.syntax import field, parts
from auditor.php.syntax.compiler import Compiler, Expression, expression
from auditor.php.values import MISSING, Str, Unknown, Value

if TYPE_CHECKING:
    from auditor.php.evaluation.classes import PhpClass

NAME_NODES = frozenset(("name", "qualified_name", "relative_name", "relative_scope"))
RELATIVE = frozenset(("self", "static", "parent"))
_CHAIN_LINKS = frozenset(("member_access_expression", "member_call_expression"))


def class_reference(compiler: Compiler, node: Node) -> Callable[[Frame], PhpClass | Unknown]:
    if node.type not in NAME_NODES:
        value, at = compiler.expression(node), compiler.span(node)
        return lambda frame: frame.vm.class_of(value(frame), at)
    written = compiler.text(node)
    relative = written.lower()
    if relative not in RELATIVE:
        name = compiler.names.class_name(written)
        return lambda frame: frame.vm.classes.get(name)
    outside = Unknown(f"uses {relative} outside a class", compiler.span(node))
    if relative == "static":
        return lambda frame: frame.static or outside
    if relative == "self":
        return lambda frame: frame.cls or outside
    return lambda frame: (frame.cls and frame.cls.parent) or outside


def member_name(compiler: Compiler, node: Node) -> Expression:
    if node.type != "name":
        return compiler.expression(node)
    name = compiler.text(node)
    return lambda _: name


def static_name(compiler: Compiler, node: Node) -> Expression:
    """Of the property in `A::$name` or `A::$$name`."""
    if node.type != "variable_name":
        return compiler.expression(parts(node)[0])
    name = compiler.variable(node)
    return lambda _: name


def skips_null(node: Node) -> bool:
    """Whether a `?->` at this link of a chain, or before it, lets null through."""
    while node.type in _CHAIN_LINKS:
        node = field(node, "object")
    return node.type.startswith("nullsafe")


@expression("member_access_expression", "nullsafe_member_access_expression")
def _property(compiler: Compiler, node: Node) -> Expression:
    owner, at = compiler.expression(field(node, "object")), compiler.span(node)
    name = member_name(compiler, field(node, "name"))

    def read(frame: Frame) -> Value:
        value = owner(frame)
        return None if value is None and skips_null(node) else properties.read(frame, value, name(frame), at)

    return read


@expression("scoped_property_access_expression")
def _static_property(compiler: Compiler, node: Node) -> Expression:
    reference, at = class_reference(compiler, field(node, "scope")), compiler.span(node)
    member = static_name(compiler, field(node, "name"))

    def read(frame: Frame) -> Value:
        cls = reference(frame)
        if isinstance(cls, Unknown):
            return cls
        if not isinstance(name := member(frame), str):
            return Unknown("is a computed property", at)
        value = cls.statics(name).peek(name)
        return Unknown(f"comes from {cls.short_name}::${name}", at) if value is MISSING else value

    return read


@expression("class_constant_access_expression")
def _class_constant(compiler: Compiler, node: Node) -> Expression:
    (scope, member), at = parts(node), compiler.span(node)
    name = compiler.text(member)
    if (
        name.lower() == "class"
        and scope.type in NAME_NODES
        and (written := compiler.text(scope)).lower() not in RELATIVE
    ):
        class_name = Str(compiler.names.class_name(written))
        class_name.origin = (at,)
        return lambda _: class_name
    reference = class_reference(compiler, scope)
    computed = compiler.expression(parts(member)[0]) if member.named_child_count else None

    def read(frame: Frame) -> Value:
        cls, wanted = reference(frame), computed(frame) if computed else name
        if isinstance(cls, Unknown):
            return cls
        if name.lower() == "class":
            return cls.name
        value = cls.constant(wanted) if isinstance(wanted, str) else MISSING
        return Unknown(f"comes from {cls.short_name}::{name}", at) if value is MISSING else value

    return read
