"""Which actions are run. Running all of them would take many times as long as the rest of an audit.

An action's own code is its method and the methods of the same object that it leads to. It is run if

- its own code asks Laravel's rate limiter, counts and refuses, or adds a throttle; or, on a route without a limit,
- it is named like a login;
- its own code calls a password check; or
- it is public, is named after a password or takes the current one, and a helper that it gives a password or the
  request to calls such a check.

Helpers are the classes that code names or is given, and the search goes on through three in a row. Once an action
runs, `Reach` says how far it is followed.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from msgspec import Struct

from auditor.laravel.extract.runs import class_named
from auditor.laravel.extract.usage import Usage, own_code, usage_of
from auditor.laravel.packages.actions import INVOKE_METHODS
from auditor.laravel.runtime.context import Context
from auditor.laravel.runtime.vocabulary import Vocabulary
from auditor.model.routes import Route
from auditor.php.evaluation.classes import PhpClass
from auditor.php.evaluation.functions import Closure, Invokable

Action = Invokable | tuple[str, str]


class Sign(Struct, frozen=True):
    """Code shows it by making one of the `calls`, and by using a name from each vocabulary `beside` that."""

    calls: Vocabulary | None = None
    on: Vocabulary | None = None  # a name in what the call is made on
    beside: tuple[Vocabulary, ...] = ()

    def may_be_in(self, cls: PhpClass) -> bool:
        return all(names.may_be_in(cls) for names in (*self.beside, self.calls, self.on) if names)

    def shown_by(self, code: list[Usage]) -> bool:
        has_names = all(any(usage.uses(names) for usage in code) for names in self.beside)
        return has_names and (self.calls is None or any(usage.calls(self.calls, self.on) for usage in code))


WORTH_FOLLOWING = Vocabulary("""
    *password* *credential* attempt* *attempts* *login *signin authenticate* hash *limiter *throttl* *lockout* *captcha*
    incr* *many_requests 429
