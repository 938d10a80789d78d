r"""A limiter builds a limit that Laravel never gets.

Security severity: 5.3
Tags: security, rate-limiting, external/cwe/cwe-770
Examples run on: Laravel 12.67.0

## What happens

The limit is in the source and has no effect. If it was the only one, the route is not limited at all, and the finding
is an error.

## Why

Laravel takes a callback that returns nothing to mean no limit. And `perMinute()`, `perDay()` and their like are static
factories: in `Limit::perMinute(5)->by($key)->perDay(100)`, the last call makes a new limit, with no key, and drops the
first.

## How to fix

Return the limit. To apply several, return them in an array, each with a key of its own. Where no limit is meant,
return `Limit::none()`.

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
        RateLimiter::for('exports', function ($request) {
            Limit::perHour(3)->by($request->ip());
        });
    }
}
```

`routes/web.php`

```php
<?php

Route::post('/export', fn () => 'queued')->middleware('throttle:exports');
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
        RateLimiter::for('exports', function ($request) {
            return Limit::perHour(3)->by($request->ip());
        });
    }
}
```

`routes/web.php`

```php
<?php

Route::post('/export', fn () => 'queued')->middleware('throttle:exports');
```
"""

from collections.abc import Iterator

from auditor.analysis.rates import Rate
from auditor.analysis.site import Site
from auditor.analysis.witnesses import Simulation
from auditor.findings.finding import Finding, Label, Severity
from auditor.model.limiters import LostLimit, Slip
from auditor.model.routes import Route
from auditor.source.span import Span

from ._uses import UseGroup, grouped, uses

SEVERITY = Severity.WARNING

_CAUSES = {
    Slip.NOT_RETURNED: "the callback does not return it",
    Slip.CHAINED: "the next call in the chain starts a new limit and throws this one away",
}
_ADVICE = {
    Slip.NOT_RETURNED: "Put `return` before the limit.",
    Slip.CHAINED: "Return the limits in an array, each with a by() and a key of its own.",
}


def check(site: Site) -> Iterator[Finding]:
    found = (((use.limiter.name, lost.limit.at), use) for use in uses(site) for lost in use.limiter.lost)
    by_limiter: dict[int, dict[Span, LostLimit]] = {}
    for (_, at), group in grouped(found).items():
        limiter = group.use.limiter
        if id(limiter) not in by_limiter:
            by_limiter[id(limiter)] = {lost.limit.at: lost for lost in reversed(limiter.lost)}
        yield _finding(site, group, by_limiter[id(limiter)][at])


def _finding(site: Site, group: UseGroup, lost: LostLimit) -> Finding:
    use, limit = group.use, lost.limit
    unlimited = all(member.answer.outcomes == ((),) for member in group.members)

    def play(simulation: Simulation, route: Route) -> bool:
        count = (limit.attempts or 0) + 1
        return count > 1 and simulation.send(route, count, use.client, note="the last one should be refused") == count

    return Finding(
        subject=use.limiter.name,
        message=f"The limit of {Rate(limit.attempts, limit.seconds)} in {use.title} never applies to {group.coverage}: "
        f"{_CAUSES[lost.slip]}.{' The limiter lets every request through.' * unlimited}",
        advice=_ADVICE[lost.slip],
        primary=Label(limit.at, "never applies"),
        related=group.context(limit.at, *([Label(lost.by, "starts a new limit")] if lost.by else [])),
        severity=Severity.ERROR if unlimited else SEVERITY,
        witness=group.witness(site, play),
    )
