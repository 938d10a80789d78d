"""The RateLimiter service, which keeps the named limiters and which app code can count with."""

from __future__ import annotations

from auditor.laravel.framework.cache.commands import Command, Verb, cache_seconds, count_up_to, issue
from auditor.laravel.framework.cache.limiters import Definition, Limiters
from auditor.laravel.framework.support.conditionable import choose
from auditor.laravel.runtime.context import Component
from auditor.laravel.runtime.entries import enum_value
from auditor.laravel.runtime.illuminate import RATE_LIMITER
from auditor.laravel.runtime.unmodelled import unmodelled
from auditor.model.effects import Backend
from auditor.php.evaluation.call import Call
from auditor.php.values import Unknown, Value, options, origin_of
from auditor.php.values.convert import to_text, truth


class RateLimiter(Component):
    NAME = RATE_LIMITER
    _is_apart = False

    def php_construct(self, call: Call) -> Value:
        self._is_apart = call.frame is not None  # made with `new`, so the throttles do not ask it
        return None

    def php_for(self, call: Call) -> Value:
        laravel, names = self.laravel, options(to_text(enum_value(call.arg(0, "name"))))
        if self._is_apart:
            laravel.blind(call.at, "This limiter is defined on a RateLimiter that the throttles may not use.")
        for name in names:
            if isinstance(name, Unknown):
                laravel.blind(call.at, f"The name of this limiter is not known: it {name.reason}.")
            elif isinstance(name, str):
                inside = (at for at in origin_of(name) if at.starts_in(call.at))
                conditional = len(names) > 1 or bool(self.vm.paths.guards)
                at, cached_away = next(inside, call.at), laravel.loading_routes
                earlier = laravel.shared(Limiters).defined.get(name)
                if earlier is not None and conditional and not earlier.conditional:
                    laravel.blind(at, f"We cannot tell whether this takes the place of the other limiter {name}.")
                cached_away &= earlier is None or earlier.in_route_file
                laravel.shared(Limiters).defined[name] = Definition(
                    name, at, call.arg(1, "callback"), cached_away, conditional
                )
        return self

    def php_limiter(self, call: Call) -> Value:
        name = to_text(enum_value(call.arg(0, "name")))
        if isinstance(name, Unknown):
            return call.unknown("RateLimiter")
        definition = self.laravel.shared(Limiters).defined.get(name)
        return definition.callback if definition else None

    def php_too_many_attempts(self, call: Call) -> Value:
        return self._issue(call, Verb.CHECK, limit=call.arg(1, "maxAttempts"))

    def php_attempts(self, call: Call) -> Value:
        return self._issue(call, Verb.READ)

    def php_hit(self, call: Call) -> Value:
        return self._issue(call, Verb.ADD, self._window(call, 1))

    def php_attempt(self, call: Call) -> Value:
        def run() -> Value:
            result = call.vm.call(call.arg(2, "callback"), call.at)
            return True if truth(result) is False else result

        key, limit = call.arg(0, "key"), call.arg(1, "maxAttempts")
        allowed = count_up_to(self.laravel, call, Backend.RATE_LIMITER, key, limit, self._window(call, 3))
        return choose(call, allowed, run, lambda: False)

    php_remaining = php_retries_left = php_too_many_attempts
    php_increment = php_hit

    def missing_method(self, call: Call) -> Value:
        return unmodelled(call, "RateLimiter", ("availablein", "clear", "resetattempts", "cleanratelimiterkey"))

    def _issue(self, call: Call, verb: Verb, seconds: Value = None, limit: Value = None) -> Value:
        key, if_full = call.arg(0, "key"), call.name.lower() == "toomanyattempts"
        command = Command(verb, Backend.RATE_LIMITER, key, call.at, seconds, limit, asks_if_full=if_full)
        return issue(self.laravel, call, command)

    def _window(self, call: Call, position: int) -> Value:
        given = call.arg(position, "decaySeconds")
        return 60 if given is None else cache_seconds(self.laravel, given)


MODELS = [RateLimiter]
