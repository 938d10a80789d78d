"""The login traits of laravel/ui and of the framework before 7.0. `self` is the app's controller that uses them."""

from __future__ import annotations

from auditor.laravel.framework.auth.guards import Auth
from auditor.laravel.framework.auth.passwords import try_password
from auditor.laravel.framework.cache.commands import Command, Verb, issue
from auditor.laravel.framework.support.conditionable import choose
from auditor.laravel.runtime.context import Component
from auditor.laravel.runtime.symbols import Symbol
from auditor.model.effects import Backend
from auditor.model.keys import Part
from auditor.model.release import Feature
from auditor.php.evaluation.call import Call
from auditor.php.values import MISSING, Value
from auditor.php.values.convert import concatenate
from auditor.php.values.objects import Object
from auditor.php.values.operators import BINARY


def _ask(controller: Object, method: str, call: Call) -> Value:
    return call.vm.send(controller, method, call.at, *call.args[:1])


def _setting(controller: Object, name: str, default: int) -> Value:
    value = controller.peek(name)
    return default if value is MISSING else value


class ThrottlesLogins(Component):
    NAME = "Illuminate\\Foundation\\Auth\\ThrottlesLogins"

    def php_has_too_many_login_attempts(self, call: Call) -> Value:
        key, limit = _ask(self, "throttleKey", call), _ask(self, "maxAttempts", call)
        return issue(self.laravel, call, Command(Verb.CHECK, Backend.RATE_LIMITER, key, call.at, limit=limit))

    def php_increment_login_attempts(self, call: Call) -> Value:
        key, seconds = _ask(self, "throttleKey", call), BINARY["*"](_ask(self, "decayMinutes", call), 60)
        return issue(self.laravel, call, Command(Verb.ADD, Backend.RATE_LIMITER, key, call.at, seconds))

    def php_throttle_key(self, call: Call) -> Value:
        account = call.vm.call("strtolower", call.at, Symbol(Part.INPUT, "email", call.at))
        return concatenate((account, "|", Symbol(Part.ADDRESS, "", call.at)), call.at)

    def php_max_attempts(self, call: Call) -> Value:
        return _setting(self, "maxAttempts", 5)

    def php_decay_minutes(self, call: Call) -> Value:
        return _setting(self, "decayMinutes", 1)

    def php_limiter(self, call: Call) -> Value:
        return self.laravel.container.make("Illuminate\\Cache\\RateLimiter", call.at)


class AuthenticatesUsers(ThrottlesLogins):
    NAME = "Illuminate\\Foundation\\Auth\\AuthenticatesUsers"

    def php_login(self, call: Call) -> Value:
        throttled = self.laravel.release.newest_has(Feature.LOGIN_TRAIT_THROTTLES) or any(
            part.name == ThrottlesLogins.NAME for part in self.cls.lineage
        )

        def attempt() -> Value:
            _ask(self, "attemptLogin", call)
            if throttled:
                _ask(self, "incrementLoginAttempts", call)
            return call.unknown()

        return choose(call, throttled and _ask(self, "hasTooManyLoginAttempts", call), call.unknown, attempt)

    def php_attempt_login(self, call: Call) -> Value:
        return try_password(self.laravel, call)

    def php_guard(self, call: Call) -> Value:
        return Auth(self.laravel)

    def php_username(self, call: Call) -> Value:
        return "email"

    php_post_login = php_login


class AuthenticatesAndRegistersUsers(AuthenticatesUsers):
    NAME = "Illuminate\\Foundation\\Auth\\AuthenticatesAndRegistersUsers"


MODELS = [ThrottlesLogins, AuthenticatesUsers, AuthenticatesAndRegistersUsers]
