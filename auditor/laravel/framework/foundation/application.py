"""Illuminate\\Foundation\\Application: the container's face, the app's folders and its environment."""

from __future__ import annotations

from auditor.laravel.framework.foundation.providers import Providers
from auditor.laravel.runtime.aliases import also_named
from auditor.laravel.runtime.context import Component, Context
from auditor.laravel.runtime.entries import shown
from auditor.laravel.runtime.illuminate import HTTP_KERNEL, RATE_LIMITER
from auditor.php.evaluation.call import Call
from auditor.php.evaluation.classes import PhpClass
from auditor.php.values import Array, Unknown, Value, derived, each_option
from auditor.php.values.convert import concatenate, to_bool, truth
from auditor.source.span import Span

# The method that gives each folder, and where it is by default.
FOLDERS = {
    "basepath": "",
    "path": "/app",
    "bootstrappath": "/bootstrap",
    "configpath": "/config",
    "databasepath": "/database",
    "langpath": "/lang",
    "publicpath": "/public",
    "resourcepath": "/resources",
    "storagepath": "/storage",
}
_MOMENT_OF_STEP = {
    ("afterbootstrapping", "RegisterProviders"): "registered",
    ("beforebootstrapping", "BootProviders"): "registered",
    ("afterbootstrapping", "BootProviders"): "booted",
}
_FALSE_ON_THE_WEB = frozenset(
    ("runninginconsole", "runningconsolecommand", "runningunittests", "routesarecached", "configurationiscached")
)


