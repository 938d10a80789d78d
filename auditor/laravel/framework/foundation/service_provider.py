"""The framework's base class for service providers."""

from __future__ import annotations

from auditor.laravel.framework.routing.routing import Routing
from auditor.laravel.runtime.context import Component, Context
from auditor.laravel.runtime.illuminate import HTTP_KERNEL, RATE_LIMITER
from auditor.php.evaluation.call import Call
from auditor.php.evaluation.classes import PhpClass
from auditor.php.evaluation.paths import Frame
from auditor.php.values import Array, Value
from auditor.php.values.objects import Object
from auditor.source.span import Span


class ServiceProvider(Component):
    NAME = "Illuminate\\Support\\ServiceProvider"

    def __init__(self, laravel: Context, cls: PhpClass | None = None) -> None:
        super().__init__(laravel, cls)
        self._callbacks: dict[str, list[Value]] = {"booting": [], "booted": []}

    def boot(self, at: Span) -> None:
        laravel = self.laravel
        for callback in self._callbacks["booting"]:
            laravel.container.call(callback, at)
        if self.cls.method("boot") is not None:
            laravel.run(lambda: laravel.container.call(Array.of((self, "boot")), at), at)
        for callback in self._callbacks["booted"]:
            laravel.container.call(callback, at)

    def php_construct(self, call: Call) -> Value:
        self.set("app", self.laravel.app)
        return None

    def php_register(self, call: Call) -> Value:
        return None

    def php_booting(self, call: Call) -> Value:
        self._callbacks[call.name.lower()].append(call.arg(0, "callback"))
        return None

    php_booted = php_booting

    def php_load_routes_from(self, call: Call) -> Value:
        return self.laravel.shared(Routing).load_file(call.arg(0, "path"), call.at, Frame(self.vm, {}, self, self.cls))

    def php_merge_config_from(self, call: Call) -> Value:
        path, key = call.arg(0, "path"), call.arg(1, "key")
        if isinstance(path, str) and isinstance(key, str) and (inside := self.vm.files.tree_path(path)) is not None:
            self.laravel.config.merge_file(key, inside)
        return None

    php_replace_config_recursively_from = php_merge_config_from

    def php_call_after_resolving(self, call: Call) -> Value:
        laravel, name = self.laravel, call.arg(0, "name")
        if isinstance(name, str) and laravel.container.id_of(name) in ("router", "config", HTTP_KERNEL, RATE_LIMITER):
            return self.vm.call(call.arg(1, "callback"), call.at, laravel.container.make(name, call.at), laravel.app)
        return call.unfollowed()

    @staticmethod
    def php_default_providers(call: Call) -> Value:
        return DefaultProviders(call.vm)

    def missing_method(self, call: Call) -> Value:
        """A provider that extends a package's class still has the framework's methods."""
        method = type(self).METHODS.get(call.name.lower())
        return method.invoke(call, self, self.cls) if method else super().missing_method(call)


class DefaultProviders(Object):
    """Holds only what the app adds: the framework's own providers are not run."""

    NAME = "Illuminate\\Support\\DefaultProviders"

    def php_merge(self, call: Call) -> Value:
        merged = Array({})
        merged.extend(self.get("providers"))
        merged.extend(call.arg(0, "providers"))
        self.set("providers", merged)
        return self

    def php_replace(self, call: Call) -> Value:
        replacements = call.arg(0, "replacements")
        added = Array.of(replacements.values()) if isinstance(replacements, Array) else replacements
        return self.php_merge(call.with_arguments(added))

    def php_except(self, call: Call) -> Value:
        kept, removed = self.php_to_array(call), call.arg(0, "providers")
        if isinstance(kept, Array) and isinstance(removed, Array):
            self.set("providers", Array.of(name for name in kept.values() if name not in removed.values()))
        return self

    def php_to_array(self, call: Call) -> Value:
        providers = self.get("providers")
        return Array({}) if providers is None else providers


MODELS = [ServiceProvider]
