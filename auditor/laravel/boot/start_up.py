"""Starting an app as public/index.php does."""

from __future__ import annotations

from auditor.laravel.framework.config.repository import Repository
from auditor.laravel.framework.foundation.application import Application
from auditor.laravel.framework.foundation.bootstrap import Bootstrap
from auditor.laravel.framework.foundation.kernel import Kernel
from auditor.laravel.framework.http.proxy_log import ProxyLog
from auditor.laravel.framework.routing.reader import Reader
from auditor.laravel.framework.routing.router import Router
from auditor.laravel.framework.routing.routing import Routing
from auditor.laravel.packages.catalogue import Packages
from auditor.laravel.packages.unread import report_route_files
from auditor.laravel.runtime.context import Context
from auditor.laravel.runtime.entries import entries_of
from auditor.laravel.runtime.illuminate import HTTP_KERNEL
from auditor.model.application import Layout
from auditor.php.evaluation.functions import Method
from auditor.php.values.objects import Object


def start_up(laravel: Context) -> None:
    laravel.container.instances.update(config=laravel.shared(Repository), router=laravel.shared(Router))
    laravel.shared(Packages).attach()
    _create_application(laravel)
    if not isinstance(app := laravel.app, Application):
        laravel.vm.report(laravel.start, "This file creates no application that we can follow.", fatal=True)
        return
    kernel = app if laravel.layout is Layout.LUMEN else _kernel(laravel)
    laravel.shared(Bootstrap).run()
    report_route_files(laravel)
    laravel.shared(Routing).finish()
    if kernel is not None:
        laravel.shared(Reader).registry.global_middleware = entries_of(kernel.get("middleware"), laravel.start)


def _create_application(laravel: Context) -> None:
    vm, at = laravel.vm, laravel.start
    for path in laravel.composer.autoload.files:
        if vm.files.tree.is_file(path) and (file := vm.files.open(path, at)) is not None:
            vm.symbols.helper_files.append(file)
    if laravel.layout is Layout.LUMEN:  # whose bootstrap/app.php begins by loading the environment
        laravel.shared(Bootstrap).load_config()
    laravel.run(lambda: vm.files.include(vm.files.absolute(at.file), at, vm.globals), at)


def _kernel(laravel: Context) -> Object | None:
    vm, at = laravel.vm, laravel.start
    kernel = laravel.run(lambda: laravel.container.make(HTTP_KERNEL, at), at)
    if not isinstance(kernel, Kernel):
        vm.report(at, "The HTTP kernel that this file names cannot be read.", fatal=True)
        return None
    if kernel.cls.heading is not None and laravel.layout is Layout.KERNEL:
        laravel.shared(ProxyLog).home = kernel.cls.heading.at
    if isinstance(handle := kernel.cls.method("handle"), Method) and b"middleware" in handle.function.code:
        laravel.run(lambda: vm.send(kernel, "handle", at, laravel.container.make("request", at)), at)
    if isinstance(kernel.cls.method("bootstrap"), Method):
        laravel.run(lambda: vm.send(kernel, "bootstrap", at), at)
    return kernel
