"""Which start-up code that we cannot follow could hide a route, a throttle or a proxy setting."""

from __future__ import annotations

import re

from auditor.laravel.framework.foundation.middleware_settings import MiddlewareSettings
from auditor.laravel.runtime.context import Laravel
from auditor.laravel.runtime.entries import flatten, shown
from auditor.model.application import Layout
from auditor.php.evaluation.call import Call
from auditor.php.evaluation.classes import PhpClass
from auditor.php.evaluation.functions import Closure
from auditor.php.values import Array, Text, Unknown, Value, options
from auditor.source.span import Span
from auditor.source.tree import join

_HINTS = (b"route", b"limiter", b"proxies", b"throttle")
_DECLARES = (
    rb"(?:route::|\$router->)(?:get|post|put|patch|delete|any|match|\w*resources?|group|middleware|prefix|domain|view)\("
    rb"|ratelimiter::for\(|trustproxies::at\(|trustproxies\(|settrustedproxies\("
    rb"""|['"]throttle:|throttlerequests(?:withredis)?::"""
)
_ADDS_ROUTES = r"(?:register|load|map|add)\w*routes?|\w*routes"
_READS_ROUTES = ("get", "has", "ignore", "without", "disable", "is", "list", "cache")
_ACTION = r"[\w\\]+@\w+"
_VERBS = ("get", "post", "put", "patch", "delete", "any")

# Files of the app that a package loads by itself.
_ROUTE_FILES = {
    "backpack/crud": "routes/backpack/custom.php",
    "dcat/laravel-admin": "app/Admin/routes.php",
    "encore/laravel-admin": "app/Admin/routes.php",
    "laravel/mcp": "routes/ai.php",
    "orchid/platform": "routes/platform.php",
}


def declares(code: bytes) -> bool:
    """Whether source text in lower case has a route, a throttle, a limiter or a proxy setting in it."""
    return any(word in code for word in _HINTS) and re.search(_DECLARES, code) is not None


def report_call(laravel: Laravel, call: Call, result: Unknown) -> None:
    """A call that leaves the code that we have. A callback that matters is run, as something that may not happen."""
    name = call.name.lower()
    adds_routes = "route" in name and re.fullmatch(_ADDS_ROUTES, name) and not name.startswith(_READS_ROUTES)
    if adds_routes and call.cls:
        laravel.blind(call.at, f"{call.cls.short_name}::{call.name}() may add routes, and we do not read packages.")
    elif laravel.vm.at.start == call.at.start and not call.cls and (adds_routes or _takes_controller(laravel, call)):
        laravel.blind(call.at, f"{call.name}() may add routes, and we cannot find that function.")
    elif name in ("boot", "map") and not call.args and result.at != call.at:
        laravel.blind(call.at, f"This {call.name}() may add routes, and its object {result.reason}.")
    elif (laravel.router.loading or laravel.layout is Layout.LUMEN) and _is_routing(name, call.args):
        laravel.blind(call.at, f"This {call.name}() declares routes through a package, and we do not read packages.")
        return
    for argument in call.all_arguments():
        if argument is laravel.router:
            laravel.blind(call.at, f"The router is handed to {call.name}(), which we cannot follow.")
        elif isinstance(argument, MiddlewareSettings):
            laravel.blind(call.at, f"The middleware settings are handed to {call.name}(), which we cannot follow.")
        elif isinstance(argument, Closure) and declares(argument.function.code):
            laravel.blind(call.at, f"We cannot tell whether or how {call.name}() runs this callback.")
            laravel.vm.paths.maybe(result, lambda: laravel.container.call(argument, call.at))  # noqa: B023
        elif "middleware" in name and not name.startswith(_READS_ROUTES) and _names_throttle(argument):
            laravel.blind(call.at, f"This throttle is for routes that we do not see: their owner {result.reason}.")


def _takes_controller(laravel: Laravel, call: Call) -> bool:
    return laravel.router.loading > 0 and any(isinstance(one, str) and "Controller" in one for one in call.args)


def _is_routing(name: str, arguments: list[Value]) -> bool:
    """Whether a call has the shape of a group or a route."""
    last = arguments[-1] if arguments else None
    if name in ("group", "version", "resources"):
        return isinstance(last, Closure)
    action = last.get("uses") if isinstance(last, Array) else last
    is_action = isinstance(action, Closure) or (isinstance(action, str) and re.fullmatch(_ACTION, action) is not None)
    return name in _VERBS and len(arguments) == 2 and is_action


def _names_throttle(value: Value) -> bool:
    texts = (shown(one) for member in flatten(value) for one in options(member) if isinstance(one, str | Text))
    return any("throttle" in text.lower() for text in texts)


def report_hooks(laravel: Laravel, provider: PhpClass) -> None:
    """A provider's parent from a package calls methods of the provider that we never get to."""
    parent = provider.ancestry[-1]
    if parent.in_app or parent.model or parent.name.startswith("Illuminate\\"):
        return
    own = [cls for cls in provider.lineage if cls.file]
    texts = [cls.file.lowered for cls in own if cls.file]
    for body in (cls.body for cls in own if cls.file and declares(cls.file.lowered)):
        for name, function in body.members.methods.items() if body else ():
            called = name in ("register", "boot") or any(f"$this->{name}(".encode() in text for text in texts)
            if not called and declares(function.code):
                reason = f"{function.name}() is run by {parent.short_name}, and we do not read packages."
                laravel.blind(_first_line(function.at, function.code), reason)


def _first_line(at: Span, code: bytes) -> Span:
    return Span(at.file, at.start, at.start + len(code.splitlines()[0]))


def report_route_files(laravel: Laravel) -> None:
    files = laravel.vm.files
    for package, name in _ROUTE_FILES.items():
        if laravel.composer.has(package) and files.tree.is_file(path := join(laravel.folder, name)):
            file = files.open(path, laravel.vm.at)
            if file and declares(file.lowered) and not files.was_included(path):
                laravel.blind(Span(path, 0, 5), f"{package} loads these routes, and we do not read packages.")
