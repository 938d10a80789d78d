"""As much of Laravel as it takes to build a job and to try its middleware."""

from __future__ import annotations

from functools import partial

from auditor.laravel.packages.queues import RATE_LIMITING
from auditor.laravel.runtime.entries import enum_value
from auditor.model.jobs import Guards
from auditor.php.evaluation.call import Call
from auditor.php.evaluation.classes import PhpClass
from auditor.php.evaluation.functions import Closure
from auditor.php.evaluation.host import Host
from auditor.php.evaluation.machine import Machine
from auditor.php.values import Unknown, Value
from auditor.php.values.convert import is_null, truth
from auditor.php.values.objects import Object
from auditor.source.span import Span

_NAMESPACE = "illuminate\\queue\\middleware\\"
_SETTERS = {
    **dict.fromkeys(("onconnection", "allonconnection"), "connection"),
    **dict.fromkeys(("onqueue", "allonqueue"), "queue"),
    "through": "middleware",
}
# A class without one of these can neither be middleware nor make any.
_WORTH_RUNNING = (b"release", b"middleware")


class Made(Object):
    """Any object of the app's."""

    def __init__(self, vm: Machine, cls: PhpClass | None = None) -> None:
        super().__init__(vm, cls)
        self.made_at = vm.at


class Queued(Made):
    """The job, with what the framework's traits give it."""

    def __init__(self, vm: Machine, cls: PhpClass) -> None:
        super().__init__(vm, cls)
        self.set_at: dict[str, Span] = {}
        self.releases = 0

    def set(self, name: str, value: Value) -> None:
        self.set_at[name] = self.vm.at
        super().set(name, value)

    def missing_method(self, call: Call) -> Value:
        name = call.name.lower()
        if name in _SETTERS:
            self.set(_SETTERS[name], call.first_argument())
            return self
        self.releases += name == "release"
        return super().missing_method(call)

    def missing_property(self, name: str, at: Span) -> Value:
        """The queue's own job stands behind `$this->job`, and is released alike."""
        return self if name == "job" else super().missing_property(name, at)


class Releasing(Made):
    """Middleware that puts a job back on the queue. Its other methods only tune it."""

    NAME = _NAMESPACE + "Releasing"
    GUARDS = Guards.RATE
    DEFAULTS = {"shouldRelease": True}  # noqa: RUF012

    def php_construct(self, call: Call) -> Value:
        return None

    def php_dont_release(self, call: Call) -> Value:
        self.set("shouldRelease", bool(call.all_arguments()) and truth(call.first_argument()) is False)
        return self

    def php_handle(self, call: Call) -> Value:
        return self.vm.send(self, "handleJob", call.at, *call.args, call.unknown())

    def php_handle_job(self, call: Call) -> Value:
        if truth(self.get("shouldRelease")):
            self.vm.send(call.arg(0, "job"), "release", call.at)
        return None

    def missing_method(self, call: Call) -> Value:
        return self


class RateLimited(Releasing):
    def php_construct(self, call: Call) -> Value:
        self.set("limiterName", enum_value(call.arg(0, "limiterName")))
        return None


class ThrottlesExceptions(Releasing):
    GUARDS = Guards.EXCEPTIONS


class WithoutOverlapping(Releasing):
    GUARDS = Guards.OVERLAP
    DEFAULTS = {"releaseAfter": 0, "expiresAfter": 0}  # noqa: RUF012

    def php_construct(self, call: Call) -> Value:
        self.set("releaseAfter", call.arg(1, "releaseAfter", 0))
        self.set("expiresAfter", call.arg(2, "expiresAfter", 0))
        return None

    def php_expire_after(self, call: Call) -> Value:
        self.set("expiresAfter", call.first_argument())
        return self

    def php_release_after(self, call: Call) -> Value:
        self.set("releaseAfter", call.first_argument())
        return self

    def php_dont_release(self, call: Call) -> Value:
        return self.php_release_after(call.with_arguments(None))

    def php_handle(self, call: Call) -> Value:
        """A delay that is worked out at run time is taken to be one."""
        if is_null(self.get("releaseAfter")) is False or type(self.get("releaseAfter")) is Unknown:
            self.vm.send(call.arg(0, "job"), "release", call.at)
        return None


_MODELS: dict[str, type[Object]] = {
    _NAMESPACE + "ratelimited": RateLimited,
    _NAMESPACE + "ratelimitedwithredis": RateLimited,
    _NAMESPACE + "throttlesexceptions": ThrottlesExceptions,
    _NAMESPACE + "throttlesexceptionswithredis": ThrottlesExceptions,
    _NAMESPACE + "withoutoverlapping": WithoutOverlapping,
    **{name.lower(): Releasing for name in RATE_LIMITING},
}


class JobHost(Host):
    """There is no config, so that one reading serves every environment."""

    job: PhpClass | None = None  # the class being read
    trying_middleware = False

    @property
    def starting_up(self) -> bool:
        return False

    def model(self, name: str) -> type[Object] | None:
        return _MODELS.get(name.lower())

    def instance(self, cls: PhpClass) -> Object:
        return Made(cls.vm, cls) if cls.instance_type is Object else super().instance(cls)

    def skips(self, cls: PhpClass, method: str) -> bool:
        if cls.file is None or cls.instance_type is not Object or (self.job is not None and cls in self.job.lineage):
            return False
        return not any(word in part.file.lowered for part in cls.lineage if part.file for word in _WORTH_RUNNING)

    def unfollowed(self, call: Call, result: Unknown) -> Value:
        """A limiter such as `Redis::throttle()` is given the callback that releases the job."""
        for argument in call.all_arguments() if self.trying_middleware else ():
            if isinstance(argument, Closure):
                call.vm.paths.maybe(result, partial(call.vm.call, argument, call.at, result))
        return result
