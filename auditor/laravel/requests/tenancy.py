"""Whether the app gives each tenant a database of its own, in which user ids start again."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from auditor.laravel.requests.texts import mentions
from auditor.laravel.routing.entries import flatten, shown
from auditor.model.effects import Backend, Tenancy

if TYPE_CHECKING:
    from auditor.laravel.requests.middleware import Middleware
    from auditor.laravel.routing.entries import Entry
    from auditor.laravel.state import Laravel

# For each package: the setting that lists what it switches for a tenant, and what that list holds by default.
_PACKAGES = {
    "stancl/tenancy": ("tenancy.bootstrappers", "Database Cache"),
    "spatie/laravel-multitenancy": ("multitenancy.switch_tenant_tasks", ""),
    "hyn/multi-tenant": ("", "Database"),
    "tenancy/affects-connections": ("", "Database"),
}
_SEPARATES = {"Cache": Backend.CACHE, "Redis": Backend.REDIS}
_SWITCHES_DATABASE = (b"setdefaultconnection(", b"database.connections.", b"database.default", b"search_path")


def tenancy(laravel: Laravel, middleware: Middleware, entries: Sequence[Entry]) -> Tenancy | None:
    """`entries` is the middleware of the routes that have a limiter."""
    for package, (setting, default) in _PACKAGES.items():
        if laravel.composer.has(package):
            at = laravel.composer.mention(package)
            listed = flatten(laravel.run(partial(laravel.config.get, setting, at), at)) if setting else []
            switched = " ".join(shown(step).rpartition("\\")[2] for step in listed) or default
            if "Database" in switched:
                return Tenancy(at, tuple(backend for word, backend in _SEPARATES.items() if word in switched))
    switch = middleware.mentioning(entries, lambda text: b"tenant" in text and mentions(text, _SWITCHES_DATABASE))
    if switch is None or middleware.mentioning(entries, lambda text: b"tenant" in text and b"prefix" in text):
        return None
    return Tenancy(middleware.kinds.place(switch)[0])
