"""The RateLimiter service and the throttle middleware, as start-up code uses them."""

from __future__ import annotations

from msgspec import Struct

from auditor.laravel.framework import catalogue as requests
from auditor.laravel.runtime.context import laravel_of
from auditor.laravel.runtime.entries import enum_value
from auditor.laravel.runtime.illuminate import RATE_LIMITER, REDIS_THROTTLE, THROTTLE
from auditor.php.evaluation.call import Call
from auditor.php.values import Unknown, Value, options, origin_of
from auditor.php.values.convert import concatenate, to_text
from auditor.php.values.objects import Object
from auditor.source.span import Span


class Definition(Struct, frozen=True):
    name: str
    at: Span
    callback: Value
    in_route_file: bool
    conditional: bool


class RateLimiter(Object):
    NAME = RATE_LIMITER

    def php_for(self, call: Call) -> Value:
        laravel, names = laravel_of(self.vm), options(to_text(enum_value(call.arg(0, "name"))))
        for name in names:
            if isinstance(name, Unknown):
                laravel.blind(call.at, f"The name of this limiter is not known: it {name.reason}.")
            elif isinstance(name, str):
                inside = (at for at in origin_of(name) if at.starts_in(call.at))
                conditional = len(names) > 1 or bool(self.vm.paths.guards)
                at, cached_away = next(inside, call.at), laravel.router.loading > 0
                earlier = laravel.limiters.get(name)
                cached_away &= earlier is None or earlier.in_route_file
                laravel.limiters[name] = Definition(name, at, call.arg(1, "callback"), cached_away, conditional)
        return self

    def php_limiter(self, call: Call) -> Value:
        name = to_text(enum_value(call.arg(0, "name")))
        if isinstance(name, Unknown):
            return call.unknown("RateLimiter")
        definition = laravel_of(self.vm).limiters.get(name)
        return definition.callback if definition else None

    def missing_method(self, call: Call) -> Value:
        return requests.rate_limiter_call(call)


def with_parameters(middleware: str, parameters: list[Value], at: Span) -> Value:
    pieces = [piece for parameter in parameters for piece in (",", enum_value(parameter))]
    return concatenate([middleware, ":", *pieces[1:]], at)


class ThrottleRequests(Object):
    NAME = THROTTLE

    @staticmethod
    def php_using(call: Call) -> Value:
        return with_parameters(call.cls.name if call.cls else THROTTLE, [call.arg(0, "name")], call.at)

    @staticmethod
    def php_with(call: Call) -> Value:
        names: dict[str, Value] = {"maxAttempts": 60, "decayMinutes": 1, "prefix": ""}
        given = max((index + 1 for index, name in enumerate(names) if name in (call.named or ())), default=0)
        parameters = [call.arg(index, *item) for index, item in enumerate(names.items())][: max(given, len(call.args))]
        return with_parameters(call.cls.name if call.cls else THROTTLE, parameters, call.at)

    def missing_method(self, call: Call) -> Value:
        return requests.throttle_call(self, call)


class ThrottleRequestsWithRedis(ThrottleRequests):
    NAME = REDIS_THROTTLE
    PARENT = THROTTLE
