"""The config that the framework itself ships."""

from auditor.laravel.runtime.config_file import NOTHING, Found
from auditor.laravel.runtime.context import Context
from auditor.model.application import Layout
from auditor.model.release import Feature
from auditor.php.values import MISSING, origin_of
from auditor.source.span import Span

# Each setting's variable, if it has one, and its value, in the config that Laravel 11 and later ship.
CONFIG: dict[str, tuple[str | None, str | bool]] = {
    "app.debug": ("APP_DEBUG", False),
    "app.env": ("APP_ENV", "production"),
    "app.fallback_locale": ("APP_FALLBACK_LOCALE", "en"),
    "app.locale": ("APP_LOCALE", "en"),
    "app.name": ("APP_NAME", "Laravel"),
    "app.timezone": (None, "UTC"),
    "app.url": ("APP_URL", "http://localhost"),
    "auth.defaults.guard": ("AUTH_GUARD", "web"),
    "auth.guards.web.driver": (None, "session"),
    "cache.default": ("CACHE_STORE", "database"),
    "database.default": ("DB_CONNECTION", "sqlite"),
    "queue.default": ("QUEUE_CONNECTION", "database"),
    "session.driver": ("SESSION_DRIVER", "database"),
    **{
        f"{connections}.{name}.driver": (None, name)
        for connections, names in (
            ("cache.stores", "array database dynamodb file memcached octane redis"),
            ("database.connections", "mariadb mysql pgsql sqlite sqlsrv"),
        )
        for name in names.split()
    },
}


def default_setting(laravel: Context, key: str, at: Span) -> Found:
    lumen = laravel.layout is Layout.LUMEN
    if key not in CONFIG or not (lumen or laravel.release.newest_has(Feature.SLIM_SKELETON)):
        return NOTHING
    variable, default = ("CACHE_DRIVER", "file") if lumen and key == "cache.default" else CONFIG[key]
    value = laravel.env.get(variable, None, at) if variable else MISSING
    if variable is None or value is MISSING:
        return Found(default)
    line = (known := laravel.env.variable(variable)) and known.at
    return Found(value, None, origin_of(value) or ((line,) if line else ()))
