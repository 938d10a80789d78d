"""Pipeline, which passes a value through a list of stages."""

from __future__ import annotations

from auditor.laravel.framework.support.conditionable import Conditionable
from auditor.php.evaluation.call import Call
from auditor.php.evaluation.functions import Invokable, NativeClosure
from auditor.php.library.lifting import items_of
from auditor.php.values import Array, OneOf, Unknown, Value, either
from auditor.php.values.objects import Object

_INNER_METHODS = ("carry", "handlecarry", "handleexception", "parsepipestring", "preparedestination")


class Pipeline(Conditionable):
    NAME = "Illuminate\\Pipeline\\Pipeline"
    DEFAULTS = {"method": "handle", "passable": None, "pipes": Array({})}  # noqa: RUF012

    def php_construct(self, call: Call) -> Value:
        return None

    def php_send(self, call: Call) -> Value:
        self.set("passable", call.arg(0, "passable"))
        return self

    def php_via(self, call: Call) -> Value:
        self.set("method", call.arg(0, "method"))
        return self

    def php_through(self, call: Call) -> Value:
        self.set("pipes", Array({}))
        return self.php_pipe(call)

    def php_pipe(self, call: Call) -> Value:
        first = call.arg(0, "pipes")
        added = first if isinstance(first, Array | Unknown) else Array.of(call.all_arguments())
        self.set("pipes", call.vm.call("array_merge", call.at, self.get("pipes"), added))
        return self

    def php_pipes(self, call: Call) -> Value:
        return self.get("pipes")

    def php_then_return(self, call: Call) -> Value:
        return call.vm.send(self, "then", call.at, NativeClosure(call.vm, lambda inner: inner.arg(0, "passable")))

    def php_then(self, call: Call) -> Value:
        def run(listed: Value) -> Value:
            stages = items_of(call, listed).values()
            if any(map(self.cls.method, _INNER_METHODS)):
                stages = [call.unknown(self.cls.short_name), *stages]
            following = call.arg(0, "destination")
            for stage in reversed(stages):
                following = self._before(following, stage)
            return call.vm.call(following, call.at, self.get("passable"))

        pipes = call.vm.send(self, "pipes", call.at)
        return call.vm.paths.among(pipes, pipes.inputs, run) if isinstance(pipes, OneOf) else run(pipes)

    def _before(self, following: Value, stage: Value) -> Value:
        return NativeClosure(self.vm, lambda call: self._run(call, stage, call.arg(0, "passable"), following))

    def _run(self, call: Call, stage: Value, passable: Value, following: Value) -> Value:
        vm, method, parameters = call.vm, self.get("method"), list[str]()
        named = isinstance(stage, str)
        if isinstance(stage, str) and "::" not in stage:
            name, colon, listed = stage.partition(":")
            stage, parameters = vm.call("app", call.at, name), listed.split(",") if colon else []
        if isinstance(stage, OneOf) and not named:
            return vm.paths.among(stage, stage.inputs, lambda option: self._run(call, option, passable, following))
        if isinstance(stage, Invokable | Array | str):
            return vm.call(stage, call.at, passable, following)
        if isinstance(stage, Object) and isinstance(real := stage.real(), Object) and isinstance(method, str):
            for name in (method, "__invoke") if named else ("__invoke", method):
                if real.cls.method(name.lower()) is not None:
                    return vm.send(real, name, call.at, passable, following, *parameters)
        return self._unread_stage(call, passable, following)

    def _unread_stage(self, call: Call, passable: Value, following: Value) -> Value:
        """It may change the value, pass on another, or stop."""
        why = Unknown("comes from a stage of a pipeline that we cannot read", call.at)
        Call(call.vm, "a stage of a pipeline", call.at, [passable]).unfollowed()
        call.vm.paths.maybe(why, lambda: call.vm.call(following, call.at, either((passable, why), why)))
        return why

    def missing_method(self, call: Call) -> Value:
        """The chain goes on, so that the stages are not lost."""
        result = super().missing_method(call)
        return result if self.cls.method("__call") or call.name.lower().startswith("get") else self


MODELS = (Pipeline,)
