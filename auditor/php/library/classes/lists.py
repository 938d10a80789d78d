"""Objects that hold an array: what they share, ArrayObject, and the lists of the SPL."""

from __future__ import annotations

from typing import ClassVar

from auditor.php.evaluation.call import Call
from auditor.php.library.lifting import items_of
from auditor.php.syntax.variables import changed_copy
from auditor.php.values import MISSING, Array, Missing, Unknown, Value, each_option
from auditor.php.values.conditions import null_test
from auditor.php.values.convert import negate
from auditor.php.values.objects import Object
from auditor.source.span import Span


class ArrayHolder(Object):
    """A method is modelled, or is one of the `HARMLESS`, or leaves the contents unknown."""

    plain = True
    PROPERTY: ClassVar[str] = "items"
    HARMLESS: ClassVar[frozenset[str]] = frozenset()

    @property
    def contents(self) -> Value:
        held = self.get(self.PROPERTY)
        return Array({}) if held is None else held

    def hold(self, contents: Value) -> None:
        self.set(self.PROPERTY, contents)

    def change(self, key: Value | Missing, value: Value | Missing, at: Span) -> None:
        """With no key it appends, and with no value it removes."""
        self.hold(each_option(self.contents, lambda held: changed_copy(self.vm, held, key, value, at)))

    def spoil(self, call: Call) -> None:
        self.hold(Array({}, Unknown(f"is changed by {self.cls.short_name}::{call.name}()", call.at, (self.contents,))))

    def php_offset_get(self, call: Call) -> Value:
        return call.vm.element(self.contents, call.arg(0, "key"), call.at)

    def php_offset_exists(self, call: Call) -> Value:
        return negate(null_test(self.php_offset_get(call)))

    def php_offset_set(self, call: Call) -> Value:
        key = call.arg(0, "key")
        self.change(MISSING if key is None else key, call.arg(1, "value"), call.at)
        return None

    def php_offset_unset(self, call: Call) -> Value:
        self.change(call.arg(0, "key"), MISSING, call.at)
        return None

    def elements(self, at: Span) -> Value:
        return super().elements(at) if self.cls.method("getiterator") else self.contents

    def missing_method(self, call: Call) -> Value:
        if call.name.lower() not in self.HARMLESS and self.cls.method("__call") is None:
            self.spoil(call)
        return super().missing_method(call)


class _Countable(ArrayHolder):
    INTERFACES: ClassVar[tuple[str, ...]] = ("ArrayAccess", "Countable", "Traversable")
    PROPERTY = "the contents"  # which no property of a subclass can be named

    def php_count(self, call: Call) -> Value:
        return call.vm.call("count", call.at, self.contents)


class ArrayObject(_Countable):
    NAME = "ArrayObject"
    INTERFACES = ("ArrayAccess", "Countable", "IteratorAggregate", "Traversable")
    HARMLESS = frozenset(("getflags", "getiterator", "getiteratorclass", "serialize"))

    def php_construct(self, call: Call) -> Value:
        self.hold(array := call.arg(0, "array", Array({})))
        if isinstance(array, Object) or len(call.all_arguments()) > 1:
            self.spoil(call)
        return None

    def php_append(self, call: Call) -> Value:
        self.change(MISSING, call.arg(0, "value"), call.at)
        return None

    def php_get_array_copy(self, call: Call) -> Value:
        return self.contents

    def php_offset_exists(self, call: Call) -> Value:
        return call.vm.call("array_key_exists", call.at, call.arg(0, "key"), self.contents)


class LinkedList(_Countable):
    NAME = "SplDoublyLinkedList"
    HARMLESS = frozenset(("bottom", "current", "getiteratormode", "key", "serialize", "toarray", "top", "valid"))

    def _apply(self, function: str, call: Call) -> Value:
        inner = call.with_arguments(self.contents, *call.all_arguments())
        result = call.vm.invoke(function, inner)
        self.hold((inner.written or {})[0])
        return result

    def php_push(self, call: Call) -> Value:
        self._apply("array_push", call)
        return None

    def php_unshift(self, call: Call) -> Value:
        self._apply("array_unshift", call)
        return None

    def php_pop(self, call: Call) -> Value:
        return self._apply("array_pop", call) if items_of(call, self.contents).entries else self.missing_method(call)

    def php_shift(self, call: Call) -> Value:
        return self._apply("array_shift", call) if items_of(call, self.contents).entries else self.missing_method(call)

    def php_is_empty(self, call: Call) -> Value:
        return negate(self.contents)

    def php_offset_get(self, call: Call) -> Value:
        """Positions shift, and a stack counts them from the top."""
        return call.unknown(self.NAME)

    def php_offset_exists(self, call: Call) -> Value:
        return call.unknown(self.NAME)

    def php_offset_set(self, call: Call) -> Value:
        if call.args and call.args[0] is None:
            return self.php_push(call.with_arguments(*call.args[1:]))
        return self.missing_method(call)

    def php_offset_unset(self, call: Call) -> Value:
        return self.missing_method(call)


class Queue(LinkedList):
    NAME = "SplQueue"
    PARENT = LinkedList.NAME

    php_enqueue = LinkedList.php_push
    php_dequeue = LinkedList.php_shift


class Stack(LinkedList):
    NAME = "SplStack"
    PARENT = LinkedList.NAME

    def elements(self, at: Span) -> Value:
        return self.vm.call("array_reverse", at, self.contents, True)


MODELS = (ArrayObject, LinkedList, Queue, Stack)
