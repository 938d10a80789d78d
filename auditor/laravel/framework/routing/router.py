"""Illuminate\\Routing\\Router: routes, groups and macros."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from auditor.laravel.framework.routing.attributes import Attributes
from auditor.laravel.framework.routing.collection import RouteCollection
from auditor.laravel.framework.routing.reader import Reader
from auditor.laravel.framework.routing.registrar import Registrar, starts_registrar
from auditor.laravel.framework.routing.resources import PendingResource, ResourceStyle
from auditor.laravel.framework.routing.route import DeclaredRoute
from auditor.laravel.framework.routing.route_list import RouteList
from auditor.laravel.runtime.context import Laravel, laravel_of
from auditor.laravel.runtime.entries import cause, flatten, keyed, shown
from auditor.model.application import Layout
from auditor.model.release import Feature
from auditor.php.evaluation.call import Call
from auditor.php.evaluation.functions import Invokable
from auditor.php.evaluation.paths import Frame
from auditor.php.values import Array, OneOf, Value, first_unknown, origin_of
from auditor.php.values.objects import Object
from auditor.source.span import Span

_ALL_VERBS = ("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS")
_HARMLESS = frozenset(
    ("bind", "model", "pattern", "patterns", "substituteimplicitbindingsusing", "filter", "before", "after")
)


class Router(Reader):
    NAME = "Illuminate\\Routing\\Router"

    def __init__(self, laravel: Laravel) -> None:
        super().__init__(laravel)
        self.resource_style = ResourceStyle(singular=laravel.release.newest_has(Feature.SINGULAR_RESOURCES))
        self.macros: dict[tuple[str, str], Invokable] = {}
        self.group = Attributes()
        self.pending: list[PendingResource] = []
        self.loading = 0  # above zero in code that route:cache skips
        self.current: Object | None = None  # the route that is being served
        self.current_was_read = False
        self.declared = RouteList(keyed_by_all_methods=laravel.release.newest_has(Feature.ROUTES_KEYED_BY_ALL_METHODS))

    @contextmanager
    def declaring_for(self, origin: str) -> Iterator[None]:
        """What is declared inside belongs to the framework or to a package."""
        before, self.origin = self.origin, origin
        try:
            yield
        finally:
            self.origin = before

    @contextmanager
    def skipped_when_cached(self) -> Iterator[None]:
        self.loading += 1
        try:
            yield
        finally:
            self.loading -= 1

    def finish(self) -> None:
        for resource in self.pending.copy():
            resource.release()

    # Declaring

    def add(
        self, methods: Sequence[str], uri: str, action: Value, own: Attributes, at: Span, written: Value = None
    ) -> DeclaredRoute:
        group, lumen = self.group, self._laravel.layout is Layout.LUMEN
        verbs = (*methods, "HEAD") if "GET" in methods and "HEAD" not in methods and not lumen else tuple(methods)
        path = f"{(group.prefix or '').strip('/')}/{uri.strip('/')}{group.suffix or ''}".strip("/") or "/"
        if (places := origin_of(written)) and places[-1].starts_in(at):
            at = Span(at.file, at.start, places[-1].end)
        attributes = own.inside(group, "." if lumen else "")
        route = DeclaredRoute(self, verbs, path, attributes, self.action_of(action, group), at)
        if own.prefix:
            route.prepend(own.prefix)
        self.declared.add(route)
        return route

    def declare(self, call: Call, given: Attributes | None = None) -> Value:
        verb, skip = call.name.lower(), 0
        methods: Sequence[str] = _ALL_VERBS if verb == "any" else (verb.upper(),)
        if verb in ("match", "addroute"):
            listed, skip = flatten(call.arg(0, "methods")), 1
            methods = [shown(method).upper() for method in listed]
            if (unknown := first_unknown(Array.of(listed))) is not None:
                self.blind(call.at, f"The methods of this route are not known: a value {unknown.reason}.")
        uri, action = call.arg(skip, "uri"), call.arg(skip + 1, "action")
        if isinstance(uri, OneOf):
            rest = call.args[:skip]
            return self.vm.paths.among(
                uri, uri.inputs, lambda one: self.declare(call.with_arguments(*rest, one, action), given)
            )
        own = given or Attributes()
        if isinstance(action, Array) and list(action.entries) != [0, 1]:
            own = self.attributes_of(action, call.at, own)
        if (unknown := cause(uri)) is not None:
            own.unknown = unknown
        route = self.add(methods, shown(uri), action, own, call.at, uri)
        return self if self._laravel.layout is Layout.LUMEN else route

    def php_get(self, call: Call) -> Value:
        return self.declare(call)

    php_post = php_put = php_patch = php_delete = php_options = php_any = php_match = php_add_route = php_get
    php_head = php_get

    def _declare_as(self, verb: str, uri: Value, action: Value, call: Call) -> Value:
        return self.declare(Call(self.vm, verb, call.at, [uri, action]))

    def php_fallback(self, call: Call) -> Value:
        return self._declare_as("get", "{fallbackPlaceholder}", call.arg(0, "action"), call)

    def php_redirect(self, call: Call) -> Value:
        return self._declare_as("any", call.arg(0, "uri"), "\\Illuminate\\Routing\\RedirectController", call)

    php_permanent_redirect = php_redirect

    def php_view(self, call: Call) -> Value:
        return self.declare_page(call, "\\Illuminate\\Routing\\ViewController")

    def declare_page(self, call: Call, controller: str | None) -> Value:
        return self._declare_as("get", call.arg(0, "uri"), controller, call)

    def resource(self, call: Call, given: Attributes) -> Value:
        return PendingResource(self, call, given)

    def php_resource(self, call: Call) -> Value:
        return self.resource(call, Attributes())

    php_api_resource = php_singleton = php_api_singleton = php_resource

    def php_resources(self, call: Call) -> Value:
        listed = call.arg(0, "singletons" if "ingleton" in call.name else "resources")
        self.attributes_of(Array({}, listed.rest) if isinstance(listed, Array) else listed, call.at)
        for name, controller in keyed(listed).items():
            PendingResource(self, call.with_arguments(name, controller, call.arg(1, "options")), Attributes()).release()
        return None

    php_api_resources = php_soft_deletable_resources = php_singletons = php_api_singletons = php_resources

    def php_singular_resource_parameters(self, call: Call) -> Value:
        self.resource_style.singular = call.arg(0, "singular") is not False
        return None

    def php_resource_parameters(self, call: Call) -> Value:
        self.resource_style.parameters = keyed(call.arg(0, "parameters"))
        return None

    def php_resource_verbs(self, call: Call) -> Value:
        self.resource_style.verbs.update(keyed(call.arg(0, "verbs")))
        return None

    # Groups

    def php_group(self, call: Call) -> Value:
        self.run_group(self.attributes_of(call.arg(0, "attributes"), call.at), call.arg(1, "routes"), call.at)
        return self

    def run_group(self, attributes: Attributes, routes: Value, at: Span) -> None:
        laravel, outer = self._laravel, self.group
        lumen, has = laravel.layout is Layout.LUMEN, laravel.release.newest_has
        nests = not lumen or has(Feature.NESTED_LUMEN_GROUPS)
        self.group = attributes.inside(outer, "." if lumen else "") if nests else attributes
        receiver = laravel.app if lumen and not has(Feature.LUMEN_ROUTER) else self
        try:
            for source in flatten(routes):
                if not isinstance(source, Invokable):
                    self.load_file(source, at, self._file_scope())
                elif isinstance(unused := self.vm.call(source, at, receiver), Object):
                    unused.release()
        finally:
            self.group = outer

    def _file_scope(self) -> Frame:
        this: Object = self
        if self._laravel.release.newest_has(Feature.ROUTE_FILE_REGISTRAR):
            this = Object(self.vm)
            this.properties["router"] = self
        return Frame(self.vm, {"router": self}, this, this.cls)

    def load_file(self, path: Value, at: Span, frame: Frame) -> Value:
        with self.skipped_when_cached():
            result = self.vm.files.include(path, at, frame)
        self.finish()
        return result

    def php_has_group_stack(self, call: Call) -> Value:
        return self.group != Attributes()

    def php_get_last_group_prefix(self, call: Call) -> Value:
        return self.group.prefix or ""

    # Middleware

    def php_alias_middleware(self, call: Call) -> Value:
        self.registry.define_alias(shown(call.arg(0, "name")), call.arg(1, "class"))
        return self

    def php_middleware_group(self, call: Call) -> Value:
        self.registry.define_group(shown(call.arg(0, "name")), call.arg(1, "middleware"), call.at)
        return self

    def php_push_middleware_to_group(self, call: Call) -> Value:
        first = call.name.lower().startswith("prepend")
        self.registry.add_to_group(shown(call.arg(0, "group")), call.arg(1, "middleware"), call.at, first=first)
        return self

    php_prepend_middleware_to_group = php_push_middleware_to_group

    def php_remove_middleware_from_group(self, call: Call) -> Value:
        self.registry.remove_from_group(shown(call.arg(0, "group")), call.arg(1, "middleware"))
        return self

    def php_has_middleware_group(self, call: Call) -> Value:
        return shown(call.arg(0, "name")) in self.registry.groups.properties

    def php_get_middleware_groups(self, call: Call) -> Value:
        return Array.named(self.registry.groups.properties)

    def php_get_middleware(self, call: Call) -> Value:
        return Array.named(self.registry.aliases.properties)

    # Looking routes up

    def searched_routes(self) -> list[DeclaredRoute]:
        """The routes so far, at a price, since a search for each route would otherwise take quadratic time."""
        routes = self.declared.routes
        self.vm.spend(len(routes) >> 3)
        return routes

    def php_has(self, call: Call) -> Value:
        names = {route.attributes.name for route in self.searched_routes()}
        return all(name in names for name in flatten(Array.of(call.args))) or call.unknown("Route")

    def php_get_routes(self, call: Call) -> Value:
        return RouteCollection(self)

    def php_current(self, call: Call) -> Value:
        self.current_was_read = True
        return self.current

    php_get_current_route = php_current

    def php_current_route_name(self, call: Call) -> Value:
        question = {"currentroutename": "getName", "currentrouteaction": "getActionName"}.get(
            call.name.lower(), "named"
        )
        current = self.php_current(call)
        return call.unknown("Route") if current is None else self.vm.send(current, question, call.at, *call.args)

    php_current_route_action = php_current_route_named = php_is = php_current_route_name

    # Macros

    def php_macro(self, call: Call) -> Value:
        name, macro = call.arg(0, "name"), call.arg(1, "macro")
        if isinstance(name, str) and isinstance(macro, Invokable):
            self.macros[self.NAME if call.cls is None else call.cls.name, name] = macro
        return None

    def php_has_macro(self, call: Call) -> Value:
        return (self.NAME, shown(call.arg(0, "name"))) in self.macros or call.unknown("Route")

    def php_mixin(self, call: Call) -> Value:
        mixin = call.arg(0, "mixin")
        if not isinstance(mixin, Object) or mixin.cls.body is None:
            self.unknown_macro(call)
            return None
        for function in mixin.cls.body.members.methods.values():
            if not function.name.startswith("__"):
                macro = call.with_arguments(function.name, self.vm.send(mixin, function.name, call.at))
                macro.cls = call.cls
                self.php_macro(macro)
        return None

    def unknown_macro(self, call: Call) -> None:
        self.blind(call.at, f"{call.name}() is not Laravel's own, and may add routes or middleware that we cannot see.")

    def missing_property(self, name: str, at: Span) -> Value:
        return self._laravel.app if name in ("app", "container") else super().missing_property(name, at)

    def missing_method(self, call: Call) -> Value:
        name, laravel = call.name.lower(), self._laravel
        if (macro := self.macros.get((self.NAME, call.name))) is not None:
            return macro.bound_to(self).invoke(call)
        if name == "middleware" and len(call.args) == 2 and not laravel.release.newest_has(Feature.ROUTE_REGISTRAR):
            return self.php_alias_middleware(call)
        if (declare := laravel.packages.router_macro(name)) is not None:
            return declare(call)
        if starts_registrar(name):
            return self.vm.method(Registrar(self), call)
        if name == "matched":
            return call.unfollowed("Route")
        if name == "tap":
            return self.vm.call("tap", call.at, self, *call.args)
        if name in _HARMLESS or name.startswith(("get", "input", "uses", "currentroute")):
            return call.unknown("Route")
        self.unknown_macro(call)
        return Registrar(self)


class RoutingClass(Object):
    """A routing class that the app names, which it does to add macros. The router makes the real objects."""

    NAME = "a routing class"
    NAMES = (Router.NAME, DeclaredRoute.NAME, Registrar.NAME, PendingResource.NAME)

    @staticmethod
    def php_macro(call: Call) -> Value:
        router = laravel_of(call.vm).router
        return router.php_macro(call) if call.name.lower() == "macro" else router.php_mixin(call)

    php_mixin = php_macro
