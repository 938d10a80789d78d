"""Route::inertia()."""

from auditor.laravel.packages.catalogue import Package


class Model(Package):
    def register(self) -> None:
        router = self.laravel.router
        self.router_macros["inertia"] = lambda call: router.declare_page(call, "\\Inertia\\Controller")
