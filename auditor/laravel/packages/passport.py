"""Passport's token route, which has a bare `throttle`."""

from __future__ import annotations

from auditor.laravel.framework.routing.router import Router
from auditor.laravel.packages.declaring import RouteSwitch, declare
from auditor.laravel.packages.package import Package
from auditor.laravel.runtime.context import Context
from auditor.laravel.runtime.entries import keyed
from auditor.php.evaluation.call import Call
from auditor.php.evaluation.functions import Closure, NativeClosure
from auditor.php.values import Array, Value
from auditor.source.span import Span

_PACKAGE = "laravel/passport"
_ACTION = "\\Laravel\\Passport\\Http\\Controllers\\AccessTokenController@issueToken"


def _token_route(laravel: Context, attributes: dict[str, Value], at: Span) -> None:
    def token(_: Call) -> Value:
        return declare(laravel, _PACKAGE, at, "POST", "token", _ACTION, "passport.token", "throttle")

    laravel.vm.send(laravel.shared(Router), "group", at, Array.named(attributes), NativeClosure(laravel.vm, token))


class Passport(RouteSwitch):
    NAME = "Laravel\\Passport\\Passport"

    @staticmethod
    def php_routes(laravel: Context, call: Call) -> Value:
        """Up to Passport 10, the app asks for the routes, and a callback can choose among them."""
        chooser = call.arg(0, "callback")
        if not isinstance(chooser, Closure) or any(w in chooser.function.code for w in (b"all(", b"foraccesstokens(")):
            _token_route(laravel, {"prefix": "oauth", **keyed(call.arg(1, "options"))}, call.at)
        return None


class Model(Package):
    def boot(self) -> None:
        laravel = self.laravel
        if not Passport.declined(laravel) and laravel.composer.major(_PACKAGE) >= 11:
            attributes = {"prefix": laravel.config.get("passport.path", self.at, "oauth")}
            _token_route(laravel, attributes | {"middleware": laravel.config.get("passport.middleware")}, self.at)


MODELS = [Passport]
