r"""A limiter's counter or sorted set never expires.

Tags: rate-limiting, reliability
Examples run on: Laravel 12.67.0

## What happens

A counter that never expires never starts again: a client that has reached the limit is refused for good. If the key
has the time in it, or is a sorted set that gets trimmed, the limit works, but a key stays behind for every client that
ever came.

## Why

`INCR`, `ZADD` and `Cache::increment()` create a key with no lifetime. So does `Cache::put()` without a third argument.

## How to fix

Call `EXPIRE` when the count is 1, and after every `ZADD`. With the cache, call `Cache::add($key, 0, $seconds)` before
`Cache::increment($key)`.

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
        $used = Redis::incr('renders:'.$request->ip());
        abort_if($used > 5, 429, 'Slow down.', ['Retry-After' => 60]);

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

from auditor.analysis.site import Site
from auditor.findings.finding import Finding, Label, Severity
from auditor.model.effects import Backend, Tally
from auditor.model.keys import Part
from auditor.wording import BACKENDS

from ..limiters._uses import hand_limiters

SEVERITY = Severity.WARNING


def check(site: Site) -> Iterator[Finding]:
    for limiter, group in hand_limiters(site):
        for tally in limiter.tallies:
            if tally.expires is False:
                leaks = tally.is_log or any(part.kind is Part.TIME for part in tally.key)
                outcome = "leaves a key behind for good" if leaks else "that reaches the limit is refused for good"
                yield Finding(
                    subject=limiter.name,
                    message=f"{limiter.name} never gives its key in {BACKENDS[tally.backend]} a lifetime, so each "
                    f"client of {group.coverage} {outcome}.",
                    advice=_advice(tally),
                    primary=Label(tally.at, "this key never expires"),
                    related=group.context(tally.at),
                    severity=SEVERITY,
                )


def _advice(tally: Tally) -> str:
    if tally.backend is Backend.CACHE:
        return "Create the key with Cache::add($key, 0, $seconds), then increment it."
    return f"Call EXPIRE on the key {'after adding to it' if tally.is_log else 'when the count is 1'}."
