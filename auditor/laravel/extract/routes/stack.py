"""From a route's written middleware to the classes that run, in their order."""

from __future__ import annotations

from msgspec import Struct
from msgspec.structs import replace

from auditor.laravel.framework.routing.reader import Reader
from auditor.laravel.framework.routing.router import Router
from auditor.laravel.runtime.context import Context
from auditor.laravel.runtime.entries import HOLE, Entry, cause, entries_of, flatten, shown
from auditor.model.application import Layout
from auditor.model.release import Feature
from auditor.php.evaluation.functions import Invokable
from auditor.php.values import OneOf, Value

Stack = tuple[Entry, ...]
_MAX_GROUP_SIZE = 1_000


class Resolved(Struct, frozen=True):
    stack: Stack
    exclusions: tuple[tuple[Entry, bool], ...] = ()  # each resolved exclusion, and whether it removed anything


class Resolver:
    def __init__(self, laravel: Context) -> None:
        self._laravel = laravel
        self._registry = laravel.shared(Reader).registry
        listed = flatten(laravel.shared(Router).get("middlewarePriority"))
        self._priority = {shown(name): rank for rank, name in reversed(list(enumerate(listed)))}
        self._ranks: dict[str, int | None] = {}
        self._expanded: dict[Entry, Stack] = {}
        self._groups: dict[str, Stack] = {}
        self._resolved: dict[tuple[Stack, Stack], Resolved] = {}

    def resolve(self, written: Stack, excluded: Stack) -> Resolved:
        if (resolved := self._resolved.get((written, excluded))) is None:
            resolved = self._resolved[written, excluded] = self._resolve(written, excluded)
        return resolved

    def _resolve(self, written: Stack, excluded: Stack) -> Resolved:
        if self._laravel.layout is Layout.LUMEN:  # which runs what is written, repeats and all
            return Resolved(tuple(member for entry in written for member in self.expand(entry)))
        stack = [member for entry in _unique(written) for member in self.expand(entry)]
        exclusions: list[tuple[Entry, bool]] = []
        for removal in (member for entry in excluded for member in self.expand(entry)):
            hit = [entry for entry in stack if self._removes(removal, entry)]
            same_before = any(other.text == removal.text and removed for other, removed in exclusions)
            exclusions.append((removal, bool(hit) or same_before))
            if removal.conditional or HOLE in removal.text:
                stack = [replace(entry, conditional=True) if entry in hit else entry for entry in stack]
            else:
                stack = [entry for entry in stack if entry not in hit]
        return Resolved(_unique(self._sorted(stack)), tuple(exclusions))

    def expand(self, entry: Entry) -> Stack:
        if (expanded := self._expanded.get(entry)) is None:
            expanded = self._expanded[entry] = self._expand(entry)
        return expanded

    def _expand(self, entry: Entry) -> Stack:
        if entry.closure is not None:
            return (entry,)
        if HOLE in entry.name:
            why = cause(entry.value)
            reason = "is not known" if why is None else why.reason
            self._laravel.blind(entry.at, f"Some middleware here could be a throttle: it {reason}.")
        if entry.text in self._registry.groups.properties:
            members = self._group(entry.text)
            return tuple(replace(member, conditional=True) for member in members) if entry.conditional else members
        return self._aliased(entry, self._registry.aliases.properties.get(entry.name))

    def _aliased(self, entry: Entry, target: Value) -> Stack:
        if isinstance(target, Invokable):
            return (Entry("Closure", None, entry.at, target, entry.conditional),)
        if isinstance(target, OneOf):
            doubtful = replace(entry, conditional=True)
            return tuple(member for option in target.inputs for member in self._aliased(doubtful, option))
        if target is None:
            return (entry,)
        if (why := cause(target)) is not None:
            self._laravel.blind(why.at, f"The middleware alias {entry.name} could be a throttle: it {why.reason}.")
        name, colon, own = shown(target).partition(":")
        parameters = ":".join(part for part in (own if colon else None, entry.parameters) if part is not None)
        return (replace(entry, name=name, parameters=parameters if colon else entry.parameters),)

    def _group(self, name: str) -> Stack:
        if name not in self._groups:
            at = self._registry.defined_at[name]
            self._groups[name] = (Entry(HOLE, None, at, None),)  # what the group sees of itself
            written = entries_of(self._registry.groups.properties[name], at)
            # Within a group, Laravel drops parameters that are empty or "0".
            trimmed = (replace(e, parameters=None) if e.parameters in ("", "0") else e for e in written)
            members = [member for entry in trimmed for member in self.expand(entry)]
            if len(members) > _MAX_GROUP_SIZE or any(member.value is None for member in members):
                self._laravel.blind(at, f"The middleware group {name} contains itself, or is too large to expand.")
                members = [member for member in _unique(members) if member.value is not None]
            self._groups[name] = tuple(members)
        return self._groups[name]

    def _removes(self, removal: Entry, entry: Entry) -> bool:
        if entry.closure is not None:
            return False
        if HOLE in removal.text:
            return removal.name == entry.name and entry.parameters is not None
        if removal.text == entry.text:
            return True
        if entry.parameters is not None or removal.parameters is not None:
            return False
        by_parent = self._laravel.release.newest_has(Feature.EXCLUDES_SUBCLASSES)
        return by_parent and any(cls.name == removal.name for cls in self._laravel.vm.classes.get(entry.name).ancestry)

    def _sorted(self, stack: list[Entry]) -> list[Entry]:
        """Whatever ranks higher than the ranked entry before it moves in front of that one, until nothing does."""
        ranked: list[tuple[int, int]] = []  # rank and position of the ranked entries so far, in order
        result: list[Entry] = []
        for entry in stack:
            rank = self._rank(entry.name)
            place = len(ranked)
            while rank is not None and place and ranked[place - 1][0] > rank:
                place -= 1
            position = ranked[place][1] if place < len(ranked) else len(result)
            result.insert(position, entry)
            if rank is not None:
                ranked[place:] = [(rank, position), *((later, index + 1) for later, index in ranked[place:])]
        return result

    def _rank(self, name: str) -> int | None:
        if name not in self._ranks:
            names, has = [name], self._laravel.release.newest_has
            if "\\" in name and name not in self._priority:
                cls = self._laravel.vm.classes.get(name)
                names += [interface.name for interface in cls.interfaces] * has(Feature.PRIORITY_BY_INTERFACE)
                names += [parent.name for parent in cls.ancestry[1:]] * has(Feature.PRIORITY_BY_PARENT)
            self._ranks[name] = next((self._priority[known] for known in names if known in self._priority), None)
        return self._ranks[name]


def _unique(entries: Stack | list[Entry]) -> Stack:
    first: dict[object, Entry] = {}
    for entry in entries:
        key = entry.closure or entry.text
        if first.setdefault(key, entry).conditional and not entry.conditional:
            first[key] = entry
    return tuple(first.values())
