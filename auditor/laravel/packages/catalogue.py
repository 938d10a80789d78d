"""The packages of one boot."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from auditor.laravel.framework.config.repository import Repository
from auditor.laravel.framework.foundation.providers import Providers
from auditor.laravel.framework.routing.routing import Routing
from auditor.laravel.packages.index import CLASSES, installed
from auditor.laravel.packages.package import Package
from auditor.laravel.runtime.context import Context
from auditor.php import library
from auditor.php.evaluation.call import Call
from auditor.php.library.catalogue import Catalogue
from auditor.php.values import Value
from auditor.php.values.objects import Object

if TYPE_CHECKING:
    from auditor.laravel.packages.frontend.components import Components

_LIVEWIRE = "livewire/livewire"
_AUTH_MACROS = ("auth", "resetpassword", "confirmpassword", "emailverification")


class Packages:
    """A package that is read from source needs its model only for what its routes do to a request."""

    def __init__(self, laravel: Context) -> None:
        self._laravel = laravel
        self._installed = installed(laravel.composer)
        self._modelled = {name: row for name, row in self._installed.items() if name not in laravel.vendor.readable}
        self._catalogue = Catalogue(__package__, {}, CLASSES | dict(self._modelled.values()))
        self._loaded: dict[str, Package] = {}
        self._registered: set[Package] = set()

    def attach(self) -> None:
        """Take part in the boot."""
        laravel, providers = self._laravel, self._laravel.shared(Providers)
        providers.on_discovery.append(self._discover)
        providers.on_package_provider.append(self._register_provider)
        laravel.shared(Repository).modelled_files.update(name.rpartition("/")[2] for name in self._modelled)
        laravel.shared(Routing).package_macros.update(dict.fromkeys(_AUTH_MACROS, self._auth_routes))

    def model(self, name: str) -> type[Object] | None:
        """A class by its lower-case name."""
        return self._catalogue.model(name)

    def function(self, name: str) -> Callable[[Call], Value] | None:
        """A function by its lower-case name. Those of thecodingmachine/safe are PHP's own, but for throwing."""
        if name.startswith("safe\\"):
            return library.function(name.removeprefix("safe\\"))
        return next((package.functions[name] for package in self._loaded.values() if name in package.functions), None)

    def owner_of(self, class_name: str) -> Package | None:
        owners = (name for name, (_, namespace) in self._installed.items() if class_name.startswith(namespace))
        return next(map(self._load, owners), None)

    def components(self) -> Components | None:
        """The app's classes whose methods a client can call through a route of a package."""
        if _LIVEWIRE not in self._installed:
            return None
        from auditor.laravel.packages.frontend.components import Components

        livewire = self._load(_LIVEWIRE)
        in_views = "livewire/volt" in self._installed or livewire.version >= (4, 0, 0)
        return Components(self._laravel, livewire.at, in_views=in_views)

    def _load(self, name: str) -> Package:
        module = self._installed[name][0]
        if module not in self._loaded:
            self._loaded[module] = self._catalogue.module(module).Model(self._laravel, name)
        return self._loaded[module]

    def _discover(self) -> None:
        laravel = self._laravel
        vendor = laravel.vendor
        sources = {name: each.providers for name, each in vendor.readable.items()} | laravel.composer.local_providers()
        rank = {name: position for position, name in enumerate(vendor.order)}
        for name in sorted({*self._modelled, *sources}, key=lambda name: (rank.get(name, len(rank)), name)):
            if not laravel.composer.allows_discovery(name):
                continue
            if name in sources:
                laravel.shared(Providers).load(list(sources[name]), laravel.composer.mention(name))
            else:
                self._register(self._load(name))

    def _register_provider(self, provider: str) -> None:
        """The app lists a package's provider itself."""
        if (package := self.owner_of(provider)) is not None and package.name in self._modelled:
            self._register(package)

    def _register(self, package: Package) -> None:
        if package not in self._registered:
            self._registered.add(package)
            self._laravel.run(package.register, package.at)
            self._laravel.shared(Providers).at_boot(package.boot, package.at)

    def _auth_routes(self, call: Call) -> Value:
        from auditor.laravel.packages.auth.ui import auth_routes

        return auth_routes(self._laravel, call)
