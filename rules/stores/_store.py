"""What the rules about the cache store have in common."""

from posixpath import basename

from msgspec import Struct

from auditor.analysis.counters import Counters, measure
from auditor.analysis.rates import Rate
from auditor.analysis.site import Site
from auditor.analysis.witnesses import simplest
from auditor.findings.finding import Label
from auditor.model.application import Store
from auditor.model.effects import Backend, HandLimiter
from auditor.model.release import Feature
from auditor.model.routes import Route

STORE_SETTINGS = ("cache.limiter", "cache.default")
SHARED_STORES = "one redis, memcached or database server"


class StoreUsers(Struct, frozen=True):
    """The routes whose limits count in the cache store, and the strictest of them as an example."""

    count: int
    example: Route
    signed_in: bool
    rate: Rate | None  # what the example allows with a working store


def store_users(counters: Counters) -> StoreUsers | None:
    visits = [
        (route, signed_in, throttles)
        for route, signed_in, throttles in counters.visits()
        if route.used
        and any(not applied.throttle.redis and (any(applied.outcomes) or not applied.known) for applied in throttles)
    ]
    by_hand = [route for route in counters.app.routes if any(map(_counts_in_store, route.hand_limiters))]
    count = len({id(route) for route in (*(route for route, _, _ in visits), *by_hand)})
    if not visits:
        return StoreUsers(count, simplest(by_hand), False, None) if by_hand else None

    def strictness(route: Route, signed_in: bool) -> float:
        throttles = counters.throttles(route, signed_in)
        if any(not applied.known or applied.misreading or applied.throttle.redis for applied in throttles):
            return float("inf")
        return min(
            (each.rate.attempts or 0 for applied in throttles for each in applied.allowances), default=float("inf")
        )

    ranked = [(strictness(route, signed_in), route, signed_in) for route, signed_in, _ in visits]
    lowest = min(rank for rank, _, _ in ranked)
    example = simplest(route for rank, route, _ in ranked if rank == lowest)
    signed_in = next(signed_in for rank, route, signed_in in ranked if rank == lowest and route is example)
    rate = measure(counters.app, counters.throttles(example, signed_in), signed_in)[1]
    return StoreUsers(count, example, signed_in, rate)


def _counts_in_store(limiter: HandLimiter) -> bool:
    return any(tally.backend is Backend.RATE_LIMITER for tally in limiter.tallies)


def store_labels(store: Store, message: str) -> tuple[Label, ...]:
    """First the line that chooses the store, then the config entries that pass the choice on."""
    first, *rest = dict.fromkeys(store.origin or (store.at,))
    return Label(first, message), *(Label(at, "the counters' store is set here") for at in rest)


def open_variable(site: Site) -> str | None:
    """The variable by which the deployment may choose another store, out of sight. The rule reads STORE_SETTINGS."""
    limiter, default = (site.app.settings[key] for key in STORE_SETTINGS)
    names = (limiter if limiter.value else default).variables
    return site.environment.left_open(names) if site.environment.given_to_process.isdisjoint(names) else None


def store_advice(site: Site, stores: str) -> str:
    tags = site.references.cache_tags_at()
    advice = f"Use {'redis or memcached' if tags else stores} as the default cache store"
    if site.app.release.has(Feature.LIMITER_STORE):
        advice += f", or name {stores if tags else 'one'} for the counters alone with 'limiter' in config/cache.php"
    why = f" {basename(tags.file)} uses cache tags, which the database, file and dynamodb stores lack." if tags else ""
    return f"{advice}.{why}"
