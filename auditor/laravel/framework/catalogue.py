"""Which module models which of the framework's functions and classes. Each is imported when the app first names it."""

from auditor.php.library.catalogue import Catalogue

ROUTE_FUNCTIONS = ("delete", "get", "patch", "post", "put", "resource")

# Each function takes the context before the call.
CATALOGUE = Catalogue(
    "auditor.laravel.framework",
    functions={
        "auth.guards": "auth bcrypt password_hash password_verify",
        "cache.repository": "cache",
        "foundation.environment": "env getenv putenv",
        "foundation.events.bus": "dispatch dispatch_now dispatch_sync",
        "foundation.events.dispatcher": "event",
        "foundation.helpers": f"""
            __ app app_path base_path bootstrap_path config config_path database_path lang_path public_path
            resolve resource_path storage_path trans {" ".join(ROUTE_FUNCTIONS)}
        """,
        "http.bags": "csrf_token session session_id",
        "http.request": "request",
        "http.responses": "abort abort_if abort_unless dd response",
    },
    classes={
        "auth.authenticate": r"Illuminate\Auth\AuthenticationException Illuminate\Auth\Middleware\Authenticate",
        "auth.gate": r"Illuminate\Auth\Access\Gate Illuminate\Contracts\Auth\Access\Gate",
        "auth.guards": r"""
            Illuminate\Auth\AuthManager Illuminate\Contracts\Auth\Factory Illuminate\Contracts\Auth\Guard
            Illuminate\Contracts\Auth\StatefulGuard Illuminate\Contracts\Hashing\Hasher Illuminate\Hashing\HashManager
        """,
        "cache.limit": r"""
            Illuminate\Cache\RateLimiting\GlobalLimit Illuminate\Cache\RateLimiting\Limit
            Illuminate\Cache\RateLimiting\Unlimited
        """,
        "cache.rate_limiter": r"Illuminate\Cache\RateLimiter",
        "cache.redis": r"""
            Illuminate\Contracts\Redis\Connection Illuminate\Contracts\Redis\Factory
            Illuminate\Redis\Connections\Connection Illuminate\Redis\Limiters\DurationLimiter
            Illuminate\Redis\RedisManager
        """,
        "cache.repository": r"""
            Illuminate\Cache\CacheManager Illuminate\Cache\Repository Illuminate\Contracts\Cache\Factory
            Illuminate\Contracts\Cache\Repository
        """,
        "config.installed_versions": r"Composer\InstalledVersions",
        "config.repository": r"Illuminate\Config\Repository",
        "foundation.application": r"Illuminate\Foundation\Application",
        "foundation.bootstrap": r"""
            Illuminate\Foundation\Bootstrap\BootProviders Illuminate\Foundation\Bootstrap\LoadConfiguration
            Illuminate\Foundation\Bootstrap\RegisterProviders
        """,
        "foundation.broadcaster": r"Illuminate\Broadcasting\BroadcastManager",
        "foundation.builder": r"Illuminate\Foundation\Configuration\ApplicationBuilder",
        "foundation.container": r"Illuminate\Container\Container",
        "foundation.dotenv": r"Dotenv\Dotenv",
        "foundation.environment": r"Illuminate\Foundation\Bootstrap\LoadEnvironmentVariables Illuminate\Support\Env",
        "foundation.events.bus": r"""
            Illuminate\Bus\Dispatcher Illuminate\Foundation\Bus\Dispatchable Illuminate\Foundation\Events\Dispatchable
            Illuminate\Foundation\Queue\Queueable
        """,
        "foundation.events.dispatcher": r"Illuminate\Events\Dispatcher",
        "foundation.events.provider": r"Illuminate\Foundation\Support\Providers\EventServiceProvider",
        "foundation.facades": r"Illuminate\Foundation\AliasLoader",
        "foundation.kernel": r"Illuminate\Foundation\Http\Kernel",
        "foundation.login_traits": r"""
            Illuminate\Foundation\Auth\AuthenticatesAndRegistersUsers Illuminate\Foundation\Auth\AuthenticatesUsers
            Illuminate\Foundation\Auth\ThrottlesLogins
        """,
        "foundation.provider_classes": r"""
            Illuminate\Foundation\Support\Providers\RouteServiceProvider Illuminate\Support\AggregateServiceProvider
        """,
        "foundation.providers": r"Illuminate\Foundation\ProviderRepository",
        "foundation.service_provider": r"Illuminate\Support\ServiceProvider",
        "http.bags": r"Illuminate\Contracts\Session\Session Illuminate\Session\Store",
        "http.forgery": r"""
            Illuminate\Foundation\Http\Middleware\PreventRequestForgery
            Illuminate\Foundation\Http\Middleware\ValidateCsrfToken
            Illuminate\Foundation\Http\Middleware\VerifyCsrfToken
        """,
        "http.request": r"""
            Illuminate\Foundation\Http\FormRequest Illuminate\Http\Request Symfony\Component\HttpFoundation\Request
        """,
        "http.responses": r"""
            Illuminate\Contracts\Routing\ResponseFactory Illuminate\Http\Exceptions\HttpResponseException
            Illuminate\Http\Exceptions\ThrottleRequestsException Illuminate\Http\JsonResponse Illuminate\Http\Response
            Illuminate\Routing\ResponseFactory Symfony\Component\HttpFoundation\JsonResponse
            Symfony\Component\HttpFoundation\Response Symfony\Component\HttpKernel\Exception\HttpException
            Symfony\Component\HttpKernel\Exception\TooManyRequestsHttpException
        """,
        "http.trust_hosts": r"Illuminate\Http\Middleware\TrustHosts",
        "http.trust_proxies": r"Illuminate\Http\Middleware\TrustProxies",
        "routing.controller": r"""
            Illuminate\Routing\Attributes\Controllers\Authorize Illuminate\Routing\Attributes\Controllers\Middleware
            Illuminate\Routing\Attributes\Controllers\WithoutMiddleware Illuminate\Routing\Controller
            Illuminate\Routing\Controllers\Middleware
        """,
        "routing.router": r"""
            Illuminate\Routing\PendingResourceRegistration Illuminate\Routing\Route Illuminate\Routing\Router
            Illuminate\Routing\PendingSingletonResourceRegistration Illuminate\Routing\ResourceRegistrar
            Illuminate\Routing\RouteRegistrar
        """,
        "routing.throttle": r"""
            Illuminate\Routing\Middleware\ThrottleRequests Illuminate\Routing\Middleware\ThrottleRequestsWithRedis
        """,
    },
)
