"""konekt/concord registers each module that its config lists as a service provider."""

from auditor.laravel.framework.foundation.providers import Providers
from auditor.laravel.packages.package import Package
from auditor.php.values import Array


class Model(Package):
    def register(self) -> None:
        laravel = self.laravel
        modules = laravel.config.get("concord.modules", self.at)
        for key, value in modules.entries.items() if isinstance(modules, Array) else ():
            # Most modules only list their models, and are not worth parsing.
            if isinstance(name := key if isinstance(key, str) else value, str) and any(
                cls.mentions(b"route", b"register(", b"limiter") for cls in laravel.vm.classes.get(name).lineage
            ):
                laravel.shared(Providers).register(name, self.at)
