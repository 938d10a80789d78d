r"""In a multi-tenant app, a limiter's key has the user's id without the tenant.

Security severity: 5.3
Tags: security, rate-limiting, external/cwe/cwe-770
Examples run on: Laravel 12.67.0

## What happens

User 1 of every tenant spends the same allowance, so one customer's traffic gets another's refused.

## Why

Where each tenant has a database of its own, ids start again in each. Redis is shared by all of them, unless the tenancy
package is set up to prefix its keys.

The rule knows stancl/tenancy, spatie/laravel-multitenancy, hyn/multi-tenant, tenancy/tenancy, and middleware on the
route that switches the database for a tenant.

## How to fix

Start the key with the tenant's id.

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
        $key = 'renders:'.$request->user()->id;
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

Route::post('/renders', fn () => 'queued')->middleware(['auth', App\Http\Middleware\LimitRenders::class]);
```

`composer.json`

```json
{
    "require": {"laravel/framework": "^12.0", "stancl/tenancy": "^3.9"},
    "autoload": {"psr-4": {"App\\": "app/"}}
}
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
        $key = 'renders:'.tenant('id').':'.$request->user()->id;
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

Route::post('/renders', fn () => 'queued')->middleware(['auth', App\Http\Middleware\LimitRenders::class]);
```

`composer.json`

```json
{
    "require": {"laravel/framework": "^12.0", "stancl/tenancy": "^3.9"},
    "autoload": {"psr-4": {"App\\": "app/"}}
}
```
"""

from collections.abc import Iterator

from auditor.analysis.site import Site
from auditor.findings.finding import Finding, Label, Severity
from auditor.model.effects import HandLimiter
from auditor.model.keys import SAME_FOR_ALL, Key, KeyPart, Part

from ..limiters._uses import grouped, uses

SEVERITY = Severity.WARNING


def check(site: Site) -> Iterator[Finding]:
    if (tenancy := site.app.tenancy) is None:
        return
    untenanted = (
        ((use.limiter.name, limit.at), use)
        for use in uses(site)
        if isinstance(use.limiter, HandLimiter)
        for limit, _ in use.limits()
        if _is_bare_id(limit.key)
        and any(tally.at == limit.at and tally.backend not in tenancy.separated for tally in use.limiter.tallies)
    )
    for (name, at), group in grouped(untenanted).items():
        yield Finding(
            subject=name,
            message=f"{name} counts by the user's id without the tenant, so on {group.coverage} users of different "
            "tenants who have the same id share one allowance.",
            advice="Start the key with the tenant's id.",
            primary=Label(at, "this key has no tenant"),
            related=group.context(at, Label(tenancy.at, "each tenant has its own database")),
            severity=SEVERITY,
        )


def _is_bare_id(key: Key) -> bool:
    """Any other part that differs between clients might stand for the tenant."""
    return {part for part in key if part.kind not in SAME_FOR_ALL} == {KeyPart(Part.USER)}
