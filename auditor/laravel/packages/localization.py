"""mcamara/laravel-localization. We show the routes as they are for an address that has no locale in it."""

from auditor.laravel.packages.catalogue import Package
from auditor.php.call import Call
from auditor.php.objects import Object
from auditor.php.values import Value


class Localization(Object):
    NAME = "Mcamara\\LaravelLocalization\\Facades\\LaravelLocalization"

    @staticmethod
    def php_set_locale(call: Call) -> Value:
        return call.arg(0, "locale")


class Model(Package):
    CLASSES = (Localization,)
