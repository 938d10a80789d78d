"""What the app's exception handler answers in place of a throttle's 429."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from auditor.laravel.extract.runs import Reach, perform
from auditor.laravel.framework.foundation.setup import Setup
from auditor.laravel.runtime.context import Context
from auditor.laravel.runtime.visit import Visit
from auditor.laravel.runtime.vocabulary import Vocabulary, node_at
from auditor.model.limiters import Refusal
from auditor.php.evaluation.call import Call
from auditor.php.evaluation.functions import Closure, Method
from auditor.php.values import Array, Value
from auditor.php.values.objects import Object

if TYPE_CHECKING:
    from auditor.php.evaluation.classes import PhpClass
    from auditor.php.evaluation.machine import Machine
    from auditor.php.evaluation.paths import Guard
    from auditor.source.span import Span

_HANDLER = "Illuminate\\Contracts\\Debug\\ExceptionHandler"
_NAMES_THE_EXCEPTION = Vocabulary("throttlerequestsexception toomanyrequestshttpexception *too_many_requests 429")


class _Handler(Object):
    """The handler, and the object that configures it from Laravel 11. It keeps the callbacks that render."""

    NAME = "Illuminate\\Foundation\\Configuration\\Exceptions"

    def __init__(self, vm: Machine, cls: PhpClass | None) -> None:
        super().__init__(vm, cls)
        self.renderers: list[Closure] = []
        self.finishers: list[Closure] = []

    def missing_method(self, call: Call) -> Value:
        kept = {"render": self.renderers, "renderable": self.renderers, "respond": self.finishers}
        if call.name.lower() in kept and isinstance(callback := call.arg(0, "using"), Closure):
            kept[call.name.lower()].append(callback)
        return self if self.cls.model else call.unfollowed(self.cls.short_name)


def throttled_pages(laravel: Context) -> tuple[Refusal, ...]:
    at, found = laravel.vm.at, list[Refusal]()

    def render_all() -> None:
        for renderer, arguments in _renderers(laravel, at):
            from auditor.laravel.extract.limiters.refusals import refusals_of, refusing

            render = partial(laravel.vm.call, renderer, at, *arguments)
            run = perform(laravel, Visit(skips=Reach(laravel, _NAMES_THE_EXCEPTION).skips), render, at)
            others = {
                reply.made_by.at for reply in refusing(run) if reply.made_by and _for_another(laravel, reply.guards)
            }
            found.extend(refusal for refusal in refusals_of(run) if refusal.at not in others)

    laravel.vm.attempt(render_all, at)
    return tuple(dict.fromkeys(found))


def _for_another(laravel: Context, guards: tuple[Guard, ...]) -> bool:
    """The evaluator cannot rule out that the exception is an instance of a package's class, but we can."""
    conditions = (node_at(laravel.vm, guard.condition.at) for guard in guards if guard.holds)
    return any(child.type == "instanceof" for condition in conditions for child in condition.children)


def _renderers(laravel: Context, at: Span) -> Iterator[tuple[Value, tuple[Value, ...]]]:
    """Each callable that may render the exception, with its arguments."""
    vm = laravel.vm
    setups = [each for each in laravel.shared(Setup).exception_setups if isinstance(each, Closure)]
    setups = [each for each in setups if _NAMES_THE_EXCEPTION.place_in(each.function)]
    cls = _own_handler(laravel)
    if not setups and cls is None:
        return
    from auditor.laravel.framework.http.responses import Response, prepared_refusal

    exception, request, handler = prepared_refusal(laravel), laravel.container.make("request", at), _Handler(vm, cls)
    for setup in setups:
        vm.call(setup, at, handler)
    if cls is not None and isinstance(cls.method("register"), Method):
        vm.send(handler, "register", at)
    for renderer in handler.renderers:
        wanted = next((parameter.class_name for parameter in renderer.function.parameters), None)
        if wanted is not None and exception.cls.is_a(wanted):
            yield renderer, (exception, request)
    for finisher in handler.finishers if not handler.renderers else ():
        response = Response(laravel)
        response.refuses = response.has_retry_after = True
        yield finisher, (response, exception, request)
    if cls is not None and isinstance(cls.method("render"), Method):
        yield Array.of((handler, "render")), (request, exception)


def _own_handler(laravel: Context) -> PhpClass | None:
    bound = laravel.container.concrete(_HANDLER)
    cls = laravel.vm.classes.get(bound) if isinstance(bound, str) else None
    return cls if cls is not None and _NAMES_THE_EXCEPTION.place_in_class(cls) else None
