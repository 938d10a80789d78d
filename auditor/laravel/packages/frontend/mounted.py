"""A Livewire component as an update request finds it: the client has chosen its public properties."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

from msgspec import Struct
from tree_sitter import Node

from auditor.laravel.framework.http import bags
from auditor.laravel.framework.http.validation import validate_input
from auditor.laravel.packages.frontend.single_files import Closures
from auditor.laravel.runtime.context import Component, Context
from auditor.laravel.runtime.vocabulary import Vocabulary
from auditor.php.evaluation.attributes import read_attributes
from auditor.php.evaluation.call import Call
from auditor.php.evaluation.classes import PhpClass
from auditor.php.evaluation.functions import Function, Method
from auditor.php.syntax import descendants
from auditor.php.syntax.declarations import ClassBody
from auditor.php.values import MISSING, Array, Missing, Unknown, Value
from auditor.php.values.objects import NativeMethod
from auditor.source.span import Span

_FORM = "Livewire\\Form"
_BEFORE_ACTION = ("boot", "hydrate", "booted")
_HARMLESS = Vocabulary(
    "redirect* dispatch* emit* *error *errorbag resetvalidation reset resetexcept fill skiprender js"
)
_GIVES_INPUT = Vocabulary("all except toarray")
_RULE_ATTRIBUTES = ("Livewire\\Attributes\\Validate", "Livewire\\Attributes\\Rule")
_TYPED_IN = Vocabulary("*mail* *pass* *code *otp pin *name *phone*")


class Property(Struct, frozen=True):
    holds: str | None  # a class
    attributes: list[Call] = []


class MountedClass(PhpClass):
    """The app's class without Livewire's own methods, so that it runs alike with and without `vendor/`."""

    def __init__(self, real: PhpClass) -> None:
        super().__init__(real.vm, real.name, model=Mounted)
        self.parent = self.real = real

    def method(self, name: str) -> Method | NativeMethod | None:
        found = self.real.method(name)
        return None if isinstance(found, Method) and found.owner.name.startswith("Livewire\\") else found

    @cached_property
    def public(self) -> dict[str, Property]:
        found: dict[str, Property] = {}
        for part in reversed(own_parts(self.real)):
            if isinstance(body := part.body, Closures):
                found |= {name: Property(holds) for name, holds in body.forms.items()}
            elif body is not None:
                for name, holds, node in self.vm.files.codebase.once(_public_in, body):
                    found[name] = Property(holds, read_attributes(part, body.compiler, node))
        return found


def own_parts(cls: PhpClass) -> list[PhpClass]:
    return [part for part in cls.lineage if part.has_source and not part.package]


def _public_in(body: ClassBody) -> list[tuple[str, str | None, Node]]:
    """The name, the class and the declaration of each public property."""
    found, names, text = [], body.compiler.names, body.compiler.text
    for name, declared in body.members.properties.items():
        if declared.public and (node := _declaration(body, declared.at)) is not None:
            written = node.child_by_field_name("type")
            typed = descendants(written, "named_type") if written else ()
            found.append((name, next((names.class_name(text(each)) for each in typed), None), node))
    return found


def _declaration(body: ClassBody, at: Span) -> Node | None:
    node = body.node.descendant_for_byte_range(at.start, at.end)
    while node is not None and node.type != "property_declaration":
        node = node.parent
    return node


class Mounted(Component):
    """A component or one of its form objects."""

    NAME = "Livewire\\Component"

    def __init__(self, laravel: Context, cls: MountedClass, at: Span) -> None:
        super().__init__(laravel, cls)
        self._class, self._at = cls, at

    def act(self, name: str) -> Value:
        for hook in _BEFORE_ACTION:
            self._call(hook)
        return self._call(name)

    def initial(self, name: str) -> Value | Missing:
        if (declared := self._class.public.get(name)) is None:
            return super().initial(name)
        value = self.properties[name] = self._public(name, declared)
        return value

    def missing_property(self, name: str, at: Span) -> Value:
        for computed in (f"get{name.lower()}property", name.lower()):
            if isinstance(self.cls.method(computed), Method):
                return self.vm.send(self, computed, at)
        if isinstance(self._class.real.body, Closures):
            return bags.field(self.laravel, name, at)
        return Unknown(f"comes from {self.cls.short_name}->{name}", at)

    def missing_method(self, call: Call) -> Value:
        name = call.name.lower()
        if name in ("validate", "validateonly"):
            given = call.arg(name == "validateonly", "rules")
            for rules in self._rules() if given is None else (given,):
                validate_input(self.laravel, rules, call.at)
        elif name in ("only", "pull") and call.args:
            names = call.args[0].values() if isinstance(call.args[0], Array) else call.args
            if name == "pull" and isinstance(call.args[0], str):
                return self.vm.property(self, call.args[0], call.at)
            return Array({each: self.vm.property(self, each, call.at) for each in names if isinstance(each, str)})
        elif name not in _GIVES_INPUT:
            return call.unknown(self.cls.short_name) if name in _HARMLESS else call.unfollowed(self.cls.short_name)
        return bags.field(self.laravel, None, call.at)

    def _call(self, name: str) -> Value:
        if not isinstance(method := self.cls.method(name), Method):
            return None
        return method.invoke(Call(self.vm, name, self._at, self._arguments(method.function)), self, self.cls)

    def _arguments(self, function: Function) -> list[Value]:
        """The client gives those that the container does not."""
        laravel, at = self.laravel, self._at
        chosen = {each.name: bags.field(laravel, each.name, at) for each in function.parameters if not each.class_name}
        return laravel.container.arguments(function, at, Array.named(chosen))

    def _public(self, name: str, declared: Property) -> Value:
        if declared.holds and (held := self.vm.classes.get(declared.holds)).is_a(_FORM):
            return Mounted(self.laravel, MountedClass(held), self._at)
        is_locked = any(attribute.name.endswith("\\Locked") for attribute in declared.attributes)
        if declared.holds or is_locked or (name not in _TYPED_IN and self._mounts(name)):
            return Unknown(f"is the property ${name}, which an earlier request has set", self._at)
        return bags.field(self.laravel, name, self._at)

    def _mounts(self, name: str) -> bool:
        mount = self.cls.method("mount")
        return isinstance(mount, Method) and Vocabulary(name.lower()).place_in(mount.function) is not None

    def _rules(self) -> Iterator[Value]:
        if self.cls.method("rules"):
            yield self._call("rules")
        elif (listed := self._class.real.default("rules")) is not MISSING:
            yield listed
        for name, declared in self._class.public.items():
            written = (each.arg(0, "rule") for each in declared.attributes if each.name in _RULE_ATTRIBUTES)
            if rules := list(written):
                yield Array.named({name: Array.of(rules)})
            if declared.holds and isinstance(form := self.peek(name), Mounted):
                yield from form._rules()
