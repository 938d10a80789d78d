r"""A route checks one-time codes with no limit.

Security severity: 7.5
Tags: security, rate-limiting, external/cwe/cwe-307
Examples run on: Laravel 12.67.0

## What happens

A code of six digits has a million values, so a client that may guess without end finds it. That passes a second
factor, resets a password or signs in without one. It is a note when only signed-in users reach the route, unless the
right code changes their session or is stored as a second factor. It is a note too if what the right code puts in their
session is read by nothing, or only by middleware that no route runs.

## Why

Google2FA, OTPHP and a comparison with a stored code do not count failures. Fortify throttles its two-factor challenge
only if `fortify.limiters` has the entry `two-factor`. A count in the session is no limit, since the client can start
another session.

A code is known by its names and its validation: an input such as `otp` or `verification_code`, or `code` on a route
that verifies, matched against the cache, the session, a record or a table. A coupon, a captcha and a long random token
are left alone, and so is a route that sets a second factor up. Where nothing says that the code is short, the finding
is a note. So it is where a signed-in user seems to confirm a new device, whose secret waits in the session.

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

from msgspec.structs import replace

from auditor.analysis.site import Site
from auditor.findings.finding import Finding, Label, Severity
from auditor.model.guesses import Exposure, Target
from auditor.wording import class_basename

from ._exposures import opens

SEVERITY = Severity.WARNING
PER_ENVIRONMENT = True


def check(site: Site) -> Iterator[Finding]:
    for each in opens(site, Target.CODE):
        exposure = each.exposure
        blocks = (each.guests or exposure.admits or exposure.flags) and not exposure.stock
        who = "whoever is asked for it" if each.guests else "whoever has a session"
        secret = "PIN" if (exposure.field or "").lower().rpartition("_")[2] == "pin" else "one-time code"
        finding = each.guessing(secret, who, SEVERITY if blocks else Severity.NOTE)
        yield _unless_idle(site, exposure, finding) if finding.severity is SEVERITY and not each.guests else finding


def _unless_idle(site: Site, exposure: Exposure, finding: Finding) -> Finding:
    """A right code gains nothing if no code that runs reads what it puts in the session.

    A second factor in a record may be enforced by that record, unless there is middleware that goes by the session.
    """
    names = {name for route in site.app.routes for name in route.middleware}.union(site.app.wiring.everywhere)
    running = {class_basename(name.partition(":")[0]) for name in names}
    found = [site.references.idle_readers(flag, running) for flag in exposure.flags]
    readers = [Label(at, "no route runs this") for each in found for at in each or ()]
    if None in found or (exposure.admits and not readers):
        return finding
    return replace(
        finding,
        severity=Severity.NOTE,
        message=f"{finding.message} But no code that runs seems to read {exposure.flags[0]}, which a right code puts "
        "in the session, so the step may guard nothing.",
        advice=f"Require the step where it is needed. {finding.advice}",
        related=(*finding.related, *readers[:1]),
    )
