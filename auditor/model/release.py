"""Which Laravel an app runs on, and the one table of what differs between releases."""

from enum import Enum

from msgspec import Struct

from auditor.source.span import Span

Version = tuple[int, int, int]
NEWEST: Version = (999, 0, 0)


class Feature(Enum):
    """A behaviour that only some releases have: its description, then the versions that switch it on, off, on..."""

    SHARED_COUNTER = "plain throttles share one counter", (5, 5, 0)
    GUEST_AND_USER_LIMITS = "a limit can be written guest|user", (5, 5, 0)
    USER_ATTRIBUTE_LIMIT = "a limit can name an attribute of the user", (5, 6, 0)
    THROTTLE_PREFIX = "a third parameter prefixes the key", (6, 0, 0)
    NAMED_LIMITERS = "RateLimiter::for exists", (8, 0, 0)
    MISSING_LIMITER_THROWS = "an undefined limiter gives a 500", (11, 3, 0)
    PER_MINUTE_TAKES_WINDOW = "Limit::perMinute reads its second argument", (11, 4, 0)
    EQUAL_KEYS_COLLIDE = "limits with one key share a counter", (8, 0, 0), (11, 29, 0)
    EQUAL_KEYS_POOL_CLIENTS = "limits with one key lose it, so all clients share them", (11, 29, 0), (11, 35, 0)
    CHECKS_LIMITS_BEFORE_CHARGING = "a list of limits is charged only if all allow the request", (13, 0, 0)
    REDIS_COUNTS_REFUSED = "the Redis throttle counts refused requests", (5, 5, 0), (12, 54, 0)
    REFUSAL_STARTS_LOCKOUT = "the first refusal starts a new window", (0, 0, 0), (5, 5, 0)
    REMAINING_STOPS_AT_ZERO = "X-RateLimit-Remaining is never negative", (12, 40, 0)
    WINDOW_READ_BEFORE_CHECK = "a bad window crashes even when the counter is used up", (11, 0, 0)
    LIMIT_IN_SECONDS = "a Limit keeps its window in seconds, and Limit::perSecond exists", (11, 0, 0)
    CACHE_IN_SECONDS = "the cache and the rate limiter take lifetimes in seconds", (5, 8, 0)
    LOGIN_TRAIT_THROTTLES = "AuthenticatesUsers brings ThrottlesLogins with it", (5, 3, 0)
    LIMITER_STORE = "cache.limiter chooses the store", (8, 56, 0)

    MIDDLEWARE_PRIORITY = "middleware is sorted by a priority list", (5, 3, 0)
    PRIORITY_BY_INTERFACE = "an interface can stand in the priority list", (7, 0, 0)
    THROTTLE_PRIORITY = "throttles are in the priority list, after authentication", (7, 0, 0)
    REDIS_THROTTLE_PRIORITY = "the Redis throttle is in the priority list", (8, 68, 0)
    COOKIE_PRIORITY = "EncryptCookies leads the priority list", (8, 0, 0)
    SESSION_CONTRACT_PRIORITY = "AuthenticatesSessions is in the priority list", (9, 4, 0)
    QUEUED_COOKIE_PRIORITY = "AddQueuedCookiesToResponse is in the priority list", (10, 0, 0)
    EXCLUDES_SUBCLASSES = "withoutMiddleware removes subclasses too", (8, 16, 0)
    ROUTES_AFTER_BOOT = "the route provider loads routes after its boot(), not in it", (8, 0, 0)
    ROUTES_KEYED_BY_ALL_METHODS = "the route list keeps routes apart whose methods differ but end alike", (11, 20, 0)
    DOMAIN_ROUTES_FIRST = "routes with a domain are tried before the others", (13, 0, 0)
    UTF8_PATHS = "a path that is not UTF-8 matches no route", (5, 6, 0)
    LEADING_SLASHES_COUNT = "a second slash at the start of a path is not dropped", (7, 5, 0)
    COMPILED_ROUTES = "route:cache builds a matcher of its own from the route list", (7, 0, 0)
    FIRST_OF_A_NAME = "of several routes with one name, route() takes the first", (12, 29, 0)
    UNIQUE_ROUTE_NAMES = "route:cache refuses two routes of one name", (7, 0, 5)
    PREFIX_IS_NO_NAME = "route:cache lets routes share a name that ends in a dot", (7, 1, 1)
    OPTIMIZE_CACHES = "optimize runs config:cache and route:cache", (5, 7, 0)
    ROUTE_REGISTRAR = "Route::middleware starts a group, and no longer names an alias", (5, 4, 0)
    ROUTE_FUNCTIONS = "functions such as get() and post() declare routes", (0, 0, 0), (5, 2, 0)
    ABSOLUTE_GROUP_NAMESPACE = "a group's namespace that starts with a backslash ignores the outer one", (5, 7, 0)
    ROUTE_FILE_REGISTRAR = "$this in a route file is no longer the router", (5, 8, 0)
    LUMEN_ROUTER = "Lumen has a router apart from its application", (5, 5, 0)
    NESTED_LUMEN_GROUPS = "a group in Lumen inherits from the group around it", (5, 3, 2)
    SINGULAR_RESOURCES = "resource parameters are singular", (5, 3, 0)
    IMPLICIT_CONTROLLERS = "Route::controller declares a route for each method", (0, 0, 0), (5, 3, 0)
    AUTH_CONTROLLERS = "Auth::routes uses LoginController, not AuthController", (5, 3, 0)
    PASSWORD_UPDATE_NAME = "Auth::routes names the route that resets a password", (5, 7, 0)
    PASSWORD_CONFIRMATION = "Auth::routes confirms passwords and verifies by id and hash", (6, 0, 0)
    AUTH_ROUTES_IN_UI = "Auth::routes comes from laravel/ui", (7, 0, 0)
    PACKAGE_DISCOVERY = "packages register their own providers", (5, 5, 0)
    CONTROLLER_ATTRIBUTES = "attributes put middleware on controllers", (13, 0, 0)
    INHERITED_ATTRIBUTES = "a controller has the middleware attributes of its parents", (13, 5, 0)
    ATTRIBUTES_BESIDE_METHODS = "attributes count beside getMiddleware() and HasMiddleware", (13, 8, 0)
    EXCLUDING_ATTRIBUTE = "the attribute WithoutMiddleware exists", (13, 20, 0)
    LATE_CONTROLLERS = "a controller is built early only if the route's class has getMiddleware()", (9, 36, 0)
    HEALTH_IN_WEB_GROUP = "the health route is in the web group", (11, 0, 0), (11, 16, 0)
    SERVES_FILES = "a local disk with `serve` gets a route", (11, 23, 0)
    RECEIVES_FILES = "a served disk gets a route for uploads too", (12, 52, 0)
    BROADCAST_AUTH_BY_GET = "the route that authorises channels answers GET too", (5, 6, 18)
    BROADCAST_AUTH_WITHOUT_CSRF = "the route that authorises channels needs no CSRF token", (8, 16, 0)
    REQUEST_FORGERY_CLASS = "the web group has PreventRequestForgery", (13, 0, 0)
    CSRF_EXCEPT_METHOD = "the CSRF middleware calls inExceptArray(), not shouldPassThrough()", (5, 4, 0)
    CSRF_EXEMPTS_URLS = "a CSRF exemption is matched against the whole URL too", (5, 5, 29)
    LOGIN_FALLBACK = "the handler sends a guest to route('login') if nothing says where", (5, 5, 0), (13, 4, 0)
    JSON_SKIPS_REDIRECT = "auth does not call redirectTo() for a request that asks for JSON", (11, 0, 0)
    PRIORITY_BY_PARENT = "a subclass takes its parent's priority", (8, 72, 0), (8, 73, 1), (10, 10, 0)
    DOTENV_3 = "phpdotenv 3 or later reads .env", (5, 8, 0)
    DOTENV_4 = "phpdotenv 4 or later reads .env", (7, 0, 0)
    SLIM_SKELETON = "the framework has default config, aliases and groups", (11, 0, 0)
    DEFAULT_CONFIG_LOADS_FIRST = "the app's config files can read the framework's", (11, 45, 2), (12, 0, 0), (12, 21, 0)
    ENV_READS_ARRAYS = "env() looks in $_ENV and $_SERVER, and not only at getenv()", (5, 8, 0)
    ENV_READS_PROCESS_LAST = "env() asks getenv() after both arrays", (6, 0, 0)
    ENV_READS_SERVER_FIRST = "env() prefers $_SERVER to $_ENV", (8, 0, 0)
    PUBLIC_PATH_METHOD = "public_path() asks the application, and not its path.public binding", (10, 0, 0)
    HEIR_COUNTS_AS_PROVIDER = "a provider is not registered after a subclass of it", (0, 0, 0), (11, 9, 0)
    DEFER_PROPERTY = "$defer makes a provider deferred", (0, 0, 0), (6, 0, 0)
    BINDING_ATTRIBUTES = "a class can say in attributes what it is bound to", (12, 0, 0)
    DEFAULT_BEATS_INJECTION = "an optional dependency that is not bound keeps its default", (12, 0, 0)
    EXTENSIBLE_HTTP_CLIENT = "a subclass of the HTTP client's factory sees every request", (8, 13, 0)
    GLOBAL_HTTP_MIDDLEWARE = "Http::globalMiddleware exists", (10, 14, 0)

    AUTOMATIC_SECURE_COOKIE = "a null session.secure follows the request's scheme", (11, 21, 0)
    WORKER_TRIES_ONCE = "a worker without --tries allows one try, and not any number", (6, 0, 0)
    JOB_MIDDLEWARE = "jobs and notifications have middleware", (6, 0, 0)
    MAILABLE_MIDDLEWARE = "a queued mailable has middleware", (8, 45, 0)
    LISTENER_MIDDLEWARE = "a queued listener has middleware", (8, 52, 0)
    TIMEOUT_AT = "timeoutAt is another name for a job's retryUntil", (5, 5, 0), (8, 0, 0)
    MAILABLE_DEADLINE = "a mailable's retryUntil is read", (9, 4, 0)
    JOB_TRIES_METHOD = "a job's tries() is called", (10, 39, 0)
    LISTENER_TRIES_METHOD = "a listener's tries() is called", (12, 29, 0)
    QUEUE_ATTRIBUTES = "attributes such as Tries exist, and a job's tries() wins over its property", (13, 0, 0)
    SET_PROPERTY_BEATS_ATTRIBUTE = "a property that a job sets wins over its attribute", (13, 4, 0)
    HEIRS_PROPERTY_BEATS_ATTRIBUTE = "a job's property wins over its parent's attribute", (13, 14, 0)
    QUEUE_ATTRIBUTES_ON_TRAITS = "a job has the attributes of its traits", (13, 16, 0)

    TRUSTED_PROXY_CONFIG = "config/trustedproxy.php is read", (8, 83, 3), (9, 0, 0), (9, 3, 1)
    FORWARDED_ALL_CONSTANT = "Request::HEADER_X_FORWARDED_ALL exists", (0, 0, 0), (9, 0, 0)
    HEADERS_METHOD = "TrustProxies calls headers()", (11, 0, 0)
    COMBINED_HEADER_MASK = "a combined header mask is honoured", (10, 17, 0)
    FALLBACK_TRUSTS_PREFIX = "a mask that is not honoured falls back to one with X-Forwarded-Prefix", (9, 0, 0)
    DEFAULT_TRUSTS_PREFIX = "the default mask has X-Forwarded-Prefix", (9, 0, 0), (11, 0, 0), (11, 22, 0)
    RESOLVES_CALLER = "TrustProxies puts the caller's address for REMOTE_ADDR itself", (11, 26, 0)
    WILDCARD_TRUSTS_EVERY_HOP = "* trusts every address, not only the caller", (13, 20, 0)
    HOST_SUFFIX_TRUST = (
        "a Forge or Vapor host name switches on *",
        *((9, 52, 21), (10, 0, 0), (10, 49, 1), (11, 0, 0), (11, 45, 2), (12, 0, 0), (12, 22, 0)),
    )
    CLOUD_VARIABLE_TRUST = (
        "LARAVEL_CLOUD=1 switches on *",
        *((8, 83, 29), (9, 0, 0), (9, 52, 18), (10, 0, 0), (10, 48, 24), (11, 0, 0), (11, 33, 1)),
    )


class Release(Struct, frozen=True):
    """The locked version, or the inclusive range that composer.json allows. `text` is what users are shown."""

    lowest: Version
    highest: Version
    text: str
    at: Span | None = None  # the locked version, else the requirement

    def has(self, feature: Feature) -> bool | None:
        """None when the range spans a change, so that both outcomes are possible."""
        switches = feature.value[1:]
        if any(self.lowest < switch <= self.highest for switch in switches):
            return None
        return self.newest_has(feature)

    def newest_has(self, feature: Feature) -> bool:
        """What holds on the release that `composer install` would pick."""
        return sum(switch <= self.highest for switch in feature.value[1:]) % 2 == 1
