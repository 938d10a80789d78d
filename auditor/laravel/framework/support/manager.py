"""Manager, the parent of classes that make and keep drivers."""

from __future__ import annotations

from auditor.laravel.framework.support.conditionable import choose, or_else
from auditor.laravel.framework.support.strings import php_studly
from auditor.php.evaluation.call import Call
from auditor.php.syntax.variables import changed_copy
from auditor.php.values import Array, OneOf, Unknown, Value, each_option
from auditor.php.values.conditions import null_test
from auditor.php.values.objects import Object


class Manager(Object):
    NAME = "Illuminate\\Support\\Manager"
    DEFAULTS = {"customCreators": Array({}), "drivers": Array({})}  # noqa: RUF012

    def php_construct(self, call: Call) -> Value:
        container = call.vm.call("app", call.at)
        self.set("container", container)
        self.set("app", container)
        self.set("config", call.vm.call("app", call.at, "config"))
        return None

    def _keep(self, table: str, name: Value, value: Value, call: Call) -> Value:
        self.set(table, each_option(self.get(table), lambda held: changed_copy(call.vm, held, name, value, call.at)))
        return value

    def php_get_default_driver(self, call: Call) -> Value:
        return call.unknown(self.cls.short_name)

    def php_driver(self, call: Call) -> Value:
        vm, asked = call.vm, call.arg(0, "driver")

        def driver(name: Value) -> Value:
            name = name.scalar if isinstance(name, vm.classes.enum_type) else name
            if not isinstance(name, str):
                return name if isinstance(name, Unknown) else call.unknown(self.cls.short_name)
            kept = vm.element(self.get("drivers"), name, call.at)
            return or_else(
                call, kept, lambda: self._keep("drivers", name, vm.send(self, "createDriver", call.at, name), call)
            )

        name = choose(call, asked, lambda: asked, lambda: vm.send(self, "getDefaultDriver", call.at))
        return vm.paths.among(name, name.inputs, driver) if isinstance(name, OneOf) else driver(name)

    def php_create_driver(self, call: Call) -> Value:
        if not isinstance(name := call.arg(0, "driver"), str):
            return call.unknown(self.cls.short_name)

        def by_method() -> Value:
            method = f"create{php_studly(name)}Driver"
            if self.cls.method(method.lower()) is None:
                return call.unknown(self.cls.short_name)  # a package may have added it
            return call.vm.send(self, method, call.at)

        creator = call.vm.element(self.get("customCreators"), name, call.at)
        return choose(call, null_test(creator), by_method, lambda: call.vm.call(creator, call.at, self.get("app")))

    def php_extend(self, call: Call) -> Value:
        self._keep("customCreators", call.arg(0, "driver"), call.arg(1, "callback"), call)
        return self

    def php_get_drivers(self, call: Call) -> Value:
        return self.get("drivers")

    def php_get_container(self, call: Call) -> Value:
        return self.get("container")

    def php_forget_drivers(self, call: Call) -> Value:
        self.set("drivers", Array({}))
        return self

    def missing_method(self, call: Call) -> Value:
        if self.cls.method("__call") is not None:
            return super().missing_method(call)
        return call.vm.method(call.vm.send(self, "driver", call.at), call)


MODELS = (Manager,)
