"""The route that answers one request, and the others that may if something unknown turns out otherwise."""

import re
from collections.abc import Container, Iterable, Iterator
from enum import Enum
from urllib.parse import unquote

from msgspec import Struct
from msgspec.structs import replace

from auditor.analysis.routing.lumen import lumen_entries
from auditor.analysis.routing.order import Entry, domain_orders, rank
from auditor.model.access import PARAMETER
from auditor.model.application import Application, Layout
from auditor.model.marks import HOLE, SECRET_MARK
from auditor.model.release import Feature
from auditor.model.routes import Route

VERBS = ("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS")


class Address(Struct, frozen=True):
    """`path` is as a client sends it, without its query. None is a host or a scheme that is not given."""

    path: str
    host: str | None = None
    scheme: str | None = None


class Doubt(Enum):
    """What it takes for a route to answer."""

    CONDITION = "condition"  # under which it is declared
    ORDER = "order"  # it has the place of a route that may not be declared
    HOLE = "unknown-address"
    SECRET = "secret"  # or another value that is the deployment's own
    CONSTRAINT = "unknown-constraint"
    MODEL = "modelled-package"  # whose model may lack a constraint
    HOST = "host"  # none is given, or the route's is not known
    SCHEME = "scheme"
    RELEASE = "release"
    CACHE = "route-cache"
    VALUES = "values"  # of the host and the parameters, which a question by name or in braces does not give


class Candidate(Struct, frozen=True):
    route: Route
    doubts: tuple[Doubt, ...] = ()
    scheme: str | None = None
    is_fallback: bool = False
    is_likely: bool = True  # it fits without an unknown part that stands for several segments, or none

    @property
    def is_specific(self) -> bool:
        """Whether its path has any text of its own, unlike that of a catch-all."""
        return self.route.uri == "/" or re.sub(PARAMETER, "", self.route.uri).strip("/") != ""

    @property
    def is_far_fetched(self) -> bool:
        """So little is known of its path that it could be any, or a parameter would have to take several segments."""
        return not (self.is_specific if Doubt.HOLE in self.doubts else self.is_likely)


class Match(Struct, frozen=True):
    """`rivals` are the other routes that may answer, in the router's order."""

    found: Candidate | None = None
    rivals: tuple[Candidate, ...] = ()


