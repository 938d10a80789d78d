"""Route::inertia()."""

from auditor.laravel.framework.routing.routing import Routing
from auditor.laravel.packages.package import Package


class Model(Package):
    def register(self) -> None:
        routing = self.laravel.shared(Routing)
        self.router_macros["inertia"] = lambda call: routing.declare_page(call, "\\Inertia\\Controller")
