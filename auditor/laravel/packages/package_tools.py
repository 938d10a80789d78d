"""spatie/laravel-package-tools, the usual base of a package that lives inside the repository."""

from __future__ import annotations

from auditor.laravel.packages.catalogue import Package
from auditor.laravel.provider_classes import ServiceProvider
from auditor.laravel.routing.entries import flatten, shown
from auditor.php.call import Call
from auditor.php.objects import Object
from auditor.php.values import Array, Value


class Description(Object):
    NAME = "Spatie\\LaravelPackageTools\\Package"

    def php_name(self, call: Call) -> Value:
        self.set("name", shown(call.arg(0, "name")).removeprefix("laravel-"))
        return self

    def php_has_route(self, call: Call) -> Value:
        self.set("routes", Array.of((self.get("routes"), *call.all_arguments())))
        return self

    php_has_routes = php_has_route

    def php_has_config_file(self, call: Call) -> Value:
        self.set("configs", call.arg(0, "configFileName", self.get("name")))
        return self

    def missing_method(self, call: Call) -> Value:
        return self


class PackageServiceProvider(ServiceProvider):
    NAME = "Spatie\\LaravelPackageTools\\PackageServiceProvider"
    PARENT = ServiceProvider.NAME

    def _file(self, folder: str, name: Value) -> str:
        own = self.cls.heading.at.file.rpartition("/")[0] if self.cls.heading else ""
        return self.vm.files.absolute(f"{own.removesuffix('/Providers')}/../{folder}/{shown(name)}.php")

    def php_register(self, call: Call) -> Value:
        send, package = self.vm.send, Description(self.vm)
        self.set("package", package)
        send(self, "registeringPackage", call.at)
        send(self, "configurePackage", call.at, package)
        for name in flatten(package.get("configs")):
            send(self, "mergeConfigFrom", call.at, self._file("config", name), name)
        return send(self, "packageRegistered", call.at)

    def php_boot(self, call: Call) -> Value:
        send, package = self.vm.send, self.get("package")
        send(self, "bootingPackage", call.at)
        for name in flatten(package.get("routes")) if isinstance(package, Description) else ():
            send(self, "loadRoutesFrom", call.at, self._file("routes", name))
        return send(self, "packageBooted", call.at)


class Model(Package):
    CLASSES = (PackageServiceProvider,)
