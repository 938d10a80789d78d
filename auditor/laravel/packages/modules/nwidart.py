"""nwidart/laravel-modules: each enabled module's providers and files."""

from __future__ import annotations

from typing import Any

from auditor.errors import AuditError
from auditor.laravel.framework.foundation.provider_classes import AggregateServiceProvider
from auditor.laravel.framework.foundation.providers import Providers
from auditor.laravel.packages.package import Package
from auditor.laravel.project.composer import matching, read_json, section, strings
from auditor.laravel.runtime.entries import flatten, shown
from auditor.php.evaluation.call import Call
from auditor.php.evaluation.paths import Frame
from auditor.php.values import Unknown, Value
from auditor.php.values.convert import concatenate, truth
from auditor.source.paths import join
from auditor.source.span import Span


class ModuleServiceProvider(AggregateServiceProvider):
    NAME = "Nwidart\\Modules\\Support\\ModuleServiceProvider"


class Model(Package):
    def register(self) -> None:
        self._folders: dict[str, str] = {}
        self.functions["module_path"] = self._module_path
        try:
            modules = sorted(self._manifests(), key=lambda found: str(found[1].get("priority", 0)).zfill(9))
            statuses = self._statuses()
        except AuditError as error:
            self.laravel.blind(self.at, f"The modules cannot be read: {error}.")
            return
        for path, manifest in modules:
            name, at = str(manifest.get("name", "")), Span(path, 0, 1)
            self._folders[name.lower()] = path.rpartition("/")[0]
            enabled = manifest.get("active") if statuses is None else statuses.get(name, False)
            if enabled is None:
                why = Unknown(f"depends on whether the module {name} is enabled", at)
                self.laravel.vm.paths.maybe(why, lambda: self._load(manifest, at))  # noqa: B023
            elif enabled:
                self._load(manifest, at)

    def _path(self, value: Value) -> str | None:
        return self.laravel.vm.files.tree_path(value) if isinstance(value, str) else None

    def _manifests(self) -> list[tuple[str, dict[str, Any]]]:
        laravel, tree = self.laravel, self.laravel.vm.files.tree
        patterns = [(self._path(laravel.config.get("modules.paths.modules")) or join(laravel.folder, "Modules")) + "/*"]
        if truth(laravel.config.get("modules.scan.enabled")):
            scanned = filter(None, map(self._path, flatten(laravel.config.get("modules.scan.paths"))))
            patterns += (path if path.endswith("*") else f"{path}/*" for path in scanned if "vendor/" not in path)
        paths = (path for pattern in patterns for path in matching(tree, "", f"{pattern}/module.json"))
        return [(path, section(read_json(tree, path, object))) for path in paths if tree.is_file(path)]

    def _statuses(self) -> dict[str, Any] | None:
        laravel, tree = self.laravel, self.laravel.vm.files.tree
        path = self._path(laravel.config.get("modules.activators.file.statuses-file"))
        path = path or join(laravel.folder, "modules_statuses.json")
        by_file = laravel.config.get("modules.activator", self.at, "file") == "file"
        return section(read_json(tree, path, object)) if by_file and tree.is_file(path) else None

    def _load(self, manifest: dict[str, Any], at: Span) -> Value:
        laravel, vm, folder = self.laravel, self.laravel.vm, at.file.rpartition("/")[0]
        for file in strings(manifest.get("files")):
            laravel.run(lambda: vm.files.include(vm.files.absolute(join(folder, file)), at, Frame(vm, {})), at)  # noqa: B023
        for provider in strings(manifest.get("providers")):
            laravel.shared(Providers).register(provider, at)
        return None

    def _module_path(self, call: Call) -> Value:
        folder = self._folders.get(shown(call.arg(0, "name")).lower())
        if folder is None:
            return call.unknown()
        below = call.arg(1, "path", "")
        return concatenate(
            (self.laravel.vm.files.absolute(folder), "/" if truth(below) is not False else "", below), call.at
        )


MODELS = [ModuleServiceProvider]
