"""What a route's action does: it may try a password, count requests itself, or add a throttle too late."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from auditor.laravel.extract.runs import Run, perform
from auditor.laravel.framework.http.current_route import parameter as route_parameter
from auditor.laravel.framework.routing.controller import Controller
from auditor.laravel.packages.actions import INVOKE_METHODS
from auditor.laravel.packages.catalogue import Packages
from auditor.laravel.packages.package import Package
from auditor.laravel.runtime.context import Context
from auditor.laravel.runtime.texts import Relevance, class_named, files_of, mentions, method_text
from auditor.laravel.runtime.visit import FormValidated, Visit
from auditor.model.effects import HandLimiter, PasswordCheck
from auditor.php.evaluation.call import Call
from auditor.php.evaluation.functions import Closure, Function, Invokable, Method
from auditor.php.syntax.source_file import SourceFile
from auditor.php.values import Value
from auditor.php.values.objects import NativeMethod, Object

if TYPE_CHECKING:
    from auditor.laravel.runtime.entries import Entry
    from auditor.model.routes import Route
    from auditor.php.evaluation.classes import PhpClass
    from auditor.source.span import Span

Action = Invokable | tuple[str, str]
Filter = Callable[[bytes], bool]

_CHECKS = (
    b"attempt",
    b"::check(",
    b")->check(",
    b"hasher->check(",
    b"_verify(",
    b"::validate(",
    b")->validate(",
    b"once(",
)
_TRIES_PASSWORD = (
    rb"(?:::|->)(?:attempt(?:when|login)?|once|validatecredentials)\(|hash(?:er|'\))?(?:::|->)check\(|password_verify\("
    rb"|(?:auth::|(?:auth|guard)\([^()]*\)->)validate\("
)
_WORTH_FOLLOWING = (b"password", b"credential", b"attempt", b"limiter", b"throttl", b"lockout", b"429")
_LONG = 5000  # bytes; an action of this length is run only for a password that guests can try
_LOGIN_WORDS = ("login", "logon", "signin", "authenticate")
_LOGIN_RESOURCES = ("auth", "session", "sessions", "token", "tokens")
_NAMED_BY_CLASS = ("store", "__invoke")
_REFUSES = (b"429", b"_many_requests", b"manyrequests")
_PASSWORDS = (b"password", b"attempt(")
_COUNTS = rb"(?:cache|redis|limiter)(?:\(\))?(?:::|->)(?:incr|hit|attempt|put|add|set|zadd|eval|throttle)"
_FORM_REQUEST = "Illuminate\\Foundation\\Http\\FormRequest"
_FORM_HOOKS = ("prepareforvalidation", "authorize", "passedvalidation")


class Effects(Struct, frozen=True):
    limiter: HandLimiter | None = None
    password_check: PasswordCheck | None = None
    late_middleware: tuple[Entry, ...] = ()


NONE = Effects()


class Actions:
    def __init__(self, laravel: Context) -> None:
        self._laravel = laravel
        self._packages = laravel.shared(Packages)
        self._classes: dict[str, PhpClass | None] = {}
        self._hints: dict[tuple[PhpClass | SourceFile, Filter], bool] = {}
        self._relevance = Relevance(_WORTH_FOLLOWING)
        self._effects: dict[Action, Effects] = {}

    def effects(self, action: Action | None, route: Route, *, unlimited: bool) -> Effects:
        """A password check is looked for only on a route that is otherwise `unlimited`."""
        if action is None:
            return NONE
        if isinstance(action, tuple) and (package := self._packages.owner_of(action[0])) is not None:
            return self._of_package(package, action, route.at)
        if action not in self._effects:
            if not self._worth_running(action, route, unlimited):
                return NONE
            self._effects[action] = self._run(action, route)
        effects = self._effects[action]
        return effects if unlimited else replace(effects, password_check=None)

    def _of_package(self, package: Package, action: tuple[str, str], at: Span) -> Effects:
        found: list[Effects] = []
        self._laravel.run(lambda: found.append(Effects(*package.effects(action, at))), at)
        return found[0] if found else NONE

    def _worth_running(self, action: Action, route: Route, unlimited: bool) -> bool:
        guessable = unlimited and route.methods != ("GET", "HEAD")
        if not isinstance(action, tuple):
            code = action.function.code if isinstance(action, Closure) else b""
            return (guessable and _is_login(route, "")) or (unlimited and _may_try_password(code)) or _may_limit(code)
        name, method = action
        if name not in self._classes:
            self._classes[name] = class_named(self._laravel, name, route.at)
        if (cls := self._classes[name]) is None or cls.file is None:
            return False
        if guessable and _is_login(route, name.removesuffix("Controller") if method in _NAMED_BY_CLASS else method):
            return True
        if not (self._hinted(cls, _may_limit) or (guessable and self._hinted(cls, _may_try_password))):
            return False
        text = method_text(cls, method)
        short = len(text) < _LONG
        return (short and _may_limit(text)) or (guessable and (short or route.guests) and _may_try_password(text))

    def _hinted(self, code: PhpClass | SourceFile, passes: Filter) -> bool:
        """Whether a file, or any file of a class, passes a filter. Base classes and traits come up again and again."""
        if (known := self._hints.get((code, passes))) is None:
            if isinstance(code, SourceFile):
                known = passes(code.lowered)
            else:
                known = any(self._hinted(file, passes) for file in files_of(code))
            self._hints[code, passes] = known
        return known

    def _run(self, action: Action, route: Route) -> Effects:
        from auditor.laravel.extract.limiters.handwritten import recognise
        from auditor.laravel.extract.secret_checks.lockouts import unlimited_check

        late: list[Entry] = []

        def attempt(count: int | None = None) -> Run:
            visit = Visit(None, guessing=True, count=count, skips=self._relevance.skips)
            return perform(self._laravel, visit, lambda: self._call(action, route.at, late), route.at)

        run = attempt()
        added = tuple(late)
        limiter = recognise(route.action.rpartition("\\")[2], run, run, attempt)
        return Effects(limiter, None if limiter else unlimited_check(self._laravel, run, _last_word(route)), added)

    def _call(self, action: Action, at: Span, late: list[Entry]) -> Value:
        vm, container = self._laravel.vm, self._laravel.container
        if not isinstance(action, tuple):
            return vm.call(action, at, *(self._arguments(action.function, at) if isinstance(action, Closure) else ()))
        controller = container.make(action[0], at)
        method = self._method_of(controller.cls, action[1].lower()) if isinstance(controller, Object) else None
        asked = controller.asked if isinstance(controller, Controller) else []
        in_time = len(asked)
        try:
            given = (
                self._arguments(method.function, at) if isinstance(method, Method) else [container.make("request", at)]
            )
            call = Call(vm, action[1], at, given)
            return (
                method.invoke(call, controller, controller.cls) if method and isinstance(controller, Object) else None
            )
        finally:
            late += (entry for one in asked[in_time:] for entry in one.entries)

    def _method_of(self, cls: PhpClass, name: str) -> Method | NativeMethod | None:
        stand_ins = INVOKE_METHODS if name == "__invoke" else ()
        return next(filter(None, map(cls.method, (name, *stand_ins))), None)

    def _arguments(self, function: Function, at: Span) -> list[Value]:
        """A form request is validated before the action gets it."""
        vm = self._laravel.vm
        arguments = self._laravel.container.arguments(function, at)
        for position, parameter in enumerate(function.parameters[: len(arguments)]):
            name = parameter.class_name
            if name is None:
                arguments[position] = route_parameter(parameter.name, at)
            elif ("Request" in name or "Form" in name) and (cls := vm.classes.get(name)).is_a(_FORM_REQUEST):
                arguments[position] = form = self._laravel.container.make(name, at)
                for hook in _FORM_HOOKS:
                    if isinstance(cls.method(hook), Method):
                        vm.send(form, hook, at)
                self._laravel.visit.events.append(FormValidated(cls))
        return arguments


def _last_word(route: Route) -> str:
    """The last fixed segment of its path, with no separators."""
    fixed = [segment for segment in route.uri.lower().split("/") if "{" not in segment]
    return fixed[-1].replace("-", "").replace("_", "") if fixed else ""


def _is_login(route: Route, action_name: str) -> bool:
    """By its name. Such an action is run whatever its text, because a service or a form request may do the work."""
    if not route.guests or "POST" not in route.methods:
        return False
    word, name = _last_word(route), action_name.lower()
    named = word in _LOGIN_RESOURCES or word.endswith(_LOGIN_WORDS) or name.endswith((*_LOGIN_WORDS, "session"))
    return named and "oauth" not in word


def _may_limit(text: bytes) -> bool:
    """By adding a throttle, or by counting and refusing."""
    if b"throttle" in text and b"$this->middleware(" in text:
        return True
    return mentions(text, _REFUSES) and re.search(_COUNTS, text) is not None


def _may_try_password(text: bytes) -> bool:
    return mentions(text, _PASSWORDS) and mentions(text, _CHECKS) and re.search(_TRIES_PASSWORD, text) is not None