""")
_PASSWORD = Vocabulary("*passw* *pwd* *credentials")
_REFUSAL = Vocabulary("429 *many_requests* *manyrequests* throttlerequestsexception")
_LIMITS = (
    Sign(Vocabulary("toomanyattempts")),
    Sign(Vocabulary("attempt attempts remaining retriesleft"), on=Vocabulary("*limiter")),
    Sign(
        Vocabulary("incr* hit put add set* zadd eval* throttle"),
        beside=(_REFUSAL, Vocabulary("*cache *redis *limiter")),
    ),
    Sign(Vocabulary("middleware"), beside=(Vocabulary("throttle*"),)),
)
_CHECKS = (
    Sign(Vocabulary("attempt attemptwhen attemptlogin validatecredentials")),
    Sign(Vocabulary("password_verify checkpassword* verifypassword* validatepassword*"), beside=(_PASSWORD,)),
    Sign(Vocabulary("check"), on=Vocabulary("hash *hasher")),
    Sign(Vocabulary("once validate"), on=Vocabulary("auth guard"), beside=(_PASSWORD,)),
)
_CONFIRMS = (Sign(beside=(Vocabulary("*current_password *currentpassword *old_password *oldpassword"),)),)
_MAX_HELPERS = 3  # in a row
_CALLED_BY_LARAVEL = ("__invoke", "handle", "rules", "withvalidator", "after", "authorize", "passes", "validate")
_LOGIN_WORDS = ("login", "logon", "signin", "authenticate")
_LOGIN_RESOURCES = ("auth", "session", "sessions", "token", "tokens")
_NAMED_BY_CLASS = ("store", "__invoke")


class Relevance:
    def __init__(self, laravel: Context) -> None:
        self._laravel = laravel
        self._classes: dict[str, PhpClass | None] = {}
        self._possible: dict[tuple[PhpClass, int], list[Sign]] = {}

    def may_limit(self, action: Action, route: Route) -> bool:
        return self._shows(action, route, _LIMITS)

    def may_check_password(self, action: Action, route: Route, *, public: bool) -> bool:
        """A route is `public` if none of its middleware is, or is named like, a guard."""
        if route.methods == ("GET", "HEAD"):
            return not isinstance(action, tuple) and self._shows(action, route, _CHECKS)
        takes_form = route.guests and "POST" in route.methods
        if takes_form and _is_login(route, action):
            return True
        if self._shows(action, route, _CHECKS):
            return True
        is_named = route.uri in _PASSWORD or route.action in _PASSWORD
        if (takes_form and public) or is_named or self._shows(action, route, _CONFIRMS):
            cls = self._class(action[0], route) if isinstance(action, tuple) else None
            return self._helper_checks(cls, self._own_code(action, route), route, _MAX_HELPERS)
        return False

    def _shows(self, action: Action, route: Route, signs: Sequence[Sign]) -> bool:
        if isinstance(action, tuple):
            cls = self._class(action[0], route)
            signs = self._possible_in(cls, signs) if cls else ()
        return bool(signs) and _any_shown(signs, self._own_code(action, route))

    def _helper_checks(self, cls: PhpClass | None, code: list[Usage], route: Route, depth: int) -> bool:
        hands_over = any(usage.passes_request or usage.uses(_PASSWORD) for usage in code)
        forms = {name for usage in code[:1] for name in usage.parameter_classes}  # taking one hands it the input
        helpers = self._helpers(cls, code, route) if hands_over else self._named(forms, route)
        called = set(_CALLED_BY_LARAVEL)
        for helper in helpers:
            signs = self._possible_in(helper, _CHECKS)
            if not signs and (depth == 1 or not _PASSWORD.may_be_in(helper)):
                continue
            called.update(*(usage.methods for usage in code))
            theirs = [usage for name in sorted(called) for usage in own_code(helper, name)]
            if _any_shown(signs, theirs):
                return True
            leads_on = depth > 1 and any(usage.uses(_PASSWORD) for usage in theirs)
            if leads_on and self._helper_checks(helper, theirs, route, depth - 1):
                return True
        return False

    def _helpers(self, cls: PhpClass | None, code: list[Usage], route: Route) -> Iterator[PhpClass]:
        """A record's class is seldom named, so the model of a user is always among them."""
        from auditor.laravel.framework.auth.user import user_model

        constructor = own_code(cls, "__construct") if cls else []
        yield from self._named(set[str]().union(*(usage.classes for usage in (*code, *constructor))), route)
        if (model := user_model(self._laravel)) is not None:
            yield model

    def _named(self, names: set[str], route: Route) -> Iterator[PhpClass]:
        return filter(None, (self._class(name, route) for name in sorted(names) if not name.startswith("Illuminate\\")))

    def _own_code(self, action: Action, route: Route) -> list[Usage]:
        if not isinstance(action, tuple):
            return [usage_of(self._laravel.vm, action.function)] if isinstance(action, Closure) else []
        cls, found = self._class(action[0], route), list[Usage]()

        def read() -> None:
            if cls is not None:
                found.extend(own_code(cls, method_name(cls, action[1])))

        self._laravel.vm.attempt(read, route.at)
        return found

    def _class(self, name: str, route: Route) -> PhpClass | None:
        if name not in self._classes:
            self._classes[name] = class_named(self._laravel, name, route.at)
        return self._classes[name]

    def _possible_in(self, cls: PhpClass, signs: Sequence[Sign]) -> list[Sign]:
        """Without the signs that no method of a class can show, since its files lack the letters."""
        if (possible := self._possible.get((cls, id(signs)))) is None:
            possible = self._possible[cls, id(signs)] = [sign for sign in signs if sign.may_be_in(cls)]
        return possible


def method_name(cls: PhpClass, written: str) -> str:
    """The method that serves a route."""
    name = written.lower()
    return next(filter(cls.method, (name, *INVOKE_METHODS)), name) if name == "__invoke" else name


def last_word(route: Route) -> str:
    """The last fixed segment of its path, with no separators."""
    fixed = [segment for segment in route.uri.lower().split("/") if "{" not in segment]
    return fixed[-1].replace("-", "").replace("_", "") if fixed else ""


def _any_shown(signs: Sequence[Sign], code: list[Usage]) -> bool:
    return any(sign.shown_by(code) for sign in signs)


def _is_login(route: Route, action: Action) -> bool:
    word, name = last_word(route), ""
    if isinstance(action, tuple):
        name = action[0].removesuffix("Controller") if action[1] in _NAMED_BY_CLASS else action[1]
    named = word in _LOGIN_RESOURCES or word.endswith(_LOGIN_WORDS) or name.lower().endswith((*_LOGIN_WORDS, "session"))
    return named and "oauth" not in word
