"""The packages that can register routes by themselves, and how much of each we read."""

from auditor.laravel.packages.catalogue import PACKAGES
from auditor.laravel.project.composer import LUMEN, Composer
from auditor.model.coverage import PackageCoverage, Reading

_FRAMEWORKS = ("laravel/framework", LUMEN)
# These need nothing at start-up, so the catalogue knows them by a class or a macro and not by name.
_MODELLED_WHEN_USED = ("fideloper/proxy", "laravel/ui", "php-open-source-saver/jwt-auth", "tymon/jwt-auth")


def package_coverage(composer: Composer) -> tuple[PackageCoverage, ...]:
    local, names = composer.local_names, composer.with_providers()
    return tuple(PackageCoverage(name, _reading(name, name in local), name in _FRAMEWORKS) for name in sorted(names))


def _reading(package: str, is_local: bool) -> Reading:
    if is_local:
        return Reading.SOURCE
    return Reading.MODEL if package in (*PACKAGES, *_FRAMEWORKS, *_MODELLED_WHEN_USED) else Reading.NO
