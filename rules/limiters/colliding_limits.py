r"""Several limits in one list have the same key.

Security severity: 5.3
Tags: security, rate-limiting, external/cwe/cwe-770
Examples run on: Laravel 10.50.3

## What happens

Up to Laravel 11.28, each request is counted once for each of the limits, and the first limit's window is used for all
of them. With 6 a minute and 100 a day, a client gets 3 a minute, all day long.

From 11.29.0 to 11.34.2 it is an error: Laravel replaces the repeated key and leaves the client out of it, so all
clients share the counters. Later releases keep the limits apart, unless their numbers are equal too.

The `RateLimited` job middleware counts in the same way, and there limits with no key collide too. Where the later limit
is 1, the earlier one uses it up, and no job ever runs.

## Why

A counter is named by the limiter and the key, and older releases put nothing else in it. Keys that look different can
still be equal: for a guest, `$request->user()?->id ?: $request->ip()` is the same as `$request->ip()`.

## How to fix

Start each key with a word of its own. That works on every release.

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
        RateLimiter::for('translate', fn ($request) => [
            Limit::perMinute(6)->by($request->ip()),
            Limit::perDay(100)->by($request->ip()),
        ]);
    }
}
```

`routes/web.php`

```php
<?php

Route::post('/translate', fn () => 'hola')->middleware('throttle:translate');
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
        RateLimiter::for('translate', fn ($request) => [
            Limit::perMinute(6)->by('minute:'.$request->ip()),
            Limit::perDay(100)->by('day:'.$request->ip()),
        ]);
    }
}
```

`routes/web.php`

```php
<?php

Route::post('/translate', fn () => 'hola')->middleware('throttle:translate');
```
"""

from collections.abc import Iterator

from auditor.analysis.rates import Rate
from auditor.analysis.site import Site
from auditor.findings.finding import Finding, Label, Severity
from auditor.model.keys import Key, Limit, Part, is_shared
from auditor.model.limiters import Answer
from auditor.model.release import Feature, Release
from auditor.source.span import Span
from auditor.wording import capitalised, times

from ._uses import UseGroup, grouped, second_client_is_refused, uses

SEVERITY = Severity.WARNING

_COLLIDE = "each request is counted {times}, and all of them use the first one's window"
_ADVICE = "Start each key with a word of its own, as in ->by('minute:'.$key) and ->by('day:'.$key)."
_POOL = "Laravel 11.29.0 to 11.34.2 drop that key, so all clients share the counters"


def check(site: Site) -> Iterator[Finding]:
    release = site.app.release
    clashing = (use for use in uses(site) if use.throttle and _clash(release, use.answer) and use.served)
    for group in grouped((use.limiter.name, use) for use in clashing).values():
        yield _finding(site, group, _clash(release, group.use.answer))
    for limiter in site.app.limiters.values():
        may_collide = release.has(Feature.EQUAL_KEYS_COLLIDE) is not False
        if limiter.job_at and (limits := _clash(release, limiter.guest, with_no_key=may_collide)):
            yield _for_jobs(release, limiter.name, limiter.job_at, limits)


def _clash(release: Release, answer: Answer, *, with_no_key: bool = False) -> list[Limit]:
    """The first limits that may share a counter. On a route, to have no key at all is `unkeyed-limiter`."""
    kept_apart = all(
        release.has(feature) is False for feature in (Feature.EQUAL_KEYS_COLLIDE, Feature.EQUAL_KEYS_POOL_CLIENTS)
    )
    for outcome in answer.outcomes:
        alike: dict[tuple[Key, Rate | None], list[Limit]] = {}
        for limit in outcome:
            rate = Rate(limit.attempts, limit.seconds)
            surely_equal = (limit.key or with_no_key) and all(part.kind is not Part.UNKNOWN for part in limit.key)
            if surely_equal and not (kept_apart and None in (rate.attempts, rate.seconds)):
                alike.setdefault((limit.key, rate if kept_apart else None), []).append(limit)
        if limits := next((limits for limits in alike.values() if len(limits) > 1), None):
            return limits
    return []


def _for_jobs(release: Release, name: str, used_at: Span, limits: list[Limit]) -> Finding:
    rates, severity = [Rate(limit.attempts, limit.seconds) for limit in limits], SEVERITY
    if release.newest_has(Feature.EQUAL_KEYS_POOL_CLIENTS) and limits[0].key:
        outcome = "Laravel 11.29.0 to 11.34.2 drop that key, so all jobs share the counters."
        severity = Severity.NOTE if is_shared(limits[0].key) else SEVERITY
    elif release.newest_has(Feature.EQUAL_KEYS_COLLIDE) or len(set(rates)) == 1:
        outcome = f"On Laravel {release.text} each job is counted {times(len(limits))}, in the first one's window."
        if any(rate.attempts is not None and rate.attempts <= place for place, rate in enumerate(rates)):
            outcome += " A job uses up the later limit before it gets there, so none ever runs."
    else:
        severity = Severity.NOTE
        outcome = f"That works from Laravel 11.35, but {release.text} allows older ones, on which they share a counter."
    first, second = (limit.keyed_at or limit.at for limit in limits[:2])
    return Finding(
        subject=name,
        message=f"The job limiter '{name}' gives {' and '.join(map(str, rates))} the same key. {outcome}",
        advice=_ADVICE if limits[0].key else "Give each limit a key of its own, as in ->by('minute') and ->by('day').",
        primary=Label(second, "repeats the key"),
        related=(Label(first, f"the key of {rates[0]}"), Label(used_at, "used here")),
        severity=severity,
    )


def _finding(site: Site, group: UseGroup, limits: list[Limit]) -> Finding:
    release, use = site.app.release, group.use
    rates = [Rate(limit.attempts, limit.seconds) for limit in limits]
    collide = _COLLIDE.format(times=times(len(limits)))
    witness = group.witness(site, lambda simulation, route: simulation.exhaust(route, use.client) is not None)
    severity = SEVERITY
    if release.newest_has(Feature.EQUAL_KEYS_POOL_CLIENTS):
        severity, outcome = Severity.ERROR, f"{_POOL}."
        witness = group.witness(site, second_client_is_refused(use.client, "another client's first request"))
    elif release.newest_has(Feature.EQUAL_KEYS_COLLIDE) or len(set(rates)) == 1:
        outcome = f"On Laravel {release.text} {collide}."
        if witness and witness[0].statuses[0][0] == 200:
            outcome += f" A client is refused after {witness[0].statuses[0][1]:,}."
    else:
        severity, witness = Severity.NOTE, ()
        outcome = (
            f"That works from Laravel 11.35, but {release.text} allows older ones. {_POOL}; before those, {collide}."
        )
    places = [limit.keyed_at or limit.at for limit in limits]
    clients = "" if len({member.signed_in for member in group.members}) == 2 or use.signed_in else " for a guest"
    return Finding(
        subject=use.limiter.name,
        message=f"{capitalised(use.title)} of {group.coverage} gives {' and '.join(map(str, rates))} the same "
        f"key{clients}. {outcome}",
        advice=_ADVICE,
        primary=Label(places[1], "repeats the key"),
        related=group.context(places[1], Label(places[0], f"the key of {rates[0]}")),
        severity=severity,
        witness=witness,
    )
