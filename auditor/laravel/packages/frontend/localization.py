"""mcamara/laravel-localization. We show the routes as they are for an address that has no locale in it."""

from auditor.laravel.framework.foundation.facades import Aliases
from auditor.laravel.packages.package import Package
from auditor.php.evaluation.call import Call
from auditor.php.values import Value
from auditor.php.values.objects import Object


class Localization(Object):
    NAME = "Mcamara\\LaravelLocalization\\Facades\\LaravelLocalization"

    @staticmethod
    def php_set_locale(call: Call) -> Value:
        return call.arg(0, "locale")

    @staticmethod
    def php_trans_route(call: Call) -> Value:
        return call.vm.call("trans", call.at, call.arg(0, "routeName"))


class Model(Package):
    def register(self) -> None:
        self.laravel.shared(Aliases).classes.setdefault("LaravelLocalization", Localization.NAME)


MODELS = [Localization]
