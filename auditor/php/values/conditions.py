"""Undecided conditions that say something about other values once a path assumes their answer."""

from __future__ import annotations

from collections.abc import Iterator

from auditor.php.values import OneOf, Unknown, Value, derived, either
from auditor.php.values.convert import Negation, is_null, truth

_MAX_FACTS = 32


class _Test(Unknown):
    __slots__ = ()

    def __init__(self, *inputs: Value) -> None:
        cause = derived(*inputs)
        super().__init__(cause.reason, cause.at, inputs, nullable=False)


class Both(_Test):
    """True only if all of its inputs are."""

    __slots__ = ()


class AnyOf(_Test):
    """False only if all of its inputs are."""

    __slots__ = ()


class IsNull(_Test):
    __slots__ = ()


def null_test(value: Value) -> bool | Unknown:
    null = is_null(value)
    return IsNull(value) if null is None else null


def implied(condition: Value, holds: bool) -> Iterator[tuple[Value, bool]]:
    """Values whose truth follows from a condition's, starting with the condition itself."""
    pending = [(condition, holds)]
    for _ in range(_MAX_FACTS):
        if not pending:
            return
        condition, holds = pending.pop()
        yield condition, holds
        if isinstance(condition, Negation):
            pending.append((condition.inputs[0], not holds))
        elif isinstance(condition, Both if holds else AnyOf):
            pending += ((part, holds) for part in condition.inputs)


def narrowed(choice: OneOf, facts: Iterator[tuple[Value, bool]]) -> Value:
    """Without the alternatives that the facts rule out."""
    kept = choice.inputs
    for condition, holds in facts:
        if condition is choice or (isinstance(condition, IsNull) and condition.inputs[0] is choice):
            test = truth if condition is choice else is_null
            kept = [option for option in kept if test(option) in (holds, None)]
    return either(kept, choice) if 0 < len(kept) < len(choice.inputs) else choice
