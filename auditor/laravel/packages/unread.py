"""What we know of packages that have no model."""

from auditor.laravel.runtime.context import Context
from auditor.php.limits import BoundReached
from auditor.php.syntax import parse, parts
from auditor.source.paths import join
from auditor.source.span import Span

# Files of the app that a package loads by itself.
_ROUTE_FILES = {
    "backpack/crud": "routes/backpack/custom.php",
    "dcat/laravel-admin": "app/Admin/routes.php",
    "encore/laravel-admin": "app/Admin/routes.php",
    "laravel/mcp": "routes/ai.php",
    "orchid/platform": "routes/platform.php",
}
_INERT = ("declare_statement", "namespace_use_declaration", "php_tag", "text", "text_interpolation")


def only_chooses_routes(class_name: str, method: str) -> bool:
    """Whether a method that sounds as if it declared routes only picks those that a package documents."""
    return (class_name, method) == ("Dedoc\\Scramble\\Scramble", "routes")


def report_route_files(laravel: Context) -> None:
    files = laravel.vm.files
    for package, name in _ROUTE_FILES.items():
        if laravel.composer.has(package) and files.tree.is_file(path := join(laravel.folder, name)):
            file = None if files.was_included(path) else files.open(path, laravel.vm.at)
            if file is not None and _has_statements(file.source):
                laravel.blind(Span(path, 0, 5), f"{package} loads these routes, and we do not read packages.")


def _has_statements(source: bytes) -> bool:
    """The copy that a package publishes may hold only comments and imports."""
    try:
        return any(node.type not in _INERT for node in parts(parse(source)))
    except BoundReached:
        return True
