r"""The session cookie can travel over plain http, or be read by scripts.

Security severity: 5.4
Tags: security, sessions, configuration, external/cwe/cwe-614, external/cwe/cwe-1004
Examples run on: Laravel 10.50.3

## What happens

Without `Secure`, a browser also sends the cookie with any plain http request to the site, where someone on the network
can copy it and take over the session. Without `HttpOnly`, any script on a page can read it.

An app in which no route starts a session is not judged, nor is an environment for development. A missing `Secure` is a
warning where `app.url`, a web server's config or `URL::forceScheme()` shows that the site is on https. Where nothing
shows the scheme, or only an example file does, it is at most a note. So it is where no route with a session takes a
form or needs a user, if the app is an API or only a platform's router shows the scheme. It is a note too where a web
server's config or the app's code sends `Strict-Transport-Security`, since a browser that has seen that header makes no
plain request.

## Why

| `session.secure` | Up to Laravel 11.20 | From 11.21 |
|---|---|---|
| null or absent | never Secure | Secure if Laravel takes the request for https |
| false, or a blank variable | never | never |
| true | always | always |

On the older releases the `XSRF-TOKEN` cookie does follow the request, which hides the fault. `http_only` is on unless
it is false or blank.

## How to fix

Set `SESSION_SECURE_COOKIE=true`, and delete a line that turns `SESSION_HTTP_ONLY` off or leaves it blank. If
`config/session.php` reads no variable, write `'secure' => env('SESSION_SECURE_COOKIE')` first: a fixed `true` would
sign out everyone who runs the app over http.

## Bad example

`.env.production`

```ini
APP_ENV=production
APP_URL=https://shop.example
```

`config/app.php`

```php
<?php

return ['url' => env('APP_URL'), 'providers' => [App\Providers\RouteServiceProvider::class]];
```

`config/session.php`

```php
<?php

return ['driver' => 'file', 'lifetime' => 120, 'secure' => env('SESSION_SECURE_COOKIE')];
```

`routes/web.php`

```php
<?php

Route::get('/basket', fn () => session('basket'))->middleware(Illuminate\Session\Middleware\StartSession::class);
```

## Good example

`.env.production`

```ini
APP_ENV=production
APP_URL=https://shop.example
SESSION_SECURE_COOKIE=true
```
"""

from collections.abc import Iterator

from auditor.analysis.scheme import url_is_https
from auditor.analysis.settings import truth
from auditor.analysis.site import Site
from auditor.findings.finding import Finding, Label, Severity
from auditor.model.routes import Route
from auditor.model.settings import Setting

from ._cookie import (
    COOKIE_SETTINGS,
    follows_request,
    has_form_or_sign_in,
    is_api,
    is_cross_site,
    is_on_https,
    is_tentative,
    labels,
    session_routes,
    setting_advice,
    takes_flags_from_config,
    tls_at,
)

SEVERITY = Severity.WARNING
PER_ENVIRONMENT = True
SETTINGS = (*COOKIE_SETTINGS, "session.http_only")

_BY_VARIABLE = (
    "Set SESSION_SECURE_COOKIE=true where the site is on https, and read it in config/session.php with "
    "'secure' => env('SESSION_SECURE_COOKIE'), so that environments on http keep their sessions."
)


def check(site: Site) -> Iterator[Finding]:
    if not site.environment.serves_users or not (routes := session_routes(site.app)):
        return
    secure, http_only = site.app.settings["session.secure"], site.app.settings["session.http_only"]
    # With SameSite=None the browser drops such a cookie, which another rule reports.
    lacks_secure = truth(secure) is False and not follows_request(site) and not is_cross_site(site, routes)
    is_https = is_on_https(site)
    shows_own_variables = site.environment.deployed and site.environment.made_from is None
    if lacks_secure and (is_https or (is_https is None and shows_own_variables)):
        yield _not_secure(site, secure, routes)
    if truth(http_only) is False and http_only.value is not None and takes_flags_from_config(routes):
        primary, *related = labels(http_only, "turns HttpOnly off")
        yield Finding(
            subject=http_only.key,
            message="The session cookie lacks HttpOnly, so any script on a page can read it and take the session over.",
            advice=f"Set {setting_advice(http_only, 'true')}.",
            primary=primary,
            related=tuple(related),
            severity=Severity.NOTE if is_tentative(site, http_only) else SEVERITY,
        )


def _not_secure(site: Site, secure: Setting, routes: list[Route]) -> Finding:
    if secure.value is None:
        cause = f"session.secure is null, which Laravel {site.app.release.text} takes for false"
    else:
        cause = f"session.secure is {'blank' if secure.value == '' else 'false'}"
    url, is_https = site.app.settings["app.url"], is_on_https(site)
    primary, *related = labels(secure, "never Secure")
    evidence = url.at if url_is_https(site) else tls_at(site) or site.app.proxies.urls.forced_https
    if is_https and evidence:
        related.append(Label(evidence, "the site is on https"))
    # Whoever copies an example file may well set it.
    is_open = bool(secure.variables) and is_tentative(site, url if secure.value is None else secure)
    is_on_platform = not url_is_https(site) and any(way.sole for way in site.environment.ways_in)
    is_unused = is_api(site.app, routes) or (is_on_platform and not has_form_or_sign_in(routes))
    is_sure = is_https and site.environment.deployed and not (is_open or is_unused)
    opening = "The site is on https, yet" if is_https else "If the site is on https,"
    if hsts := site.hsts_at() if is_sure else None:
        opening, is_sure = "Unless it has been sent Strict-Transport-Security,", False
        related.append(Label(hsts, "may keep browsers off plain http"))
    return Finding(
        subject=secure.key,
        message=(
            f"The session cookie lacks Secure: {cause}. {opening} a browser also sends the cookie over plain http, "
            "where it can be copied."
        ),
        advice=f"Set {setting_advice(secure, 'true')}." if secure.variables else _BY_VARIABLE,
        primary=primary,
        related=tuple(related),
        severity=SEVERITY if is_sure else Severity.NOTE,
    )
