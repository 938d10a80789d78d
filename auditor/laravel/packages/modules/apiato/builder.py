"""Apiato 13, which bootstrap/app.php configures and then asks for its providers and routes."""

from __future__ import annotations

from auditor.laravel.framework.foundation.events.provider import EventServiceProvider
from auditor.laravel.framework.foundation.provider_classes import RouteServiceProvider
from auditor.laravel.framework.foundation.service_provider import ServiceProvider
from auditor.laravel.framework.foundation.strict import Strict
from auditor.laravel.packages.modules.files import found_in, load_routes
from auditor.laravel.packages.terms import Scope, Term, config, text, when
from auditor.laravel.runtime.aliases import names
from auditor.laravel.runtime.context import Context
from auditor.laravel.runtime.entries import flatten
from auditor.laravel.runtime.illuminate import RATE_LIMITER
from auditor.php.evaluation.call import Call
from auditor.php.evaluation.classes import PhpClass
from auditor.php.evaluation.functions import NativeClosure
from auditor.php.values import Array, Value, each_option
from auditor.php.values.convert import concatenate
from auditor.php.values.objects import Object
from auditor.source.paths import join, php_stem

PACKAGE = "apiato/core"
_FOLDERS = {
    "api": ("Containers/*/*/UI/API/Routes",),
    "configs": ("Ship/Configs", "Containers/*/*/Configs"),
    "helpers": ("Ship/Helpers", "Containers/*/*/Helpers"),
    "providers": ("Ship/Providers", "Containers/*/*/Providers"),
    "web": ("Containers/*/*/UI/WEB/Routes",),
}
_LIMITER = "apiato.api.rate-limiter"
_API_MIDDLEWARE = ["api", when(config(f"{_LIMITER}.enabled"), text("throttle:", config(f"{_LIMITER}.name")))]


def providers_in(laravel: Context, paths: list[str]) -> list[str]:
    files = laravel.vm.files
    opened = (files.open(files.tree_path(path) or path, laravel.vm.at) for path in paths)
    return [body.name for file in opened if file for body in file.classes.values()]


def define_limiter(scope: Scope, key: str, name: Term) -> None:
    """By user, or else by address. `key` is that of its settings."""
    laravel, vm = scope.laravel, scope.laravel.vm
    attempts, minutes = config(f"{key}.attempts"), config(f"{key}.expires")
    at = scope.entry(attempts) or scope.at

    def limit(call: Call) -> Value:
        request = call.arg(0, "request")
        user = each_option(
            vm.send(request, "user", at), lambda one: None if one is None else vm.property(one, "id", at)
        )
        made = vm.call("Illuminate\\Cache\\RateLimiting\\Limit::perMinutes", at, *map(scope.value, (minutes, attempts)))
        return vm.send(made, "by", at, vm.send(request, "ip", at) if user is None else user)

    def define() -> None:
        vm.send(laravel.container.make(RATE_LIMITER, at), "for", at, scope.value(name), NativeClosure(vm, limit))

    scope.provided(config(f"{key}.enabled"), define)


class Apiato(Strict):
    """It stands for its builder and for the settings of its routes too."""

    NAME = "Apiato\\Foundation\\Apiato"
    DEFAULTS = {"prefix": "/", "versioned": True}
    FLUENT = names("""
        create routing withCommands withEvents withFactories withMigrations withRepositories withSeeders
        withTranslations withViews
    """)
    HARMLESS = names("commands factory localization migrations repository seeding view")

    def __init__(self, laravel: Context, cls: PhpClass | None = None) -> None:
        super().__init__(laravel, cls)
        self.scope = Scope(laravel, PACKAGE)
        self._app = self.vm.files.absolute(join(laravel.folder, "app"))
        for kind, folders in _FOLDERS.items():
            self.properties[kind] = Array.of(f"{self._app}/{folder}" for folder in folders)

    def files(self, kind: str) -> list[str]:
        nested = kind not in ("configs", "helpers")
        return [
            path
            for folder in flatten(self.get(kind))
            for path in found_in(self.laravel, folder, self.scope.at, nested=nested)
        ]

    @staticmethod
    def php_configure(laravel: Context, call: Call) -> Value:
        return laravel.shared(Apiato)

    php_instance = php_configure

    def php_shared_path(self, call: Call) -> Value:
        return concatenate((self._app, "/Ship/", call.arg(0, "path")), call.at)

    def php_with_configs(self, call: Call) -> Value:
        kind = next(kind for kind in _FOLDERS if kind in call.name.lower())
        self.set(kind, Array.of(call.all_arguments()))
        return self

    php_with_helpers = php_load_api_routes_from = php_load_web_routes_from = php_with_configs

    def php_with_routing(self, call: Call) -> Value:
        if (callback := call.arg(0, "callback")) is not None:
            self.vm.call(callback, call.at, self)
        return self

    def php_prefix_api_urls_with(self, call: Call) -> Value:
        self.set("prefix", call.arg(0, "prefix", "/"))
        return self

    def php_get_api_prefix(self, call: Call) -> Value:
        return self.get("prefix")

    def php_disable_api_version_auto_prefix(self, call: Call) -> Value:
        self.set("versioned", False)
        return self

    def php_resolve_api_version_using(self, call: Call) -> Value:
        self.set("resolver", call.first_argument())
        return self

    def php_providers(self, call: Call) -> Value:
        return Array.of(providers_in(self.laravel, self.files("providers")))

    def php_events(self, call: Call) -> Value:
        return Array({})

    def php_web_routes(self, call: Call) -> Value:
        return Array.of(self.files("web"))

    def php_register_api_routes(self, call: Call) -> Value:
        scope = self.scope
        at = scope.entry(_API_MIDDLEWARE) or scope.at
        shared = {"middleware": scope.value(_API_MIDDLEWARE), "domain": scope.value(config("apiato.api.url"))}
        for path in self.files("api"):
            prefix = scope.value(text(self.get("prefix"), when(self.get("versioned"), self._version_of(path, call))))
            load_routes(self.laravel, path, shared | {"prefix": prefix}, at)
        return None

    def _version_of(self, path: str, call: Call) -> Value:
        """A file is named such as ListUsers.v1.private.php."""
        resolver = self.get("resolver")
        return (
            php_stem(path).partition(".")[2].partition(".")[0]
            if resolver is None
            else self.vm.call(resolver, call.at, path)
        )


def heir(name: str, parent: type[Object]) -> type[Object]:
    """A class that adds nothing to one of Laravel's."""
    return type(parent.__name__, (parent,), {"NAME": name, "PARENT": parent.NAME})


MODELS = [
    Apiato,
    *(
        heir(f"Apiato\\Core\\Providers\\{parent.__name__}", parent)
        for parent in (EventServiceProvider, RouteServiceProvider, ServiceProvider)
    ),
]
