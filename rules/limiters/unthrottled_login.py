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
that the trait's own method has, and so does a Filament login page that overrides `authenticate()`.

Any throttle on the route counts as a limit. So do the login traits, Fortify's pipeline, and `RateLimiter` calls in the
controller or its form request, provided that they both check the count and add a failure to it.

An action is examined if it is named like a login or calls a password check. One that guests can send a form to is also
examined if it, or a method that it calls in another class, names a password. The check is then followed wherever it
is: in a service, a model's method, a transaction, a pipeline or a validation rule.

A count in the cache or Redis is a limit if a high count keeps the password from being tried. Where the code only looks
protected, the finding is a note that says why: a column or middleware that is named like a lockout, a listener that
counts, a captcha, a route that makes the account, or a package that is handed the password. A firewall is not seen.

## How to fix

Put a throttle with a prefix of its own on the route. To slow down guesses at one account from many addresses too, use
a named limiter that also has a limit keyed by the email field. Livewire posts a page's form to a route of its own, so
a Filament page needs `$this->rateLimit(5)` in `authenticate()`. A package's route takes the throttle from the package's
config, or can be declared again in the app, whose routes come later and win.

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
from auditor.model.guesses import Guess, Via
from auditor.model.release import Feature
from auditor.model.routes import Route
from auditor.wording import route_title

SEVERITY = Severity.WARNING

_GUESSES = 100
# For each guess: how it completes the message, and the label of its place.
_DOUBTS = {
    Guess.UNREAD_CHECK: ("the code that is handed the password, which we cannot read, limits them", "not read"),
    Guess.NEW_ACCOUNT: ("it only signs in the account that it has just made", "this may make the account"),
    Guess.COUNT: ("its own count leads to a refusal", "this may be part of a limit"),
    Guess.LOCKOUT: ("what looks like a lockout is one", "this looks like a lockout"),
    Guess.LIMITER_NAME: ("the middleware that is named like a limiter is one", "named like a limiter"),
    Guess.LISTENER: ("a listener counts the failures", "a listener counts here"),
    Guess.CAPTCHA: ("its captcha is switched on", "this looks like a captcha"),
}


def check(site: Site) -> Iterator[Finding]:
    for route in site.app.routes:
        if route.password_check is None or route.password_check.via is Via.COMPONENT:
            continue
        guests = route.guests and not route.password_check.of_user
        simulation = Simulation(site.counters)
        simulation.send(
            route, _GUESSES, SimulatedClient(signed_in=not guests), note="wrong passwords, and none is refused"
        )
        cause = "its throttle sets no limit here" if route.throttles else "nothing limits the attempts"
        who = "anyone" if guests else "whoever has a session"
        message = f"{route_title(route)} checks a password and {cause}, so {who} can guess without end."
        labels = {route.password_check.at: "the password is checked here"}
        if hints := route.password_check.hints:
            unless, label = _DOUBTS[hints[0].guess]
            message = f"{route_title(route)} checks a password and we see no limit on the attempts, unless {unless}."
            labels.setdefault(hints[0].at, label)
        form = route.password_check.handler
        yield Finding(
            subject=route_title(route),
            message=message,
            advice=_advice(site, route, form),
            primary=Label(route.at, "has no limit"),
            related=tuple(Label(at, text) for at, text in labels.items() if at != route.at),
            severity=SEVERITY if guests and not hints else Severity.NOTE,
            witness=() if hints or form else simulation.witness,
        )


def _advice(site: Site, route: Route, form: str | None) -> str:
    if form:
        return f"Call $this->rateLimit(5) at the start of {form}(), as Filament's own page does."
    if not site.app.release.newest_has(Feature.THROTTLE_PREFIX):
        return "Count the failures with the ThrottlesLogins trait."
    if route.origin == "app":
        return "Add ->middleware('throttle:5,1,login') to the route."
    return (
        f"The route belongs to {route.origin}. Add 'throttle:5,1,login' to its middleware if the package's config "
        "allows that, or declare the route again in the app with that throttle."
    )
