"""The methods that a subclass inherits from ThrottleRequests."""

from __future__ import annotations

from collections.abc import Callable

from msgspec import Struct

from auditor.laravel.framework.auth.guards import current_user
from auditor.laravel.framework.cache.commands import count_up_to
from auditor.laravel.framework.cache.limiters import Limiters
from auditor.laravel.framework.http.responses import Outgoing, mark_as_sent, prepared_refusal
from auditor.laravel.framework.support.conditionable import choose
from auditor.laravel.runtime.context import Component
from auditor.laravel.runtime.symbols import Symbol
from auditor.laravel.runtime.unmodelled import unmodelled
from auditor.model.effects import Backend
from auditor.model.keys import plain_key
from auditor.model.limiters import MissedName
from auditor.model.release import Feature
from auditor.php.evaluation.call import Call
from auditor.php.values import Array, Value, each_option, options
from auditor.php.values.convert import concatenate, numeric
from auditor.php.values.objects import Object
from auditor.php.values.operators import BINARY

_ARITHMETIC = ("calculateremainingattempts", "gettimeuntilnextretry", "availableat", "secondsuntil", "currenttime")


class NamedLimiterUsed(Struct, frozen=True):
    name: str


def serve(throttle: Component, call: Call) -> Value:
    method = _METHODS.get(call.name.lower())
    return unmodelled(call, "ThrottleRequests", _ARITHMETIC) if method is None else method(throttle, call)


def _handle(throttle: Component, call: Call) -> Value:
    vm, at = call.vm, call.at
    request, proceed, attempts = call.arg(0, "request"), call.arg(1, "next"), call.arg(2, "maxAttempts", 60)
    if (
        len(call.all_arguments()) == 3
        and isinstance(attempts, str)
        and attempts in throttle.laravel.shared(Limiters).defined
    ):
        return _handle_named(throttle, call)
    minutes, limit = call.arg(3, "decayMinutes", 1), Object(vm)
    prefix = call.arg(4, "prefix", "") if throttle.laravel.release.newest_has(Feature.THROTTLE_PREFIX) else ""
    limit.properties.update(
        key=concatenate((prefix, vm.send(throttle, "resolveRequestSignature", at, request)), at),
        maxAttempts=vm.send(throttle, "resolveMaxAttempts", at, request, attempts),
        decayMinutes=minutes,
        decaySeconds=BINARY["*"](minutes, 60),
    )
    return vm.send(throttle, "handleRequest", at, request, proceed, Array.of((limit,)))


def _handle_named(throttle: Component, call: Call) -> Value:
    name = call.arg(2, "limiterName") or call.arg(2, "maxAttempts")
    if isinstance(name, str):
        throttle.laravel.visit.events.append(NamedLimiterUsed(name))
    _refuse_unless(call.unknown("RateLimiter"), throttle, call)
    return call.vm.call(call.arg(1, "next"), call.at, call.arg(0, "request"))


def _handle_request(throttle: Component, call: Call) -> Value:
    vm, limits = call.vm, call.arg(2, "limits")
    in_seconds = throttle.laravel.release.newest_has(Feature.LIMIT_IN_SECONDS)
    for limit in limits.values() if isinstance(limits, Array) else (limits,):
        key, attempts = (vm.property(limit, name, call.at) for name in ("key", "maxAttempts"))
        window = vm.property(limit, "decaySeconds" if in_seconds else "decayMinutes", call.at)
        count_up_to(
            throttle.laravel, call, Backend.RATE_LIMITER, key, attempts, BINARY["*"](window, 1 if in_seconds else 60)
        )
    _refuse_unless(call.unknown("RateLimiter"), throttle, call)
    return vm.call(call.arg(1, "next"), call.at, call.arg(0, "request"))


def _refuse_unless(allowed: Value, throttle: Component, call: Call) -> None:
    """Before Laravel 5.5 the refusal is a response, and from then on an exception."""
    vm, old = call.vm, not throttle.laravel.release.newest_has(Feature.SHARED_COUNTER)

    def refuse() -> Value:
        given = [call.unknown("ThrottleRequests")] * 3
        refusal = vm.send(throttle, "buildResponse" if old else "buildException", call.at, *given)
        mark_as_sent(refusal)
        return vm.throw(refusal, call.at)

    choose(call, allowed, lambda: None, refuse)


def _headers(call: Call, retry_after: Value) -> Array:
    return Array.named({"X-RateLimit-Limit": call.unknown()} if retry_after is None else {"Retry-After": retry_after})


def _add_headers(throttle: Component, call: Call) -> Value:
    response = call.arg(0, "response")
    for option in options(response):
        if isinstance(option, Outgoing):
            option.give_headers(_headers(call, call.arg(3, "retryAfter")))
    return response


def _signature(throttle: Component, call: Call) -> Value:
    def key_of(user: Value) -> Value:
        parts = plain_key(throttle.laravel.release, user is not None)
        return concatenate([Symbol(part.kind, "", call.at) for part in parts], call.at)

    return each_option(current_user(throttle.laravel, call), key_of)


def _max_attempts(throttle: Component, call: Call) -> Value:
    attempts = call.arg(1, "maxAttempts")
    if isinstance(attempts, str) and attempts in throttle.laravel.shared(Limiters).defined:
        throttle.laravel.visit.events.append(MissedName(str(attempts), call.at, bool(call.vm.paths.guards)))
    if isinstance(attempts, str) and "|" in attempts:
        attempts = attempts.split("|", 1)[current_user(throttle.laravel, call) is not None]
    return number if isinstance(attempts, str) and (number := numeric(attempts)) is not None else attempts


_METHODS: dict[str, Callable[[Component, Call], Value]] = {
    "handle": _handle,
    "handlerequestusingnamedlimiter": _handle_named,
    "handlerequest": _handle_request,
    "resolverequestsignature": _signature,
    "resolvemaxattempts": _max_attempts,
    "buildexception": lambda throttle, _: prepared_refusal(throttle.laravel),
    "buildresponse": lambda throttle, _: prepared_refusal(throttle.laravel),
    "getheaders": lambda _, call: _headers(call, call.arg(2, "retryAfter")),
    "addheaders": _add_headers,
    "formatidentifier": lambda _, call: call.arg(0, "value"),
}
