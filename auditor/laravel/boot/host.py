"""Laravel's answers to the evaluator: which classes and functions it has, and which unread code matters."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property

from auditor.laravel.boot import unread
from auditor.laravel.framework import catalogue as requests
from auditor.laravel.framework import support
from auditor.laravel.framework.foundation import facades, helpers
from auditor.laravel.framework.foundation.application import Application
from auditor.laravel.framework.foundation.builder import Broadcaster, Builder
from auditor.laravel.framework.foundation.kernel import Kernel
from auditor.laravel.framework.foundation.provider_classes import (
    AggregateServiceProvider,
    RouteServiceProvider,
    ServiceProvider,
)
from auditor.laravel.framework.http.trust_proxies import FideloperTrustProxies, TrustProxies
from auditor.laravel.framework.routing import controllers
from auditor.laravel.framework.routing.limiters import ThrottleRequests, ThrottleRequestsWithRedis, with_parameters
from auditor.laravel.framework.routing.router import RoutingClass
from auditor.laravel.runtime import illuminate
from auditor.laravel.runtime.context import Laravel
from auditor.laravel.runtime.env import EnvArray
from auditor.model.release import Feature
from auditor.php.evaluation.call import Call
from auditor.php.values import Unknown, Value
from auditor.php.values.objects import Object
from auditor.source.span import Span

_MODELS: dict[str, type[Object]] = {
    model.NAME.lower(): model
    for model in (
        AggregateServiceProvider,
        Application,
        Broadcaster,
        Builder,
        *controllers.MODELS,
        FideloperTrustProxies,
        Kernel,
        RouteServiceProvider,
        ServiceProvider,
        ThrottleRequests,
        ThrottleRequestsWithRedis,
        TrustProxies,
        facades.AliasLoader,
        helpers.Env,
    )
}
_MODELS["illuminate\\container\\container"] = Application
_MODELS.update((name.lower(), RoutingClass) for name in RoutingClass.NAMES)


class LaravelHost(Laravel):
    def function(self, name: str) -> Callable[[Call], Value] | None:
        if name in helpers.ROUTE_FUNCTIONS and self.release.newest_has(Feature.ROUTE_FUNCTIONS):
            return helpers.declare_route
        return (
            helpers.FUNCTIONS.get(name)
            or requests.function(name)
            or support.function(name)
            or self.packages.function(name)
        )

    def model(self, name: str) -> type[Object] | None:
        lowered = name.lower()
        if name.startswith((facades.NAMESPACE, facades.REAL_TIME)):
            return facades.Facade
        return _MODELS.get(lowered) or requests.model(lowered) or support.model(lowered) or self.packages.model(name)

    def class_alias(self, name: str) -> str | None:
        if "\\" in name:
            return None
        configured = self.config.get(f"app.aliases.{name}") if self.env.loaded else None
        found = self.class_aliases.get(name) or (configured if isinstance(configured, str) else None)
        return found or facades.DEFAULT_ALIASES.get(name) or self.composer.facade_alias(name)

    @cached_property
    def _relatives(self) -> dict[str, tuple[str | None, tuple[str, ...]]]:
        return illuminate.relatives(self.release)

    def foreign_relatives(self, name: str) -> tuple[str | None, tuple[str, ...]]:
        return self._relatives.get(name, (None, ()))

    def foreign_class_exists(self, name: str, at: Span) -> Value:
        exists = self.composer.provides_class(name)
        return Unknown(f"depends on whether the package of {name} is installed", at) if exists is None else exists

    def superglobal(self, name: str, at: Span) -> Value:
        if name != "_ENV":
            return requests.superglobal(self.vm, name, at)
        variables = EnvArray(self.vm)
        variables.env = self.env
        return variables

    def null_used(self, at: Span) -> None:
        if self.on_null is not None:
            self.on_null(at)

    def missing_include(self, path: Unknown, at: Span) -> Value:
        """A file that is included for its value leaves an unknown value, which is reported if it comes to matter."""
        for_effect = self.router.loading or self.vm.at.start == at.start
        if for_effect and not self.providers.finished and not self.config.evaluating:
            self.blind(at, f"We cannot read the file to load here: its path {path.reason}.")
        return path

    def unfollowed(self, call: Call, result: Unknown) -> Value:
        if call.name.lower() == "using" and call.cls is not None and "Middleware" in call.cls.name:
            return with_parameters(call.cls.name, call.all_arguments(), call.at)
        if not self.providers.finished:
            unread.report_call(self, call, result)
        return result
