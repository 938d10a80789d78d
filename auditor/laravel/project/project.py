"""One Laravel app in the audited tree, and its boots."""

from __future__ import annotations

from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from auditor.laravel.boot.start_up import Boot
from auditor.laravel.project.composer import Composer
from auditor.laravel.runtime.env import Reads, lookup
from auditor.model.application import Application
from auditor.model.environment import Environment, Variable
from auditor.php.evaluation.files import Codebase
from auditor.source.span import Span
from auditor.source.tree import Tree, Unreadable, join


def is_app(tree: Tree, folder: str) -> bool:
    """Other frameworks have a bootstrap/app.php too, and Laravel Zero serves no requests."""
    bootstrap, manifest = join(folder, "bootstrap/app.php"), join(folder, "composer.json")
    if not tree.is_file(bootstrap):
        return False
    if not tree.is_file(manifest):
        return tree.is_file(join(folder, "artisan"))
    try:
        code = tree.read(bootstrap)
        return b"LaravelZero\\" not in code and (b"Illuminate\\" in code or b"laravel" in tree.read(manifest))
    except Unreadable:
        return True  # the boot will say so


class _Booted(Struct, frozen=True):
    app: Application
    reads: Reads
    cited: frozenset[Span]  # the places that the model points at

    def holds_in(self, environment: Environment) -> bool:
        return all(
            self._alike(read, lookup(environment, name, early=early)) for (name, early), read in self.reads.items()
        )

    def _alike(self, read: Variable | None, other: Variable | None) -> bool:
        if read is None or other is None:
            return read is other
        if read.secret and other.secret and read.value and other.value:
            return True  # the evaluator sees neither
        return replace(read, at=None) == replace(other, at=None) and (read.at == other.at or read.at not in self.cited)


class Project:
    def __init__(self, tree: Tree, folder: str) -> None:
        self.folder = folder
        self.composer = Composer(tree, folder)
        self._codebase = Codebase(tree, self.composer.autoload)
        bootstrap = self._codebase.file(join(folder, "bootstrap/app.php"))
        self.release = self.composer.release(builder=b"::configure(" in bootstrap.lowered)
        self._whole: list[_Booted] = []
        self._adaptable: list[_Booted] = []

    def boot(self, environment: Environment) -> Application:
        """An earlier boot's result serves, whole or but for its store, if nothing else that it read differs here."""
        for booted in self._whole:
            if booted.holds_in(environment):
                return booted.app
        for booted in self._adaptable:
            if booted.holds_in(environment) and (app := self._start(environment).adapt(booted.app)) is not None:
                return app
        boot = self._start(environment)
        app = boot.application()
        cited = frozenset(_cited(app))
        self._whole.append(_Booted(app, boot.env.reads, cited.union(app.store.origin)))
        if boot.reads is not boot.env.reads:
            self._adaptable.append(_Booted(app, boot.reads, cited))
        return app

    def _start(self, environment: Environment) -> Boot:
        return Boot(self._codebase, self.folder, self.composer, self.release, environment)


def _cited(app: Application) -> Iterator[Span]:
    for trust in app.proxies.trusts:
        for proxy in trust.proxies:
            yield from proxy.origin
    for idle in app.proxies.idle:
        yield from (idle.at, idle.by or idle.at)
    for route in app.routes:
        for throttle in route.throttles:
            yield from throttle.origin
