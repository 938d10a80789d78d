r"""A sliding window uses the timestamp as the member of its sorted set.

Security severity: 5.3
Tags: security, rate-limiting, external/cwe/cwe-770
Examples run on: Laravel 12.67.0

## What happens

Requests with the same timestamp count as one. With whole seconds, a window of a minute never holds more than 60
entries, so a limit above that refuses nobody. Finer timestamps lose fewer requests, and still lose some in a burst.

## Why

The members of a sorted set are unique. Adding one that is there already only changes its score.

## How to fix

Keep the time as the score, and use a random value as the member.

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
        $script = <<<'LUA'
            redis.call('ZREMRANGEBYSCORE', KEYS[1], 0, ARGV[1] - 60)
            if redis.call('ZCARD', KEYS[1]) >= 100 then return 0 end
            redis.call('ZADD', KEYS[1], ARGV[1], ARGV[1])
            redis.call('EXPIRE', KEYS[1], 60)
            return 1
            LUA;
        $allowed = Redis::eval($script, 1, 'renders:'.$request->ip(), time());
        abort_unless($allowed, 429, 'Slow down.', ['Retry-After' => 60]);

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
        $script = <<<'LUA'
            redis.call('ZREMRANGEBYSCORE', KEYS[1], 0, ARGV[1] - 60)
            if redis.call('ZCARD', KEYS[1]) >= 100 then return 0 end
            redis.call('ZADD', KEYS[1], ARGV[1], ARGV[2])
            redis.call('EXPIRE', KEYS[1], 60)
            return 1
            LUA;
        $allowed = Redis::eval($script, 1, 'renders:'.$request->ip(), time(), bin2hex(random_bytes(8)));
        abort_unless($allowed, 429, 'Slow down.', ['Retry-After' => 60]);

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

from ..limiters._uses import hand_limiters

SEVERITY = Severity.WARNING


def check(site: Site) -> Iterator[Finding]:
    for limiter, group in hand_limiters(site):
        for tally in limiter.tallies:
            if tally.timestamp_member:
                yield Finding(
                    subject=limiter.name,
                    message=f"{limiter.name} uses the time as the member of its sorted set, so requests to "
                    f"{group.coverage} with the same timestamp count as one.",
                    advice="Keep the time as the score, and use bin2hex(random_bytes(8)) as the member.",
                    primary=Label(tally.at, "the member is the time"),
                    related=group.context(tally.at),
                    severity=SEVERITY,
                )
