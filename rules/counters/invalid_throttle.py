r"""A throttle's parameters crash, never limit, or mean something else.

Security severity: 5.3
Tags: security, rate-limiting, external/cwe/cwe-770
Examples run on: Laravel 12.67.0

## What happens

| Written | Result |
|---|---|
| `throttle:3,0` | Never limits |
| `throttle:3,1m`, `throttle:3,hour`, `throttle:3,` | Every request gets a 500 |
| `throttle:3:60`, `throttle:3/60` | A 500 from Laravel 11.3; before, 3 a minute for guests and 1 for users |
| `throttle:3.60` | 3 a minute |
| `throttle:0,1` | One request passes in each window |
| `throttle:api,1`, `throttle:a\|b`, `throttle:` | A 500 from Laravel 11.3; before, one request a minute |
| `throttle:rate_limit,1` where guests arrive | The same, for guests |
| The alias `throttle` as global middleware | A 500 for every request |
| `ThrottleRequests::class.':60,1'` as global middleware | A 500 for every guest |

A crash, or a throttle that never limits, is an error.

## Why

Laravel splits the text at commas into a limit, a window in minutes and a prefix, and checks none of them at start-up.
It looks for a named limiter only when the name is the sole parameter. Any other limit that is not a number is taken
for an attribute of the signed-in user.

## How to fix

Write `throttle:LIMIT,MINUTES` with two plain numbers. `0.5` is 30 seconds, and `10|60` sets one limit for guests and
another for users. If a number comes from `env()` or `config()`, give it a default.

Attach a plain throttle to routes or to a middleware group, never to the global list: that is `$middleware` in
`app/Http/Kernel.php`, or `append()` and `prepend()` in `bootstrap/app.php`.

## Bad example

`routes/web.php`

```php
<?php

Route::post('/contact', fn () => 'sent')->middleware('throttle:3:60');
```

## Good example

`routes/web.php`

```php
<?php

Route::post('/contact', fn () => 'sent')->middleware('throttle:3,60,contact');
```
"""

import re
from collections.abc import Iterator

from auditor.analysis.applied_throttles import AppliedThrottle
from auditor.analysis.counters import Counters, Declaration, declaration
from auditor.analysis.rates import Rate
from auditor.analysis.simulator import SimulatedClient
from auditor.analysis.site import Site
from auditor.analysis.witnesses import Simulation, simplest
from auditor.findings.finding import Finding, Label, Severity
from auditor.model.application import Application
from auditor.model.parameters import Misreading, read_parameters, split_parameters
from auditor.model.release import Feature, Release
from auditor.model.routes import Route, Throttle
from auditor.model.witness import Step

from ._declarations import context, coverage, subject, written

SEVERITY = Severity.WARNING

_TWO_NUMBERS = "Write the limit and the minutes as two numbers with a comma between them: throttle:{numbers}."
_CAUSE_AND_ADVICE = {
    Misreading.LIMITER_NOT_ALONE: (
        "Laravel looks up a limiter only when its name is the whole text",
        "Name one limiter and nothing else, and set the limit and the window in its callback.",
    ),
    Misreading.ATTRIBUTE_OF_GUEST: (
        "the limit '{limit}' is read as an attribute of the user, and here there may be no user",
        "Put a limit for guests first, as in throttle:10|{limit},{window}.",
    ),
    Misreading.LIMIT_NOT_A_NUMBER: ("the limit '{limit}' is not a number", _TWO_NUMBERS),
    Misreading.LIMIT_NOT_WHOLE: ("'{limit}' is read as the limit alone, and rounded down", _TWO_NUMBERS),
    Misreading.LIMIT_NOT_POSITIVE: (
        "a limit below 1 neither blocks the route nor switches the throttle off",
        "Give a limit of at least 1. For no limit, leave the throttle out.",
    ),
    Misreading.WINDOW_NOT_A_NUMBER: (
        "the window '{window}' is not a number",
        "Give the window as a plain number of minutes: 1 for a minute, 60 for an hour.",
    ),
    Misreading.WINDOW_EMPTY: (
        "a window of {window} minutes is under a second, so no count is kept",
        "Give the window in minutes: 1 for a minute, 0.5 for 30 seconds.",
    ),
    Misreading.NO_ROUTE: (
        "it is global middleware, which runs before there is a route to make the key from",
        "Move it to a middleware group, or use a named limiter.",
    ),
    Misreading.GLOBAL_ALIAS: (
        "it is global middleware, where Laravel takes the alias for the name of a class",
        "Move it to a middleware group, or write the class ThrottleRequests with a named limiter.",
    ),
}

