"""Route::impersonate(), from lab404/laravel-impersonate."""

from auditor.laravel.packages.declaring import declare
from auditor.laravel.packages.package import Package
from auditor.php.evaluation.call import Call
from auditor.php.values import Value

_CONTROLLER = "\\Lab404\\Impersonate\\Controllers\\ImpersonateController"
_ROUTES = (("take/{id}/{guardName?}", "take", "impersonate"), ("leave", "leave", "impersonate.leave"))


class Model(Package):
    def register(self) -> None:
        self.router_macros["impersonate"] = self._declare

    def _declare(self, call: Call) -> Value:
        for path, action, name in _ROUTES:
            declare(self.laravel, self.name, call.at, "GET", f"impersonate/{path}", f"{_CONTROLLER}@{action}", name)
        return None
