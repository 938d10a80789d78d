"""What a route's action does: it may try a password, count requests itself, or add a throttle too late."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from auditor.laravel.requests.current_route import parameter as route_parameter
from auditor.laravel.requests.runs import Run, perform
from auditor.laravel.requests.texts import Relevance, class_named, mentions, method_text, texts_of
from auditor.laravel.requests.visit import Visit
from auditor.laravel.routing.controllers import Controller
from auditor.model.effects import Backend, HandLimiter, PasswordCheck
from auditor.php.call import Call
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
_LONGEST_FOR_A_NOTE = 5000  # bytes of an action that only signed-in users reach
_LOGIN_WORDS = ("login", "logon", "signin", "authenticate")
_LOGIN_RESOURCES = ("auth", "session", "sessions", "token", "tokens")
_MAKES_ACCOUNT = ("regist", "signup", "install", "setup", "invit", "reset")
_OWN_LOCKOUT = (b"throttl", b"lockout", b"locked", b"ratelimit", b"rate_limit", b"attempts")
_FORM_REQUEST = "Illuminate\\Foundation\\Http\\FormRequest"
_FORM_HOOKS = ("prepareforvalidation", "authorize", "passedvalidation")
_FORTIFY_LOGIN = ("Laravel\\Fortify\\Http\\Controllers\\AuthenticatedSessionController", "store")


class Effects(Struct, frozen=True):
    limiter: HandLimiter | None = None
    password_check: PasswordCheck | None = None
    late_middleware: tuple[Entry, ...] = ()


class _Hints(Struct, frozen=True):
    """What the text of a controller suggests. `cls` is None unless it is the app's own."""

    cls: PhpClass | None
    adds_throttle: bool
    tries_password: bool


NONE = Effects()


class Actions:
    def __init__(self, laravel: Laravel) -> None:
        self._laravel = laravel
        self._classes: dict[str, _Hints] = {}
        self._password_texts: dict[bytes, bool] = {}
        self._relevance = Relevance(_WORTH_FOLLOWING)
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

    def _class(self, name: str, at: Span) -> _Hints:
        if name not in self._classes:
            texts = texts_of(cls := class_named(self._laravel, name, at))
            hints = any(map(_may_add_throttle, texts)), any(map(self._may_try_password, texts))
            self._classes[name] = _Hints(cls if texts else None, *hints)
        return self._classes[name]

    def _may_try_password(self, text: bytes) -> bool:
        if (known := self._password_texts.get(text)) is None:
            hinted = (b"password" in text or b"attempt(" in text) and mentions(text, _CHECKS)
            known = self._password_texts[text] = hinted and re.search(_TRIES_PASSWORD, text) is not None
        return known

    def _worth_running(self, action: Action, route: Route, unlimited: bool) -> bool:
        guessable = unlimited and route.methods != ("GET", "HEAD")
        if not isinstance(action, tuple):
            code = action.function.code if isinstance(action, Closure) and unlimited else b""
            return (guessable and _is_login(route, "")) or self._may_try_password(code)
        hints = self._class(action[0], route.at)
        if hints.cls is None:
            return False
        if guessable and _is_login(route, action[1]):
            return True
        if not (hints.adds_throttle or (guessable and hints.tries_password)):
            return False
        text = method_text(hints.cls, action[1])
        affordable = route.guests or len(text) < _LONGEST_FOR_A_NOTE
        return _may_add_throttle(text) or (guessable and affordable and self._may_try_password(text))

    def _run(self, action: Action, route: Route) -> Effects:
        from auditor.laravel.requests.handwritten import recognise

        late: list[Entry] = []

        def attempt(count: int | None = None) -> Run:
            visit = Visit(None, guessing=True, count=count)
            return perform(self._laravel, visit, lambda: self._call(action, route.at, late), route.at, self._relevance)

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
            call = Call(vm, action[1], at, given)
            return (
                method.invoke(call, controller, controller.cls) if method and isinstance(controller, Object) else None
            )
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


def _may_add_throttle(text: bytes) -> bool:
    return b"throttle" in text and b"$this->middleware(" in text


def _last_word(route: Route) -> str:
    """The last fixed segment of its path, with no separators."""
    fixed = [segment for segment in route.uri.lower().split("/") if "{" not in segment]
    return fixed[-1].replace("-", "").replace("_", "") if fixed else ""


def _is_login(route: Route, method: str) -> bool:
    """By its name. Such an action is run whatever its text, because a service or a form request may do the work."""
    word, method = _last_word(route), method.lower()
    named = word in _LOGIN_RESOURCES or word.endswith(_LOGIN_WORDS) or method.endswith(_LOGIN_WORDS)
    return route.guests and "POST" in route.methods and named and "oauth" not in word


def _unlimited_check(run: Run, route: Route) -> PasswordCheck | None:
    """The first password that a run tries, unless it has just stored it or may be counting in a way of its own."""
    from auditor.laravel.requests.auth import PasswordStored, PasswordTried
    from auditor.laravel.requests.commands import Command
    from auditor.laravel.requests.refusals import refusing

    first = next((event for event in run.visit.events if isinstance(event, PasswordTried | PasswordStored)), None)
    if not isinstance(first, PasswordTried) or any(word in _last_word(route) for word in _MAKES_ACCOUNT):
        return None
    commands = run.visit.all(Command)
    half_a_limit = bool(commands) and all(command.backend is Backend.RATE_LIMITER for command in commands)
    if not half_a_limit and (refusing(run) or any(mentions(caller.code, _OWN_LOCKOUT) for caller in first.callers)):
        return None
    return PasswordCheck(first.at)
