"""PHP values. Known scalars are Python's own; whatever we cannot tell is an `Unknown` with a reason."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from enum import Enum
from typing import TYPE_CHECKING, NoReturn, TypeAlias

from auditor.php.limits import MAX_ALTERNATIVES, MAX_ORIGIN
from auditor.source.span import Span

if TYPE_CHECKING:
    from auditor.php.evaluation.functions import Function
    from auditor.php.values.objects import Object

Value: TypeAlias = "bool | int | float | str | Array | Object | Unknown | None"
Key: TypeAlias = int | str


class Missing(Enum):
    """No value at all, as opposed to null."""

    MISSING = 0


MISSING = Missing.MISSING


class Str(str):
    """A string that knows the places it came from, the earliest first."""

    __slots__ = ("origin",)
    origin: tuple[Span, ...]


def traced(text: str, origin: tuple[Span, ...]) -> Str:
    string = Str(text)
    string.origin = origin[-MAX_ORIGIN:]
    return string


def origin_of(value: Value) -> tuple[Span, ...]:
    return value.origin if isinstance(value, Str) else ()


class Unknown:
    """A value that we cannot tell. `reason` completes "this ..." for the user: "comes from DB::table()".

    `inputs` are the values that it is a plain function of, such as what was hashed or trimmed. The result of code
    that we did not follow has none.
    """

    __slots__ = ("at", "inputs", "nullable", "reason", "truthy")

    def __init__(
        self, reason: str, at: Span, inputs: Sequence[Value] = (), *, truthy: bool | None = None, nullable: bool = True
    ) -> None:
        self.reason = reason
        self.at = at
        self.inputs = inputs
        self.truthy = truthy
        self.nullable = nullable and not truthy

    def __bool__(self) -> NoReturn:
        raise TypeError("an unknown value is neither true nor false")

    def passed_to(self, function: Function, parameter: str) -> None:
        """Called when this value becomes an argument of the app's own code."""

    def member(self, name: str, at: Span) -> Value:
        """A property or an element of this value."""
        return Unknown(self.reason, self.at, (self,) if self.inputs else ())


class Text(Unknown):
    """A string with holes: its `inputs`, each a string or an `Unknown`, joined."""

    __slots__ = ()


class OneOf(Unknown):
    """One of its `inputs`. The reason and the place are those of the condition that we could not decide."""

    __slots__ = ()


class Array:
    """An ordered map that is never changed once something else can see it. With `rest`, it has unknown entries too."""

    __slots__ = ("entries", "next_index", "private", "rest", "shifted")

    def __init__(self, entries: dict[Key, Value], rest: Unknown | None = None, next_index: int | None = None) -> None:
        self.entries = entries
        self.rest = rest
        self.next_index = next_index  # worked out when first needed
        self.private = False  # only one variable holds it, so that variable may change it in place
        self.shifted = False  # entries were added after unknown ones, so their integer keys are in doubt

    @classmethod
    def of(cls, values: Iterable[Value], rest: Unknown | None = None) -> Array:
        entries: dict[Key, Value] = dict(enumerate(values))
        return cls(entries, rest, len(entries))

    @classmethod
    def named(cls, entries: Mapping[str, Value]) -> Array:
        return cls(dict(entries.items()))

    def copy(self) -> Array:
        twin = Array(self.entries.copy(), self.rest, self.next_index)
        twin.shifted = self.shifted
        return twin

    def get(self, key: Key) -> Value:
        return self.entries.get(key, self.rest)

    def values(self) -> list[Value]:
        """The known values, then one `Unknown` for any others."""
        values = list(self.entries.values())
        return values if self.rest is None else [*values, self.rest]

    def put(self, key: Key, value: Value) -> None:
        self.entries[key] = value
        if isinstance(key, int) and self.next_index is not None and key >= self.next_index:
            self.next_index = key + 1

    def append(self, value: Value) -> None:
        if self.next_index is None:
            self.next_index = max((key + 1 for key in self.entries if isinstance(key, int) and key >= 0), default=0)
        self.shifted = self.rest is not None
        self.put(self.next_index, value)

    def put_somewhere(self, key: Unknown, value: Value) -> None:
        """A value whose key we cannot tell may replace any entry."""
        for name, held in self.entries.items():
            if any(_may_be(option, name) for option in options(key)):
                self.entries[name] = either((held, value), key)

    def spread(self, other: Value) -> None:
        """As `extend`, where unknown entries may replace those that have string keys."""
        known = common_part(other) if isinstance(other, OneOf) else other
        if isinstance(rest := known.rest if isinstance(known, Array) else known, Unknown):
            for key, value in self.entries.items():
                if isinstance(key, str) and _may_have(other, key):
                    self.entries[key] = either((value, Unknown(rest.reason, rest.at)), rest)
        self.extend(known)

    def extend(self, other: Value) -> None:
        """Add entries as spreading and array_merge do: string keys overwrite, integer keys are renumbered."""
        if isinstance(other, OneOf):
            other = common_part(other)
        if isinstance(other, Unknown):
            self.rest = other
        elif isinstance(other, Array):
            for key, value in other.entries.items():
                if isinstance(key, str):
                    self.entries[key] = value
                else:
                    self.append(value)
            if other.rest is not None:
                self.rest = other.rest
                self.shifted |= other.shifted


