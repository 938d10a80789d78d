"""Unknown values whose meaning we know, and the keys that are built from them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice, product
from typing import TYPE_CHECKING

from msgspec import Struct

from auditor.model.keys import Key, KeyPart, Limit, Part
from auditor.php.limits import MAX_ALTERNATIVES
from auditor.php.values import Array, OneOf, Unknown, Value, options
from auditor.php.values.convert import numeric, to_int, to_text
from auditor.php.values.objects import Object
from auditor.source.span import Span
from auditor.wording import PARTS

if TYPE_CHECKING:
    from auditor.laravel.runtime.context import Context
    from auditor.laravel.runtime.visit import Visit
    from auditor.php.evaluation.call import Call
    from auditor.php.evaluation.functions import Function
    from auditor.php.evaluation.paths import Guard

_ALWAYS_THERE = frozenset((Part.ADDRESS, Part.PEER, Part.TIME))
_MAX_PIECES = 200  # of one key
_CLOCKS = ("time", "microtime", "hrtime", "strtotime", "date", "gmdate", "now", "today")
CASE_FOLDERS = frozenset(
    ("strtolower", "strtoupper", "mb_strtolower", "mb_strtoupper", "mb_convert_case", "lower", "upper", "slug", "title")
)


class Symbol(Unknown):
    """Something about the request, such as its address or one of its headers."""

    __slots__ = ("part",)

    def __init__(self, kind: Part, name: str, at: Span, *, truthy: bool | None = None) -> None:
        reason = f"is the {PARTS[kind]} {name}".rstrip()
        super().__init__(reason, at, truthy=truthy or kind in _ALWAYS_THERE or None)
        self.part = KeyPart(kind, name)

    def member(self, name: str, at: Span) -> Value:
        kind = self.part.kind
        if kind in (Part.INPUT, Part.USER):
            return Symbol(kind, f"{self.part.name}.{name}".strip("."), at)
        return Symbol(kind, self.part.name, at, truthy=self.truthy)


class Claim(Symbol):
    """A header, an input or a cookie: the client's to choose, unless a function that handles it checks it."""

    __slots__ = ("helpers", "laravel", "reader")

    def __init__(self, laravel: Context, kind: Part, name: Value, at: Span) -> None:
        super().__init__(kind, name if isinstance(name, str) else "", at)
        self.laravel = laravel
        self.reader = next(reversed(laravel.vm.active), None)
        self.helpers: dict[Function, str] = {}  # each function that is given it, and its parameter
        if laravel.visit.serving:
            laravel.visit.events.append(self)

    def passed_to(self, function: Function, parameter: str) -> None:
        self.helpers[function] = parameter

    def member(self, name: str, at: Span) -> Value:
        if self.part.kind is not Part.INPUT:
            return super().member(name, at)
        return Claim(self.laravel, Part.INPUT, f"{self.part.name}.{name}".strip("."), at)


class Departure(Struct, frozen=True, eq=False):
    """On a condition, code returns or throws a value and leaves the rest undone."""

    guard: Guard
    value: Value


class CaseFolded(Struct, frozen=True, eq=False):
    """A value that is the same whatever the letter case of what it is made from."""

    value: Unknown
    at: Span


class FieldRead(Struct, frozen=True):
    """A property or an element of a `ForeignValue`, such as a column of a record."""

    name: str
    at: Span


class ForeignValue(Unknown):
    """What a request got from code that we do not have. `earlier` is what the call was made on, if that is one too."""

    __slots__ = ("_earlier", "_visit", "call", "conditional", "field", "first", "part")

    def __init__(self, visit: Visit, result: Unknown, call: Call, earlier: ForeignValue | None) -> None:
        super().__init__(result.reason, result.at)
        self._visit, self._earlier = visit, earlier
        self.call = call
        self.field = ""  # the property or the element of it that this is
        self.conditional = bool(call.vm.paths.guards)
        self.first: Call = call if earlier is None else earlier.first
        self.part: KeyPart = KeyPart(Part.UNKNOWN, result.reason) if earlier is None else earlier.part
        name = call.name.lower()
        if name == "gettimestamp" or (earlier is None and name in _CLOCKS):
            self.part = KeyPart(Part.TIME)
        elif "tenan" in name or (call.cls is not None and "tenan" in call.cls.name.lower()):
            self.part = KeyPart(Part.TENANT)

    def calls(self) -> Iterator[Call]:
        """The chain of calls that gave it, the last first."""
        value: ForeignValue | None = self
        while value is not None:
            yield value.call
            value = value._earlier

    def member(self, name: str, at: Span) -> Value:
        self._visit.events.append(FieldRead(name, at))
        member = ForeignValue.__new__(ForeignValue)  # copy() takes several times as long
        for slot in _SLOTS:
            setattr(member, slot, getattr(self, slot))
        member.field = name
        return member


_SLOTS = (*Unknown.__slots__, *ForeignValue.__slots__)


def named_value(name: Value, kind: Part, at: Span) -> Symbol:
    """What the server keeps under a name. One that speaks of a tenant is taken at its word."""
    text = name if isinstance(name, str) else ""
    return Symbol(Part.TENANT, "", at, truthy=True) if "tenant" in text.lower() else Symbol(kind, text, at)


def ingredients(value: Value) -> Iterator[Unknown]:
    """Every unknown that a value is a plain function of, itself included."""
    pending, seen = [value], set[Unknown | Array]()
    while pending:
        value = pending.pop()
        if isinstance(value, Unknown):
            if value not in seen:
                seen.add(value)
                yield value
                pending += value.inputs
        elif isinstance(value, Array) and value not in seen:
            seen.add(value)
            pending += value.values()


def parts_in(value: Value) -> set[KeyPart]:
    """What a value depends on, in no order and without its constants."""
    return {_part(unknown) for unknown in ingredients(value) if not unknown.inputs}


def is_reshaped(value: Value) -> bool:
    """Whether a function, such as a hash, has been applied to an unknown part of it."""
    return any(type(unknown) is Unknown and unknown.inputs for unknown in ingredients(value))


def is_input(value: Value) -> bool:
    return bool(inputs_in(value))


def inputs_in(value: Value) -> set[str]:
    """The names of the request's inputs that it depends on."""
    parts = (each.part for each in ingredients(value) if isinstance(each, Symbol) and not each.inputs)
    return {part.name for part in parts if part.kind is Part.INPUT}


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
            return [(_part(value),)]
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
    return unknown.part if isinstance(unknown, Symbol | ForeignValue) else KeyPart(Part.UNKNOWN, unknown.reason)


def _tidy(key: Key) -> Key:
    """Join neighbouring constants and drop empty ones."""
    parts: list[KeyPart] = []
    for part in key:
        if part.kind is Part.CONSTANT and parts and parts[-1].kind is Part.CONSTANT:
            parts[-1] = KeyPart(Part.CONSTANT, parts[-1].name + part.name)
        elif part.name or part.kind is not Part.CONSTANT:
            parts.append(part)
    return tuple(parts)
