r"""A throttle is written but never runs.

Security severity: 5.3
Tags: security, rate-limiting, external/cwe/cwe-770
Examples run on: Laravel 12.67.0

## What happens

The source shows a limit that no request ever meets. Laravel gives no error, so the routes look protected in review.

This is a note when the route gets the same limit from another declaration. So is a subclass of the throttle that a
setting has switched off in an environment that serves users: no other rule judges its limits until it is on.

## Why

In these places Laravel replaces or ignores middleware where you might expect it to add:

- `Route::middleware(a)->middleware(b)->group(...)` keeps only `b`. On a single route the calls add up.
- `Route::prefix(...)->group(...)->middleware(a)` comes too late: `group()` has already declared the routes.
- A later route with the same method, domain and path replaces the earlier one, with its middleware. That holds for a
  package's route too, such as Passport's `POST /oauth/token`.
- A middleware group that is defined again loses its earlier members. The HTTP kernel defines its groups again
  whenever a package such as Sanctum changes its middleware, which undoes an earlier `Route::middlewareGroup()`.
- `$this->middleware(...)` inside an action runs after Laravel has gathered the route's middleware.
- Laravel 13.0 to 13.4 ignore a `#[Middleware]` attribute on a controller's parent class.
- Laravel 13.0 to 13.7 ignore every such attribute on a controller that extends `Illuminate\Routing\Controller`, has
  `getMiddleware()` or implements `HasMiddleware`.
- `RateLimiter::for()` only defines a limiter. From Laravel 11, `api` is on no route until `throttleApi()` is called.
  An unused limiter is reported if a route with no limit is named like it. The skeleton's own is a note up
  to Laravel 10, and later if it is still in `RouteServiceProvider` and the API has other limits.

## How to fix

Pass all of a group's middleware in one call, and keep one definition of each route and group.

Declare a controller's throttle on its route. It can also go in the constructor up to Laravel 10, and in the static
`middleware()` method of `HasMiddleware` from Laravel 11. Beside other plain throttles, give it a prefix as its third
parameter, or it will share their counter.

## Bad example

`routes/web.php`

```php
<?php

Route::middleware('throttle:10,1,export')->middleware('auth')->group(function () {
    Route::get('/export', fn () => 'report');
});
```

## Good example

`routes/web.php`

```php
<?php

Route::middleware(['auth', 'throttle:10,1,export'])->group(function () {
    Route::get('/export', fn () => 'report');
});
```
"""

import re
from collections.abc import Iterator

from auditor.analysis.applied_throttles import apply_throttle
from auditor.analysis.counters import Counters, audiences, measure
from auditor.analysis.simulator import SimulatedClient
from auditor.analysis.site import Site
from auditor.analysis.witnesses import Simulation
from auditor.findings.finding import Cause, Finding, Label, Severity
from auditor.model.application import Layout
from auditor.model.parameters import read_parameters, split_parameters
from auditor.model.release import Feature
from auditor.model.routes import DroppedThrottle, Loss, Route, Throttle
from auditor.model.witness import Step
from auditor.source.paths import is_php
from auditor.wording import class_basename, route_title

from ._declarations import coverage
from ._prefixes import Prefixes

SEVERITY = Severity.WARNING
PER_ENVIRONMENT = True

_CAUSES = {
    Loss.REGISTRAR: "a later middleware() call on the same group replaces it",
    Loss.ROUTE: "a later route with the same method and path replaces its route",
    Loss.PACKAGE_ROUTE: "this route replaces the package's, which had it",
    Loss.GROUP: "its middleware group is defined again later",
    Loss.UNATTACHED: "no group or route follows this middleware() call",
    Loss.TOO_LATE: "it is added inside an action, after the middleware has run",
    Loss.INHERITED_ATTRIBUTE: "before 13.5, Laravel ignores the attributes of a controller's parent",
    Loss.ATTRIBUTE_BESIDE_LIST: "before 13.8, Laravel ignores attributes on a controller that can list its middleware",
    Loss.NEVER_ATTACHED: "the limiter is defined, and no route or job uses it",
}
_ADVICE = {
    Loss.REGISTRAR: "Pass all of the group's middleware in one call, as a list.",
    Loss.ROUTE: "Delete one of the two routes, and keep the throttle on the one that stays.",
    Loss.PACKAGE_ROUTE: "Give this route a throttle, or delete it so that the package's own is used.",
    Loss.GROUP: "Define the group once, or add the throttle to its last definition.",
    Loss.UNATTACHED: "Call middleware() before group().",
    Loss.TOO_LATE: "Declare the throttle on the route.",
    Loss.INHERITED_ATTRIBUTE: "Update Laravel, or declare the throttle on the route.",
    Loss.ATTRIBUTE_BESIDE_LIST: "Update Laravel, or declare the throttle on the route.",
    Loss.NEVER_ATTACHED: "Add ->middleware('{written}') to the routes that it is meant for, or delete it.",
}
_GROUPS_AT = {True: ("bootstrap/app.php", "withMiddleware()"), False: ("app/Http/Kernel.php", "$middlewareGroups")}
_UNUSED = Cause("unused limiters", label="is not used either", advice="Do the same for the other limiters.")


