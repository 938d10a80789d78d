"""konekt/concord registers each module that its config lists as a service provider, which loads the module's routes."""

from __future__ import annotations

from auditor.laravel.framework.foundation.providers import Providers
from auditor.laravel.framework.foundation.service_provider import ServiceProvider
from auditor.laravel.framework.support.conditionable import choose
from auditor.laravel.framework.support.inflect import snake
from auditor.laravel.packages.modules.files import found_in, load_routes
from auditor.laravel.packages.package import Package
from auditor.laravel.runtime.aliases import names
from auditor.laravel.runtime.context import Context
from auditor.laravel.runtime.entries import flatten, keyed, shown, unread_part
from auditor.php.evaluation.call import Call
from auditor.php.values import Array, Value
from auditor.php.values.convert import concatenate, to_bool
from auditor.source.paths import php_stem
from auditor.source.span import Span


def _id_of(provider: str) -> str:
    """The key of a module's config."""
    _, in_modules, below = provider.rpartition("Modules\\")
    return ".".join(map(snake, below.strip("\\").split("\\")[: 1 if in_modules else 2]))


def _register_modules(laravel: Context, modules: Value, usual: dict[str, Value], at: Span) -> None:
    if (unread := unread_part(modules)) is not None:
        laravel.blind(at, f"The modules of Concord are not known: their list {unread.reason}.")
    for key, value in keyed(modules).items():
        provider, settings = (value, usual) if key.isdigit() else (key, usual | keyed(value))
        for name, setting in settings.items() if isinstance(provider, str) else ():
            laravel.config.put(f"{_id_of(shown(provider))}.{name}", setting, at)
        laravel.shared(Providers).register(provider, at)


class Module(ServiceProvider):
    NAME = "Konekt\\Concord\\BaseModuleServiceProvider"
    PARENT = ServiceProvider.NAME
    CONFIG_FILE = "module.php"
    HARMLESS = ServiceProvider.HARMLESS | names("""
        areMigrationsEnabled areModelsEnabled areViewsEnabled getKind getManifest registerEnums registerMigrations
        registerModels registerRequestTypes registerViews
    """)

    def php_get_id(self, call: Call) -> Value:
        return _id_of(self.cls.name)

    def php_short_name(self, call: Call) -> Value:
        return _id_of(self.cls.name).rpartition(".")[2]

    def php_get_base_path(self, call: Call) -> Value:
        return self.vm.files.absolute(self.cls.heading.at.file if self.cls.heading else "").rsplit("/", 2)[0]

    def php_get_namespace_root(self, call: Call) -> Value:
        return self.cls.name.removesuffix("\\Providers\\ModuleServiceProvider")

    def php_config(self, call: Call) -> Value:
        key = ".".join((_id_of(self.cls.name), *map(shown, flatten(call.arg(0, "key")))))
        return self.laravel.config.get(key, call.at, call.arg(1, "default"))

    def php_are_routes_enabled(self, call: Call) -> Value:
        return to_bool(self.php_config(call.with_arguments("routes", True)))

    def php_register(self, call: Call) -> Value:
        for path in found_in(self.laravel, f"{shown(self.php_get_base_path(call))}/resources/config", call.at):
            if path.endswith(f"/{self.CONFIG_FILE}"):
                self.php_merge_config_from(call.with_arguments(path, _id_of(self.cls.name)))
        if self.php_config(call.with_arguments("event_listeners")) is True:
            events = self.vm.classes.get(f"{shown(self.php_get_namespace_root(call))}\\Providers\\EventServiceProvider")
            if events.has_source:
                self.laravel.shared(Providers).register(events.name, call.at)
        return None

    def php_boot(self, call: Call) -> Value:
        routes = self.php_config(call.with_arguments("routes", True))
        return choose(call, routes, lambda: self.vm.send(self, "registerRoutes", call.at, routes), lambda: None)

    def php_register_routes(self, call: Call) -> Value:
        routes, short = call.arg(0, "routes"), self.vm.send(self, "shortName", call.at)
        found = found_in(self.laravel, f"{shown(self.php_get_base_path(call))}/resources/routes", call.at)
        usual: dict[str, Value] = {
            "namespace": f"{shown(self.php_get_namespace_root(call))}\\Http\\Controllers",
            "prefix": short,
            "as": concatenate((short, "."), call.at),
            "middleware": Array.of(["web"]),
        }
        if found and (unread := unread_part(routes)) is not None:
            self.laravel.blind(call.at, f"The routes of this module are not known: its config {unread.reason}.")
        by_name = {php_stem(path): path for path in found}
        groups = [keyed(routes)] if "files" in keyed(routes) else list(map(keyed, keyed(routes).values()))
        for group in [{"files": Array.of(by_name)}] if routes is True else groups:
            attributes = {key: group.get(key, value) for key, value in usual.items()}
            for name in filter(by_name.__contains__, map(shown, flatten(group.get("files")))):
                load_routes(self.laravel, by_name[name], attributes, call.at)
        return None


class Box(Module):
    """A module that holds others."""

    NAME = "Konekt\\Concord\\BaseBoxServiceProvider"
    CONFIG_FILE = "box.php"

    def php_register(self, call: Call) -> Value:
        super().php_register(call)
        modules = self.php_config(call.with_arguments("modules"))
        _register_modules(self.laravel, modules, {"routes": self.php_are_routes_enabled(call)}, call.at)
        return None


class Model(Package):
    def register(self) -> None:
        _register_modules(self.laravel, self.laravel.config.get("concord.modules", self.at), {}, self.at)


MODELS = [Box, Module]
