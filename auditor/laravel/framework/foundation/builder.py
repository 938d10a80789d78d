"""Application::configure(), the start of the layout of Laravel 11 and later."""

from __future__ import annotations

from auditor.laravel.framework.foundation.kernel import Kernel
from auditor.laravel.framework.foundation.middleware_settings import MiddlewareSettings
from auditor.laravel.framework.foundation.provider_classes import RouteServiceProvider
from auditor.laravel.runtime.context import laravel_of
from auditor.laravel.runtime.entries import flatten
from auditor.laravel.runtime.illuminate import HTTP_KERNEL, csrf_middleware
from auditor.model.application import Layout
from auditor.php.evaluation.call import Call
from auditor.php.evaluation.functions import NativeClosure
from auditor.php.values import Array, Value
from auditor.php.values.objects import Object
from auditor.source.span import Span


class Builder(Object):
    NAME = "Illuminate\\Foundation\\Configuration\\ApplicationBuilder"

    def php_construct(self, call: Call) -> Value:
        laravel = laravel_of(self.vm)
        laravel.layout, laravel.reads_provider_file = Layout.BUILDER, True
        laravel.container.bind(HTTP_KERNEL, Kernel.NAME, shared=True)
        return None

    def php_with_providers(self, call: Call) -> Value:
        laravel = laravel_of(self.vm)
        laravel.extra_providers += flatten(call.arg(0, "providers"))
        laravel.reads_provider_file = call.arg(1, "withBootstrapProviders", default=True) is not False
        return self

    def php_with_routing(self, call: Call) -> Value:
        laravel = laravel_of(self.vm)
        using, then = call.arg(0, "using"), call.arg(8, "then")
        built = using is None or then is not None
        laravel.routing_callback = NativeClosure(self.vm, lambda _: self._load_routes(call)) if built else using
        register = NativeClosure(
            self.vm, lambda _: laravel.providers.register(RouteServiceProvider.NAME, call.at, force=True)
        )
        laravel.providers.when("booting", register, call.at)
        if call.arg(4, "channels") is not None:
            self.php_with_broadcasting(call.with_arguments(None))
        return self

    def _load_routes(self, call: Call) -> Value:
        laravel, at = laravel_of(self.vm), call.at
        router = laravel.router

        def load(files: Value, attributes: dict[int | str, Value]) -> None:
            for file in flatten(files):
                inside = self.vm.files.tree_path(file) if isinstance(file, str) else None
                if not isinstance(files, Array) or inside is None or self.vm.files.tree.is_file(inside):
                    self.vm.send(router, "group", at, Array(attributes), file)

        load(call.arg(2, "api"), {"middleware": "api", "prefix": call.arg(7, "apiPrefix", "api")})
        if (health := call.arg(6, "health")) is not None:
            with router.declaring_for("framework"):
                self.vm.send(router, "get", at, health)
        load(call.arg(1, "web"), {"middleware": "web"})
        if call.arg(5, "pages") is not None:
            laravel.blind(at, "Folio makes routes from page templates, which we do not read.")
        then = call.arg(8, "then")
        return None if then is None else self.vm.call(then, at, laravel.app)

    def php_with_broadcasting(self, call: Call) -> Value:
        laravel, attributes = laravel_of(self.vm), call.arg(1, "attributes")
        broadcaster = laravel.container.make(Broadcaster.NAME, call.at)
        declare = NativeClosure(self.vm, lambda _: self.vm.send(broadcaster, "routes", call.at, attributes))
        laravel.providers.when("booted", declare, call.at)
        return self

    def php_with_middleware(self, call: Call) -> Value:
        laravel, callback = laravel_of(self.vm), call.arg(0, "callback")
        laravel.proxy_log.home = Span(call.at.file, call.at.start, call.at.start + len(call.name))

        def configure(kernel: Value) -> None:
            settings = MiddlewareSettings(self.vm)
            if callback is not None:
                laravel.run(lambda: self.vm.call(callback, call.at, settings), call.at)
            settings.apply_to(kernel, call.at)

        laravel.container.after_kernel.append(configure)
        return self

    def php_with_exceptions(self, call: Call) -> Value:
        laravel_of(self.vm).exception_setups += call.all_arguments()
        return self

    def php_with_bindings(self, call: Call) -> Value:
        laravel_of(self.vm).bind_all(call.arg(0, "bindings"), call.at, shared=call.name.lower() != "withbindings")
        return self

    php_with_singletons = php_with_scoped_singletons = php_with_bindings

    def php_booting(self, call: Call) -> Value:
        self.vm.method(laravel_of(self.vm).app, call)
        return self

    php_booted = php_registered = php_booting

    def php_create(self, call: Call) -> Value:
        return laravel_of(self.vm).app

    def missing_method(self, call: Call) -> Value:
        return self


class Broadcaster(Object):
    NAME = "Illuminate\\Broadcasting\\BroadcastManager"

    def php_routes(self, call: Call) -> Value:
        laravel, given = laravel_of(self.vm), call.arg(0, "attributes")
        attributes = given if isinstance(given, Array) and given.entries else Array({"middleware": "web"})
        uri = "broadcasting/user-auth" if call.name.lower() == "userroutes" else "broadcasting/auth"

        def declare(_: Call) -> Value:
            route = self.vm.send(laravel.router, "match", call.at, Array.of(("get", "post")), uri)
            return self.vm.send(route, "withoutMiddleware", call.at, csrf_middleware(laravel.release))

        with laravel.router.declaring_for("framework"):
            return self.vm.send(laravel.router, "group", call.at, attributes, NativeClosure(self.vm, declare))

    php_channel_routes = php_user_routes = php_routes
