"""Lumen's application, which is its own kernel and, before 5.5, its own router."""

from __future__ import annotations

from auditor.laravel.framework.foundation.application import Application
from auditor.laravel.framework.http.request import Request
from auditor.laravel.framework.routing.controller import Controller
from auditor.laravel.framework.routing.reader import Reader
from auditor.laravel.framework.routing.router import Router
from auditor.laravel.packages.package import Package
from auditor.laravel.runtime.aliases import names
from auditor.laravel.runtime.entries import flatten, keyed
from auditor.php.evaluation.call import Call
from auditor.php.values import Array, Value

# Lumen loads these files itself, as the service that needs each is first used.
_LOADED_ON_USE = names("app auth broadcasting cache database filesystems logging queue view")


class LumenApplication(Application):
    NAME = "Laravel\\Lumen\\Application"
    HARMLESS = Application.HARMLESS | names("configureMonologUsing getConfigurationPath prepareForConsoleCommand")
    FLUENT = Application.FLUENT | names("withAliases withEloquent withFacades")

    def php_construct(self, call: Call) -> Value:
        composer = self.laravel.composer
        self.laravel.config.withhold(lambda name: name in _LOADED_ON_USE or composer.may_configure(name))
        return super().php_construct(call)

    def php_load_component(self, call: Call) -> Value:
        self.php_configure(call)
        return call.unknown("App")

    def php_configure(self, call: Call) -> Value:  # type: ignore[override]
        name = call.first_argument()
        self.laravel.config.release(name if isinstance(name, str) else None)
        return None

    def php_middleware(self, call: Call) -> Value:
        added = (*flatten(self.get("middleware")), *flatten(call.arg(0, "middleware")))
        self.set("middleware", Array.of(dict.fromkeys(added)))
        return self

    def php_route_middleware(self, call: Call) -> Value:
        for name, target in keyed(call.arg(0, "middleware")).items():
            self.laravel.shared(Reader).registry.define_alias(name, target)
        return self

    def php_get(self, call: Call) -> Value:
        return self.missing_method(call) if len(call.args) > 1 else self.php_make(call)

    def missing_method(self, call: Call) -> Value:
        if call.name.lower() in Router.METHODS:
            return self.vm.method(self.laravel.shared(Router), call)
        return super().missing_method(call)


class LumenController(Controller):
    NAME = "Laravel\\Lumen\\Routing\\Controller"


class LumenRequest(Request):
    NAME = "Laravel\\Lumen\\Http\\Request"


Model = Package


MODELS = [LumenApplication, LumenController, LumenRequest]
