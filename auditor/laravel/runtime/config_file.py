"""One file that returns config. Only the entry that is asked for is evaluated."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from msgspec import Struct

from auditor.laravel.runtime.trace import Read, Trace
from auditor.php.evaluation.lazy_array import LazyValue, entries_named, returned_lazily
from auditor.php.evaluation.machine import Machine
from auditor.php.evaluation.paths import Frame
from auditor.php.values import MISSING, Array, Missing, OneOf, Unknown, Value, either, origin_of, traced
from auditor.php.values.convert import to_key_of_name
from auditor.php.values.objects import Thrown
from auditor.source.span import Span


class Found(Struct, frozen=True):
    """What a config key holds."""

    value: Value | Missing
    entry: Span | None = None  # its key and value, where a config file has them in a plain array
    origin: tuple[Span, ...] = ()  # each place that the value passed through, the earliest first


NOTHING = Found(MISSING)


def descend(value: Value | Missing, names: Sequence[str]) -> Value | Missing:
    if value is MISSING or not names:
        return value
    if isinstance(value, OneOf):
        found = [descend(option, names) for option in value.inputs]
        present = any(each is not MISSING for each in found)
        return either((None if each is MISSING else each for each in found), value) if present else MISSING
    if isinstance(value, Array):
        rest = MISSING if value.rest is None else value.rest
        return descend(value.entries.get(to_key_of_name(names[0]), rest), names[1:])
    return value if isinstance(value, Unknown) else MISSING


class ConfigFile:
    def __init__(self, vm: Machine, trace: Trace, path: str) -> None:
        self._vm, self._trace, self._path = vm, trace, path
        self._opened = False
        self._root: LazyValue | Value | Missing = MISSING  # so it stays while the file asks for itself
        self._reads: list[Read] = []  # of the code that ran when it was opened
        self._evaluated: dict[LazyValue, tuple[Value, list[Read]]] = {}

    def find(self, names: Sequence[str], at: Span) -> Found:
        try:
            if not self._opened:
                self._opened = True
                self._root, self._reads = self._trace.of(lambda: self._open(at))
            return self._find(names)
        except Thrown as thrown:
            return Found(Unknown("comes from an entry that throws", thrown.at))

    def _open(self, at: Span) -> LazyValue | Value:
        vm, file = self._vm, self._vm.files.open(self._path, at)
        if file is None:
            return Unknown(f"comes from {self._path}, which cannot be read", at)
        root = returned_lazily(vm, file) or vm.files.run(file, Frame(vm, {}))
        return root if file.error is None else Unknown(f"comes from {self._path}, which cannot be parsed", file.error)

    def _find(self, names: Sequence[str]) -> Found:
        lazy = self._root
        if not isinstance(lazy, LazyValue):
            return self._computed(descend(lazy, names), names, self._reads, None)
        while names and lazy.entries is not None:
            if (inner := lazy.entries.get(to_key_of_name(names[0]))) is None:
                return NOTHING
            lazy, names = inner, names[1:]
        value, reads = self._evaluate(lazy)
        if names:
            return self._computed(descend(value, names), names, reads, lazy.at)
        if isinstance(value, str):
            text = traced(value, (*origin_of(value), lazy.at))
            return Found(text, lazy.at, text.origin)
        earlier = _inside(self._reads, lazy.sources()) if self._reads else []
        return Found(value, lazy.at, (*_places([*earlier, *reads]), lazy.at))

    def _evaluate(self, lazy: LazyValue) -> tuple[Value, list[Read]]:
        if lazy not in self._evaluated:
            self._evaluated[lazy] = Unknown("is defined by itself", lazy.at), []
            self._evaluated[lazy] = self._trace.of(lazy.evaluate)
        return self._evaluated[lazy]

    def _computed(self, value: Value | Missing, names: Sequence[str], reads: list[Read], within: Span | None) -> Found:
        """A value from inside an array that code has built. Its place is the only entry with its name."""
        if value is MISSING:
            return NOTHING
        if isinstance(value, Unknown) and not reads:
            return Found(value)
        if origin := origin_of(value):
            return Found(value, None, origin)
        named = entries_named(self._vm.files.codebase.file(self._path), names[-1]) if names else ()
        places = [at for at in named if within is None or at.starts_in(within)]
        if len(places) == 1:
            return Found(value, None, (*_places(_inside(reads, places)), places[0]))
        return Found(value, None, (within or Span(self._path, 0, 5),))


def _inside(reads: list[Read], places: list[Span]) -> list[Read]:
    return [read for read in reads if any(map(read.at.starts_in, places))]


def _places(reads: Iterable[Read]) -> Iterable[Span]:
    return dict.fromkeys(place for read in reads for place in (*read.origin, read.at))
