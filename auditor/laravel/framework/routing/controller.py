"""The base controller, and the objects and attributes through which a controller asks for middleware."""

from __future__ import annotations

from msgspec.structs import replace

from auditor.laravel.framework.routing.reader import Reader
from auditor.laravel.framework.routing.route import can
from auditor.laravel.runtime.context import Component, Context
from auditor.laravel.runtime.entries import Entry, entries_of, flatten, keyed, shown
from auditor.laravel.runtime.illuminate import AUTHORIZE
from auditor.php.evaluation.call import Call
from auditor.php.evaluation.classes import PhpClass
from auditor.php.values import MISSING, Array, Missing, Value, each_option, first_unknown
from auditor.php.values.objects import Object
from auditor.source.span import Span

_ATTRIBUTES = "Illuminate\\Routing\\Attributes\\Controllers\\"
_ABILITIES = {
    "viewAny": ["index"],
    "view": ["show"],
    "create": ["create", "store"],
    "update": ["edit", "update"],
    "delete": ["destroy"],
}


class ControllerMiddleware(Object):
    """Some middleware, and the actions that it is or is not for."""

    NAME = "Illuminate\\Routing\\Controllers\\Middleware"
    entries: tuple[Entry, ...] = ()

    def php_construct(self, call: Call) -> Value:
        self.entries = entries_of(call.arg(0, "middleware"), call.at)
        self.properties.update({"only": call.arg(1, "only"), "except": call.arg(2, "except")})
        return None

    def php_only(self, call: Call) -> Value:
        self.set(call.name.lower(), Array.of(call.all_arguments()))
        return self

    php_except = php_only

    def element(self, key: Value, at: Span) -> Value:
        """As a record in a controller's $middleware."""
        if key == "options":
            return Array({name: value for name, value in self.properties.items() if value is not None})
        return self.missing_property(shown(key), at)

    def missing_property(self, name: str, at: Span) -> Value:
        if name != "middleware":
            return None
        return self.entries[0].value if len(self.entries) == 1 else Array.of(entry.value for entry in self.entries)

    def set(self, name: str, value: Value) -> None:
        if name == "middleware":
            new = entries_of(value, self.vm.at)
            self.entries = as_conditional(self.entries + new) if self.vm.paths.guards else new
        else:
            super().set(name, value)

    def set_element(self, key: Value, value: Value, at: Span) -> None:
        changes = {"only": None, "except": None, **keyed(value)} if key == "options" else {shown(key): value}
        for name, changed in changes.items():
            self.set(name, changed)

    def with_entries(self, entries: tuple[Entry, ...]) -> ControllerMiddleware:
        """Other middleware for the same actions, even if those are chosen later."""
        twin = type(self)(self.vm)
        twin.entries, twin.properties = entries, self.properties
        return twin

    def for_action(self, action: str) -> tuple[Entry, ...]:
        only, excepted = self.get("only"), self.get("except")
        if only is None and excepted is None:
            return self.entries
        if first_unknown(Array.of((only, excepted))) is not None:
            return as_conditional(self.entries)
        return () if (only is not None and action not in flatten(only)) or action in flatten(excepted) else self.entries


class AuthorizeAttribute(ControllerMiddleware):
    NAME = _ATTRIBUTES + "Authorize"

    def php_construct(self, call: Call) -> Value:
        ability = can(call, AUTHORIZE)
        return super().php_construct(call.with_arguments(ability, call.arg(2, "only"), call.arg(3, "except")))


class MiddlewareAttribute(ControllerMiddleware):
    NAME = _ATTRIBUTES + "Middleware"


class WithoutMiddlewareAttribute(ControllerMiddleware):
    NAME = _ATTRIBUTES + "WithoutMiddleware"


def as_conditional(entries: tuple[Entry, ...]) -> tuple[Entry, ...]:
    return tuple(replace(entry, conditional=True) for entry in entries)


class Controller(Component):
    NAME = "Illuminate\\Routing\\Controller"

    def __init__(self, laravel: Context, cls: PhpClass | None = None) -> None:
        super().__init__(laravel, cls)
        self.asked: list[ControllerMiddleware] = []
        self.unknown_calls: list[Call] = []  # of methods that neither we nor the app have
        self._guards = len(self.vm.paths.guards)

    def php_middleware(self, call: Call) -> Value:
        reader, options = self.laravel.shared(Reader), keyed(call.arg(1, "options"))
        asked = ControllerMiddleware(self.vm)
        asked.properties.update(options)
        entries = reader.given_to(call, call.arg(0, "middleware"), self._guards)
        self.asked += (asked.with_entries((entry,)) for entry in entries)
        return asked

    def php_get_middleware(self, call: Call) -> Value:
        return self.get("middleware")

    def peek(self, name: str) -> Value | Missing:
        """$middleware has what was written to it, and then what was asked for since."""
        value = super().peek(name)
        if name != "middleware":
            return value
        records = Array.of(self.asked)

        def with_records(written: Value) -> Value:
            joined = Array({})
            joined.extend(written)
            joined.extend(records)
            return joined

        return each_option(None if value is MISSING else value, with_records)

    def set(self, name: str, value: Value) -> None:
        if name == "middleware":
            self.properties[name], self.asked = self.get(name), []  # for the paths that do not come this way
        elif self._is_left_to_magic(name):
            self.vm.in_magic.add(running := (self, "__set", name))
            try:
                self.vm.send(self, "__set", self.vm.at, name, value)
            finally:
                self.vm.in_magic.discard(running)
            return
        super().set(name, value)

    def _is_left_to_magic(self, name: str) -> bool:
        """The base class declares no property but $middleware, which the evaluator cannot know."""
        if self.cls.method("__set") is None or (self, "__set", name) in self.vm.in_magic:
            return False
        return self.peek(name) is MISSING and self.cls.declared_property(name) is None

    def php_authorize_resource(self, call: Call) -> Value:
        from auditor.laravel.framework.support.inflect import snake

        model = ",".join(map(shown, flatten(call.arg(0, "model"))))
        parameter = ",".join(map(shown, flatten(call.arg(1, "parameter")))) or snake(model.rpartition("\\")[2])
        for ability, actions in _ABILITIES.items():
            subject = model if ability in ("viewAny", "create") else parameter
            asked = self.php_middleware(call.with_arguments(f"can:{ability},{subject}", call.arg(2, "options")))
            self.vm.send(asked, "only", call.at, *actions)
        return None

    def missing_method(self, call: Call) -> Value:
        if call.name.lower() in self.METHODS:
            return self.inherited(call)
        self.unknown_calls.append(call)
        return super().missing_method(call)


MODELS = (AuthorizeAttribute, Controller, ControllerMiddleware, MiddlewareAttribute, WithoutMiddlewareAttribute)
