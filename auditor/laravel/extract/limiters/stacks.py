"""A route's throttles and hand-written limiters, with what only running the app's code can tell of them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from auditor.laravel.extract.limiters.middleware import Middleware, Treatment
from auditor.laravel.extract.routes.throttles import Throttles
from auditor.laravel.framework.cache.limiters import Limiters
from auditor.laravel.framework.routing.reader import Reader
from auditor.laravel.runtime import illuminate
from auditor.laravel.runtime.context import Context
from auditor.model.effects import HandLimiter
from auditor.model.guesses import Hint
from auditor.model.keys import (
    Key,
    Part,
    VettedPart,
    is_chosen,
    is_only_peer,
    is_session_id,
    is_shared,
)
from auditor.model.limiters import Limiter, MissedName
from auditor.model.routes import Route, Throttle
from auditor.php.evaluation.functions import Method

if TYPE_CHECKING:
    from auditor.laravel.extract.limiters.named import NamedLimiter
    from auditor.laravel.extract.limiters.subclasses import Subclass
    from auditor.laravel.extract.routes.stack import Stack
    from auditor.laravel.runtime.entries import Entry

_DECISIVE_METHODS = ("resolverequestsignature", "resolvemaxattempts", "handle", "handlerequest")
_REFUSING_METHODS = ("buildexception", "buildresponse")


class Limits(Struct, frozen=True):
    throttles: tuple[Throttle, ...]
    hand_limiters: tuple[HandLimiter, ...]
    vetted: tuple[VettedPart, ...]
    unlimited: bool  # nothing among them could limit a guest or a user
    hints: tuple[Hint, ...]  # that other middleware may slow down guessing
    public: bool  # no middleware is named like a guard
    by_user: bool  # a limiter of the app's has the user in its key


class Stacks:
    def __init__(self, laravel: Context) -> None:
        self._laravel = laravel
        self.kinds = Throttles(laravel)
        self.middleware: dict[object, Middleware] = {}
        self._by_entry: dict[Entry, Middleware] = {}
        self.named: dict[str, NamedLimiter] = {}
        self._subclasses: dict[tuple[str, str, bool], Subclass | None] = {}
        self._by_stack: dict[int, Limits] = {}
        self._equal: dict[Limits, Limits] = {}  # so that routes with the same answers share one object
        self._asked_route = False  # something that was worked out holds only for one route
        self._global = list(map(self._meet, laravel.shared(Reader).registry.global_middleware))

    def limits(self, stack: Stack, throttles: tuple[Throttle, ...], route: Route) -> Limits:
        if (limits := self._by_stack.get(id(stack))) is None:
            self._asked_route = False
            limits = self._work_out(self.pipeline(stack), throttles, route)
            if self._asked_route:
                return self._equal.setdefault(limits, limits)
            self._by_stack[id(stack)] = limits
        return limits

    def global_limits(self, throttles: tuple[Throttle, ...]) -> Limits:
        return self._work_out(self.pipeline(()), throttles, None)

    def pipeline(self, stack: Stack) -> list[Middleware]:
        """The global middleware, then a route's."""
        known = self._by_entry
        return self._global + [known.get(entry) or self._meet(entry) for entry in stack]

    def audience(self, pipeline: Sequence[Middleware], route: Route | None) -> Treatment:
        """Whether a request can come out of this middleware with no user, and whether it can with one."""
        if route is None:
            return True, False
        users = False
        for middleware in pipeline:
            passes, signs_in = middleware.treatment.on(route)
            self._asked_route |= middleware.treatment.varies
            users = users or signs_in or not passes
            if not passes and not middleware.entry.conditional:
                return False, True
        return True, users

    def missed_by(self, throttle: Throttle) -> MissedName | None:
        subclass = self._subclasses.get((throttle.middleware, throttle.parameters, throttle.bare))
        return subclass.missed if subclass else None

    def _meet(self, entry: Entry) -> Middleware:
        if (key := (entry.closure or entry.text, entry.conditional)) not in self.middleware:
            self.middleware[key] = Middleware(self._laravel, entry, self.kinds.kind(entry.name))
        middleware = self._by_entry[entry] = self.middleware[key]
        return middleware

    def _work_out(self, pipeline: list[Middleware], throttles: tuple[Throttle, ...], route: Route | None) -> Limits:
        """`throttles` are the innermost ones in `pipeline`."""
        places = [place for place, middleware in enumerate(pipeline) if middleware.is_throttle]
        places = places[len(places) - len(throttles) :]
        resolved = [
            self._throttle(each, pipeline[:place], route) for each, place in zip(throttles, places, strict=True)
        ]
        hand_limiters = tuple(
            replace(middleware.limiter, guests=self.audience(pipeline[:place], route)[0])
            for place, middleware in enumerate(pipeline)
            if middleware.limiter
        )
        keys = [key for throttle, limiter in resolved for key in _keys(throttle, limiter)]
        keys += (key for limiter in hand_limiters for key in _keys(None, limiter))
        chosen = dict.fromkeys(part for key in keys for part in key if is_chosen(part))
        by_middleware = (middleware.vetting(part) for part in chosen for middleware in pipeline)
        subclasses = filter(None, (self._subclass(each) for each in throttles if each.readable))
        limited = hand_limiters or any(_may_limit(*each) for each in resolved)
        return Limits(
            tuple(throttle for throttle, _ in resolved),
            hand_limiters,
            (*filter(None, by_middleware), *(part for each in subclasses for part in each.vetted)),
            unlimited=not limited,
            hints=tuple(hint for middleware in pipeline for hint in middleware.hints),
            public=not any(middleware.named_like_guard for middleware in pipeline[len(self._global) :]),
            by_user=any(part.kind is Part.USER for key in keys for part in key),
        )

    def _throttle(
        self, throttle: Throttle, before: Sequence[Middleware], route: Route | None
    ) -> tuple[Throttle, Limiter | None]:
        if not throttle.readable:
            return throttle, None
        if (subclass := self._subclass(throttle)) is not None:
            throttle = replace(throttle, override=subclass.on(route), refusals=subclass.refusals)
            self._asked_route |= subclass.depends_on_route
            if (override := throttle.override) and (override.null_user or _fails_guests(override.guest_key)):
                throttle = self._with_audience(throttle, before, route)
        if throttle.bare or (named := self._named(throttle.parameters)) is None:
            return throttle, None
        if (limiter := named.on(route)) is not named.anywhere:
            throttle, self._asked_route = replace(throttle, limiter=limiter), True
        if limiter.asks_guard:
            throttle = replace(throttle, users=True)
        keys, for_users = (
            {limit.key for outcome in answer.outcomes for limit in outcome} for answer in (limiter.guest, limiter.user)
        )
        needs_user = keys != for_users or (not throttle.users and limiter.favours_users)
        if limiter.guest.null_user or any(map(_fails_guests, keys)) or needs_user:
            throttle = self._with_audience(throttle, before, route)
        return throttle, limiter

    def _with_audience(self, throttle: Throttle, before: Sequence[Middleware], route: Route | None) -> Throttle:
        """Running the middleware ahead of it takes time, so that is done only where the answer matters."""
        if not throttle.guests:
            return throttle
        guests, users = self.audience(before, route)
        return replace(throttle, guests=guests, users=throttle.users or users)

    def _named(self, name: str) -> NamedLimiter | None:
        if name not in self.named and name in self._laravel.shared(Limiters).defined:
            from auditor.laravel.extract.limiters.named import NamedLimiter

            self.named[name] = NamedLimiter(self._laravel, self._laravel.shared(Limiters).defined[name])
        return self.named.get(name)

    def _subclass(self, throttle: Throttle) -> Subclass | None:
        key = throttle.middleware, throttle.parameters, throttle.bare
        if throttle.middleware not in (illuminate.THROTTLE, illuminate.REDIS_THROTTLE) and key not in self._subclasses:
            self._subclasses[key] = None
            self._laravel.vm.attempt(lambda: self._read_subclass(key, throttle), throttle.at)
        return self._subclasses.get(key)

    def _read_subclass(self, key: tuple[str, str, bool], throttle: Throttle) -> None:
        cls = self._laravel.vm.classes.get(throttle.middleware)
        own = (cls.method(name) for name in (*_DECISIVE_METHODS, *_REFUSING_METHODS))
        if methods := [method for method in own if isinstance(method, Method)]:
            from auditor.laravel.extract.limiters.subclasses import Subclass

            self._subclasses[key] = Subclass(self._laravel, cls, methods, throttle)


def _fails_guests(key: Key | None) -> bool:
    """It may be the same for all of them, or new whenever one of them likes."""
    return key is not None and (is_shared(key) or is_only_peer(key) or any(map(is_session_id, key)))


def _keys(throttle: Throttle | None, limiter: Limiter | None) -> Iterator[Key]:
    if throttle and throttle.override:
        yield from filter(None, (throttle.override.guest_key, throttle.override.user_key))
    for answer in (limiter.guest, limiter.user) if limiter else ():
        yield from (limit.key for outcome in answer.outcomes for limit in outcome)


def _may_limit(throttle: Throttle, limiter: Limiter | None) -> bool:
    """A limiter that has lost its limit counts, because that is the fault to report."""
    if throttle.override and throttle.override.idle:
        return False
    return limiter is None or bool(limiter.lost) or limiter.guest.outcomes != ((),) or limiter.user.outcomes != ((),)
