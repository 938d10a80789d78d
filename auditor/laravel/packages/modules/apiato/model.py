"""What Apiato's provider does in every version: it merges config files and loads helpers."""

from __future__ import annotations

from auditor.laravel.framework.foundation.providers import Providers
from auditor.laravel.packages.modules.apiato import builder, loaders
from auditor.laravel.packages.modules.apiato.builder import Apiato, providers_in
from auditor.laravel.packages.modules.files import include
from auditor.laravel.packages.package import Package
from auditor.laravel.packages.terms import config, env, since, unknown
from auditor.laravel.runtime.context import Context
from auditor.source.paths import php_stem


class Model(Package):
    CONFIG = {
        "apiato": {
            "api": {
                "url": env("API_URL", "http://localhost"),
                "rate-limiter": since(
                    "13.0.0",
                    {
                        "name": env("GLOBAL_API_RATE_LIMITER_NAME", "api"),
                        "enabled": env("GLOBAL_API_RATE_LIMITER_ENABLED", True),
                        "attempts": env("GLOBAL_API_RATE_LIMITER_ATTEMPTS_PER_MIN", "30"),
                        "expires": env("GLOBAL_API_RATE_LIMITER_EXPIRES_IN_MIN", "1"),
                    },
                ),
                **unknown("enable_version_prefix prefix throttle"),
            },
            **unknown("apps defaults hash-id requests"),
        }
    }

    def __init__(self, laravel: Context, name: str) -> None:
        super().__init__(laravel, name)
        self._apiato = laravel.shared(Apiato)
        self.functions.update(apiato=lambda _: self._apiato, shared_path=self._apiato.php_shared_path)

    def register(self) -> None:
        laravel, files = self.laravel, self.laravel.vm.files
        for path in self._apiato.files("configs"):
            laravel.config.merge_file(php_stem(path), files.tree_path(path) or path)
        super().register()
        if self.version[0] < 13:
            providers = providers_in(laravel, self._apiato.files("providers"))
            mains = (name for name in providers if name.rpartition("\\")[2].startswith("Main"))
            for provider in ("App\\Ship\\Providers\\ShipProvider", *mains):
                laravel.shared(Providers).register(provider, self.at)

    def boot(self) -> None:
        for path in self._apiato.files("helpers"):
            include(self.laravel, path, self.at)
        if self.version[0] >= 13:
            builder.define_limiter(self, "apiato.api.rate-limiter", config("apiato.api.rate-limiter.name"))


MODELS = [*builder.MODELS, *loaders.MODELS]
