"""The events that the router fires for each request. Their listeners can still change the route."""

from __future__ import annotations

from functools import partial

from auditor.laravel.framework.foundation.events.dispatcher import Dispatcher
from auditor.laravel.framework.foundation.trials import try_out
from auditor.laravel.runtime.aliases import names
from auditor.laravel.runtime.context import Context
from auditor.php.evaluation.call import Call
from auditor.php.values import Unknown, Value
from auditor.php.values.objects import Object
from auditor.source.span import Span

ROUTE_MATCHED = "Illuminate\\Routing\\Events\\RouteMatched"
_ROUTING = "Illuminate\\Routing\\Events\\Routing"
_CHANGES = names("can middleware setAction uses withoutMiddleware")
_REASON = "A listener changes the route that a request has matched, and we do not know which."


class _MatchedRoute(Object):
    """Any of the app's routes."""

    NAME = "a matched route"
    changed = False

    def missing_method(self, call: Call) -> Value:
        if call.name.lower() in _CHANGES and call.all_arguments():
            self.changed = True
        return self if self.changed else call.unknown("Route")

    def missing_property(self, name: str, at: Span) -> Value:
        return Unknown("comes from the route that a request has matched", at)


def try_listeners(laravel: Context) -> None:
    vm, events = laravel.vm, laravel.shared(Dispatcher)
    for name in (_ROUTING, ROUTE_MATCHED):
        event = Object(vm, vm.classes.get(name))
        for listener, arguments in events.listeners_of(event, [event]):
            route = _MatchedRoute(vm)
            event.properties.update(route=route, request=laravel.container.make("request", listener.at))
            action = partial(listener.use, partial(events.call_listener, listener, arguments))
            try_out(laravel, action, listener.at, "This listener changes routes or middleware as a request is matched.")
            if route.changed or route.properties:
                laravel.blind(listener.at, _REASON)
