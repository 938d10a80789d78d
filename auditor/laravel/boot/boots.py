"""The boots of one app, one for each environment that could make a difference."""

from __future__ import annotations

from collections.abc import Iterable

from auditor.laravel.boot.host import LaravelHost
from auditor.laravel.boot.start_up import start_up
from auditor.laravel.extract.application import application
from auditor.laravel.project.project import Project
from auditor.laravel.runtime.env import Reads, lookup
from auditor.model.application import Application
from auditor.model.environment import Environment


class Boots:
    """`keys` are the config entries to freeze in each result."""

    def __init__(self, project: Project, keys: Iterable[str] = ()) -> None:
        self._project = project
        self._keys = sorted(set(keys))
        self._earlier: list[tuple[Reads, Application]] = []

    def of(self, environment: Environment) -> Application:
        """An earlier result serves if each variable that its boot read has the same value from the same line."""
        for reads, app in self._earlier:
            if all(lookup(environment, name, early=early) == read for (name, early), read in reads.items()):
                return app
        laravel = LaravelHost(self._project, environment).laravel
        start_up(laravel)
        app = application(laravel, self._keys)
        self._earlier.append((laravel.env.reads, app))
        return app
