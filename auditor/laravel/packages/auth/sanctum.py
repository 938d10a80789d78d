"""Sanctum changes the kernel's priority list, which makes the kernel copy its groups to the router again."""

from auditor.laravel.packages.package import Package
from auditor.laravel.runtime.illuminate import HTTP_KERNEL, STATEFUL_API


class Model(Package):
    def boot(self) -> None:
        kernel = self.laravel.container.make(HTTP_KERNEL, self.at)
        self.laravel.vm.send(kernel, "prependToMiddlewarePriority", self.at, STATEFUL_API)
