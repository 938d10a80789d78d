"""Where nginx sends requests, and what it does to the client's address on the way."""

from collections.abc import Iterator, Mapping
from posixpath import basename, dirname

from auditor.deploy.text import Files, Malformed
from auditor.deploy.webservers import nginx_syntax
from auditor.deploy.webservers.config import (
    EVERYONE,
    MAX_DEPTH,
    MAX_DIRECTIVES,
    MAX_FORWARDS,
    Directive,
    Forward,
    WebConfig,
    header_name,
    named,
    real_address,
    split_upstream,
)
from auditor.model.environment import Variable
from auditor.model.way_in import Handling, Hop, RealAddress
from auditor.source.tree import join

# Debian's proxy_params, as far as forwarded headers go.
_PROXY_PARAMS = (("Host", "$http_host"), ("X-Forwarded-For", "$proxy_add_x_forwarded_for"))
_HARMLESS_INCLUDES = ("fastcgi", "mime", "ssl", "tls", "letsencrypt", "gzip", "security", "modules")
_INHERITED = ("proxy_set_header", "fastcgi_param", "set_real_ip_from", "real_ip_header", "real_ip_recursive", "include")

Scope = dict[str, list[Directive]]


def read(files: Files, paths: list[str], variables: Mapping[str, Variable]) -> WebConfig:
    """The files of one server, taken as one `http` block, which is how `conf.d/*.conf` are included."""
    reader = _Reader(files, paths, variables)
    documents = {path: reader.expanded(path) for path in paths}
    http = [
        inner
        for path, directives in documents.items()
        if path not in reader.included
        for directive in directives
        for inner in (directive.block or [] if directive.name == "http" else [directive])
    ]
    upstreams = {
        upstream.arguments[0]: [
            server.arguments[0]
            for server in named(upstream.block or [], "server")
            if server.arguments and {"backup", "down"}.isdisjoint(server.arguments[1:])
        ]
        for upstream in named(http, "upstream")
        if upstream.arguments
    }
    forwards: list[Forward] = []
    settings: list[RealAddress | None] = []
    for block, scope, path in _blocks(http, {}, "/"):
        if any("real_ip_" in directive.name for directive in block):
            settings.append(_real_address(scope))
        passes = named(block, "proxy_pass") + named(block, "fastcgi_pass")
        if len(settings) + len(passes) > MAX_FORWARDS:
            files.give_up(paths[0], Malformed(f"this nginx config has more than {MAX_FORWARDS} upstreams"))
            return WebConfig()
        for directive in passes:
            hop = _hop(directive, scope)
            settings.append(hop.real_address)
            host, port = split_upstream(_upstream(directive, scope))
            for server in upstreams.get(host, ())[:20] or [""]:
                forwards.append(Forward(hop, *(split_upstream(server) if server else (host, port)), path))
    return WebConfig(tuple(forwards), tuple(dict.fromkeys(filter(None, settings))))


class _Reader:
    def __init__(self, files: Files, paths: list[str], variables: Mapping[str, Variable]) -> None:
        self._files = files
        self._by_name = {basename(path): path for path in paths}
        self._variables = variables
        self._parsed: dict[str, list[Directive]] = {}
        self._budget = MAX_DIRECTIVES
        self.included: set[str] = set()

    def expanded(self, path: str) -> list[Directive]:
        try:
            return self._expand(self._parse(path), 0)
        except Malformed as fault:
            self._files.give_up(path, fault)
            return []

    def _parse(self, path: str) -> list[Directive]:
        if path not in self._parsed:
            self._parsed[path] = []
            try:
                self._parsed[path] = nginx_syntax.parse(self._files.read(path) or b"", path, self._variables)
            except Malformed as fault:
                self._files.give_up(path, fault)
        return self._parsed[path]

    def _expand(self, directives: list[Directive], depth: int) -> list[Directive]:
        self._budget -= len(directives)
        if self._budget < 0 or depth > MAX_DEPTH:
            raise Malformed(f"this nginx config has circular includes, or more than {MAX_DIRECTIVES:,} directives")
        expanded = []
        for directive in directives:
            if directive.block is not None:
                block = self._expand(directive.block, depth + 1)
                expanded.append(Directive(directive.name, directive.arguments, directive.at, block))
            elif directive.name == "include" and directive.arguments:
                expanded += self._include(directive, depth)
            else:
                expanded.append(directive)
        return expanded

    def _include(self, directive: Directive, depth: int) -> list[Directive]:
        """An include that is not in the repository stays, as the mark of something unseen."""
        written = directive.arguments[0]
        name, folder = basename(written), dirname(directive.at.file)
        nearby = (join(folder, name), join(folder, f"{basename(dirname(written))}/{name}"))
        path = self._by_name.get(name) or next(filter(self._files.is_file, nearby), None)
        if path:
            self.included.add(path)
            return self._expand(self._parse(path), depth + 1)
        if name == "proxy_params":
            return [Directive("proxy_set_header", header, directive.at) for header in _PROXY_PARAMS]
        is_harmless = "*" in written or any(word in written for word in _HARMLESS_INCLUDES)
        return [] if is_harmless else [directive]


