r"""Signed-in users are limited by their address.

Tags: rate-limiting
Examples run on: Laravel 12.67.0

## What happens

On a route that only signed-in users reach, everybody in one office or behind one mobile gateway shares an allowance.
One user with several addresses gets an allowance on each.

## Why

Many people can have one public address. The user's id tells them apart, and Laravel knows it by the time that a
throttle runs after `auth`.

## How to fix

Key the limit by the user, with the address as the fallback. If you want a limit for each address as well, return both
in an array.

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
from auditor.wording import capitalised

from ._uses import Use, allowance, grouped, second_client_is_refused, uses

SEVERITY = Severity.NOTE

_ADDRESSES = (Part.ADDRESS, Part.PEER)


def check(site: Site) -> Iterator[Finding]:
    found = (use for use in uses(site) if use.signed_in and not use.routes[0].guests and _by_address_alone(use))
    for name, group in grouped((use.limiter.name, use) for use in found).items():
        limit, _ = next(group.use.limits())
        at = limit.keyed_at or limit.at
        neighbours = replace(group.use.client, fixed=tuple((kind, "office") for kind in _ADDRESSES))
        yield Finding(
            subject=name,
            message=f"{capitalised(group.use.title)} counts the signed-in users of {group.coverage} by address, so "
            f"users behind one address share one {allowance(limit)}.",
            advice="Key it by the user: $request->user()?->id ?: $request->ip().",
            primary=Label(at, "counts by address"),
            related=group.context(at),
            severity=SEVERITY,
            witness=group.witness(site, second_client_is_refused(neighbours, "another user at the same address")),
        )


def _by_address_alone(use: Use) -> bool:
    kinds = {part.kind for limit, _ in use.limits() for part in limit.key} - SAME_FOR_ALL
    return bool(kinds) and kinds.issubset(_ADDRESSES)