def check(site: Site) -> Iterator[Finding]:
    prefixes = Prefixes(site.counters)
    for dropped in site.app.dropped:
        severity, consequence, witness = _effect(site.counters, dropped)
        what = "The throttle" if dropped.written == "throttle" else dropped.written
        replacing = "this package has the group set again" if _is_by_package(dropped) else "this replaces it"
        first = prefixes.alias_to_add if dropped.written.partition(":")[0] == "throttle" else ""
        yield Finding(
            subject=f"{dropped.written} ({dropped.loss.name.lower()})",
            message=f"{what} never runs: {_CAUSES[dropped.loss]}. {consequence}".rstrip(),
            advice=first + _advice(site, dropped) + _respelling(site, dropped, prefixes),
            primary=Label(dropped.at, "has no throttle" if dropped.loss is Loss.PACKAGE_ROUTE else "never runs"),
            related=(Label(dropped.by, replacing),) if dropped.by else (),
            severity=severity,
            witness=witness,
            cause=_UNUSED if dropped.loss is Loss.NEVER_ATTACHED and severity is SEVERITY else None,
        )
    if site.environment.serves_users:
        yield from _switched_off(site)


def _switched_off(site: Site) -> Iterator[Finding]:
    uses: dict[str, list[tuple[Throttle, Route]]] = {}
    for route in site.counters.throttled:
        for throttle in route.throttles:
            if throttle.override and throttle.override.idle:
                uses.setdefault(throttle.middleware, []).append((throttle, route))
    for name, pairs in uses.items():
        first, route = pairs[0]
        plain = (each for each, _ in pairs if each.parameters not in site.app.limiters)
        alike = {each.at for each in plain if not split_parameters(each.parameters, each.bare)[2]}
        sharing = f" Once it counts, {len(alike):,} throttles with no prefix may share one counter." * (len(alike) > 1)
        yield Finding(
            subject=f"{name} (switched off)",
            message=f"{class_basename(name)} passes every request on without counting it, so the limit of "
            f"{coverage(route, [each for _, each in pairs])} does not hold and was not judged.{sharing}",
            advice="If a variable switches it on where the app is deployed, audit with that: -e NAME=value.",
            primary=Label(first.at, "counts nothing"),
            severity=Severity.NOTE,
        )


def _advice(site: Site, dropped: DroppedThrottle) -> str:
    if (dropped.loss, dropped.written, site.app.layout) == (Loss.NEVER_ATTACHED, "throttle:api", Layout.BUILDER):
        return "Call $middleware->throttleApi() in bootstrap/app.php, or delete the limiter."
    if _is_by_package(dropped):
        file, place = _GROUPS_AT[site.app.layout is Layout.BUILDER]
        if dropped.at.file.endswith(file):
            return "Put the throttle on the routes, since the package's group replaces this one."
        return f"Move the throttle to {place} in {file}: the kernel's groups replace those given to the router."
    return _ADVICE[dropped.loss].format(written=dropped.written)


def _is_by_package(dropped: DroppedThrottle) -> bool:
    """Then the last definition is no line that the app can edit."""
    by = dropped.by
    return dropped.loss is Loss.GROUP and by is not None and (not is_php(by.file) or "/vendor/" in f"/{by.file}")


def _respelling(site: Site, dropped: DroppedThrottle, prefixes: Prefixes) -> str:
    """A throttle that never ran has never shown that its parameters are wrong, or that it has no counter of its own."""
    (name, colon, parameters), app = dropped.written.partition(":"), site.app
    reasons = []
    numbers = re.fullmatch(r"([0-9]+)[^\w,|.]+([0-9]+)", parameters)
    if numbers and read_parameters(parameters, False, app.release, False, app.limiters).misreading:
        reasons.append(f"Laravel cannot read '{parameters}'")
        parameters = f"{numbers[1]},{numbers[2]}"
    limit, window, prefix = split_parameters(parameters, not colon)
    if limit[:1].isdigit() and not prefix and parameters not in app.limiters and _has_rival(site, dropped):
        reasons.append("throttles with no prefix share one counter")
        parameters = f"{limit},{window},{prefixes.for_dropped(dropped)}"
    name = "throttle" if name.lstrip("\\") == app.throttle_class else name
    return f" Write it as {name}:{parameters}, since {' and '.join(reasons)}." if reasons else ""


def _has_rival(site: Site, dropped: DroppedThrottle) -> bool:
    """Whether another plain throttle runs or is to run again, on a release where a prefix keeps them apart."""
    others = (each.written.partition(":")[2] for each in site.app.dropped if each.at != dropped.at)
    return site.app.release.has(Feature.THROTTLE_PREFIX) is not False and (
        any(key.limiter is None and not key.prefix for counter in site.counters.all for key in counter.keys)
        or any(each not in site.app.limiters for each in others)
    )


def _effect(counters: Counters, dropped: DroppedThrottle) -> tuple[Severity, str, tuple[Step, ...]]:
    """Whether the route accepts more than the lost throttle would have allowed, where that can be told."""
    if dropped.doubtful or (dropped.loss is Loss.NEVER_ATTACHED and dropped.route and dropped.route.exposures):
        return Severity.NOTE, "", ()  # an exposure has a finding of its own
    if (route := dropped.route) is None:
        return SEVERITY, "", ()
    name, colon, parameters = dropped.written.partition(":")
    if any(throttle.parameters == parameters for throttle in route.throttles):
        return Severity.NOTE, f"{route_title(route)} has the same limit from elsewhere.", ()
    signed_in = audiences(route)[0]
    applied = apply_throttle(counters.app, Throttle(name, parameters, dropped.at, bare=not colon), route, signed_in)
    meant = measure(counters.app, (applied,), signed_in)[1]
    if meant is not None and meant.attempts is not None and not applied.misreading:
        simulation = Simulation(counters)
        count = meant.attempts + 1
        if simulation.send(route, count, SimulatedClient(signed_in=signed_in), note="none is refused") == count:
            accepts = f"{route_title(route)} accepts more than its {meant}."
            if dropped.loss is Loss.NEVER_ATTACHED:
                accepts = f"It seems meant for routes such as {route_title(route)}, which accepts more than {meant}."
            return SEVERITY, accepts, simulation.witness
    return SEVERITY, "", ()
