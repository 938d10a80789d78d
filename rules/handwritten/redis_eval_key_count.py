r"""A limiter's script is called with the wrong number of keys.

Security severity: 7.5
Tags: security, rate-limiting, external/cwe/cwe-770
Examples run on: Laravel 12.67.0

## What happens

Every argument of the script shifts by one place, so the limit or the window gets the wrong value, or none. Depending
on the script, all requests pass or all are refused. With phpredis a script that fails returns `false` and throws
nothing, so the fault does not show in the log.

It is a warning when the script still finds every value that it reads, but a number or the time is declared as a key.

## Why

The second argument of `eval()` says how many of the values that follow go into `KEYS`; the rest go into `ARGV`.
Laravel also puts the connection's prefix on every key, so a number that is passed as a key is no longer a number.

## How to fix

Pass the number of keys that the script reads, then the keys, then everything else.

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
            local used = redis.call('INCR', KEYS[1])
            if used == 1 then redis.call('EXPIRE', KEYS[1], ARGV[1]) end
            return used
            LUA;
        $used = Redis::eval($script, 2, 'renders:'.$request->ip(), 60);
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
        $script = <<<'LUA'
            local used = redis.call('INCR', KEYS[1])
            if used == 1 then redis.call('EXPIRE', KEYS[1], ARGV[1]) end
            return used
            LUA;
        $used = Redis::eval($script, 1, 'renders:'.$request->ip(), 60);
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
"""

from collections.abc import Iterator

from auditor.analysis.site import Site
from auditor.findings.finding import Finding, Label, Severity
from auditor.model.effects import ScriptCall
from auditor.wording import plural

from ..limiters._uses import hand_limiters

SEVERITY = Severity.ERROR


def check(site: Site) -> Iterator[Finding]:
    for limiter, group in hand_limiters(site):
        for script in limiter.scripts:
            if script.declared is None or (fault := _fault(script, script.declared)) is None:
                continue
            severity, cause = fault
            advice = "Count only the keys, and pass numbers as arguments, which the script reads from ARGV."
            if script.keys_read not in (None, script.declared):
                advice = f"Declare {plural(script.keys_read or 0, 'key')}, and pass the keys before the other values."
            yield Finding(
                subject=limiter.name,
                message=f"{limiter.name}, which limits {group.coverage}, declares {plural(script.declared, 'key')} for "
                f"its script, but {cause}.",
                advice=advice,
                primary=Label(script.at, f"declares {plural(script.declared, 'key')}"),
                related=group.context(script.at),
                severity=severity,
            )


def _fault(script: ScriptCall, declared: int) -> tuple[Severity, str] | None:
    given, keys, arguments = script.given, script.keys_read, script.arguments_read
    if given is not None and declared > given:
        return SEVERITY, f"passes only {plural(given, 'value')}, so Redis rejects the call"
    if keys is not None and keys > declared:
        return SEVERITY, f"the script reads KEYS[{keys}], which is then nil"
    if given is not None and keys is not None and keys < declared and (arguments or 0) > given - declared:
        return SEVERITY, f"the script uses {keys}, so its arguments shift and ARGV[{arguments}] is nil"
    if script.number_as_key is not None:
        return Severity.WARNING, f"key {script.number_as_key} is a number, which gets the key prefix and is not in ARGV"
    return None
