r"""A route checks passwords with no limit.

Security severity: 7.5
Tags: security, rate-limiting, external/cwe/cwe-307
Examples run on: Laravel 12.67.0

## What happens

A client can guess passwords as fast as the server answers. It is a note when only signed-in users reach the route,
since the guesser then needs a session first. That holds for an action that looks for its user in the session too,
or that fails on the missing user before it checks the password.

## Why

`Auth::attempt()` and `Hash::check()` do not count failures. The `web` group has no throttle, and from Laravel 11 the
`api` group has none either. A controller that overrides `login()` of the `AuthenticatesUsers` trait loses the limit
that the trait's own method has, and so does a Filament login page that overrides `authenticate()`.

Any throttle on the route counts as a limit. So do the login traits, Fortify's pipeline, and `RateLimiter` calls in the
controller or its form request, provided that they both check the count and add a failure to it.

A password is checked by a guard, by `Hash::check()`, by the rule `current_password`, by a database lookup, or by a
comparison with a setting or a record. The check is followed from a controller, a Livewire or Volt action, or the app's
middleware, into a service, a form object, a model's method, a transaction, a pipeline or a validation rule.

Livewire posts every action to one route of its own, so the throttle of a page does not limit its form. Middleware that
accepts a password does so on each route that it is on, whatever the throttle of the form's route.

A count in the cache or Redis is a limit if a high count keeps the password from being tried. One in the session is not:
the client can start another. Where the code only looks protected, the finding is a note that says why: a column or
middleware that is named like a lockout, a listener that counts, a captcha, a route that makes the account, a package
that is handed the password, a setting that keeps the middleware off, or an nginx zone of about one request a second or
fewer. Middleware that is named like a firewall makes it a note too, which names the setting that switches it on. A
firewall outside the project is not seen. A password that comes from the session is a note, since an earlier step took
it. So is one that is compared with a placeholder, and kept if it differs.

## How to fix

Put a throttle with a prefix of its own on the route. To slow down guesses at one account from many addresses too, use
a named limiter that also has a limit keyed by the email field. In a Livewire action or in middleware, count with
`RateLimiter::tooManyAttempts()` and `RateLimiter::hit()`; a Filament page has `$this->rateLimit(5)` for that. A
package's route takes the throttle from the package's config, or can be declared again in the app, whose routes come
later and win. Lumen has no throttle, so count in the action there.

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

from auditor.analysis.site import Site
from auditor.findings.finding import Finding, Severity
from auditor.model.guesses import Target

from ._exposures import opens

SEVERITY = Severity.WARNING
PER_ENVIRONMENT = True


def check(site: Site) -> Iterator[Finding]:
    for each in opens(site, Target.PASSWORD):
        if each.guests:
            yield each.guessing("password", "anyone", SEVERITY)
        else:
            who = "whoever has a session" if each.exposure.of_user else "whoever its middleware lets in"
            yield each.guessing("password", who, Severity.NOTE)
