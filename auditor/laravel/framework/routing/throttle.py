"""The throttle middleware, as start-up code names it."""

from __future__ import annotations

from auditor.laravel.runtime.context import Component
from auditor.laravel.runtime.entries import with_parameters
from auditor.laravel.runtime.illuminate import REDIS_THROTTLE, THROTTLE
from auditor.php.evaluation.call import Call
from auditor.php.values import Value


class ThrottleRequests(Component):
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
        from auditor.laravel.framework.routing.throttle_methods import serve

        return serve(self, call)


class ThrottleRequestsWithRedis(ThrottleRequests):
    NAME = REDIS_THROTTLE
    PARENT = THROTTLE


MODELS = [ThrottleRequests, ThrottleRequestsWithRedis]
