r"""A call of withoutMiddleware names a throttle and removes nothing.

Tags: reliability, rate-limiting
Examples run on: Laravel 12.67.0

## What happens

A route that is meant to be exempt, such as a webhook, is still throttled. Its callers get 429s under load.

If the route inherits no throttle, the call is only a leftover, and this is a note.

## Why

`withoutMiddleware` compares whole strings, parameters included, once aliases are resolved. So neither `'throttle'` nor
`ThrottleRequests::class` removes `throttle:api` or `throttle:60,1`. Global middleware cannot be removed at all.

## How to fix

Repeat the throttle exactly as the group has it. Up to Laravel 10 the `api` group is in `app/Http/Kernel.php`. From
Laravel 11, `throttleApi()` in `bootstrap/app.php` adds `throttle:api`, and without that call there is nothing to
remove.

## Bad example

`routes/web.php`

```php
<?php

Route::middleware('throttle:60,1')->group(function () {
    Route::get('/orders', fn () => 'orders');
    Route::post('/webhook', fn () => 'received')->withoutMiddleware('throttle');
});
```

## Good example

`routes/web.php`

```php
<?php

Route::middleware('throttle:60,1')->group(function () {
    Route::get('/orders', fn () => 'orders');
    Route::post('/webhook', fn () => 'received')->withoutMiddleware('throttle:60,1');
});
```
"""

from collections.abc import Iterator

from auditor.analysis.counters import audiences
from auditor.analysis.simulator import SimulatedClient
from auditor.analysis.site import Site
from auditor.analysis.witnesses import Simulation
from auditor.findings.finding import Finding, Label, Severity
from auditor.model.routes import IdleRemoval, Throttle
from auditor.wording import plural, route_title

from ._declarations import follows, written

SEVERITY = Severity.WARNING


def check(site: Site) -> Iterator[Finding]:
    for removal in site.app.idle_removals:
        title = route_title(removal.route)
        primary = Label(removal.at, "removes nothing")
        inherited = [throttle for throttle in removal.route.throttles if not _is_replacement(throttle, removal)]
        running = inherited or site.app.global_throttles
        if not running:
            yield Finding(
                subject=removal.written,
                message=f"Excluding {removal.written} removes nothing, because {title} inherits no throttle.",
                advice="Delete the exclusion.",
                primary=primary,
                severity=Severity.NOTE,
            )
            continue

        simulation = Simulation(site.counters)
        client = SimulatedClient(signed_in=audiences(removal.route)[0])
        passed = simulation.exhaust(removal.route, client, note="still throttled")
        effect = f", and answers 429 after {plural(passed, 'request')}" if passed else ""
        if inherited:
            cause = "the class and the parameters must both match"
            advice = f"Exclude it exactly as it is declared: withoutMiddleware({_in_php(inherited[0])})."
        else:
            cause = "no route can exclude global middleware"
            advice = "Move the throttle to a middleware group, or have its limiter return Limit::none() for this route."
        yield Finding(
            subject=removal.written,
            message=f"Excluding {removal.written} removes nothing, because {cause}. "
            f"{title} still runs {' and '.join(map(written, running))}{effect}.",
            advice=advice,
            primary=primary,
            related=tuple(Label(throttle.at, "still runs") for throttle in running[:3]),
            witness=simulation.witness,
            severity=SEVERITY,
        )


def _is_replacement(throttle: Throttle, removal: IdleRemoval) -> bool:
    """Whether it is written on the route or after the exclusion, and so is meant to stay."""
    return follows(throttle, removal.at) or follows(throttle, removal.route.at)


def _in_php(throttle: Throttle) -> str:
    if throttle.literal is not None and throttle.literal.endswith(f":{throttle.parameters}"):
        return f"'{throttle.literal}'"
    return f"\\{throttle.middleware}::class" + ("" if throttle.bare else f".':{throttle.parameters}'")
