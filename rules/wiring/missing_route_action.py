r"""A route's controller, method or file is not there.

Tags: reliability
Examples run on: Laravel 12.67.0

## What happens

The route answers 500. `route:cache` still succeeds, so nothing stops the deployment. Two faults stop the whole app
from starting: a route file that is missing, and a class that is given without a method and has no `__invoke()`.

The methods that a resource implies and its controller leaves unwritten are a note, and so is a route that is declared
under a condition that we cannot decide. So is a leftover: no code, template or script names the route, though they
name its neighbours, and the controller has no method that looks like the missing one renamed. A script or a view that
nothing loads does not count, nor does a variable that the page's scripts never use, or a mere list of a resource's
URLs. A route whose requests all go to an earlier one cannot fail yet, so that is a note too.

## Why

Laravel looks for a controller and its method only when a request arrives. On a server, the file's name must have the
case of the class's, and the file must declare that class in that namespace.
From Laravel 8, `'UserController@show'` gets no namespace unless a group gives it one. A private
method cannot be called, and a protected one only if the class extends `Illuminate\Routing\Controller`.

Nothing is said of a class that inherits from code which we do not read, has `__call()` or is bound in the container.
A file that git ignores, that a script writes or that has an `.example` beside it may be there on the server, so it
stays a blind spot.

## How to fix

Correct the name, or delete the route. A class is suggested only if it may have a method that the routes name, and a
method only if no route has it and it is the same words but for a slip or a plural. Give a resource `only()`.

## Bad example

`routes/web.php`

```php
<?php

Route::get('/stock', [App\Http\Controllers\StockController::class, 'list']);
```

`app/Http/Controllers/StockController.php`

```php
<?php

namespace App\Http\Controllers;

class StockController
{
    public function index() { return ['in_stock' => 4]; }
}
```

## Good example

`routes/web.php`

```php
<?php

Route::get('/stock', [App\Http\Controllers\StockController::class, 'index']);
```

`app/Http/Controllers/StockController.php`

```php
<?php

namespace App\Http\Controllers;

class StockController
{
    public function index() { return ['in_stock' => 4]; }
}
```
"""

import re
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from auditor.analysis.routing import shadows
from auditor.analysis.site import Site
from auditor.findings.finding import Cause, Finding, Label, Severity
from auditor.model.application import Layout
from auditor.model.routes import Route
from auditor.model.wiring import Dangling, Needed
from auditor.source.paths import php_stem
from auditor.source.span import Span
from auditor.wording import class_basename, plural, route_title

from ._failing import affected, class_advice, correction, is_slip, nearest, request_to, route_labels

SEVERITY = Severity.ERROR

_NEIGHBOURS = 30
_WORD = r"[A-Z]?[a-z0-9]+|[A-Z]+(?![a-z])"
_ACTIONS = (Needed.CONTROLLER, Needed.METHOD, Needed.HIDDEN_METHOD, Needed.INVOKE)


def check(site: Site) -> Iterator[Finding]:
    unwritten: dict[str, list[Dangling]] = {}
    unqualified: dict[tuple[str, str], list[Dangling]] = {}
    routed = {route.action for route in site.app.routes}
    rivals = _rivals(site)
    for each in site.app.wiring.dangling:
        if reached := tuple(route for route in each.routes if id(route) not in rivals):
            each = replace(each, routes=reached)
        if each.needed is Needed.ROUTE_FILE:
            yield _file(site, each)
        elif each.needed not in _ACTIONS:
            continue
        elif _fails_on_request(each) and not reached:
            yield _unreached(each, rivals[id(each.routes[0])])
        elif each.implied and each.meant is None:
            unwritten.setdefault(each.at.file, []).append(each)
        elif each.meant and each.meant.endswith(f"\\{each.name}") and not each.conditional:
            unqualified.setdefault((each.at.file, each.meant.removesuffix(f"\\{each.name}")), []).append(each)
        else:
            yield _method(site, each, routed) if each.meant is None else _class(each, routed)
    yield from (_unwritten(file.removeprefix(f"{site.app.root}/"), methods) for file, methods in unwritten.items())
    for (_, namespace), classes in unqualified.items():
        yield _class(classes[0], routed) if len(classes) == 1 else _without_namespace(namespace, classes)


