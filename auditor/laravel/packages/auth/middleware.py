"""What the middleware of well-known packages does about who may call a route."""

from auditor.laravel.framework.auth.duties import DEFAULT, SECOND, Duty, Known
from auditor.laravel.runtime.context import Context
from auditor.laravel.runtime.illuminate import STATEFUL_API, csrf_middleware
from auditor.php.values import MISSING, Value

_SOME_USERS = Duty.SIGN_IN | Duty.ABILITY
_STATEFUL = Known(Duty.STATEFUL | Duty.SESSION | Duty.ENCRYPTION | Duty.CSRF)


def _each(namespaces: str, classes: str, known: Known) -> dict[str, Known]:
    return {f"{namespace}\\{name}": known for namespace in namespaces.split() for name in classes.split()}


_PASSPORT = r"Laravel\Passport\Http\Middleware"
_TOKENS = rf"Laravel\Sanctum\Http\Middleware {_PASSPORT}"
_JWT = r"Tymon\JWTAuth\Http\Middleware PHPOpenSourceSaver\JWTAuth\Http\Middleware Tymon\JWTAuth\Middleware"

# They turn nobody away for being a guest, and leave sessions and tokens alone.
_INDIFFERENT = r"""
    Barryvdh\Cors\ Barryvdh\Debugbar\ Bepsvpt\SecureHeaders\ Clockwork\ Fideloper\Proxy\ HDVinnie\SecureHeaders\
    ChaseConey\LaravelDatadogHelper\
    Filament\Http\Middleware\AuthenticateSession Filament\Http\Middleware\DisableBladeIconComponents
    Filament\Http\Middleware\DispatchServingFilamentEvent Filament\Http\Middleware\MirrorConfigToSubpackages
    Filament\Http\Middleware\SetUpPanel HTMLMin\ Inertia\ Laravel\Jetstream\Http\Middleware\
    Laravel\Passport\Http\Middleware\CreateFreshApiToken Laravel\Sanctum\Http\Middleware\AuthenticateSession
    Laravel\Sentinel\ Opcodes\LogViewer\Http\Middleware\ForwardRequestToHostMiddleware
    Opcodes\LogViewer\Http\Middleware\JsonResourceWithoutWrappingMiddleware
    Livewire\ Mcamara\LaravelLocalization\ Monicahq\Cloudflare\ Sentry\Laravel\ Spatie\Csp\ Spatie\Honeypot\
    Spatie\Pjax\ Spatie\ResponseCache\ Stancl\Tenancy\Middleware\
"""

# By class, or by a namespace for the classes that are not listed.
PACKAGES = {
    **dict.fromkeys(_INDIFFERENT.split(), Known()),
    STATEFUL_API: _STATEFUL,
    "Opcodes\\LogViewer\\Http\\Middleware\\EnsureFrontendRequestsAreStateful": _STATEFUL,
    "Fruitcake\\Cors\\HandleCors": Known(Duty.CORS),
    "Filament\\Http\\Middleware\\Authenticate": Known(_SOME_USERS),
    **_each(_TOKENS, "CheckAbilities CheckScopes", Known(_SOME_USERS, DEFAULT, needs_all=True)),
    **_each(_TOKENS, "CheckForAnyAbility CheckForAnyScope", Known(_SOME_USERS, DEFAULT, needs_all=False)),
    # These take the token of a client as well as that of a user.
    **_each(_PASSPORT, "CheckClientCredentials CheckToken", Known(_SOME_USERS, needs_all=True)),
    **_each(_PASSPORT, "CheckClientCredentialsForAnyScope CheckTokenForAnyScope", Known(_SOME_USERS, needs_all=False)),
    **_each(_PASSPORT, "EnsureClientIsResourceOwner", Known(_SOME_USERS)),
    **_each(
        r"Spatie\Permission\Middleware Spatie\Permission\Middlewares",
        "PermissionMiddleware RoleMiddleware RoleOrPermissionMiddleware",
        Known(_SOME_USERS, SECOND),
    ),
    **_each(
        r"Laratrust\Middleware",
        "Ability Permission Role LaratrustAbility LaratrustPermission LaratrustRole",
        Known(_SOME_USERS),
    ),
    **_each(_JWT, "Authenticate AuthenticateAndRenew GetUserFromToken RefreshToken", Known(Duty.SIGN_IN)),
    **_each(_JWT, "BaseMiddleware Check", Known()),
}


def stateful_csrf_class(laravel: Context) -> Value:
    """What Sanctum checks tokens with. Its version 4 has a new name for the setting."""
    for name in ("validate_csrf_token", "verify_csrf_token"):
        found = laravel.config.find(f"sanctum.middleware.{name}", laravel.start)
        if found.entry is not None and found.value is not MISSING:
            return found.value
    return csrf_middleware(laravel.release)
