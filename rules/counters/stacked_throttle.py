r"""Two throttles on one route count each request twice.

Security severity: 5.3
Tags: security, rate-limiting, external/cwe/cwe-799
Examples run on: Laravel 12.67.0

## What happens

Fewer requests pass than either throttle states. With `throttle:60,1` on a group and `throttle:10,1` on a route, 5
requests pass. With `throttle:1,1` on the route none does.

The outer window also replaces the inner one, so `throttle:6,60` inside `throttle:60,1` lets 3 requests through every
minute. Both that and a route which nobody can reach are errors. It is a note if the long-run rate stays as stated, as
when `throttle:10,2` turns into 5 a minute.

Where one group's throttle stacks with several others, they are one finding, at the group's.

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
from itertools import chain
from math import inf

from msgspec import Struct
from msgspec.structs import replace

from auditor.analysis.applied_throttles import AppliedThrottle
from auditor.analysis.counters import Counters, measure
from auditor.analysis.rates import Rate
from auditor.analysis.simulator import SimulatedClient
from auditor.analysis.site import Site
from auditor.analysis.witnesses import Simulation, simplest
from auditor.findings.finding import Cause, Finding, Label, Root, Severity
from auditor.model.release import Feature
from auditor.model.routes import Route
from auditor.source.span import Span
from auditor.wording import listed, times

from ._declarations import context, coverage, subject, written
from ._prefixes import Prefixes
from ._ranges import on_both_ends
from ._stacks import StackedThrottles, around_several, find_stacks

SEVERITY = Severity.WARNING

_MAX_NAMED = 8


class _Effect(Struct, frozen=True):
    """What the throttles of one stack do together, which is the same for the finding on each of them."""

    real: Rate | None
    strictest: Rate
    has_package: bool
    all_conditional: bool


def check(site: Site) -> Iterator[Finding]:
    return on_both_ends(site.counters, _findings)


def _findings(counters: Counters) -> Iterator[Finding]:
    prefixes = Prefixes(counters)
    effects: dict[int, _Effect] = {}
    found = find_stacks(counters)
    roots = around_several(chain.from_iterable(found.values()))
    for stacks in found.values():
        routes = list({id(stack.route): stack.route for stack in stacks}.values())
        route = simplest(routes)
        stack = next(stack for stack in stacks if stack.route is route)
        if id(stack.throttles) not in effects:
            effects[id(stack.throttles)] = _effect(counters, stack)
        finding = _finding(counters, stack, routes, effects[id(stack.throttles)], prefixes)
        yield replace(finding, cause=_cause(stack, effects[id(stack.throttles)], roots, prefixes))


def _effect(counters: Counters, stack: StackedThrottles) -> _Effect:
    return _Effect(
        real=measure(counters.app, stack.throttles, stack.signed_in)[1],
        strictest=min(_rates(stack.throttles), key=lambda rate: rate.attempts or 0),
        has_package=any(applied.throttle.package for applied in stack.throttles),
        all_conditional=all(applied.throttle.conditional for applied in stack.throttles),
    )


def _names(throttles: tuple[AppliedThrottle, ...]) -> str:
    names = [written(applied.throttle) for applied in throttles[:_MAX_NAMED]]
    if len(throttles) > _MAX_NAMED:
        names.append(f"{len(throttles) - _MAX_NAMED:,} more")
    return listed(names)


def _finding(
    counters: Counters, stack: StackedThrottles, routes: list[Route], effect: _Effect, prefixes: Prefixes
) -> Finding:
    route, throttle, real = stack.route, stack.extra.throttle, effect.real
    others = [applied.throttle for applied in stack.throttles[:4] if applied is not stack.extra]
    outrun = _outrun(stack, effect)

    names = _names(stack.throttles)
    counted = times(len(stack.throttles))
    message = f"Each request to {coverage(route, routes)} is counted {counted} on one counter, by {names}."
    if real is not None:
        message += f" {_consequence(effect.strictest, real, outrun)}"
    severity = Severity.ERROR if outrun or (real is not None and real.attempts == 0) else SEVERITY
    if effect.all_conditional:
        severity = Severity.NOTE
        message += " Each is added under a condition that could not be decided, so they may never meet."
    elif not route.used:
        severity = Severity.NOTE
    elif real and not outrun and real.seconds != effect.strictest.seconds and _keeps_pace(real, stack.throttles):
        severity = Severity.NOTE
        message += " That is the same rate in the long run."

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


def _cause(stack: StackedThrottles, effect: _Effect, roots: set[Span], prefixes: Prefixes) -> Cause:
    """Of the stacks under one throttle, the one that lets the fewest pass speaks for the rest."""
    throttle, outer = stack.extra.throttle, stack.kept.at
    is_named = stack.extra.allowances[0].counter.limiter is not None
    change = None if is_named or throttle.package else prefixes.changed(throttle)
    return Cause(
        f"stacks under {outer}",
        rank=(inf if effect.real is None or effect.real.attempts is None else effect.real.attempts,),
        label=f"change this to {change}" if change else "counts the request too",
        advice="Do the same for the other throttles." if change else "",
        root=_root(stack, prefixes) if change and outer in roots else None,
    )


def _root(stack: StackedThrottles, prefixes: Prefixes) -> Root | None:
    outer = stack.kept
    if outer.package or (change := prefixes.changed(outer)) is None:
        return None
    return Root(
        Label(outer.at, "shares its counter with the throttles inside it"),
        f"{written(outer)} spends the same counter as several throttles inside it, so their limits do not hold.",
        f"Change {written(outer)} to {change}, so that it counts apart. "
        "Give the inner throttles their prefixes too, or they still share one counter with each other.",
    )


def _keeps_pace(real: Rate, throttles: tuple[AppliedThrottle, ...]) -> bool:
    """Whether as many pass over time as the slowest of the throttles allows."""
    passed, window = real.attempts or 0, real.seconds or 0
    return passed > 0 and any(
        each.attempts and each.seconds and passed * each.seconds >= each.attempts * window for each in _rates(throttles)
    )


def _rates(throttles: tuple[AppliedThrottle, ...]) -> list[Rate]:
    return [allowance.rate for applied in throttles for allowance in applied.allowances]


def _outrun(stack: StackedThrottles, effect: _Effect) -> Rate | None:
    """This throttle's limit, or a package's, if a shorter window replaces its own and lets a client exceed it."""
    real = effect.real
    if real is None or not real.attempts or not real.seconds or stack.extra.allowances[0].counter.limiter is not None:
        return None
    for rate in _rates(_own_and_of_packages(stack, effect)):
        windows = -(-(rate.seconds or 0) // real.seconds)
        if windows * real.attempts > (rate.attempts or 0):
            return rate
    return None


def _own_and_of_packages(stack: StackedThrottles, effect: _Effect) -> tuple[AppliedThrottle, ...]:
    """Outermost first."""
    if not effect.has_package:
        return (stack.extra,)
    return tuple(applied for applied in stack.throttles if applied is stack.extra or applied.throttle.package)


def _consequence(strictest: Rate, real: Rate, outrun: Rate | None) -> str:
    if real.attempts == 0:
        return "No request ever passes: even the first gets a 429."
    if outrun:
        return f"The outer window wins, so {real} pass, again and again, although the limit is {outrun}."
    if real.seconds != strictest.seconds:
        return f"The outer window wins, so the limit of {strictest} turns into {real}."
    return f"Only {real} pass, although the limit is {strictest}." if real != strictest else f"{real} pass."
