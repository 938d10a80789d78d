r"""A limiter reads, compares and writes in separate commands.

Security severity: 5.9
Tags: security, rate-limiting, external/cwe/cwe-367
Examples run on: Laravel 12.67.0

## What happens

Requests that arrive together all read the same count, and all pass. The limit holds for a client that waits for each
answer, and fails for one that sends in parallel. A mere pause between two requests of a signed-in user is a note,
and so is a limiter on a route that has a strict throttle too.

## Why

Redis and the cache run each command in one step, but other requests run between two commands.

## How to fix

Count first, and compare the number that `INCR` or `Cache::increment()` returns. For one request in a period, use
`Cache::add()` or `SET` with `NX`. A sliding window needs a Lua script; `laraudit scaffold backpressure` writes one.

## Bad example

`app/Http/Middleware/LimitRenders.php`

```php
<?php

namespace App\Http\Middleware;

use Illuminate\Support\Facades\Redis;

class LimitRenders
{
    public function handle($request, $next)
    {
        $key = 'renders:'.$request->ip();
        $used = (int) Redis::get($key);
        abort_if($used >= 5, 429, 'Slow down.', ['Retry-After' => Redis::ttl($key)]);
        Redis::setex($key, 60, $used + 1);

        return $next($request);
    }
}
```

`routes/web.php`

```php
<?php

Route::post('/renders', fn () => 'queued')->middleware(App\Http\Middleware\LimitRenders::class);
```

## Good example

`app/Http/Middleware/LimitRenders.php`

```php
<?php

namespace App\Http\Middleware;

use Illuminate\Support\Facades\Redis;

class LimitRenders
{
    public function handle($request, $next)
    {
        $key = 'renders:'.$request->ip();
        $used = Redis::incr($key);
        if ($used === 1) {
            Redis::expire($key, 60);
        }
        abort_if($used > 5, 429, 'Slow down.', ['Retry-After' => Redis::ttl($key)]);

        return $next($request);
    }
}
```

`routes/web.php`

```php
<?php

Route::post('/renders', fn () => 'queued')->middleware(App\Http\Middleware\LimitRenders::class);
```
"""

from collections.abc import Iterator

from msgspec.structs import replace

from auditor.analysis.site import Site
from auditor.findings.finding import Cause, Finding, Label, Severity
from auditor.model.effects import Backend, HandLimiter
from auditor.model.keys import Part
from auditor.model.routes import Route
from auditor.wording import BACKENDS

from ..limiters._uses import hand_limiters, strict_limits

SEVERITY = Severity.WARNING

_FOR_COUNTS = {
    Backend.CACHE: "Count before the work is done: call Cache::add($key, 0, $seconds), and compare the number that "
    "Cache::increment($key) returns.",
    Backend.REDIS: "Count first with INCR, call EXPIRE when that gives 1, and compare the number that it returned.",
}
_FOR_FLAGS = "Claim the key in one step, with Cache::add() or SET with NX, and refuse if that fails."
_FOR_LOGS = "Trim, count and add in one Lua script. `laraudit scaffold backpressure` writes such a limiter."


def check(site: Site) -> Iterator[Finding]:
    for limiter, group in hand_limiters(site):
        guards_secret = any(isinstance(use.limiter, HandLimiter) and use.limiter.guards_secret for use in group.members)
        for tally in limiter.tallies:
            if tally.read_at is not None:
                backed = all(_has_strict_throttle(site, route) for route in group.routes)
                yield Finding(
                    subject=limiter.name,
                    message=f"{limiter.name} reads its count from {BACKENDS[tally.backend]} and writes it in a "
                    f"later command, so requests to {group.coverage} that arrive together all pass"
                    f"{', up to the throttle on the route' * backed}.",
                    advice=_FOR_LOGS if tally.is_log else _FOR_FLAGS if tally.is_flag else _FOR_COUNTS[tally.backend],
                    primary=Label(tally.read_at, "read here"),
                    related=group.context(tally.read_at, Label(tally.at, "written here")),
                    severity=Severity.NOTE
                    if backed or (tally.is_flag and _is_for_users(limiter, group.route))
                    else SEVERITY,
                    cause=Cause(
                        f"counts in {tally.backend.name} that are read and then written",
                        rank=(not guards_secret, tally.is_flag),
                        label=f"{limiter.name} does the same",
                        advice="Do the same in the other limiters.",
                    ),
                )


def _is_for_users(limiter: HandLimiter, route: Route) -> bool:
    """A key that always has the user in it shows so too, where the app's own middleware signs users in."""
    keys = [limit.key for outcome in limiter.guest.outcomes for limit in outcome]
    return not route.guests or (bool(keys) and all(any(part.kind is Part.USER for part in key) for key in keys))


def _has_strict_throttle(site: Site, route: Route) -> bool:
    return any(strict_limits(site, replace(route, hand_limiters=())))
