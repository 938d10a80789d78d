"""The check in the framework's own actions for a served disk."""

from auditor.laravel.extract.settings.freezing import setting
from auditor.laravel.runtime.context import Context
from auditor.model.routes import Route


def needs_signature(laravel: Context, route: Route) -> bool | None:
    """For one of the framework's routes. An upload always does, and a download unless the disk is public."""
    family, _, disk = (route.name or "").partition(".")
    if family != "storage":
        return False
    if "PUT" in route.methods:
        return True
    visibility = setting(laravel, f"filesystems.disks.{disk}.visibility")
    return visibility.value != "public" if visibility.known else None
