"""The framework's providers that an app's own extend."""

from __future__ import annotations

from typing import ClassVar

from auditor.laravel.framework.foundation.service_provider import ServiceProvider
from auditor.laravel.framework.foundation.setup import Setup
from auditor.laravel.framework.routing.router import Router
from auditor.laravel.runtime.aliases import names
from auditor.laravel.runtime.context import Context
from auditor.laravel.runtime.entries import flatten
from auditor.model.release import Feature
from auditor.php.evaluation.call import Call
from auditor.php.evaluation.functions import NativeClosure
from auditor.php.values import Array, Value
from auditor.php.values.convert import truth
from auditor.source.span import Span


class RouteServiceProvider(ServiceProvider):
    NAME = "Illuminate\\Foundation\\Support\\Providers\\RouteServiceProvider"
    PARENT = ServiceProvider.NAME
    DEFAULTS: ClassVar[dict[str, Value]] = {"namespace": None}
    LOADS_ROUTES = True
    HARMLESS = ServiceProvider.HARMLESS | names("loadCachedRoutes setRootControllerNamespace")

    def php_register(self, call: Call) -> Value:
        if self.laravel.release.newest_has(Feature.ROUTES_AFTER_BOOT):
            self.add_callback("booted", self._loader(call.at), call.at)
        return None

    def php_boot(self, call: Call) -> Value:
        if not self.laravel.release.newest_has(Feature.ROUTES_AFTER_BOOT):
            self.vm.call(self._loader(call.at), call.at)
        return None

    def _loader(self, at: Span) -> Value:
        def load(_: Call) -> Value:
            self.vm.send(self, "setRootControllerNamespace", at)
            if truth(self.vm.send(self, "routesAreCached", at)):
                self.laravel.blind(at, "The app says that its routes are cached; we read the route files instead.")
            return self.vm.send(self, "loadRoutes", at)

        return NativeClosure(self.vm, load)

    def php_routes(self, call: Call) -> Value:
        self.set("loadRoutesUsing", call.arg(0, "routesCallback"))
        return self

    @staticmethod
    def php_load_routes_using(laravel: Context, call: Call) -> Value:
        laravel.shared(Setup).routing_callback = call.arg(0, "routesCallback")
        return None

    def php_load_routes(self, call: Call) -> Value:
        laravel = self.laravel
        own = self.get("loadRoutesUsing")
        if own is None and self.cls.method("map") is not None:
            own = Array.of((self, "map"))
        with laravel.loading_of_routes():
            for callback in (laravel.shared(Setup).routing_callback, own):
                if callback is not None:
                    laravel.container.call(callback, call.at)
        return None

    def php_routes_are_cached(self, call: Call) -> Value:
        return self.vm.method(self.laravel.app, call)

    def missing_method(self, call: Call) -> Value:
        if call.name.lower() in self.HARMLESS:
            return super().missing_method(call)
        return self.vm.method(self.laravel.shared(Router), call)


class AggregateServiceProvider(ServiceProvider):
    NAME = "Illuminate\\Support\\AggregateServiceProvider"
    PARENT = ServiceProvider.NAME

    def php_register(self, call: Call) -> Value:
        for provider in flatten(self.get("providers")):
            self.vm.send(self.laravel.app, "register", call.at, provider)
        return None

    def php_provides(self, call: Call) -> Value:
        vm, app = self.vm, self.laravel.app
        providers = (vm.send(app, "resolveProvider", call.at, name) for name in flatten(self.get("providers")))
        return Array.of(flatten(Array.of(vm.send(provider, "provides", call.at) for provider in providers)))


MODELS = [AggregateServiceProvider, RouteServiceProvider]
