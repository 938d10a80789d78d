"""livewire/volt."""

from auditor.laravel.framework.routing.route import DeclaredRoute
from auditor.laravel.framework.routing.routing import Routing
from auditor.laravel.packages.package import Package
from auditor.laravel.runtime.context import Context
from auditor.php.evaluation.call import Call
from auditor.php.values import Value
from auditor.php.values.objects import Object


class NamedPages:
    """The routes that are given a component apart from their action."""

    def __init__(self, laravel: Context) -> None:
        self._laravel = laravel
        self.components: dict[DeclaredRoute, str] = {}

    def declare(self, call: Call, controller: Value, component: Value) -> Value:
        route = self._laravel.shared(Routing).declare_as("get", call.arg(0, "uri"), controller, call)
        if isinstance(route, DeclaredRoute) and isinstance(component, str):
            self.components[route] = component
        return route


class Volt(Object):
    NAME = "Livewire\\Volt\\Volt"

    @staticmethod
    def php_route(laravel: Context, call: Call) -> Value:
        return laravel.shared(NamedPages).declare(call, None, call.arg(1, "componentName"))


Model = Package


MODELS = [Volt]
