r"""A throttle names a limiter that is not defined.

Tags: rate-limiting, reliability
Examples run on: Laravel 12.67.0

## What happens

From Laravel 11.3, every request to the route gets a 500. On earlier releases a client gets one request a minute, and
none if it has just used another plain throttle.

A limiter that is defined only while the routes load works until `route:cache` or `optimize` runs. It is a warning if a
script, an image, a deploy job or the app's own code runs one of these commands, and otherwise a note.

## Why

`throttle:name` needs a `RateLimiter::for('name', ...)` with exactly that name. From Laravel 11 the skeleton no longer
defines `api`, and `throttleApi()` only refers to it. Once routes are cached, Laravel does not load the route files.

`ThrottleRequests::handle()` looks a name up only when it gets exactly three arguments. A wrapper or a subclass that
passes on its own defaults as well loses every named limiter.

## How to fix

Define the limiter in `AppServiceProvider::boot()`. Up to Laravel 10, `RouteServiceProvider::boot()` is the usual place,
outside the callback of `routes()`. In a wrapper, pass on only the parameters that it was given.

## Bad example

`routes/api.php`

```php
<?php

Route::get('/stock', fn () => ['in_stock' => 4])->middleware('throttle:api');
```

## Good example

`routes/api.php`

```php
<?php

Route::get('/stock', fn () => ['in_stock' => 4])->middleware('throttle:api');
```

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
        RateLimiter::for('api', fn ($request) => Limit::perMinute(60)->by($request->user()?->id ?: $request->ip()));
    }
}
```
"""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from auditor.analysis.caches import ROUTES, caching
from auditor.analysis.counters import Counters, Declaration, audiences, declaration
from auditor.analysis.simulator import SimulatedClient
from auditor.analysis.site import Site
from auditor.analysis.witnesses import Simulation, simplest
from auditor.errors import suggest
from auditor.findings.finding import Cause, Finding, Label, Severity
from auditor.model.limiters import MissedName
from auditor.model.parameters import Misreading
from auditor.model.release import Feature, Release
from auditor.model.routes import Route, Throttle
from auditor.model.witness import Step
from auditor.source.span import Span
from auditor.wording import route_title

from ..caching._evidence import cache_labels, runs
from ..counters._declarations import context, coverage
from ..proxies._evidence import plain_step
from ._spelling import NameIndex
from ._uses import UseGroup, grouped, uses

SEVERITY = Severity.ERROR

_USUAL_NAMES = ("", "api", "auth", "laravel", "login", "web")  # of the limiters that apps define themselves
_ATTRIBUTE_WORDS = ("_limit", "quota", "max_", "_per_")


def check(site: Site) -> Iterator[Finding]:
    undefined: dict[Declaration, tuple[Throttle, dict[int, Route]]] = {}
    for route, _, throttles in site.counters.visits():
        for applied in throttles:
            if applied.misreading is Misreading.UNDEFINED_LIMITER:
                undefined.setdefault(declaration(applied.throttle), (applied.throttle, {}))[1][id(route)] = route
    names = NameIndex(site.app.limiters)
    for throttle, routes in undefined.values():
        yield _nowhere(site, throttle, list(routes.values()), names)
    yield from _missed(site)
    kept = {name: limiter for name, limiter in site.app.limiters.items() if not limiter.in_route_file}
    if len(kept) < len(site.app.limiters):
        cached = Counters(replace(site.app, limiters=kept))
        for group in grouped((use.limiter.name, use) for use in uses(site) if use.limiter.in_route_file).values():
            yield _in_route_file(site, group, cached)


