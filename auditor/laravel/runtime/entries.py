"""Middleware as it is written, and the readers of the loose lists that Laravel accepts."""

from __future__ import annotations

from msgspec import Struct

from auditor.model.marks import HOLE as HOLE
from auditor.php.evaluation.class_table import EnumCase
from auditor.php.evaluation.functions import Invokable
from auditor.php.values import Array, OneOf, Text, Unknown, Value, each_option, either, options, origin_of
from auditor.php.values.convert import concatenate, to_text, truth
from auditor.php.values.secrets import named_behind
from auditor.source.span import Span


class Entry(Struct, frozen=True, eq=False):
    """One middleware: an alias, a group or a class with its parameters, or a closure."""

    name: str
    parameters: str | None
    at: Span  # the call or list that it is given to
    value: Value  # as PHP has it
    conditional: bool = False
    package: str | None = None

    @property
    def text(self) -> str:
        return self.name if self.parameters is None else f"{self.name}:{self.parameters}"

    @property
    def closure(self) -> Invokable | None:
        return self.value if isinstance(self.value, Invokable) else None

    @property
    def origin(self) -> tuple[Span, ...]:
        pieces = self.value.inputs if isinstance(self.value, Text) else (self.value,)
        return tuple(dict.fromkeys(at for piece in pieces for at in origin_of(piece)))


def enum_value(value: Value) -> Value:
    if isinstance(value, OneOf):
        return each_option(value, enum_value)
    return value.scalar if isinstance(value, EnumCase) else value


def shown(value: Value) -> str:
    """Text for the route table, with a mark where it is unknown and a name where it is secret."""
    text = value if isinstance(value, str) else to_text(enum_value(value))
    if isinstance(text, str):
        return text
    if (named := named_behind(text)) is not None:
        return f"{{{named.name}}}"
    return "".join(map(shown, text.inputs)) if isinstance(text, Text) else HOLE


def cause(value: Value) -> Unknown | None:
    """The unknown behind the first hole in `shown(value)`."""
    if isinstance(value, Text):
        return next((found for piece in value.inputs if (found := cause(piece)) is not None), None)
    return value if isinstance(value, Unknown) and named_behind(value) is None else None


def flatten(value: Value) -> list[Value]:
    """One value, or the members of nested lists. A member that only some alternatives have is that, or null."""
    members: list[Value] = []
    pending, seen = [value], set[Array]()
    while pending:
        if not isinstance(value := pending.pop(), Array):
            members += _members(value)
        elif value not in seen:  # a list that holds another twice, again and again, would never end
            seen.add(value)
            pending += reversed(value.values())
    return members


def _members(value: Value) -> list[Value]:
    if isinstance(value, OneOf) and any(isinstance(option, Array) for option in value.inputs):
        lists = [flatten(option) for option in value.inputs]
        members = dict.fromkeys(member for members in sorted(lists, key=len, reverse=True) for member in members)
        return [m if all(m in members for members in lists) else either((m, None), value) for m in members]
    return [] if value is None or value is False else [value]


def keyed(value: Value) -> dict[str, Value]:
    """The known entries of a map. Where alternatives differ, each entry has the alternatives."""
    if isinstance(value, OneOf):
        maps = [keyed(option) for option in value.inputs]
        return {key: either((entries.get(key) for entries in maps), value) for entries in maps for key in entries}
    return {str(key): item for key, item in value.entries.items()} if isinstance(value, Array) else {}


def unread_part(value: Value) -> Unknown | None:
    """What `keyed` leaves out."""
    parts = (option.rest if isinstance(option, Array) else option for option in options(value))
    return next((part for part in parts if isinstance(part, Unknown)), None)


def first_set(first: Value, second: Value) -> Value:
    """`first ?: second`"""
    return each_option(first, lambda option: second if truth(option) is False else option)


def entries_of(value: Value, at: Span, *, conditional: bool = False, package: str | None = None) -> tuple[Entry, ...]:
    entries: list[Entry] = []
    for member in [value] if isinstance(value, str) else flatten(value):
        if isinstance(member, OneOf):
            for option in member.inputs:
                entries += entries_of(option, at, conditional=True, package=package)
        elif isinstance(member, Invokable):
            entries.append(Entry("Closure", None, at, member, conditional, package))
        elif text := shown(member):
            name, colon, parameters = text.partition(":")
            name = HOLE if "{" in name and not isinstance(member, str) else name  # a secret may name any middleware
            entries.append(Entry(name, parameters if colon else None, at, member, conditional, package))
    return tuple(entries)


def with_parameters(middleware: str, parameters: list[Value], at: Span) -> Value:
    pieces = [piece for parameter in parameters for piece in (",", enum_value(parameter))]
    return concatenate([middleware, ":", *pieces[1:]], at)
