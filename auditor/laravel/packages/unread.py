"""What we know of packages that have no model."""

from auditor.laravel.runtime.context import Context
from auditor.laravel.runtime.texts import declares
from auditor.source.span import Span
from auditor.source.tree import join

# Files of the app that a package loads by itself.
_ROUTE_FILES = {
    "backpack/crud": "routes/backpack/custom.php",
    "dcat/laravel-admin": "app/Admin/routes.php",
    "encore/laravel-admin": "app/Admin/routes.php",
    "laravel/mcp": "routes/ai.php",
    "orchid/platform": "routes/platform.php",
}


def report_route_files(laravel: Context) -> None:
    files = laravel.vm.files
    for package, name in _ROUTE_FILES.items():
        if laravel.composer.has(package) and files.tree.is_file(path := join(laravel.folder, name)):
            file = files.open(path, laravel.vm.at)
            if file and declares(file.lowered) and not files.was_included(path):
                laravel.blind(Span(path, 0, 5), f"{package} loads these routes, and we do not read packages.")
