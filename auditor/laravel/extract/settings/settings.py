"""Freezing config entries as plain data."""

from __future__ import annotations

from collections.abc import Iterable

from auditor.laravel.runtime.config_sources import Found
from auditor.laravel.runtime.context import Context
from auditor.model.settings import Plain, SecretFacts, Setting
from auditor.php.evaluation.class_table import EnumCase
from auditor.php.values import MISSING, Array, Unknown, Value, first_unknown
from auditor.php.values.objects import Object
from auditor.php.values.secrets import Secret
from auditor.source.paths import is_php

_WHEN_ABSENT = {"app.env": "production"}  # what Laravel takes, on any release, if the config lacks the key


class _NotPlain(Exception):
    """The message completes "it ..." for the user."""


def settings(laravel: Context, keys: Iterable[str]) -> dict[str, Setting]:
    return {key: setting(laravel, key) for key in keys}


def setting(laravel: Context, key: str) -> Setting:
    found = find(laravel, key)
    origin = tuple(dict.fromkeys(at for at in found.origin if at != laravel.start))
    entry = next((at for at in reversed(origin) if is_php(at.file)), None)
    place = next(iter(origin), laravel.start)
    value = _WHEN_ABSENT.get(key) if found.value is MISSING else found.value
    if isinstance(value, Secret):
        return Setting(
            key, place, None, value.reason, entry, origin, SecretFacts(value.length, value.prefix, value.digest)
        )
    if (unknown := first_unknown(value)) is not None:
        return Setting(key, place, None, unknown.reason, entry, origin)
    try:
        return Setting(key, place, _plain(value), None, entry, origin)
    except _NotPlain as fault:
        return Setting(key, place, None, str(fault), entry, origin)


def find(laravel: Context, key: str) -> Found:
    """An entry whose code fails is unknown."""
    found: list[Found] = []
    failure = laravel.run(lambda: found.append(laravel.config.find(key, laravel.start)), laravel.start)
    return found[0] if found else Found(failure)


def _plain(value: Value) -> Plain:
    if isinstance(value, EnumCase):
        return _plain(value.scalar)
    if isinstance(value, Object | Unknown):
        raise _NotPlain("holds an object")
    if isinstance(value, Array):
        entries = {key: _plain(item) for key, item in value.entries.items()}
        return tuple(entries.values()) if list(entries) == list(range(len(entries))) else entries
    return str(value) if isinstance(value, str) else value
