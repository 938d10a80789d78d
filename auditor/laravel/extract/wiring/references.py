"""What the project's code, templates and scripts mention. It goes by text, so a rule may only lower a finding by it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property

from auditor.laravel.extract.wiring.own_code import GAP, OwnCode
from auditor.model.access import PARAMETER
from auditor.model.routes import Route
from auditor.source.backend import Kind
from auditor.source.paths import join
from auditor.source.span import Span
from auditor.source.tree import Unreadable

_SCRIPT_FOLDERS = ("resources", "frontend", "client", "src")
_SCRIPTS = (".js", ".jsx", ".ts", ".tsx", ".vue", ".svelte", ".coffee", ".twig", ".html", ".php")
_NOT_WRITTEN = frozenset({"node_modules", "vendor", "lang", "dist", "build"})
_MAX_BYTES = 300_000  # anything longer is a bundle, or a generated table of all routes
_EXAMPLE = rb"(?s)(?:(?!Route\b).){0,400}?(?:return|=>)%(gap)s\$\w+%(gap)s->%(gap)suser\(\)%(gap)s[;)]" % {b"gap": GAP}
_SIGN_IN = rb"""(?x)
    (?: \bAuth%(gap)s:: | (?: \bauth\(\) | \b(?:auth|guard)\( %(gap)s (?: ['"]%(guard)s['"] | [^'"()]*+ ) %(gap)s \)
    | \$(?:this->)?(?:auth|guard)\b ) %(gap)s -> ) %(gap)s (?:attempt|login)\w*+ \s*+ \(
    | \b(?:Authenticates|Registers)Users\b
"""
_SENT_BY_NAME = r"/(?:Jobs|Mail|Notifications)/"  # Laravel discovers nothing in these
# One row in a list of a resource's URLs, which is written whole whether a page uses the row or not.
_IN_TABLE = rb"""['"_](?:index|create|store|show|edit|update|destroy)['"]\s*=>\s*route\(\s*['"]$"""
_MODULES = (".js", ".jsx", ".ts", ".tsx")
_COMPONENTS = (".vue", ".svelte")
_LOADED_BY_PLACE = r"(?i)/(?:pages|views|layouts)/|/(?:app|main|index|ssr|bootstrap)\.\w+$"
_IMPORTS_FOLLOWED = 2
_FILLED = rb"[^/\n]{1,80}?"  # a parameter's value, or the code that puts it there


class ReferenceFinder:
    def __init__(self, code: OwnCode) -> None:
        self._code = code
        self._links: dict[tuple[str | None, str | None, bool], Span | None] = {}
        self._sign_ins: dict[str, bool] = {}

    def is_example(self, route: Route) -> bool:
        if route.guests or route.origin != "app" or "GET" not in route.methods:
            return False
        source = self._code.tree.read(route.at.file)
        return re.compile(_EXAMPLE).match(source, route.at.start + 1) is not None

    def is_unused(self, path: str) -> bool:
        kind = re.search(_SENT_BY_NAME, path)
        if kind is None or self._is_named(path):
            return False
        return any(kind[0] in other and self._is_named(other) for other in self._code.paths)

    def _is_named(self, path: str) -> bool:
        name = path.rpartition("/")[2].removesuffix(".php").encode()
        return any(name in source and other != path for other, source in self._code.sources())

    def signs_in(self, guard: str) -> bool:
        if guard not in self._sign_ins:
            call = re.compile(_SIGN_IN % {b"gap": b"\\s*+", b"guard": re.escape(guard).encode()})
            self._sign_ins[guard] = any(call.search(source) for _, source in self._code.sources())
        return self._sign_ins[guard]

    def link_to(self, route: Route, routes: tuple[Route, ...], live: bool = False) -> Span | None:
        """By its name, or by the end of its path. A path that another route has too tells nothing."""
        is_own = not any(other.uri == route.uri and other.at != route.at for other in routes)
        key = route.name, route.uri if is_own else None, live
        if key not in self._links:
            declaring = {each.at.file for each in routes if each.origin == "app"}
            mentions = self._mentions(list(_spellings(*key[:2])), declaring)
            self._links[key] = next((at for at in mentions if not live or self._is_live(at)), None)
        return self._links[key]

    def _is_live(self, at: Span) -> bool:
        source = self._sources[at.file]
        is_listed = re.search(_IN_TABLE, source[source.rfind(b"\n", 0, at.start) + 1 : at.start])
        return not is_listed and self._is_loaded(at.file, _IMPORTS_FOLLOWED)

    def _is_loaded(self, path: str, depth: int) -> bool:
        """A script's module is loaded only by one that names it, unless it is a page or a bundle's entry."""
        is_module = path.endswith(_COMPONENTS) or (path.endswith(_MODULES) and b"export " in self._sources[path])
        if not (is_module and depth) or re.search(_LOADED_BY_PLACE, path):
            return True
        name = path.rpartition("/")[2].partition(".")[0].encode(errors="replace")
        importers = (other for other, source in self._sources.items() if name in source and other != path)
        return any(self._is_loaded(other, depth - 1) for other in importers)

    def _mentions(self, spellings: list[tuple[bytes, bytes]], skipped: set[str]) -> Iterator[Span]:
        for word, pattern in spellings:
            for path, source in self._sources.items():
                if word in source and path not in skipped:
                    for found in re.finditer(pattern, source):
                        line = source[source.rfind(b"\n", 0, found.start()) + 1 : found.start()].lstrip()
                        if not line.startswith((b"//", b"#", b"*", b"/*", b"{{--", b"<!--")):
                            yield Span(path, *found.span(1))

    @cached_property
    def _sources(self) -> dict[str, bytes]:
        tree, sources = self._code.tree, dict(self._code.sources())
        pending = [join(self._code.folder, folder) for folder in _SCRIPT_FOLDERS]
        while pending:
            folder = pending.pop()
            with suppress(Unreadable):
                for name, kind in tree.listing(folder).items():
                    if kind is Kind.FOLDER and name not in _NOT_WRITTEN:
                        pending.append(f"{folder}/{name}")
                    elif kind is Kind.FILE and name.endswith(_SCRIPTS) and "ziggy" not in name.lower():
                        with suppress(Unreadable):
                            sources[f"{folder}/{name}"] = tree.read(f"{folder}/{name}")
        return {path: source for path, source in sorted(sources.items()) if len(source) <= _MAX_BYTES}


def _spellings(name: str | None, uri: str | None) -> Iterator[tuple[bytes, bytes]]:
    """A word that a file must have, and the pattern to look for in one that does."""
    if name:
        word = name.encode(errors="replace")
        yield word, rb"""(?i:route)(?:\(|["']?\s*+(?:=>?|:))\s*+\[?\s*+["'](%s)["']""" % re.escape(word)
    path = re.sub(r"(/?\{[^{}]*\?\})+$", "", uri or "")
    segments = [None if re.search(PARAMETER, each) else each.encode(errors="replace") for each in path.split("/")]
    if fixed := [number for number, each in enumerate(segments) if each]:
        tail = segments[fixed[-2:][0] :]  # scripts often keep the start in a base URL
        body = b"/".join(re.escape(each) if each else _FILLED for each in tail)
        start = rb"""(?:["'`}]|\|)/""" if len(fixed) == 1 else rb"""["'`/]"""
        yield max(filter(None, tail), key=len), rb"""%s(%s)/?["'`?]""" % (start, body)
