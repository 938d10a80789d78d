r"""Signed-in users are limited by their address.

Tags: rate-limiting
Examples run on: Laravel 12.67.0

## What happens

On a route that only signed-in users reach, everybody in one office or behind one mobile gateway shares an allowance.
One user with several addresses gets an allowance on each.

The same happens to the holders of API tokens on a route that guests may call too: the limiter takes them for guests,
and gives them the guests' numbers.

## Why

Many people can have one public address. The user's id tells them apart, and Laravel knows it by the time that a
throttle runs after `auth`. Without `auth`, `$request->user()` asks the default guard, which knows only sessions.

## How to fix

Key the limit by the user, with the address as the fallback. If you want a limit for each address as well, return both
in an array. On a route without `auth`, name the guard: `$request->user('sanctum')`.

## Bad example

`app/Providers/AppServiceProvider.php`

```php
<?php

namespace App\Providers;

use Illuminate\Cache\RateLimiting\Limit;
use Illuminate\Support\Facades\RateLimiter;
use Illuminate\Support\ServiceProvider;

class AppServiceProvider extends ServiceProvider
{
    public function boot(): void
    {
        RateLimiter::for('reports', fn ($request) => Limit::perMinute(10)->by($request->ip()));
    }
}
```

`routes/web.php`

```php
<?php

Route::get('/reports', fn () => 'report')->middleware(['auth', 'throttle:reports']);
```

## Good example

`app/Providers/AppServiceProvider.php`

```php
<?php

namespace App\Providers;

use Illuminate\Cache\RateLimiting\Limit;
use Illuminate\Support\Facades\RateLimiter;
use Illuminate\Support\ServiceProvider;

class AppServiceProvider extends ServiceProvider
{
    public function boot(): void
    {
        RateLimiter::for('reports', fn ($request) => Limit::perMinute(10)->by($request->user()?->id ?: $request->ip()));
    }
}
```

`routes/web.php`

```php
<?php

Route::get('/reports', fn () => 'report')->middleware(['auth', 'throttle:reports']);
```
"""

from collections.abc import Iterator

from msgspec.structs import replace

from auditor.analysis.site import Site
from auditor.findings.finding import Finding, Label, Severity
from auditor.model.keys import SAME_FOR_ALL, Part
from auditor.wording import capitalised, client_key

from ._uses import Use, UseGroup, allowance, grouped, second_client_is_refused, uses

SEVERITY = Severity.NOTE
SETTINGS = ("auth.guards",)

_ADDRESSES = (Part.ADDRESS, Part.PEER)
_SIGN_IN_FIRST = "Name the guard in the limiter, or put the middleware that signs users in first in the priority list."
_TOKENS = ("sanctum", "passport", "jwt")


def check(site: Site) -> Iterator[Finding]:
    found = (use for use in uses(site) if use.signed_in and not use.routes[0].guests and _by_address_alone(use))
    for group in grouped((use.identity, use) for use in found).values():
        limit, _ = next(group.use.limits())
        at = limit.keyed_at or limit.at
        neighbours = replace(group.use.client, fixed=tuple((kind, "office") for kind in _ADDRESSES))
        yield Finding(
            subject=group.use.limiter.name,
            message=f"{capitalised(group.use.title)} counts the signed-in users of {group.coverage} by address, so "
            f"users behind one address share one {allowance(limit)}.",
            advice=f"Key it by the user: {client_key(site.app.release)}.",
            primary=Label(at, "counts by address"),
            related=group.context(at),
            severity=SEVERITY,
            witness=group.witness(site, second_client_is_refused(neighbours, "another user at the same address")),
        )
    guard = _token_guard(site)
    missing = (use for use in uses(site) if _misses_user(use) and (guard or use.limiter.favours_users))
    for group in grouped((use.limiter.name, use) for use in missing).values():
        yield _token_holders(group, guard)


def _token_guard(site: Site) -> str | None:
    """A guard for tokens that needs no middleware. The `token` driver of old skeletons is mostly unused."""
    guards = site.app.settings["auth.guards"].value
    listed = guards.items() if isinstance(guards, dict) else ()
    return next((str(name) for name, each in listed if isinstance(each, dict) and each.get("driver") in _TOKENS), None)


def _misses_user(use: Use) -> bool:
    """With the same numbers for all, it hardly matters for the skeleton's limiter, or for forms such as a sign-up."""
    if use.throttle is None or not use.signed_in or use.has_user or not use.routes[0].guests:
        return False
    by_user = any(part.kind is Part.USER for each in use.limiter.user.outcomes for limit in each for part in limit.key)
    is_for_reading = use.limiter.name != "api" and "GET" in use.routes[0].methods
    return _by_address_alone(use) and (use.limiter.favours_users or (by_user and is_for_reading))


def _token_holders(group: UseGroup, guard: str | None) -> Finding:
    use = group.use
    limit, _ = next(use.limits())
    return Finding(
        subject=f"{use.limiter.name} for token holders",
        message=f"{capitalised(use.title)} never sees a user on {group.coverage}: no session is started and no auth "
        f"runs before it. A token's holder is counted by address, with a guest's {allowance(limit)}.",
        advice=f"Name the guard in the limiter: $request->user('{guard}')." if guard else _SIGN_IN_FIRST,
        primary=Label(use.limiter.at, "asks the session guard"),
        related=group.context(use.limiter.at),
        severity=SEVERITY,
    )


def _by_address_alone(use: Use) -> bool:
    kinds = {part.kind for limit, _ in use.limits() for part in limit.key} - SAME_FOR_ALL
    return bool(kinds) and kinds.issubset(_ADDRESSES)
