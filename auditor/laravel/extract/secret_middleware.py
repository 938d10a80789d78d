"""Middleware that takes a password or a code, and so does on every route that it is on."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial

from msgspec.structs import replace

from auditor.laravel.extract import signs
from auditor.laravel.extract.actions import Actions
from auditor.laravel.extract.limiters.middleware import Middleware
from auditor.laravel.extract.limiters.stacks import Stacks
from auditor.laravel.extract.pipeline import handle
from auditor.laravel.extract.routes.stack import Stack
from auditor.laravel.extract.runs import ByRoute
from auditor.laravel.runtime.context import Context
from auditor.laravel.runtime.visit import Question
from auditor.model.guesses import Exposure, Guess, Hint, Target, Via
from auditor.model.routes import Route
from auditor.php.values import Value


class SecretMiddleware:
    def __init__(self, laravel: Context, actions: Actions, stacks: Stacks) -> None:
        self._laravel, self._actions, self._stacks = laravel, actions, stacks
        self._checks = {
            each: ByRoute(partial(self._examine, each))
            for each in list(stacks.middleware.values())
            if self._may_check(each)
        }

    def exposures(self, route: Route, stack: Stack) -> Iterator[Exposure]:
        """Those of a route that has no limit."""
        pipeline: Sequence[Middleware] = self._stacks.pipeline(stack) if self._checks else ()
        for place, middleware in enumerate(pipeline):
            if middleware in self._checks and (found := self._checks[middleware].on(route)) is not None:
                guests, _ = self._stacks.audience(pipeline[:place], route)
                is_typed = route.uri == "/" and found.target is Target.PASSWORD  # no machine asks for the home page
                hints = tuple(hint for hint in found.hints if not (is_typed and hint.guess is Guess.LONG_SECRET))
                yield replace(found, guarded=not guests, hints=hints)

    def _may_check(self, middleware: Middleware) -> bool:
        entry, relevance = middleware.entry, self._actions.relevance
        if middleware.is_throttle or middleware.limiter or not middleware.uses(signs.SECRETS):
            return False
        code = relevance.code_of(entry.closure or (entry.name, "handle"), entry.at)
        is_own = code.cls is None or not code.cls.package
        has_sign = is_own and any(relevance.finds(code, topic, deep=False) for topic in signs.SECRET_CHECKS)
        return has_sign and self._examine(middleware, None)[0] is not None  # on any route, before each is tried

    def _examine(self, middleware: Middleware, route: Route | None) -> tuple[Exposure | None, list[Question]]:
        """Such middleware is often switched off in the example environment, so it is tried both ways."""
        entry, asked = middleware.entry, list[Question]()
        name = entry.name.rpartition("\\")[2]

        def send() -> Value:
            instance = entry.closure or self._laravel.container.make(entry.name, entry.at)
            try:
                return handle(self._laravel, instance, entry.parameters, entry.at)
            finally:
                asked.extend(self._laravel.visit.questions)

        for switched_on in (False, True):
            effects = self._actions.run(name, send, entry.at, route=route, switched_on=switched_on)
            for found in (each for each in effects.exposures if each.target is not Target.MAIL):
                hints = (*([Hint(Guess.SWITCHED_OFF, found.at)] if switched_on else ()), *found.hints)
                return replace(found, via=Via.MIDDLEWARE, handler=name, handler_at=found.at, hints=hints), asked
        return None, asked
