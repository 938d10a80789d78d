"""What the project's code, templates and scripts mention. It goes by text, so a match raises no finding."""

from __future__ import annotations

import re
from collections.abc import Container, Iterator
from contextlib import suppress
from functools import cached_property

from auditor.laravel.extract.web_config import in_web_config
from auditor.laravel.extract.wiring.own_code import GAP, OwnCode
from auditor.model.access import PARAMETER
from auditor.model.routes import Route
from auditor.source.backend import Kind
from auditor.source.paths import join, php_stem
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
_CACHE_TAGS = rb"""(?im)^(?![ \t]*+(?://|\#|/?\*)).*?cache(?:\(\)|['"][)\]]|::class\))?\s*+(?:::|->)\s*+(tags)\("""
_ASKS_FOR_TAGS = rb"""supportsTags|TaggableStore|['"]tags['"]\s*+\)"""
_LEAVES_EMPTY = rb"""(?:(?:::|->)\s*+(?:get|has|missing|pull|forget|delete)|\bcache)\(\s*+['"]\Z"""
_SENT_BY_NAME = r"/(?:Jobs|Mail|Notifications)/"  # Laravel discovers nothing in these
_COMMAND = rb"""(?:\$(?:signature|name)\s*+=|#\[(?:AsCommand|Signature)\(\s*+(?:\w++:)?)\s*+['"]\s*+([\w:-]++)[\s'"{]"""
_WRITES_KEY = rb"""(?:put|forget|remove)\(\s*+\[?\s*+['"]%(key)s['"]|['"]%(key)s['"][^,;()\[\]]{0,80}=>"""
_REGISTRIES = ("Http/Kernel.php", "bootstrap/app.php")
# One row in a list of a resource's URLs, which is written whole whether a page uses the row or not.
_IN_TABLE = rb"""['"_](?:index|create|store|show|edit|update|destroy)['"]\s*=>\s*route\(\s*['"]$"""
_MODULES = (".js", ".jsx", ".ts", ".tsx")
_COMPONENTS = (".vue", ".svelte")
_LOADED_BY_PLACE = r"(?i)/(?:pages|views|layouts)/|/(?:app|main|index|ssr|bootstrap)\.\w+$"
_VIEW = r"(?:^|/)resources/views/(.+)\.blade\.php$"
_SHOWN_BY_PLACE = r"(?i)(?:^|/)(?:components|livewire|errors|vendor|pages|filament|flux|layouts?)/"
_BUILDS = ("webpack.mix.js", "vite.config.js", "vite.config.ts", "vite.config.mjs")
_ASSIGNED = rb"""^\s*(?:var|let|const)\s+(\w+)\s*=\s*['"][{!]+\s*route\(\s*['"]$"""
_SCRIPT_TAG = rb"""<script\b[^>]*?\bsrc=[^>]*?([\w/.-]+\.js)\b"""
_LIBRARY = rb"\.min\.js$|(?:^|/)(?:libs?|vendor)/"
_COMMENT = rb"(?s)/\*.*?\*/|(?<![:\w])//[^\n]*"
_REPORTING = rb"(report[-_]?(?:uri|to)\b|reporting-endpoints)"
_IMPORTS_FOLLOWED = 3
_MAX_DOTS = 8
_FILLED = rb"[^/\n]{1,80}?"  # a parameter's value, or the code that puts it there


