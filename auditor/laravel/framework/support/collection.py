"""Collections. Most of their methods are in `transforms` and `queries`."""

from __future__ import annotations

from collections.abc import Callable

from auditor.laravel.framework.support import arr, queries, transforms
from auditor.laravel.framework.support.conditionable import Conditionable, Proxy, on_condition, value_of
from auditor.php.evaluation.call import Call
from auditor.php.evaluation.functions import NativeClosure
from auditor.php.library import arrays
from auditor.php.library.lifting import Items, Option, lift, native_methods
from auditor.php.values import Array, Value, each_option
from auditor.php.values.convert import negate, to_array, to_bool
from auditor.php.values.objects import Object
from auditor.source.span import Span

_TRANSFORMS = native_methods(vars(transforms))
_QUERIES = native_methods(vars(queries))


def _each(call: Call, items: Items, callback: Value) -> None:
    """It stops when the callback gives false. One that may do so is taken not to."""
    for key, value in items.entries.items():
        if call.vm.call(callback, call.at, value, key) is False:
            return
    arr.php_map(call, Array({}, items.rest), callback)


def _pushed(items: Items, *values: Value) -> Array:
    return transforms.php_concat(items, Array.of(values))


def _with_entry(items: Items, key: Option, value: Value) -> Array:
    return _pushed(items, value) if key is None else arrays.php_array_replace(items, arrays.keyed([(key, value)]))


_CHANGES: dict[str, Callable[..., object]] = {
    "add": _pushed,
    "forget": transforms.php_except,
    "offsetset": _with_entry,
    "prepend": arr.php_prepend,
    "push": _pushed,
    "put": _with_entry,
    "transform": arr.php_map,
}
_VISITS: dict[str, Callable[..., object]] = {"each": _each, "eachspread": transforms.php_map_spread}


class Collection(Conditionable):
    NAME = "Illuminate\\Support\\Collection"
    INTERFACES = (
        "ArrayAccess",
        "Countable",
        "Illuminate\\Contracts\\Support\\Arrayable",
        "Illuminate\\Support\\Enumerable",
        "IteratorAggregate",
        "Traversable",
    )
    DEFAULTS = {"items": Array({})}  # noqa: RUF012

    def php_construct(self, call: Call) -> Value:
        def items_of(source: Value) -> Value:
            if isinstance(source, call.vm.classes.enum_type):
                return Array.of([source])
            if isinstance(source, Object) and not source.cls.is_a("Traversable") and source.cls.method("toarray"):
                return call.vm.send(source, "toArray", call.at)
            return to_array(call.vm.iterable(source, call.at))

        self.set("items", each_option(value_of(call, call.arg(0, "items")), items_of))
        return None

    @staticmethod
    def php_make(call: Call) -> Value:
        return call.vm.instantiate(call.cls or call.vm.classes.modelled(Collection), call)

    php_wrap = php_empty = php_make

    @staticmethod
    def php_range(call: Call) -> Value:
        return call.vm.call("collect", call.at, call.vm.call("range", call.at, *call.args))

    def php_all(self, call: Call) -> Value:
        return self.get("items")

    def php_offset_unset(self, call: Call) -> Value:
        return call.vm.send(self, "forget", call.at, *call.args)

    def php_collect(self, call: Call) -> Value:
        return self.clone()

    php_lazy = php_to_base = php_collect

    def php_when_empty(self, call: Call) -> Value:
        return on_condition(
            call, self, negate(self.get("items")), (call.arg(0, "callback"), call.arg(1, "default")), True
        )

    def php_when_not_empty(self, call: Call) -> Value:
        return on_condition(
            call, self, to_bool(self.get("items")), (call.arg(0, "callback"), call.arg(1, "default")), True
        )

    def elements(self, at: Span) -> Value:
        return self.get("items")

    def element(self, key: Value, at: Span) -> Value:
        return self.vm.element(self.get("items"), key, at)

    def missing_method(self, call: Call) -> Value:
        name = call.name.lower()
        inner = Call(call.vm, call.name, call.at, [self.get("items"), *call.args], call.named, call.frame)
        if name in _TRANSFORMS:
            result = self.clone()
            result.set("items", _TRANSFORMS[name].function(inner))
            return result
        if name in _QUERIES:
            answer = _QUERIES[name].function(inner)
            if inner.written:
                self.set("items", inner.written[0])
            return answer
        if name in _CHANGES:
            self.set("items", lift(_CHANGES[name])(inner))
        elif name in _VISITS:
            lift(_VISITS[name])(inner)
        else:
            return super().missing_method(call)
        return self

    def missing_property(self, name: str, at: Span) -> Value:
        """`$items->each->save()`"""

        def forward(action: Callable[[Value], Value]) -> Value:
            return self.vm.send(self, name, at, NativeClosure(self.vm, lambda call: action(call.args[0])))

        return Proxy(Call(self.vm, name, at, []), forward)


class LazyCollection(Collection):
    NAME = "Illuminate\\Support\\LazyCollection"


MODELS = (Collection, LazyCollection)
