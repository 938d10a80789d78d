"""Whether the app's exception handling can change the answer that a guest gets."""

from __future__ import annotations

from functools import cached_property

from auditor.laravel.extract.access.trials import quietly
from auditor.laravel.extract.runs import perform
from auditor.laravel.framework.auth.authenticate import AuthenticationException
from auditor.laravel.framework.foundation.setup import Setup
from auditor.laravel.framework.http.bags import InputSet
from auditor.laravel.runtime.context import Context
from auditor.laravel.runtime.symbols import ForeignValue
from auditor.laravel.runtime.visit import Visit
from auditor.laravel.runtime.vocabulary import Vocabulary, tokens_with
from auditor.php.evaluation.functions import Closure, Function, Method
from auditor.php.values import Value

_HANDLER = "Illuminate\\Contracts\\Debug\\ExceptionHandler"
_MISSING_ROUTE = Vocabulary("routenotfoundexception invalidargumentexception")
_ANSWERS = Vocabulary("shouldrenderjsonwhen shouldreturnjson respond respondusing unauthenticated map")
_RENDERS = Vocabulary("render renderable")
_TAKES_GUESTS = Vocabulary("authenticationexception throwable exception")
_OWN_ANSWERS = ("shouldreturnjson", "unauthenticated")


class Handler:
    def __init__(self, laravel: Context) -> None:
        self._laravel = laravel
        bound = laravel.container.concrete(_HANDLER)
        self._is_known = isinstance(bound, str)
        self._cls = cls = laravel.vm.classes.get(bound if isinstance(bound, str) else _HANDLER)
        setups = laravel.shared(Setup).exception_setups
        self._setups = [setup.function for setup in setups if isinstance(setup, Closure)]
        self._setups += [method.function for method in [cls.method("register")] if isinstance(method, Method)]
        self._is_known &= all(isinstance(setup, Closure | None) for setup in setups)

    @cached_property
    def mends_missing_routes(self) -> bool:
        """Some apps answer 401 to the exception that route() throws, which they know by its class or its message."""
        methods = [method for part in self._cls.lineage if part.body for method in part.body.members.methods.values()]
        return any(_MISSING_ROUTE.place_in(one) or _has_message(one) for one in (*self._setups, *methods))

    @cached_property
    def is_stock(self) -> bool:
        """Whether an AuthenticationException surely gets Laravel's own answer."""
        cls = self._cls
        if not self._is_known or not all(
            part.has_source or part.name.startswith("Illuminate\\") for part in cls.lineage
        ):
            return False
        if any(
            _ANSWERS.place_in(one) or (_RENDERS.place_in(one) and _TAKES_GUESTS.place_in(one)) for one in self._setups
        ):
            return False
        return not any(map(cls.method, _OWN_ANSWERS)) and (cls.method("render") is None or self._renders_as_parent())

    def _renders_as_parent(self) -> bool:
        laravel, at = self._laravel, self._laravel.vm.at

        def render() -> Value:
            arguments = laravel.container.make("request", at), AuthenticationException(laravel)
            return laravel.vm.send(laravel.vm.host.instance(self._cls), "render", at, *arguments)

        visit = Visit(False, examining=True, expects_json=False)
        answer = quietly(laravel, lambda: perform(laravel, visit, render, at))[0].result
        is_parents = isinstance(answer, ForeignValue) and answer.call.name.lower() == "render"
        return is_parents and not visit.all(InputSet)  # it may have made the request ask for JSON


def _has_message(function: Function) -> bool:
    return any(token.type != "comment" for token in tokens_with((b"[login]",), function.compiler.source, function.node))
