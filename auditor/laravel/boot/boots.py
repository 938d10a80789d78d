"""The boots of one app, one for each environment that could make a difference."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from msgspec.structs import replace

from auditor.laravel.boot.host import LaravelHost
from auditor.laravel.boot.packages import Shortfalls, unread_providers
from auditor.laravel.boot.start_up import start_up
from auditor.laravel.extract.application import application
from auditor.laravel.packages.index import MODELLED_EVEN_IF_INSTALLED, installed
from auditor.laravel.project.project import Project
from auditor.laravel.runtime.entries import HOLE
from auditor.laravel.runtime.env import Reads, lookup
from auditor.model.application import Application
from auditor.model.environment import Environment

_TOO_COSTLY = "It takes more steps than we allow."


class _Boot(NamedTuple):
    app: Application
    reads: Reads
    shortfalls: Shortfalls


class Boots:
    """`keys` are the config entries to freeze in each result. With `callers`, it says who can call every route."""

    def __init__(self, project: Project, keys: Iterable[str] = (), *, callers: bool = False) -> None:
        self.callers = callers
        self._project = project
        self._keys = sorted(set(keys))
        self._earlier: list[tuple[Reads, Application]] = []
        project.vendor.leave_out(dict.fromkeys(MODELLED_EVEN_IF_INSTALLED))

    def of(self, environment: Environment) -> Application:
        """An earlier result serves if each variable that its boot read has the same value from the same line.

        Where the source of a package leaves doubt and we have a model of it, the one that tells more is kept.
        """
        for reads, app in self._earlier:
            if all(lookup(environment, name, early=early) == read for (name, early), read in reads.items()):
                return app
        vendor, boot = self._project.vendor, self._boot(environment)
        while replaced := self._modelled_among(boot.shortfalls.unsure):
            before = vendor.readable
            vendor.leave_out(replaced)
            if _certain_routes(other := self._boot(environment)) < _certain_routes(boot):
                vendor.take_back(before)
                break
            boot = other
        vendor.broken |= boot.shortfalls.broken
        vendor.partial |= boot.shortfalls.partial | boot.shortfalls.unsure
        self._earlier.append((boot.reads, boot.app))
        return boot.app

    def _boot(self, environment: Environment) -> _Boot:
        """It starts again with a library whose provider it meets, and without a package that spends its budget."""
        laravel, vendor = LaravelHost(self._project, environment).laravel, self._project.vendor
        start_up(laravel)
        if vendor.take_in(unread_providers(laravel)):
            return self._boot(environment)
        shortfalls = Shortfalls(laravel)
        if costly := {name: shortfalls.broken.get(name, _TOO_COSTLY) for name in laravel.vm.packages.exhausted}:
            modelled = self._modelled_among(costly)
            vendor.broken |= {name: why for name, why in costly.items() if name not in modelled}
            vendor.leave_out(costly | modelled)
            return self._boot(environment)
        app = application(laravel, self._keys, callers=self.callers)
        shortfalls.finish(app.routes)
        return _Boot(replace(app, blind_spots=shortfalls.blind_spots(app.blind_spots)), laravel.env.reads, shortfalls)

    def _modelled_among(self, faults: Mapping[str, str]) -> dict[str, str]:
        """What to leave unread so that models replace these packages. A package goes with its parts."""
        vendor = self._project.vendor
        wholes = [vendor.with_parts(name) for name in installed(self._project.composer) if name in vendor.readable]
        return {name: why for part, why in faults.items() for whole in wholes if part in whole for name in whole}


def _certain_routes(boot: _Boot) -> int:
    known = (route for route in boot.app.routes if HOLE not in route.uri and HOLE not in route.middleware)
    return sum(not route.conditional for route in known)
