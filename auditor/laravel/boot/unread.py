"""Which start-up code that we cannot follow could hide a route, a throttle or a proxy setting."""

from __future__ import annotations

import re

from auditor.laravel.framework.foundation import facades
from auditor.laravel.framework.foundation.events.dispatcher import Dispatcher
from auditor.laravel.framework.foundation.events.routing import ROUTE_MATCHED
from auditor.laravel.framework.foundation.middleware_settings import MiddlewareSettings
from auditor.laravel.framework.foundation.trials import try_callback
from auditor.laravel.framework.routing.router import Router
from auditor.laravel.runtime.context import Context
from auditor.laravel.runtime.entries import flatten, shown
from auditor.model.application import Layout
from auditor.php.evaluation.call import Call
from auditor.php.evaluation.classes import PhpClass
from auditor.php.evaluation.functions import Closure, Invokable, Method
from auditor.php.values import Array, OneOf, Text, Unknown, Value, options
from auditor.php.values.objects import Object

_ADDS_ROUTES = r"(?:register|load|map|add)\w*routes?|\w*routes"
_READS_ROUTES = ("get", "has", "ignore", "without", "disable", "is", "list", "cache")
_ACTION = r"[\w\\]+@\w+"
_VERBS = ("get", "post", "put", "patch", "delete", "any")
_CLASS = r"(\\?\w+(?:\\\w+)+)(?:(?:@|::)(\w+))?"
# The methods by which a class that is handed over is usually run.
_ENTRY_POINTS = ("__invoke", "boot", "bootstrap", "handle", "init", "map", "register", "routes", "setup")
# Facades whose callbacks run in views, checks, jobs or commands: after the request has passed its middleware, or never.
_FOR_LATER = ("Artisan", "Blade", "Gate", "Queue", "Schedule", "Validator", "View")
_FOR_VIEWS = ("composer", "creator", "directive")  # the same, on any object


def report_call(laravel: Context, call: Call, result: Unknown) -> None:
    """A call that leaves the code that we have. A callback that matters is run, as something that may not happen."""
    name = call.name.lower()
    if name == "matched" and call.args:
        laravel.shared(Dispatcher).listen(ROUTE_MATCHED, call.args[0], call.at)
        return
    if name in _FOR_VIEWS or (call.cls is not None and call.cls.name.removeprefix(facades.NAMESPACE) in _FOR_LATER):
        return
    adds_routes = "route" in name and re.fullmatch(_ADDS_ROUTES, name) and not name.startswith(_READS_ROUTES)
    if adds_routes and call.cls:
        laravel.blind(call.at, f"{call.cls.short_name}::{call.name}() may add routes, and we do not read packages.")
    elif laravel.vm.at.start == call.at.start and not call.cls and (adds_routes or _takes_controller(laravel, call)):
        laravel.blind(call.at, f"{call.name}() may add routes, and we cannot find that function.")
    elif name in ("boot", "map", "register") and not call.args and result.at != call.at:
        laravel.blind(call.at, f"This {call.name}() may add routes, and its object {result.reason}.")
    elif (laravel.loading_routes or laravel.layout is Layout.LUMEN) and _is_routing(name, call.args):
        laravel.blind(call.at, f"This {call.name}() declares routes through a package, and we do not read packages.")
        return
    for argument in call.all_arguments():
        if argument is laravel.shared(Router):
            laravel.blind(call.at, f"The router is handed to {call.name}(), which we cannot follow.")
        elif isinstance(argument, MiddlewareSettings):
            laravel.blind(call.at, f"The middleware settings are handed to {call.name}(), which we cannot follow.")
        elif "middleware" in name and not name.startswith(_READS_ROUTES) and _names_throttle(argument):
            laravel.blind(call.at, f"This throttle is for routes that we do not see: their owner {result.reason}.")
        else:
            laravel.shared(_Handed).try_all(argument, call)


class _Handed:
    """What has been handed to code that we do not have."""

    def __init__(self, laravel: Context) -> None:
        self._laravel = laravel
        self._seen: set[object] = set()

    def try_all(self, argument: Value, call: Call) -> None:
        reason = f"We cannot tell whether or how {call.name}() runs this callback."
        pending = [argument]
        while pending:
            value = pending.pop()
            if not isinstance(value, str | Array | Object | OneOf) or value in self._seen:
                continue
            self._seen.add(value)
            callbacks = self._callbacks(value)
            for callback in callbacks:
                try_callback(self._laravel, callback, call.at, reason)
            if isinstance(value, Array | OneOf) and not callbacks:
                pending += reversed(value.values() if isinstance(value, Array) else value.inputs)

    def _callbacks(self, value: Value) -> list[Value]:
        """The ways in which a value may be called."""
        if isinstance(value, Invokable):
            return [value]
        owner, method = value, None
        if isinstance(value, Array) and len(value.entries) == 2:
            owner, method = value.get(0), value.get(1)
        elif isinstance(value, str) and (written := re.fullmatch(_CLASS, value)):
            owner, method = written[1], written[2]
        if not (isinstance(owner, Object) or (isinstance(owner, str) and re.fullmatch(_CLASS, owner))):
            return []
        cls = owner.cls if isinstance(owner, Object) else self._laravel.vm.classes.get(owner)
        if not cls.in_app:
            return []
        if isinstance(value, Array) and not isinstance(method, str):
            return []
        if isinstance(method, str):
            names = [method] if isinstance(cls.method(method.lower()), Method) else []
        else:
            names = [name for name in _ENTRY_POINTS if _is_entry_point(cls, name)]
        return [Array.of((owner, name)) if isinstance(owner, Object) else f"{owner}@{name}" for name in names]


def _is_entry_point(cls: PhpClass, name: str) -> bool:
    """Providers, controllers and middleware have such methods too, but the framework says when those run."""
    method = cls.method(name)
    if not isinstance(method, Method) or cls.instance_type is not Object or not method.function.public:
        return False
    return name != "handle" or len(method.function.parameters) < 2


def _takes_controller(laravel: Context, call: Call) -> bool:
    return laravel.loading_routes and any(isinstance(one, str) and "Controller" in one for one in call.args)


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
