"""What the callback of a named limiter answers."""

from __future__ import annotations

from typing import TYPE_CHECKING

from msgspec.structs import replace

from auditor.laravel.extract.limiters.inputs import as_typed, vettings_of
from auditor.laravel.extract.runs import ByRoute, Run, as_both, null_user
from auditor.laravel.framework.cache.limit import LimitObject, Unlimited
from auditor.laravel.runtime.context import Context
from auditor.laravel.runtime.symbols import Symbol, is_reshaped, keys_of, paired_off, whole_numbers
from auditor.laravel.runtime.vocabulary import nodes_of
from auditor.model.keys import Key, KeyPart, Limit, Part, is_shared
from auditor.model.limiters import Answer, Limiter, LostLimit, Refusal, Slip
from auditor.php.evaluation.functions import Closure
from auditor.php.values import Array, Unknown, Value, options
from auditor.php.values.objects import Object, Thrown

if TYPE_CHECKING:
    from auditor.laravel.framework.cache.limiters import Definition
    from auditor.laravel.runtime.visit import Question
    from auditor.model.routes import Route
    from auditor.source.span import Span

_RESPONSE = "Symfony\\Component\\HttpFoundation\\Response"


class NamedLimiter:
    """`anywhere` holds on every route. Where the route decides between its outcomes, `on` tells them apart."""

    def __init__(self, laravel: Context, definition: Definition, job_at: Span | None = None) -> None:
        """With `job_at`, the callback is given a queued job in place of the request."""
        self._job_at = job_at
        self._laravel = laravel
        self._definition = definition
        self._guest_may_crash = False
        self.anywhere, questions, self._unread = self._work_out(None)
        answers = (self.anywhere.guest, self.anywhere.user)
        undecided = self._unread is not None or any(len(answer.outcomes) != 1 for answer in answers)
        self._by_route = ByRoute(self._on_route) if questions and (undecided or self._guest_may_crash) else None

    def on(self, route: Route | None) -> Limiter:
        if route is not None and self._by_route is not None:
            return self._by_route.on(route)
        self._report(self._unread)
        return self.anywhere

    def _on_route(self, route: Route) -> tuple[Limiter, list[Question]]:
        limiter, questions, unread = self._work_out(route)
        self._report(unread)
        return limiter, questions

    def _report(self, unread: Unknown | None) -> None:
        if unread is not None:
            self._laravel.blind(
                unread.at, f"We cannot tell the limit of '{self._definition.name}': it {unread.reason}."
            )

    def _work_out(self, route: Route | None) -> tuple[Limiter, list[Question], Unknown | None]:
        laravel, definition = self._laravel, self._definition
        at = definition.at

        def callback() -> Value:
            laravel.visit.opens_user = True
            given = (
                Symbol(Part.INPUT, "job", at, truthy=True) if self._job_at else laravel.container.make("request", at)
            )
            return _unwrapped(laravel.vm.call(definition.callback, at, given))

        guest, user = as_both(laravel, callback, at, route)
        self._guest_may_crash = guest is not user and bool(guest.nulls)
        answer = self._answer(user)
        limiter = Limiter(
            definition.name,
            at,
            answer if guest is user else self._answer(guest),
            answer,
            definition.in_route_file,
            definition.conditional,
            _lost((guest, user), definition.callback),
            user.visit.named_guard,
            self._job_at,
        )
        unread = [value for run in (guest, user) for value in _returned(run) if isinstance(value, Unknown)]
        return limiter, user.visit.questions + guest.visit.questions, unread[0] if unread else None

    def _answer(self, run: Run) -> Answer:
        returned = _returned(run)
        outcomes = [outcome for listed in _lists(run) for outcome in _outcomes(listed, run)]
        if any(isinstance(value, Unknown) for value in returned):
            outcomes = []
        if self._job_at:
            outcomes = [tuple(map(self._as_written, outcome)) for outcome in outcomes]
        return Answer(tuple(dict.fromkeys(outcomes)), null_user(run), self._refusals(run, returned))

    def _as_written(self, limit: Limit) -> Limit:
        """We do not know what a job's methods give, but calls of by() that are written alike give one key."""
        if (at := limit.keyed_at) is None:
            return limit
        written = b"".join(self._laravel.vm.files.tree.read(at.file)[at.start : at.end].split()).decode(
            errors="replace"
        )
        of_job = KeyPart(Part.INPUT, written)
        return replace(
            limit, key=tuple(of_job if part.kind is Part.UNKNOWN and "$" in written else part for part in limit.key)
        )

    def _refusals(self, run: Run, returned: list[Value]) -> tuple[Refusal, ...]:
        limits = (value for value in returned if isinstance(value, LimitObject))
        callbacks = [each for limit in limits for each in options(limit.get("responseCallback")) if each is not None]
        if not callbacks:
            return ()
        from auditor.laravel.extract.limiters.refusals import custom_refusals

        signed_in, at = bool(run.visit.signed_in), self._definition.at
        found = (each for callback in callbacks for each in custom_refusals(self._laravel, callback, signed_in, at))
        return tuple(dict.fromkeys(found))


