"""konekt/concord registers each module that its config lists as a service provider."""

from auditor.laravel.framework.foundation.providers import Providers
from auditor.laravel.packages.package import Package
from auditor.laravel.runtime.entries import keyed
from auditor.php.values import OneOf, Unknown


class Model(Package):
    def register(self) -> None:
        laravel = self.laravel
        modules = laravel.config.get("concord.modules", self.at)
        if isinstance(modules, Unknown) and not isinstance(modules, OneOf):
            laravel.blind(self.at, f"The modules of Concord are not known: their list {modules.reason}.")
        for key, value in keyed(modules).items():
            laravel.shared(Providers).register(value if key.isdigit() else key, self.at)
