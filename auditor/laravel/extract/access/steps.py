"""Each distinct middleware, and what is known of it without running it."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

from auditor.laravel.extract.access.trials import Exit, Trials
from auditor.laravel.framework.auth.duties import FRAMEWORK, Duty, Known
from auditor.laravel.framework.routing.reader import Reader
from auditor.laravel.packages.auth.middleware import PACKAGES
from auditor.laravel.runtime.context import Context
from auditor.laravel.runtime.symbols import Claim
from auditor.laravel.runtime.visit import Visit
from auditor.laravel.runtime.vocabulary import Vocabulary
from auditor.php.evaluation.functions import Closure, Method
from auditor.source.paths import is_php
from auditor.source.secrecy import without_tokens

if TYPE_CHECKING:
    from collections.abc import Iterable

    from auditor.laravel.extract.routes.stack import Stack
    from auditor.laravel.runtime.entries import Entry
    from auditor.php.evaluation.classes import PhpClass
    from auditor.source.span import Span

_KNOWN = FRAMEWORK | PACKAGES
_DECISIVE = ("handle", "__invoke", "authenticate", "unauthenticated")
# Names in the code of middleware that may do a duty by hand, or by calling the usual class.
_BY_HAND = {
    Duty.SESSION: Vocabulary("*startsession* ensurefrontendrequestsarestateful setlaravelsession"),
    Duty.ENCRYPTION: Vocabulary("*encryptcookie* ensurefrontendrequestsarestateful"),
    Duty.CSRF: Vocabulary(
        "*csrf* *xsrf* _token tokenmismatchexception preventrequestforgery ensurefrontendrequestsarestateful"
    ),
}
_ORIGIN = Vocabulary("origin referer sec-fetch-site")
_CORS = Vocabulary("access-control-*")


class Step:
    """One middleware with its parameters. If its class is or extends a known one, `known` says what that does."""

    def __init__(self, laravel: Context, entry: Entry) -> None:
        self._laravel = laravel
        self.entry = entry
        self.parameters = entry.parameters.split(",") if entry.parameters is not None else []
        self.cls: PhpClass | None = None
        self.known: Known | None = None
        self.has_code = isinstance(entry.closure, Closure)  # which decides, in place of a known class's
        if entry.closure is None:
            laravel.vm.attempt(self._identify, entry.at)
        self.duties = self.known.duties if self.known else Duty.NONE

    def _identify(self) -> None:
        name, *others = self._laravel.container.classes_of(self.entry.name)
        if others:
            return
        self.cls = cls = self._laravel.vm.classes.get(name)
        own = []
        for ancestor in cls.ancestry:
            self.known = known_class(ancestor.name)
            if self.known is not None or not ancestor.has_source:
                break
            own.append(ancestor)
        if self.known is None and "handle" in cls.instance_type.METHODS:  # a package's model stands for its code
            self.has_code = True
        elif own:
            inherits = len(own) < len(cls.ancestry)
            declared = any(part.may_declare(name) for part in cls.lineage if part.has_source for name in _DECISIVE)
            self.has_code = not inherits or (declared and any(self._is_own(name, own) for name in _DECISIVE))

    def _is_own(self, name: str, own: list[PhpClass]) -> bool:
        return isinstance(method := own[0].method(name), Method) and method.owner in own

    @cached_property
    def trials(self) -> Trials:
        closure = self.entry.closure
        files = {part.file.path for part in (self.cls.lineage if self.cls else ()) if part.file}
        return Trials(self._laravel, self.entry, {closure.function.at.file} if isinstance(closure, Closure) else files)

    @property
    def code(self) -> object:
        """Each controller makes a closure of its own from the same code."""
        return self.entry.closure.function if isinstance(self.entry.closure, Closure) else self

    @property
    def file(self) -> str | None:
        if isinstance(closure := self.entry.closure, Closure):
            return closure.function.at.file
        return self.cls.file.path if self.cls and self.cls.file else None

    @property
    def label(self) -> str:
        """Its name without a namespace, and its parameters."""
        name = self.entry.name.rpartition("\\")[2]
        return name if self.entry.parameters is None else f"{name}:{without_tokens(self.entry.parameters)}"

    @cached_property
    def guards(self) -> list[str | None]:
        """Those that the known class asks, with None for the default one."""
        if self.known is None or self.known.guards is None:
            return []
        return [name or None for name in self.parameters[self.known.guards]] or [None]

    def uses(self, names: Vocabulary) -> bool:
        if isinstance(closure := self.entry.closure, Closure):
            return names.place_in(closure.function) is not None
        cls = self.cls
        return cls is not None and cls.has_source and names.may_be_in(cls) and names.place_in_class(cls) is not None

    @cached_property
    def does(self) -> dict[Duty, bool | None]:
        """For the duties that a request needs no user for."""
        answers = {duty: self._does(duty) for duty in _BY_HAND}
        return {duty: None if answer and self.entry.conditional else answer for duty, answer in answers.items()}

    def _does(self, duty: Duty) -> bool | None:
        if not self.has_code:
            return None if self.known is None else duty in self.duties
        if duty not in self.duties:
            by_hand = self.uses(_BY_HAND[duty]) or (duty is Duty.CSRF and self._tests_origin())
            return None if self._may_call_unread_parent or by_hand else False
        return True if duty is Duty.CSRF else self.runs_parent

    def _tests_origin(self) -> bool:
        """Refusing requests from other origins does what a token does. Answering them with CORS headers does not."""
        if not self.uses(_ORIGIN) or self.uses(_CORS):
            return False
        trial = self.trials.of(Visit(True))
        return trial.stops and any(claim.part.name in _ORIGIN for claim in trial.visit.all(Claim))

    @cached_property
    def _may_call_unread_parent(self) -> bool:
        if (
            self.known is not None
            or self.cls is None
            or self.cls.ancestry[-1].has_source
            or self.cls.ancestry[-1].model
        ):
            return False
        return any(part.mentions(b"parent") for part in self.cls.lineage)

    @cached_property
    def runs_parent(self) -> bool | None:
        """Whether the known class's handle() runs for each request that gets through."""
        if not self.has_code:
            return True
        trial = self.trials.of(Visit())
        if trial.complete and trial.exits == {Exit.HANDED_OVER}:
            return True
        return False if trial.complete and trial.run.followed else None


