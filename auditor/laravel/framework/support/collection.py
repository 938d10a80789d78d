"""Collections. Most of their methods are in `transforms` and `queries`."""

from __future__ import annotations

from collections.abc import Callable

from auditor.laravel.framework.support import arr, queries, transforms
from auditor.laravel.framework.support.conditionable import Conditionable, Proxy, on_condition, value_of
from auditor.php.evaluation.call import Call
from auditor.php.evaluation.functions import Invokable, NativeClosure
from auditor.php.evaluation.iteration import forget_counters, mapped
from auditor.php.library import arrays
from auditor.php.library.callbacks import Visit
from auditor.php.library.classes.lists import ArrayHolder
from auditor.php.library.lifting import Items, Known, Option, lift, native_methods
from auditor.php.library.references import writing
from auditor.php.values import Array, Missing, Text, Unknown, Value, each_option, options
from auditor.php.values.convert import negate, to_array, to_bool
from auditor.php.values.objects import Object
from auditor.source.span import Span

_TRANSFORMS = native_methods(vars(transforms))
_QUERIES = native_methods(vars(queries))


# Of the methods that are not modelled, those that leave the items as they are.
_HARMLESS = """
    __tostring after average avg before chunk chunkwhile collapsewithkeys containsmanyitems containsoneitem
    containsstrict countby dd diffassoc diffassocusing diffkeysusing diffusing doesntcontainstrict dot dump duplicates
    duplicatesstrict ensure escapewhencastingtostring firstorfail forpage getcachingiterator getiterator hasany hasmany
    hassole intersectassoc intersectassocusing intersectusing jsonserialize maptodictionary maptogroups median mode
    multiply nth pad partition percentage random reduceinto reducespread reducemany reducewithkeys replacerecursive
    select shuffle skipuntil skipwhile sliding sole sortkeysdesc sortkeysusing split splitin takeuntil takewhile tojson
    toprettyjson undot uniquestrict value wherebetween whereinstanceof whereinstrict wherenotbetween wherenotinstrict
    wherenull wherestrict zip
"""
_STOPPING_EARLY = [
    "contains",
    "doesntcontain",
    "every",
    "first",
    "firstwhere",
    "get",
    "has",
    "isempty",
    "isnotempty",
    "only",
    "search",
    "slice",
    "some",
    "take",
    "takeuntil",
    "takewhile",
]


def _may_be_false(result: Value) -> bool:
    """What comes straight from code that we do not have is taken not to be: it is seldom meant as an answer."""
    return any(one is False or (isinstance(one, Unknown) and _is_answer(one)) for one in options(result))


def _is_answer(value: Unknown) -> bool:
    return not (value.nullable or value.truthy or isinstance(value, Text))


def _visit(call: Call, items: Array, visit: Visit) -> None:
    """It stops when the callback gives false."""
    entries, doubt = iter(items.entries.items()), None
    for key, value in entries:
        if (result := visit(value, key)) is False:
            return
        if isinstance(result, Unknown) and _may_be_false(result):
            doubt = result
            break
    remaining = Array(dict(entries), items.rest)
    if doubt is None:
        mapped(call, remaining, visit)
    else:
        mapped(call, remaining, lambda value, key: call.vm.paths.maybe(doubt, lambda: visit(value, key)))


def _each(call: Call, items: Items, callback: Value) -> None:
    _visit(call, items, lambda value, key: call.vm.call(callback, call.at, value, key))


def _each_spread(call: Call, items: Items, callback: Value) -> None:
    _visit(call, items, transforms.spreading(call, callback))


def _without(items: Items, keys: Array) -> Array:
    unwanted = set(map(arrays.known_key, keys.values()))
    return Array({key: value for key, value in items.entries.items() if key not in unwanted}, items.rest)


def _get_or_put(call: Call, items: Items, key: Known, value: Value) -> Value:
    if key is None:
        raise ValueError
    if not arrays.php_array_key_exists(call, key, items):
        items = _with_entry(items, arrays.known_key(key), value_of(call, value))
    call.write_back(0, items)
    return items.entries[arrays.known_key(key)]


def _splice(call: Call, items: Items, offset: int, length: int | None = None, replacement: Value = None) -> Value:
    return call.vm.call("collect", call.at, arrays.php_array_splice(call, items, offset, length, replacement))


def _pushed(items: Items, *values: Value) -> Array:
    return transforms.php_concat(items, Array.of(values))


def _with_entry(items: Items, key: Option, value: Value) -> Array:
    return _pushed(items, value) if key is None else arrays.php_array_replace(items, arrays.keyed([(key, value)]))


_CHANGES: dict[str, Callable[..., object]] = {
    "add": _pushed,
    "forget": _without,
    "prepend": arr.php_prepend,
    "push": _pushed,
    "put": _with_entry,
    "transform": arr.php_map,
}
_VISITS: dict[str, Callable[..., object]] = {"each": _each, "eachspread": _each_spread}
_TAKINGS: dict[str, Callable[..., object]] = {  # each changes the items and gives an answer
    "getorput": _get_or_put,
    "pop": arrays.php_array_pop,
    "pull": arr.php_pull,
    "shift": arrays.php_array_shift,
    "splice": _splice,
}


