"""Unknown values whose meaning we know, and the keys that are built from them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice, product
from typing import TYPE_CHECKING

from auditor.model.keys import Key, KeyPart, Limit, Part, names_account
from auditor.php.limits import MAX_ALTERNATIVES
from auditor.php.values import Array, OneOf, Unknown, Value, options
from auditor.php.values.convert import numeric, to_int, to_text
from auditor.php.values.objects import Object
from auditor.source.span import Span

if TYPE_CHECKING:
    from auditor.php.evaluation.functions import Function
    from auditor.php.evaluation.machine import Machine

_ALWAYS_THERE = frozenset((Part.ADDRESS, Part.PEER, Part.TIME))
_MAX_PIECES = 200  # of one key
_CLOCKS = ("time()", "now()", "today()", "date()", "getTimestamp()")


class Symbol(Unknown):
    """Something about the request, such as its address or one of its headers."""

    __slots__ = ("part",)

    def __init__(self, kind: Part, name: str, at: Span, *, truthy: bool | None = None) -> None:
        reason = f"is the {kind.value} {name}".rstrip()
        super().__init__(reason, at, truthy=truthy or kind in _ALWAYS_THERE or None)
        self.part = KeyPart(kind, name)

    def member(self, name: str, at: Span) -> Value:
        kind = self.part.kind
        if kind in (Part.INPUT, Part.USER):
            return Symbol(kind, f"{self.part.name}.{name}".strip("."), at)
        return Symbol(kind, self.part.name, at, truthy=self.truthy)

    def key_part(self) -> KeyPart:
        return self.part


class Claim(Symbol):
    """A header, an input or a cookie: the client's to choose, unless a function that handles it checks it."""

    __slots__ = ("_helpers", "_key_part", "_reader")

    def __init__(self, vm: Machine, kind: Part, name: Value, at: Span) -> None:
        super().__init__(kind, name if isinstance(name, str) else "", at)
        self._reader = next(reversed(vm.active), None)
        self._helpers: dict[Function, str] = {}
        self._key_part: KeyPart | None = None

    def passed_to(self, function: Function, parameter: str) -> None:
        self._helpers[function] = parameter

    def key_part(self) -> KeyPart:
        if self._key_part is None:
            from auditor.laravel.runtime.vetting import is_vetted, vets_parameter

            vetted = not names_account(self.part) and (
                (self._reader is not None and is_vetted(self._reader, self.at))
                or any(vets_parameter(*helper) for helper in self._helpers.items())
            )
            self._key_part = KeyPart(Part.VETTED, self.part.name) if vetted else self.part
        return self._key_part


def named_value(name: Value, kind: Part, at: Span) -> Symbol:
    """What the server keeps under a name. One that speaks of a tenant is taken at its word."""
    text = name if isinstance(name, str) else ""
    return Symbol(Part.TENANT, "", at, truthy=True) if "tenant" in text.lower() else Symbol(kind, text, at)


def ingredients(value: Value) -> Iterator[Unknown]:
    """Every unknown that a value is a plain function of, itself included."""
    pending, seen = [value], set()
    while pending:
        value = pending.pop()
        if isinstance(value, Unknown | Array) and id(value) not in seen:
            seen.add(id(value))
            if isinstance(value, Unknown):
                yield value
            pending += value.inputs if isinstance(value, Unknown) else value.values()


def parts_in(value: Value) -> set[KeyPart]:
    """What a value depends on, in no order and without its constants."""
    return {_part(unknown) for unknown in ingredients(value) if not unknown.inputs}


def keys_of(value: Value) -> list[Key]:
    """The keys that a value can be, one for each alternative in it."""
    budget = iter(range(_MAX_PIECES))

    def spell(value: Value) -> list[Key]:
        if next(budget, None) is None:
            return [(KeyPart(Part.UNKNOWN, "is too long to follow"),)]
        if not isinstance(value, Unknown | Array):
            text = value.as_text() if isinstance(value, Object) else to_text(value)
            return [(KeyPart(Part.CONSTANT, str(text)),)] if isinstance(text, str) else spell(text)
        pieces = value.inputs if isinstance(value, Unknown) else value.values()
        if isinstance(value, Unknown) and not pieces:
            return [(value.key_part() if isinstance(value, Symbol) else _part(value),)]
        if isinstance(value, OneOf):
            return [key for option in pieces for key in spell(option)]
        return [sum(chosen, ()) for chosen in islice(product(*map(spell, pieces)), MAX_ALTERNATIVES)]

    return list(dict.fromkeys(map(_tidy, spell(value))))[:MAX_ALTERNATIVES]


def paired_off(slots: Sequence[Sequence[Limit | None]]) -> list[tuple[Limit, ...]]:
    """The lists that limits with alternatives make. These mostly hang on one condition, so they are not crossed."""
    rounds = range(max(map(len, slots), default=1))
    return [tuple(limit for slot in slots if (limit := slot[min(turn, len(slot) - 1)])) for turn in rounds]


def computed_key(pair: Array) -> Value:
    """The key of `[$key => $value]`, where that is unknown."""
    return pair.rest.inputs[-1] if pair.rest is not None and len(pair.rest.inputs) == 2 else None


def whole_numbers(value: Value) -> list[int | None]:
    """The numbers that a value can be, with None for any that we cannot tell."""
    numbers = (numeric(option) if isinstance(option, str) else option for option in options(value))
    known = (to_int(number) if isinstance(number, int | float) else None for number in numbers)
    return list(dict.fromkeys(number if isinstance(number, int) else None for number in known))


def whole_number(value: Value) -> int | None:
    first, *others = whole_numbers(value)
    return None if others else first


def _part(unknown: Unknown) -> KeyPart:
    if isinstance(unknown, Symbol):
        return unknown.part
    if unknown.reason.endswith(_CLOCKS):
        return KeyPart(Part.TIME)
    of_tenant = "tenant" in unknown.reason.lower() or "tenancy" in unknown.reason.lower()
    return KeyPart(Part.TENANT) if of_tenant else KeyPart(Part.UNKNOWN, unknown.reason)


def _tidy(key: Key) -> Key:
    """Join neighbouring constants and drop empty ones."""
    parts: list[KeyPart] = []
    for part in key:
        if part.kind is Part.CONSTANT and parts and parts[-1].kind is Part.CONSTANT:
            parts[-1] = KeyPart(Part.CONSTANT, parts[-1].name + part.name)
        elif part.name or part.kind is not Part.CONSTANT:
            parts.append(part)
    return tuple(parts)
