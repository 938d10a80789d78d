r"""A guest can make the app send mail with no limit.

Security severity: 3.7
Tags: security, rate-limiting, external/cwe/cwe-770
Examples run on: Laravel 12.67.0

## What happens

A script can flood an inbox, spend the mail provider's quota and harm the sender's reputation. It is a note, since the
starter kits ship their form for a forgotten password this way.

## Why

The password broker waits between two mails to one account, but one client can ask for any number of accounts. Nothing
spaces out the mail of a contact form or a sign-up.

A route counts if a guest can send it a form, and its action or a Livewire action of its page uses the `Mail` facade,
a notification with `toMail()`, the password broker, or a job that does. Mail from a listener is not seen. A route that
has a limit or a captcha, checks a secret first, or is named like a webhook is left alone.

## How to fix

Put a throttle with a prefix of its own on the route. In a Livewire action, count with `RateLimiter`.

## Bad example

`routes/web.php`

```php
<?php

use Illuminate\Http\Request;
use Illuminate\Support\Facades\Password;

Route::post('/forgot-password', fn (Request $request) => Password::sendResetLink($request->only('email')));
```

## Good example

`routes/web.php`

```php
<?php

use Illuminate\Http\Request;
use Illuminate\Support\Facades\Password;

Route::post('/forgot-password', fn (Request $request) => Password::sendResetLink($request->only('email')))
    ->middleware('throttle:5,1,forgot-password');
```
"""

from collections.abc import Iterator

from auditor.analysis.site import Site
from auditor.findings.finding import Finding, Severity
from auditor.model.guesses import Target

from ._exposures import opens

SEVERITY = Severity.NOTE


def check(site: Site) -> Iterator[Finding]:
    """There is no witness, since its commands would send the mail."""
    for each in opens(site, Target.MAIL):
        if each.guests and not each.exposure.hints:
            message = f"{each.title} sends mail for any guest, and nothing limits how often one client asks."
            yield each.finding(message, "the mail is sent here", SEVERITY)
