"""Illuminate\\Routing\\Router: routes, groups, middleware and macros."""

from __future__ import annotations

from auditor.laravel.framework.routing.attributes import Attributes
from auditor.laravel.framework.routing.collection import RouteCollection
from auditor.laravel.framework.routing.reader import Reader
from auditor.laravel.framework.routing.registrar import Registrar, starts_registrar
from auditor.laravel.framework.routing.resources import PendingResource
from auditor.laravel.framework.routing.route import DeclaredRoute
from auditor.laravel.framework.routing.routing import Routing
from auditor.laravel.runtime.aliases import also_named
from auditor.laravel.runtime.context import Component, Context
from auditor.laravel.runtime.entries import keyed, shown
from auditor.model.release import Feature
from auditor.php.evaluation.call import Call
from auditor.php.evaluation.functions import Invokable
from auditor.php.values import Array, Value
from auditor.php.values.objects import Object
from auditor.source.span import Span

_HARMLESS = frozenset(
    ("bind", "model", "pattern", "patterns", "substituteimplicitbindingsusing", "filter", "before", "after")
)


class Router(Component):
    NAME = "Illuminate\\Routing\\Router"

    def __init__(self, laravel: Context) -> None:
        super().__init__(laravel)
        self._reader, self._routing = laravel.shared(Reader), laravel.shared(Routing)

    # Declaring

    def php_get(self, call: Call) -> Value:
        return self._routing.declare(call)

    php_post = php_put = php_patch = php_delete = php_options = php_any = php_match = php_add_route = php_get
    php_head = php_get

    def php_fallback(self, call: Call) -> Value:
        return self._routing.declare_as("get", "{fallbackPlaceholder}", call.arg(0, "action"), call)

    def php_redirect(self, call: Call) -> Value:
        return self._routing.declare_as("any", call.arg(0, "uri"), "\\Illuminate\\Routing\\RedirectController", call)

    php_permanent_redirect = php_redirect

    def php_view(self, call: Call) -> Value:
        return self._routing.declare_page(call, "\\Illuminate\\Routing\\ViewController")

    def php_resource(self, call: Call) -> Value:
        return PendingResource(self._routing, call, Attributes())

    php_api_resource = php_singleton = php_api_singleton = php_resource

    def php_resources(self, call: Call) -> Value:
        listed = call.arg(0, "singletons" if "ingleton" in call.name else "resources")
        self._reader.attributes_of(Array({}, listed.rest) if isinstance(listed, Array) else listed, call.at)
        for name, controller in keyed(listed).items():
            PendingResource(
                self._routing, call.with_arguments(name, controller, call.arg(1, "options")), Attributes()
            ).release()
        return None

    php_api_resources = php_soft_deletable_resources = php_singletons = php_api_singletons = php_resources

    def php_singular_resource_parameters(self, call: Call) -> Value:
        self._routing.resource_style.singular = call.arg(0, "singular") is not False
        return None

    def php_resource_parameters(self, call: Call) -> Value:
        self._routing.resource_style.parameters = keyed(call.arg(0, "parameters"))
        return None

    def php_resource_verbs(self, call: Call) -> Value:
        self._routing.resource_style.verbs.update(keyed(call.arg(0, "verbs")))
        return None

    # Groups

    def php_group(self, call: Call) -> Value:
        self._routing.run_group(
            self._reader.attributes_of(call.arg(0, "attributes"), call.at), call.arg(1, "routes"), call.at
        )
        return self

    def php_has_group_stack(self, call: Call) -> Value:
        return self._reader.group != Attributes()

    def php_get_last_group_prefix(self, call: Call) -> Value:
        return self._reader.group.prefix or ""

    # Middleware

    def php_alias_middleware(self, call: Call) -> Value:
        self._reader.registry.define_alias(shown(call.arg(0, "name")), call.arg(1, "class"))
        return self

    def php_middleware_group(self, call: Call) -> Value:
        self._reader.registry.define_group(shown(call.arg(0, "name")), call.arg(1, "middleware"), call.at)
        return self

    def php_push_middleware_to_group(self, call: Call) -> Value:
        first = call.name.lower().startswith("prepend")
        self._reader.registry.add_to_group(shown(call.arg(0, "group")), call.arg(1, "middleware"), call.at, first=first)
        return self

    php_prepend_middleware_to_group = php_push_middleware_to_group

    def php_remove_middleware_from_group(self, call: Call) -> Value:
        self._reader.registry.remove_from_group(shown(call.arg(0, "group")), call.arg(1, "middleware"))
        return self

    def php_has_middleware_group(self, call: Call) -> Value:
        return shown(call.arg(0, "name")) in self._reader.registry.groups.properties

    def php_get_middleware_groups(self, call: Call) -> Value:
        return Array.named(self._reader.registry.groups.properties)

    def php_get_middleware(self, call: Call) -> Value:
        return Array.named(self._reader.registry.aliases.properties)

    # Looking routes up

    def php_has(self, call: Call) -> Value:
        return self._routing.has_named(call)

    def php_get_routes(self, call: Call) -> Value:
        return RouteCollection(self._routing)

    def php_current(self, call: Call) -> Value:
        visit = self.laravel.visit
        visit.read_route = True
        return visit.current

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
            self._reader.macros[self.NAME if call.cls is None else call.cls.name, name] = macro
        return None

    def php_has_macro(self, call: Call) -> Value:
        return (self.NAME, shown(call.arg(0, "name"))) in self._reader.macros or call.unknown("Route")

    def php_mixin(self, call: Call) -> Value:
        mixin = call.arg(0, "mixin")
        if not isinstance(mixin, Object) or mixin.cls.body is None:
            self._reader.unknown_macro(call)
            return None
        for function in mixin.cls.body.members.methods.values():
            if not function.name.startswith("__"):
                macro = call.with_arguments(function.name, self.vm.send(mixin, function.name, call.at))
                macro.cls = call.cls
                self.php_macro(macro)
        return None

    def missing_property(self, name: str, at: Span) -> Value:
        return self.laravel.app if name in ("app", "container") else super().missing_property(name, at)

    def missing_method(self, call: Call) -> Value:
        name, laravel = call.name.lower(), self.laravel
        if (macro := self._reader.macros.get((self.NAME, call.name))) is not None:
            return macro.bound_to(self).invoke(call)
        if name == "middleware" and len(call.args) == 2 and not laravel.release.newest_has(Feature.ROUTE_REGISTRAR):
            return self.php_alias_middleware(call)
        if (declare := self._routing.package_macros.get(name)) is not None:
            return declare(call)
        if name in ("controller", "controllers") and laravel.release.newest_has(Feature.IMPLICIT_CONTROLLERS):
            from auditor.laravel.framework.routing.implicit import implicit_routes

            return implicit_routes(laravel, call)
        if starts_registrar(name):
            return self.vm.method(Registrar(self._routing), call)
        if name == "matched":
            return call.unfollowed("Route")
        if name == "tap":
            return self.vm.call("tap", call.at, self, *call.args)
        if name in _HARMLESS or name.startswith(("get", "input", "uses", "currentroute")):
            return call.unknown("Route")
        self._reader.unknown_macro(call)
        return Registrar(self._routing)


class RoutingClass(Object):
    """A routing class that the app names, which it does to add macros. The router makes the real objects."""

    NAME = "a routing class"

    @staticmethod
    def php_macro(laravel: Context, call: Call) -> Value:
        router = laravel.shared(Router)
        return router.php_macro(call) if call.name.lower() == "macro" else router.php_mixin(call)

    php_mixin = php_macro


MODELS = also_named(RoutingClass, Router.NAME, DeclaredRoute.NAME, Registrar.NAME, PendingResource.NAME)
