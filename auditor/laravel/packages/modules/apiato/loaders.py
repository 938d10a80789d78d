"""Apiato before 13, where the app's providers extend ones that load the containers."""

from __future__ import annotations

from auditor.laravel.framework.foundation.events.provider import EventServiceProvider
from auditor.laravel.framework.foundation.provider_classes import RouteServiceProvider
from auditor.laravel.framework.foundation.service_provider import ServiceProvider
from auditor.laravel.framework.routing.controller import Controller
from auditor.laravel.framework.routing.router import Router
from auditor.laravel.packages.modules.apiato.builder import Apiato, define_limiter, heir
from auditor.laravel.packages.modules.files import load_routes
from auditor.laravel.packages.terms import config, text, when
from auditor.laravel.runtime.aliases import names
from auditor.laravel.runtime.entries import flatten, keyed
from auditor.laravel.runtime.illuminate import HTTP_KERNEL
from auditor.php.evaluation.call import Call
from auditor.php.values import Array, Value
from auditor.source.paths import php_stem

_NAMESPACE = "Apiato\\Core\\Abstracts\\Providers\\"
_API_MIDDLEWARE = ["api", when(config("apiato.api.throttle.enabled"), "throttle:api")]


class Main(ServiceProvider):
    NAME = f"{_NAMESPACE}MainServiceProvider"
    PARENT = ServiceProvider.NAME
    HARMLESS = ServiceProvider.HARMLESS | names("boot loadAliases")

    def php_register(self, call: Call) -> Value:
        for provider in flatten(self.get("serviceProviders")):
            if self.vm.call("class_exists", call.at, provider) is not False:
                self.vm.send(self.laravel.app, "register", call.at, provider)
        return None


class Middleware(ServiceProvider):
    NAME = f"{_NAMESPACE}MiddlewareServiceProvider"
    PARENT = ServiceProvider.NAME

    def php_boot(self, call: Call) -> Value:
        send, router = self.vm.send, self.laravel.shared(Router)
        for middleware in flatten(self.get("middlewares")):
            send(self.laravel.container.make(HTTP_KERNEL, call.at), "prependMiddleware", call.at, middleware)
        for group, members in keyed(self.get("middlewareGroups")).items():
            for middleware in flatten(members):
                send(router, "pushMiddlewareToGroup", call.at, group, middleware)
        priority = (*flatten(router.get("middlewarePriority")), *flatten(self.get("middlewarePriority")))
        router.set("middlewarePriority", Array.of(dict.fromkeys(priority)))
        for alias, target in (keyed(self.get("routeMiddleware")) | keyed(self.get("middlewareAliases"))).items():
            send(router, "aliasMiddleware", call.at, alias, target)
        return None


class Routes(RouteServiceProvider):
    NAME = f"{_NAMESPACE}RouteServiceProvider"
    PARENT = RouteServiceProvider.NAME

    def php_map(self, call: Call) -> Value:
        apiato = self.laravel.shared(Apiato)
        scope, api = apiato.scope, set(apiato.files("api"))
        for path in sorted((*api, *apiato.files("web")), key=_order):
            if path in api:
                version = php_stem(path).rpartition(".")[0].rpartition(".")[2]
                prefix = text(config("apiato.api.prefix"), when(config("apiato.api.enable_version_prefix"), version))
                attributes = keyed(self.php_get_api_route_group(call.with_arguments(scope.value(prefix))))
                load_routes(self.laravel, path, attributes, scope.entry(_API_MIDDLEWARE) or scope.at)
            else:
                load_routes(self.laravel, path, {"middleware": "web"}, scope.at)
        return None

    php_run_routes_auto_loader = php_map

    def php_get_api_route_group(self, call: Call) -> Value:
        scope = self.laravel.shared(Apiato).scope
        define_limiter(scope, "apiato.api.throttle", "api")
        shared = {"middleware": _API_MIDDLEWARE, "domain": config("apiato.api.url")}
        return scope.value(shared | {"prefix": call.first_argument()})


def _order(path: str) -> tuple[str, str]:
    """By container, with API before WEB, and then by the file's name alone."""
    return path.rpartition("/Routes/")[0], php_stem(path)


MODELS = [
    Main,
    Middleware,
    Routes,
    heir(f"{_NAMESPACE}EventServiceProvider", EventServiceProvider),
    *(heir(f"Apiato\\Core\\Abstracts\\Controllers\\{kind}Controller", Controller) for kind in ("", "Api", "Web")),
]
