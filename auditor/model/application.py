"""Everything that one boot found out."""

from enum import Enum

from msgspec import Struct

from auditor.model.access import Checks
from auditor.model.effects import AddressOverwrite, Tenancy
from auditor.model.limiters import CaseBlindness, Limiter, MissedName, Refusal
from auditor.model.proxies import Proxies
from auditor.model.release import Release
from auditor.model.routes import DroppedThrottle, IdleRemoval, Route, Throttle
from auditor.model.settings import Setting
from auditor.model.wiring import Wiring
from auditor.source.span import Span


class Layout(Enum):
    KERNEL = "kernel"  # app/Http/Kernel.php and providers
    BUILDER = "builder"  # Application::configure
    LUMEN = "lumen"


class BlindSpot(Struct, frozen=True):
    """Something unread that could hide a route, a throttle or a proxy setting."""

    at: Span
    reason: str
    fatal: bool = False  # start-up code is broken, so the audit is incomplete and exits 2


class Store(Struct, frozen=True):
    """The cache store that holds the counters."""

    driver: str | None  # None when it is not known
    at: Span  # the config entry that chooses it, else the app's bootstrap file
    origin: tuple[Span, ...] = ()  # from the env or Compose line, if any, to the config entry
    sqlite: bool = False  # a database store in a local file


class Application(Struct, frozen=True):
    root: str  # tree path of the app's folder
    release: Release
    layout: Layout
    settings: dict[str, Setting]  # those that the rules declare, by key
    routes: tuple[Route, ...]
    limiters: dict[str, Limiter]
    proxies: Proxies
    store: Store
    global_throttles: tuple[Throttle, ...] = ()
    throttle_class: str | None = None  # what the alias `throttle` builds; None if the app has no such alias
    all_limiters_known: bool = True  # False when code that we could not read may define more
    dropped: tuple[DroppedThrottle, ...] = ()
    idle_removals: tuple[IdleRemoval, ...] = ()
    address_overwrites: tuple[AddressOverwrite, ...] = ()
    blind_spots: tuple[BlindSpot, ...] = ()
    session_store: Store | None = None  # worked out only if the setting session.driver is asked for
    session_started_at: Span | None = None  # the first list of middleware that has StartSession
    throttled_pages: tuple[Refusal, ...] = ()  # what the exception handler answers in place of a throttle's 429
    checks: Checks = Checks()
    tenancy: Tenancy | None = None  # looked for only when a limiter counts by user
    missed_names: tuple[MissedName, ...] = ()
    case_blind: tuple[CaseBlindness, ...] = ()
    wiring: Wiring = Wiring()  # worked out only for the rules
    limited_alike: tuple[tuple[Route, ...], ...] = ()  # the limited routes, grouped by the middleware that they run