def _nowhere(site: Site, throttle: Throttle, routes: list[Route], names: NameIndex) -> Finding:
    name, route = throttle.parameters, simplest(routes)
    severity, caveat = Severity.WARNING if throttle.conditional else SEVERITY, ""
    if not throttle.guests and any(word in name for word in _ATTRIBUTE_WORDS):
        severity, caveat = Severity.NOTE, f" That is unless every user has an attribute '{name}' that holds the limit."
    elif (package := _namesake(site, name)) is not None:
        severity, caveat = Severity.NOTE, f" That is unless {package}, which was not read, defines it."
    return Finding(
        subject=name,
        message=f"No limiter is named '{name}', and {coverage(route, routes)} uses it. "
        f"{_outcome(site.app.release)}{caveat}",
        advice=f"Define it with RateLimiter::for('{name}', ...) in a provider's boot(), or "
        f"{suggest(name, names.near(name), 'name another.')}",
        primary=Label(throttle.at, "is not defined"),
        related=context(throttle, route),
        severity=severity,
        witness=_witness(site.counters, route, ""),
    )


def _missed(site: Site) -> Iterator[Finding]:
    by_call: dict[Span, list[MissedName]] = {}
    for missed in site.app.missed_names:
        by_call.setdefault(missed.at, []).append(missed)
    for at, found in by_call.items():
        routes = {id(site.app.routes[each.route]): each for each in found}
        route = simplest(site.app.routes[each.route] for each in found)
        covered = coverage(route, [site.app.routes[each.route] for each in routes.values()])
        missed, throws = routes[id(route)], site.app.release.has(Feature.MISSING_LIMITER_THROWS)
        yield Finding(
            subject=f"names given to {at.file.rpartition('/')[2].removesuffix('.php')}",
            message=f"Laravel's throttle looks a limiter up only when handle() gets three arguments, so here it "
            f"does not find '{missed.name}' for {covered}. {_outcome(site.app.release)}",
            advice="Pass on only what the route gave: take `...$parameters`, and call "
            "handle($request, $next, ...$parameters).",
            primary=Label(at, "loses the limiter's name"),
            related=(Label(route.at, route_title(route)),),
            severity=Severity.WARNING if missed.conditional else SEVERITY,
            witness=(plain_step(route, 500),) if throws and route.guests and not missed.conditional else (),
        )


def _namesake(site: Site, limiter: str) -> str | None:
    """An unread package that a limiter's name begins with, as acme/messenger and messenger-api."""
    first = re.split(r"[\W_]", limiter.lower())[0]
    packages = (name for name in site.app.wiring.unread if name.count("/") == 1 and first not in _USUAL_NAMES)
    return next((name for name in packages if first in re.split(r"[\W_]", name.partition("/")[2])), None)


def _in_route_file(site: Site, group: UseGroup, cached: Counters) -> Finding:
    """`cached` has the counters as they are after route:cache."""
    limiter, route, commands = group.use.limiter, group.route, caching(site, ROUTES)
    throttles = tuple(replace(throttle, limiter=None) for throttle in route.throttles)
    return Finding(
        subject=limiter.name,
        message=f"The limiter '{limiter.name}' of {group.coverage} is defined while the routes load, so it is missing "
        f"after route:cache. {_outcome(site.app.release)} {runs(commands, ROUTES)}",
        advice="Move the RateLimiter::for() call to a provider's boot().",
        primary=Label(limiter.at, "is skipped once routes are cached"),
        related=(*group.context(limiter.at), *cache_labels(commands)),
        witness=_witness(cached, replace(route, throttles=throttles), "after php artisan route:cache"),
        severity=Severity.WARNING if commands else Severity.NOTE,
        cause=Cause(
            f"limiters in {limiter.at.file}",
            label=f"'{limiter.name}' is skipped too",
            advice="Do the same for the other limiters.",
        ),
    )


def _outcome(release: Release) -> str:
    throws = release.has(Feature.MISSING_LIMITER_THROWS)
    if throws is None:
        return "From Laravel 11.3 every request then gets a 500; before, a client gets one request a minute."
    return "Every request then gets a 500." if throws else "A client then gets one request a minute."


def _witness(counters: Counters, route: Route, note: str) -> tuple[Step, ...]:
    simulation = Simulation(counters)
    simulation.exhaust(route, SimulatedClient(signed_in=audiences(route)[0]), note=note)
    return simulation.witness
