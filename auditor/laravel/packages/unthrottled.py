"""Parts of packages that are known to add no route and no throttle."""

from auditor.laravel.runtime.context import Context

# Namespaces and classes that an app's controllers extend or use.
_CONTROLLER_PARTS = (
    "Filament\\Pages\\",
    "Filament\\Resources\\Pages\\",
    "Laravel\\Cashier\\Http\\Controllers\\",
    "Laravel\\Fortify\\Http\\Controllers\\",
    "Laravel\\Passport\\Http\\Controllers\\",
    "Laravel\\Vapor\\Http\\Controllers\\",
    "Livewire\\Component",
    "Livewire\\Mechanisms\\",
    "Livewire\\Volt\\Component",
)
_ROUTE_MACROS = {
    "livewire/livewire": ("defer", "lazy"),
    "spatie/laravel-permission": ("permission", "role"),
    "tabuna/breadcrumbs": ("breadcrumbs",),
}


def asks_for_no_throttle(class_name: str) -> bool:
    return class_name.startswith(_CONTROLLER_PARTS)


def is_harmless_macro(laravel: Context, name: str) -> bool:
    return any(name in names and laravel.composer.has(package) for package, names in _ROUTE_MACROS.items())
