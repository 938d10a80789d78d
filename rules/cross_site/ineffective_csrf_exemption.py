r"""A CSRF exemption spares no route.

Tags: reliability, configuration
Examples run on: Laravel 13.26.1

## What happens

A webhook, which has no token, gets 419. An upgrade can cause it with no change to the app.

An exemption that fits no route is reported only if it is clear which route it is meant for, since it may be for a route
of a package. It is a note where every such route needs a signed-in user, whose pages can send the token. So it
is for the route that takes CSP reports, if no policy in the project asks browsers for any.

## Why

`withoutMiddleware` removes the class that it names and the children of that class. `remove` and `replace` need the
exact class. The class in the `web` group has changed:

| Laravel | In the `web` group | `withoutMiddleware` also takes |
|---|---|---|
| Up to 10 | The app's `VerifyCsrfToken` | The framework's `VerifyCsrfToken` |
| 11 and 12 | `ValidateCsrfToken` | The framework's `VerifyCsrfToken` |
| 13 | `PreventRequestForgery` | Neither older name |

A path under `except` is not a route's URI or name: `{id}` stands for itself, and only `*` is special. A whole URL needs
the scheme that the request has.

An app that appends its own subclass to the `web` group runs two checks, and a route has to be spared both.

## How to fix

Name the class that runs, or list the path under `except` with `*` for each parameter. `--fix` corrects the class in
`withoutMiddleware` and `replace`, unless that would leave a signed-in user's route without the check.

## Bad example

`routes/web.php`

```php
<?php

use Illuminate\Foundation\Http\Middleware\VerifyCsrfToken;
use Illuminate\Support\Facades\Route;

Route::post('/hooks/payment', fn () => 'received')->withoutMiddleware(VerifyCsrfToken::class);
```

## Good example

`routes/web.php`

```php
<?php

use Illuminate\Foundation\Http\Middleware\PreventRequestForgery;
use Illuminate\Support\Facades\Route;

Route::post('/hooks/payment', fn () => 'received')->withoutMiddleware(PreventRequestForgery::class);
```
"""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from auditor.analysis.settings import is_from_example, text
from auditor.analysis.site import Site
from auditor.analysis.witnesses import simplest
from auditor.findings.finding import Edit, Finding, Label, Severity
from auditor.model.access import PARAMETER, Attempt, IdleExemption, covers, fits, writing
from auditor.model.routes import Route
from auditor.model.witness import Step
from auditor.wording import class_basename, plural, route_path

from ..wiring._failing import route_labels

SEVERITY = Severity.WARNING
SETTINGS = ("app.url",)
PER_ENVIRONMENT = True

_LIST_IT = "List the path under the CSRF middleware's except, with * for each parameter."
_FOR_REPORTS = r"(?i)\bcsp\W?(?:report|violation)"
_VERBS = {Attempt.EXCLUSION: "Excluding", Attempt.REMOVAL: "Removing", Attempt.REPLACEMENT: "Replacing"}


def check(site: Site) -> Iterator[Finding]:
    for idle in site.app.checks.idle_exemptions:
        if idle.attempt is Attempt.PATTERN:
            yield from _pattern(site, idle)
        elif routes := [site.app.routes[index] for index in idle.routes]:
            finding = _class(idle, routes) if idle.attempt in _VERBS else _second_class(idle, routes)
            if all(re.search(_FOR_REPORTS, route.uri) for route in routes) and not site.references.asks_for_reports():
                message = f"{finding.message} No policy in the project asks browsers to send reports there."
                finding = replace(finding, message=message, severity=Severity.NOTE)
            yield finding


def _second_class(idle: IdleExemption, routes: list[Route]) -> Finding:
    second = class_basename(idle.running or "another CSRF class")
    if idle.attempt is Attempt.OVERRULED:
        fault = f"The exemption {idle.written} is not enough, because {second} runs too and does not have it."
        advice = "Keep one CSRF class. From Laravel 11, give yours to web(replace:) and do not append it."
        return _finding(idle, idle.written, fault, advice, routes)
    fault = f"Excluding {idle.written} is not enough, because {second} runs too."
    advice = f"Exclude \\{idle.running}::class as well." if idle.running else _LIST_IT
    return _finding(idle, f"{class_basename(idle.written)} for {min(map(route_path, routes))}", fault, advice, routes)