class Collection(Conditionable, ArrayHolder):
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
    HARMLESS = frozenset(_HARMLESS.split())
    METHODS = ArrayHolder.METHODS | Conditionable.METHODS

    def php_construct(self, call: Call) -> Value:
        self.set("items", self._given(call))
        return None

    def _given(self, call: Call) -> Value:
        def items_of(source: Value) -> Value:
            if isinstance(source, call.vm.classes.enum_type):
                return Array.of([source])
            if isinstance(source, Object) and not source.cls.is_a("Traversable") and source.cls.method("toarray"):
                return call.vm.send(source, "toArray", call.at)
            return to_array(call.vm.iterable(source, call.at))

        return each_option(value_of(call, call.arg(0, "items")), items_of)

    @staticmethod
    def php_make(call: Call) -> Value:
        return _made(call, call.arg(0, "items"))

    php_empty = php_make

    @staticmethod
    def php_wrap(call: Call) -> Value:
        def listed(value: Value) -> Value:
            return value if arr.is_nested(value) else arr.php_wrap(value)

        return _made(call, each_option(call.arg(0, "value"), listed))

    @staticmethod
    def php_times(call: Call) -> Value:
        numbers, callback = lift(_first_numbers)(call.with_arguments(call.arg(0, "number"))), call.arg(1, "callback")
        made = _made(call, numbers)
        return made if callback is None else call.vm.send(made, "map", call.at, callback)

    @staticmethod
    def php_range(call: Call) -> Value:
        return _made(call, call.vm.call("range", call.at, *call.all_arguments()))

    def php_all(self, call: Call) -> Value:
        return self.get("items")

    def php_collect(self, call: Call) -> Value:
        return call.vm.call("collect", call.at, self.contents)

    php_to_base = php_collect

    def php_lazy(self, call: Call) -> Value:
        return call.vm.instantiate(call.vm.classes.modelled(LazyCollection), call.with_arguments(self.contents))

    def php_when_empty(self, call: Call) -> Value:
        return on_condition(
            call, self, negate(self.get("items")), (call.arg(0, "callback"), call.arg(1, "default")), True
        )

    def php_when_not_empty(self, call: Call) -> Value:
        return on_condition(
            call, self, to_bool(self.get("items")), (call.arg(0, "callback"), call.arg(1, "default")), True
        )

    php_unless_empty = php_when_not_empty
    php_unless_not_empty = php_when_empty

    def _with_items(self, call: Call) -> Call:
        return Call(call.vm, call.name, call.at, [self.get("items"), *call.args], call.named, call.frame)

    def missing_method(self, call: Call) -> Value:
        name = call.name.lower()
        inner = self._with_items(call)
        if name in _TRANSFORMS:
            result = self.clone()
            result.set("items", _TRANSFORMS[name].function(inner))
            return result
        if name in _QUERIES:
            return _QUERIES[name].function(inner)
        if name in _TAKINGS:
            answer = writing(lift(_TAKINGS[name]), "0items")(inner)
            self.hold((inner.written or {})[0])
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


def _made(call: Call, items: Value) -> Value:
    return call.vm.instantiate(call.cls or call.vm.classes.modelled(Collection), call.with_arguments(items))


def _first_numbers(count: Known) -> list[Value]:
    if not isinstance(count, int):
        raise ValueError
    return arrays.php_range(1, count) if count > 0 else []


class LazyCollection(Collection):
    """Its callbacks run each time that its items are asked for."""

    NAME = "Illuminate\\Support\\LazyCollection"
    _source: Callable[[], Value] | None = None

    def php_construct(self, call: Call) -> Value:
        if not isinstance(call.arg(0, "items"), Invokable):
            return super().php_construct(call)
        self._source = lambda: self._given(call)
        return None

    def initial(self, name: str) -> Value | Missing:
        return self._source() if name == "items" and self._source else super().initial(name)

    def may_run(self, why: Unknown) -> None:
        self._partly(why)

    def _partly(self, why: Unknown) -> Value:
        """The items, for a reader that may stop at any of them."""
        paths = self.vm.paths
        mark = paths.mark()
        items = paths.maybe(why, lambda: self.get("items"))
        forget_counters(paths, mark)
        return items

    def _with_items(self, call: Call) -> Call:
        if self._source is None or call.name.lower() not in _STOPPING_EARLY:
            return super()._with_items(call)
        items = self._partly(call.unknown("LazyCollection"))
        return Call(call.vm, call.name, call.at, [items, *call.args], call.named, call.frame)

    def missing_method(self, call: Call) -> Value:
        if (transform := _TRANSFORMS.get(call.name.lower())) is None:
            return super().missing_method(call)
        result = LazyCollection(self.vm, self.cls)
        result._source = lambda: transform.function(self._with_items(call))
        return result


MODELS = (Collection, LazyCollection)