class Application(Component):
    NAME = "Illuminate\\Foundation\\Application"
    INTERFACES = ("Illuminate\\Contracts\\Foundation\\Application", "Illuminate\\Contracts\\Foundation\\CachesRoutes")

    def __init__(self, laravel: Context, cls: PhpClass | None = None) -> None:
        """With a class, PHP is making it; a subclass need not call its parent's constructor."""
        super().__init__(laravel, cls)
        if cls is not None:
            laravel.container.instances["app"] = self

    def php_construct(self, call: Call) -> Value:
        self.set("basePath", self.vm.files.absolute(self.laravel.folder))
        return None

    @staticmethod
    def php_configure(call: Call) -> Value:
        vm = call.vm
        if call.cls is not None:
            vm.instantiate(call.cls, call)
        return vm.instantiate(vm.classes.get("Illuminate\\Foundation\\Configuration\\ApplicationBuilder"), call)

    @staticmethod
    def php_get_instance(laravel: Context, call: Call) -> Value:
        return laravel.app

    # The container

    def php_make(self, call: Call) -> Value:
        return self.laravel.container.make(call.arg(0, "abstract"), call.at, call.arg(1, "parameters"))

    php_get = php_make_with = php_make

    def php_call(self, call: Call) -> Value:
        return self.laravel.container.call(call.arg(0, "callback"), call.at, call.arg(1, "parameters"))

    def php_bind(self, call: Call) -> Value:
        if isinstance(name := call.arg(0, "abstract"), str):
            laravel, shared = self.laravel, not call.name.lower().startswith("bind")
            laravel.container.notice_rebinding(name, call.at)
            laravel.container.bind(name, call.arg(1, "concrete"), shared=shared)
        return None

    php_singleton = php_scoped = php_bind

    def php_bind_if(self, call: Call) -> Value:
        return None if self.php_bound(call) is True else self.php_bind(call)

    php_singleton_if = php_scoped_if = php_bind_if

    def php_instance(self, call: Call) -> Value:
        self.php_bind(call.with_arguments(call.arg(0, "abstract"), call.arg(1, "instance")))
        return call.arg(1, "instance")

    def php_extend(self, call: Call) -> Value:
        if isinstance(name := call.arg(0, "abstract"), str):
            self.laravel.container.notice_rebinding(name, call.at)
        return None

    def php_alias(self, call: Call) -> Value:
        if isinstance(name := call.arg(0, "abstract"), str) and isinstance(alias := call.arg(1, "alias"), str):
            self.laravel.container.alias(name, alias)
        return None

    def php_bound(self, call: Call) -> Value:
        name = call.arg(0, "abstract")
        return (isinstance(name, str) and self.laravel.container.bound(name)) or call.unknown("App")

    php_has = php_bound

    def php_after_resolving(self, call: Call) -> Value:
        container, name, callback = self.laravel.container, call.arg(0, "abstract"), call.arg(1, "callback")
        service = container.id_of(name) if isinstance(name, str) else None
        if service == HTTP_KERNEL:
            container.after_kernel.append(lambda kernel: self.vm.call(callback, call.at, kernel, self))
        elif service == RATE_LIMITER:
            self.vm.call(callback, call.at, container.make(RATE_LIMITER, call.at), self)
        else:
            call.unfollowed()
        return None

    php_resolving = php_after_resolving

    def element(self, key: Value, at: Span) -> Value:
        return self._environment(at) if key == "env" else self.laravel.container.make(key, at)

    def set_element(self, key: Value, value: Value, at: Span) -> None:
        self.vm.send(self, "instance", at, key, value)

    def missing_property(self, name: str, at: Span) -> Value:
        return self.element(name, at)

    # Providers

    def php_register(self, call: Call) -> Value:
        force = truth(call.arg(1, "force")) is True
        return self.laravel.shared(Providers).register(call.arg(0, "provider"), call.at, force=force)

    def php_booting(self, call: Call) -> Value:
        self.laravel.shared(Providers).when(call.name.lower(), call.arg(0, "callback"), call.at)
        return None

    php_booted = php_registered = php_booting

    def php_after_loading_environment(self, call: Call) -> Value:
        self.laravel.shared(Providers).when("configured", call.arg(0, "callback"), call.at)
        return None

    def php_after_bootstrapping(self, call: Call) -> Value:
        if not isinstance(step := call.arg(0, "bootstrapper"), str):
            return call.unfollowed()
        moment = _MOMENT_OF_STEP.get((call.name.lower(), step.rpartition("\\")[2]), "configured")
        self.laravel.shared(Providers).when(moment, call.arg(1, "callback"), call.at)
        return None

    php_before_bootstrapping = php_after_bootstrapping

    def php_is_booted(self, call: Call) -> Value:
        return self.laravel.shared(Providers).booted

    # The environment

    def _environment(self, at: Span) -> Value:
        return self.laravel.config.get("app.env", at, "production")

    def php_environment(self, call: Call) -> Value:
        current = self._environment(call.at)
        if not call.args:
            return current
        patterns = call.args[0].values() if isinstance(call.args[0], Array) else call.args

        from auditor.laravel.framework.support.strings import matches as wildcard_match

        def matches(name: Value) -> Value:
            if isinstance(name, Unknown) or any(isinstance(pattern, Unknown) for pattern in patterns):
                return derived(name, *patterns)
            return any(wildcard_match(str(pattern), str(name)) for pattern in patterns)

        return each_option(current, matches)

    def php_is_local(self, call: Call) -> Value:
        return self.php_environment(call.with_arguments(call.name.lower().removeprefix("is")))

    php_is_production = php_is_local

    def php_has_debug_mode_enabled(self, call: Call) -> Value:
        return to_bool(self.laravel.config.get("app.debug", call.at))

    def php_get_namespace(self, call: Call) -> Value:
        laravel = self.laravel
        folder = f"{laravel.folder}/app".lstrip("/")
        return next((prefix for prefix, folders in laravel.composer.psr4.items() if folder in folders), "App\\")

    def php_version(self, call: Call) -> Value:
        release = self.laravel.release
        return release.text if release.lowest == release.highest else call.unknown("App")

    def php_use_environment_path(self, call: Call) -> Value:
        """Every file that is named .env-something and lies in the app's folder is audited anyway."""
        given = shown(next(iter(call.all_arguments()), None))
        if not given.startswith(".env") and self.vm.files.tree_path(given) != self.laravel.folder:
            self.laravel.blind(call.at, "This moves the env file to where we do not look; see --env-file.")
        return self

    php_load_environment_from = php_use_environment_path

    # Folders

    def folder(self, method: str, below: Value, at: Span) -> Value:
        base = self.get(method) or self.vm.files.absolute(self.laravel.folder) + FOLDERS[method]
        if below is None or below == "":
            return base
        return concatenate((base, "" if isinstance(below, str) and below.startswith("/") else "/", below), at)

    def missing_method(self, call: Call) -> Value:
        name = call.name.lower()
        if name in FOLDERS:
            return self.folder(name, call.arg(0, "path"), call.at)
        moved = "path" if name == "useapppath" else name.removeprefix("use")
        if moved in FOLDERS:
            if isinstance(path := call.arg(0, "path"), str):
                self.set(moved, path)
            return self
        if name in _FALSE_ON_THE_WEB or name == "isdownformaintenance":
            return False
        if name == "dontmergeframeworkconfiguration":
            return self
        return super().missing_method(call)


MODELS = also_named(Application, "Illuminate\\Container\\Container")
