"""The fluent start of a group or a route: Route::prefix(...)->middleware(...)."""

from __future__ import annotations

from copy import copy

from auditor.laravel.framework.routing.attributes import Attributes
from auditor.laravel.framework.routing.resources import PendingResource
from auditor.laravel.framework.routing.route import can
from auditor.laravel.framework.routing.routing import Routing
from auditor.laravel.runtime.entries import Entry
from auditor.model.routes import Loss
from auditor.php.evaluation.call import Call
from auditor.php.values import Array, Value
from auditor.php.values.objects import Object

_WITHOUT_EFFECT = ("where", "scopebindings", "withoutscopedbindings", "missing", "metadata")
_ATTRIBUTES = {
    "as": "as",
    "name": "as",
    "controller": "controller",
    "domain": "domain",
    "namespace": "namespace",
    "prefix": "prefix",
}


def starts_registrar(name: str) -> bool:
    return name in _ATTRIBUTES or name in ("middleware", "withoutmiddleware", "can") or name.startswith(_WITHOUT_EFFECT)


class Registrar(Object):
    NAME = "Illuminate\\Routing\\RouteRegistrar"

    def __init__(self, routing: Routing) -> None:
        super().__init__(routing.vm)
        self._routing = routing
        self._attributes = Attributes()
        self._abilities: Value = None
        self._unattached: tuple[Entry, ...] = ()  # middleware that nothing has been declared with yet
        self._guards = len(routing.vm.paths.guards)

    def _given(self, call: Call) -> Attributes:
        attributes, self._unattached = copy(self._attributes), ()
        attributes.middleware += self._routing.reader.entries(self._abilities, call.at)
        return attributes

    def php_middleware(self, call: Call) -> Value:
        old, given = self._attributes.middleware, Array.of(call.all_arguments())
        self._attributes.middleware = self._routing.reader.replacing(old, given, call.at, self._guards)
        self._unattached = self._attributes.middleware
        return self

    def release(self) -> None:
        """If a variable still holds it and declares routes later, the table sees that the middleware runs."""
        self._routing.reader.registry.losses += ((entry, Loss.UNATTACHED, None) for entry in self._unattached)
        self._unattached = ()

    def php_without_middleware(self, call: Call) -> Value:
        self._attributes.excluded += self._routing.reader.entries(call.arg(0, "middleware"), call.at, self._guards)
        return self

    def php_can(self, call: Call) -> Value:
        self._abilities = can(call)
        return self

    def php_group(self, call: Call) -> Value:
        self._routing.run_group(self._given(call), call.arg(0, "callback"), call.at)
        return self

    def php_get(self, call: Call) -> Value:
        return self._routing.declare(call, self._given(call))

    php_post = php_put = php_patch = php_delete = php_options = php_any = php_match = php_get

    def php_resource(self, call: Call) -> Value:
        return PendingResource(self._routing, call, self._given(call))

    php_api_resource = php_singleton = php_api_singleton = php_resource

    def missing_method(self, call: Call) -> Value:
        name = call.name.lower()
        if (macro := self._routing.reader.macros.get((self.NAME, call.name))) is not None:
            return macro.bound_to(self).invoke(call)
        if name in _ATTRIBUTES:
            key, given = _ATTRIBUTES[name], next(iter(call.all_arguments()), None)
            old = getattr(self._attributes, "name" if key == "as" else key)
            self._routing.reader.set_attribute(
                self._attributes, key, self._routing.reader.if_reached(given, old, self._guards), call.at
            )
        elif not name.startswith(_WITHOUT_EFFECT):
            self._routing.reader.unknown_macro(call)
            self._unattached = ()
        return self