class ReferenceFinder:
    def __init__(self, code: OwnCode) -> None:
        self._code = code
        self._links: dict[tuple[str | None, str | None, bool], Span | None] = {}
        self._having: dict[bytes, list[str]] = {}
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

    def _is_named(self, path: str, besides: tuple[str, ...] = ()) -> bool:
        name, skipped = php_stem(path).encode(), (path, *besides)
        return any(name in source and not other.endswith(skipped) for other, source in self._code.sources())

    def command_in(self, path: str) -> str | None:
        found = re.search(_COMMAND, self._code.tree.read(path)) if "/Commands/" in path else None
        if found is None or any(found[1] in source and other != path for other, source in self._code.sources()):
            return None
        return None if self._is_named(path) else found[1].decode()

    def idle_readers(self, key: str, running: Container[str]) -> tuple[Span, ...] | None:
        """A key with a dot may be read by its start, and one that no code spells is in a setting."""
        if not re.fullmatch(r"[\w:-]+", key):
            return None
        word, readers, is_written = key.encode(), [], False
        for path, source in self._code.sources():
            if word in source:
                rest, writes = re.subn(_WRITES_KEY % {b"key": word}, lambda each: b" " * len(each[0]), source)
                is_written |= writes > 0
                if (start := rest.find(word)) >= 0:
                    if "/Middleware/" not in path or php_stem(path) in running or self._is_named(path, _REGISTRIES):
                        return None
                    readers.append(Span(path, start, start + len(word)))
        return tuple(readers) if is_written else None

    def asks_for_reports(self) -> bool:
        tree, folder = self._code.tree, self._code.folder
        settings = [join(folder, f"config/{name}") for name in tree.names(join(folder, "config"))]
        with suppress(Unreadable):
            texts = (*self._sources.values(), *map(tree.read, filter(tree.is_file, settings)))
            if not any(re.search(_REPORTING, text.lower()) for text in texts):
                return any(in_web_config(tree, folder, _REPORTING))
        return True

    def signs_in(self, guard: str) -> bool:
        if guard not in self._sign_ins:
            call = re.compile(_SIGN_IN % {b"gap": b"\\s*+", b"guard": re.escape(guard).encode()})
            self._sign_ins[guard] = any(call.search(source) for _, source in self._code.sources())
        return self._sign_ins[guard]

    @cached_property
    def cache_tags_at(self) -> Span | None:
        for path, source in self._code.sources():
            found = b"tags(" in source and not re.search(_ASKS_FOR_TAGS, source) and re.search(_CACHE_TAGS, source)
            if found:
                return Span(path, *found.span(1))
        return None

    def may_fill(self, key: str, besides: Span) -> bool:
        method = re.search(rb"function\s++(\w++)", self._code.tree.read(besides.file)[besides.start : besides.end])
        if method is None:
            return True
        spelling = re.compile(rb"%s|->\s*+%s\(" % (re.escape(key.encode(errors="replace")), method[1]))
        return any(
            not Span(path, *found.span()).starts_in(besides)
            and not re.search(_LEAVES_EMPTY, source[max(found.start() - 80, 0) : found.start()])
            for path, source in self._code.sources()
            for found in spelling.finditer(source)
        )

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
        before = source[source.rfind(b"\n", 0, at.start) + 1 : at.start]
        if re.search(_IN_TABLE, before) or ((kept := re.search(_ASSIGNED, before)) and self._is_idle(kept[1], source)):
            return False
        return self._is_loaded(at.file, _IMPORTS_FOLLOWED)

    def _is_idle(self, variable: bytes, page: bytes) -> bool:
        """Whether a page has scripts of its own, all of which we can read, and neither it nor they use a variable."""
        names = (name.decode() for name in re.findall(_SCRIPT_TAG, page) if not re.search(_LIBRARY, name))
        try:
            scripts = [self._code.tree.read(join(self._code.folder, f"public/{name.lstrip('/')}")) for name in names]
        except Unreadable:
            return False
        code = b"\n".join(re.sub(_COMMENT, b"", each) for each in (page, *scripts))
        uses = re.findall(rb"(?:(?<![\w.$-])|window\.)%s\b" % variable, code)
        return bool(scripts) and len(uses) == 1 and not re.search(rb"@vite|@include|\{%-?\s*include[^%]*\.js", page)

    def _is_loaded(self, path: str, depth: int) -> bool:
        """A script or a view is loaded only by a file that names it, unless its place says that it is."""
        if not depth or (naming := self._naming(path)) is None:
            return True
        word, pattern = naming
        users = (each for each in self._files_with(word) if each != path and re.search(pattern, self._sources[each]))
        return any(self._is_loaded(other, depth - 1) for other in users)

    def _naming(self, path: str) -> tuple[bytes, bytes] | None:
        """As in `_spellings`, for the files that load this one. None if it needs no such file."""
        if view := re.search(_VIEW, path):
            return None if re.search(_SHOWN_BY_PLACE, view[1]) or not self._names_views else _view_naming(view[1])
        if not path.endswith(_MODULES + _COMPONENTS) or re.search(_LOADED_BY_PLACE, path) or path in self._builds:
            return None
        name = path.rpartition("/")[2].partition(".")[0].encode(errors="replace")
        if path.endswith(_COMPONENTS) or b"export " in self._sources[path]:
            return name, b""
        if not self._builds or any(re.search(rb"glob|readdir|/\*\.", each) for each in self._builds.values()):
            return None
        return name, rb"""\b%(name)s\.[jt]sx?\b|(?:import|require)\b[^\n]*/%(name)s['"]""" % {b"name": re.escape(name)}

    @cached_property
    def _names_views(self) -> bool:
        """Whether the code names the views that it shows at all."""
        return any(b"view('" in source or b'view("' in source for source in self._sources.values())

    @cached_property
    def _builds(self) -> dict[str, bytes]:
        tree, paths = self._code.tree, (join(self._code.folder, name) for name in _BUILDS)
        with suppress(Unreadable):
            return {path: tree.read(path) for path in paths if tree.is_file(path)}
        return {}

    def _files_with(self, word: bytes) -> list[str]:
        """Only those that have the start of a dotted name, which many routes share, are searched for all of it."""
        if word not in self._having:
            start = word.rpartition(b".")[0]
            paths = self._files_with(start) if start and word.count(b".") < _MAX_DOTS else self._sources
            self._having[word] = [path for path in paths if word in self._sources[path]]
        return self._having[word]

    def _mentions(self, spellings: list[tuple[bytes, bytes]], skipped: set[str]) -> Iterator[Span]:
        for word, pattern in spellings:
            for path in self._files_with(word):
                if path not in skipped:
                    source = self._sources[path]
                    for found in re.finditer(pattern, source):
                        line = source[source.rfind(b"\n", 0, found.start()) + 1 : found.start()].lstrip()
                        if not line.startswith((b"//", b"#", b"*", b"/*", b"{{--", b"<!--")):
                            yield Span(path, *found.span(1))

    @cached_property
    def _sources(self) -> dict[str, bytes]:
        tree, sources = self._code.tree, dict(self._code.sources()) | self._builds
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


def _view_naming(name: str) -> tuple[bytes, bytes]:
    """Its whole name, or a start or an end of it that code joins to the rest."""
    *folders, last = (re.escape(each.encode(errors="replace")) for each in name.split("/"))
    whole = rb"""['":]%s['"]""" % b"[./]".join((*folders, last))
    joined = rb"""[./](?:['"]\s*\.|\{?\$)"""
    above = (rb"""view\(\s*['"]%s%s""" % (b"[./]".join(folders[:n]), joined) for n in range(1, len(folders)))
    start = [rb"""['":]%s%s""" % (b"[./]".join(folders), joined)] if folders else []
    end = rb"""(?:[}]|\.\s?['"]|\$\w{1,40})[./]%s['"]""" % last
    return b"", b"|".join((whole, *start, *above, end))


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
