"""Components that are written in a view: an anonymous class, or Volt's closures."""

from __future__ import annotations

from functools import cached_property

from tree_sitter import Node

from auditor.php.evaluation.functions import Function
from auditor.php.syntax import FUNCTIONS, child_of_type, descendants, field, parts
from auditor.php.syntax.compiler import Compiler
from auditor.php.syntax.declarations import ClassBody, Heading, Initialiser, Members
from auditor.php.syntax.source_file import SourceFile

VOLT_COMPONENT = "Livewire\\Volt\\Component"


class Closures(ClassBody):
    """The class that Volt compiles from a view's top level."""

    def __init__(self, compiler: Compiler, expressions: list[Node], root: Node, name: str) -> None:
        super().__init__(compiler, root, name)
        self._calls = [(self._callee(node), _arguments(node)) for node in map(_start_of_chain, expressions)]
        self._assigned = [node for node in expressions if node.type == "assignment_expression"]

    @cached_property
    def heading(self) -> Heading:
        return Heading(self.name, "class", VOLT_COMPONENT, (), self._traits, self.compiler.error_span(self.node))

    @cached_property
    def members(self) -> Members:
        members, compiler = Members(), self.compiler
        for node in self._assigned:
            target, value = field(node, "left"), _start_of_chain(field(node, "right"))
            closure = next(iter(_arguments(value)), value)
            if target.type == "variable_name" and closure.type in FUNCTIONS:
                function = members.methods[compiler.variable(target).lower()] = Function(compiler, closure)
                function.name = compiler.variable(target)
                function.visibility = "public" if self._callee(value) in ("", "action") else "protected"
        for name, given in self._calls:
            if name in ("rules", "mount", "boot") and given and given[0].type in FUNCTIONS:
                members.methods[name] = Function(compiler, given[0])
            elif name == "rules" and given and given[0].type == "array_creation_expression" and given[0].parent:
                members.properties[name] = Initialiser(compiler, given[0].parent, given[0])
        return members

    @cached_property
    def forms(self) -> dict[str, str]:
        """The class of each property that holds a form object."""
        return {
            self.compiler.text(given[1]).strip("'\"") if given[1:] else "form": name
            for callee, given in self._calls
            if callee == "form" and given
            for name in self._classes(given[0])
        }

    @property
    def _traits(self) -> tuple[str, ...]:
        used = (node for callee, given in self._calls if callee == "uses" for node in given)
        return tuple(name for node in used for name in self._classes(node))

    def _classes(self, node: Node) -> list[str]:
        named = descendants(node, "class_constant_access_expression")
        return [self.compiler.names.class_name(self.compiler.text(parts(each)[0])) for each in named]

    def _callee(self, node: Node) -> str:
        is_call = node.type == "function_call_expression"
        return self.compiler.text(field(node, "function")).rpartition("\\")[2].lower() if is_call else ""


def _start_of_chain(node: Node) -> Node:
    while node.type == "member_call_expression":
        node = field(node, "object")
    return node


def _arguments(node: Node) -> list[Node]:
    given = parts(field(node, "arguments")) if node.type == "function_call_expression" else []
    return [parts(argument)[-1] for argument in given if argument.type == "argument"]


def declared_in(file: SourceFile, name: str) -> ClassBody | None:
    for compiler, statements in file.sections:
        kinds = ("expression_statement", "return_statement")
        expressions = [parts(node)[0] for node in statements if node.type in kinds and parts(node)]
        for node in expressions:
            if node.type == "object_creation_expression" and (body := child_of_type(node, "anonymous_class")):
                return ClassBody(compiler, body, name)
        if (closures := Closures(compiler, expressions, file.root, name)).members.methods:
            return closures
    return None
