"""PHP's own exceptions."""

from __future__ import annotations

from auditor.php.evaluation.call import Call
from auditor.php.values import Value
from auditor.php.values.objects import Object

_CHILDREN = {
    None: "Error Exception",
    "Error": "ArithmeticError TypeError UnhandledMatchError ValueError",
    "ArithmeticError": "DivisionByZeroError",
    "TypeError": "ArgumentCountError",
    "Exception": "ErrorException JsonException LogicException RuntimeException",
    "LogicException": """
        BadFunctionCallException DomainException InvalidArgumentException LengthException OutOfRangeException
    """,
    "BadFunctionCallException": "BadMethodCallException",
    "RuntimeException": """
        OutOfBoundsException OverflowException RangeException UnderflowException UnexpectedValueException
    """,
}


class Throwable(Object):
    INTERFACES = ("Throwable", "Stringable")
    DEFAULTS = {"message": "", "code": 0, "previous": None}  # noqa: RUF012

    def php_construct(self, call: Call) -> Value:
        for index, name in enumerate(Throwable.DEFAULTS):
            self.set(name, call.arg(index, name, self.get(name)))
        return None

    def php_get_message(self, call: Call) -> Value:
        return self.get("message")

    def php_get_code(self, call: Call) -> Value:
        return self.get("code")

    def php_get_previous(self, call: Call) -> Value:
        return self.get("previous")


MODELS = [
    type(name, (Throwable,), {"NAME": name, "PARENT": parent})
    for parent, names in _CHILDREN.items()
    for name in names.split()
]