def _may_be(value: Value, key: Key) -> bool:
    if isinstance(value, Text):
        return all(piece in str(key) for piece in value.inputs if isinstance(piece, str))
    return not isinstance(value, str) or value == str(key)


def _may_have(value: Value, key: Key) -> bool:
    return any(not isinstance(one, Array) or one.rest is not None or key in one.entries for one in options(value))


def options(value: Value) -> Sequence[Value]:
    return value.inputs if isinstance(value, OneOf) else (value,)


def either(values: Iterable[Value], why: Unknown) -> Value:
    """One of several values, where `why` is what keeps us from telling which."""
    distinct: list[Value] = []
    for value in values:
        for option in options(value):
            if len(distinct) > 4 * MAX_ALTERNATIVES:
                return Unknown(why.reason, why.at)
            is_unique = isinstance(option, Unknown)  # it is the same only as itself
            for other in distinct:
                if option is other or (not is_unique and same(option, other)):
                    break
            else:
                distinct.append(option)
    if len(distinct) == 1:
        return distinct[0]
    choice = OneOf(why.reason, why.at, distinct)
    return choice if 0 < len(distinct) <= MAX_ALTERNATIVES else common_part(choice)


def common_part(choice: OneOf) -> Array | Unknown:
    """Alternatives as one value: what arrays agree on, with the rest unknown."""
    rest = Unknown(choice.reason, choice.at, choice.inputs)
    arrays = [option for option in choice.inputs if isinstance(option, Array)]
    if not arrays or len(arrays) < len(choice.inputs):
        return rest
    shared = {
        key: value
        for key, value in arrays[0].entries.items()
        if all(key in array.entries and same(value, array.entries[key]) for array in arrays)
    }
    others = [value for array in arrays for key, value in array.entries.items() if key not in shared]
    rest.inputs = [*others, *(array.rest for array in arrays if array.rest is not None)]
    return Array(shared, rest)


def each_option(value: Value, function: Callable[[Value], Value]) -> Value:
    """Apply a function without side effects to a value, or to each of its alternatives."""
    return either(map(function, value.inputs), value) if isinstance(value, OneOf) else function(value)


def derived(*inputs: Value) -> Unknown:
    """The result of a pure function of inputs, at least one of which is unknown or holds an unknown."""
    for value in inputs:
        if (cause := first_unknown(value)) is not None:
            return Unknown(cause.reason, cause.at, inputs, nullable=False)
    raise AssertionError("every input is known")


def first_unknown(value: Value) -> Unknown | None:
    if not isinstance(value, Array):
        return value if isinstance(value, Unknown) else None
    pending, seen = list[Value]([value]), set()
    while pending:
        value = pending.pop()
        if isinstance(value, Unknown):
            return value
        if isinstance(value, Array) and id(value) not in seen:
            seen.add(id(value))
            pending.extend(reversed(value.values()))
    return None


def same(left: Value | Missing, right: Value | Missing, depth: int = 4) -> bool:
    """Whether two values are surely interchangeable. Deep arrays count as different."""
    if left is right:
        return True
    if isinstance(left, str):
        return left == right
    if isinstance(left, Array) and isinstance(right, Array):
        return (
            depth > 0
            and left.rest is right.rest
            and list(left.entries) == list(right.entries)
            and all(same(value, right.entries[key], depth - 1) for key, value in left.entries.items())
        )
    return type(left) is type(right) and left == right
