"""Following the names by which one config entry chooses a driver, a store or a connection."""

from __future__ import annotations

import re

from auditor.laravel.extract.settings.freezing import config_value, setting
from auditor.laravel.runtime.context import Context
from auditor.laravel.runtime.entries import enum_value
from auditor.model.release import Feature
from auditor.model.settings import UndefinedName
from auditor.php.values import Array
from auditor.source.paths import is_php
from auditor.source.secrecy import is_secret_key

_CACHED_SESSIONS = ("apc", "dynamodb", "memcached", "redis")
_SESSION_DRIVERS = ("array", "cookie", "database", "file", "null", *_CACHED_SESSIONS)
_REDIS = "database.redis"
_CONNECTIONS = {"database": "database.connections", "redis": _REDIS}  # by the driver that needs one
_PACKAGE_WORDS = {"oracle": "oci8", "tenant": "tenan", "central": "tenan", "system": "tenan"}
_NOT_CONNECTIONS = ("client", "cluster", "clusters", "options")


def undefined_names(laravel: Context, key: str) -> tuple[UndefinedName, ...]:
    """What leads nowhere, of a key that chooses something and of the names that its choice brings into use."""
    chooser = _Chooser(laravel)
    match key:
        case "session.driver":
            chooser.session()
        case "cache.default":
            chooser.backed(key, "cache.stores")
        case "cache.limiter" if laravel.release.newest_has(Feature.LIMITER_STORE) and chooser.name(key):
            chooser.backed(key, "cache.stores")
        case "queue.default":
            chooser.backed(key, "queue.connections")
        case "database.default":
            chooser.chosen(key, "database.connections")
        case "mail.default" if chooser.name("mail.driver") is None:  # the old layout of the file wins
            chooser.chosen(key, "mail.mailers")
    return tuple(chooser.undefined)


class _Chooser:
    def __init__(self, laravel: Context) -> None:
        self._laravel = laravel
        self.undefined: list[UndefinedName] = []

    def name(self, key: str) -> str | None:
        value = enum_value(config_value(self._laravel, key))
        return str(value) if isinstance(value, str) else None

    def session(self) -> None:
        driver = (self.name("session.driver") or "").lower()
        if driver not in _SESSION_DRIVERS:
            if not self._extends_sessions():
                self._report("session.driver", None, _SESSION_DRIVERS)
            return
        if driver in _CACHED_SESSIONS:
            self.chosen("session.store" if self.name("session.store") else "session.driver", "cache.stores")
        self._connection("session.connection", driver)

    def backed(self, key: str, among: str) -> None:
        """A cache or a queue, which may be null and may have a connection of its own."""
        if self.name(key) not in (None, "null") and (name := self.chosen(key, among)):
            self._connection(f"{among}.{name}.connection", self.name(f"{among}.{name}.driver"))

    def chosen(self, key: str, among: str) -> str | None:
        """The name that a key holds, unless `among` surely lacks it."""
        name = self.name(key)
        if name and self._has(among, name.partition("::")[0]):
            return name
        defined = config_value(self._laravel, among)
        if isinstance(defined, Array) and defined.rest is None:
            self._report(key, among, tuple(str(each) for each in defined.entries if each not in _NOT_CONNECTIONS))
        return None

    def _connection(self, key: str, driver: str | None) -> None:
        """With none named, the default one is used."""
        if driver in _CONNECTIONS and self.name(key):
            self.chosen(key, _CONNECTIONS[driver])

    def _has(self, among: str, name: str) -> bool:
        """One field is tried first, which spares evaluating the rest."""
        field = {_REDIS: "host", "mail.mailers": "transport"}.get(among, "driver")
        keys = [f"{among}.{name}.{field}", f"{among}.{name}"]
        keys += [f"{among}.clusters.{name}"] if among == _REDIS else []
        return any(config_value(self._laravel, key) is not None for key in keys)

    def _extends_sessions(self) -> bool:
        """Whether code that ran at start-up may add a driver. It can only lower what is reported."""
        tree = self._laravel.vm.files.tree
        return any(tree.parsed(path, _may_extend_sessions) for path in filter(is_php, list(tree.files_read())))

    def _report(self, key: str, among: str | None, defined: tuple[str, ...]) -> None:
        laravel = self._laravel
        choice = setting(laravel, key)
        if not (choice.is_set and choice.known):
            return
        name = "null" if choice.value is None else "" if isinstance(choice.value, bool) else str(choice.value)
        packages = sorted(laravel.composer.with_providers() - {"laravel/framework"})
        word = _PACKAGE_WORDS.get(name, name.lower())
        # A package that is named for a driver of the framework's own does not define the app's connection to it.
        namesakes = (each for each in packages if len(word) > 2 and word in each and word not in _SESSION_DRIVERS)
        defined = tuple(each for each in defined if not is_secret_key(among or "", each))
        self.undefined.append(UndefinedName(choice, name, among, defined, next(namesakes, None), bool(packages)))


def _may_extend_sessions(path: str, source: bytes) -> bool:
    return b"session" in source.lower() and re.search(rb"(?:::|->)\s*extend\s*\(", source) is not None