def _fails_on_request(dangling: Dangling) -> bool:
    is_action = dangling.needed in (Needed.CONTROLLER, Needed.METHOD, Needed.HIDDEN_METHOD)
    return is_action and bool(dangling.routes) and not dangling.implied


def _rivals(site: Site) -> dict[int, Route]:
    """For each route that no request reaches, by its id(), the earlier one that answers."""
    wiring = site.app.wiring
    if site.app.layout is Layout.LUMEN or not any(map(_fails_on_request, wiring.dangling)):
        return {}
    found = shadows.shadows(wiring.declared, site.app.release)
    return {
        id(each.hidden.route): each.answering.route for each in found if each.cause is shadows.Cause.MATCHED_EARLIER
    }


def _unreached(missing: Dangling, rival: Route) -> Finding:
    name, _, method = missing.name.partition("@")
    method = method or "__invoke"
    is_class = missing.meant is not None
    fault = f"There is no class {name}" if is_class else f"{class_basename(name)} has no public method {method}()"
    return Finding(
        subject=missing.name if is_class else f"{name}@{method}",
        message=f"{fault}. Nothing fails yet, as {route_title(rival, all_methods=True)} is tried first and takes the "
        f"requests of {route_title(missing.routes[0])}.",
        advice="Delete the route. If it is meant to answer, it needs both an action and requests that reach it.",
        primary=Label(missing.at, "is not there"),
        related=(Label(rival.at, "answers in its place"),),
        severity=Severity.NOTE,
    )


def _severity(dangling: Dangling) -> Severity:
    return Severity.NOTE if dangling.implied or dangling.conditional else SEVERITY


def _outcome(dangling: Dangling, status: int = 500) -> str:
    if dangling.needed is Needed.INVOKE:
        return "Laravel tests that as the routes load, so every request gets a 500."
    return f"So {affected(dangling.routes)} answers {status}."


def _file(site: Site, file: Dangling) -> Finding:
    by_stem = {php_stem(path): path for path in file.known}
    meant = by_stem.get(nearest(php_stem(file.name), list(by_stem), 0.6) or "")
    return Finding(
        subject=file.name.removeprefix(f"{site.app.root}/"),
        message=f"The route file {file.name} is not there, so the app cannot start and every request gets a 500.",
        advice="Commit the file, or correct its path" + correction("", meant),
        primary=Label(file.at, "is not there"),
        severity=SEVERITY,
        witness=request_to(site.app.routes, 500),
    )


def _class(missing: Dangling, routed: set[str]) -> Finding:
    used = {action.partition("@")[0] for action in routed}
    return Finding(
        subject=missing.name,
        message=f"There is no class {missing.name}. {_outcome(missing)}",
        advice=class_advice(missing, "Correct the name, or delete the route", used),
        primary=Label(missing.at, f"{class_basename(missing.name)} is not there"),
        related=route_labels(missing.routes, missing.at),
        severity=_severity(missing),
        witness=request_to(missing.routes, 500),
    )


def _without_namespace(namespace: str, classes: list[Dangling]) -> Finding:
    first, routes = classes[0], [route for each in classes for route in each.routes]
    return Finding(
        subject=f"controllers of {namespace}",
        message=f"{plural(len(classes), 'controller')}, such as {first.name}, are named without their namespace. "
        f"So {affected(routes)} answers 500.",
        advice=f"Import each class and name it with ::class, or put the routes in Route::namespace('{namespace}').",
        primary=Label(first.at, f"did you mean {first.meant}?"),
        related=route_labels(routes, first.at),
        severity=SEVERITY,
        witness=request_to(routes, 500),
    )


