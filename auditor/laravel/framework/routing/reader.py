"""Reading the middleware, attributes and actions that are given to the router."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from msgspec.structs import replace

from auditor.laravel.framework.routing.attributes import Attributes
from auditor.laravel.framework.routing.constraints import constraints_in
from auditor.laravel.framework.routing.registry import Registry
from auditor.laravel.runtime.context import Context
from auditor.laravel.runtime.entries import HOLE, Entry, cause, entries_of, flatten, keyed, shown, unread_part
from auditor.laravel.runtime.visit import MAY_RUN
from auditor.model.application import Layout
from auditor.model.release import Feature
from auditor.model.routes import Loss
from auditor.php.evaluation.call import Call
from auditor.php.evaluation.functions import Invokable
from auditor.php.values import Array, OneOf, Text, Unknown, Value, either, first_unknown, options, origin_of, traced
from auditor.php.values.objects import Object
from auditor.source.span import Span

Action = Invokable | tuple[str, str] | Unknown | None
_SCHEMES = ("http", "https")


class Reader:
    """What stands around the declaration that is being read: its group, its owner and the macros."""

    def __init__(self, laravel: Context) -> None:
        self.vm = laravel.vm
        self.laravel = laravel
        self.blind = laravel.blind
        self.registry = Registry(laravel.vm)
        self.origin = "app"
        self.changes = 0  # how often a route has been declared or changed
        self.group = Attributes()
        self.groups: list[Attributes] = []  # each that is open, merged with those around it
        self.macros: dict[tuple[str, str], Value] = {}  # by class and name
        self.unknown_calls: dict[Span, str] = {}  # methods of the routing classes that we do not know
        self.stale: dict[Object, Span] = {}  # routes whose middleware was changed after Laravel had gathered it
        self.named: dict[str, Object] = {}  # the last declared route to have had each name

    @contextmanager
    def declaring_for(self, origin: str) -> Iterator[None]:
        """What is declared inside belongs to the framework or to a package."""
        before, self.origin = self.origin, origin
        try:
            yield
        finally:
            self.origin = before

    def given_to(self, call: Call, value: Value, guards: int) -> tuple[Entry, ...]:
        """The argument of a middleware() method."""
        self.registry.middleware_calls.add(call.at)
        return self.entries(value, call.at, guards)

    def entries(self, value: Value, at: Span, guards: int | None = None) -> tuple[Entry, ...]:
        """`guards` is how many conditions already hold for whatever receives them."""
        conditional = guards is not None and len(self.vm.paths.guards) > guards
        if self.laravel.layout is Layout.LUMEN and isinstance(value, str) and "|" in value:
            value = Array.of(traced(part, origin_of(value)) for part in value.split("|"))
        if not isinstance(value, str):
            self._notice_choices(value, at)
        return entries_of(value, at, conditional=conditional, package=None if self.origin == "app" else self.origin)

    def _notice_choices(self, middleware: Value, at: Span) -> None:
        """Alternatives are listed one after the other, which for throttles reads as if all of them counted."""
        for member in (member for member in flatten(middleware) if isinstance(member, OneOf)):
            if member.reason == MAY_RUN:
                self.blind(member.at, "We cannot tell whether this code runs, and it changes a route's middleware.")
            elif sum("throttle" in shown(option).lower() for option in member.inputs) > 1:
                self.blind(at, f"Only one of these throttles applies, and which {member.reason}.")

    def note_change(self, at: Span) -> None:
        self.changes += 1
        if self.laravel.visit.serving and not self.laravel.visit.trial:
            self.blind(at, "This changes the routes while a request is served, so they may not be as we list them.")

    def replacing(self, old: tuple[Entry, ...], value: Value, at: Span, guards: int) -> tuple[Entry, ...]:
        """Middleware that takes the place of other, where the app may have meant to add it."""
        new = self._in_place_of(old, self.entries(value, at, guards), guards)
        self.lose(old, new, at)
        return new

    def rewritten(self, old: tuple[Entry, ...], value: Value, at: Span, guards: int) -> tuple[Entry, ...]:
        """A list that the app has read and written back. What was in it before is still the same entry."""
        before = {entry.closure or entry.text: entry for entry in old}
        new = [(entry, before.get(entry.closure or entry.text)) for entry in self.entries(value, at)]
        kept = (entry if was is None or entry.conditional else was for entry, was in new)
        return self._in_place_of(old, tuple(kept), guards)

    def _in_place_of(self, old: tuple[Entry, ...], new: tuple[Entry, ...], guards: int) -> tuple[Entry, ...]:
        """On a path that may not be taken, both may run."""
        if len(self.vm.paths.guards) <= guards:
            return new
        was, now = {entry.text for entry in old if not entry.conditional}, {entry.text for entry in new}
        new = tuple(replace(entry, conditional=entry.text not in was) for entry in new)
        return new + tuple(replace(entry, conditional=True) for entry in old if entry.text not in now)

    def if_reached(self, new: Value, old: Value, guards: int) -> Value:
        """The value of a setting that is changed on the current path."""
        extra = self.vm.paths.guards[guards:]
        return either((new, old), extra[-1].condition) if extra else new

    def set_attribute(self, attributes: Attributes, key: str, value: Value, at: Span) -> None:
        if key == "middleware":
            attributes.middleware = self.entries(value, at)
        elif key == "excluded_middleware":
            attributes.excluded = self.entries(value, at)
        elif key == "where":
            attributes.constraints = constraints_in(value)
        elif key == "namespace" and not self.laravel.release.newest_has(Feature.ABSOLUTE_GROUP_NAMESPACE):
            attributes.namespace = None if value is None else shown(value).lstrip("\\")
        elif key == "suffix" and self.laravel.layout is Layout.LUMEN:
            attributes.suffix = shown(value).rstrip("/")
        elif key in ("as", "controller", "domain", "namespace", "prefix"):
            setattr(attributes, "name" if key == "as" else key, None if value is None else shown(value))
            if key in ("domain", "prefix") and (unknown := cause(value)) is not None:
                attributes.unknown = unknown
        elif key != "uses":
            attributes.others += () if key.isdigit() else ((key, value),)
            may_be_one = key == "scheme" and isinstance(value, Unknown)
            if may_be_one or any(isinstance(each, str) and each in _SCHEMES for each in options(value)):
                attributes.schemes += (value,)

    def attributes_of(self, value: Value, at: Span, given: Attributes | None = None) -> Attributes:
        attributes = given or Attributes()
        before = attributes.middleware
        for key, item in keyed(value).items():
            self.set_attribute(attributes, key, item, at)
        self.lose(before, attributes.middleware, at)
        if (unread := unread_part(value)) is not None:
            self.blind(at, f"Some attributes of these routes are not known: this {unread.reason}.")
        return attributes

    def attributes_in(self, action: Value, at: Span, given: Attributes) -> Attributes:
        """A route's action can be a list of attributes too."""
        listed = isinstance(action, Array) and (list(action.entries) != [0, 1] or action.get(0) in _SCHEMES)
        return self.attributes_of(action, at, given) if listed else given

    def methods_of(self, value: Value, at: Span) -> list[str]:
        listed = flatten(value)
        if (unknown := first_unknown(Array.of(listed))) is not None:
            self.blind(at, f"The methods of this route are not known: a value {unknown.reason}.")
        return [shown(method).upper() for method in listed]

    def lose(self, old: Sequence[Entry], new: Sequence[Entry], at: Span) -> None:
        if old is not new:
            kept = {entry.text for entry in new}
            self.registry.losses += ((entry, Loss.REGISTRAR, at) for entry in old if entry.text not in kept)

    def action_of(self, value: Value, group: Attributes) -> Action:
        if isinstance(value, Array):
            owner, method = value.get(0), value.get(1)
            if (uses := value.entries.get("uses")) is not None:
                return self.action_of(uses, group)
            if isinstance(owner, str) and isinstance(method, str | Unknown):
                return owner.lstrip("\\"), shown(method)
            return next((item for item in value.values() if isinstance(item, Invokable | Unknown)), None)
        if not isinstance(value, str | Text):
            return value if isinstance(value, Invokable | Unknown) else None
        name = shown(value)
        if group.controller and "@" not in name and "\\" not in name:
            name = f"{group.controller}@{name}"
        if group.namespace and not name.startswith(("\\", group.namespace)):
            name = f"{group.namespace}\\{name}"
        name, _, method_name = name.lstrip("\\").partition("@")
        if HOLE in name:
            return value if isinstance(value, Unknown) else Unknown("has a namespace that is not known", self.vm.at)
        return name, method_name or "__invoke"