def _class(idle: IdleExemption, routes: list[Route]) -> Finding:
    cause = "that class is not what checks the token here"
    advice = _LIST_IT
    if idle.running is not None:
        same_name = class_basename(idle.running) == class_basename(idle.written)
        cause = f"the class that runs is {idle.running if same_name else class_basename(idle.running)}"
        advice = f"Name \\{idle.running}::class instead."
    # The wrong class in `remove` keeps the check on a whole group, which no automatic edit should take away.
    can_fix = idle.running and idle.is_constant and idle.attempt is not Attempt.REMOVAL
    scope = min(map(route_path, routes)) if idle.attempt is Attempt.EXCLUSION else "a group"
    fault = f"{_VERBS[idle.attempt]} {idle.written} changes nothing, because {cause}."
    fix = (Edit(idle.at, f"\\{idle.running}::class"),) if can_fix else ()
    return _finding(idle, f"{class_basename(idle.written)} for {scope}", fault, advice, routes, fix=fix)


def _pattern(site: Site, idle: IdleExemption) -> Iterator[Finding]:
    checked = [route for route in site.app.routes if route.access.csrf]
    for path, cause, is_sure in _readings(site, idle.written, checked):
        if routes := [route for route in checked if covers(path, route.uri)]:
            fault = f"The exemption {idle.written} fits no request, because {cause}."
            yield _finding(idle, idle.written, fault, f"Write '{path}' instead.", routes, is_sure=is_sure)
            return


def _readings(site: Site, written: str, checked: list[Route]) -> Iterator[tuple[str, str, bool]]:
    """The paths that a pattern may be meant as, each with what is wrong and whether that is sure."""
    pattern, url = written.strip("/"), site.app.settings["app.url"]
    scheme, _, address = pattern.rpartition("://")
    host, _, below = address.partition("/")
    if "{" in pattern:
        yield _as_pattern(below if scheme else pattern), "a parameter in braces stands only for itself", True
    elif scheme:
        # Behind a proxy that is not trusted, the app sees http whatever its URL says.
        is_sure = not (
            site.environment.ways_in or site.environment.development or is_from_example(url, site.environment)
        )
        if fits(host, (text(url) or "").partition("://")[2].partition("/")[0]):
            yield below, "its scheme is not that of app.url", is_sure
    elif "." in host and below:
        yield below, "a host counts only after a scheme", True
    for route in checked:
        if route.name == written:
            yield _as_pattern(route.uri), "it is a route's name and not its path", True
    if pattern.endswith("/*"):
        yield pattern[:-2], "it needs something after the slash", False


def _as_pattern(uri: str) -> str:
    return re.sub(PARAMETER, "*", re.sub(r"(?:/\{[^{}]*\?\})+$", "*", uri)).replace("**", "*")


def _finding(
    idle: IdleExemption,
    subject: str,
    fault: str,
    advice: str,
    routes: list[Route],
    *,
    is_sure: bool = True,
    fix: tuple[Edit, ...] = (),
) -> Finding:
    for_guests = [route for route in routes if route.guests]
    route, others = simplest(for_guests or routes), len(routes) - 1
    method = writing(route.methods)[0]
    title = f"{method} {route_path(route)}" + (f" (with {plural(others, 'more route')})" if others else "")
    names_routes = idle.attempt is not Attempt.REPLACEMENT
    shows = names_routes and not (route.access.stateful or route.conditional)
    return Finding(
        subject=subject,
        message=f"{fault} {title} still answers 419 without a token." if names_routes else fault,
        advice=advice,
        primary=Label(idle.at, "spares no route"),
        related=route_labels(routes, idle.at) if names_routes else (),
        severity=SEVERITY if is_sure and (for_guests or not names_routes) else Severity.NOTE,
        witness=(Step(method, route.uri, 1, ((419, 1),), route.domain),) if shows else (),
        fix=fix,
    )