class Steps:
    def __init__(self, laravel: Context) -> None:
        self._laravel = laravel
        self._steps: dict[object, Step] = {}
        self._by_entry: dict[Entry, Step] = {}
        self.everywhere = laravel.shared(Reader).registry.global_middleware

    def of(self, entry: Entry) -> Step:
        if (step := self._by_entry.get(entry)) is None:
            key = entry.closure or entry.text, entry.conditional
            step = self._by_entry[entry] = self._steps[key] = self._steps.get(key) or Step(self._laravel, entry)
        return step

    def all(self) -> list[Step]:
        return list(self._steps.values())

    def pipeline(self, stack: Stack) -> list[Step]:
        """The global middleware, then a route's."""
        return [self.of(entry) for entry in (*self.everywhere, *stack)]


def known_class(name: str) -> Known | None:
    """By the class, else by the longest namespace."""
    while name and name not in _KNOWN:
        name = name[: name.rfind("\\", 0, -1) + 1]
    return _KNOWN.get(name)


def place_of(entry: Entry) -> Span:
    """Where its name is written: in the call that it is given to, if it is written there."""
    places = [at for at in entry.origin if is_php(at.file)]
    return next((at for at in places if at.starts_in(entry.at)), places[0] if places else entry.at)


def any_of(answers: Iterable[bool | None]) -> bool | None:
    distinct = set(answers)
    return True if True in distinct else None if None in distinct else False
