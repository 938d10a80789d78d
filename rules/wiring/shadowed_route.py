r"""No request can reach a route.

Tags: reliability, security
Security severity: 6.5
Examples run on: Laravel 12.67.0

## What happens

Another route answers all of its requests, with that route's action and middleware. So a path that is declared behind
`auth` can be open to guests. It is a warning when the two differ in their middleware, and otherwise a note. So is a
repeat that only adds middleware, unless it shuts guests out of another action, a repeat of a public script or style
sheet, and a replaced route whose action is gone, unless guests now get in. Middleware that a repeat takes off with
`withoutMiddleware()` is no loss, and nor is a name that is not defined.

## Why

- Of routes with different URIs, the first that matches wins: `/users/{id}` takes `/users/export`.
- Of routes with the same method, domain and URI, the last wins, at the first one's place in the order.
- From Laravel 13, routes with a domain are tried first. A fallback is always tried last.
- After `Route::any('/a')`, a `Route::get('/a')` answers only until the routes are cached.

A constraint that we cannot read proves nothing. Nothing is said of a route that overrides a package's or one of a
resource's, or that only gives a name to a path of a single-page app. With `guest` on it, that is a note.

## How to fix

Put fixed paths first, constrain the parameter with `where()`, or delete the repeat. Where the catch-all of a
single-page app is meant to answer, keep only the route's path and name, with no action or middleware.

## Bad example

`routes/web.php`

```php
<?php

Route::get('/reports/{year}', fn ($year) => "Report for $year");
Route::get('/reports/payroll', fn () => 'Payroll')->middleware('signed');
```

## Good example

`routes/web.php`

```php
<?php

Route::get('/reports/{year}', fn ($year) => "Report for $year")->whereNumber('year');
Route::get('/reports/payroll', fn () => 'Payroll')->middleware('signed');
```
"""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from auditor.analysis.caches import ROUTES, caching
from auditor.analysis.routing.shadows import Cause, Shadow, shadows
from auditor.analysis.site import Site
from auditor.findings import finding
from auditor.findings.finding import Finding, Label, Severity
from auditor.model.application import Layout
from auditor.model.routes import Loss
from auditor.model.wiring import DeclaredAs, Needed
from auditor.model.witness import Step
from auditor.source.span import Span
from auditor.wording import listed, plural, route_method, route_title

from ._failing import is_routine, request_to, route_labels

SEVERITY = Severity.WARNING

_ASSETS = (".js", ".css", ".map")
_ADVICE = {
    Cause.MATCHED_EARLIER: "Declare it before that route, or constrain that route's parameter with where().",
    Cause.REPLACED: "Keep one declaration, with the action that is meant to answer and all the middleware it needs.",
    Cause.MATCHED_EARLIER_IN_CACHE: "Declare the earlier route with match(), for the other methods only.",
}


def check(site: Site) -> Iterator[Finding]:
    if site.app.layout is Layout.LUMEN:  # which has a router of another kind
        return
    wiring = site.app.wiring
    unwritten = {each.name for each in wiring.dangling if each.needed is Needed.METHOD and each.implied}
    dropping = {each.by for each in site.app.dropped if each.loss is Loss.ROUTE}
    by_statement: dict[tuple[Span, Cause], dict[str, Shadow]] = {}
    for shadow in shadows(wiring.declared, site.app.release):
        lost = _lost(shadow)
        is_reported = shadow.answering.route.at in dropping and all("Throttle" in name for name in lost)
        if not (is_reported or shadow.hidden.route.action in unwritten or _is_intended(shadow)):
            group = by_statement.setdefault((shadow.answering.route.at, shadow.cause), {})
            title = route_title(shadow.hidden.route, all_methods=True)  # a file may be loaded twice
            group[title] = min(group.get(title, shadow), shadow, key=_mildness)
    for group in by_statement.values():
        yield _finding(site, sorted(group.values(), key=_mildness))


def _mildness(shadow: Shadow) -> tuple[bool, bool]:
    return not _lost(shadow), not _differs(shadow)


def _lost(shadow: Shadow) -> list[str]:
    """The middleware that the hidden route would have run, and that the other lacks by no choice of its own."""
    hidden, answering = shadow.hidden, shadow.answering
    kept = answering.route.middleware + answering.waived * (shadow.cause is Cause.REPLACED)
    return [name for name in hidden.route.sure_middleware if name not in kept and _class(name) not in hidden.undefined]


def _class(middleware: str) -> str:
    return middleware.partition(":")[0]


def _differs(shadow: Shadow) -> bool:
    """Whether they differ in middleware that matters. A route is often declared again in order to give it more."""
    hidden, answering = shadow.hidden.route, shadow.answering.route
    gained = set(answering.sure_middleware) - set(hidden.middleware)
    if hidden.guests and hidden.action == answering.action and hidden.uri.endswith(_ASSETS):
        return False
    if shadow.hidden.dead and (hidden.guests or not answering.guests):
        return False
    if _is_placeholder(shadow) and all("RedirectIfAuthenticated" in name for name in _lost(shadow)):
        return False
    if shadow.hidden.action == shadow.answering.action:
        return not all(map(is_routine, _lost(shadow)))
    locks_out = hidden.guests and not answering.guests
    return bool(_lost(shadow) or (locks_out if shadow.cause is Cause.REPLACED else gained))


