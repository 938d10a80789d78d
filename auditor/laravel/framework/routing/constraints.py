"""The patterns that a route's parameters must match. A map is never changed, so that routes can share it."""

from __future__ import annotations

from auditor.laravel.runtime.entries import enum_value, flatten, keyed, unread_part
from auditor.model.wiring import ANY_PARAMETER, Constraints
from auditor.php.evaluation.call import Call
from auditor.php.values import Array, Value

UNKNOWN: Constraints = {ANY_PARAMETER: None}

PATTERNS = {
    "wherealpha": "[a-zA-Z]+",
    "wherealphanumeric": "[a-zA-Z0-9]+",
    "wherenumber": "[0-9]+",
    "whereulid": "[0-7][0-9a-hjkmnp-tv-zA-HJKMNP-TV-Z]{25}",
    "whereuuid": r"[\da-fA-F]{8}-[\da-fA-F]{4}-[\da-fA-F]{4}-[\da-fA-F]{4}-[\da-fA-F]{12}",
}


def constraints_in(value: Value) -> Constraints:
    """Of an array from names to patterns."""
    if value is not None and (not isinstance(value, Array) or unread_part(value) is not None):
        return UNKNOWN
    return {name: str(pattern) if isinstance(pattern, str) else None for name, pattern in keyed(value).items()}


def constraints_given(call: Call, guards: int) -> Constraints:
    """By where(), pattern() or one of their kin. `guards` is how many conditions hold for whatever receives them."""
    method, first = call.name.lower(), call.first_argument()
    if len(call.vm.paths.guards) > guards:
        return UNKNOWN
    if method == "wherein":
        values = [enum_value(each) for each in flatten(call.arg(1, "values"))]
        pattern: Value = "|".join(map(str, values)) if all(isinstance(each, str | int) for each in values) else None
    elif method in PATTERNS:
        pattern = PATTERNS[method]
    elif isinstance(first, str):
        pattern = call.arg(1, "pattern" if method == "pattern" else "expression")
    else:
        return constraints_in(first)
    names = flatten(first)
    if not all(isinstance(name, str) for name in names):
        return UNKNOWN
    return dict.fromkeys(map(str, names), str(pattern) if isinstance(pattern, str) else None)
