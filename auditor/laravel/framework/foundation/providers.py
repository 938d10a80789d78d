"""Registering and booting service providers, in Laravel's order."""

from __future__ import annotations

from collections.abc import Callable

from auditor.laravel.framework.foundation.service_provider import ServiceProvider
from auditor.laravel.runtime.context import Context
from auditor.laravel.runtime.texts import declares
from auditor.php.evaluation.call import Call
from auditor.php.evaluation.classes import PhpClass
from auditor.php.evaluation.paths import Guard
from auditor.php.values import OneOf, Unknown, Value, origin_of
from auditor.php.values.convert import truth
from auditor.php.values.objects import Object
from auditor.source.span import Span

Step = Callable[[], object]
_MOMENTS = ("configured", "registered", "booting", "boot", "booted")


class Providers:
    """Whatever is registered on a path that may not be taken later runs on such a path too."""

    def __init__(self, laravel: Context) -> None:
        self._laravel = laravel
        self._registered: dict[PhpClass, Value] = {}
        self._steps: dict[str, list[Step]] = {moment: [] for moment in _MOMENTS}
        self.on_discovery: list[Step] = []  # run where Laravel registers the providers of packages
        self.on_package_provider: list[Callable[[str], None]] = []  # told of each provider whose code we lack
        self.booted = False
        self.finished = False

    def register(self, provider: Value, at: Span, *, force: bool = False) -> Value:
        laravel, vm = self._laravel, self._laravel.vm
        if isinstance(provider, OneOf):
            return vm.paths.among(provider, provider.inputs, lambda option: self.register(option, at))
        cls = vm.class_of(provider, at)
        if isinstance(cls, Unknown):
            if isinstance(provider, Unknown):
                laravel.blind(provider.at, f"A service provider is not known: it {provider.reason}.")
            return cls
        if cls not in self._registered or force:
            self._registered[cls] = provider
            if cls.in_app or cls.model:
                laravel.run(lambda: self._register(cls, provider, at), at)
            elif laravel.composer.owns_class(cls.name):
                place = next(reversed(origin_of(provider)), at)
                laravel.blind(place, f"The service provider {cls.name} is not where Composer would look for it.")
            else:
                for listener in self.on_package_provider:
                    listener(cls.name)
        return self._registered[cls]

    def _register(self, cls: PhpClass, given: Value, at: Span) -> None:
        laravel, vm = self._laravel, self._laravel.vm
        if cls.in_app and cls.body is None:
            return
        at = cls.heading.at if cls.heading else at
        provider = given if isinstance(given, Object) else None
        if provider is None:
            model = cls.instance_type if issubclass(cls.instance_type, ServiceProvider) else ServiceProvider
            provider = model(laravel, cls)
            provider.set("app", laravel.app)
            if (constructor := cls.method("__construct")) is not None:
                constructor.invoke(Call(vm, "__construct", at, [laravel.app]), provider, cls)
        self._registered[cls] = provider
        _report_hooks(laravel, cls)
        laravel.run(lambda: vm.send(provider, "register", at), at)
        for kind in ("bindings", "singletons"):
            laravel.container.bind_all(provider.get(kind), at, shared=kind == "singletons")
        deferred = cls.is_a("Illuminate\\Contracts\\Support\\DeferrableProvider") or truth(provider.get("defer"))
        if isinstance(provider, ServiceProvider) and not (deferred and cls.method("provides")):
            self.at_boot(lambda: provider.boot(at), at)

    def at_boot(self, step: Step, at: Span) -> None:
        self._add("boot", step, at)

    def when(self, moment: str, callback: Value, at: Span) -> None:
        """Add one of the application's callbacks: configured, registered, booting or booted."""
        self._add(moment, lambda: self._laravel.vm.call(callback, at, self._laravel.app), at)

    def _add(self, moment: str, step: Step, at: Span) -> None:
        laravel = self._laravel
        guards: tuple[Guard, ...] = laravel.vm.paths.guards

        def run() -> Value:
            step()
            return None

        def guarded() -> Value:
            return laravel.run(lambda: laravel.vm.paths.maybe(guards[-1].condition, run) if guards else run(), at)

        if self.booted and moment in ("boot", "booted"):
            laravel.run(run, at)
        else:
            self._steps[moment].append(guarded)

    def reach(self, moment: str) -> None:
        self.booted = moment == "booted"
        for step in self._steps[moment]:  # a step can add more
            step()

    def boot(self) -> None:
        for moment in _MOMENTS[1:]:
            self.reach(moment)
        self.finished = True


def _report_hooks(laravel: Context, provider: PhpClass) -> None:
    """A provider's parent from a package calls methods of the provider that we never get to."""
    parent = provider.ancestry[-1]
    if parent.in_app or parent.model or parent.name.startswith("Illuminate\\"):
        return
    own = [cls for cls in provider.lineage if cls.file]
    texts = [cls.file.lowered for cls in own if cls.file]
    for body in (cls.body for cls in own if cls.file and declares(cls.file.lowered)):
        for name, function in body.members.methods.items() if body else ():
            called = name in ("register", "boot") or any(f"$this->{name}(".encode() in text for text in texts)
            if not called and declares(function.code):
                reason = f"{function.name}() is run by {parent.short_name}, and we do not read packages."
                laravel.blind(_first_line(function.at, function.code), reason)


def _first_line(at: Span, code: bytes) -> Span:
    return Span(at.file, at.start, at.start + len(code.splitlines()[0]))
