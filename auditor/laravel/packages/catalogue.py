"""Which packages we model. A package's module is imported only for an app that has the package."""

from __future__ import annotations

from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING

from auditor.model.release import Feature
from auditor.php.evaluation.call import Call
from auditor.php.values import Value
from auditor.php.values.objects import Object

if TYPE_CHECKING:
    from auditor.laravel.runtime.context import Laravel

Function = Callable[[Call], Value]

# Each package's module and namespace, in the order in which Composer lists them.
_PACKAGES = {
    "inertiajs/inertia-laravel": ("inertia", "Inertia\\"),
    "konekt/concord": ("concord", "Konekt\\Concord\\"),
    "lab404/laravel-impersonate": ("impersonate", "Lab404\\Impersonate\\"),
    "laravel/fortify": ("fortify", "Laravel\\Fortify\\"),
    "laravel/jetstream": ("fortify", "Laravel\\Fortify\\"),
    "laravel/lumen-framework": ("lumen", "Laravel\\Lumen\\"),
    "laravel/passport": ("passport", "Laravel\\Passport\\"),
    "laravel/sanctum": ("sanctum", "Laravel\\Sanctum\\"),
    "laravel/vapor-core": ("vapor", "Laravel\\Vapor\\"),
    "livewire/livewire": ("livewire", "Livewire\\"),
    "livewire/volt": ("livewire", "Livewire\\"),
    "mcamara/laravel-localization": ("localization", "Mcamara\\LaravelLocalization\\"),
    "monicahq/laravel-cloudflare": ("cloudflare", "Monicahq\\Cloudflare\\"),
    "nwidart/laravel-modules": ("modules", "Nwidart\\Modules\\"),
    "spatie/laravel-package-tools": ("package_tools", "Spatie\\LaravelPackageTools\\"),
    "spatie/laravel-route-attributes": ("route_attributes", "Spatie\\RouteAttributes\\"),
}


class Package:
    """What one package adds. Its module names the subclass `Model`."""

    CLASSES: tuple[type[Object], ...] = ()

    def __init__(self, laravel: Laravel, name: str) -> None:
        self.laravel = laravel
        self.name = name
        self.at = laravel.composer.mention(name)
        self.functions: dict[str, Function] = {}
        self.router_macros: dict[str, Function] = {}

    def register(self) -> None:
        """What its provider does when it is registered."""

    def boot(self) -> None:
        """What its provider does when it boots."""


class Packages:
    def __init__(self, laravel: Laravel) -> None:
        self._laravel = laravel
        self._loaded: dict[str, Package] = {}
        self._registered: set[Package] = set()
        self._installed = [name for name in _PACKAGES if laravel.composer.has(name)]

    def _load(self, name: str) -> Package:
        module = _PACKAGES[name][0]
        if module not in self._loaded:
            self._loaded[module] = import_module(f"{__package__}.{module}").Model(self._laravel, name)
        return self._loaded[module]

    def models(self, short_name: str) -> bool:
        return any(name.endswith(f"/{short_name}") for name in self._installed)

    def discover(self) -> None:
        laravel = self._laravel
        for name in filter(laravel.composer.discovered, self._installed):
            self._register(self._load(name))
        for provider in laravel.composer.local_providers():
            laravel.providers.register(provider, laravel.vm.at)

    def register_provider(self, provider: str) -> None:
        """The app lists a package's provider itself."""
        for name in self._installed:
            if provider.startswith(_PACKAGES[name][1]):
                self._register(self._load(name))

    def _register(self, package: Package) -> None:
        if package not in self._registered:
            self._registered.add(package)
            self._laravel.run(package.register, package.at)
            self._laravel.providers.at_boot(package.boot, package.at)

    def model(self, class_name: str) -> type[Object] | None:
        owners = (self._load(name) for name in self._installed if class_name.startswith(_PACKAGES[name][1]))
        return next((model for package in owners for model in package.CLASSES if class_name == model.NAME), None)

    def function(self, name: str) -> Function | None:
        return next((package.functions[name] for package in self._loaded.values() if name in package.functions), None)

    def router_macro(self, name: str) -> Function | None:
        if name in ("auth", "resetpassword", "confirmpassword", "emailverification"):
            from auditor.laravel.packages.ui import auth_routes

            return auth_routes
        if name in ("controller", "controllers") and self._laravel.release.newest_has(Feature.IMPLICIT_CONTROLLERS):
            from auditor.laravel.framework.routing.implicit import implicit_routes

            return implicit_routes
        macros = (package.router_macros for package in self._loaded.values())
        return next((known[name] for known in macros if name in known), None)
