"""Resource and singleton routes."""

from __future__ import annotations

from auditor.laravel.framework.routing.attributes import Attributes
from auditor.laravel.framework.routing.routing import Routing
from auditor.laravel.runtime.entries import Entry, flatten, keyed, shown
from auditor.php.evaluation.call import Call
from auditor.php.values import Array, Unknown, Value, first_unknown
from auditor.php.values.convert import concatenate, truth
from auditor.php.values.objects import Object

# Each action's verbs, whether it is about one item, and the word that ends its path.
_ACTIONS = {
    "index": (("GET",), False, ""),
    "create": (("GET",), False, "create"),
    "store": (("POST",), False, ""),
    "show": (("GET",), True, ""),
    "edit": (("GET",), True, "edit"),
    "update": (("PUT", "PATCH"), True, ""),
    "destroy": (("DELETE",), True, ""),
}


class PendingResource(Object):
    """Its routes are declared when PHP would destroy it, so that chained calls count."""

    NAME = "Illuminate\\Routing\\PendingResourceRegistration"

    def __init__(self, routing: Routing, call: Call, given: Attributes) -> None:
        super().__init__(routing.vm)
        kind = call.name.lower()
        self._routing, self._at, self._group = routing, call.at, routing.reader.group
        self._guards = routing.vm.paths.guards
        self._singleton = "singleton" in kind
        self._name, self._controller = call.arg(0, "name"), call.arg(1, "controller")
        self._options = options = keyed(call.arg(2, "options"))
        self._middleware = given.middleware or routing.reader.entries(options.get("middleware"), call.at)
        self._excluded = given.excluded or routing.reader.entries(options.get("excluded_middleware"), call.at)
        self._middleware_for: dict[str, tuple[Entry, ...]] = {}
        self._excluded_for: dict[str, tuple[Entry, ...]] = {}
        if given.name is not None:
            options["as"] = given.name
        if kind.startswith("api") and "only" not in options:
            options["only"] = Array.of(name for name, (_, _, page) in _ACTIONS.items() if not page)
        routing.pending.append(self)

    def php_only(self, call: Call) -> Value:
        option, given = call.name.lower(), Array.of(call.all_arguments())
        self._options[option] = self._routing.reader.if_reached(given, self._options.get(option), len(self._guards))
        return self

    php_except = php_only

    def php_names(self, call: Call) -> Value:
        self._options[call.name.lower()] = next(iter(call.all_arguments()), True)
        return self

    php_parameters = php_shallow = php_creatable = php_destroyable = php_names

    def php_name(self, call: Call) -> Value:
        option, (key, value, *_) = call.name.lower() + "s", [*call.all_arguments(), None, None]
        self._options[option] = Array.named(keyed(self._options.get(option)) | {shown(key): value})
        return self

    php_parameter = php_name

    def _entries(self, call: Call, index: int) -> tuple[Entry, ...]:
        return self._routing.reader.entries(call.arg(index, "middleware"), call.at, len(self._guards))

    def php_middleware(self, call: Call) -> Value:
        new = self._routing.reader.replacing(self._middleware, call.arg(0, "middleware"), call.at, len(self._guards))
        self._middleware = new
        self._middleware_for = {action: entries + new for action, entries in self._middleware_for.items()}
        return self

    def php_middleware_for(self, call: Call) -> Value:
        actions = map(shown, flatten(call.arg(0, "methods")))
        self._middleware_for.update(dict.fromkeys(actions, self._middleware + self._entries(call, 1)))
        return self

    def php_without_middleware(self, call: Call) -> Value:
        self._excluded += self._entries(call, 0)
        return self

    def php_without_middleware_for(self, call: Call) -> Value:
        self._excluded_for.update(dict.fromkeys(map(shown, flatten(call.arg(0, "methods"))), self._entries(call, 1)))
        return self

    def missing_method(self, call: Call) -> Value:
        macro = self._routing.reader.macros.get((self.NAME, call.name))
        return self if macro is None else macro.bound_to(self).invoke(call)

    def php_register(self, call: Call) -> Value:
        self.release()
        return None

    def release(self) -> None:
        routing, paths = self._routing, self.vm.paths
        if self in routing.pending:
            routing.pending.remove(self)
            before = routing.reader.group, paths.guards
            routing.reader.group, paths.guards = self._group, self._guards
            try:
                for action in self._actions():
                    self._declare(action)
            finally:
                routing.reader.group, paths.guards = before

    def _actions(self) -> list[str]:
        options, actions = self._options, list(_ACTIONS)
        if self._singleton:
            extra = (
                ["create", "store", "destroy"] if "creatable" in options else ["destroy"] * ("destroyable" in options)
            )
            actions = ["show", "edit", "update", *extra]
        for option in ("only", "except"):
            if (unknown := first_unknown(options.get(option))) is not None:
                self._routing.reader.blind(
                    self._at, f"Which routes this resource has is not known: it {unknown.reason}."
                )
            elif options.get(option) is not None:
                actions = [action for action in actions if (action in flatten(options[option])) is (option == "only")]
        return actions

    def _declare(self, action: str) -> None:
        methods, item, page = _ACTIONS[action]
        prefix, _, name = shown(self._name).rpartition("/")
        if item and truth(self._options.get("shallow")) and not (self._singleton and action == "show"):
            name = name.rpartition(".")[2]
        *parents, last = name.split(".")
        segments = [prefix, *(f"{parent}/{{{self._wildcard(parent)}}}" for parent in parents), last]
        if item and not self._singleton:
            segments.append(f"{{{self._wildcard(last)}}}")
        segments.append(page and shown(self._routing.resource_style.verbs.get(page, page)))
        attributes = Attributes(
            name=self._route_name(name, action),
            middleware=self._middleware_for.get(action, self._middleware),
            excluded=self._excluded + self._excluded_for.get(action, ()),
            unknown=self._name if isinstance(self._name, Unknown) else None,
        )
        uses = concatenate((self._controller, "@", action), self._at)
        self._routing.add(methods, "/".join(filter(None, segments)), uses, attributes, self._at, self._name)

    def _wildcard(self, name: str) -> str:
        from auditor.laravel.framework.support.inflect import singular

        style, given = self._routing.resource_style, self._options.get("parameters")
        chosen = keyed(given).get(name, style.parameters.get(name))
        if chosen is None:
            chosen = singular(name) if style.singular or given == "singular" else name
        return shown(chosen).replace("-", "_")

    def _route_name(self, resource: str, action: str) -> str:
        names = self._options.get("names")
        if (own := keyed(names).get(action)) is not None:
            return shown(own)
        prefix = f"{shown(self._options['as'])}." if self._options.get("as") is not None else ""
        return f"{prefix}{names if isinstance(names, str) else resource}.{action}".strip(".")