def _method(site: Site, missing: Dangling, routed: set[str]) -> Finding:
    """A method that was renamed is likely to be one that no route has."""
    name, _, method = missing.name.partition("@")
    method, is_hidden = method or "__invoke", missing.needed is Needed.HIDDEN_METHOD
    status = 404 if site.app.layout is Layout.LUMEN and not is_hidden else 500
    unused = [each for each in missing.known if f"{name}@{each}" not in routed]
    meant = nearest(method, [each for each in unused if _is_misspelt(method, each)], 0)
    if method == "__invoke" and len(unused) == 1:  # the method was left out
        meant = unused[0]
    advice = "Write the method, name another or delete the route" + correction(method, meant and f"{meant}()")
    message = f"{class_basename(name)} has no {'public ' * is_hidden}method {method}(). {_outcome(missing, status)}"
    severity, related = _severity(missing), route_labels(missing.routes, missing.at)
    cause = None
    if severity is SEVERITY and missing.needed is Needed.METHOD:
        if link := _link_to(site, missing.routes, live=True):
            related += (Label(link, "seems to lead to that route"),)
        elif not (meant or _may_be_renamed(method, missing, unused)) and _link_to(site, _neighbours(site, missing)):
            severity, message = Severity.NOTE, f"{message} Nothing in the project seems to lead there."
        if not meant:
            label = f"{class_basename(name)} has no method {method}()"
            cause = Cause(
                f"unwritten actions, {severity}", (not link,), label, advice="Do the same for the other routes."
            )
    return Finding(
        subject=f"{name}@{method}",
        message=message,
        advice="Make the method public." if is_hidden else advice,
        primary=Label(missing.at, f"{method}() is not {'public' if is_hidden else 'there'}"),
        related=related,
        severity=severity,
        witness=request_to(missing.routes, status),
        cause=cause,
    )


def _link_to(site: Site, routes: Iterable[Route], live: bool = False) -> Span | None:
    return next(filter(None, (site.references.link_to(route, site.app.routes, live) for route in routes)), None)


def _neighbours(site: Site, missing: Dangling) -> list[Route]:
    """If nothing leads to these either, their callers are not in the project."""
    file, start = missing.at.file, missing.routes[0].uri.split("/")[:2]
    others = [route for route in site.app.routes if route.at.file == file]
    others.sort(key=lambda route: abs(route.at.start - missing.at.start))
    others += (route for route in site.app.routes if route.at.file != file and route.uri.split("/")[:2] == start)
    return others[:_NEIGHBOURS]


def _words(name: str) -> list[str]:
    return [word.lower().rstrip("s") for word in re.findall(_WORD, name)]


def _is_misspelt(written: str, method: str) -> bool:
    """Word for word. With another verb or noun, a method does something else, however long the rest of its name."""
    one, two = _words(written), _words(method)
    return len(one) == len(two) and all(
        own == other or is_slip(own, other) for own, other in zip(one, two, strict=True)
    )


def _may_be_renamed(method: str, missing: Dangling, unused: list[str]) -> bool:
    """Enough to doubt that a route is a leftover, and too little to send its requests to that method."""
    akin = [each for each in unused if _is_akin(method, each)]
    return bool(nearest(method, missing.known, 0.88) or nearest(method, akin))


def _is_akin(name: str, other: str) -> bool:
    """`editOrder` and `shipOrder` look alike only by the word that they share."""
    one, two = _words(name), _words(other)
    own, others = "".join(word for word in one if word not in two), "".join(word for word in two if word not in one)
    return not (own and others) or nearest(own, [others], 0.6) is not None


def _unwritten(file: str, methods: list[Dangling]) -> Finding:
    first, routes = methods[0], [route for each in methods for route in each.routes]
    name, _, method = first.name.partition("@")
    more = f" The same goes for {plural(len(routes) - 1, 'more route')} of this file." * (len(routes) > 1)
    return Finding(
        subject=f"unwritten methods in {file}",
        message=f"{class_basename(name)} has no method {method}(), so {affected(routes[:1])} fails.{more}",
        advice="Leave those routes out, for a resource with only() or except().",
        primary=Label(first.at, "implies methods that are not written"),
        related=route_labels(routes, first.at),
        severity=Severity.NOTE,
    )
