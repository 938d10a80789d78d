"""One declared route."""

from __future__ import annotations

import re
from collections.abc import Sequence
from copy import copy

from auditor.laravel.framework.routing.attributes import Attributes
from auditor.laravel.framework.routing.constraints import UNKNOWN, constraints_given
from auditor.laravel.framework.routing.macroable import CONSTRAINTS, RoutingObject
from auditor.laravel.framework.routing.reader import Action
from auditor.laravel.runtime.aliases import names
from auditor.laravel.runtime.context import Context
from auditor.laravel.runtime.entries import HOLE, Entry, cause, flatten, keyed, shown, unread_part, with_parameters
from auditor.model.application import Layout
from auditor.model.routes import Route, Throttle
from auditor.php.evaluation.call import Call
from auditor.php.evaluation.classes import PhpClass
from auditor.php.values import Array, Key, Unknown, Value
from auditor.php.values.objects import Object
from auditor.source.secrecy import without_tokens
from auditor.source.span import Span


def without_binding_fields(pattern: str) -> str:
    return re.sub(r"\{(\w+):[\w:]*(\??)\}", r"{\1\2}", pattern) if ":" in pattern else pattern


def can(call: Call, middleware: str = "can") -> Value:
    return with_parameters(middleware, [call.arg(0, "ability"), *flatten(call.arg(1, "models"))], call.at)


class _OtherKeys(Unknown):
    """The part of a route's action that we do not keep. None of it bears on the route's address or middleware."""

    __slots__ = ()


