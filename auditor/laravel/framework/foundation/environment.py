"""The functions, classes and arrays through which code reads and writes variables."""

from __future__ import annotations

from functools import partial
from typing import TypeGuard

from auditor.laravel.framework.foundation.strict import Strict
from auditor.laravel.framework.support.conditionable import value_of
from auditor.laravel.runtime.context import Component, Context
from auditor.laravel.runtime.env import Place
from auditor.php.evaluation.call import Call
from auditor.php.values import OneOf, Text, Unknown, Value, each_option, options, origin_of, traced
from auditor.php.values.convert import concatenate
from auditor.php.values.objects import Object
from auditor.source.span import Span


def php_env(laravel: Context, call: Call) -> Value:
    name = call.arg(0, "key")
    value = laravel.env.get(name, partial(value_of, call, call.arg(1, "default")), call.at)
    return value if laravel.config.evaluating else laravel.visit.setting(name, value, call.at)


def php_getenv(laravel: Context, call: Call) -> Value:
    if not isinstance(name := call.arg(0, "name"), str):
        return call.unknown()
    value = laravel.env.raw(name, call.at, [Place.PROCESS])
    value = value if laravel.config.evaluating else laravel.visit.setting(name, value, call.at)
    return each_option(value, lambda text: False if text is None else text)


def php_putenv(laravel: Context, call: Call) -> Value:
    assignment = call.arg(0, "assignment")
    if isinstance(assignment, OneOf):
        return call.vm.paths.among(
            assignment, assignment.inputs, lambda one: php_putenv(laravel, call.with_arguments(one))
        )
    first, *rest = assignment.inputs if isinstance(assignment, Text) else [assignment]
    name, equals, start = first.partition("=") if isinstance(first, str) else ("", "", "")
    if equals:
        value = concatenate((traced(start, origin_of(first)), *rest), call.at)
        laravel.env.write(name, value, call.at, [Place.PROCESS])
    elif isinstance(assignment, str):
        laravel.env.write(name, None, call.at, [Place.PROCESS])
    else:
        laravel.env.write_computed(name, call.at, [Place.PROCESS])
    return True


def write(laravel: Context, name: Value, value: Value, at: Span, *places: Place) -> None:
    if isinstance(name, OneOf):
        laravel.vm.paths.among(name, name.inputs, lambda one: write(laravel, one, value, at, *places))
    elif isinstance(name, str):
        laravel.env.write(name, value, at, places)
    else:
        start = name.inputs[0] if isinstance(name, Text) else None
        laravel.env.write_computed(start if isinstance(start, str) else "", at, places)


class Env(Object):
    NAME = "Illuminate\\Support\\Env"

    @staticmethod
    def php_get(laravel: Context, call: Call) -> Value:
        return php_env(laravel, call)

    @staticmethod
    def php_get_or_fail(laravel: Context, call: Call) -> Value:
        return laravel.env.get(call.arg(0, "key"), lambda: call.vm.throw(call.unknown("Env"), call.at), call.at)

    @staticmethod
    def php_get_repository(laravel: Context, call: Call) -> Value:
        return EnvRepository(laravel)

    php_get_variables = php_get_repository

    @staticmethod
    def php_disable_putenv(laravel: Context, call: Call) -> Value:
        laravel.env.ignore_putenv()
        return None

    @staticmethod
    def php_extend(laravel: Context, call: Call) -> Value:
        laravel.blind(call.at, "This gives env() another source of variables, which we do not read.")
        return None


class EnvRepository(Component):
    NAME = "the repository of env()"

    def php_get(self, call: Call) -> Value:
        name = call.arg(0, "name")
        return self.laravel.env.raw(name, call.at) if isinstance(name, str) else call.unknown("Env")

    def php_set(self, call: Call) -> Value:
        """It changes a variable that the env file has set, and not one that the process was given."""
        name, env = call.arg(0, "name"), self.laravel.env
        if not isinstance(name, str) or env.variable(name, early=True) is None:
            write(self.laravel, name, call.arg(1, "value"), call.at, *Place)
        return call.unknown("Env")

    php_clear = php_set


class LoadEnvironmentVariables(Strict):
    NAME = "Illuminate\\Foundation\\Bootstrap\\LoadEnvironmentVariables"

    def php_bootstrap(self, call: Call) -> Value:
        self.report_overrides(("checkforspecificenvironmentfile", "createdotenv", "setenvironmentfilepath"))
        self.laravel.env.load_file()
        return None


class Variables(Component):
    """$_ENV, or $_SERVER over `request`, which has what the web server adds."""

    NAME = "ArrayObject"

    def __init__(self, laravel: Context, place: Place, request: Object | None = None) -> None:
        super().__init__(laravel)
        self._place, self._request = place, request

    def element(self, key: Value, at: Span) -> Value:
        value = self.laravel.env.raw(key, at, [self._place]) if self._is_variable(key) else self.elements(at)
        unset = not self._is_variable(key) or any(option is None for option in options(value))
        return self._request.element(key, at) if self._request and unset else value

    def set_element(self, key: Value, value: Value, at: Span) -> None:
        if self._is_variable(key) or isinstance(key, Unknown):
            write(self.laravel, key, value, at, self._place)
        if self._request:
            self._request.set_element(key, value, at)

    def _is_variable(self, key: Value) -> TypeGuard[str]:
        return isinstance(key, str) and not (
            self._request and key.startswith(("HTTP_", "REMOTE_", "REQUEST_", "SERVER_"))
        )

    def elements(self, at: Span) -> Value:
        return Unknown(f"comes from {self._place.value}", at)

    def real(self) -> Value:
        return self.elements(self.vm.at)


MODELS = [Env, LoadEnvironmentVariables]
