"""The options of one queued class, as Laravel reads them when it queues an instance."""

from __future__ import annotations

from collections.abc import Iterator

from auditor.laravel.extract.queues.host import JobHost, Made, Queued, Releasing
from auditor.laravel.extract.usage import own_code
from auditor.laravel.runtime.entries import enum_value, flatten
from auditor.laravel.runtime.vocabulary import Vocabulary
from auditor.model.jobs import Choice, Guards, Job, JobMiddleware, Kind
from auditor.model.release import Feature, Release
from auditor.php.evaluation.attributes import attributes_of
from auditor.php.evaluation.classes import PhpClass
from auditor.php.evaluation.functions import Invokable, Method, NativeClosure
from auditor.php.values import Unknown, Value, options
from auditor.php.values.convert import truth
from auditor.php.values.objects import Thrown
from auditor.source.span import Span

_QUEUED = tuple(f"Illuminate\\Contracts\\Queue\\{name}" for name in ("ShouldQueue", "ShouldQueueAfterCommit"))
_UNIQUE = "Illuminate\\Contracts\\Queue\\ShouldBeUnique"
_PARENTS = {"Illuminate\\Mail\\Mailable": Kind.MAILABLE, "Illuminate\\Notifications\\Notification": Kind.NOTIFICATION}
_MIDDLEWARE_FROM = {Kind.LISTENER: Feature.LISTENER_MIDDLEWARE, Kind.MAILABLE: Feature.MAILABLE_MIDDLEWARE}
_TRIES_METHOD_FROM = {Kind.JOB: Feature.JOB_TRIES_METHOD, Kind.LISTENER: Feature.LISTENER_TRIES_METHOD}
_LIMITING = Vocabulary("throttle funnel toomanyattempts")


def is_queued(cls: PhpClass) -> bool:
    body = cls.body
    if (
        body is None
        or body.heading.kind != "class"
        or any(part.type == "abstract_modifier" for part in body.node.children)
    ):
        return False
    return any(map(cls.is_a, _QUEUED))


