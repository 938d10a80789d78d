"""What the audit of an app leaves out, so that a report can say so."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from auditor.audit.choosing import Described
from auditor.audit.request import Request
from auditor.audit.settings import Settings
from auditor.deploy.environments import Environments
from auditor.findings.result import AuditedApp
from auditor.laravel.packages.coverage import package_coverage
from auditor.laravel.project.project import Project
from auditor.model.application import BlindSpot
from auditor.model.coverage import Coverage, InstalledCode
from auditor.model.environment import DEFAULTS, Environment
from auditor.source.paths import join
from auditor.source.span import Span
from auditor.source.tree import Tree, Unreadable

# What Laravel skips when it finds a cache, and the command that removes that.
_CONFIG = ("the config and env files", "config:clear")
_ROUTES = ("the route files", "route:clear")


def coverage(found: Environments, settings: Settings, tree: Tree) -> Coverage:
    return Coverage(
        unread_deployments=tuple(path for path in found.unread if not settings.excludes(tree, path)),
        helm_values=found.by_values,
        rules_off=tuple(sorted(rule for rule in settings.severities if not settings.runs(rule))),
        excluded=settings.exclude,
    )


def with_choice(app: Described, chosen: Sequence[Environment], request: Request) -> Coverage:
    """What holds only in `defaults` is a note, so no fault is hidden by leaving just that out."""
    names = {each.name for each in chosen}
    left_out = tuple(each.name for each in app.environments if each.name not in names)
    return replace(
        app.coverage,
        environments_left_out=() if left_out == (DEFAULTS,) else left_out,
        env_file="" if request.env_file is None else chosen[0].name,
        variables=tuple(request.variables),
    )


def with_packages(covered: Coverage, project: Project) -> Coverage:
    """How a package was read is known only after the boots."""
    composer = project.composer
    installed = (
        InstalledCode(name, folder, composer.mention(name), composer.only_for_development(name))
        for name, folder in project.vendor.folders.items()
    )
    return replace(covered, packages=package_coverage(project), installed=tuple(installed))


def own_files(tree: Tree, apps: Iterable[AuditedApp]) -> dict[str, bytes]:
    """Those that were read, without the source of packages."""
    installed = tuple(f"{package.folder}/" for app in apps for package in app.coverage.installed)
    return {path: content for path, content in tree.files_read().items() if not path.startswith(installed)}


def cached_start_up(tree: Tree, project: Project) -> list[BlindSpot]:
    """A cache that is committed gets deployed. It holds every secret of the app, so it is never opened."""
    folder, release = join(project.folder, "bootstrap/cache"), project.release
    caches = {"config.php": _CONFIG}
    if release.lowest < (7, 0, 0):
        caches["routes.php"] = _ROUTES
    if release.highest >= (7, 0, 0):
        caches["routes-v7.php"] = _ROUTES
    try:
        present = [name for name in caches if tree.is_file(join(folder, name))]
    except Unreadable:
        return []  # the web server's user often owns this folder
    committed = tree.committed() if present else None
    spots = []
    for name in present:
        path, (skipped, command) = join(folder, name), caches[name]
        if committed is None or (tree.real_path(path) or path) in committed:
            reason = f"Laravel uses this cache in place of {skipped} that were audited. `artisan {command}` removes it."
            spots.append(BlindSpot(Span(path, 0, 0), reason))
    return spots
