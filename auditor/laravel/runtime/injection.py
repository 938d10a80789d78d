"""The arguments that the container gives to a constructor or a callback."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Protocol

from tree_sitter import Node

from auditor.php.evaluation.attributes import read_attributes
from auditor.php.evaluation.call import Call
from auditor.php.evaluation.classes import PhpClass
from auditor.php.evaluation.functions import Function, Invokable, Parameter
from auditor.php.evaluation.machine import Machine
from auditor.php.evaluation.paths import Frame
from auditor.php.syntax import field, parts
from auditor.php.values import MISSING, Array, Missing, OneOf, Unknown, Value
from auditor.php.values.objects import Object
from auditor.source.span import Span

ATTRIBUTES = "Illuminate\\Container\\Attributes\\"
_CONTEXTUAL = "Illuminate\\Contracts\\Container\\ContextualAttribute"
# The service that each of the framework's other attributes asks, and how.
_ASKS = {
    "Auth": ("auth", "guard"),
    "Authenticated": ("auth", "user"),
    "Cache": ("cache", "store"),
    "Config": ("config", "get"),
    "CurrentUser": ("auth", "user"),
    "Give": ("app", "make"),
    "RouteParameter": ("request", "route"),
    "Tag": ("app", "tagged"),
}


class Injected(Object):
    """A stand-in for a service, which is built when something first uses it."""

    NAME = "an injected service"

    def __init__(self, vm: Machine, build: Callable[[], Value]) -> None:
        super().__init__(vm)
        self._build: Callable[[], Value] | None = build
        self._built: Value = Unknown("is a service that needs itself", vm.at)

    def real(self) -> Value:
        if (build := self._build) is not None:
            self._build = None
            self._built = build()
        return self._built

    def missing_method(self, call: Call) -> Value:
        return self.vm.method(self.real(), call)

    def missing_property(self, name: str, at: Span) -> Value:
        return self.vm.property(self.real(), name, at)

    def element(self, key: Value, at: Span) -> Value:
        return self.vm.element(self.real(), key, at)

    def elements(self, at: Span) -> Value:
        return self.vm.iterable(self.real(), at)


class Services(Protocol):
    """What injection asks of the container."""

    attribute_handlers: dict[str, Value]

    def id_of(self, name: str) -> str: ...
    def make(self, name: Value, at: Span, given: Value = None) -> Value: ...
    def dependency(self, name: str, at: Span) -> Value: ...
    def prefers_default(self, name: str) -> bool: ...


class Injection:
    """One call. `scope` is the class that declares the function, and `needs` has the contextual bindings."""

    def __init__(
        self, vm: Machine, services: Services, at: Span, scope: PhpClass | None, needs: Mapping[str, Value]
    ) -> None:
        self._vm, self._services, self._at, self._needs = vm, services, at, needs
        self._scope = scope or vm.classes.modelled(Object)

    def arguments(self, function: Function, given: Value) -> list[Value]:
        named = given.entries if isinstance(given, Array) else {}
        spare = [value for key, value in named.items() if isinstance(key, int)]
        arguments: list[Value] = []
        defaults: list[Parameter] = []  # those at the end are left to the function
        nodes = parts(field(function.node, "parameters"))
        for parameter, node in zip(function.parameters, nodes, strict=False):
            value: Value | Missing = named.get(parameter.name, named.get(parameter.class_name or "", MISSING))
            if value is MISSING and node.child_by_field_name("attributes") is not None:
                value = self._from_attributes(read_attributes(self._scope, function.compiler, node))
            if value is MISSING:
                value = self._resolved(parameter)
            if value is MISSING and parameter.default is not None:
                defaults.append(parameter)
                continue
            if value is MISSING and parameter.variadic:
                break
            if value is MISSING:
                value = spare.pop(0) if spare else self._default(parameter)
            arguments += map(self._default, defaults)
            defaults.clear()
            arguments += value.values() if parameter.variadic and isinstance(value, Array) else [value]
        return arguments + ([] if defaults else spare)

    def _default(self, parameter: Parameter) -> Value:
        if parameter.default is None:
            return Unknown(f"is the argument ${parameter.name}, which the container gives", self._at)
        return parameter.default(Frame(self._vm, {}, None, self._scope, self._scope))

    def _resolved(self, parameter: Parameter) -> Value | Missing:
        name = parameter.class_name
        bound = self._needs.get(f"${parameter.name}" if name is None else self._services.id_of(name))
        if bound is not None:
            return self._contextual(parameter, bound)
        if (
            name is None
            or name == "Closure"
            or parameter.variadic
            or (parameter.default and self._services.prefers_default(name))
        ):
            return MISSING
        return self._services.dependency(name, self._at)

    def _contextual(self, parameter: Parameter, bound: Value) -> Value:
        make, at = self._services.make, self._at
        if isinstance(bound, OneOf):
            return self._vm.paths.among(bound, bound.inputs, lambda option: self._contextual(parameter, option))
        if isinstance(bound, Invokable):
            return self._vm.call(bound, at, make("app", at))
        if parameter.class_name is None:
            return self._default(parameter) if bound is None else bound
        if isinstance(bound, Array):
            return Array.of(make(name, at) for name in bound.values())
        return make(parameter.class_name if bound is None else bound, at)

    def _from_attributes(self, attributes: list[Call]) -> Value | Missing:
        vm, at = self._vm, self._at
        for attribute in attributes:
            if attribute.name.startswith(ATTRIBUTES):
                value = self._from_framework(attribute)
                return MISSING if value is None else value
            cls = vm.classes.get(attribute.name)
            if cls.is_a(_CONTEXTUAL):
                instance, app = vm.instantiate(cls, attribute), self._services.make("app", at)
                handler = self._services.attribute_handlers.get(cls.name) or Array.of((instance, "resolve"))
                return vm.call(handler, at, instance, app)
            if not cls.has_source and "\\" in cls.name:
                return Unknown(f"may come from the attribute {cls.short_name}", attribute.at)
        return MISSING

    def _from_framework(self, attribute: Call) -> Value:
        kind = attribute.name.removeprefix(ATTRIBUTES)
        if kind not in _ASKS:
            return Unknown(f"comes from the attribute {kind}", attribute.at)
        service, method = _ASKS[kind]
        arguments = attribute.all_arguments()
        if kind == "Config":
            arguments = [attribute.arg(0, "key"), attribute.arg(1, "default")]
        return self._vm.send(self._services.make(service, self._at), method, attribute.at, *arguments)


def classes_in(function: Function, declared: Node | None) -> list[str]:
    """The classes that one of a function's types names."""
    types = [] if declared is None else [declared] if declared.type == "named_type" else parts(declared)
    compiler = function.compiler
    return [compiler.names.class_name(compiler.text(node)) for node in types if node.type == "named_type"]
