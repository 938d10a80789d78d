"""Whether the app gives each tenant a database of its own, in which user ids start again."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from auditor.laravel.runtime.entries import flatten, shown
from auditor.laravel.runtime.texts import mentions
from auditor.model.effects import Backend, Tenancy

if TYPE_CHECKING:
    from auditor.laravel.extract.limiters.middleware import Middleware
    from auditor.laravel.runtime.context import Laravel

# For each package: the setting that lists what it switches for a tenant, and what that list holds by default.
_PACKAGES = {
    "stancl/tenancy": ("tenancy.bootstrappers", "Database Cache"),
    "spatie/laravel-multitenancy": ("multitenancy.switch_tenant_tasks", ""),
    "hyn/multi-tenant": ("", "Database"),
    "tenancy/affects-connections": ("", "Database"),
}
_SEPARATES = {Backend.CACHE: "Cache", Backend.REDIS: "Redis", Backend.REDIS_LIMITER: "Redis"}
_READS_SWITCHED_SETTING = rb"config(?:::get)?\(.(?:database|[\w.]*tenant)"  # looks constant, and may name the tenant
_SWITCHES_DATABASE = (b"setdefaultconnection(", b"database.connections.", b"database.default", b"search_path")


def tenancy(laravel: Laravel, middleware: Sequence[Middleware]) -> Tenancy | None:
    """`middleware` is that of the routes that have a limiter."""
    if any(each.limiter and re.search(_READS_SWITCHED_SETTING, each.text) for each in middleware):
        return None
    for package, (setting, default) in _PACKAGES.items():
        if laravel.composer.has(package):
            at = laravel.composer.mention(package)
            listed = flatten(laravel.run(partial(laravel.config.get, setting, at), at)) if setting else []
            switched = " ".join(shown(step).rpartition("\\")[2] for step in listed) or default
            if "Database" in switched:
                return Tenancy(at, tuple(backend for backend, word in _SEPARATES.items() if word in switched))
    aware = [each for each in middleware if b"tenant" in each.text and each.limiter is None]
    switch = next((each for each in aware if mentions(each.text, _SWITCHES_DATABASE)), None)
    return None if switch is None or any(b"prefix" in each.text for each in aware) else Tenancy(switch.entry.at)
