r"""All clients, or all guests, share one allowance.

Security severity: 5.3
Tags: security, rate-limiting, external/cwe/cwe-770
Examples run on: Laravel 12.67.0

## What happens

One client can use up the limit, and everybody else then gets a 429 until the window ends. Ordinary traffic does the
same once the site is busy enough. This applies to named limiters and throttle subclasses, and to a hand-written limiter
whose key is the user alone.

It is a note when the sharing looks intended: the key is a constant that you wrote, or the same list also has a limit
for each client.

## Why

A named limiter counts by its name and the value given to `by()`. With no `by()`, that is one counter.
`by($request->user()?->id)` is null for every guest. It is null for signed-in users too if the throttle runs before the
middleware that signs them in, and Laravel moves throttles ahead of middleware that is not in its priority list.

## How to fix

Give `by()` a value for every client: the user's id, and the address where there is no user. For a limit that is meant
to cover everyone, write a constant such as `by('all')`.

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
        RateLimiter::for('search', fn () => Limit::perMinute(30));
    }
}
```

`routes/web.php`

```php
<?php

Route::get('/search', fn () => 'results')->middleware('throttle:search');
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
        RateLimiter::for('search', fn ($request) => Limit::perMinute(30)->by($request->user()?->id ?: $request->ip()));
    }
}
```

`routes/web.php`

```php
<?php

Route::get('/search', fn () => 'results')->middleware('throttle:search');
```
"""

import re
from collections.abc import Iterator

from auditor.analysis.site import Site
from auditor.findings.finding import Finding, Label, Severity
from auditor.model.keys import Key, Limit, Part, is_shared
from auditor.wording import capitalised

from ._uses import Use, UseGroup, allowance, grouped, second_client_is_refused, uses

SEVERITY = Severity.WARNING


def check(site: Site) -> Iterator[Finding]:
    shared = (
        ((use.limiter.name, limit.at), use)
        for use in uses(site)
        for limit, _ in use.limits()
        if _is_always_shared(use, limit) and use.served and not _was_chained(use, limit)
        if use.throttle or (not use.has_user and _lacks_its_user(use, limit))
    )
    for (_, at), group in grouped(shared).items():
        found = [(use, *each) for use in group.members for each in use.limits() if each[0].at == at]
        found = [(use, limit, outcome) for use, limit, outcome in found if is_shared(limit.key)]
        yield _finding(site, group, found[0][1], all(_is_meant(*each) for each in found))


def _is_always_shared(use: Use, limit: Limit) -> bool:
    """An empty key that is one alternative among others may lie on a path that no request takes."""
    return is_shared(limit.key) and all(is_shared(other.key) for other, _ in use.limits() if other.at == limit.at)


def _was_chained(use: Use, limit: Limit) -> bool:
    """Its key went with the limit that it replaced, which `ineffective-limiter` reports."""
    return any(lost.by == limit.at and lost.limit.keyed_at for lost in use.limiter.lost)


def _is_meant(use: Use, limit: Limit, outcome: tuple[Limit, ...]) -> bool:
    if not all(is_shared(other.key) for other in outcome):
        return True
    return bool(limit.key) and not _lacks_its_user(use, limit)


def _lacks_its_user(use: Use, limit: Limit) -> bool:
    """Whether the key is all that is left of a user's key when the user is null."""
    keys = (other.key for outcome in use.limiter.user.outcomes for other in outcome if other.at == limit.at)
    left = _constants(limit.key)
    hashed = re.search("[0-9a-f]{32}", left) is not None
    return any(not is_shared(key) and (hashed or _constants(key) == left) for key in keys)


def _constants(key: Key) -> str:
    return "".join(part.name for part in key if part.kind is Part.CONSTANT)


def _finding(site: Site, group: UseGroup, limit: Limit, meant: bool) -> Finding:
    use, kinds = group.use, {member.signed_in for member in group.members}
    whom = "all clients" if len(kinds) == 2 else "all signed-in users" if True in kinds else "all guests"
    advice = "Key it by the client: ->by($request->user()?->id ?: $request->ip())."
    if use.throttle is None or use.throttle.override:
        advice = "Put the client in the key: $request->user()?->id ?: $request->ip()."
    if limit.keyed_at is None:
        cause = "has no by()"
    elif not _lacks_its_user(use, limit):
        cause = "has the same key for everyone"
    elif any(member.signed_in and not member.has_user for member in group.members):
        cause = "is keyed by the user but runs before any user is known"
        advice += " To count by user, run the middleware that signs them in first, through the priority list."
    else:
        cause = "is keyed by the user alone"
    at = limit.keyed_at or limit.at
    return Finding(
        subject=use.limiter.name,
        message=f"{capitalised(use.title)} {cause}, so {whom} of {group.coverage} share one "
        f"{allowance(limit)}. One of them can use it up for the rest.",
        advice=f"Nothing, if that is what you want. Otherwise: {advice}" if meant else advice,
        primary=Label(at, f"one counter for {whom}"),
        related=group.context(at),
        severity=Severity.NOTE if meant else SEVERITY,
        witness=group.witness(site, second_client_is_refused(use.client, "another client's first request")),
    )
