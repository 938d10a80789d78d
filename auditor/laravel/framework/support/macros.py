"""Methods that an app adds to Str, Arr and the like."""

from __future__ import annotations

from auditor.php.evaluation.call import Call
from auditor.php.evaluation.classes import PhpClass
from auditor.php.evaluation.functions import Invokable
from auditor.php.values import MISSING, Missing, Value
from auditor.php.values.objects import Object


def _macro(cls: PhpClass, name: str) -> Value | Missing:
    return cls.statics("macros").properties.get(f"macro {name}", MISSING)


class Macroable(Object):
    @staticmethod
    def php_macro(call: Call) -> Value:
        if call.cls is not None and isinstance(name := call.arg(0, "name"), str):
            call.vm.paths.store(call.cls.statics("macros"), f"macro {name}", call.arg(1, "macro"))
        return None

    def missing_method(self, call: Call) -> Value:
        if (macro := _macro(self.cls, call.name)) is MISSING:
            return super().missing_method(call)
        return call.vm.invoke(macro.bound_to(self) if isinstance(macro, Invokable) else macro, call)

    @classmethod
    def missing_static_method(cls, call: Call, php_class: PhpClass) -> Value:
        if (macro := _macro(php_class, call.name)) is MISSING:
            return super().missing_static_method(call, php_class)
        return call.vm.invoke(macro, call)
