"""The kernel's bootstrappers: the environment and the config are loaded, then providers register and boot."""

from __future__ import annotations

from functools import partial

from auditor.laravel.framework.config.defaults import default_setting
from auditor.laravel.framework.foundation.providers import Providers
from auditor.laravel.framework.foundation.setup import Setup
from auditor.laravel.runtime.context import Context
from auditor.laravel.runtime.entries import flatten
from auditor.model.application import Layout
from auditor.model.release import Feature
from auditor.php.evaluation.paths import Frame
from auditor.php.values import Value
from auditor.source.tree import join


class Bootstrap:
    def __init__(self, laravel: Context) -> None:
        self._laravel = laravel
        self._begun = False

    def run(self) -> None:
        """Only the first call does anything."""
        if self._begun:
            return
        self._begun = True
        laravel, providers = self._laravel, self._laravel.shared(Providers)
        self.load_config()
        providers.reach("configured")
        if laravel.layout is not Layout.LUMEN:
            listed = self._listed_providers()
            if laravel.release.newest_has(Feature.PACKAGE_DISCOVERY):
                for discover in providers.on_discovery:
                    discover()
            for provider in listed:
                providers.register(provider, laravel.start)
        providers.boot()

    def load_config(self) -> None:
        laravel, vm, at = self._laravel, self._laravel.vm, self._laravel.start
        laravel.env.load()
        moved = laravel.app and laravel.run(lambda: vm.send(laravel.app, "configPath", at), at)
        folder = vm.files.tree_path(moved) if isinstance(moved, str) else None
        laravel.config.load(folder or laravel.config.folder, partial(default_setting, laravel))

    def _listed_providers(self) -> list[Value]:
        laravel, vm, at = self._laravel, self._laravel.vm, self._laravel.start
        setup = laravel.shared(Setup)
        listed = flatten(laravel.run(lambda: laravel.config.get("app.providers", at), at))
        if not listed and laravel.layout is Layout.KERNEL:
            vm.report(at, "config/app.php lists no service providers, so no routes are loaded.", fatal=True)
        listed += setup.extra_providers
        path = join(laravel.folder, "bootstrap/providers.php")
        if setup.reads_provider_file and vm.files.tree.is_file(path):
            listed += flatten(laravel.run(lambda: vm.files.include(vm.files.absolute(path), at, Frame(vm, {})), at))
        return listed
