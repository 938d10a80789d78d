"""Whom the app takes for a proxy, and which hosts and scheme it believes."""

from enum import Enum, IntFlag, auto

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


class MissedKey(Struct, frozen=True):
    """A config key for the proxies that code reads, and that nothing defines."""

    key: str
    at: Span
    meant: str | None  # a key much like it that is defined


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
    missed: MissedKey | None = None  # read by the code that gives the list, before it does


class Idle(Enum):
    LEFTOVER_CLASS = auto()  # a TrustProxies class that is not registered
    NO_MIDDLEWARE = auto()
    UNREAD_CONFIG = auto()  # config/trustedproxy.php, on a release that ignores it
    OVERRIDDEN = auto()
    WIPED = auto()  # set before TrustProxies runs
    ENV_TOO_EARLY = auto()  # env() before .env is loaded
    FATAL_TOO_EARLY = auto()  # config() before the config is loaded
    UNREAD_VARIABLE = auto()
    NOT_A_LIST = auto()
    TOO_LATE = auto()  # global middleware counts by address before TrustProxies runs
    REMOVED_CONSTANT = auto()  # of a release before this one
    REMOVED_PARENT = auto()  # the class extends that of a package which is not installed


class IdleSetting(Struct, frozen=True):
    """A proxy setting that is written and does not take effect."""

    cause: Idle
    at: Span
    written: str  # the value, or the variable's name
    by: Span | None = None  # the setting that wins, or the env line that goes unread


class HostPattern(Struct, frozen=True):
    text: str  # a regular expression without delimiters
    origin: tuple[Span, ...] = ()


class CacheGate(Struct, frozen=True):
    """The check of hosts is skipped while a cache entry is missing, and the check itself writes that entry."""

    key: str
    at: Span  # the read


class HostList(Struct, frozen=True):
    """The trusted hosts."""

    patterns: tuple[HostPattern, ...]  # those that we could read, in order
    at: Span  # the call or the method that lists them
    sure: bool = True  # there are no others, and every request is checked against them
    enforced: bool = True  # False where the environment turns the check off
    conditional: bool = False  # the app's own code may let a request skip the check
    gate: CacheGate | None = None


class Urls(Struct, frozen=True):
    """What the app does about the host and the scheme of its requests and links."""

    hosts: HostList | None = None
    forced_https: Span | None = None  # where links are surely given that scheme
    forced_root: Span | None = None  # where links may be given a fixed host
    sets_scheme: bool = False  # its code or its .htaccess may tell a request that it came over https


class Proxies(Struct, frozen=True):
    trusts: tuple[Trust, ...]  # one, or one for each branch that we could not decide
    idle: tuple[IdleSetting, ...] = ()
    trusts_hosts: bool = False  # TrustHosts is active
    private_keywords: bool = False  # this Symfony expands PRIVATE_SUBNETS and private_ranges
    urls: Urls = Urls()
    variables: tuple[str, ...] = ()  # those that the app has asked for by a name such as TRUSTED_PROXIES
