"""Livewire's upload route, which has `throttle:60,1`, and the routes that an app declares through it."""

from __future__ import annotations

from functools import partial

from auditor.laravel.framework.foundation.facades import Aliases
from auditor.laravel.framework.routing.route import DeclaredRoute
from auditor.laravel.framework.routing.routing import Routing
from auditor.laravel.packages.declaring import declare
from auditor.laravel.packages.package import Package
from auditor.laravel.project.sources import names_in_source, php_files
from auditor.laravel.runtime.context import Context
from auditor.laravel.runtime.entries import flatten
from auditor.php.evaluation.call import Call
from auditor.php.values import Array, Value
from auditor.php.values.convert import truth
from auditor.php.values.objects import Object
from auditor.source.paths import join

_PACKAGE = "livewire/livewire"
_UPLOADS = "\\Livewire\\Features\\SupportFileUploads\\FileUploadController@handle"
_COMPONENT_FOLDERS = ("app/Livewire", "app/Http/Livewire", "app/Filament", "resources/views/livewire")
_UPLOAD_NAMES = (b"withfileuploads", b"usesfileuploads", b"fileupload")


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
        files = self.laravel.vm.files
        folders = (join(self.laravel.folder, folder) for folder in _COMPONENT_FOLDERS)
        opened = (files.open(path, self.at) for folder in folders for path in php_files(files.tree, folder))
        candidates = (
            file for file in opened if file and (not files.codebase.shortcuts or file.mentions(_UPLOAD_NAMES))
        )
        return any(_takes_uploads(file.source) for file in candidates)


def _takes_uploads(source: bytes) -> bool:
    """Whether code uses Livewire's trait, Volt's function or one of Filament's fields."""
    for name, around in names_in_source(source):
        call = around.parent if around.type == "qualified_name" else around
        is_field = name.endswith(b"fileupload") and call is not None and call.type == "scoped_call_expression"
        if is_field or name in _UPLOAD_NAMES[:2]:
            return True
    return False


MODELS = [Livewire, Volt]
