r"""CORS lets a stranger's page read answers with the user's cookies.

Tags: security, configuration
Security severity: 7.5
Examples run on: Laravel 12.67.0

## What happens

With `supports_credentials`, Laravel does not answer `*`. It repeats the caller's origin and allows credentials, so that
page can read whatever a route under `cors.paths` tells the signed-in user.

| Routes under `cors.paths` | Who can read them | Severity |
|---|---|---|
| Have a session, and `session.same_site` is `none` | Any site that is allowed | Error |
| Have a session, with any other value | A page on another subdomain of the site | Warning |
| Have none, or one that Sanctum starts only for its own domains | Nobody, unless a cookie holds a token | Note |

It is also an error if `allowed_origins` is a string, or a pattern has no delimiters: those requests get 500.

## Why

A stranger is allowed by `*`, by `null`, by `*shop.example` with no dot, or by a pattern with no `$` at its end or with
a bare dot before the domain. So is one by a wildcard right below a hosting service's domain, such as `*.vercel.app`.
From Laravel 11, a `config/cors.php` without `allowed_origins` inherits `*`, and its patterns then limit nothing.

## How to fix

List exact origins, or `https://*.shop.example`. If clients send only tokens, turn `supports_credentials` off.

## Bad example

`config/cors.php`

```php
<?php

return [
    'paths' => ['account'],
    'allowed_origins' => ['*'],
    'supports_credentials' => true,
];
```

`routes/web.php`

```php
<?php

use Illuminate\Support\Facades\Route;

Route::get('/account', fn () => auth()->user());
```

## Good example

`config/cors.php`

```php
<?php

return [
    'paths' => ['account'],
    'allowed_origins' => ['https://app.shop.example'],
    'supports_credentials' => true,
];
```

`routes/web.php`

```php
<?php

use Illuminate\Support\Facades\Route;

Route::get('/account', fn () => auth()->user());
```
"""

import re
from collections.abc import Iterator

from msgspec import Struct

from auditor.analysis.host_patterns import FOREIGN, shared_host, stranger_origin
from auditor.analysis.settings import is_from_example, truth
from auditor.analysis.site import Site
from auditor.analysis.witnesses import simplest
from auditor.findings.finding import Finding, Label, Severity
from auditor.model.access import covers
from auditor.model.routes import Route
from auditor.model.settings import Setting
from auditor.model.witness import Step
from auditor.wording import route_method, route_title

from ..counters._declarations import coverage
from ._served import SERVED_SETTINGS, same_site, where_served

SEVERITY = Severity.WARNING
_ORIGINS, _PATTERNS, _CREDENTIALS = "cors.allowed_origins", "cors.allowed_origins_patterns", "cors.supports_credentials"
SETTINGS = (*SERVED_SETTINGS, "cors.paths", _ORIGINS, _PATTERNS, _CREDENTIALS)
PER_ENVIRONMENT = True

_ANYONE = f"https://{FOREIGN}"
_WITHOUT_SESSION = "It finds no user's session under cors.paths, but a token that you keep in a cookie is sent too."
_CLOSERS = {"(": ")", "[": "]", "{": "}", "<": ">"}


class _Opening(Struct, frozen=True):
    setting: Setting
    written: str
    origin: str  # one that it lets in


def check(site: Site) -> Iterator[Finding]:
    return where_served(site, _findings(site))


def _findings(site: Site) -> Iterator[Finding]:
    settings = site.app.settings
    if (crash := _crash(settings[_ORIGINS], settings[_PATTERNS])) is not None:
        if routes := _covered(site):
            yield _crash_finding(*crash, routes)
    elif truth(settings[_CREDENTIALS]) and (routes := _covered(site)):
        opening = next(_openings(settings[_ORIGINS], settings[_PATTERNS]), None)
        if opening is not None:
            yield _finding(site, opening, routes)


def _strings(setting: Setting) -> list[str]:
    listed = tuple(setting.value.values()) if isinstance(setting.value, dict) else setting.value
    return [value for value in listed if isinstance(value, str)] if isinstance(listed, tuple) else []


def _covered(site: Site) -> list[Route]:
    setting = site.app.settings["cors.paths"]
    by_host = setting.value.values() if isinstance(setting.value, dict) else ()
    of_hosts = [path for each in by_host if isinstance(each, tuple) for path in each if isinstance(path, str)]
    paths = [*_strings(setting), *of_hosts]
    return [route for route in site.app.routes if route.access.cors and any(covers(path, route.uri) for path in paths)]


def _body(pattern: str) -> str | None:
    """Without its delimiters and flags, or None if PHP would find none."""
    pattern = pattern.lstrip()
    if not pattern or pattern[0].isalnum() or pattern[0] == "\\":
        return None
    body, closer, flags = pattern[1:].rpartition(_CLOSERS.get(pattern[0], pattern[0]))
    return body if closer and re.fullmatch(r"[imsxADSUXJunr\s]*", flags) else None


