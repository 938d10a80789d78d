"""Whether the app gives each tenant a database of its own, in which user ids start again."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from auditor.laravel.packages.tenancy import package_tenancy
from auditor.laravel.runtime.context import Context
from auditor.laravel.runtime.texts import mentions
from auditor.model.effects import Tenancy

if TYPE_CHECKING:
    from auditor.laravel.extract.limiters.middleware import Middleware

_READS_SWITCHED_SETTING = rb"config(?:::get)?\(.(?:database|[\w.]*tenant)"  # looks constant, and may name the tenant
_SWITCHES_DATABASE = (b"setdefaultconnection(", b"database.connections.", b"database.default", b"search_path")


def tenancy(laravel: Context, middleware: Sequence[Middleware]) -> Tenancy | None:
    """`middleware` is that of the routes that have a limiter."""
    if any(each.limiter and re.search(_READS_SWITCHED_SETTING, each.text) for each in middleware):
        return None
    if (by_package := package_tenancy(laravel)) is not None:
        return by_package
    aware = [each for each in middleware if b"tenant" in each.text and each.limiter is None]
    switch = next((each for each in aware if mentions(each.text, _SWITCHES_DATABASE)), None)
    return None if switch is None or any(b"prefix" in each.text for each in aware) else Tenancy(switch.entry.at)
