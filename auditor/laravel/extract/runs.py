"""Running a piece of the app for one visit, so that no visit sees what another left behind."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from functools import cache
from typing import TYPE_CHECKING, Generic, TypeVar

from msgspec import Struct

from auditor.laravel.extract.usage import own_code
from auditor.laravel.runtime.context import Context
from auditor.laravel.runtime.symbols import parts_in
from auditor.laravel.runtime.visit import Question, Visit
from auditor.laravel.runtime.vocabulary import Vocabulary
from auditor.model.keys import CHOSEN_BY_CLIENT
from auditor.php.values import Unknown, Value
from auditor.php.values.objects import Object, Thrown
from auditor.source.span import Span

if TYPE_CHECKING:
    from auditor.model.routes import Route
    from auditor.php.evaluation.classes import PhpClass

Result = TypeVar("Result")


class Run(Struct, frozen=True):
    visit: Visit
    result: Value | Thrown
    nulls: dict[Span, bool]  # each use of null, and whether any client can bring it about
    followed: bool  # no call went into code that we do not have
    may_throw: bool


def perform(
    laravel: Context,
    visit: Visit,
    action: Callable[[], Value],
    at: Span,
    *,
    user_run: Run | None = None,
) -> Run:
    """With `user_run`, a use of null that the signed-in user did not meet is the missing user's, and it throws."""
    from auditor.laravel.framework.http.current_route import CurrentRoute

    vm, paths = laravel.vm, laravel.vm.paths
    nulls: dict[Span, bool] = {}
    crash = Unknown("is the error that using a missing user causes", at)

    def on_null(where: Span) -> None:
        if user_run is None:
            nulls[where] = False
        elif visit.read_user and where not in user_run.nulls:
            kinds = {part.kind for guard in paths.guards for part in parts_in(guard.condition)}
            nulls[where] = bool(kinds) and kinds <= CHOSEN_BY_CLIENT
            vm.throw(crash, where)

    visit.null_uses.append(on_null)
    visit.current = CurrentRoute(laravel)
    paths.clock += 1
    start, mark, unfollowed = paths.clock, len(paths.journal), vm.unfollowed_calls
    abandoned = paths.abandoned
    with laravel.visiting(visit):
        result = vm.attempt(action, at)
    for (owner, name), before in reversed(paths.journal[mark:]):
        if owner.born < start:
            paths.store(owner, name, before)
    del paths.journal[mark:]
    if isinstance(result, Thrown) and result.value is crash:
        nulls[result.at] = True
    return Run(visit, result, nulls, vm.unfollowed_calls == unfollowed, paths.abandoned > abandoned)


def as_both(laravel: Context, action: Callable[[], Value], at: Span, route: Route | None = None) -> tuple[Run, Run]:
    """The runs of a guest and of a signed-in user. Code that never asks who is there runs once."""
    user = perform(laravel, Visit(True, route), action, at)
    return perform(laravel, Visit(False, route), action, at, user_run=user) if user.visit.read_user else user, user


def null_user(guest: Run) -> Span | None:
    """Where a guest's request crashes for want of a user."""
    return next((at for at, reachable in guest.nulls.items() if reachable), None)


def class_named(laravel: Context, name: str, at: Span) -> PhpClass | None:
    """The app's class that the container would build. None if its relatives cannot be read, which is then reported."""
    found: list[PhpClass] = []

    def load() -> None:
        bound = laravel.container.concrete(name)
        found.append(laravel.vm.classes.get(bound if isinstance(bound, str) else name).lineage[0])

    laravel.vm.attempt(load, at)
    return found[0] if found and found[0].has_source else None


class Reach:
    """How far a run with one question is followed: within a class, and into methods whose own code uses some names.

    Some apps have a whole layer of settings behind one call. What is not followed gives an unknown value.
    """

    def __init__(
        self, laravel: Context, names: Vocabulary, wanted: Callable[[PhpClass, str], bool] | None = None
    ) -> None:
        """A method that is `wanted` is followed whatever names it uses."""
        self._wanted = wanted
        self._running = laravel.vm.active
        self._names = names
        self._skips = cache(self._is_beyond)

    def skips(self, cls: PhpClass, method: str) -> bool:
        if cls.file is None or not self._running or (self._wanted and self._wanted(cls, method)):
            return False
        return self._skips(cls, method, next(reversed(self._running)).compiler.path)

    def _is_beyond(self, cls: PhpClass, method: str, caller: str) -> bool:
        if cls.instance_type is not Object or any(part.file and part.file.path == caller for part in cls.lineage):
            return False
        name = method.lower()
        if not any(part.may_declare(name) for part in cls.lineage):
            return False
        return not (self._names.may_be_in(cls) and any(usage.uses(self._names) for usage in own_code(cls, name)))


class _Fork(Struct, Generic[Result]):
    question: Question
    branches: dict[Hashable, _Fork[Result] | tuple[Result]]


class ByRoute(Generic[Result]):
    """What code does on each route. It runs again only for a route that answers one of its questions differently."""

    def __init__(self, work_out: Callable[[Route], tuple[Result, list[Question]]]) -> None:
        self._work_out = work_out
        self._root: _Fork[Result] = _Fork(lambda _: None, {})
        self.varies = False

    def on(self, route: Route) -> Result:
        fork, depth = self._root, 0
        while isinstance(known := fork.branches.get(fork.question(route)), _Fork):
            fork, depth = known, depth + 1
        if known is not None:
            return known[0]
        result, questions = self._work_out(route)
        self.varies |= bool(questions)
        for question in questions[depth:]:
            fork.branches[fork.question(route)] = deeper = _Fork[Result](question, {})
            fork = deeper
        fork.branches[fork.question(route)] = (result,)
        return result
