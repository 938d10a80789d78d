r"""A limit is written in such a way that it is never reached.

Security severity: 5.3
Tags: security, rate-limiting, external/cwe/cwe-770
Examples run on: Laravel 12.67.0

## What happens

The limit is in the source and has no effect. If it was a named limiter's only one, the route is not limited at all, and
the finding is an error.

## Why

Laravel takes a callback that returns nothing to mean no limit. And `perMinute()`, `perDay()` and their like are static
factories: in `Limit::perMinute(5)->by($key)->perDay(100)`, the last call makes a new limit, with no key, and drops the
first.

`RateLimiter::tooManyAttempts()` only reads a count, and `hit()` adds to it. The rule reports a key that no code of the
app's can count under. The count is an ordinary cache entry, so `Cache::put()` or `remember()` with that key mixes it up
with the cached value.

## How to fix

Return the limit. To apply several, return them in an array, each with a key of its own. Where no limit is meant,
return `Limit::none()`. Call `hit()` with the very key that you check, and use that key for nothing else.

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

from msgspec.structs import replace

from auditor.analysis.site import Site
from auditor.analysis.witnesses import Simulation
from auditor.findings.finding import Finding, Label, Severity
from auditor.model.limiters import Limiter, LostLimit, Slip
from auditor.model.routes import Route
from auditor.source.span import Span

from ._uses import UseGroup, grouped, size, uses

SEVERITY = Severity.WARNING

_CAUSES = {
    Slip.NOT_RETURNED: "the callback does not return it",
    Slip.CHAINED: "the next call in the chain starts a new limit and throws this one away",
    Slip.NEVER_COUNTED: "it asks for the count, and nothing adds to the count under this key",
    Slip.COUNTED_WHEN_FULL: "a request is counted only once the limit is reached, which so never happens",
    Slip.OVERWRITTEN: "the count and this cached value have one key, so one takes the other's place",
}
_ADVICE = {
    Slip.NOT_RETURNED: "Put `return` before the limit.",
    Slip.CHAINED: "Return the limits in an array, each with a by() and a key of its own.",
    Slip.NEVER_COUNTED: "Call RateLimiter::hit() with the same key for each attempt that passes the check.",
    Slip.COUNTED_WHEN_FULL: "Move RateLimiter::hit() out of the branch that refuses, to after it.",
    Slip.OVERWRITTEN: "Give the cached value a key of its own.",
}
_BY = {
    Slip.CHAINED: "starts a new limit",
    Slip.NEVER_COUNTED: "counts under another key",
    Slip.COUNTED_WHEN_FULL: "counts only what is refused",
    Slip.OVERWRITTEN: "reads the count",
}


def check(site: Site) -> Iterator[Finding]:
    found = (
        ((use.throttle and use.limiter.name, lost.limit.at), use) for use in uses(site) for lost in use.limiter.lost
    )
    by_limiter: dict[int, dict[Span, LostLimit]] = {}
    for (_, at), group in grouped(found).items():
        limiter = group.use.limiter
        if id(limiter) not in by_limiter:
            by_limiter[id(limiter)] = {lost.limit.at: lost for lost in reversed(limiter.lost)}
        yield _finding(site, group, by_limiter[id(limiter)][at])
    for limiter in site.app.limiters.values():
        if limiter.job_at is not None:
            where = f"the limiter '{limiter.name}' never applies to its jobs"
            yield from (_lost(limiter, lost, where, (Label(limiter.job_at, "used here"),)) for lost in limiter.lost)


def _lost(limiter: Limiter, lost: LostLimit, where: str, context: tuple[Label, ...]) -> Finding:
    limit = lost.limit
    return Finding(
        subject=limiter.name,
        message=f"The limit{f' of {size(limit)}' * (limit.attempts is not None)} in {where}: {_CAUSES[lost.slip]}.",
        advice=_ADVICE[lost.slip],
        primary=Label(limit.at, "takes the count's place" if lost.slip is Slip.OVERWRITTEN else "never applies"),
        related=(*context, *([Label(lost.by, _BY[lost.slip])] if lost.by else [])),
        severity=SEVERITY,
    )


def _finding(site: Site, group: UseGroup, lost: LostLimit) -> Finding:
    use, limit = group.use, lost.limit
    unlimited = use.throttle is not None and all(member.answer.outcomes == ((),) for member in group.members)

    def play(simulation: Simulation, route: Route) -> bool:
        count = (limit.attempts or 0) + 1
        return count > 1 and simulation.send(route, count, use.client, note="the last one should be refused") == count

    finding = _lost(use.limiter, lost, f"{use.title} never applies to {group.coverage}", group.context(limit.at))
    return replace(
        finding,
        message=finding.message + " The limiter lets every request through." * unlimited,
        severity=Severity.ERROR if unlimited else SEVERITY,
        witness=() if lost.slip is Slip.OVERWRITTEN else group.witness(site, play),
    )
