"""Where config comes from, and how Laravel lays one source over another."""

from __future__ import annotations

from collections.abc import Callable
from typing import Protocol

from msgspec import Struct
from msgspec.structs import replace

from auditor.php.evaluation.functions import Invokable
from auditor.php.values import MISSING, Array, Missing, OneOf, Unknown, Value, either
from auditor.php.values.convert import to_key_of_name
from auditor.php.values.objects import Object
from auditor.source.span import Span

Path = tuple[str, ...]  # a dotted key, split


class Found(Struct, frozen=True):
    """What a config key holds."""

    value: Value | Missing
    entry: Span | None = None  # its key and value, where a config file has them in a plain array
    origin: tuple[Span, ...] = ()  # each place that the value passed through, the earliest first


NOTHING = Found(MISSING)


class Source(Protocol):
    def find(self, path: Path, at: Span) -> Found: ...

    def has(self, path: Path, at: Span) -> bool:
        """Without evaluating the value, where that can be done."""


class Loaded(Source, Protocol):
    """A source that Laravel has evaluated by now, and that we evaluate as it is asked for."""

    def settle(self, variable: str, at: Span) -> None:
        """Evaluate what may read a variable that is about to change. Only the start of its name may be given."""


def descend(value: Value | Missing, path: Path) -> Value | Missing:
    if value is MISSING or not path:
        return value
    if isinstance(value, OneOf):
        found = [descend(option, path) for option in value.inputs]
        present = any(each is not MISSING for each in found)
        return either((None if each is MISSING else each for each in found), value) if present else MISSING
    if isinstance(value, Array):
        rest = MISSING if value.rest is None else value.rest
        return descend(value.entries.get(to_key_of_name(path[0]), rest), path[1:])
    if isinstance(value, Object) and not isinstance(value, Invokable):  # Laravel looks into an ArrayAccess
        return Unknown("comes from an object in the config", value.vm.at)
    return Unknown(value.reason, value.at) if isinstance(value, Unknown) else MISSING


class Folder:
    """The files of one folder, over the file that has the folder's name."""

    def __init__(self, own: Source | None = None) -> None:
        self._own = own
        self.children: dict[str, Source] = {}

    def add(self, path: Path, source: Source) -> None:
        folder = self
        for name in path[:-1]:
            if not isinstance(inner := folder.children.get(name), Folder):
                inner = folder.children[name] = Folder(inner)
            folder = inner
        folder.children[path[-1]] = source

    def find(self, path: Path, at: Span) -> Found:
        if path and path[0] in self.children:
            return self.children[path[0]].find(path[1:], at)
        found = self._own.find(path, at) if self._own else NOTHING
        if path:
            return found
        whole = Array({})
        whole.extend(None if found.value is MISSING else found.value)
        for name, child in self.children.items():
            if (value := child.find((), at).value) is not MISSING:
                whole.put(to_key_of_name(name), value)
        return replace(found, value=whole)

    def has(self, path: Path, at: Span) -> bool:
        if path and path[0] in self.children:
            return self.children[path[0]].has(path[1:], at)
        return not path or (self._own is not None and self._own.has(path, at))


class Merged:
    """`array_merge($under, $over)`, and the same again for each array below that `goes_deeper` names."""

    def __init__(self, over: Source, under: Source, goes_deeper: Callable[[Path], bool]) -> None:
        self._over, self._under, self._goes_deeper = over, under, goes_deeper

    def find(self, path: Path, at: Span) -> Found:
        if path and path[0].isdigit():  # the entries of both lists are numbered anew
            return Found(descend(self.find((), at).value, path))
        if (source := self._holder(path, at)) is not None:
            return source.find(path, at)
        found = self._over.find(path, at)
        return replace(found, value=merge(found.value, self._under.find(path, at).value, self._goes_deeper, path))

    def has(self, path: Path, at: Span) -> bool:
        return (source := self._holder(path, at)) is None or source.has(path, at)

    def _holder(self, path: Path, at: Span) -> Source | None:
        """None where both have a part in the value."""
        for length in range(1, len(path) + 1):
            if not self._over.has(path[:length], at):
                return self._under
            if not (self._goes_deeper(path[:length]) and self._under.has(path[:length], at)):
                return self._over
        return None


def merge(over: Value | Missing, under: Value | Missing, goes_deeper: Callable[[Path], bool], path: Path = ()) -> Value:
    if over is MISSING:
        return None if under is MISSING else under
    if not isinstance(over, Array) or not isinstance(under, Array | Unknown):
        return over
    whole = Array({})
    whole.extend(under)
    whole.extend(over)
    for key, value in over.entries.items():
        if isinstance(key, str) and isinstance(under, Array) and goes_deeper((*path, key)):
            whole.put(key, merge(value, under.entries.get(key, MISSING), goes_deeper, (*path, key)))
    return whole
