"""What the model of one package can add to a boot."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import ClassVar

from auditor.laravel.framework.config.repository import Repository
from auditor.laravel.framework.routing.reader import Reader
from auditor.laravel.framework.routing.routing import Routing
from auditor.laravel.packages.declaring import Row, declare_rows, places
from auditor.laravel.packages.default_config import DefaultConfig
from auditor.laravel.packages.terms import Scope, Term
from auditor.laravel.runtime.config_sources import merge
from auditor.laravel.runtime.context import Context
from auditor.laravel.runtime.illuminate import HTTP_KERNEL
from auditor.model.effects import HandLimiter
from auditor.model.guesses import Exposure
from auditor.php.evaluation.call import Call
from auditor.php.values import MISSING, Array, OneOf, Value
from auditor.source.span import Span


class Package(Scope):
    """A package's module names its subclass `Model`, and lists in `MODELS` the classes that an app may name."""

    CONFIG: ClassVar[Mapping[str, Mapping[str, Term]]] = {}  # each file that it merges behind the app's own
    GUARDS: ClassVar[Mapping[str, Term]] = {}  # what it adds to auth.guards
    ALIASES: ClassVar[Mapping[str, Term]] = {}
    GROUPS: ClassVar[Mapping[str, Term]] = {}
    KERNEL: ClassVar[Sequence[Term]] = ()  # calls of the HTTP kernel: each is a method and its arguments
    ROUTES: ClassVar[Sequence[Row]] = ()
    CONTROLLERS: ClassVar[Mapping[str, Term]] = {}  # the middleware that each asks for, by the start of its name
    PARENTS: ClassVar[Mapping[str, str]] = {}  # of its middleware: they decide where it is sorted and what excludes it
    INTERFACES: ClassVar[Mapping[str, tuple[str, ...]]] = {}  # likewise

    def __init__(self, laravel: Context, name: str) -> None:
        super().__init__(laravel, name)
        self.functions: dict[str, Callable[[Call], Value]] = {}
        self.router_macros = laravel.shared(Routing).package_macros

    def register(self) -> None:
        """What its provider does when it is registered."""
        config = self.laravel.config
        for name, guard in self.GUARDS.items():
            key = f"auth.guards.{name}"
            config.put(key, merge(config.find(key, self.at).value, self.value(guard), lambda _: False), self.at)
        for key, entries in self.CONFIG.items():
            config.merge_source(key, DefaultConfig(self, key, entries), self.at)
            self.laravel.shared(Repository).modelled_files.add(key)

    def boot(self) -> None:
        """What its provider does when it boots."""
        laravel, registry = self.laravel, self.laravel.shared(Reader).registry
        for name, term in self.ALIASES.items():
            if (target := self.find(term)) is not MISSING:
                registry.define_alias(name, target)
        for name, term in self.GROUPS.items():
            if (members := self.find(term)) is not MISSING:
                registry.define_group(name, members, self.entry(term) or self.at)
        declare_rows(self, self.ROUTES, self.at)
        for call in map(self.value, self.KERNEL):
            if isinstance(call, OneOf):
                laravel.vm.paths.among(call, call.inputs, self._call_kernel)
            else:
                self._call_kernel(call)

    def _call_kernel(self, call: Value) -> Value:
        if not isinstance(call, Array):
            return None
        method, *arguments = call.values()
        return self.laravel.vm.send(self.laravel.container.make(HTTP_KERNEL, self.at), str(method), self.at, *arguments)

    def middleware_of(self, controller: str) -> Value:
        """What the constructor of one of its controllers asks for."""
        return self.value([term for start, term in self.CONTROLLERS.items() if controller.startswith(start)])

    def place_of(self, action: tuple[str, str]) -> Span | None:
        """Where the table has findings point for the route of an action, however that route was declared."""
        wanted = "\\" + "@".join(action).removesuffix("@__invoke")
        return next((at for spelled, at in self._places if wanted.endswith("\\" + spelled.lstrip("\\"))), None)

    @cached_property
    def _places(self) -> list[tuple[str, Span]]:
        return list(places(self, self.ROUTES, self.at))

    def in_use(self, action: tuple[str, str]) -> bool:
        """Whether anything in the app leads to the route of one of its controllers."""
        return True

    def form_of(self, page: str) -> str | None:
        """The method that takes the form of one of its Livewire pages, and so of the app's heirs of that page."""
        return None

    def folds_case(self, action: tuple[str, str], at: Span) -> Span | None:
        """The setting by which one of its logins puts the account's name in lower case."""
        return None

    def effects(self, action: tuple[str, str], at: Span) -> tuple[HandLimiter | None, Exposure | None]:
        """The limit that one of its own controllers keeps, and what it lets a client repeat."""
        return None, None
