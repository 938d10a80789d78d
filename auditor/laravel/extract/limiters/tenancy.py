"""Whether the app gives each tenant a database of its own, in which user ids start again."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from auditor.laravel.extract.limiters.middleware import TENANCY, Middleware
from auditor.laravel.extract.usage import own_code
from auditor.laravel.framework.auth.user import user_model
from auditor.laravel.framework.cache.limiters import Limiters
from auditor.laravel.framework.routing.reader import Reader
from auditor.laravel.packages.tenancy import package_tenancy
from auditor.laravel.runtime.context import Context
from auditor.laravel.runtime.symbols import ForeignValue, Symbol, ingredients
from auditor.laravel.runtime.vocabulary import Vocabulary
from auditor.model.effects import Tenancy
from auditor.model.guesses import Guess, Hint
from auditor.php.evaluation.functions import Closure
from auditor.php.values import Array, Text, Unknown, Value

_DATABASE = ("database.default", "database.connections")
_SWITCHING = "database.connections* database.default setdefaultconnection"
_SWITCHES = Vocabulary(_SWITCHING)
_MAY_SWITCH = Vocabulary(f"{_SWITCHING} *tenant* *tenancy* statement unprepared")
_ONE_ID_FOR_ALL = Vocabulary(
    "hasuuids hasversion4uuids hasulids *centralconnection *landlordconnection *systemconnection"
)
_PREFIXES = ("cache.prefix", "database.redis")
_SETS_PREFIX = Vocabulary("*prefix*")
_SWITCHED_SETTING = Vocabulary("database.* *.tenant* tenant.* tenancy.*")  # looks constant, and may name the tenant


def tenancy(laravel: Context, middleware: Sequence[Middleware]) -> Tenancy | None:
    """`middleware` is that of the routes whose limiters count by user."""
    distinct = list(dict.fromkeys(middleware))
    aware = [_Switch(laravel, each) for each in distinct if each.limiter is None and each.uses(_MAY_SWITCH)]
    by_middleware = (Tenancy(each.entry.at, middleware=each.entry.name) for each in aware if each.changes_database)
    found = package_tenancy(laravel) or next(by_middleware, None)
    if found is None or ((model := user_model(laravel)) and _ONE_ID_FOR_ALL.place_in_class(model)):
        return None
    callbacks = (each.callback for each in laravel.shared(Limiters).defined.values())
    in_named = (_SWITCHED_SETTING.place_in(each.function) for each in callbacks if isinstance(each, Closure))
    settings = filter(None, (*(each.uses(_SWITCHED_SETTING) for each in distinct if each.limiter), *in_named))
    hints = (*(hint for each in aware for hint in each.hints()), *(Hint(Guess.TENANT_SETTING, at) for at in settings))
    everywhere = (entry.name for entry in laravel.shared(Reader).registry.global_middleware)
    return replace(
        found, hints=hints, everywhere=any(name == found.middleware or name in TENANCY for name in everywhere)
    )


class _Switch:
    """What a middleware that names tenants or connections changes."""

    def __init__(self, laravel: Context, middleware: Middleware) -> None:
        self._middleware = middleware
        self.entry = middleware.entry
        config, after = laravel.config, dict[str, Value]()
        keys = (*_DATABASE, *_PREFIXES)
        run = middleware.run(lambda: after.update((key, config.get(key)) for key in keys))
        self._changed = {key for key, value in after.items() if _outline(value) != _outline(config.get(key))}
        calls = [each.call for each in run.visit.all(ForeignValue) if _switches(each)]
        self.changes_database = bool(calls) or not self._changed.isdisjoint(_DATABASE)
        if not middleware.uses(TENANCY):  # it may only choose a replica, unless the request names the database
            given = (value for call in calls for value in call.all_arguments())
            names = (*_databases(after.get("database.connections")), after.get("database.default"), *given)
            self.changes_database &= any(map(_comes_with_request, names))

    def hints(self) -> Iterator[Hint]:
        """A store that was made before the prefix changed keeps the old one, so a new prefix proves nothing."""
        at = self._middleware.uses(_SETS_PREFIX)
        if at is not None or not self._changed.isdisjoint(_PREFIXES):
            yield Hint(Guess.KEY_PREFIX, at or self.entry.at)


def _databases(connections: Value) -> list[Value]:
    listed = connections.entries.values() if isinstance(connections, Array) else ()
    return [each.entries.get("database") for each in listed if isinstance(each, Array)]


def _comes_with_request(name: Value) -> bool:
    return any(isinstance(part, Symbol | ForeignValue) for part in ingredients(name))


def _outline(value: Value) -> object:
    """Something to compare. A value that is not known is a new object each time that it is read."""
    if isinstance(value, Array):
        return {key: _outline(entry) for key, entry in value.entries.items()}
    return (value.reason,) if isinstance(value, Unknown) else value


def _switches(result: ForeignValue) -> bool:
    name, statement = result.call.name.lower(), result.call.arg(0, "query")
    if name in ("statement", "unprepared"):
        start = statement.inputs[0] if isinstance(statement, Text) else statement
        words = start.lower().split() if isinstance(start, str) else []
        return "search_path" in words or words[:1] == ["use"]
    cls = result.first.cls  # a record's method is not run
    code = own_code(cls, name) if cls and cls.has_source else []
    return name == "setdefaultconnection" or any(usage.uses(_SWITCHES) for usage in code)
