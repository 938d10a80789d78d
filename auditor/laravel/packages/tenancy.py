"""Packages that give each tenant a database of its own."""

from functools import partial

from auditor.laravel.runtime.context import Context
from auditor.laravel.runtime.entries import flatten, shown
from auditor.model.effects import Backend, Tenancy

# For each package: the setting that lists what it switches for a tenant, and what that list holds by default.
_PACKAGES = {
    "stancl/tenancy": ("tenancy.bootstrappers", "Database Cache"),
    "spatie/laravel-multitenancy": ("multitenancy.switch_tenant_tasks", ""),
    "hyn/multi-tenant": ("", "Database"),
    "tenancy/affects-connections": ("", "Database"),
}
_SEPARATES = {Backend.CACHE: "Cache", Backend.REDIS: "Redis", Backend.REDIS_LIMITER: "Redis"}


def package_tenancy(laravel: Context) -> Tenancy | None:
    for package, (setting, default) in _PACKAGES.items():
        if laravel.composer.has(package):
            at = laravel.composer.mention(package)
            listed = flatten(laravel.run(partial(laravel.config.get, setting, at), at)) if setting else []
            switched = " ".join(shown(step).rpartition("\\")[2] for step in listed) or default
            if "Database" in switched:
                return Tenancy(at, tuple(backend for backend, word in _SEPARATES.items() if word in switched))
    return None
