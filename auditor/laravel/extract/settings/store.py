"""Which cache store holds the counters."""

from auditor.laravel.runtime.context import Laravel
from auditor.model.application import Store
from auditor.model.release import Feature
from auditor.php.values import Value, origin_of
from auditor.php.values.convert import is_null
from auditor.source.span import Span


def limiter_store(laravel: Laravel, fallback: Span) -> Store:
    def setting(key: str) -> Value:
        return laravel.run(lambda: laravel.config.get(key, fallback), fallback)

    name = setting("cache.limiter") if laravel.release.newest_has(Feature.LIMITER_STORE) else None
    seen = len(laravel.env.reads)
    if is_null(name) or name == "":
        name = setting("cache.default")
    entry = laravel.config.last_entry
    origin = tuple(at for at in origin_of(name) if at != fallback)
    if name is None:
        # PHP's null, which is also what env() makes of the word, names the null store.
        lines = [read.at for read in list(laravel.env.reads.values())[seen:] if read and read.at]
        return Store("null" if entry or lines else None, entry or fallback, tuple(lines))
    driver = "null" if name == "null" else setting(f"cache.stores.{name}.driver") if isinstance(name, str) else None
    sqlite = False
    if driver == "database":
        connection = setting(f"cache.stores.{name}.connection")
        connection = connection if isinstance(connection, str) else setting("database.default")
        sqlite = isinstance(connection, str) and setting(f"database.connections.{connection}.driver") == "sqlite"
    return Store(str(driver) if isinstance(driver, str) else None, entry or fallback, origin, sqlite)
