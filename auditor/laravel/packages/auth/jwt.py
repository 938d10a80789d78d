"""jwt-auth and its fork, whose facade and service try a password in attempt()."""

from auditor.laravel.framework.auth.guards import Auth
from auditor.laravel.runtime.aliases import also_named
from auditor.laravel.runtime.context import Component, Context
from auditor.php.evaluation.call import Call
from auditor.php.evaluation.classes import PhpClass
from auditor.php.values import Value


class JwtAuth(Component):
    NAME = "JWTAuth"

    def missing_method(self, call: Call) -> Value:
        return self.call_static(self.laravel, call, self.cls)

    @classmethod
    def call_static(cls, laravel: Context, call: Call, php_class: PhpClass) -> Value:
        return Auth(laravel).php_validate(call) if call.name.lower() == "attempt" else call.unfollowed(cls.NAME)


MODELS = also_named(
    JwtAuth,
    *(
        f"{vendor}\\JWTAuth\\{name}"
        for vendor in ("Tymon", "PHPOpenSourceSaver")
        for name in ("JWTAuth", "Facades\\JWTAuth")
    ),
)
