"""Fluent, a bag of attributes that are read and set as properties, elements or methods."""

from __future__ import annotations

from auditor.laravel.framework.support.conditionable import Conditionable
from auditor.php.evaluation.call import Call
from auditor.php.library.classes.lists import ArrayHolder
from auditor.php.library.lifting import items_of
from auditor.php.values import Array, Value
from auditor.source.span import Span

# Methods in some releases. In the others they set an attribute, as any other name does.
_LATER_METHODS = """
    all anyfilled array boolean clamp collect date enum enums except exists fill filled float getiterator has hasany
    integer interval isempty isnotempty isnotfilled missing only scope set str string toprettyjson value whenenum
    whenfilled whenhas whenmissing
"""


class _Attributes(ArrayHolder):
    PROPERTY = "attributes"
    HARMLESS = frozenset(("jsonserialize", "tojson"))

    def missing_method(self, call: Call) -> Value:
        if call.name.lower() in (*self.HARMLESS, *_LATER_METHODS.split()) or self.cls.method("__call"):
            return super().missing_method(call)
        self.change(call.name, call.arg(0, "value", True), call.at)
        return self


class Fluent(Conditionable, _Attributes):
    NAME = "Illuminate\\Support\\Fluent"
    INTERFACES = ("ArrayAccess", "Illuminate\\Contracts\\Support\\Arrayable")
    DEFAULTS = {"attributes": Array({})}  # noqa: RUF012
    METHODS = _Attributes.METHODS | Conditionable.METHODS | {"__set": _Attributes.METHODS["offsetset"]}

    def php_construct(self, call: Call) -> Value:
        self.hold(call.vm.call("array_replace", call.at, self.contents, items_of(call, call.arg(0, "attributes"))))
        return None

    def php_get(self, call: Call) -> Value:
        key, default = call.arg(0, "key"), call.arg(1, "default")
        if isinstance(key, str) and "." in key:
            return call.unknown("Fluent")  # only later releases take it for a path
        return call.vm.call("data_get", call.at, self.contents, key, default)

    def php_to_array(self, call: Call) -> Value:
        return self.contents

    php_get_attributes = php_to_array

    def missing_property(self, name: str, at: Span) -> Value:
        return super().missing_property(name, at) if self.cls.method("__get") else self.element(name, at)


MODELS = (Fluent,)
