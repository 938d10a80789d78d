"""One Laravel app in the audited tree, and its boots."""

from __future__ import annotations

from collections.abc import Iterator

from msgspec import Struct

from auditor.laravel.boot import Boot
from auditor.laravel.composer import Composer
from auditor.laravel.env import lookup
from auditor.model.application import Application
from auditor.model.environment import Environment, Variable
from auditor.php.files import Codebase
from auditor.source.span import Span
from auditor.source.tree import Tree, join


def is_app(tree: Tree, folder: str) -> bool:
    return tree.is_file(join(folder, "bootstrap/app.php")) and tree.is_file(join(folder, "composer.json"))


class _Booted(Struct, frozen=True):
    app: Application
    reads: dict[tuple[str, bool], Variable | None]
    cited: frozenset[Span]  # the places that the model points at

    def holds_in(self, environment: Environment) -> bool:
        return all(
            self._alike(read, lookup(environment, name, early=early)) for (name, early), read in self.reads.items()
        )

    def _alike(self, read: Variable | None, other: Variable | None) -> bool:
        if read is None or other is None:
            return read is other
        return (
            read.value == other.value
            and read.secret == other.secret
            and (read.at == other.at or read.at not in self.cited)
        )


class Project:
    def __init__(self, tree: Tree, folder: str) -> None:
        self.folder = folder
        self.composer = Composer(tree, folder)
        self._codebase = Codebase(tree, self.composer.autoload)
        bootstrap = self._codebase.file(join(folder, "bootstrap/app.php"))
        self.release = self.composer.release(builder=b"::configure(" in bootstrap.lowered)
        self._boots: list[_Booted] = []

    def boot(self, environment: Environment) -> Application:
        """An earlier boot's very result, if nothing that it read differs in this environment."""
        for booted in self._boots:
            if booted.holds_in(environment):
                return booted.app
        boot = Boot(self._codebase, self.folder, self.composer, self.release, environment)
        app = boot.application()
        self._boots.append(_Booted(app, boot.env.reads, frozenset(_cited(app))))
        return app


def _cited(app: Application) -> Iterator[Span]:
    yield from app.store.origin
    for trust in app.proxies.trusts:
        for proxy in trust.proxies:
            yield from proxy.origin
    for idle in app.proxies.idle:
        yield from (idle.at, idle.by or idle.at)
    for route in app.routes:
        for throttle in route.throttles:
            yield from throttle.origin
