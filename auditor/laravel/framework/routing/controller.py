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
from auditor.php.values import Array, Value, first_unknown
from auditor.php.values.objects import Object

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


def listed_members(listed: Value) -> list[Value]:
    return listed.values() if isinstance(listed, Array) else flatten(listed)


class Controller(Component):
    NAME = "Illuminate\\Routing\\Controller"

    def __init__(self, laravel: Context, cls: PhpClass | None = None) -> None:
        super().__init__(laravel, cls)
        self.asked: list[ControllerMiddleware] = []
        self._guards = len(self.vm.paths.guards)

    def php_middleware(self, call: Call) -> Value:
        reader, options = self.laravel.shared(Reader), keyed(call.arg(1, "options"))
        asked = ControllerMiddleware(self.vm)
        asked.entries = reader.entries(call.arg(0, "middleware"), call.at, self._guards)
        asked.properties.update(options)
        self.asked.append(asked)
        return asked

    def php_get_middleware(self, call: Call) -> Value:
        return Array.of((*listed_members(self.get("middleware")), *self.asked))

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
        """A controller that extends a package's class still has the framework's methods."""
        method = self.METHODS.get(call.name.lower())
        return method.invoke(call, self, self.cls) if method else super().missing_method(call)


MODELS = (AuthorizeAttribute, Controller, ControllerMiddleware, MiddlewareAttribute, WithoutMiddlewareAttribute)
