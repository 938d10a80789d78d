"""What the app does about the host and the scheme of its requests and links."""

from __future__ import annotations

from msgspec import Struct

from auditor.laravel.runtime.context import Context
from auditor.model.proxies import CacheGate
from auditor.php.evaluation.call import Call
from auditor.php.values import Value
from auditor.php.values.convert import truth
from auditor.source.span import Span

URL_SETTERS = ("forcehttps", "forcerooturl", "forcescheme", "useorigin")
_SCHEME_SOURCES = ("HTTPS", "HTTP_X_FORWARDED_PROTO", "X_FORWARDED_PROTO")  # server variables and headers


class HostsSet(Struct, frozen=True):
    """One call of setTrustedHosts()."""

    patterns: Value
    at: Span
    conditional: bool
    enforced: bool


class UrlLog:
    def __init__(self, laravel: Context) -> None:
        self._paths = laravel.vm.paths
        self.hosts: HostsSet | None = None  # the latest
        self.gate: CacheGate | None = None
        self.hosts_listed_at: Span | None = None  # the call of trustHosts() that gives a list
        self.forced_https: Span | None = None
        self.forced_root: Span | None = None
        self.sets_scheme = False  # code may tell the request that it came over https

    def trust_hosts(self, patterns: Value, at: Span, *, enforced: bool | None = True) -> None:
        self.hosts = HostsSet(patterns, at, bool(self._paths.guards), enforced is not False)

    def note_write(self, name: Value) -> None:
        """Code sets a server variable or a header of the request."""
        self.sets_scheme |= isinstance(name, str) and name.upper().replace("-", "_") in _SCHEME_SOURCES

    def force(self, call: Call) -> None:
        """One of the URL_SETTERS, on something that can only be the URL generator."""
        name, arguments = call.name.lower(), call.all_arguments()
        value = arguments[0] if arguments else True
        if name in ("forcerooturl", "useorigin"):
            self.forced_root = None if truth(value) is False else call.at
        elif not self._paths.guards and (value == "https" if name == "forcescheme" else truth(value)):
            self.forced_https = call.at