def _blocks(block: list[Directive], outer: Scope, path: str) -> Iterator[tuple[list[Directive], Scope, str]]:
    """Each block with the directives in force in it. One directive of a kind drops all inherited ones of that kind."""
    scope = outer | {name: own for name in _INHERITED if (own := named(block, name))}
    if assignments := named(block, "set"):
        scope["set"] = outer.get("set", [])[-20:] + assignments[-20:]
    yield block, scope, path
    for directive in block:
        if directive.block is not None and directive.name in ("server", "location", "if"):
            is_location = directive.name == "location" and directive.arguments
            yield from _blocks(directive.block, scope, directive.arguments[-1] if is_location else path)


def _upstream(directive: Directive, scope: Scope) -> str:
    upstream = directive.arguments[0] if directive.arguments else ""
    for assignment in reversed(scope.get("set", [])):
        if len(assignment.arguments) == 2 and assignment.arguments[0].startswith("$"):
            upstream = upstream.replace(*assignment.arguments, 1)
    return upstream


def _hop(directive: Directive, scope: Scope) -> Hop:
    proxies = directive.name == "proxy_pass"
    settings = {
        setting.arguments[0].lower().replace("-", "_").removeprefix("http_"): setting
        for setting in scope.get("proxy_set_header" if proxies else "fastcgi_param", [])
        if len(setting.arguments) > 1 and (proxies or setting.arguments[0].startswith(("HTTP_", "REMOTE_ADDR")))
    }
    rewrite = _real_address(scope)
    for name in ("x_forwarded_for",) if proxies else ("x_forwarded_for", "remote_addr"):
        value = settings[name].arguments[1].lower() if name in settings else ""
        if value.startswith("$http_") and value[6:].isidentifier() and value != f"$http_{name}":
            rewrite = RealAddress(header_name(value[6:]), EVERYONE, settings[name].at)
    unset = Handling.UNKNOWN if "include" in scope else Handling.PASS
    forwarded_for, host, prefix = (
        _handling(name, settings[name].arguments[1].lower()) if name in settings else unset
        for name in ("x_forwarded_for", "x_forwarded_host", "x_forwarded_prefix")
    )
    return Hop("nginx", directive.at, forwarded_for, host, prefix, proxies, real_address=rewrite)


def _handling(header: str, value: str) -> Handling:
    own = f"$http_{header}"
    if not value:
        return Handling.REMOVE
    if value == own:
        return Handling.PASS
    if value == "$proxy_add_x_forwarded_for" or (value.startswith(own) and value.endswith("$remote_addr")):
        return Handling.APPEND
    known = ("$remote_addr", "$realip_remote_addr", "$host", "$http_", "$server_name")
    return Handling.REPLACE if "$" not in value or value.startswith(known) else Handling.UNKNOWN


def _real_address(scope: Scope) -> RealAddress | None:
    sources = [directive for directive in scope.get("set_real_ip_from", []) if directive.arguments]
    if not sources:
        return None
    header, recursive = (
        next((directive.arguments[0] for directive in scope.get(name, []) if directive.arguments), default)
        for name, default in (("real_ip_header", "X-Real-IP"), ("real_ip_recursive", "off"))
    )
    if header == "proxy_protocol":
        return None
    return real_address(header, sources, recursive == "on")
