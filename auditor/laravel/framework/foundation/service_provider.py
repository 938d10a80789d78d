"""The framework's base class for service providers."""

from __future__ import annotations

from functools import partial

from auditor.laravel.framework.foundation.container import after_resolving
from auditor.laravel.framework.foundation.strict import Strict
from auditor.laravel.framework.routing.routing import Routing
from auditor.laravel.runtime.aliases import names
from auditor.laravel.runtime.context import Context
from auditor.laravel.runtime.entries import flatten, keyed, unread_part
from auditor.laravel.runtime.kept import Kept
from auditor.model.release import Feature
from auditor.php.evaluation.call import Call
from auditor.php.evaluation.classes import PhpClass
from auditor.php.evaluation.paths import Frame
from auditor.php.values import Array, OneOf, Unknown, Value
from auditor.php.values.objects import Object
from auditor.source.span import Span

DEFERRABLE = "Illuminate\\Contracts\\Support\\DeferrableProvider"


class ServiceProvider(Strict):
    NAME = "Illuminate\\Support\\ServiceProvider"
    LOADS_ROUTES = False
    HARMLESS = names("""
        addPublishGroup commands compiles ensurePublishArrayInitialized getProviderKey loadFactoriesFrom
        loadJsonTranslationsFrom loadMigrationsFrom loadTranslationsFrom loadViewComponentsAs loadViewsFrom optimizes
        publishes publishesMigrations reloads
    """)

    def __init__(self, laravel: Context, cls: PhpClass | None = None) -> None:
        super().__init__(laravel, cls)
        self._callbacks: dict[str, list[Kept]] = {"booting": [], "booted": []}

    def boot(self, at: Span) -> None:
        laravel = self.laravel
        self._call_back("booting")
        if self.cls.method("boot") is not None:
            laravel.run(lambda: laravel.container.call(Array.of((self, "boot")), at), at, vital=self.LOADS_ROUTES)
        self._call_back("booted")

    def _call_back(self, moment: str) -> None:
        for kept in self._callbacks[moment]:  # a callback can add more
            self.laravel.run(partial(kept.use, partial(self.laravel.container.call, kept.value, kept.at)), kept.at)

    def add_callback(self, moment: str, callback: Value, at: Span) -> None:
        self._callbacks[moment].append(Kept(self.vm, callback, at))

    def php_is_deferred(self, call: Call) -> Value:
        by_property = self.laravel.release.newest_has(Feature.DEFER_PROPERTY) and self.get("defer") is True
        return by_property or self.cls.is_a(DEFERRABLE)

    def php_provides(self, call: Call) -> Value:
        return Array({})

    php_when = php_provides

    def php_construct(self, call: Call) -> Value:
        self.set("app", self.laravel.app)
        return None

    def php_register(self, call: Call) -> Value:
        return None

    def php_booting(self, call: Call) -> Value:
        self.add_callback(call.name.lower(), call.arg(0, "callback"), call.at)
        return None

    php_booted = php_booting

    def php_load_routes_from(self, call: Call) -> Value:
        return self.laravel.shared(Routing).load_file(call.arg(0, "path"), call.at, Frame(self.vm, {}, self, self.cls))

    def php_merge_config_from(self, call: Call) -> Value:
        path, key = call.arg(0, "path"), call.arg(1, "key")
        config = self.laravel.config
        if isinstance(path, OneOf):
            return self.vm.paths.among(
                path, path.inputs, lambda one: self.php_merge_config_from(call.with_arguments(one, key))
            )
        if isinstance(key, OneOf):
            return self.vm.paths.among(
                key, key.inputs, lambda one: self.php_merge_config_from(call.with_arguments(path, one))
            )
        if isinstance(key, Unknown):
            self.laravel.blind(call.at, f"This may give any setting a default: its key {key.reason}.")
        elif isinstance(key, str) and isinstance(path, Unknown):
            config.merge_unknown(key, Unknown(f"may come from a config file whose path {path.reason}", call.at))
        elif isinstance(key, str) and isinstance(path, str) and (inside := self.vm.files.tree_path(path)) is not None:
            config.merge_file(key, inside, recursively="recursively" in call.name.lower())
        return None

    php_replace_config_recursively_from = php_merge_config_from

    def php_call_after_resolving(self, call: Call) -> Value:
        after_resolving(self.laravel, call.arg(0, "name"), call.arg(1, "callback"), call.at)
        return None

    @staticmethod
    def php_default_providers(call: Call) -> Value:
        return DefaultProviders(call.vm)


class DefaultProviders(Object):
    """Holds only what the app adds: the framework's own providers are not run."""

    NAME = "Illuminate\\Support\\DefaultProviders"

    def _with(self, providers: Value) -> Value:
        changed = DefaultProviders(self.vm)
        changed.set("providers", providers)
        return changed

    def php_merge(self, call: Call) -> Value:
        merged = Array.of(flatten(Array.of((self.get("providers"), call.arg(0, "providers")))))
        self.set("providers", merged)
        return self._with(merged)

    def php_replace(self, call: Call) -> Value:
        """The framework's providers come first, and so does whatever takes the place of one."""
        given, listed = call.arg(0, "replacements"), flatten(self.get("providers"))
        new = keyed(given)
        first = [provider for old, provider in new.items() if old.startswith("Illuminate\\") and old not in listed]
        kept = (new.get(name, name) if isinstance(name, str) else name for name in listed)
        return self._with(Array.of((*first, *kept), unread_part(given)))

    def php_except(self, call: Call) -> Value:
        removed = flatten(call.arg(0, "providers"))
        return self._with(Array.of(name for name in flatten(self.get("providers")) if name not in removed))

    def php_to_array(self, call: Call) -> Value:
        providers = self.get("providers")
        return Array({}) if providers is None else providers


MODELS = [ServiceProvider]
