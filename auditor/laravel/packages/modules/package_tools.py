"""spatie/laravel-package-tools, the usual base of a package that lives inside the repository."""

from __future__ import annotations

from auditor.laravel.framework.foundation.service_provider import ServiceProvider
from auditor.laravel.framework.foundation.strict import Strict
from auditor.laravel.packages.package import Package
from auditor.laravel.runtime.aliases import names
from auditor.laravel.runtime.entries import flatten, shown
from auditor.php.evaluation.call import Call
from auditor.php.values import Array, Value
from auditor.php.values.convert import concatenate
from auditor.source.span import Span


class Description(Strict):
    NAME = "Spatie\\LaravelPackageTools\\Package"
    FLUENT = names("""
        discoversMigrations hasAssets hasCommand hasCommands hasConsoleCommand hasConsoleCommands hasInertiaComponents
        hasInstallCommand hasMigration hasMigrations hasTranslations hasViewComponent hasViewComponents hasViewComposer
        hasViews publishesServiceProvider runsMigrations sharesDataWithAllViews
    """)
    HARMLESS = names("viewNamespace")

    def php_name(self, call: Call) -> Value:
        self.set("name", call.arg(0, "name"))
        return self

    def php_short_name(self, call: Call) -> Value:
        return shown(self.get("name")).removeprefix("laravel-")

    def php_has_route(self, call: Call) -> Value:
        self.set("routeFileNames", Array.of(flatten(Array.of((self.get("routeFileNames"), *call.all_arguments())))))
        return self

    php_has_routes = php_has_route

    def php_has_config_file(self, call: Call) -> Value:
        self.set("configFileNames", Array.of(flatten(call.arg(0, "configFileName", self.php_short_name(call)))))
        return self

    def php_set_base_path(self, call: Call) -> Value:
        self.set("basePath", call.arg(0, "path"))
        return self

    def php_base_path(self, call: Call) -> Value:
        return concatenate((self.get("basePath"), "/", call.arg(0, "directory")), call.at)

    def missing_property(self, name: str, at: Span) -> Value:
        return Array({}) if name.endswith("FileNames") else super().missing_property(name, at)


class PackageServiceProvider(ServiceProvider):
    NAME = "Spatie\\LaravelPackageTools\\PackageServiceProvider"
    PARENT = ServiceProvider.NAME
    HARMLESS = ServiceProvider.HARMLESS | names("bootingPackage packageBooted packageRegistered registeringPackage")

    def _files(self, folder: str, listing: str, at: Span) -> list[tuple[Value, Value]]:
        package = self.get("package")
        listed = flatten(self.vm.property(package, listing, at))
        return [(self.vm.send(package, "basePath", at, f"../{folder}/{shown(name)}.php"), name) for name in listed]

    def php_new_package(self, call: Call) -> Value:
        return Description(self.laravel)

    def php_get_package_base_dir(self, call: Call) -> Value:
        own = self.cls.heading.at.file.rpartition("/")[0] if self.cls.heading else ""
        return self.vm.files.absolute(own.removesuffix("/Providers"))

    def php_register(self, call: Call) -> Value:
        send, at = self.vm.send, call.at
        send(self, "registeringPackage", at)
        self.set("package", package := send(self, "newPackage", at))
        send(package, "setBasePath", at, send(self, "getPackageBaseDir", at))
        send(self, "configurePackage", at, package)
        for path, name in self._files("config", "configFileNames", at):
            send(self, "mergeConfigFrom", at, path, name)
        return send(self, "packageRegistered", at)

    def php_boot(self, call: Call) -> Value:
        send, at = self.vm.send, call.at
        send(self, "bootingPackage", at)
        for path, _ in self._files("routes", "routeFileNames", at):
            send(self, "loadRoutesFrom", at, path)
        return send(self, "packageBooted", at)


Model = Package


MODELS = [Description, PackageServiceProvider]
