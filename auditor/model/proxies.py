"""Whom the app takes for a proxy."""

from enum import Enum, IntFlag

from msgspec import Struct

from auditor.source.span import Span


class Header(IntFlag):
    """Symfony's Request::HEADER_* bits."""

    FORWARDED = 1
    FOR = 2
    HOST = 4
    PROTO = 8
    PORT = 16
    PREFIX = 32


class Proxy(Struct, frozen=True):
    """One entry of the list that Symfony receives. `REMOTE_ADDR` is whoever calls; None is an entry that is null."""

    text: str | None
    written: str  # `*` where Laravel expanded a wildcard, else the same text
    origin: tuple[Span, ...] = ()  # from the env or Compose line, if any, to the last PHP that shaped it


class Trust(Struct, frozen=True):
    """The proxy setting in force when the router runs."""

    proxies: tuple[Proxy, ...]
    at: Span  # the PHP to edit; with nothing set, the place where the setting belongs
    headers: Header  # what is believed
    headers_asked: Header | None = None  # the app's own mask, which some releases ignore
    headers_at: Span | None = None
    unknown: bool = False  # some entries could not be read, which is reported as a blind spot
    condition: str | None = None  # holds only on a branch that we could not decide, for this reason
    by_host_suffix: bool = False  # nothing is set, so the release's Forge and Vapor fallback, if it has one, applies


class Idle(Enum):
    LEFTOVER_CLASS = "nothing registers this class"
    NO_MIDDLEWARE = "TrustProxies is not in the global middleware"
    UNREAD_CONFIG = "this release of Laravel does not read config/trustedproxy.php"
    OVERRIDDEN = "another setting wins"
    WIPED = "TrustProxies runs later and resets it"
    ENV_TOO_EARLY = "env() runs here before .env is loaded"
    FATAL_TOO_EARLY = "this runs before the config is loaded, and crashes"
    UNREAD_VARIABLE = "nothing in the app reads this variable"
    NOT_A_LIST = "this is neither a string nor a list"


class IdleSetting(Struct, frozen=True):
    """A proxy setting that is written and does not take effect."""

    cause: Idle
    at: Span
    written: str  # the value, or the variable's name
    by: Span | None = None  # the setting that wins, or the env line that goes unread


class Proxies(Struct, frozen=True):
    trusts: tuple[Trust, ...]  # one, or one for each branch that we could not decide
    idle: tuple[IdleSetting, ...] = ()
    trusts_hosts: bool = False  # TrustHosts is active
    private_keywords: bool = False  # this Symfony expands PRIVATE_SUBNETS and private_ranges
