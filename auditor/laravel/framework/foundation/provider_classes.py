"""The framework's base classes for service providers."""

from __future__ import annotations

from typing import ClassVar

from auditor.laravel.runtime.context import laravel_of
from auditor.laravel.runtime.illuminate import HTTP_KERNEL, RATE_LIMITER
from auditor.model.release import Feature
from auditor.php.evaluation.call import Call
from auditor.php.evaluation.classes import PhpClass
from auditor.php.evaluation.functions import NativeClosure
from auditor.php.evaluation.machine import Machine
from auditor.php.evaluation.paths import Frame
from auditor.php.values import Array, Value
from auditor.php.values.objects import Object
from auditor.source.span import Span


class ServiceProvider(Object):
    NAME = "Illuminate\\Support\\ServiceProvider"

    def __init__(self, vm: Machine, cls: PhpClass | None = None) -> None:
        super().__init__(vm, cls)
        self._callbacks: dict[str, list[Value]] = {"booting": [], "booted": []}

    def boot(self, at: Span) -> None:
        laravel = laravel_of(self.vm)
        for callback in self._callbacks["booting"]:
            laravel.container.call(callback, at)
        if self.cls.method("boot") is not None:
            laravel.run(lambda: laravel.container.call(Array.of((self, "boot")), at), at)
        for callback in self._callbacks["booted"]:
            laravel.container.call(callback, at)

    def php_construct(self, call: Call) -> Value:
        self.set("app", laravel_of(self.vm).app)
        return None

    def php_register(self, call: Call) -> Value:
        return None

    def php_booting(self, call: Call) -> Value:
        self._callbacks[call.name.lower()].append(call.arg(0, "callback"))
        return None

    php_booted = php_booting

    def php_load_routes_from(self, call: Call) -> Value:
        return laravel_of(self.vm).router.load_file(call.arg(0, "path"), call.at, Frame(self.vm, {}, self, self.cls))

    def php_merge_config_from(self, call: Call) -> Value:
        path, key = call.arg(0, "path"), call.arg(1, "key")
        if isinstance(path, str) and isinstance(key, str) and (inside := self.vm.files.tree_path(path)) is not None:
            laravel_of(self.vm).config.merge_file(key, inside)
        return None

    php_replace_config_recursively_from = php_merge_config_from

    def php_call_after_resolving(self, call: Call) -> Value:
        laravel, name = laravel_of(self.vm), call.arg(0, "name")
        if isinstance(name, str) and laravel.container.id_of(name) in ("router", "config", HTTP_KERNEL, RATE_LIMITER):
            return self.vm.call(call.arg(1, "callback"), call.at, laravel.container.make(name, call.at), laravel.app)
        return call.unfollowed()

    @staticmethod
    def php_default_providers(call: Call) -> Value:
        return DefaultProviders(call.vm)

    def missing_method(self, call: Call) -> Value:
        """A provider that extends a package's class still has the framework's methods."""
        method = type(self).METHODS.get(call.name.lower())
        return method.invoke(call, self, self.cls) if method else super().missing_method(call)


class RouteServiceProvider(ServiceProvider):
    NAME = "Illuminate\\Foundation\\Support\\Providers\\RouteServiceProvider"
    PARENT = ServiceProvider.NAME
    DEFAULTS: ClassVar[dict[str, Value]] = {"namespace": None}

    def php_register(self, call: Call) -> Value:
        if laravel_of(self.vm).release.newest_has(Feature.ROUTES_AFTER_BOOT):
            self._callbacks["booted"].append(self._loader(call.at))
        return None

    def php_boot(self, call: Call) -> Value:
        if not laravel_of(self.vm).release.newest_has(Feature.ROUTES_AFTER_BOOT):
            self.vm.call(self._loader(call.at), call.at)
        return None

    def _loader(self, at: Span) -> Value:
        return NativeClosure(self.vm, lambda _: self.vm.send(self, "loadRoutes", at))

    def php_routes(self, call: Call) -> Value:
        self.set("loadRoutesUsing", call.arg(0, "routesCallback"))
        return self

    @staticmethod
    def php_load_routes_using(call: Call) -> Value:
        laravel_of(call.vm).routing_callback = call.arg(0, "routesCallback")
        return None

    def php_load_routes(self, call: Call) -> Value:
        laravel = laravel_of(self.vm)
        own = self.get("loadRoutesUsing")
        if own is None and self.cls.method("map") is not None:
            own = Array.of((self, "map"))
        with laravel.router.skipped_when_cached():
            for callback in (laravel.routing_callback, own):
                if callback is not None:
                    laravel.container.call(callback, call.at)
        return None

    def missing_method(self, call: Call) -> Value:
        return self.vm.method(laravel_of(self.vm).router, call)


class AggregateServiceProvider(ServiceProvider):
    NAME = "Illuminate\\Support\\AggregateServiceProvider"
    PARENT = ServiceProvider.NAME

    def php_register(self, call: Call) -> Value:
        listed = self.get("providers")
        for provider in listed.values() if isinstance(listed, Array) else ():
            laravel_of(self.vm).providers.register(provider, call.at)
        return None


class DefaultProviders(Object):
    """Holds only what the app adds: the framework's own providers are not run."""

    NAME = "Illuminate\\Support\\DefaultProviders"

    def php_merge(self, call: Call) -> Value:
        merged = Array({})
        merged.extend(self.get("providers"))
        merged.extend(call.arg(0, "providers"))
        self.set("providers", merged)
        return self

    def php_replace(self, call: Call) -> Value:
        replacements = call.arg(0, "replacements")
        added = Array.of(replacements.values()) if isinstance(replacements, Array) else replacements
        return self.php_merge(call.with_arguments(added))

    def php_except(self, call: Call) -> Value:
        kept, removed = self.php_to_array(call), call.arg(0, "providers")
        if isinstance(kept, Array) and isinstance(removed, Array):
            self.set("providers", Array.of(name for name in kept.values() if name not in removed.values()))
        return self

    def php_to_array(self, call: Call) -> Value:
        providers = self.get("providers")
        return Array({}) if providers is None else providers
