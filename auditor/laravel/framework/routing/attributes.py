"""What a group gives its routes, and what a route is given directly."""

from __future__ import annotations

from msgspec import Struct

from auditor.laravel.runtime.entries import HOLE, Entry
from auditor.model.wiring import Constraints
from auditor.php.evaluation.call import Call
from auditor.php.values import Array, Unknown, Value, either


class Attributes(Struct):
    prefix: str | None = None
    domain: str | None = None
    name: str | None = None
    namespace: str | None = None
    controller: str | None = None
    middleware: tuple[Entry, ...] = ()
    excluded: tuple[Entry, ...] = ()
    unknown: Unknown | None = None  # why part of the address, or all of the attributes, cannot be told
    suffix: str | None = None  # only Lumen has it
    constraints: Constraints = {}
    others: tuple[tuple[str, Value], ...] = ()  # keys that the router only passes on, outermost first
    schemes: tuple[Value, ...] = ()  # Laravel finds `http` or `https` under any key, or none

    def inside(self, outer: Attributes, name_separator: str = "") -> Attributes:
        prefix, namespace = outer.prefix, outer.namespace
        if self.prefix is not None:
            prefix = f"{(prefix or '').strip('/')}/{self.prefix.strip('/')}"
        if self.namespace is not None:
            nested = namespace is not None and not self.namespace.startswith("\\")
            namespace = "\\".join(
                part.strip("\\") for part in ((namespace or "",) if nested else ()) + (self.namespace,)
            )
        names = [name for name in (outer.name, self.name) if name is not None]
        return Attributes(
            prefix,
            outer.domain if self.domain is None else self.domain,
            name_separator.join(names) if names else None,
            namespace,
            self.controller or outer.controller,
            outer.middleware + self.middleware,
            outer.excluded + self.excluded,
            outer.unknown if self.unknown is None else self.unknown,
            self.suffix or outer.suffix,
            outer.constraints | self.constraints,
            outer.others + self.others,
            outer.schemes + self.schemes,
        )

    def as_array(self, call: Call) -> Value:
        """A member of the router's stack of groups."""
        unknown = call.unknown("Route")
        texts = {"prefix": self.prefix, "domain": self.domain, "namespace": self.namespace}
        texts |= {"as": self.name, "controller": self.controller}
        known: dict[str, Value] = {
            k: unknown if HOLE in text else text for k, text in texts.items() if text is not None
        }
        for key, entries in (("middleware", self.middleware), ("excluded_middleware", self.excluded)):
            listed = Array.of(either((one.value, None), unknown) if one.conditional else one.value for one in entries)
            if entries:  # a single one may have been given without a list
                known[key] = listed if len(entries) > 1 else either((listed, listed.get(0)), unknown)
        if self.constraints:
            known["where"] = unknown
        others = (Array.named({key: value}) for key, value in self.others)
        return call.vm.call("array_merge_recursive", call.at, Array.named(known), *others)
