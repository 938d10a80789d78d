"""The state of one boot, which every modelled class can reach from its evaluator."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, cast

from auditor.laravel.runtime.visit import Visit
from auditor.model.application import Layout
from auditor.php.evaluation.classes import PhpClass
from auditor.php.evaluation.host import Host
from auditor.php.values import Array, Unknown, Value
from auditor.php.values.objects import Thrown
from auditor.source.span import Span

if TYPE_CHECKING:
    from auditor.laravel.framework.foundation.providers import Providers
    from auditor.laravel.framework.http.proxy_log import ProxyLog
    from auditor.laravel.framework.routing.limiters import Definition
    from auditor.laravel.framework.routing.router import Router
    from auditor.laravel.packages.catalogue import Packages
    from auditor.laravel.project.composer import Composer
    from auditor.laravel.runtime.config import Config
    from auditor.laravel.runtime.container import Container
    from auditor.laravel.runtime.entries import Entry
    from auditor.laravel.runtime.env import Env
    from auditor.model.release import Release
    from auditor.php.evaluation.call import Call
    from auditor.php.evaluation.machine import Machine

_ROUTING_SERVICES = ("router", "Illuminate\\Routing\\ResourceRegistrar", "Illuminate\\Cache\\RateLimiter")


class Laravel(Host):
    """`boot.Boot` fills this in and answers the evaluator's questions."""

    vm: Machine
    folder: str
    release: Release
    composer: Composer
    env: Env
    config: Config
    container: Container
    providers: Providers
    packages: Packages
    router: Router
    proxy_log: ProxyLog

    def __init__(self) -> None:
        self.layout = Layout.KERNEL
        self.limiters: dict[str, Definition] = {}
        self.global_middleware: tuple[Entry, ...] = ()
        self.class_aliases: dict[str, str] = {}
        self.extra_providers: list[Value] = []
        self.reads_provider_file = False
        self.routing_callback: Value = None
        self.exception_setups: list[Value] = []  # the callbacks of withExceptions, which the boot does not run
        self.visit = Visit()
        self.serving = False
        self.skipping: Callable[[PhpClass, str], bool] | None = None
        self.on_null: Callable[[Span], None] | None = None

    @property
    def starting_up(self) -> bool:
        return not self.serving

    def skips(self, cls: PhpClass, method: str) -> bool:
        return self.skipping is not None and self.skipping(cls, method)

    @property
    def app(self) -> Value:
        return self.container.instances.get("app")

    def bootstrap(self) -> None:
        """Load the environment and the config, then register and boot the providers."""
        raise NotImplementedError

    def blind(self, at: Span, reason: str) -> None:
        self.vm.report(at, reason)

    def run(self, action: Callable[[], Value], at: Span) -> Value:
        """Run one unit of start-up code. If it throws, what it had left to do is a blind spot."""
        result = self.vm.attempt(action, at)
        if not isinstance(result, Thrown):
            return result
        if self.vm.paths.guards:
            return Unknown("comes from code that throws", result.at)
        self.blind(result.at, "Start-up code throws or exits here, so what follows it was not read.")
        return Unknown("comes from code that throws", result.at)

    def trust_proxies(self, call: Call) -> Value:
        """Request::setTrustedProxies()"""
        self.proxy_log.set_directly(call)
        return None

    def bind_all(self, bindings: Value, at: Span, *, shared: bool) -> None:
        for name, concrete in bindings.entries.items() if isinstance(bindings, Array) else ():
            abstract = name if isinstance(name, str) else concrete
            self.vm.send(self.app, "singleton" if shared else "bind", at, abstract, concrete)

    def notice_rebinding(self, service: str, at: Span) -> None:
        if self.container.id_of(service) in _ROUTING_SERVICES:
            self.blind(at, f"The app replaces the service {service}; we assume that it works like Laravel's own.")


def laravel_of(vm: Machine) -> Laravel:
    return cast("Laravel", vm.host)
