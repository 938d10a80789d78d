"""Facades, and the short aliases that stand for them."""

from __future__ import annotations

from auditor.laravel.runtime.context import laravel_of
from auditor.laravel.runtime.illuminate import RATE_LIMITER
from auditor.php.evaluation.call import Call
from auditor.php.evaluation.classes import PhpClass
from auditor.php.evaluation.functions import Method
from auditor.php.values import Array, Value
from auditor.php.values.objects import Object

NAMESPACE = "Illuminate\\Support\\Facades\\"
REAL_TIME = "Facades\\"
_SERVICES = {
    "App": "app",
    "Auth": "auth",
    "Broadcast": "Illuminate\\Broadcasting\\BroadcastManager",
    "Cache": "cache",
    "Config": "config",
    "File": "files",
    "Hash": "hash",
    "Input": "request",
    "RateLimiter": RATE_LIMITER,
    "Redirect": "redirect",
    "Redis": "redis",
    "Request": "request",
    "Response": "Illuminate\\Contracts\\Routing\\ResponseFactory",
    "Route": "router",
    "Session": "session",
}
DEFAULT_ALIASES = {name: NAMESPACE + name for name in _SERVICES} | {
    name: f"Illuminate\\Support\\{name}" for name in ("Arr", "Str")
}


class Facade(Object):
    NAME = NAMESPACE + "Facade"

    @staticmethod
    def php_default_aliases(call: Call) -> Value:
        return call.vm.call("collect", call.at, Array({}))

    @staticmethod
    def php_get_facade_root(call: Call) -> Value:
        service = _service(call, call.cls) if call.cls else None
        return call.unknown() if service is None else laravel_of(call.vm).container.make(service, call.at)

    @classmethod
    def missing_static_method(cls, call: Call, php_class: PhpClass) -> Value:
        laravel, service = laravel_of(call.vm), _service(call, php_class)
        if service == "router":
            return call.vm.method(laravel.router, call)
        if service == "auth" and call.name.lower() == "routes":
            return call.vm.send(laravel.router, "auth", call.at, *call.all_arguments())
        if service is None:
            return super().missing_static_method(call, php_class)
        return call.vm.method(laravel.container.make(service, call.at), call)


def _service(call: Call, facade: PhpClass) -> Value:
    if facade.in_app and isinstance(accessor := facade.method("getfacadeaccessor"), Method):
        return accessor.invoke(call.with_arguments(), None, facade)
    modelled = next(cls for cls in facade.ancestry if cls.model)
    if modelled.name.startswith(REAL_TIME):
        return modelled.name.removeprefix(REAL_TIME)
    return _SERVICES.get(modelled.short_name)


class AliasLoader(Object):
    NAME = "Illuminate\\Foundation\\AliasLoader"

    @staticmethod
    def php_get_instance(call: Call) -> Value:
        return AliasLoader(call.vm)

    def php_alias(self, call: Call) -> Value:
        if isinstance(alias := call.arg(0, "alias"), str) and isinstance(target := call.arg(1, "class"), str):
            laravel_of(self.vm).class_aliases[alias] = target
        return None
