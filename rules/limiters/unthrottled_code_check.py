r"""A route checks one-time codes with no limit.

Security severity: 7.5
Tags: security, rate-limiting, external/cwe/cwe-307
Examples run on: Laravel 12.67.0

## What happens

A code of six digits has a million values, so a client that may guess without end finds it. That passes a second
factor, resets a password or signs in without one. It is a note when only signed-in users reach the route, unless the
right code changes their session or is stored as a second factor.

## Why

Google2FA, OTPHP and a comparison with a stored code do not count failures. Fortify throttles its two-factor challenge
only if `fortify.limiters` has the entry `two-factor`. A count in the session is no limit, since the client can start
another session.

A code is known by its names and its validation: an input such as `otp` or `verification_code`, or `code` on a route
that verifies, matched against the cache, the session, a record or a table. A coupon, a captcha and a long random token
are left alone, and so is a route that sets a second factor up. Where nothing says that the code is short, the finding
is a note.

The limits are those of `unthrottled-login`. A column of attempts that is both raised and read counts too, and so does
taking the code out of its store with `pull()`. Where a wrong guess deletes the code or changes its record, the finding
is a note.

## How to fix

Put a throttle with a prefix of its own on the route, or name a limiter in `fortify.limiters.two-factor`. A guesser can
change address, so it is better still to count by account, or to delete the code after a few wrong guesses.

## Bad example

`routes/web.php`

```php
<?php

use Illuminate\Http\Request;
use Illuminate\Support\Facades\Cache;

Route::post('/verify', function (Request $request) {
    $request->validate(['email' => 'required|email', 'code' => 'required|digits:6']);

    return Cache::get('code:'.$request->email) === $request->code ? redirect('/') : back();
});
```

## Good example

`routes/web.php`

```php
<?php

use Illuminate\Http\Request;
use Illuminate\Support\Facades\Cache;

Route::post('/verify', function (Request $request) {
    $request->validate(['email' => 'required|email', 'code' => 'required|digits:6']);

    return Cache::get('code:'.$request->email) === $request->code ? redirect('/') : back();
})->middleware('throttle:5,1,verify');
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
    for each in opens(site, Target.CODE):
        exposure = each.exposure
        blocks = (each.guests or exposure.admits) and not exposure.stock
        who = "whoever is asked for it" if each.guests else "whoever has a session"
        yield each.guessing("one-time code", who, SEVERITY if blocks else Severity.NOTE)