class JobReader:
    def __init__(self, host: JobHost, release: Release, cls: PhpClass, at: Span) -> None:
        self._host, self._has, self._cls, self._vm, self._at = host, release.newest_has, cls, cls.vm, at
        self._kind = _kind(cls)
        self._job = Queued(cls.vm, cls)

    def read(self) -> Job:
        self._host.job = self._cls
        if self._kind is not Kind.LISTENER:  # Laravel reads a listener without running its constructor
            self._call("__construct")
        return Job(
            self._cls.name,
            self._at,
            self._kind,
            connection=self._destination("connection"),
            queue=self._destination("queue"),
            timeout=self._option("timeout"),
            tries=self._tries(),
            deadline=self._has_deadline(),
            unique=self._cls.is_a(_UNIQUE),
            middleware=(*self._middleware(), *self._own_limiter()),
        )

    def _call(self, name: str) -> tuple[Value, Span] | None:
        """What one of the class's own methods gives for any arguments, and where it is."""
        if not isinstance(method := self._cls.method(name.lower()), Method):
            return None
        at = method.function.at
        anything = Unknown("is given when the job is queued", at)
        arguments = [anything] * len(method.function.parameters)
        result = self._vm.attempt(lambda: self._vm.send(self._job, name, at, *arguments), at)
        return anything if isinstance(result, Thrown) else result, at

    def _returned(self, name: str) -> Choice | None:
        called = self._call(name)
        return _choice(*called) if called else None

    def _property(self, name: str) -> Choice | None:
        """Laravel reads it from outside, so only a public one counts."""
        declared = self._cls.declared_property(name)
        if declared is not None and not declared[1].public:
            return None
        at = self._job.set_at.get(name) or (declared[1].at if declared else self._at)
        return _choice(self._job.get(name), at)

    def _option(self, name: str) -> Choice | None:
        """From the property or the attribute of this name."""
        held = self._property(name)
        for owner in self._cls.ancestry if self._has(Feature.QUEUE_ATTRIBUTES) else ():
            if (attribute := self._attribute(owner, name)) is not None:
                if held is None:
                    return attribute
                if name in self._job.set_at:
                    return held if self._has(Feature.SET_PROPERTY_BEATS_ATTRIBUTE) else attribute
                return held if self._is_declared_below(owner, name) else attribute
        return held

    def _attribute(self, owner: PhpClass, name: str) -> Choice | None:
        traits = owner.heading.traits if owner.heading and self._has(Feature.QUEUE_ATTRIBUTES_ON_TRAITS) else ()
        for part in (owner, *map(self._vm.classes.get, traits)):
            for call in attributes_of(part):
                if call.name.lower() == f"illuminate\\queue\\attributes\\{name}":
                    return _choice(call.first_argument(), call.at)
        return None

    def _is_declared_below(self, owner: PhpClass, name: str) -> bool:
        declared = self._cls.declared_property(name)
        is_below = declared is not None and declared[0] not in owner.lineage
        return is_below and self._has(Feature.HEIRS_PROPERTY_BEATS_ATTRIBUTE)

    def _destination(self, name: str) -> Choice | None:
        """A method that chooses by channel, or that queues the job itself, leaves it unknown."""
        if self._kind is Kind.LISTENER and self._cls.method(f"via{name}"):
            return self._returned(f"via{name}")
        chooser = self._cls.method(f"via{name}s" if self._kind is Kind.NOTIFICATION else "queue")
        return Choice(None, chooser.function.at) if isinstance(chooser, Method) else self._option(name)

    def _tries(self) -> Choice | None:
        option, feature = self._option("tries"), _TRIES_METHOD_FROM.get(self._kind)
        if feature is None or not self._has(feature) or not self._cls.method("tries"):
            return option
        method_wins = self._kind is Kind.LISTENER or self._has(Feature.QUEUE_ATTRIBUTES)
        return self._returned("tries") if method_wins or option is None else option

    def _has_deadline(self) -> bool:
        if self._kind is Kind.MAILABLE and not self._has(Feature.MAILABLE_DEADLINE):
            return False
        names = ("retryUntil", "timeoutAt") if self._has(Feature.TIMEOUT_AT) else ("retryUntil",)
        has_property = self._kind is not Kind.LISTENER and any(map(self._property, names))
        return has_property or any(map(self._returned, names))

    def _middleware(self) -> Iterator[JobMiddleware]:
        if not self._has(_MIDDLEWARE_FROM.get(self._kind, Feature.JOB_MIDDLEWARE)):
            return
        returned, at = self._call("middleware") or (None, self._at)
        members = (each for listed in (returned, self._job.get("middleware")) for each in flatten(listed))
        for middleware in dict.fromkeys(option for member in members for option in options(member)):
            if isinstance(middleware, str):
                middleware = self._host.instance(self._vm.classes.get(middleware.partition(":")[0]))
            if isinstance(middleware, Releasing):
                yield self._known(middleware)
            elif isinstance(middleware, Made):
                yield JobMiddleware(middleware.cls.name, middleware.made_at, Guards.OTHER, self._releases(middleware))
            elif isinstance(middleware, Invokable):
                yield JobMiddleware("Closure", at, Guards.OTHER, self._releases(middleware))

    def _known(self, middleware: Releasing) -> JobMiddleware:
        limiter = middleware.get("limiterName")
        expires = middleware.get("expiresAfter") if middleware.GUARDS is Guards.OVERLAP else None
        return JobMiddleware(
            middleware.cls.name,
            middleware.made_at,
            middleware.GUARDS,
            self._releases(middleware),
            limiter=str(limiter) if isinstance(limiter, str) else None,
            delays=truth(middleware.get("releaseAfter")) is not False,
            expires=expires if isinstance(expires, int) else None,
        )

    def _releases(self, middleware: Made | Invokable) -> bool:
        vm, at, before = self._vm, self._at, self._job.releases
        arguments = (self._job, NativeClosure(vm, lambda call: call.unknown()))
        self._host.trying_middleware = True
        if isinstance(middleware, Made) and middleware.cls.method("handle"):
            vm.attempt(lambda: vm.send(middleware, "handle", at, *arguments), at)
        else:
            vm.attempt(lambda: vm.call(middleware, at, *arguments), at)
        self._host.trying_middleware = False
        return self._job.releases > before

    def _own_limiter(self) -> Iterator[JobMiddleware]:
        """handle() asks a limiter, and releases the job itself."""
        handle = self._cls.method("handle") if _LIMITING.may_be_in(self._cls) else None
        if isinstance(handle, Method):
            code = own_code(self._cls, "handle")
            releases = any(("$this", "release") in usage.own_calls for usage in code)
            if releases and any(usage.calls(_LIMITING) for usage in code):
                at = _LIMITING.place_in(handle.function) or handle.function.at
                yield JobMiddleware(self._cls.name, at, Guards.RATE, releases=True)


def _kind(cls: PhpClass) -> Kind:
    for parent, kind in _PARENTS.items():
        if cls.is_a(parent):
            return kind
    if any(part.short_name == "Dispatchable" for part in cls.lineage) or "\\Jobs\\" in cls.name:
        return Kind.JOB
    handle = cls.method("handle")
    first = handle.function.parameters[:1] if isinstance(handle, Method) else ()
    takes_event = any("Event" in (parameter.class_name or "") for parameter in first)
    return Kind.LISTENER if takes_event or "Listener" in cls.name else Kind.JOB


def _choice(value: Value, at: Span) -> Choice | None:
    value = enum_value(value)
    if value is None:
        return None
    if isinstance(value, str):
        return Choice(int(value) if value.isascii() and value.isdecimal() and len(value) < 10 else str(value), at)
    return Choice(value if type(value) is int else None, at)
