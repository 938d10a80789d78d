"""The service container."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from auditor.laravel.runtime.illuminate import HTTP_KERNEL, RATE_LIMITER
from auditor.php.evaluation.call import Call
from auditor.php.evaluation.classes import PhpClass
from auditor.php.evaluation.functions import Closure, Function, Invokable, Method
from auditor.php.values import Array, Missing, OneOf, Unknown, Value, options
from auditor.php.values.objects import Cells, Object
from auditor.source.span import Span

if TYPE_CHECKING:
    from auditor.php.evaluation.machine import Machine

_CONTRACTS = "Illuminate\\Contracts\\"
_IDS = {
    "Illuminate\\Foundation\\Application": "app",
    "Illuminate\\Container\\Container": "app",
    _CONTRACTS + "Foundation\\Application": "app",
    _CONTRACTS + "Container\\Container": "app",
    "Illuminate\\Config\\Repository": "config",
    _CONTRACTS + "Config\\Repository": "config",
    "Illuminate\\Routing\\Router": "router",
    _CONTRACTS + "Routing\\Registrar": "router",
    _CONTRACTS + "Routing\\BindingRegistrar": "router",
    "Illuminate\\Filesystem\\Filesystem": "files",
    "Illuminate\\Http\\Request": "request",
    "Illuminate\\Auth\\AuthManager": "auth",
    _CONTRACTS + "Auth\\Factory": "auth",
    _CONTRACTS + "Auth\\Guard": "auth",
    _CONTRACTS + "Auth\\StatefulGuard": "auth",
    "Illuminate\\Cache\\CacheManager": "cache",
    "Illuminate\\Cache\\Repository": "cache",
    _CONTRACTS + "Cache\\Factory": "cache",
    _CONTRACTS + "Cache\\Repository": "cache",
    "Illuminate\\Redis\\RedisManager": "redis",
    _CONTRACTS + "Redis\\Factory": "redis",
    _CONTRACTS + "Hashing\\Hasher": "hash",
    _CONTRACTS + "Broadcasting\\Factory": "Illuminate\\Broadcasting\\BroadcastManager",
}
# The class of each service that we model.
_SERVICES = {
    "request": "Illuminate\\Http\\Request",
    "auth": "Illuminate\\Auth\\AuthManager",
    "auth.driver": "Illuminate\\Auth\\AuthManager",
    "hash": "Illuminate\\Hashing\\HashManager",
    "session": "Illuminate\\Session\\Store",
    "session.store": "Illuminate\\Session\\Store",
    "cache": "Illuminate\\Cache\\Repository",
    "cache.store": "Illuminate\\Cache\\Repository",
    "redis": "Illuminate\\Redis\\RedisManager",
    "redis.connection": "Illuminate\\Redis\\RedisManager",
    "Illuminate\\Contracts\\Routing\\ResponseFactory": "Illuminate\\Routing\\ResponseFactory",
    RATE_LIMITER: RATE_LIMITER,
}
_MODELLED = ("app", "config", "router", RATE_LIMITER)  # an app's own binding for these is not followed
_ROUTING_SERVICES = ("router", "Illuminate\\Routing\\ResourceRegistrar", RATE_LIMITER)


class _Bindings(Cells):
    """A name that is not bound stands for itself."""

    def initial(self, name: str) -> Value | Missing:
        return name


class Injected(Object):
    """A dependency that is built when something first uses it. Most never are."""

    NAME = "an injected service"

    def __init__(self, vm: Machine, build: Callable[[], Value]) -> None:
        super().__init__(vm)
        self._build: Callable[[], Value] | None = build
        self._built: Value = Unknown("is a service that needs itself", vm.at)

    def real(self) -> Value:
        if (build := self._build) is not None:
            self._build = None
            self._built = build()
        return self._built

    def missing_method(self, call: Call) -> Value:
        return self.vm.method(self.real(), call)

    def missing_property(self, name: str, at: Span) -> Value:
        return self.vm.property(self.real(), name, at)

    def element(self, key: Value, at: Span) -> Value:
        return self.vm.element(self.real(), key, at)

    def elements(self, at: Span) -> Value:
        return self.vm.iterable(self.real(), at)


class Container:
    def __init__(self, vm: Machine) -> None:
        self._vm = vm
        self._bindings = _Bindings()
        self._shared: dict[str, bool] = dict.fromkeys(_SERVICES, True)
        self._aliases = _IDS.copy()
        self._building: set[str] = set()
        self.instances: dict[str, Value] = {}
        self.after_kernel: list[Callable[[Value], object]] = []

    def id_of(self, name: str) -> str:
        name = name.lstrip("\\")
        return self._aliases.get(name, name)

    def bind(self, name: str, concrete: Value, *, shared: bool) -> None:
        if (name := self.id_of(name)) not in _MODELLED:
            self._vm.paths.store(self._bindings, name, name if concrete is None else concrete)
            self._shared[name] = shared
            self.instances.pop(name, None)

    def bind_all(self, bindings: Value, at: Span, *, shared: bool) -> None:
        for name, concrete in bindings.entries.items() if isinstance(bindings, Array) else ():
            abstract = name if isinstance(name, str) else concrete
            self._vm.send(self.instances.get("app"), "singleton" if shared else "bind", at, abstract, concrete)

    def notice_rebinding(self, service: str, at: Span) -> None:
        if self.id_of(service) in _ROUTING_SERVICES:
            self._vm.report(at, f"The app replaces the service {service}; we assume that it works like Laravel's own.")

    def alias(self, name: str, alias: str) -> None:
        self._aliases.setdefault(alias, self.id_of(name))

    def bound(self, name: str) -> bool:
        name = self.id_of(name)
        return name in self._shared or name in self.instances

    def concrete(self, name: str) -> Value:
        """What a name is bound to: a class's name or a closure."""
        return self._bindings.properties.get(self.id_of(name), name)

    def classes_of(self, name: str) -> list[str]:
        """The classes that a name may give. One that we cannot tell is taken for the name itself."""
        vm, classes = self._vm, []
        for option in options(self.concrete(name)):
            build = partial(self._produce, name, option, vm.at)
            made = vm.attempt(build, vm.at) if isinstance(option, Invokable) else option
            classes.append(made.cls.name if isinstance(made, Object) else made if isinstance(made, str) else name)
        return list(dict.fromkeys(classes))

    def make(self, name: Value, at: Span, given: Value = None) -> Value:
        if isinstance(name, OneOf):
            return self._vm.paths.among(name, name.inputs, lambda option: self.make(option, at, given))
        if not isinstance(name, str):
            return name if isinstance(name, Unknown | Object) else Unknown("is not a service", at)
        name = self.id_of(name)
        if name in self.instances:
            return self.instances[name]
        if name in self._building:
            return Unknown("is a service that needs itself", at)
        self._building.add(name)
        try:
            made = self._resolve(name, at, given)
        finally:
            self._building.discard(name)
        if self._shared.get(name):
            self.instances[name] = made
        if HTTP_KERNEL not in self._building and isinstance(made, Object) and self._is_kernel(name, made):
            for callback in self.after_kernel:
                callback(made)
        return made

    def _is_kernel(self, name: str, made: Object) -> bool:
        return name == HTTP_KERNEL or (name.endswith("Kernel") and made.cls.is_a(HTTP_KERNEL))

    def _resolve(self, name: str, at: Span, given: Value) -> Value:
        if name in _SERVICES:
            return self.build(self._vm.classes.get(_SERVICES[name]), at)
        if name == "Illuminate\\Routing\\Route":
            return self._vm.send(self.instances["router"], "current", at)
        concrete = self.concrete("Illuminate\\Filesystem\\Filesystem" if name == "files" else name)
        if isinstance(concrete, OneOf):
            return self._vm.paths.among(concrete, concrete.inputs, lambda one: self._produce(name, one, at, given))
        return self._produce(name, concrete, at, given)

    def _produce(self, name: str, concrete: Value, at: Span, given: Value = None) -> Value:
        if isinstance(concrete, Invokable):
            return self._vm.call(concrete, at, self.instances.get("app"), Array({}) if given is None else given)
        if not isinstance(concrete, str) or self.id_of(concrete) != name:
            return self.make(concrete, at, given)
        cls = self._vm.classes.get(concrete)
        if cls.in_app or cls.model:
            return self.build(cls, at, given)
        return Object(self._vm, cls) if "\\" in name else Unknown(f"comes from the service {name}", at)

    def build(self, cls: PhpClass, at: Span, given: Value = None, instance: Object | None = None) -> Object:
        """Construct an object, or finish `instance`, with its dependencies injected."""
        instance = instance or self._vm.host.instance(cls)
        if (constructor := cls.method("__construct")) is not None:
            arguments = self.arguments(constructor.function, at, given) if isinstance(constructor, Method) else []
            constructor.invoke(Call(self._vm, "__construct", at, arguments), instance, cls)
        return instance

    def call(self, callee: Value, at: Span, given: Value = None) -> Value:
        """Call a closure, an [object, method] pair or "Class@method", with its dependencies injected."""
        if isinstance(callee, str) and "@" in callee:
            name, _, action = callee.partition("@")
            callee = Array.of((self.make(name, at), action))
        function = callee.function if isinstance(callee, Closure) else None
        if isinstance(callee, Array) and isinstance(wanted := callee.get(1), str):
            cls = self._vm.class_of(callee.get(0), at)
            method = None if isinstance(cls, Unknown) else cls.method(wanted.lower())
            function = method.function if isinstance(method, Method) else None
        return self._vm.call(callee, at, *(self.arguments(function, at, given) if function else ()))

    def arguments(self, function: Function, at: Span, given: Value = None) -> list[Value]:
        named = given.entries if isinstance(given, Array) else {}
        arguments: list[Value] = []
        for parameter in function.parameters:
            if parameter.name in named:
                arguments.append(named[parameter.name])
            elif parameter.class_name is not None and not parameter.variadic:
                arguments.append(self._inject(parameter.class_name, at))
            elif parameter.default is not None or parameter.variadic:
                break
            else:
                arguments.append(Unknown(f"is the argument ${parameter.name}, which the container gives", at))
        return arguments

    def _inject(self, name: str, at: Span) -> Value:
        if self.id_of(name) in self.instances or name.startswith("Illuminate\\"):
            return self.make(name, at)
        return Injected(self._vm, lambda: self.make(name, at))
