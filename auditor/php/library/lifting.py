"""Makes a PHP function out of a Python function that is written for known arguments.

Each parameter's annotation says what the function can take. Alternatives are tried one by one, and an argument that is
less known than that gives a result that is `derived` from all arguments.

    str, int, float, bool   converted as PHP does; `| None` lets null through
    Known                   any value with nothing unknown in it
    Array                   an array whose keys are all known
    Items                   any array or iterable; an unknown one arrives as an array with only a `rest`
    Option                  any value except alternatives
    Value                   any value
    Call                    as the first parameter: the call itself

A result may be a list or a dict. A function raises ValueError where PHP would reject its arguments, or where it
does not model them. The callbacks of a function that gives up are handed on as if to code that we do not have.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import Any, TypeAlias

from auditor.php.evaluation.call import Call
from auditor.php.evaluation.functions import Invokable
from auditor.php.limits import MAX_ARRAY_LENGTH, MAX_ORIGIN, BoundReached
from auditor.php.values import (
    MISSING,
    Array,
    Missing,
    OneOf,
    Str,
    Unknown,
    Value,
    common_part,
    either,
    first_unknown,
    traced,
)
from auditor.php.values.convert import check_length, text_cost, to_array, to_bool, to_int, to_number, to_text
from auditor.php.values.objects import Cells, NativeMethod
from auditor.source.span import Span

Known: TypeAlias = Value
Option: TypeAlias = Value
Items: TypeAlias = Array

_MAX_COMBINATIONS = 64
_SCALARS: dict[str, Callable[[Value], Value]] = {"str": to_text, "int": to_int, "float": to_number, "bool": to_bool}


class Undecided(Exception):
    """Raised by a function that meets something unknown. Its result is then derived from its arguments."""

    def __init__(self, cause: Unknown) -> None:
        self.cause = cause


def known_text(value: Value) -> str:
    if isinstance(text := to_text(value), Unknown):
        raise Undecided(text)
    return text


def known_bool(value: Value) -> bool:
    if isinstance(answer := to_bool(value), Unknown):
        raise Undecided(answer)
    return answer


def closed(array: Array) -> Array:
    if array.rest is not None:
        raise Undecided(array.rest)
    return array


def check_count(count: float) -> None:
    if count > MAX_ARRAY_LENGTH:
        raise BoundReached(f"builds an array of more than {MAX_ARRAY_LENGTH:,} entries")


def items_of(call: Call, value: Value) -> Array:
    items = to_array(call.vm.iterable(value, call.at))
    items = common_part(items) if isinstance(items, OneOf) else items
    return Array({}, items) if isinstance(items, Unknown) else items


def memory(call: Call) -> Cells:
    """Where built-in functions keep what they remember during one run."""
    return call.vm.classes.get("stdClass").statics("memory")


class _Lifted:
    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        kinds = {name: str(kind) for name, kind in function.__annotations__.items()}
        result = kinds.pop("return")
        self._nullable = "None" in result or result == "Value"
        self._takes_call = kinds.pop("call", None) is not None
        self._names = [name.replace("_", "") for name in kinds]
        self._kinds = list(kinds.values())
        self._fixed = function.__code__.co_argcount - self._takes_call
        defaults = function.__defaults__ or ()
        self._defaults: list[Value | Missing] = [*[MISSING] * (self._fixed - len(defaults)), *defaults]

    def __call__(self, call: Call) -> Value:
        named = {name.lower().replace("_", ""): value for name, value in call.named.items()} if call.named else {}
        arguments = call.args.copy()
        for index in range(len(arguments), self._fixed):
            if (value := named.pop(self._names[index], self._defaults[index])) is MISSING:
                return call.unfollowed()
            arguments.append(value)
        if not self._kinds:
            return self._apply(call, [])
        if named or (len(arguments) > len(self._kinds) == self._fixed):
            return call.unfollowed()  # an argument that is not modelled may change the result
        return self._spread(call, arguments, 1)

    def _kind(self, index: int) -> str:
        return self._kinds[index if index < self._fixed else -1]

    def _spread(self, call: Call, arguments: list[Value], combinations: int) -> Value:
        for index, choice in enumerate(arguments):
            if isinstance(choice, OneOf) and self._kind(index) != "Value":
                combinations *= len(choice.inputs)
                if combinations <= _MAX_COMBINATIONS:
                    return self._each_option(call, arguments, index, choice, combinations)
        return self._apply(call, arguments)

    def _each_option(self, call: Call, arguments: list[Value], index: int, choice: OneOf, combinations: int) -> Value:
        writes: list[dict[int, Value]] = []

        def with_option(option: Value) -> Value:
            call.written = None
            result = self._spread(call, [*arguments[:index], option, *arguments[index + 1 :]], combinations)
            writes.append(dict[int, Value](call.written or {}))
            return result

        result = call.vm.paths.among(choice, choice.inputs, with_option)
        always = [position for position in writes[0] if all(position in written for written in writes)]
        call.written = {position: either((written[position] for written in writes), choice) for position in always}
        return result

    def _apply(self, call: Call, arguments: list[Value]) -> Value:
        typed = [(value, self._kind(index)) for index, value in enumerate(arguments)]
        call.vm.spend(1 + sum([_weight(value) for value, kind in typed if kind not in ("Value", "Option")]))
        try:
            given = [_convert(call, value, kind) for value, kind in typed]
            result = self._function(call, *given) if self._takes_call else self._function(*given)
        except Undecided as undecided:
            cause = undecided.cause
            _hand_on_callbacks(call, arguments)
            unknown = Unknown(cause.reason, cause.at, arguments[: len(call.args) or None], nullable=self._nullable)
            return call.vm.host.derived(call, unknown)
        except (ArithmeticError, ValueError):
            call.vm.paths.abandoned += 1  # PHP may throw
            _hand_on_callbacks(call, arguments)
            return Unknown(f"comes from {call.name}(), with arguments that we cannot evaluate", call.at)
        return _as_value(call, result, _origin(arguments, call.at) if isinstance(result, str | list | dict) else ())


def _hand_on_callbacks(call: Call, arguments: list[Value]) -> None:
    if callbacks := [argument for argument in arguments if isinstance(argument, Invokable)]:
        call.with_arguments(*callbacks).unfollowed()


@cache
def lift(function: Callable[..., Any]) -> Callable[[Call], Value]:
    return _Lifted(function)


def native_methods(members: dict[str, Any]) -> dict[str, NativeMethod]:
    """A module's `php_` functions as the static methods of a class."""
    functions = {name[4:].replace("_", ""): member for name, member in members.items() if name.startswith("php_")}
    return {name: NativeMethod(lift(function), static=True) for name, function in functions.items()}


