r"""A route names middleware that is not defined.

Tags: reliability
Examples run on: Laravel 12.67.0

## What happens

The route answers 500; behind `auth`, only for signed-in users. `route:cache` still succeeds. The same goes for a policy
or a service that the generated `backpressure` middleware does not find in its config.

## Why

A name that is no alias and no group is taken for a class. `$middleware->alias([...])` sets the whole list, so a second
call discards the first.

Packages register aliases too. Where the app has one that we do not read, or a blind spot, a name is an error only if
it was discarded, is one slip away from a known name, or holds characters that no alias has. It is a warning if the app
has middleware of that name that no route runs. Of any other name, nothing is said.

## How to fix

Correct the name, register it or restore its class. Give all aliases in one call. Taking the name off the route also
ends the 500, but leaves the route without whatever the middleware checked.

## Bad example

`routes/web.php`

```php
<?php

Route::get('/stock', fn () => ['in_stock' => 4])->middleware('throtle:10,1');
```

## Good example

`routes/web.php`

```php
<?php

Route::get('/stock', fn () => ['in_stock' => 4])->middleware('throttle:10,1');
```
"""

import re
from collections.abc import Iterator

from auditor.analysis.site import Site
from auditor.findings.finding import Finding, Label, Severity
from auditor.model.application import Layout
from auditor.model.wiring import Dangling, Needed
from auditor.source.span import Span
from auditor.wording import listed

from ._failing import affected, class_advice, correction, is_slip, nearest, request_to, route_labels

SEVERITY = Severity.ERROR

_REGISTERING = {
    Layout.BUILDER: "with $middleware->alias() in bootstrap/app.php",
    Layout.KERNEL: "among the aliases of app/Http/Kernel.php",
    Layout.LUMEN: "with $app->routeMiddleware() in bootstrap/app.php",
}


def check(site: Site) -> Iterator[Finding]:
    discarded: dict[tuple[Span, Span], list[Dangling]] = {}
    for each in site.app.wiring.dangling:
        if each.needed is Needed.ALIAS and each.discarded:
            discarded.setdefault(each.discarded, []).append(each)
        elif each.needed is Needed.ALIAS:
            yield from _alias(site, each)
        elif each.needed is Needed.MIDDLEWARE_CLASS:
            yield _finding(
                each, f"There is no class {each.name}", class_advice(each, "Restore the class, or correct the name")
            )
        elif each.needed in (Needed.POLICY, Needed.SERVICE):
            kind = each.needed.name.lower()
            meant = nearest(each.name, each.known) or (each.known[0] if len(each.known) == 1 else None)
            fault = f"config/backpressure.php has no {kind} '{each.name}'"
            yield _finding(each, fault, f"Add the {kind} there, or correct the name{_guess(meant)}")
    yield from (_discarded(*calls, aliases) for calls, aliases in discarded.items())


def _finding(missing: Dangling, fault: str, advice: str, severity: Severity = SEVERITY) -> Finding:
    is_setting = missing.needed in (Needed.POLICY, Needed.SERVICE)
    runs = (each.partition(":")[0] for route in missing.routes[:1] for each in route.middleware)
    failing = next((name for name in runs if name.endswith("\\Backpressure")), "") if is_setting else missing.name
    return Finding(
        subject=f"backpressure {missing.needed.name.lower()} {missing.name}" if is_setting else missing.name,
        message=f"{fault}, so {affected(missing.routes)} answers 500.",
        advice=advice,
        primary=Label(missing.at, "is not defined"),
        related=route_labels(missing.routes, missing.at),
        severity=min(severity, Severity.WARNING) if missing.conditional else severity,
        witness=() if missing.conditional else request_to(missing.routes, 500, besides=failing),
    )


def _alias(site: Site, alias: Dangling) -> Iterator[Finding]:
    unread, name = site.app.wiring.unread, alias.name
    slip = next((known for known in alias.known if is_slip(name, known)), None)
    is_malformed = re.search(r"[^\w.-]", name) is not None
    is_packages = any(name.lower() in re.split(r"[\W_]", package.lower()) for package in unread)
    is_sure = not unread or is_malformed or (slip is not None and not is_packages)
    if not (is_sure or alias.meant):
        return
    fault = f"{'No' if is_sure else 'Unless code that we do not read defines it, no'} middleware is named '{name}'"
    where = _REGISTERING[site.app.layout]
    meant = slip or nearest(name, alias.known)
    pieces = re.split(r"\s*[,|;]\s*|\s+", name.strip())
    if len(pieces) > 1 and set(pieces) <= set(alias.known):
        yield _finding(alias, fault, f"Give each name as a string of its own: did you mean {pieces}?")
    elif alias.meant and not slip:
        advice = f"Register {alias.meant} as '{name}' {where}."
        yield _finding(alias, fault, advice, SEVERITY if is_sure else Severity.WARNING)
    else:
        yield _finding(alias, fault, f"Register it {where}, or correct the name{_guess(meant)}")


def _guess(meant: str | None) -> str:
    return correction("", meant and f"'{meant}'")


def _discarded(first: Span, second: Span, aliases: list[Dangling]) -> Finding:
    names = listed(f"'{each.name}'" for each in aliases)
    routes = list({id(route): route for each in aliases for route in each.routes}.values())
    uses = tuple(Label(each.at, "is not defined") for each in aliases)
    return Finding(
        subject="a second alias()",
        message=f"This alias() discards the one before it, with {names}. So {affected(routes)} answers 500.",
        advice="Give all aliases in one call.",
        primary=Label(second, "replaces the whole list"),
        related=(Label(first, "is discarded"), *uses),
        severity=Severity.WARNING if all(each.conditional for each in aliases) else SEVERITY,
        witness=request_to(aliases[0].routes, 500, besides=aliases[0].name),
    )
