"""The routes that authorise broadcast channels."""

from __future__ import annotations

from auditor.laravel.framework.routing.reader import Reader
from auditor.laravel.framework.routing.router import Router
from auditor.laravel.runtime.context import Component
from auditor.laravel.runtime.illuminate import csrf_middleware
from auditor.php.evaluation.call import Call
from auditor.php.evaluation.functions import NativeClosure
from auditor.php.values import Array, Value


class Broadcaster(Component):
    NAME = "Illuminate\\Broadcasting\\BroadcastManager"

    def php_routes(self, call: Call) -> Value:
        laravel, given = self.laravel, call.arg(0, "attributes")
        attributes = given if isinstance(given, Array) and given.entries else Array({"middleware": "web"})
        uri = "broadcasting/user-auth" if call.name.lower() == "userroutes" else "broadcasting/auth"

        def declare(_: Call) -> Value:
            route = self.vm.send(laravel.shared(Router), "match", call.at, Array.of(("get", "post")), uri)
            return self.vm.send(route, "withoutMiddleware", call.at, csrf_middleware(laravel.release))

        with laravel.shared(Reader).declaring_for("framework"):
            return self.vm.send(laravel.shared(Router), "group", call.at, attributes, NativeClosure(self.vm, declare))

    php_channel_routes = php_user_routes = php_routes

    def php_channel(self, call: Call) -> Value:
        """Its callback runs when a client subscribes."""
        return call.unknown("Broadcast")


MODELS = [Broadcaster]