def _unwrapped(result: Value) -> Value:
    if isinstance(result, Object) and result.cls.is_a("Illuminate\\Support\\Collection"):
        return result.elements(result.vm.at)
    return result


def _lists(run: Run) -> list[list[Value]]:
    """Each thing that the callback may return, as a list. A response is sent as it is, and is no list of limits."""
    if isinstance(run.result, Thrown):
        return []
    return [
        option.values() if isinstance(option, Array) else [option]
        for option in options(run.result)
        if not (isinstance(option, Object) and option.cls.is_a(_RESPONSE))
    ]


def _returned(run: Run) -> list[Value]:
    return [option for listed in _lists(run) for value in listed for option in options(value)]


def _outcomes(listed: list[Value], run: Run) -> list[tuple[Limit, ...]]:
    return paired_off([[limit for option in options(value) for limit in _limits(option, run)] for value in listed])


def _limits(value: Value, run: Run) -> list[Limit | None]:
    if not isinstance(value, LimitObject) or isinstance(value, Unlimited) or value.at is None:
        return [None]
    selective = value.get("afterCallback") is not None
    # When by() is called on one of several limits, each of them seems to keep its empty key on some path.
    given = [option for option in options(value.get("key")) if option != ""] or [""]
    vetted, typed = vettings_of(value.get("key"), run), as_typed(value.get("key"), run)
    return [
        Limit(attempts, seconds, key, value.at, value.keyed_at, selective, vetted, as_typed=typed, hashed=True)
        for key in dict.fromkeys(key for option in given for key in _keys(option))
        for attempts in whole_numbers(value.get("maxAttempts"))
        for seconds in whole_numbers(value.seconds)
    ]


def _keys(value: Value) -> list[Key]:
    """A hash of the address has the same parts as the address, and yet it names another counter."""
    reshaped = is_reshaped(value)
    return [(*key, KeyPart(Part.CONSTANT, "#")) if reshaped and not is_shared(key) else key for key in keys_of(value)]


def _returns_nothing(callback: Closure) -> bool:
    return all(node.type != "return_statement" for node in nodes_of(callback.function.node))


def _lost(runs: tuple[Run, Run], callback: Value) -> tuple[LostLimit, ...]:
    returned = [value for run in runs for value in _returned(run)]
    if any(isinstance(value, Unknown) for value in returned):
        return ()
    kept = {value.at for value in returned if isinstance(value, LimitObject)}
    never_returns = not any(returned) and isinstance(callback, Closure) and _returns_nothing(callback)
    lost = {}
    for run in runs:
        for built in run.visit.all(LimitObject):
            if built.at in kept or not _returned(run) or (limit := _limits(built, run)[0]) is None:
                continue
            if built.replaced_at is not None:
                lost[built.at] = LostLimit(limit, Slip.CHAINED, built.replaced_at)
            elif built.unused or never_returns:
                lost[built.at] = LostLimit(limit, Slip.NOT_RETURNED)
    return tuple(lost.values())