class DeclaredRoute(RoutingObject):
    NAME = "Illuminate\\Routing\\Route"
    SETTERS = CONSTRAINTS | names("""
        after before bind block defaults metadata missing scopeBindings setBindingFields setContainer
        setDefaults setMetadata setRouter withTrashed withoutBlocking withoutScopedBindings
    """)
    QUERIES = names("""
        afterFilters allowsTrashedBindings beforeFilters bindParameters bindingFieldFor bindingFields
        controllerDispatcher controllerMiddleware enforcesScopedBindings excludedControllerMiddleware forgetParameter
        getCompiled getMetadata getMissing getOptionalParameterNames getParameter getValidators hasParameter
        hasParameters httpOnly httpsOnly locksFor matches originalParameter originalParameters parameter parameterNames
        parameters parametersWithoutNulls parentOfParameter parseFilter parseFilters prepareForSerialization
        preventsScopedBindings resolveMethodDependencies run secure setParameter signatureParameters toSymfonyRoute
        waitsFor
    """)

    def __init__(self, laravel: Context, cls: PhpClass | None = None) -> None:
        super().__init__(laravel, cls)
        self.methods: tuple[str, ...] = ("GET", "HEAD")
        self.answers: tuple[str, ...] = self.methods  # those that no later route has taken
        self.uri = HOLE
        self.attributes = Attributes()
        self.action: Action = None
        self.at = self.vm.at
        self.origin = self._reader.origin
        self.guards = len(self.vm.paths.guards)
        self.conditional = self.guards > 0
        self.declared = False
        self.implied = False  # one of a resource's routes, which the app has not picked by name
        self.fallback = False
        self.patterns = self._reader.registry.patterns  # under its own constraints
        self._gathered = False  # Laravel has worked out its middleware, and keeps the result

    def define(self, methods: Sequence[str], uri: str, attributes: Attributes, action: Action, at: Span) -> None:
        with_head = "GET" in methods and "HEAD" not in methods and self.laravel.layout is not Layout.LUMEN
        self.methods = self.answers = (*methods, "HEAD") if with_head else tuple(methods)
        self.uri, self.attributes, self.action, self.at = without_binding_fields(uri), attributes, action, at

    def php_construct(self, call: Call) -> Value:
        reader, uri, action = self._reader, call.arg(1, "uri"), call.arg(2, "action")
        attributes = reader.attributes_in(action, call.at, Attributes(unknown=cause(uri)))
        methods = reader.methods_of(call.arg(0, "methods"), call.at)
        self.define(methods, shown(uri), attributes, reader.action_of(action, Attributes()), call.at)
        self.prepend(attributes.prefix or "")
        return None

    def clone(self) -> Object:
        twin = super().clone()
        assert isinstance(twin, DeclaredRoute)
        twin.attributes, twin.answers, twin.declared = copy(self.attributes), self.methods, False
        return twin

    def index_name(self) -> None:
        if self.declared and self.attributes.name:
            self._reader.named[self.attributes.name] = self

    @property
    def domain(self) -> str | None:
        domain = self.attributes.domain
        return domain and without_binding_fields(domain).replace("http://", "").replace("https://", "")

    @property
    def scheme(self) -> str | None:
        """The only one that it answers, or empty if that cannot be told. Of both, Laravel takes http."""
        schemes = self.attributes.schemes
        return min((str(each) if isinstance(each, str) else "" for each in schemes), default=None)

    @property
    def action_name(self) -> str:
        return "@".join(self.action) if isinstance(self.action, tuple) else "Closure"

    def as_model(
        self,
        middleware: tuple[str, ...] = (),
        sure_middleware: tuple[str, ...] = (),
        throttles: tuple[Throttle, ...] = (),
        guests: bool = True,
    ) -> Route:
        """A token that is typed into its address or its name stays out."""
        name, domain = self.attributes.name, self.domain
        return Route(
            self.methods,
            without_tokens(domain) if domain else None,
            without_tokens(self.uri),
            None if name is None else without_tokens(name),
            self.at,
            middleware,
            throttles,
            self.action_name,
            self.origin,
            self.conditional,
            guests,
            sure_middleware,
        )

    def php_middleware(self, call: Call) -> Value:
        if not (given := call.all_arguments()) or given[0] is None:
            return _values(self.attributes.middleware)
        self._change_middleware(self.attributes.middleware + self._reader.given_to(call, Array.of(given), self.guards))
        return self

    def _change_middleware(self, middleware: tuple[Entry, ...]) -> None:
        if self._gathered and middleware != self.attributes.middleware:
            self._reader.stale[self] = self.vm.at
        if middleware != self.attributes.middleware:
            self._reader.changes += 1
        self.attributes.middleware = middleware

    def php_gather_middleware(self, call: Call) -> Value:
        self._gathered = True
        of_controller = call.unknown("Route") if isinstance(self.action, tuple | Unknown) else None
        return Array.of((entry.value for entry in self.attributes.middleware), of_controller)

    def php_flush_controller(self, call: Call) -> Value:
        self.set("computedMiddleware", None)
        return None

    def php_excluded_middleware(self, call: Call) -> Value:
        return _values(self.attributes.excluded)

    def php_without_middleware(self, call: Call) -> Value:
        self._reader.changes += 1
        self.attributes.excluded += self._reader.entries(call.arg(0, "middleware"), call.at, self.guards)
        return self

    def constrain(self, call: Call) -> None:
        self.attributes.constraints = self.attributes.constraints | constraints_given(call, self.guards)

    def php_set_wheres(self, call: Call) -> Value:
        self.constrain(call)
        return self

    def php_fallback(self, call: Call) -> Value:
        self.fallback = call.first_argument() is not False
        return self

    php_set_fallback = php_fallback

    def php_can(self, call: Call) -> Value:
        return self.php_middleware(call.with_arguments(can(call)))

    def php_name(self, call: Call) -> Value:
        self.attributes.name = (self.attributes.name or "") + shown(call.arg(0, "name"))
        self.index_name()
        return self

    def php_domain(self, call: Call) -> Value:
        if (domain := call.arg(0, "domain")) is None:
            return self.domain
        self.attributes.domain = self._address_part(domain)
        return self

    def php_prefix(self, call: Call) -> Value:
        self.prepend(self._address_part(call.arg(0, "prefix")))
        return self

    def php_set_uri(self, call: Call) -> Value:
        self.uri = without_binding_fields(self._address_part(call.arg(0, "uri")))
        return self

    def _note_change(self) -> None:
        """Only one address and one action are kept, so a change that may not happen leaves the route in doubt."""
        self._reader.changes += 1
        self.conditional |= len(self.vm.paths.guards) > self.guards

    def _address_part(self, value: Value) -> str:
        self._note_change()
        if (unknown := cause(value)) is not None:
            self.attributes.unknown = unknown
        return shown(value)

    def prepend(self, prefix: str) -> None:
        uri = f"{prefix.rstrip('/')}/{self.uri.lstrip('/')}"
        self.uri = without_binding_fields(uri if uri == "/" else uri.strip("/"))

    def php_uses(self, call: Call) -> Value:
        self._note_change()
        self.action = self._reader.action_of(call.arg(0, "action"), self._reader.group)
        return self

    def php_set_action(self, call: Call) -> Value:
        self._set_action(call.arg(0, "action"), call.at)
        return self

    def _set_action(self, action: Value, at: Span) -> None:
        reader, attributes, given = self._reader, self.attributes, keyed(action)
        if (unread := unread_part(action)) is not None and not isinstance(unread, _OtherKeys):
            reader.blind(at, f"This may replace the route's middleware: its new action {unread.reason}.")
            given = keyed(self._action_array(at)) | given
        self._change_middleware(reader.rewritten(attributes.middleware, given.get("middleware"), at, self.guards))
        attributes.excluded = reader.rewritten(attributes.excluded, given.get("excluded_middleware"), at, self.guards)
        for key in ("as", "domain"):
            reader.set_attribute(attributes, key, given.get(key), at)
        self.action = reader.action_of(given.get("uses"), Attributes())
        self.index_name()

    def _action_array(self, at: Span) -> Array:
        attributes, action = self.attributes, self.action
        controller = self.action_name if isinstance(action, tuple) else None
        known: dict[Key, Value] = {
            "uses": controller if isinstance(action, tuple) else action,
            "controller": controller,
            "middleware": _values(attributes.middleware) if attributes.middleware else None,
            "excluded_middleware": _values(attributes.excluded) if attributes.excluded else None,
            "as": attributes.name,
            "domain": attributes.domain,
        }
        return Array(known, _OtherKeys("comes from the route's action", at))

    def php_uri(self, call: Call) -> Value:
        return self.uri

    php_get_uri = php_get_path = php_uri

    def php_methods(self, call: Call) -> Value:
        return Array.of(self.methods)

    php_get_methods = php_methods

    def php_get_name(self, call: Call) -> Value:
        return self.attributes.name

    def php_named(self, call: Call) -> Value:
        return call.vm.call(
            "Illuminate\\Support\\Str::is", call.at, Array.of(flatten(Array.of(call.args))), self.attributes.name
        )

    def php_get_domain(self, call: Call) -> Value:
        return self.domain

    def php_get_prefix(self, call: Call) -> Value:
        return self.attributes.prefix

    def php_get_action_name(self, call: Call) -> Value:
        return self.action if isinstance(self.action, Unknown) else self.action_name

    def php_get_action_method(self, call: Call) -> Value:
        return self.action_name.rpartition("@")[2]

    def php_get_controller_class(self, call: Call) -> Value:
        if isinstance(self.action, tuple):
            return self.action[0]
        return self.action if isinstance(self.action, Unknown) else None

    def php_get_action(self, call: Call) -> Value:
        action = self._action_array(call.at)
        return action if (key := call.arg(0, "key")) is None else self.vm.element(action, key, call.at)

    def php_when(self, call: Call) -> Value:
        from auditor.laravel.framework.support.conditionable import when

        return when(call, self)

    php_unless = php_when

    def set(self, name: str, value: Value) -> None:
        if name == "action":
            self._set_action(value, self.vm.at)
        elif name == "uri":
            self.uri = self._address_part(value)
        elif name == "computedMiddleware" and value is None:
            self._gathered = False
            self._reader.stale.pop(self, None)
        elif name in ("methods", "computedMiddleware", "controller"):
            self._reader.blind(self.vm.at, f"A route's ${name} is changed directly, which we do not follow.")
        else:
            super().set(name, value)

    def missing_property(self, name: str, at: Span) -> Value:
        if name == "action":
            return self._action_array(at)
        if name == "methods":
            return Array.of(self.methods)
        return self.uri if name == "uri" else Unknown(f"comes from the route's {name}", at)

    def other_method(self, call: Call) -> Value:
        """Code that serves this route may ask it anything, and it is too late for that to change its middleware."""
        if self.laravel.visit.current is self:
            return call.unknown("Route")
        self.attributes.constraints = UNKNOWN
        return super().other_method(call)


def _values(entries: tuple[Entry, ...]) -> Array:
    return Array.of(entry.value for entry in entries)