def _convert(call: Call, value: Value, kind: str) -> Value:
    if kind in ("Value", "Option") or (value is None and kind.endswith("None")):
        return value
    kind = kind.partition(" ")[0]
    if kind in ("Items", "Array"):
        return items_of(call, value) if kind == "Items" else closed(items_of(call, value))
    if kind != "Known":
        if isinstance(value, Array) and kind != "bool":
            raise ValueError
        value = _SCALARS[kind](value)
    if (unknown := first_unknown(value)) is not None:
        raise Undecided(unknown)
    return value


def _weight(value: Value) -> int:
    """The steps that it costs to go through a value once."""
    return len(value.entries) >> 3 if isinstance(value, Array) else text_cost(value)


def _origin(arguments: list[Value], at: Span) -> tuple[Span, ...]:
    """The string that has come the longest way is first, so a separator never hides an env file's line."""
    strings = sorted((a for a in arguments if isinstance(a, Str)), key=lambda s: (-len(s.origin), -len(s)))
    return (*[span for string in strings for span in string.origin][: MAX_ORIGIN - 1], at)


def _as_value(call: Call, result: Any, origin: tuple[Span, ...]) -> Value:
    value: Value = result
    if type(result) is str:
        check_length(len(result))
        value = traced(result, origin)
    elif isinstance(result, list):
        check_count(len(result))
        value = Array.of(_as_value(call, item, origin) for item in result)
    elif isinstance(result, dict):
        value = Array({key: _as_value(call, item, origin) for key, item in result.items()})
    if isinstance(value, Array):
        check_count(len(value.entries))
    call.vm.spend(_weight(value))
    return value
