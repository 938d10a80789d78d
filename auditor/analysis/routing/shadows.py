"""Routes that no request reaches, because the router gives their requests to another."""

from collections.abc import Iterator, Sequence
from enum import Enum, auto
from functools import cached_property

from msgspec import Struct

from auditor.analysis.routing.order import Entry, domain_orders, rank
from auditor.model.release import Release
from auditor.model.wiring import ANY_PARAMETER, DeclaredAs

# Of the earlier routes that have the same fixed segments, only so many are compared with a route.
MAX_RIVALS = 32
_MAX_BRANCHES = 64
_ANY = "/"  # in the index, for a segment or a domain with a parameter


class Cause(Enum):
    MATCHED_EARLIER = auto()
    REPLACED = auto()  # by a later route with the same methods, domain and URI
    MATCHED_EARLIER_IN_CACHE = auto()  # only route:cache keeps the earlier route in front


class Shadow(Struct, frozen=True):
    hidden: DeclaredAs
    answering: DeclaredAs
    cause: Cause


class _Entry(Entry):
    @cached_property
    def is_known(self) -> bool:
        return self.path.is_known and (self.host is None or self.host.is_known)

    @cached_property
    def can_shadow(self) -> bool:
        """The model of a package may lack its constraints."""
        route = self.declared.route
        is_sure = not route.conditional and ANY_PARAMETER not in self.declared.constraints
        return is_sure and self.is_known and self.declared.scheme is None and route.origin == "app"

    @cached_property
    def host_key(self) -> str:
        return self.host.text.lower() if self.host and self.host.is_static else _ANY

    def covers(self, other: "_Entry", length: int) -> bool:
        if self.host is not None and (other.host is None or not self.host.covers(other.host, len(other.host.segments))):
            return False
        return self.path.covers(other.path, length)


class _Node:
    """The routes so far, by their segments."""

    __slots__ = ("children", "ending", "passing")

    def __init__(self) -> None:
        self.children: dict[str, _Node] = {}
        self.ending: list[tuple[int, _Entry]] = []
        self.passing: list[tuple[int, _Entry]] = []  # these may match any number of further segments

    def child(self, key: str) -> "_Node":
        if key not in self.children:
            self.children[key] = _Node()
        return self.children[key]

    def add(self, place: int, entry: _Entry) -> None:
        path, node = entry.path, self.child(entry.host_key)
        for length, (text, patterns) in enumerate(path.segments[: path.fixed]):
            if length in path.lengths:
                node.ending.append((place, entry))
            node = node.child(_ANY if patterns else text)
        (node.ending if path.fixed == len(path.segments) else node.passing).append((place, entry))

    def first_to_cover(self, entry: _Entry, length: int) -> _Entry | None:
        rivals: list[tuple[int, _Entry]] = []
        nodes = [self]
        for key in (entry.host_key, *(_ANY if patterns else text for text, patterns in entry.path.segments[:length])):
            steps = (key, _ANY) if key != _ANY else (_ANY,)
            nodes = [node.children[step] for node in nodes[:_MAX_BRANCHES] for step in steps if step in node.children]
            if not nodes and not rivals:
                return None
            rivals += (rival for node in nodes for rival in node.passing[:MAX_RIVALS])
        rivals += (rival for node in nodes for rival in node.ending[:MAX_RIVALS])
        rivals.sort(key=lambda rival: rival[0])
        return next((rival for _, rival in rivals[:MAX_RIVALS] if rival.covers(entry, length)), None)


def shadows(declared: Sequence[DeclaredAs], release: Release) -> Iterator[Shadow]:
    """A route that takes the address of another takes its place in the order too."""
    entries = [_Entry(each) for each in declared]
    tables: dict[str, dict[str, list[_Entry]]] = {}
    for entry in entries:
        for method in _methods(entry.declared):
            tables.setdefault(method, {}).setdefault("".join(entry.declared.filed), []).append(entry)
    taken: dict[tuple[_Entry, str], _Entry] = {}
    for method, table in tables.items():
        found = [dict(_taken(method, table, first)) for first in domain_orders(declared, release)]
        taken |= {(hidden, method): by for hidden, by in found[0].items() if all(hidden in each for each in found)}
    for entry in entries:
        own, address = entry.declared, "".join(entry.declared.filed)
        methods = [method for method in _methods(own) if method in own.answers]
        if not own.route.methods or not entry.is_known:
            continue
        if not methods:
            holders = reversed(tables[_methods(own)[0]][address])
            later = next((each for each in holders if not each.declared.route.conditional), entry)
            if later is not entry:
                yield Shadow(own, later.declared, Cause.REPLACED)
        elif all((entry, method) in taken for method in methods):
            yield Shadow(own, taken[entry, methods[0]].declared, Cause.MATCHED_EARLIER)
        elif (earlier := _ahead_in_cache(entry, tables[methods[0]][address][:MAX_RIVALS])) is not None:
            yield Shadow(own, earlier.declared, Cause.MATCHED_EARLIER_IN_CACHE)


def _methods(declared: DeclaredAs) -> tuple[str, ...]:
    methods = declared.route.methods
    return tuple(method for method in methods if method != "HEAD") if "GET" in methods else methods


def _taken(method: str, table: dict[str, list[_Entry]], domains_first: bool) -> Iterator[tuple[_Entry, _Entry]]:
    """Each route whose requests of one method all go to earlier ones, with the first of those."""
    index = _Node()
    for place, holders in enumerate(sorted(table.values(), key=lambda each: rank(each[-1], domains_first))):
        entry = holders[-1]
        if not entry.is_known or method not in entry.declared.answers:
            continue
        rivals = [index.first_to_cover(entry, length) for length in entry.path.lengths]
        if rivals[0] is not None and all(rivals):
            yield entry, rivals[0]
        elif entry.can_shadow and not holders[0].declared.route.conditional:
            index.add(place, entry)


def _ahead_in_cache(entry: _Entry, holders: list[_Entry]) -> _Entry | None:
    """The cache is made from a list that keeps routes of one address apart if their methods differ."""
    own = entry.declared
    if not own.listed or holders[0] is entry or own.fallback:
        return None
    for other in holders:
        if other is entry or other.declared.route.methods[-1:] == own.route.methods[-1:]:
            break
        takes_methods = set(own.route.methods) <= set(other.declared.route.methods)
        if other.can_shadow and other.declared.listed and takes_methods and not other.declared.fallback:
            return other if all(other.covers(entry, length) for length in entry.path.lengths) else None
    return None
