"""The middleware that controllers ask for: in a constructor, a static method or attributes."""

from __future__ import annotations

from msgspec import Struct

from auditor.laravel.framework.routing.controller import (
    Controller,
    ControllerMiddleware,
    WithoutMiddlewareAttribute,
    as_conditional,
    listed_members,
)
from auditor.laravel.framework.routing.route import DeclaredRoute
from auditor.laravel.packages.actions import middleware_methods
from auditor.laravel.runtime.context import Context
from auditor.laravel.runtime.entries import Entry, entries_of, flatten, keyed
from auditor.laravel.runtime.visit import Visit
from auditor.model.release import Feature
from auditor.php.evaluation.attributes import attributes_of
from auditor.php.evaluation.call import Call
from auditor.php.evaluation.classes import PhpClass
from auditor.php.evaluation.functions import Method
from auditor.php.evaluation.slices import Slice
from auditor.php.values import Array, OneOf, Unknown, Value
from auditor.php.values.objects import Thrown
from auditor.source.span import Span

_HINTS = (b"middleware", b"authorizeresource", b"($this)", b"($this,")


class Asked(Struct, frozen=True):
    middleware: tuple[Entry, ...] = ()
    excluded: tuple[Entry, ...] = ()


class Controllers:
    def __init__(self, laravel: Context) -> None:
        self._laravel = laravel
        self._reads_attributes = laravel.release.newest_has(Feature.CONTROLLER_ATTRIBUTES)
        self._by_class: dict[str, list[ControllerMiddleware]] = {}

    def asked_for(self, route: DeclaredRoute) -> Asked:
        laravel, action = self._laravel, route.action
        if isinstance(action, Unknown):
            laravel.blind(route.at, f"This route's controller may add middleware, and it {action.reason}.")
        if not isinstance(action, tuple):
            return Asked()
        name, method = action
        if (asked := self._by_class.get(name)) is None:
            asked = self._run(name, route)
        if self._reads_attributes:
            asked = asked.copy()
            laravel.vm.attempt(lambda: self._add_attributes(asked, name, method), route.at)
        if not asked:
            return Asked()
        added, removed = list[Entry](), list[Entry]()
        for one in asked:
            (removed if isinstance(one, WithoutMiddlewareAttribute) else added).extend(one.for_action(method))
        return Asked(tuple(added), tuple(removed))

    def _run(self, name: str, route: DeclaredRoute) -> list[ControllerMiddleware]:
        """Run a controller's own code. The result serves all its routes, unless it looked at which route it has."""
        laravel, asked = self._laravel, list[ControllerMiddleware]()
        with laravel.visiting(visit := Visit(route=route.as_model(), serving=False, current=route)):
            result = laravel.vm.attempt(lambda: self._collect(asked, name, route.at), route.at)
        if isinstance(result, Thrown) and any(cls.mentions(b"throttle") for cls in self._class_of(name).lineage):
            laravel.blind(result.at, "A controller throws here, so the middleware that it asks for later was not read.")
        if not (visit.read_route or visit.questions):
            self._by_class[name] = asked
        return asked

    def _collect(self, asked: list[ControllerMiddleware], name: str, at: Span) -> None:
        laravel, vm = self._laravel, self._laravel.vm
        cls = self._class_of(name)
        if not any(part.mentions(*_HINTS) for part in cls.lineage):
            return
        if cls.is_a("Illuminate\\Routing\\Controllers\\HasMiddleware"):
            listed = vm.static_method(cls, Call(vm, "middleware", at, []))
            asked += (self._listed(item, at) for item in flatten(vm.iterable(listed, at)))
            return
        hooks = [name for name in middleware_methods(laravel) if isinstance(cls.method(name), Method)]
        if cls.ancestry[-1].in_app and not hooks and not cls.method("getmiddleware"):
            return  # with no base class, it has no way to ask
        controller = Controller(laravel, cls)
        controller.asked = asked
        if isinstance(cls.method("__construct"), Method):
            for ancestor in cls.ancestry:
                self._shorten_constructor(ancestor)
            laravel.container.build(cls, at, instance=controller)
        if isinstance(cls.method("getmiddleware"), Method):
            asked[:] = self._records(vm.send(controller, "getMiddleware", at), at)
        elif hooks:
            asked.append(self._listed(laravel.container.call(Array.of((controller, hooks[0])), at), at))
        elif cls.is_a(Controller.NAME):
            asked[:0] = self._records(controller.get("middleware"), at)

    def _class_of(self, name: str) -> PhpClass:
        bound = self._laravel.container.concrete(name)
        return self._laravel.vm.classes.get(bound if isinstance(bound, str) else name)

    def _records(self, records: Value, at: Span) -> list[ControllerMiddleware]:
        """From the shape in which a controller keeps them: each has its `middleware` and its `options`."""
        asked = []
        for record in listed_members(records):
            one = self._listed(record.get("middleware") if isinstance(record, Array) else record, at)
            one.properties.update(keyed(keyed(record).get("options")))
            asked.append(one)
        return asked

    def _shorten_constructor(self, cls: PhpClass) -> None:
        """A base controller can do much on every request, and it is run once for each heir."""
        constructor = cls.method("__construct")
        if isinstance(constructor, Method) and not isinstance(constructor.function, Slice):
            cls.replace_method("__construct", Method(Slice(constructor.function, _HINTS), constructor.owner))

    def _listed(self, item: Value, at: Span) -> ControllerMiddleware:
        if isinstance(item, ControllerMiddleware):
            return item
        asked = ControllerMiddleware(self._laravel.vm)
        inner = [option for option in item.inputs if option is not None] if isinstance(item, OneOf) else []
        if len(inner) == 1 and isinstance(inner[0], ControllerMiddleware):
            asked.entries, asked.properties = as_conditional(inner[0].entries), inner[0].properties
        else:
            asked.entries = entries_of(item, at)
        return asked

    def _add_attributes(self, asked: list[ControllerMiddleware], name: str, method: str) -> None:
        vm = self._laravel.vm
        cls = vm.classes.get(name)
        on_classes = [call for ancestor in reversed(cls.ancestry) for call in attributes_of(ancestor)]
        for call in (*on_classes, *attributes_of(cls, method.lower())):
            attribute = vm.classes.get(call.name)
            if issubclass(attribute.instance_type, ControllerMiddleware):
                made = vm.instantiate(attribute, call)
                assert isinstance(made, ControllerMiddleware)
                asked.append(made)
