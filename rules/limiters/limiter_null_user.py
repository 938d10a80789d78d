r"""A limiter uses the signed-in user where a guest can arrive.

Tags: rate-limiting, reliability
Examples run on: Laravel 12.67.0

## What happens

Every guest gets a 500. If the limiter runs before the user is known, so does everyone else. This applies to named
limiters, throttle subclasses and hand-written limiters.

It is a warning when guests would have been turned away by later middleware in any case.

## Why

`$request->user()` is null for a guest, and Laravel turns the use of null into an exception. Laravel's own `auth`
middleware always runs before a throttle. Middleware of your own does not, unless it is in the priority list.

## How to fix

Fall back to the address: `$request->user()?->id ?: $request->ip()`. On PHP 7, write `optional($request->user())->id`.
If the route is not for guests, put `auth` on it.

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
        RateLimiter::for('previews', function ($request) {
            return Limit::perMinute(20)->by($request->user()->id);
        });
    }
}
```

`routes/web.php`

```php
<?php

Route::get('/preview', fn () => 'sample')->middleware('throttle:previews');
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
        RateLimiter::for('previews', function ($request) {
            return Limit::perMinute(20)->by($request->user()?->id ?: $request->ip());
        });
    }
}
```

`routes/web.php`

```php
<?php

Route::get('/preview', fn () => 'sample')->middleware('throttle:previews');
```
"""

from collections.abc import Iterator

from auditor.analysis.site import Site
from auditor.findings.finding import Finding, Label, Severity
from auditor.source.span import Span
from auditor.wording import capitalised, client_key

from ._uses import UseGroup, grouped, uses

SEVERITY = Severity.ERROR


def check(site: Site) -> Iterator[Finding]:
    crashing = (((use.identity, at), use) for use in uses(site) if (at := use.answer.null_user))
    for (_, at), group in grouped(crashing).items():
        yield _finding(site, group, at)


def _finding(site: Site, group: UseGroup, at: Span) -> Finding:
    use = group.use
    advice = f"Fall back to the address: {client_key(site.app.release)}."
    if any(member.signed_in and member.routes is use.routes for member in group.members):
        outcome = f"on {group.coverage} it runs before any user is known. Every request gets a 500"
        advice += " To count by user, run the middleware that signs them in first, through the priority list."
    else:
        outcome = f"guests reach it on {group.coverage}. They get a 500"
    proven = use.served and not use.answer.outcomes and not (use.throttle and use.throttle.conditional)
    return Finding(
        subject=use.limiter.name,
        message=f"{capitalised(use.title)} needs a signed-in user, but {outcome}.",
        advice=advice,
        primary=Label(at, "there is no user here"),
        related=group.context(at),
        severity=SEVERITY if proven else Severity.WARNING,
        witness=group.witness(site, lambda simulation, route: simulation.send(route, 1, use.client) == 0),
    )
