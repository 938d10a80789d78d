"""One boot of an app in one environment, in the order of a web request."""

from __future__ import annotations

from msgspec.structs import replace

from auditor.laravel.boot import unread
from auditor.laravel.boot.host import LaravelHost
from auditor.laravel.extract.proxies.trust import proxies_in_force
from auditor.laravel.extract.requests import study
from auditor.laravel.extract.routes.table import Table
from auditor.laravel.extract.settings.store import limiter_store
from auditor.laravel.framework.foundation.application import Application as App
from auditor.laravel.framework.foundation.kernel import Kernel
from auditor.laravel.framework.foundation.providers import Providers
from auditor.laravel.framework.http.proxy_log import ProxyLog
from auditor.laravel.framework.routing.limiters import RateLimiter
from auditor.laravel.framework.routing.router import Router
from auditor.laravel.packages.catalogue import Packages
from auditor.laravel.project.composer import LUMEN, Composer
from auditor.laravel.runtime import illuminate
from auditor.laravel.runtime.config import Config
from auditor.laravel.runtime.container import Container
from auditor.laravel.runtime.entries import entries_of, flatten
from auditor.laravel.runtime.env import Env
from auditor.model.application import Application, BlindSpot, Layout, Store
from auditor.model.environment import Environment
from auditor.model.release import Feature, Release
from auditor.model.settings import Setting
from auditor.php.evaluation.files import Codebase
from auditor.php.evaluation.functions import Method
from auditor.php.evaluation.machine import Machine
from auditor.php.evaluation.paths import Frame
from auditor.php.values import MISSING, Missing, Value
from auditor.php.values.objects import Object
from auditor.source.span import Span
from auditor.source.tree import join


class Boot(LaravelHost):
    def __init__(
        self, codebase: Codebase, folder: str, composer: Composer, release: Release, environment: Environment
    ) -> None:
        super().__init__()
        self.folder, self.composer, self.release = folder, composer, release
        self._start = Span(join(folder, "bootstrap/app.php"), 0, 5)
        self.vm = Machine(codebase, self, self._start)
        self.env = Env(environment)
        self.packages = Packages(self)
        self.container = Container(self.vm)
        self.config = Config(self)
        self.providers = Providers(self)
        self.router = Router(self)
        self.proxy_log = ProxyLog(self.vm, self._start)
        self._bootstrapped = False
        self.container.instances.update(config=self.config, router=self.router)
        self.container.instances[illuminate.RATE_LIMITER] = RateLimiter(self.vm)
        self.config.fallbacks.append(self._framework_setting)

    def application(self) -> Application:
        """Afterwards, `self.reads` has the variables that all of it but the stage and the store depends on."""
        self._start_up()
        vm, table = self.vm, Table(self)
        app = Application(
            self.folder,
            self.release,
            self.layout,
            settings={},
            routes=table.routes,
            limiters={},
            proxies=proxies_in_force(self, table.stacks),
            store=Store(None, self._start),
            global_throttles=table.global_throttles,
            all_limiters_known=not vm.problems,
            dropped=table.dropped,
            idle_removals=table.idle_removals,
        )
        self.serving = True
        app = study(self, app, table.served)
        self.serving = False
        app = self._with_settings(app)
        spots = (BlindSpot(at, problem.reason, problem.fatal) for at, problem in sorted(vm.problems.items()))
        return replace(app, blind_spots=tuple(spots))

    def _with_settings(self, app: Application) -> Application:
        name = self.run(lambda: self.config.get("app.env", self._start, "production"), self._start)
        return replace(
            app,
            settings={"app.env": Setting("app.env", name if isinstance(name, str) else None)},
            store=limiter_store(self, self._start),
        )

    def _create_application(self) -> None:
        vm, at = self.vm, self._start
        for path in self.composer.autoload.files:
            if vm.files.tree.is_file(path) and (file := vm.files.open(path, at)) is not None:
                vm.symbols.helper_files.append(file)
        if self.composer.has(LUMEN):
            self.layout, self.env.loaded = Layout.LUMEN, True
        self.run(lambda: vm.files.include(vm.files.absolute(at.file), at, vm.globals), at)

    def _load_config(self) -> None:
        at, self.env.loaded = self._start, True
        if isinstance(folder := self.run(lambda: self.vm.send(self.app, "configPath", at), at), str):
            self.config.folder = self.vm.files.tree_path(folder) or self.config.folder

    def _start_up(self) -> None:
        self._create_application()
        if not isinstance(self.app, App):
            self.vm.report(self._start, "This file creates no application that we can follow.", fatal=True)
            return
        kernel = self.app if self.layout is Layout.LUMEN else self._kernel()
        self.bootstrap()
        self.router.finish()
        if isinstance(kernel, Object):
            self.global_middleware = entries_of(kernel.get("middleware"), self._start)

    def _kernel(self) -> Value:
        at = self._start
        kernel = self.run(lambda: self.container.make(illuminate.HTTP_KERNEL, at), at)
        if not isinstance(kernel, Kernel):
            self.vm.report(at, "The HTTP kernel that this file names cannot be read.", fatal=True)
            return None
        if kernel.cls.heading is not None and self.layout is Layout.KERNEL:
            self.proxy_log.home = kernel.cls.heading.at
        if isinstance(handle := kernel.cls.method("handle"), Method) and b"middleware" in handle.function.code:
            self.run(lambda: self.vm.send(kernel, "handle", at, self.container.make("request", at)), at)
        if isinstance(kernel.cls.method("bootstrap"), Method):
            self.run(lambda: self.vm.send(kernel, "bootstrap", at), at)
        return kernel

    def bootstrap(self) -> None:
        if self._bootstrapped:
            return
        self._bootstrapped, at = True, self._start
        self._load_config()
        self.providers.reach("configured")
        if self.layout is not Layout.LUMEN:
            listed = self._listed_providers()
            if self.release.newest_has(Feature.PACKAGE_DISCOVERY):
                self.packages.discover()
            for provider in listed:
                self.providers.register(provider, at)
        self.providers.boot()
        unread.report_route_files(self)

    def _listed_providers(self) -> list[Value]:
        vm, at = self.vm, self._start
        listed = flatten(self.run(lambda: self.config.get("app.providers", at), at))
        if not listed and self.layout is Layout.KERNEL:
            vm.report(at, "config/app.php lists no service providers, so no routes are loaded.", fatal=True)
        listed += self.extra_providers
        path = join(self.folder, "bootstrap/providers.php")
        if self.reads_provider_file and vm.files.tree.is_file(path):
            listed += flatten(self.run(lambda: vm.files.include(vm.files.absolute(path), at, Frame(vm, {})), at))
        return listed

    def _framework_setting(self, key: str, at: Span) -> Value | Missing:
        built_in = self.layout is Layout.LUMEN or self.release.newest_has(Feature.SLIM_SKELETON)
        if key not in illuminate.CONFIG or not built_in:
            return MISSING
        variable, default = illuminate.CONFIG[key]
        if self.layout is Layout.LUMEN and key == "cache.default":
            variable, default = "CACHE_DRIVER", "file"
        value = self.env.get(variable, None, at) if variable else MISSING
        return default if value is MISSING else value
