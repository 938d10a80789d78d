"""Trying out code that something we cannot follow may run, to see whether it matters."""

from __future__ import annotations

from collections.abc import Callable

from auditor.laravel.framework.cache.limiters import Limiters
from auditor.laravel.framework.http.proxy_log import ProxyLog
from auditor.laravel.framework.routing.routing import Routing
from auditor.laravel.runtime.context import Context
from auditor.laravel.runtime.illuminate import HTTP_KERNEL
from auditor.laravel.runtime.visit import Visit
from auditor.php.evaluation.classes import PhpClass
from auditor.php.evaluation.machine import Machine
from auditor.php.values import Array, Unknown, Value
from auditor.php.values.objects import Object
from auditor.source.span import Span

_DEPTH = 2  # of calls to the app's methods
_DEEP_CALLS = 12


class _Reach:
    """Most of what is tried is business logic. Its own calls are all followed, but only so many of theirs."""

    def __init__(self, vm: Machine) -> None:
        self._stack, self._own_depth, self._left = vm.stack, len(vm.stack) + 1, _DEEP_CALLS

    def skips(self, cls: PhpClass, method: str) -> bool:
        if not cls.in_app or len(self._stack) <= self._own_depth:
            return False
        self._left -= 1
        return self._left < 0 or len(self._stack) >= self._own_depth + _DEPTH


def try_out(laravel: Context, action: Callable[[], Value], at: Span, reason: str) -> None:
    """Run code on a path that may not be taken, so that whatever it writes becomes uncertain.

    If it touches a route, a limiter, middleware or proxy trust, `reason` is a blind spot.
    """
    vm, place = laravel.vm, laravel.vm.at
    before, why = _footprint(laravel), Unknown("depends on code that may or may not run", at)
    with laravel.visiting(Visit(skips=_Reach(vm).skips)):
        vm.attempt(lambda: vm.paths.maybe(why, action), at)
    vm.at = place
    if _footprint(laravel) != before:
        laravel.blind(at, reason)


def try_callback(laravel: Context, callback: Value, at: Span, reason: str) -> None:
    """Its arguments are not known, unless their types or their usual names say what they are."""
    usual = Array.named({name: laravel.container.instances.get(name) for name in ("app", "router")})
    try_out(laravel, lambda: laravel.container.call(callback, at, usual), at, reason)


def _footprint(laravel: Context) -> tuple[object, ...]:
    routing, proxies = laravel.shared(Routing), laravel.shared(ProxyLog)
    registry, kernel = routing.reader.registry, laravel.container.built(HTTP_KERNEL)
    return (
        len(routing.declared.routes) + len(routing.declared.replaced) + len(routing.pending),
        registry.aliases.properties.copy(),
        registry.groups.properties.copy(),
        laravel.shared(Limiters).defined.copy(),
        len(proxies.calls) + len(proxies.direct),
        kernel.properties.copy() if isinstance(kernel, Object) else None,
        len(laravel.vm.problems),
    )
