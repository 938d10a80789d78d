"""What the readers of web-server config give."""

from msgspec import Struct

from auditor.model.way_in import Hop, RealAddress
from auditor.source.span import Span

EVERYONE = ("0.0.0.0/0", "::/0")
LOCAL_HOSTS = ("localhost", "127.0.0.1", "::1", "0.0.0.0", "unix")
MAX_DEPTH = 30
MAX_DIRECTIVES = 10_000  # with includes expanded
MAX_FORWARDS = 200


class Directive(Struct, frozen=True):
    name: str
    arguments: tuple[str, ...]
    at: Span
    block: "list[Directive] | None" = None


class Forward(Struct, frozen=True):
    """A web server hands requests for `path` to an upstream."""

    hop: Hop
    host: str
    port: str
    path: str = "/"


class WebConfig(Struct, frozen=True):
    forwards: tuple[Forward, ...] = ()
    real_addresses: tuple[RealAddress, ...] = ()

    def __add__(self, other: "WebConfig") -> "WebConfig":
        return WebConfig(self.forwards + other.forwards, self.real_addresses + other.real_addresses)


def split_upstream(upstream: str) -> tuple[str, str]:
    """The host and port of a URL, of `host:port` or of a socket."""
    rest = upstream.partition("://")[2] or upstream
    if rest.startswith(("unix:", "unix/")):
        return "unix", ""
    authority = rest.partition("/")[0].lower()
    host, colon, port = authority.rpartition(":")
    if not colon or authority.endswith("]"):
        host, port = authority, ""
    return host.strip("[]") or "localhost", port.partition("$")[0]


def header_name(written: str) -> str:
    """`cf_connecting_ip` as people write it: CF-Connecting-IP."""
    parts = written.replace("_", "-").split("-")
    return "-".join(part.upper() if part.lower() in ("ip", "cf") else part.capitalize() for part in parts)


def named(directives: list[Directive], name: str) -> list[Directive]:
    return [directive for directive in directives if directive.name == name]


def real_address(header: str, sources: list[Directive], recursive: bool) -> RealAddress:
    """It is placed at the directive that lists the widest range."""

    def prefix(source: str) -> int:
        length = source.partition("/")[2]
        return int(length) if length.isdecimal() and len(length) < 4 else 128

    widest = min(sources, key=lambda directive: min(map(prefix, directive.arguments), default=128))
    listed = tuple(source for directive in sources for source in directive.arguments)
    return RealAddress(header, listed, widest.at, recursive)
