r"""Two throttles on one route count each request twice.

Security severity: 5.3
Tags: security, rate-limiting, external/cwe/cwe-799
Examples run on: Laravel 12.67.0

## What happens

Fewer requests pass than either throttle states. With `throttle:60,1` on a group and `throttle:10,1` on a route, 5
requests pass. With `throttle:1,1` on the route none does.

The outer window also replaces the inner one, so `throttle:6,60` inside `throttle:60,1` lets 3 requests through every
minute. Both that and a route which nobody can reach are errors.

## Why

Plain throttles keep one counter for each client, and each of them adds one to it. The first to count a request fixes
the window. Laravel drops a repeated throttle only when the two are spelt exactly alike, so one named limiter also
counts twice when two different classes run it.

## How to fix

From Laravel 6, give the inner throttle a prefix as its third parameter; `laraudit check --fix` does this. From
Laravel 8 you can also make either one a named limiter.

The outer throttle is often in the `api` group: look in `app/Http/Kernel.php`, or for `throttleApi()` in
`bootstrap/app.php`. On Laravel 5, move the route out of that group.

## Bad example

`routes/web.php`

```php
<?php

Route::middleware('throttle:60,1')->group(function () {
    Route::get('/orders', fn () => 'orders');
    Route::get('/export', fn () => 'report')->middleware('throttle:10,1');
});
```

## Good example

`routes/web.php`

```php
<?php

Route::middleware('throttle:60,1')->group(function () {
    Route::get('/orders', fn () => 'orders');
    Route::get('/export', fn () => 'report')->middleware('throttle:10,1,export');
});
```
"""

from collections.abc import Iterator

from auditor.analysis.applied_throttles import AppliedThrottle
from auditor.analysis.counters import Counters, measure
from auditor.analysis.rates import Rate
from auditor.analysis.simulator import SimulatedClient
from auditor.analysis.site import Site
from auditor.analysis.witnesses import Simulation, simplest
from auditor.findings.finding import Finding, Label, Severity
from auditor.model.release import Feature
from auditor.wording import listed, times

from ._declarations import context, coverage, subject, written
from ._prefixes import Prefixes
from ._ranges import on_both_ends
from ._stacks import StackedThrottles, find_stacks

SEVERITY = Severity.WARNING


def check(site: Site) -> Iterator[Finding]:
    return on_both_ends(site.counters, _findings)


def _findings(counters: Counters) -> Iterator[Finding]:
    prefixes = Prefixes(counters)
    for stacks in find_stacks(counters).values():
        yield _finding(counters, stacks, prefixes)


def _finding(counters: Counters, stacks: list[StackedThrottles], prefixes: Prefixes) -> Finding:
    routes = list({id(stack.route): stack.route for stack in stacks}.values())
    route = simplest(routes)
    stack = next(stack for stack in stacks if stack.route is route)
    throttle = stack.extra.throttle
    others = [applied.throttle for applied in stack.throttles if applied is not stack.extra]
    real = measure(counters.app, stack.throttles, stack.signed_in)[1]
    outrun = _outrun(stack, real)

    names = listed(written(applied.throttle) for applied in stack.throttles)
    counted = times(len(stack.throttles))
    message = f"Each request to {coverage(route, routes)} is counted {counted} on one counter, by {names}."
    if real is not None:
        message += f" {_consequence(stack.throttles, real, outrun)}"
    severity = Severity.ERROR if outrun or (real is not None and real.attempts == 0) else SEVERITY
    if throttle.conditional and all(other.conditional for other in others):
        severity = Severity.NOTE
        message += " Each is added under a condition that could not be decided, so they may never meet."
    elif not route.used:
        severity = Severity.NOTE

    simulation = Simulation(counters)
    client = SimulatedClient(signed_in=stack.signed_in)
    simulation.exhaust(route, client, note=f"each request costs {len(stack.throttles)}")
    if outrun and real is not None:
        simulation.send(route, 1, client, wait=real.seconds or 0, note=f"allowed again, despite the limit of {outrun}")

    key = stack.extra.allowances[0].counter
    if key.limiter is not None:
        advice = "Remove one of the two, or write both with the same class, so that Laravel runs the limiter once."
    elif counters.app.release.newest_has(Feature.THROTTLE_PREFIX):
        advice = prefixes.advice(throttle)
    else:
        advice = "Keep one throttle on the route: before Laravel 6 there is no prefix to set them apart."
    return Finding(
        subject=subject(throttle, routes),
        message=message,
        advice=advice,
        primary=Label(throttle.at, "counts the request again"),
        related=(*context(throttle, route), *(Label(other.at, "counts the same request") for other in others[:3])),
        severity=severity,
        witness=simulation.witness,
        fix=prefixes.fix(throttle) if key.limiter is None and severity > Severity.NOTE else (),
        counter=counters.counter(key).id,
    )


def _rates(throttles: tuple[AppliedThrottle, ...]) -> list[Rate]:
    return [allowance.rate for applied in throttles for allowance in applied.allowances]


def _outrun(stack: StackedThrottles, real: Rate | None) -> Rate | None:
    """This throttle's limit, or a package's, if a shorter window replaces its own and lets a client exceed it."""
    if real is None or not real.attempts or not real.seconds or stack.extra.allowances[0].counter.limiter is not None:
        return None
    for rate in _rates(
        tuple(applied for applied in stack.throttles if applied is stack.extra or applied.throttle.package)
    ):
        windows = -(-(rate.seconds or 0) // real.seconds)
        if windows * real.attempts > (rate.attempts or 0):
            return rate
    return None


def _consequence(throttles: tuple[AppliedThrottle, ...], real: Rate, outrun: Rate | None) -> str:
    if real.attempts == 0:
        return "No request ever passes: even the first gets a 429."
    if outrun:
        return f"The outer window wins, so {real} pass, again and again, although the limit is {outrun}."
    strictest = min(_rates(throttles), key=lambda rate: rate.attempts or 0)
    return f"Only {real} pass, although the limit is {strictest}." if real != strictest else f"{real} pass."
