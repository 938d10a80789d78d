"""One declared route."""

from __future__ import annotations

import re
from collections.abc import Callable

from auditor.laravel.framework.routing.attributes import Attributes
from auditor.laravel.framework.routing.reader import Action, Reader
from auditor.laravel.runtime.entries import cause, flatten, shown, with_parameters
from auditor.model.routes import Route, Throttle
from auditor.php.evaluation.call import Call
from auditor.php.values import Array, Unknown, Value
from auditor.php.values.objects import Object
from auditor.source.span import Span


def without_binding_fields(pattern: str) -> str:
    return re.sub(r"\{(\w+):[\w:]*(\??)\}", r"{\1\2}", pattern) if ":" in pattern else pattern


def can(call: Call, middleware: str = "can") -> Value:
    return with_parameters(middleware, [call.arg(0, "ability"), *flatten(call.arg(1, "models"))], call.at)


class DeclaredRoute(Object):
    NAME = "Illuminate\\Routing\\Route"

    def __init__(
        self, reader: Reader, methods: tuple[str, ...], uri: str, attributes: Attributes, action: Action, at: Span
    ) -> None:
        super().__init__(reader.vm)
        self._reader = reader
        self.methods = methods
        self.answers = methods  # those that no later route has taken
        self.uri = without_binding_fields(uri)
        self.attributes = attributes
        self.action = action
        self.at = at
        self.origin = reader.origin
        self.guards = len(reader.vm.paths.guards)
        self.conditional = self.guards > 0
        self.in_use: Callable[[], bool] | None = None  # for a package's route that an app may have no use for

    @property
    def domain(self) -> str | None:
        domain = self.attributes.domain
        return domain and without_binding_fields(domain).replace("http://", "").replace("https://", "")

    @property
    def action_name(self) -> str:
        return "@".join(self.action) if isinstance(self.action, tuple) else "Closure"

    def as_model(
        self, middleware: tuple[str, ...] = (), throttles: tuple[Throttle, ...] = (), guests: bool = True
    ) -> Route:
        name, domain = self.attributes.name, self.domain
        address = (str(domain) if domain else None, str(self.uri), None if name is None else str(name))
        action = self.action_name
        return Route(
            self.methods, *address, self.at, middleware, throttles, action, self.origin, self.conditional, guests
        )

    def php_middleware(self, call: Call) -> Value:
        if not (given := call.all_arguments()) or given[0] is None:
            return Array.of(entry.value for entry in self.attributes.middleware)
        self.attributes.middleware += self._reader.entries(Array.of(given), call.at, self.guards)
        return self

    def php_gather_middleware(self, call: Call) -> Value:
        return self.php_middleware(call.with_arguments())

    def php_without_middleware(self, call: Call) -> Value:
        self.attributes.excluded += self._reader.entries(call.arg(0, "middleware"), call.at, self.guards)
        return self

    def php_can(self, call: Call) -> Value:
        return self.php_middleware(call.with_arguments(can(call)))

    def php_name(self, call: Call) -> Value:
        self.attributes.name = (self.attributes.name or "") + shown(call.arg(0, "name"))
        return self

    def php_domain(self, call: Call) -> Value:
        if (domain := call.arg(0, "domain")) is None:
            return self.domain
        self.attributes.domain = self._address_part(domain)
        return self

    def php_prefix(self, call: Call) -> Value:
        self.prepend(self._address_part(call.arg(0, "prefix")))
        return self

    def php_set_uri(self, call: Call) -> Value:
        self.uri = without_binding_fields(self._address_part(call.arg(0, "uri")))
        return self

    def _address_part(self, value: Value) -> str:
        if (unknown := cause(value)) is not None:
            self.attributes.unknown = unknown
        return shown(value)

    def prepend(self, prefix: str) -> None:
        uri = f"{prefix.rstrip('/')}/{self.uri.lstrip('/')}"
        self.uri = without_binding_fields(uri if uri == "/" else uri.strip("/"))

    def php_uses(self, call: Call) -> Value:
        self.action = self._reader.action_of(call.arg(0, "action"), self._reader.group)
        return self

    def php_set_action(self, call: Call) -> Value:
        self._reader.blind(call.at, "This replaces the route's action, and with it perhaps its middleware.")
        return self

    def php_uri(self, call: Call) -> Value:
        return self.uri

    php_get_uri = php_get_path = php_uri

    def php_methods(self, call: Call) -> Value:
        return Array.of(self.methods)

    def php_get_name(self, call: Call) -> Value:
        return self.attributes.name

    def php_named(self, call: Call) -> Value:
        return call.vm.call(
            "Illuminate\\Support\\Str::is", call.at, Array.of(flatten(Array.of(call.args))), self.attributes.name
        )

    def php_get_domain(self, call: Call) -> Value:
        return self.domain

    def php_get_prefix(self, call: Call) -> Value:
        return self.attributes.prefix

    def php_get_action_name(self, call: Call) -> Value:
        return self.action_name

    def php_get_action_method(self, call: Call) -> Value:
        return self.action_name.rpartition("@")[2]

    def php_get_action(self, call: Call) -> Value:
        action = Array({"uses": self.action_name, "controller": self.action_name, "as": self.attributes.name})
        action.rest = call.unknown("Route")
        return action if (key := call.arg(0, "key")) is None else self.vm.element(action, key, call.at)

    def set(self, name: str, value: Value) -> None:
        if name in ("action", "uri", "methods", "computedMiddleware"):
            self._reader.blind(self.vm.at, f"A route's ${name} is changed directly, which we do not follow.")

    def missing_property(self, name: str, at: Span) -> Value:
        return self.uri if name == "uri" else Unknown(f"comes from the route's {name}", at)

    def missing_method(self, call: Call) -> Value:
        if (macro := self._reader.macros.get((self.NAME, call.name))) is not None:
            return macro.bound_to(self).invoke(call)
        if call.name.lower() in ("when", "unless"):
            from auditor.laravel.framework.support.conditionable import when

            return when(call, self)
        if self._reader.laravel.visit.current is self:
            return call.unknown("Route")
        if any(word in call.name.lower() for word in ("throttle", "limit", "middleware")):
            self._reader.unknown_macro(call)
        return self
