"""lorisleiva/laravel-actions, whose classes serve as controllers. Method names are in lower case."""

from auditor.laravel.runtime.context import Context

# What stands in for a controller's __invoke(). Without the package, a route to such a class could not be declared.
INVOKE_METHODS = ("ascontroller", "handle")


def middleware_methods(laravel: Context) -> tuple[str, ...]:
    """Those in which a controller can list its middleware, apart from Laravel's own."""
    return ("getcontrollermiddleware",) if laravel.composer.has("lorisleiva/laravel-actions") else ()
