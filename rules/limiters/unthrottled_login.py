r"""A route checks passwords with no limit.

Security severity: 7.5
Tags: security, rate-limiting, external/cwe/cwe-307
Examples run on: Laravel 12.67.0

## What happens

A client can guess passwords as fast as the server answers. It is a note when only signed-in users reach the route,
since the guesser then needs a session first.

## Why

`Auth::attempt()` and `Hash::check()` do not count failures. The `web` group has no throttle, and from Laravel 11 the
`api` group has none either. A controller that overrides `login()` of the `AuthenticatesUsers` trait loses the limit
that the trait's own method has.

Any throttle on the route counts as a limit. So do the login traits, Fortify's pipeline, and `RateLimiter` calls in the
controller or its form request, provided that they both check the count and add a failure to it.

An action is examined if it is named like a login, or if its own text checks a password. One that seems to count
failures in a way of its own, in the cache or the database, gets the benefit of the doubt. A captcha does not count as a
limit, and a lockout that only an event listener or a firewall keeps is not seen.

## How to fix

Put a throttle with a prefix of its own on the route. To slow down guesses at one account from many addresses too, use
a named limiter that also has a limit keyed by the email field.

## Bad example

`routes/web.php`

```php
<?php

use Illuminate\Http\Request;
use Illuminate\Support\Facades\Auth;

Route::post('/login', function (Request $request) {
    return Auth::attempt($request->only('email', 'password')) ? redirect('/') : back();
});
```

## Good example

`routes/web.php`

```php
<?php

use Illuminate\Http\Request;
use Illuminate\Support\Facades\Auth;

Route::post('/login', function (Request $request) {
    return Auth::attempt($request->only('email', 'password')) ? redirect('/') : back();
})->middleware('throttle:5,1,login');
```
"""

from collections.abc import Iterator

from auditor.analysis.simulator import SimulatedClient
from auditor.analysis.site import Site
from auditor.analysis.witnesses import Simulation
from auditor.findings.finding import Finding, Label, Severity
from auditor.model.release import Feature
from auditor.wording import route_title

SEVERITY = Severity.WARNING

_GUESSES = 100


def check(site: Site) -> Iterator[Finding]:
    advice = "Add ->middleware('throttle:5,1,login') to the route."
    if not site.app.release.newest_has(Feature.THROTTLE_PREFIX):
        advice = "Count the failures with the ThrottlesLogins trait."
    for route in site.app.routes:
        if route.password_check is None:
            continue
        simulation = Simulation(site.counters)
        simulation.send(
            route, _GUESSES, SimulatedClient(signed_in=not route.guests), note="wrong passwords, and none is refused"
        )
        cause = "its throttle sets no limit here" if route.throttles else "nothing limits the attempts"
        yield Finding(
            subject=route_title(route),
            message=f"{route_title(route)} checks a password and {cause}, so "
            f"{'anyone' if route.guests else 'whoever has a session'} can guess without end.",
            advice=advice,
            primary=Label(route.at, "has no limit"),
            related=(Label(route.password_check.at, "the password is checked here"),),
            severity=SEVERITY if route.guests else Severity.NOTE,
            witness=simulation.witness,
        )
