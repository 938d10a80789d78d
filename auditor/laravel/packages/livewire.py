"""Livewire's upload route, which has `throttle:60,1`, and the routes that an app declares through it."""

from __future__ import annotations

from functools import partial

from auditor.laravel.framework.foundation.facades import Aliases
from auditor.laravel.framework.routing.route import DeclaredRoute
from auditor.laravel.framework.routing.routing import Routing
from auditor.laravel.packages.declaring import declare
from auditor.laravel.packages.package import Package
from auditor.laravel.runtime.context import Context
from auditor.laravel.runtime.entries import flatten
from auditor.php.evaluation.call import Call
from auditor.php.values import Array, Value
from auditor.php.values.convert import truth
from auditor.php.values.objects import Object
from auditor.source.tree import join

_PACKAGE = "livewire/livewire"
_UPLOADS = "\\Livewire\\Features\\SupportFileUploads\\FileUploadController@handle"
_COMPONENT_FOLDERS = ("app/Livewire", "app/Http/Livewire", "app/Filament", "resources/views/livewire")
_MAX_COMPONENTS = 2_000


def _prefix(laravel: Context) -> str:
    """Livewire 4 puts a hash of the app's key in its paths."""
    return "/livewire-{hash}" if laravel.composer.major(_PACKAGE) >= 4 else "/livewire"


class Livewire(Object):
    NAME = "Livewire\\Livewire"

    @staticmethod
    def php_set_update_route(laravel: Context, call: Call) -> Value:
        handler = Array.of(("Livewire\\Mechanisms\\HandleRequests\\HandleRequests", "handleUpdate"))
        route = call.vm.call(call.arg(0, "callback"), call.at, handler, f"{_prefix(laravel)}/update")
        if isinstance(route, DeclaredRoute) and not (route.attributes.name or "").endswith("livewire.update"):
            call.vm.send(route, "name", call.at, "livewire.update")
        return None

    @staticmethod
    def php_set_script_route(laravel: Context, call: Call) -> Value:
        handler = Array.of(("Livewire\\Mechanisms\\FrontendAssets\\FrontendAssets", "returnJavaScriptAsFile"))
        return call.vm.call(call.arg(0, "callback"), call.at, handler, f"{_prefix(laravel)}/livewire.js")


class Volt(Object):
    NAME = "Livewire\\Volt\\Volt"

    @staticmethod
    def php_route(laravel: Context, call: Call) -> Value:
        return laravel.shared(Routing).declare_page(call, None)


class Model(Package):
    def register(self) -> None:
        self.router_macros["livewire"] = partial(Volt.php_route, self.laravel)
        self.laravel.shared(Aliases).classes.setdefault("Livewire", Livewire.NAME)

    def boot(self) -> None:
        laravel = self.laravel
        if laravel.composer.major(_PACKAGE) < 2:
            return
        chosen, at = laravel.config.located("livewire.temporary_file_upload.middleware", self.at, None)
        middleware = flatten("throttle:60,1" if truth(chosen) is False else chosen)
        uri = f"{_prefix(laravel)}/upload-file"
        route = declare(laravel, _PACKAGE, at, "POST", uri, _UPLOADS, "livewire.upload-file", "web", *middleware)
        route.in_use = self._has_uploads

    def _has_uploads(self) -> bool:
        tree = self.laravel.vm.files.tree
        pending = [join(self.laravel.folder, folder) for folder in _COMPONENT_FOLDERS]
        for _ in range(_MAX_COMPONENTS):
            if not pending:
                break
            path = pending.pop()
            if not path.endswith(".php"):
                pending += () if tree.is_link(path) else (f"{path}/{name}" for name in tree.names(path))
            elif tree.is_file(path) and any(word in tree.read(path) for word in (b"WithFileUploads", b"FileUpload::")):
                return True
        return False


MODELS = [Livewire, Volt]
