"""What a route's action does: it may try a password, count requests itself, or add a throttle too late."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from auditor.laravel.requests.current_route import parameter as route_parameter
from auditor.laravel.requests.runs import Run, perform
from auditor.laravel.requests.texts import mentions, method_text
from auditor.laravel.requests.visit import Visit
from auditor.laravel.routing.controllers import Controller
from auditor.model.effects import Backend, HandLimiter, PasswordCheck
from auditor.php.functions import Closure, Function, Invokable, Method
from auditor.php.objects import Object
from auditor.php.values import Value

if TYPE_CHECKING:
    from auditor.laravel.routing.entries import Entry
    from auditor.laravel.state import Laravel
    from auditor.model.routes import Route
    from auditor.php.classes import PhpClass
    from auditor.source.span import Span

Action = Invokable | tuple[str, str]

_MAY_LIMIT = (b"429", b"toomany", b"too_many", b"ratelimiter", b"throttle")
_LIMITS = rb"\b429\b|toomany\w*(?:\(|exception)|http_too_many|ratelimiter::attempt|throttlerequestsexception"
_MAY_TRY_PASSWORD = (b"attempt", b"password", b"credentials")
_TRIES_PASSWORD = (
    rb"(?:::|->)(?:attempt(?:when|login)?|once|validatecredentials)\(|hash(?:er|'\))?(?:::|->)check\(|password_verify\("
    rb"|(?:auth::|(?:auth|guard)\([^()]*\)->)validate\("
)
_LOGIN_NAME = (
    r"log[-_]?[io]n|sign[-_]?in|authenticate|(?:auth|session|token)s?(?:controller@(?:store|create|__invoke))?$"
)
_MAKES_ACCOUNT = r"regist|sign[-_]?up|install|setup|invit|reset"
_OWN_LOCKOUT = (b"throttl", b"lockout", b"locked", b"ratelimit", b"rate_limit", b"attempts")
_FORM_REQUEST = "Illuminate\\Foundation\\Http\\FormRequest"
_FORM_HOOKS = ("prepareforvalidation", "authorize", "passedvalidation")
_FORTIFY_LOGIN = ("Laravel\\Fortify\\Http\\Controllers\\AuthenticatedSessionController", "store")


class Effects(Struct, frozen=True):
    limiter: HandLimiter | None = None
    password_check: PasswordCheck | None = None
    late_middleware: tuple[Entry, ...] = ()


NONE = Effects()


class Actions:
    def __init__(self, laravel: Laravel) -> None:
        self._laravel = laravel
        self._classes: dict[str, tuple[PhpClass, bool] | None] = {}
        self._effects: dict[Action, Effects] = {}

    def effects(self, action: Action | None, route: Route, *, unlimited: bool) -> Effects:
        """A password check is looked for only on a route that is otherwise `unlimited`."""
        if action is None:
            return NONE
        if action == _FORTIFY_LOGIN:
            from auditor.laravel.requests.fortify_login import pipeline_effects

            return Effects(*pipeline_effects(self._laravel, route.at))
        if action not in self._effects:
            if not self._worth_running(action, route, unlimited):
                return NONE
            self._effects[action] = self._run(action, route)
        effects = self._effects[action]
        return effects if unlimited else replace(effects, password_check=None)

    def _class(self, name: str, at: Span) -> tuple[PhpClass, bool] | None:
        """An app's class, and whether anything in it hints at a limit."""

        def read() -> None:
            bound = self._laravel.container.concrete(name)
            cls = self._laravel.vm.classes.get(bound if isinstance(bound, str) else name)
            if cls.in_app:
                self._classes[name] = cls, any(part.mentions(*_MAY_LIMIT) for part in cls.lineage)

        if name not in self._classes:
            self._classes[name] = None
            self._laravel.vm.attempt(read, at)
        return self._classes[name]

    def _worth_running(self, action: Action, route: Route, unlimited: bool) -> bool:
        posts = route.methods[:1] != ("GET",) or len(route.methods) > 2
        if posts and (_named(_LOGIN_NAME, route.uri) or _named(_LOGIN_NAME, route.action)):
            return unlimited or not route.action.endswith("Closure")
        if isinstance(action, tuple):
            if (known := self._class(action[0], route.at)) is None:
                return False
            cls, hints_at_limit = known
            if not (hints_at_limit or (unlimited and any(part.mentions(*_MAY_TRY_PASSWORD) for part in cls.lineage))):
                return False
            text = method_text(cls, action[1])
        else:
            text = action.function.code if isinstance(action, Closure) else b""
        if mentions(text, _MAY_LIMIT) and (re.search(_LIMITS, text) or b"->middleware(" in text):
            return True
        return unlimited and mentions(text, _MAY_TRY_PASSWORD) and re.search(_TRIES_PASSWORD, text) is not None

    def _run(self, action: Action, route: Route) -> Effects:
        from auditor.laravel.requests.handwritten import recognise

        late: list[Entry] = []

        def attempt(count: int | None = None) -> Run:
            visit = Visit(None, guessing=True, count=count)
            return perform(self._laravel, visit, lambda: self._call(action, route.at, late), route.at)

        run = attempt()
        added = tuple(late)
        limiter = recognise(route.action.rpartition("\\")[2], run, run, attempt)
        return Effects(limiter, None if limiter else _unlimited_check(run, route), added)

    def _call(self, action: Action, at: Span, late: list[Entry]) -> Value:
        vm, container = self._laravel.vm, self._laravel.container
        if not isinstance(action, tuple):
            return vm.call(action, at, *(self._arguments(action.function, at) if isinstance(action, Closure) else ()))
        controller = container.make(action[0], at)
        method = controller.cls.method(action[1].lower()) if isinstance(controller, Object) else None
        asked = controller.asked if isinstance(controller, Controller) else []
        in_time = len(asked)
        try:
            given = (
                self._arguments(method.function, at) if isinstance(method, Method) else [container.make("request", at)]
            )
            return vm.send(controller, action[1], at, *given)
        finally:
            late += (entry for one in asked[in_time:] for entry in one.entries)

    def _arguments(self, function: Function, at: Span) -> list[Value]:
        """A form request is validated before the action gets it."""
        vm = self._laravel.vm
        arguments = self._laravel.container.arguments(function, at)
        for position, parameter in enumerate(function.parameters[: len(arguments)]):
            name = parameter.class_name
            if name is None:
                arguments[position] = route_parameter(parameter.name, at)
            elif "Request" in name and (cls := vm.classes.get(name)).is_a(_FORM_REQUEST):
                arguments[position] = form = self._laravel.container.make(name, at)
                for hook in _FORM_HOOKS:
                    if isinstance(cls.method(hook), Method):
                        vm.send(form, hook, at)
        return arguments


def _named(pattern: str, name: str) -> bool:
    return re.search(pattern, name.rpartition("\\")[2].lower()) is not None


def _unlimited_check(run: Run, route: Route) -> PasswordCheck | None:
    """The first password that a run tries, unless it has just stored it or may be counting in a way of its own."""
    from auditor.laravel.requests.auth import PasswordStored, PasswordTried
    from auditor.laravel.requests.commands import Command
    from auditor.laravel.requests.refusals import refusing

    first = next((event for event in run.visit.events if isinstance(event, PasswordTried | PasswordStored)), None)
    if not isinstance(first, PasswordTried) or _named(_MAKES_ACCOUNT, route.uri.rpartition("/")[2]):
        return None
    commands = run.visit.all(Command)
    half_a_limit = bool(commands) and all(command.backend is Backend.RATE_LIMITER for command in commands)
    if not half_a_limit and (refusing(run) or any(mentions(caller.code, _OWN_LOCKOUT) for caller in first.callers)):
        return None
    return PasswordCheck(first.at)