class Router:
    """`modelled` names the packages whose routes come from a model."""

    def __init__(self, app: Application, modelled: Container[str] = ()) -> None:
        self._release, self._modelled = app.release, modelled
        self._domain_orders = domain_orders(app.wiring.declared, app.release)
        self.is_lumen = app.layout is Layout.LUMEN
        self.entries = [
            entry for each in app.wiring.declared for entry in (lumen_entries(each) if self.is_lumen else [Entry(each)])
        ]
        self._fitting: dict[Address, dict[Entry, Candidate]] = {}

    def subject(self, address: Address) -> str | None:
        """What the patterns are given. None if nothing can match it."""
        path = re.sub(r"\A/index\.php(?=/|\Z)", "", address.path).rstrip("/")
        if self.is_lumen:
            return path.lstrip("/")
        has = self._release.newest_has
        path = path.removeprefix("/") if has(Feature.LEADING_SLASHES_COUNT) else path.lstrip("/")
        decoded = unquote(path, errors="surrogateescape")
        return None if has(Feature.UTF8_PATHS) and re.search("[\udc80-\udcff]", decoded) else decoded

    def match(self, method: str, address: Address) -> Match:
        first, *other_orders = self._domain_orders
        candidates = self._candidates(method, address, first)
        if self.is_lumen and method == "HEAD" and not candidates:
            return self.match("GET", address)
        otherwise = [(Doubt.RELEASE, self._candidates(method, address, order)) for order in other_orders]
        if not self.is_lumen and self._release.newest_has(Feature.COMPILED_ROUTES):
            otherwise.append((Doubt.CACHE, self._candidates(method, address, first, cached=True)))
        by_route = {id(each.route): each for each in candidates}
        for doubt, others in otherwise:
            for each in others:
                by_route.setdefault(id(each.route), replace(each, doubts=(doubt, *each.doubts)))
        found = min((each for each in candidates if not each.is_far_fetched), key=_implausibility, default=None)
        return Match(found, tuple(each for each in by_route.values() if each is not found))

    def by_method(self, address: Address) -> dict[str, Candidate]:
        """The route for each method that has one."""
        methods = dict.fromkeys(
            (*VERBS, *(verb for each in self._fit(address).values() for verb in each.route.methods))
        )
        return {method: found for method in methods if (found := self.match(method, address).found)}

    def _candidates(self, method: str, address: Address, domains_first: bool, cached: bool = False) -> list[Candidate]:
        """Those that fit, up to the first that surely does. The cache forgets a route's scheme."""
        fitting, found = self._fit(address), {}
        tried = (pair for pair in self._in_order(method, cached) if pair[0] in fitting)
        for entry, is_placed in sorted(tried, key=lambda pair: self._rank(pair[0], domains_first)):
            candidate = fitting[entry]
            scheme = None if cached else candidate.scheme
            if scheme and address.scheme and scheme != address.scheme:
                continue
            further = [Doubt.SCHEME] * (scheme not in (None, address.scheme))
            further += [Doubt.ORDER] * (not is_placed and not candidate.route.conditional)
            candidate = replace(candidate, doubts=(*candidate.doubts, *further))
            found[id(candidate.route)] = candidate
            if not candidate.doubts:
                break
        return list(found.values())

    def _rank(self, entry: Entry, domains_first: bool) -> tuple[bool, ...]:
        return (not entry.path.is_static,) if self.is_lumen else rank(entry, domains_first)

    def _in_order(self, method: str, cached: bool) -> Iterator[tuple[Entry, bool]]:
        """Each route, and whether it is sure to have this place. One that replaces another takes its place.

        The cache is made from a list in which routes of one address replace each other only if their methods agree.
        """
        start = 0 if self._release.newest_has(Feature.ROUTES_KEYED_BY_ALL_METHODS) else -1
        holders: dict[object, list[Entry]] = {}
        places: dict[tuple[object, bool], None] = {}
        for entry in self.entries:
            declared, address = entry.declared, "".join(entry.declared.filed)
            methods = declared.route.methods
            if not cached and method not in methods:
                continue
            key: object = entry if HOLE in address else (address, methods[start:] if cached else ())
            if (key, True) not in places:
                places[key, not declared.route.conditional] = None
            if (declared.listed and method in methods) if cached else method in declared.answers:
                holders.setdefault(key, []).append(entry)
        for key, is_placed in places:
            yield from ((entry, is_placed) for entry in reversed(holders.get(key, ())))

    def _fit(self, address: Address) -> dict[Entry, Candidate]:
        """The routes whose path and host may fit, whatever their methods and schemes."""
        if address not in self._fitting:
            subject = self.subject(address)
            self._fitting[address] = {} if subject is None else dict(self._fitting_entries(subject, address.host))
        return self._fitting[address]

    def _fitting_entries(self, subject: str, host: str | None) -> Iterator[tuple[Entry, Candidate]]:
        for entry in self.entries:
            if (fits := entry.path.fits(subject)) is False:
                continue
            on_host = entry.host is None or (entry.host.fits(host) if host else None)
            if on_host is not False:
                declared = entry.declared
                doubts = (*self._doubts(entry, bool(fits)), *[Doubt.HOST] * (on_host is None))
                is_likely = fits or entry.path.resembles(subject)
                yield entry, Candidate(declared.route, doubts, declared.scheme, declared.fallback, is_likely)

    def _doubts(self, entry: Entry, fits: bool) -> Iterable[Doubt]:
        route, constraints = entry.declared.route, entry.declared.constraints
        if route.conditional:
            yield Doubt.CONDITION
        if fits:
            if route.origin in self._modelled and not constraints.keys() >= set(re.findall(r"\{(\w+)", route.uri)):
                yield Doubt.MODEL
        elif HOLE in route.uri:
            yield Doubt.HOLE
        else:
            marks = re.findall(SECRET_MARK, entry.path.text)
            is_secret = any(not name.isidentifier() or constraints.get(name, "") is None for name in marks)
            yield Doubt.SECRET if is_secret else Doubt.CONSTRAINT


def _implausibility(candidate: Candidate) -> tuple[bool, ...]:
    """Of the routes that may answer, the one that a request is most likely meant for comes first."""
    return not candidate.is_likely, not candidate.is_specific, Doubt.HOLE in candidate.doubts
