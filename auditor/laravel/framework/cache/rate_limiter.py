"""The RateLimiter service, where app code counts with it."""

from __future__ import annotations

from auditor.laravel.framework.cache.commands import Command, Verb, cache_seconds, count_up_to, issue
from auditor.laravel.framework.support.conditionable import choose
from auditor.model.effects import Backend
from auditor.php.evaluation.call import Call
from auditor.php.values import Value
from auditor.php.values.convert import truth


def serve(call: Call) -> Value:
    name, key = call.name.lower(), call.arg(0, "key")
    if name in ("toomanyattempts", "remaining", "retriesleft"):
        return issue(call, Command(Verb.CHECK, Backend.RATE_LIMITER, key, call.at, limit=call.arg(1, "maxAttempts")))
    if name == "attempts":
        return issue(call, Command(Verb.READ, Backend.RATE_LIMITER, key, call.at))
    if name in ("hit", "increment"):
        return issue(call, Command(Verb.ADD, Backend.RATE_LIMITER, key, call.at, _window(call, 1)))
    if name == "attempt":
        allowed = count_up_to(call, Backend.RATE_LIMITER, key, call.arg(1, "maxAttempts"), _window(call, 3))
        return choose(call, allowed, lambda: _run(call), lambda: False)
    return call.unknown("RateLimiter")


def _window(call: Call, position: int) -> Value:
    given = call.arg(position, "decaySeconds")
    return 60 if given is None else cache_seconds(call, given)


def _run(call: Call) -> Value:
    result = call.vm.call(call.arg(2, "callback"), call.at)
    return True if truth(result) is False else result