def _is_intended(shadow: Shadow) -> bool:
    hidden, answering = shadow.hidden, shadow.answering
    if hidden.route.origin != "app" or answering.route.origin != "app" or hidden.route.at == answering.route.at:
        return True
    if _lost(shadow) and hidden.action is not None:
        return False
    if shadow.cause is Cause.REPLACED:
        return hidden.implied and not answering.implied
    return _is_placeholder(shadow) or (hidden.route.name is not None and hidden.action in (None, answering.action))


def _is_catch_all(shadow: Shadow) -> bool:
    takes_any_path = any(pattern in (".*", ".+", "(.*)") for pattern in shadow.answering.constraints.values())
    return takes_any_path and shadow.cause is not Cause.REPLACED


def _is_placeholder(shadow: Shadow) -> bool:
    """Whether the route may be there only to give a name to a path of a single-page app."""
    route = shadow.hidden.route
    return _is_catch_all(shadow) and route.name is not None and route.action == "Closure"


def _advice(shadow: Shadow) -> str:
    hidden, answering = shadow.hidden, shadow.answering
    if shadow.cause is not Cause.MATCHED_EARLIER:
        return _ADVICE[shadow.cause]
    if _paths(hidden) == _paths(answering):  # so the other order would only hide the other route
        return "The two match the same paths. Delete the one that is not meant to answer, or give it a path of its own."
    if _is_catch_all(shadow):
        otherwise = "keep only this route's path and name" if hidden.route.name else "delete this route"
        return (
            f"If the catch-all is meant to answer, as for a page of a single-page app, {otherwise}. "
            "If not, declare this route before it."
        )
    return _ADVICE[shadow.cause]


def _paths(declared: DeclaredAs) -> str:
    """The route's address, with each parameter's constraint in place of its name."""
    address = f"{declared.route.domain}{declared.route.uri}"
    return re.sub(r"(?<=\{)(\w+)(?::\w+)?", lambda name: declared.constraints.get(name[1]) or "", address)


def _finding(site: Site, group: list[Shadow]) -> Finding:
    """The first of the group is the worst."""
    shadow = group[0]
    hidden, answering = shadow.hidden.route, shadow.answering.route
    title, rival = route_title(hidden, all_methods=True), route_title(answering, all_methods=True)
    severity = SEVERITY if _differs(shadow) else Severity.NOTE
    own, other = Label(hidden.at, "is never reached"), Label(answering.at, "answers in its place")
    if shadow.cause is Cause.REPLACED:
        fault, own, other = f"{title} is declared again, which replaces the first declaration.", other, own
    elif shadow.cause is Cause.MATCHED_EARLIER:
        fault = f"{title} is never reached: {rival} is tried first, and takes its requests."
    else:
        fault = f"Once the routes are cached, {title} is never reached: {rival} takes its requests."
        severity = severity if caching(site, ROUTES) else Severity.NOTE
    more = f" The same goes for {plural(len(group) - 1, 'more route')}." if len(group) > 1 else ""
    return Finding(
        subject=f"{shadow.cause.name.lower().replace('_', ' ')}: {route_method(answering)} {answering.uri}",
        message=f"{fault}{_harm(shadow)}{more}",
        advice=_advice(shadow),
        primary=own,
        related=(other, *route_labels((each.hidden.route for each in group[1:]), hidden.at)),
        severity=severity,
        witness=_witness(shadow),
        cause=_habit(shadow, severity),
    )


def _habit(shadow: Shadow, severity: Severity) -> finding.Cause | None:
    """The routes of one file that one file declares again are one finding. One that lets guests in speaks first."""
    if shadow.cause is not Cause.REPLACED:
        return None
    hidden, answering = shadow.hidden.route, shadow.answering.route
    return finding.Cause(
        f"{hidden.at.file} declared again in {answering.at.file}, {severity}",
        rank=(hidden.guests or not answering.guests,),
        label=f"{route_title(hidden, all_methods=True)} is declared again too.{_harm(shadow)}".removesuffix("."),
        advice="Do the same for the other routes.",
    )


def _harm(shadow: Shadow) -> str:
    if shadow.hidden.dead and not _differs(shadow):
        return " The action of the first does not exist."
    hidden, answering = shadow.hidden.route, shadow.answering.route
    if not (lost := _lost(shadow)):
        harm = " The route that answers has other middleware."
        if hidden.guests and not answering.guests:
            harm = " It is declared for guests too, and the route that answers turns them away."
        undefined = "".join(f" The first names {name}, which is not defined." for name in shadow.hidden.undefined[:1])
        return harm * _differs(shadow) + undefined
    has_no_other_check = all(is_routine(name) or name in hidden.middleware for name in answering.middleware)
    if not hidden.guests and answering.guests and has_no_other_check:
        return " It is declared for signed-in users, and the route that answers lets guests in."
    others = {_class(name): name for name in answering.middleware if name not in hidden.middleware}
    lost.sort(key=is_routine)
    gone = list(dict.fromkeys(_short(name) for name in lost if _class(name) not in others))
    ways = [f"without {listed(gone[:3])}{', among others' * (len(gone) > 3)}"] if gone else []
    ways += (f"with {_short(new)} in place of {_short(old)}" for old in lost if (new := others.get(_class(old))))
    return f" The route that answers runs {', and '.join(ways[:2])}."


def _short(middleware: str) -> str:
    return re.sub(r"^[^:]*\\", "", middleware)


def _witness(shadow: Shadow) -> tuple[Step, ...]:
    hidden, answering = shadow.hidden.route, shadow.answering.route
    if hidden.guests or shadow.cause is Cause.MATCHED_EARLIER_IN_CACHE:
        return ()
    return request_to([replace(hidden, middleware=answering.middleware)], 200, note="a guest gets in")
