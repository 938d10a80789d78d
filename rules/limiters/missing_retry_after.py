r"""A custom 429 has no Retry-After header.

Tags: rate-limiting, reliability
Examples run on: Laravel 12.67.0

## What happens

A refused client is not told how long to wait. HTTP libraries that honour `Retry-After` then give up, or retry at once
and are refused again. This applies to `Limit::response()`, to hand-written limiters, and to an exception handler or a
throttle subclass that replaces the throttle's answer.

It is a warning where the code is handed Laravel's headers and drops them. For a hand-written limiter it is a note.

## Why

Laravel works out `Retry-After` and the `X-RateLimit-*` headers, but it does not add them to a response that you build.
It passes them to the callback of `response()` as the second argument, and keeps them on the exception.

## How to fix

In `response()`, take the headers and pass them on; `laraudit check --fix` makes that edit. In an exception handler,
pass `$e->getHeaders()`. In a hand-written limiter, send the seconds that the counter has left to live.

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
        RateLimiter::for('sms', fn ($request) => Limit::perMinute(2)->by($request->ip())->response(
            fn () => response()->json(['error' => 'slow_down'], 429)
        ));
    }
}
```

`routes/web.php`

```php
<?php

Route::post('/sms', fn () => 'sent')->middleware('throttle:sms');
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
        RateLimiter::for('sms', fn ($request) => Limit::perMinute(2)->by($request->ip())->response(
            fn ($request, array $headers) => response()->json(['error' => 'slow_down'], 429, $headers)
        ));
    }
}
```

`routes/web.php`

```php
<?php

Route::post('/sms', fn () => 'sent')->middleware('throttle:sms');
```
"""

from collections.abc import Iterator

from msgspec.structs import replace

from auditor.analysis.site import Site
from auditor.findings.finding import Cause, Edit, Finding, Label, Severity
from auditor.model.limiters import Refusal
from auditor.wording import capitalised, class_basename

from ._uses import UseGroup, grouped, uses

SEVERITY = Severity.WARNING

_LABEL = "has no Retry-After"


def check(site: Site) -> Iterator[Finding]:
    silent = ((refusal, use) for use in uses(site) for refusal in use.answer.refusals if refusal.retry_after is False)
    for refusal, group in grouped(silent).items():
        yield _from_limiter(site, group, refusal)
    replacing = dict.fromkeys(site.app.throttled_pages, ("the exception handler", "the exception's getHeaders()"))
    for routes in site.app.limited_alike:
        for throttle in (*site.app.global_throttles, *routes[0].throttles):
            replacing |= dict.fromkeys(
                throttle.refusals, (class_basename(throttle.middleware), "the headers of Laravel's own 429")
            )
    for refusal, (author, headers) in replacing.items():
        if refusal.retry_after is False:
            yield Finding(
                subject=author,
                message=f"{capitalised(author)} replaces a throttle's 429 with one that has no Retry-After. A client "
                "that would have waited that long now gives up, or retries at once and is refused again.",
                advice=f"Pass {headers} to the response.",
                primary=Label(refusal.at, _LABEL),
                severity=SEVERITY,
                cause=Cause(f"429s of {author}", label="has none either"),
            )


def _from_limiter(site: Site, group: UseGroup, refusal: Refusal) -> Finding:
    use = group.use
    advice = "Take the callback's second argument, `array $headers`, and pass it to the response."
    if use.throttle is None:
        advice = "Add a Retry-After header with the seconds until the client may try again."
    steps = group.witness(
        site, lambda simulation, route: simulation.exhaust(route, use.client, note=f"the 429 {_LABEL}") is not None
    )
    return Finding(
        subject=use.limiter.name,
        message=f"The 429 that {use.title} sends on {group.coverage} has no Retry-After, so clients are not told how "
        "long to wait.",
        advice=advice,
        primary=Label(refusal.at, _LABEL),
        related=group.context(refusal.at),
        witness=tuple(replace(step, shows=("Retry-After",)) for step in steps),
        fix=tuple(Edit(at, text) for at, text in refusal.repair),
        severity=SEVERITY if use.throttle else Severity.NOTE,
    )