def _crash(origins: Setting, patterns: Setting) -> tuple[Setting, str, str] | None:
    """The setting, what is wrong with it and what to write. A pattern is tried only if `*` is not listed."""
    for setting in (origins, patterns):
        if setting.known and isinstance(setting.value, str):
            return setting, "is a string and not an array", "Put it in an array, or split it with explode()."
    if origins.known and "*" not in _strings(origins):
        for pattern in _strings(patterns):
            if _body(pattern) is None:
                advice = r"Write a whole regular expression, such as '#^https://[a-z]+\.shop\.example$#'."
                return patterns, f"has '{pattern}', which is no regular expression for want of delimiters", advice
    return None


def _crash_finding(setting: Setting, fault: str, advice: str, routes: list[Route]) -> Finding:
    route = simplest(routes)
    return Finding(
        subject=f"{setting.key} throws",
        message=f"{setting.key} {fault}, so {coverage(route, routes)} answers 500 to a request from another origin.",
        advice=advice,
        primary=Label(setting.entry or setting.at, "throws"),
        severity=Severity.ERROR,
        witness=(Step(route_method(route), route.uri, 1, ((500, 1),), route.domain, (("Origin", _ANYONE),)),),
    )


def _openings(origins: Setting, patterns: Setting) -> Iterator[_Opening]:
    listed = _strings(origins)
    if "*" in listed:
        yield _Opening(origins, "*", _ANYONE)
    if "null" in listed:  # which a sandboxed frame on any site sends
        yield _Opening(origins, "null", "null")
    for origin in listed:
        if "*" in origin and (stranger := stranger_origin(f"^{'.*'.join(map(re.escape, origin.split('*')))}$")):
            yield _Opening(origins, origin, stranger)
    for pattern in _strings(patterns):
        if stranger := stranger_origin(_body(pattern) or "^$"):
            yield _Opening(patterns, pattern, stranger)


def _finding(site: Site, opening: _Opening, routes: list[Route]) -> Finding:
    setting, credentials = opening.setting, site.app.settings[_CREDENTIALS]
    with_cookies = [route for route in routes if _tells_user(route)]
    route = simplest([each for each in with_cookies if not each.guests] or with_cookies or routes)
    is_inherited = setting.entry is None and not setting.origin
    cause = f"{setting.key} is left out, and so is *" if is_inherited else f"{setting.key} has {opening.written}"
    reach = "any origin" if opening.origin == _ANYONE else f"the origin {opening.origin}"
    harm, severity = _WITHOUT_SESSION, Severity.NOTE
    if with_cookies and same_site(site) == "none":
        harm, severity = f"That page can read {coverage(route, with_cookies)} as the signed-in user.", Severity.ERROR
    elif with_cookies:
        harm = f"A page on another subdomain can read {coverage(route, with_cookies)} as the signed-in user."
        severity = SEVERITY
        if opening.origin not in (_ANYONE, f"http://{FOREIGN}"):
            harm = (
                f"Only the cookie's SameSite keeps that page from reading {route_title(route)} as the signed-in user."
            )
    is_placeholder = any(is_from_example(each, site.environment) for each in (setting, credentials))
    primary = credentials.at if is_inherited else setting.at
    note = "the answer allows that origin, with credentials"
    return Finding(
        subject=f"{setting.key} has {opening.written}",
        message=f"{cause}, so Laravel allows {reach} to send credentials. {harm}",
        advice=_advice(opening),
        primary=Label(primary, "for every origin" if is_inherited else "lets a stranger in"),
        related=() if is_inherited else (Label(credentials.at, "with credentials"),),
        severity=Severity.NOTE if is_placeholder else severity,
        witness=(
            Step(
                route_method(route),
                route.uri,
                1,
                ((200, 1),),
                route.domain,
                (("Origin", opening.origin),),
                signed_in=True,
                note=note,
                shows=("Access-Control-Allow-Origin", "Access-Control-Allow-Credentials"),
            ),
        )
        if with_cookies and "GET" in route.methods
        else (),
    )


def _advice(opening: _Opening) -> str:
    if domain := shared_host(opening.origin):
        return f"Anyone can have a site below {domain}. List your own origins there in cors.allowed_origins."
    if opening.setting.key == _ORIGINS:
        return "List the exact origins in cors.allowed_origins, or turn supports_credentials off."
    return "Anchor the pattern with ^ and $, and put a backslash before each dot of the domain."


def _tells_user(route: Route) -> bool:
    """A package's route that needs no user has nothing to read, nor has Sanctum's cookie or the welcome page."""
    is_stock = route.uri.endswith("csrf-cookie") or (route.uri == "/" and route.action == "Closure")
    has_content = not route.guests or (route.origin == "app" and not is_stock)
    return bool(route.access.session) and not route.access.stateful and has_content
