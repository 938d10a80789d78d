"""The packages that can register routes by themselves, and how much of each we read."""

from auditor.laravel.packages.catalogue import _PACKAGES
from auditor.laravel.project.composer import LUMEN, Composer, section
from auditor.model.coverage import PackageCoverage, Reading

_FRAMEWORKS = ("laravel/framework", LUMEN)
# These need nothing at start-up, so the catalogue knows them by a class or a macro and not by name.
_MODELLED_WHEN_USED = ("fideloper/proxy", "laravel/ui", "php-open-source-saver/jwt-auth", "tymon/jwt-auth")


def package_coverage(composer: Composer) -> tuple[PackageCoverage, ...]:
    """Each that has a provider. Without its entry in a lock file, any required package may have one."""
    local = {manifest.name for _, manifest in composer._local}
    names = {name for name in section(composer._root.require) if "/" in name and name not in composer._locked}
    names |= {name for name, each in composer._locked.items() if section(each.extra, "laravel").get("providers")}
    return tuple(PackageCoverage(name, _reading(name, name in local), name in _FRAMEWORKS) for name in sorted(names))


def _reading(package: str, is_local: bool) -> Reading:
    if is_local:
        return Reading.SOURCE
    return Reading.MODEL if package in (*_PACKAGES, *_FRAMEWORKS, *_MODELLED_WHEN_USED) else Reading.NO
