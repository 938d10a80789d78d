r"""In a multi-tenant app, a limiter's key has the user's id without the tenant.

Security severity: 5.3
Tags: security, rate-limiting, external/cwe/cwe-770
Examples run on: Laravel 12.67.0

## What happens

User 1 of every tenant spends the same allowance, so one customer's traffic gets another's refused.

## Why

Where each tenant has a database of its own, ids start again in each. Redis is shared by all of them, unless the tenancy
package is set up to prefix its keys.

The rule knows stancl/tenancy, spatie/laravel-multitenancy, hyn/multi-tenant, tenancy/tenancy, and global or
route middleware that switches the database for a tenant. It is quiet if users have UUIDs or stay on the central
connection.

It judges hand-written limiters, named limiters and throttle subclasses. Laravel's rate limiter keeps the cache store
that it was given at start-up, so a package that switches the cache for each tenant does not separate its counters. The
finding is a note where something may keep tenants apart after all, such as a prefix, and for a named limiter on routes
that have no tenancy middleware.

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
from auditor.model.effects import Backend, HandLimiter, Tenancy
from auditor.model.guesses import Guess
from auditor.model.keys import SAME_FOR_ALL, Key, KeyPart, Limit, Part
from auditor.source.span import Span
from auditor.wording import capitalised

from ..limiters._uses import Use, UseGroup, grouped, uses

SEVERITY = Severity.WARNING

# For each guess: how it completes the message, and the label of its place.
_DOUBTS = {
    Guess.KEY_PREFIX: ("the prefix that middleware sets keeps them apart", "this may prefix the keys"),
    Guess.TENANT_SETTING: ("a setting in its key names the tenant", "this may differ for each tenant"),
}


def check(site: Site) -> Iterator[Finding]:
    if (tenancy := site.app.tenancy) is None:
        return
    untenanted = (
        ((use.identity, limit.at), use)
        for use in uses(site)
        for limit, _ in use.limits()
        if _is_bare_id(limit.key) and not _is_separated(use, limit, tenancy)
    )
    for (_, at), group in grouped(untenanted).items():
        for_tenants = [use for use in group.members if _serves_tenants(use, tenancy)]
        yield _finding(site, at, UseGroup(for_tenants) if for_tenants else group, tenancy)


def _finding(site: Site, at: Span, group: UseGroup, tenancy: Tenancy) -> Finding:
    use, labels, unless = group.use, [Label(tenancy.at, "each tenant has its own database")], ""
    if tenancy.hints:
        unless, label = _DOUBTS[tenancy.hints[0].guess]
        labels.append(Label(tenancy.hints[0].at, label))
    elif not _serves_tenants(use, tenancy):
        unless = "only central users come this way"
    elif use.throttle and Backend.REDIS in tenancy.separated and site.app.store.driver in ("redis", None):
        unless = "the store's Redis connection gets the tenant's prefix"
    return Finding(
        subject=use.limiter.name,
        message=f"{capitalised(use.title)} counts by the user's id without the tenant, so on {group.coverage} users of "
        f"different tenants who have the same id share one allowance{unless and ', unless '}{unless}.",
        advice="Start the key with the tenant's id.",
        primary=Label(at, "this key has no tenant"),
        related=group.context(at, *labels),
        severity=Severity.NOTE if unless else SEVERITY,
    )


def _is_separated(use: Use, limit: Limit, tenancy: Tenancy) -> bool:
    """Laravel's rate limiter keeps the store that it was given at start-up, before any tenant was known."""
    if not isinstance(use.limiter, HandLimiter):
        return False
    return all(tally.backend in tenancy.separated for tally in use.limiter.tallies if tally.at == limit.at)


def _serves_tenants(use: Use, tenancy: Tenancy) -> bool:
    """A named limiter may be the skeleton's, on central routes, unless the route's middleware shows otherwise."""
    classes = (written.partition(":")[0] for written in use.routes[0].middleware)
    return (
        use.throttle is None
        or tenancy.everywhere
        or any(name == tenancy.middleware or "tenan" in name.lower() for name in classes)
    )


def _is_bare_id(key: Key) -> bool:
    """Any other part that differs between clients might stand for the tenant."""
    return {part for part in key if part.kind not in SAME_FOR_ALL} == {KeyPart(Part.USER)}
