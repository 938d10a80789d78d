"""A route's throttles and hand-written limiters, with what only running the app's code can tell of them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from auditor.laravel import framework
from auditor.laravel.requests.middleware import Middleware
from auditor.model.effects import HandLimiter
from auditor.model.keys import CHOSEN_BY_CLIENT, Key, KeyPart, is_shared
from auditor.model.limiters import Limiter
from auditor.model.routes import Route, Throttle
from auditor.php.functions import Method

if TYPE_CHECKING:
    from auditor.laravel.requests.limiters import NamedLimiter
    from auditor.laravel.requests.throttles import Subclass
    from auditor.laravel.routing.entries import Entry
    from auditor.laravel.routing.stack import Stack
    from auditor.laravel.state import Laravel

_DECISIVE_METHODS = ("resolverequestsignature", "resolvemaxattempts", "handle", "handlerequest")


class Limits(Struct, frozen=True):
    throttles: tuple[Throttle, ...]
    hand_limiters: tuple[HandLimiter, ...]
    vetted: tuple[KeyPart, ...]
    unlimited: bool  # nothing among them could limit a guest or a user


class Stacks:
    def __init__(self, laravel: Laravel) -> None:
        self._laravel = laravel
        self.middleware = Middleware(laravel)
        self.named: dict[str, NamedLimiter] = {}
        self._subclasses: dict[tuple[str, str, bool], Subclass | None] = {}
        self._by_stack: dict[int, Limits] = {}
        self._asked_route = False

    def limits(self, stack: Stack, throttles: tuple[Throttle, ...], route: Route | None) -> Limits:
        """With no route, `stack` is the global middleware."""
        if (limits := self._by_stack.get(id(stack))) is None or route is None:
            self._asked_route = self.middleware.asked_route = False
            limits = self._work_out(stack, throttles, route)
            if route is not None and not (self._asked_route or self.middleware.asked_route):
                self._by_stack[id(stack)] = limits
        return limits

    def _work_out(self, stack: Stack, throttles: tuple[Throttle, ...], route: Route | None) -> Limits:
        outer = self._laravel.global_middleware if route else ()
        entries, middleware = (*outer, *stack), self.middleware
        hand_limiters = middleware.limiters(entries, route)
        places = [len(outer) + place for place, entry in enumerate(stack) if middleware.kinds.is_throttle(entry)]
        studied = [self._throttle(each, entries[:place], route) for each, place in zip(throttles, places, strict=True)]
        keys = [key for throttle, limiter in studied for key in _keys(throttle, limiter)]
        keys += (key for limiter in hand_limiters for key in _keys(None, limiter))
        chosen = dict.fromkeys(part for key in keys for part in key if part.kind in CHOSEN_BY_CLIENT)
        return Limits(
            tuple(throttle for throttle, _ in studied),
            hand_limiters,
            tuple(part for part in chosen if middleware.vets(entries, part)),
            not (hand_limiters or any(_may_limit(*each) for each in studied) or middleware.may_limit_unseen(entries)),
        )

    def _throttle(
        self, throttle: Throttle, before: Sequence[Entry], route: Route | None
    ) -> tuple[Throttle, Limiter | None]:
        if not throttle.readable:
            return throttle, None
        if (subclass := self._subclass(throttle)) is not None:
            throttle = replace(throttle, override=subclass.on(route))
            self._asked_route |= subclass.depends_on_route
        if throttle.bare or (named := self._named(throttle.parameters)) is None:
            return throttle, None
        if (limiter := named.on(route)) is not named.anywhere:
            throttle, self._asked_route = replace(throttle, limiter=limiter), True
        if limiter.asks_guard:
            throttle = replace(throttle, users=True)
        guest = limiter.guest
        if throttle.guests and (guest.null_user or any(is_shared(one.key) for each in guest.outcomes for one in each)):
            guests, users = self.middleware.audience(before, route)
            throttle = replace(throttle, guests=guests, users=throttle.users or users)
        return throttle, limiter

    def _named(self, name: str) -> NamedLimiter | None:
        if name not in self.named and name in self._laravel.limiters:
            from auditor.laravel.requests.limiters import NamedLimiter

            self.named[name] = NamedLimiter(self._laravel, self._laravel.limiters[name])
        return self.named.get(name)

    def _subclass(self, throttle: Throttle) -> Subclass | None:
        key = throttle.middleware, throttle.parameters, throttle.bare
        if throttle.middleware not in (framework.THROTTLE, framework.REDIS_THROTTLE) and key not in self._subclasses:
            self._subclasses[key] = None
            self._laravel.vm.attempt(lambda: self._read_subclass(key, throttle), throttle.at)
        return self._subclasses.get(key)

    def _read_subclass(self, key: tuple[str, str, bool], throttle: Throttle) -> None:
        cls = self._laravel.vm.classes.get(throttle.middleware)
        if methods := [method for name in _DECISIVE_METHODS if isinstance(method := cls.method(name), Method)]:
            from auditor.laravel.requests.throttles import Subclass

            self._subclasses[key] = Subclass(self._laravel, cls, methods, throttle)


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
