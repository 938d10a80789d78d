"""Runs limiters, middleware and actions against a symbolic request.

This module is the index that the host consults. Each part is imported when the audited code first names it.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from auditor.php.library.catalogue import Catalogue

if TYPE_CHECKING:
    from auditor.php.evaluation.call import Call
    from auditor.php.evaluation.machine import Machine
    from auditor.php.values import Value
    from auditor.php.values.objects import Object
    from auditor.source.span import Span

SERVICES = {
    "request": "Illuminate\\Http\\Request",
    "auth": "Illuminate\\Auth\\AuthManager",
    "auth.driver": "Illuminate\\Auth\\AuthManager",
    "hash": "Illuminate\\Hashing\\HashManager",
    "session": "Illuminate\\Session\\Store",
    "session.store": "Illuminate\\Session\\Store",
    "cache": "Illuminate\\Cache\\Repository",
    "cache.store": "Illuminate\\Cache\\Repository",
    "redis": "Illuminate\\Redis\\RedisManager",
    "redis.connection": "Illuminate\\Redis\\RedisManager",
    "Illuminate\\Contracts\\Routing\\ResponseFactory": "Illuminate\\Routing\\ResponseFactory",
}

CATALOGUE = Catalogue(
    "auditor.laravel.framework",
    functions={
        "http.request": "request",
        "http.bags": "session",
        "auth.guards": "auth bcrypt password_hash password_verify",
        "cache.repository": "cache",
        "http.responses": "abort abort_if abort_unless response",
    },
    classes={
        "http.request": r"""
            Illuminate\Foundation\Http\FormRequest Illuminate\Http\Request Laravel\Lumen\Http\Request
            Symfony\Component\HttpFoundation\Request
        """,
        "http.bags": r"Illuminate\Contracts\Session\Session Illuminate\Session\Store",
        "auth.guards": r"""
            Illuminate\Auth\AuthManager Illuminate\Contracts\Auth\Factory Illuminate\Contracts\Auth\Guard
            Illuminate\Contracts\Auth\StatefulGuard Illuminate\Contracts\Hashing\Hasher Illuminate\Hashing\HashManager
            JWTAuth Tymon\JWTAuth\JWTAuth Tymon\JWTAuth\Facades\JWTAuth
            PHPOpenSourceSaver\JWTAuth\JWTAuth PHPOpenSourceSaver\JWTAuth\Facades\JWTAuth
        """,
        "foundation.login_traits": r"""
            Illuminate\Foundation\Auth\AuthenticatesAndRegistersUsers Illuminate\Foundation\Auth\AuthenticatesUsers
            Illuminate\Foundation\Auth\ThrottlesLogins
        """,
        "cache.limit": r"""
            Illuminate\Cache\RateLimiting\GlobalLimit Illuminate\Cache\RateLimiting\Limit
            Illuminate\Cache\RateLimiting\Unlimited
        """,
        "cache.repository": r"""
            Illuminate\Cache\CacheManager Illuminate\Cache\Repository Illuminate\Contracts\Cache\Factory
            Illuminate\Contracts\Cache\Repository
        """,
        "cache.redis": r"""
            Illuminate\Contracts\Redis\Connection Illuminate\Contracts\Redis\Factory
            Illuminate\Redis\Connections\Connection Illuminate\Redis\Limiters\DurationLimiter
            Illuminate\Redis\RedisManager Predis\Client
        """,
        "http.responses": r"""
            Illuminate\Http\Exceptions\HttpResponseException Illuminate\Http\Exceptions\ThrottleRequestsException
            Illuminate\Http\JsonResponse Illuminate\Http\Response Illuminate\Routing\ResponseFactory
            Illuminate\Contracts\Routing\ResponseFactory Symfony\Component\HttpFoundation\JsonResponse
            Symfony\Component\HttpFoundation\Response Symfony\Component\HttpKernel\Exception\HttpException
            Symfony\Component\HttpKernel\Exception\TooManyRequestsHttpException
        """,
    },
)
function = CATALOGUE.function
model = CATALOGUE.model


def superglobal(vm: Machine, name: str, at: Span) -> Value:
    """`name` has no dollar sign."""
    from auditor.laravel.framework.http import bags

    return bags.superglobal(vm, name, at)


def rate_limiter_call(call: Call) -> Value:
    """Any method of the RateLimiter service but `for` and `limiter`."""
    from auditor.laravel.framework.cache import rate_limiter

    return rate_limiter.serve(call)


def throttle_call(instance: Object, call: Call) -> Value:
    """A method that a throttle subclass inherits."""
    from auditor.laravel.framework.routing import throttle_methods

    return throttle_methods.serve(instance, call)