_Visit = tuple[Route, bool, AppliedThrottle]


def check(site: Site) -> Iterator[Finding]:
    misread: dict[Declaration, list[_Visit]] = {}
    for route, signed_in, throttles in site.counters.visits():
        for applied in throttles:
            if applied.misreading in _CAUSE_AND_ADVICE:
                misread.setdefault(declaration(applied.throttle), []).append((route, signed_in, applied))
    for visits in misread.values():
        yield _finding(site.counters, visits)


def _finding(counters: Counters, visits: list[_Visit]) -> Finding:
    routes = list({id(route): route for route, _, _ in visits}.values())
    route = simplest(routes)
    throttles = {signed_in: applied for visited, signed_in, applied in visits if visited is route}
    signed_in, applied = next(iter(throttles.items()))
    throttle, misreading = applied.throttle, applied.misreading
    assert misreading is not None

    limit, window, _ = split_parameters(throttle.parameters, throttle.bare)
    numbers = re.findall("[0-9]+", limit)
    blanks = {"limit": limit, "window": window, "numbers": ",".join(numbers) if len(numbers) == 2 else "60,1"}
    cause, advice = (text.format(**blanks) for text in _CAUSE_AND_ADVICE[misreading])
    if misreading is Misreading.NO_ROUTE:
        outcome = "Every guest gets a 500."
    elif misreading is Misreading.GLOBAL_ALIAS:
        outcome = "Every request gets a 500."
    else:
        outcome = _outcomes(counters.app, throttle, [signed_in and throttle.users for signed_in in throttles])
    return Finding(
        subject=subject(throttle, routes),
        message=f"{written(throttle)} on {coverage(route, routes)} does not work as written: {cause}. {outcome}",
        advice=advice,
        primary=Label(throttle.at, "crashes" if applied.crashes else "is misread"),
        related=context(throttle, route),
        severity=Severity.ERROR if applied.crashes or misreading is Misreading.WINDOW_EMPTY else SEVERITY,
        witness=_witness(counters, route, SimulatedClient(signed_in=signed_in), applied),
    )


def _outcomes(app: Application, throttle: Throttle, kinds: list[bool]) -> str:
    """What happens, on each side of the change in 11.3 if the release is a range that spans it."""
    release = app.release
    newest = _outcome(app, release, throttle, kinds)
    if release.has(Feature.MISSING_LIMITER_THROWS) is None:
        oldest = _outcome(app, Release(release.lowest, release.lowest, release.text), throttle, kinds)
        if oldest != newest:
            return f"From Laravel 11.3 {newest}; on the earlier releases that {release.text} allows, {oldest}."
    return f"As a result, {newest}."


def _outcome(app: Application, release: Release, throttle: Throttle, kinds: list[bool]) -> str:
    results = {}
    for has_user in kinds:
        reading = read_parameters(throttle.parameters, throttle.bare, release, has_user, app.limiters)
        if reading.crashes:
            results[has_user] = "a 500 for every request"
        elif reading.seconds == 0:
            results[has_user] = "no limit at all"
        else:
            results[has_user] = str(Rate(max(1, reading.attempts or 0), reading.seconds))
    if len(results) == 2 and results[False] == results[True]:
        return f"clients get {results[False]}"
    return " and ".join(f"{'users' if user else 'guests'} get {result}" for user, result in results.items())


def _witness(counters: Counters, route: Route, client: SimulatedClient, applied: AppliedThrottle) -> tuple[Step, ...]:
    simulation = Simulation(counters)
    if applied.misreading is Misreading.WINDOW_EMPTY:
        count = max(1, applied.allowances[0].rate.attempts or 0) + 1
        return simulation.witness if simulation.send(route, count, client, note="none is refused") == count else ()
    simulation.exhaust(route, client)
    return simulation.witness
