"""Jobs, and the traits through which a job or an event dispatches itself."""

from __future__ import annotations

from functools import partial

from auditor.laravel.framework.foundation.events.dispatcher import QUEUED, Dispatcher, run_queued
from auditor.laravel.framework.support.conditionable import choose
from auditor.laravel.runtime.aliases import also_named
from auditor.laravel.runtime.context import Component, Context
from auditor.laravel.runtime.services import BUS
from auditor.php.evaluation.call import Call
from auditor.php.evaluation.functions import Invokable
from auditor.php.values import Array, Value
from auditor.php.values.objects import Object


def php_dispatch(laravel: Context, call: Call) -> Value:
    """Jobs are followed while the app starts."""
    job = call.first_argument()
    if laravel.visit.serving or not isinstance(job, Object):
        return call.unfollowed()
    handler = Array.of((job, "handle")) if job.cls.method("handle") else job
    handle = partial(laravel.container.call, handler, call.at)
    if call.name.lower().endswith(("sync", "now")):
        return handle()
    if isinstance(job, Invokable) or job.cls.is_a(QUEUED):
        run_queued(laravel, handle, call.at)
    else:
        handle()
    return call.unknown()


php_dispatch_sync = php_dispatch_now = php_dispatch


class Bus(Component):
    NAME = BUS

    def php_dispatch(self, call: Call) -> Value:
        return php_dispatch(self.laravel, call)

    php_dispatch_sync = php_dispatch_now = php_dispatch


class Dispatchable(Object):
    NAME = "Illuminate\\Foundation\\Bus\\Dispatchable"

    @staticmethod
    def php_dispatch(laravel: Context, call: Call) -> Value:
        cls, name = call.cls, call.name.lower()
        if laravel.visit.serving or cls is None:
            return call.unfollowed(cls.short_name if cls else "")

        def send(arguments: list[Value]) -> Value:
            made = call.vm.instantiate(cls, Call(call.vm, "__construct", call.at, arguments, call.named))
            if any(part.name == _EVENT for part in cls.lineage):
                return laravel.shared(Dispatcher).dispatch(made, None, call.at)
            return php_dispatch(laravel, call.with_arguments(made))

        if not name.endswith(("if", "unless")):
            return send(call.args)
        arms = (lambda: send(call.args[1:]), call.unknown)
        return choose(call, call.arg(0, "boolean"), *(arms if name.endswith("if") else arms[::-1]))

    php_dispatch_if = php_dispatch_unless = php_dispatch_sync = php_dispatch_now = php_dispatch


_EVENT = "Illuminate\\Foundation\\Events\\Dispatchable"
MODELS = [Bus, *also_named(Dispatchable, _EVENT, "Illuminate\\Foundation\\Queue\\Queueable")]
