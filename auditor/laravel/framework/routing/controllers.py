"""The middleware that controllers ask for: in a constructor, a static method or attributes."""

from __future__ import annotations

from msgspec import Struct
from msgspec.structs import replace

from auditor.laravel.framework.routing.route import DeclaredRoute, can
from auditor.laravel.runtime.context import Laravel, laravel_of
from auditor.laravel.runtime.entries import Entry, entries_of, flatten, keyed, shown
from auditor.laravel.runtime.illuminate import AUTHORIZE
from auditor.laravel.runtime.visit import Visit
from auditor.model.release import Feature
from auditor.php.evaluation.attributes import attributes_of
from auditor.php.evaluation.call import Call
from auditor.php.evaluation.classes import PhpClass
from auditor.php.evaluation.functions import Method
from auditor.php.evaluation.machine import Machine
from auditor.php.evaluation.slices import Slice
from auditor.php.values import Array, OneOf, Unknown, Value, first_unknown
from auditor.php.values.objects import Object, Thrown
from auditor.source.span import Span

_ATTRIBUTES = "Illuminate\\Routing\\Attributes\\Controllers\\"
_ACTIONS = "lorisleiva/laravel-actions"
_HINTS = (b"middleware", b"authorizeresource", b"($this)", b"($this,")
_ABILITIES = {
    "viewAny": ["index"],
    "view": ["show"],
    "create": ["create", "store"],
    "update": ["edit", "update"],
    "delete": ["destroy"],
}


class ControllerMiddleware(Object):
    """Some middleware, and the actions that it is or is not for."""

    NAME = "Illuminate\\Routing\\Controllers\\Middleware"
    entries: tuple[Entry, ...] = ()

    def php_construct(self, call: Call) -> Value:
        self.entries = entries_of(call.arg(0, "middleware"), call.at)
        self.properties.update({"only": call.arg(1, "only"), "except": call.arg(2, "except")})
        return None

    def php_only(self, call: Call) -> Value:
        self.set(call.name.lower(), Array.of(call.all_arguments()))
        return self

    php_except = php_only

    def for_action(self, action: str) -> tuple[Entry, ...]:
        only, excepted = self.get("only"), self.get("except")
        if only is None and excepted is None:
            return self.entries
        if first_unknown(Array.of((only, excepted))) is not None:
            return _conditional(self.entries)
        return () if (only is not None and action not in flatten(only)) or action in flatten(excepted) else self.entries


class AuthorizeAttribute(ControllerMiddleware):
    NAME = _ATTRIBUTES + "Authorize"

    def php_construct(self, call: Call) -> Value:
        ability = can(call, AUTHORIZE)
        return super().php_construct(call.with_arguments(ability, call.arg(2, "only"), call.arg(3, "except")))


class MiddlewareAttribute(ControllerMiddleware):
    NAME = _ATTRIBUTES + "Middleware"


class WithoutMiddlewareAttribute(ControllerMiddleware):
    NAME = _ATTRIBUTES + "WithoutMiddleware"


def _conditional(entries: tuple[Entry, ...]) -> tuple[Entry, ...]:
    return tuple(replace(entry, conditional=True) for entry in entries)


def _members(listed: Value) -> list[Value]:
    return listed.values() if isinstance(listed, Array) else flatten(listed)


class Controller(Object):
    NAME = "Illuminate\\Routing\\Controller"

    def __init__(self, vm: Machine, cls: PhpClass | None = None) -> None:
        super().__init__(vm, cls)
        self.asked: list[ControllerMiddleware] = []
        self._guards = len(vm.paths.guards)

    def php_middleware(self, call: Call) -> Value:
        router, options = laravel_of(self.vm).router, keyed(call.arg(1, "options"))
        asked = ControllerMiddleware(self.vm)
        asked.entries = router.entries(call.arg(0, "middleware"), call.at, self._guards)
        asked.properties.update(options)
        self.asked.append(asked)
        return asked

    def php_get_middleware(self, call: Call) -> Value:
        return Array.of((*_members(self.get("middleware")), *self.asked))

    def php_authorize_resource(self, call: Call) -> Value:
        from auditor.laravel.framework.support.inflect import snake

        model = ",".join(map(shown, flatten(call.arg(0, "model"))))
        parameter = ",".join(map(shown, flatten(call.arg(1, "parameter")))) or snake(model.rpartition("\\")[2])
        for ability, actions in _ABILITIES.items():
            subject = model if ability in ("viewAny", "create") else parameter
            asked = self.php_middleware(call.with_arguments(f"can:{ability},{subject}", call.arg(2, "options")))
            self.vm.send(asked, "only", call.at, *actions)
        return None

    def missing_method(self, call: Call) -> Value:
        """A controller that extends a package's class still has the framework's methods."""
        method = self.METHODS.get(call.name.lower())
        return method.invoke(call, self, self.cls) if method else super().missing_method(call)


class Asked(Struct, frozen=True):
    middleware: tuple[Entry, ...] = ()
    excluded: tuple[Entry, ...] = ()


class Controllers:
    def __init__(self, laravel: Laravel) -> None:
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
        laravel, router, asked = self._laravel, self._laravel.router, list[ControllerMiddleware]()
        boot_visit, laravel.visit = laravel.visit, Visit(route=route.as_model())
        router.current, router.current_was_read = route, False
        result = laravel.vm.attempt(lambda: self._collect(asked, name, route.at), route.at)
        if isinstance(result, Thrown) and any(cls.mentions(b"throttle") for cls in self._class_of(name).lineage):
            laravel.blind(result.at, "A controller throws here, so the middleware that it asks for later was not read.")
        depends_on_route = router.current_was_read or laravel.visit.questions
        router.current, laravel.visit = None, boot_visit
        if not depends_on_route:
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
        if cls.ancestry[-1].in_app and not any(map(cls.method, ("getmiddleware", "getcontrollermiddleware"))):
            return  # with no base class, it has no way to ask
        controller = Controller(vm, cls)
        controller.asked = asked
        if isinstance(cls.method("__construct"), Method):
            for ancestor in cls.ancestry:
                self._shorten_constructor(ancestor)
            laravel.container.build(cls, at, instance=controller)
        if isinstance(cls.method("getmiddleware"), Method):
            asked[:] = self._records(vm.send(controller, "getMiddleware", at), at)
        elif isinstance(cls.method("getcontrollermiddleware"), Method) and laravel.composer.has(_ACTIONS):
            asked.append(
                self._listed(laravel.container.call(Array.of((controller, "getControllerMiddleware")), at), at)
            )
        elif cls.is_a(Controller.NAME):
            asked[:0] = self._records(controller.get("middleware"), at)

    def _class_of(self, name: str) -> PhpClass:
        bound = self._laravel.container.concrete(name)
        return self._laravel.vm.classes.get(bound if isinstance(bound, str) else name)

    def _records(self, records: Value, at: Span) -> list[ControllerMiddleware]:
        """From the shape in which a controller keeps them: each has its `middleware` and its `options`."""
        asked = []
        for record in _members(records):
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
            asked.entries, asked.properties = _conditional(inner[0].entries), inner[0].properties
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


MODELS = (AuthorizeAttribute, Controller, ControllerMiddleware, MiddlewareAttribute, WithoutMiddlewareAttribute)
