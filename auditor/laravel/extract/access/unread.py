"""Code that we do not read, and that may supply a guard or a route's name which the app seems to lack."""

from __future__ import annotations

import re
from collections.abc import Iterable

from auditor.laravel.extract.wiring.middleware import unread_code
from auditor.laravel.extract.wiring.own_code import own_files
from auditor.laravel.packages.dashboards.sentinel import SENTINEL
from auditor.laravel.packages.index import MODELLED_WHEN_USED, PACKAGES, ROUTES_NOT_MODELLED, has_model
from auditor.laravel.project.manifests import Manifest, strings
from auditor.laravel.runtime.context import Context

# What a package says of itself if it signs users in, or loads routes of the app by itself.
_SIGNS_IN = r"""(?ix) auth(?!or\b) | log-?in | sign[-\ ]?in | \bsso\b | saml | oidc | openid | ldap | \bcas\b | identity
    | \busers?\b | \baccounts?\b | admin\w*\ (?:panel|interface|area|dashboard) | cms | modul | discover"""
# And by its name or keywords, if it is a whole site or a part of one.
_BRINGS_PAGES = r"""(?ix) admin | backend | back-?office | commerce | shop | starter | boilerplate | scaffold | preset
    | platform | \bcore\b | \bbase\b | saas | forum | blog | theme"""


def unread(laravel: Context) -> tuple[str, ...]:
    """The model of a package has all of its guards and routes, and a package for development adds none that counts."""
    modelled = {*PACKAGES, *MODELLED_WHEN_USED, SENTINEL} - set(ROUTES_NOT_MODELLED)
    names = (name for name in unread_code(laravel) if name not in modelled and not has_model(name))
    return tuple(name for name in names if not laravel.composer.only_for_development(name))


def may_name_route(laravel: Context, names: Iterable[str]) -> tuple[str, ...]:
    """The packages and files that may give a sign-in page one of these names."""
    composer, others = laravel.composer, unread(laravel)
    files = _unrun_files_naming(laravel, names) if others or composer.has("laravel/folio") else []
    packages = dict.fromkeys(composer.package_of(name) or name for name in others)  # some are providers
    return (*files, *(name for name in packages if _may_have_login(composer.locked(name))))


def _may_have_login(package: Manifest | None) -> bool:
    """A published package says what it is for. A private one can hold anything."""
    if package is None or not package.description or "//packagist.org/" not in str(package.notification_url):
        return True
    labels = " ".join((package.name, *strings(package.keywords)))
    return bool(re.search(_SIGNS_IN, f"{labels} {package.description}") or re.search(_BRINGS_PAGES, labels))


def _unrun_files_naming(laravel: Context, names: Iterable[str]) -> list[str]:
    """Folio's pages name themselves, and a package may load any file."""
    wanted = "|".join(map(re.escape, names))
    naming = re.compile(rf"""(?:\bname\s*[(:]|["']as["']\s*=>)\s*["'](?:{wanted})["']""".encode())
    files = laravel.vm.files
    sources = own_files(laravel.folder, files.codebase).sources()
    return [path for path, source in sources if naming.search(source) and not files.was_included(path)]
