"""livewire/livewire, from version 2 on."""

from __future__ import annotations

from auditor.laravel.framework.foundation.facades import Aliases
from auditor.laravel.framework.foundation.providers import Providers
from auditor.laravel.framework.routing.route import DeclaredRoute
from auditor.laravel.packages.declaring import declare_rows, group, route
from auditor.laravel.packages.frontend.volt import NamedPages
from auditor.laravel.packages.package import Package
from auditor.laravel.packages.terms import (
    Scope,
    Term,
    all_of,
    any_of,
    before,
    config,
    since,
    static,
    text,
    unknown,
    unless,
    when,
)
from auditor.laravel.project.sources import names_in_source, php_files
from auditor.laravel.runtime.context import Context
from auditor.laravel.runtime.entries import flatten
from auditor.model.release import NEWEST
from auditor.php.evaluation.call import Call
from auditor.php.evaluation.functions import NativeClosure
from auditor.php.values import Array, Value
from auditor.php.values.objects import Object
from auditor.source.paths import join

_PACKAGE = "livewire/livewire"
_REQUESTS = "Livewire\\Mechanisms\\HandleRequests\\HandleRequests"
_HEADERS = "Livewire\\Mechanisms\\HandleRequests\\RequireLivewireHeaders"
_ASSETS = "Livewire\\Mechanisms\\FrontendAssets\\FrontendAssets"
_LEGACY = "Livewire\\Controllers\\"
_BACK_BUTTON = "Livewire\\Features\\SupportDisablingBackButtonCache\\DisableBackButtonCacheMiddleware"
_PAGE_CONTROLLER = since(
    "4.1.3",
    "\\Livewire\\Mechanisms\\HandleRouting\\LivewirePageController",
    since("4.0.0", "\\Livewire\\Features\\SupportRouting\\LivewirePageController"),
)
_PREFIX = since("4.0.0", "/livewire-{hash}", "/livewire")  # the hash is of the app's key
_NEWEST_FOR_FILAMENT = {2: (2, 999, 0), 3: (3, 999, 0), 4: (3, 999, 0)}  # by its major version
_COMPONENT_FOLDERS = ("app/Livewire", "app/Http/Livewire", "app/Filament", "resources/views/livewire")
_UPLOAD_NAMES = (b"withfileuploads", b"usesfileuploads", b"fileupload")


class Previews(Object):
    """Apps set its static property, as for tenancy."""

    NAME = "Livewire\\Features\\SupportFileUploads\\FilePreviewController"
    INTERFACES = ("Illuminate\\Routing\\Controllers\\HasMiddleware",)
    DEFAULTS = {"middleware": Array.of(["web"])}

    @staticmethod
    def php_middleware(laravel: Context, call: Call) -> Value:
        return _scope(laravel).value(static(Previews.NAME, "middleware"))


class Livewire(Object):
    NAME = "Livewire\\Livewire"
    DEFAULTS = {"hasUpdateRoute": False}

    @staticmethod
    def php_set_update_route(laravel: Context, call: Call) -> Value:
        scope, vm = _scope(laravel), call.vm
        handler, path = Array.of((_REQUESTS, "handleUpdate")), scope.value(text(_PREFIX, "/update"))
        declared = vm.call(call.arg(0, "callback"), call.at, handler, path)
        vm.paths.store(vm.classes.get(Livewire.NAME).statics("hasUpdateRoute"), "hasUpdateRoute", True)
        if isinstance(declared, DeclaredRoute):
            written = [entry.text for entry in declared.attributes.middleware]
            added = [name for name in flatten(scope.value(since("4.2.0", ["web", _HEADERS]))) if name not in written]
            vm.send(declared, "middleware", call.at, Array.of(added))
            if not (declared.attributes.name or "").endswith("livewire.update"):
                vm.send(declared, "name", call.at, "livewire.update")
        return None

    @staticmethod
    def php_set_script_route(laravel: Context, call: Call) -> Value:
        path = _scope(laravel).value(text(_PREFIX, "/livewire.js"))
        return call.vm.call(call.arg(0, "callback"), call.at, Array.of((_ASSETS, "returnJavaScriptAsFile")), path)


def _scope(laravel: Context) -> Scope:
    return Model(laravel, _PACKAGE)


_CHOSEN = config("livewire.temporary_file_upload.middleware")
_UPLOAD_MIDDLEWARE = when(_CHOSEN, _CHOSEN, "throttle:60,1")
_GROUP = config("livewire.middleware_group")
_MESSAGES = f"{_LEGACY}HttpConnectionHandler"
_UPLOADS = since(
    "3.0.0", "Livewire\\Features\\SupportFileUploads\\FileUploadController@handle", f"{_LEGACY}FileUploadHandler@handle"
)
_VERSION_2 = group(
    group(
        route("POST", "livewire/message/{name}", _MESSAGES, since("2.3.9", "livewire.message")),
        route(
            "POST", "{locale}/livewire/message/{name}", _MESSAGES, "livewire.message-localized", when=since("2.12.2")
        ),
        route("POST", "livewire/upload-file", _UPLOADS, "livewire.upload-file", _UPLOAD_MIDDLEWARE, at=_CHOSEN),
        route(
            "GET", "livewire/preview-file/{filename}", f"{_LEGACY}FilePreviewHandler@handle", "livewire.preview-file"
        ),
        middleware=_GROUP,
    ),
    route("GET", "livewire/livewire.js", f"{_LEGACY}LivewireJavaScriptAssets@source"),
    route("GET", "livewire/livewire.js.map", f"{_LEGACY}LivewireJavaScriptAssets@maps"),
    when=all_of(since("2.0.0"), before("3.0.0")),
)


def _between(first: str, end: str) -> Term:
    return all_of(since(first), before(end))


# A few releases wait until the app has booted, to see whether it has an update route of its own.
_UPDATE_IS_LATE = any_of(_between("3.7.4", "3.7.7"), _between("4.0.0", "4.1.1"))
_UPDATE_NAME = since("4.1.4", "default-", when(all_of(since("3.7.7"), unless(_UPDATE_IS_LATE)), "default.", ""))
_UPDATE = route(
    "POST",
    text(_PREFIX, "/update"),
    f"{_REQUESTS}@handleUpdate",
    text(_UPDATE_NAME, "livewire.update"),
    "web",
    since("4.2.0", _HEADERS),
    when=unless(all_of(since("3.7.4"), static(Livewire.NAME, "hasUpdateRoute"))),
)
_MINIFIED = all_of(since("3.4.5"), unless(config("app.debug")))
_LATER_VERSIONS = group(
    route("GET", "livewire.js", f"{_ASSETS}@returnJavaScriptAsFile", when=unless(_MINIFIED)),
    route("GET", "livewire.min.js", f"{_ASSETS}@returnJavaScriptAsFile", when=_MINIFIED),
    route("GET", "livewire.min.js.map", f"{_ASSETS}@maps", when=since("3.4.5")),
    route("GET", "livewire.csp.min.js.map", f"{_ASSETS}@cspMaps", when=since("4.0.0")),
    route("POST", "upload-file", _UPLOADS, "livewire.upload-file", "web", _UPLOAD_MIDDLEWARE, at=_CHOSEN),
    route("GET", "preview-file/{filename}", f"{Previews.NAME}@handle", "livewire.preview-file"),
    route("GET", "js/{component}.js", None, when=since("4.0.0")),
    route("GET", "css/{component}.css", None, when=since("4.0.0")),
    route("GET", "css/{component}.global.css", None, when=since("4.0.0")),
    prefix=_PREFIX,
    when=since("3.0.0"),
)


class Model(Package):
    CONFIG = {
        "livewire": {
            "class_namespace": since("3.0.0", "App\\Livewire", "App\\Http\\Livewire"),
            "middleware_group": before("3.0.0", "web"),
            "temporary_file_upload": {
                **dict.fromkeys(("directory", "disk", "middleware", "rules")),
                **unknown("cleanup max_upload_time preview_mimes"),
            },
            "app_url": None,
            "asset_url": None,
            **unknown("""
                back_button_cache class_path component_layout component_locations component_namespaces csp_safe
                inject_assets inject_morph_markers layout legacy_model_binding make_command navigate pagination_theme
                payload release_token render_on_redirect smart_wire_keys view_path
            """),
        }
    }
    KERNEL = [since("2.6.0", ["pushMiddleware", since("3.0.0", _BACK_BUTTON, "Livewire\\DisableBrowserCache")])]
    ROUTES = [_VERSION_2, group(_UPDATE, when=all_of(since("3.0.0"), unless(_UPDATE_IS_LATE))), _LATER_VERSIONS]

    def __init__(self, laravel: Context, name: str) -> None:
        super().__init__(laravel, name)
        self.version = min(self.version, _NEWEST_FOR_FILAMENT.get(laravel.composer.major("filament/filament"), NEWEST))

    def register(self) -> None:
        super().register()
        pages, controller = self.laravel.shared(NamedPages), self.value(_PAGE_CONTROLLER)
        self.router_macros["livewire"] = lambda call: pages.declare(call, controller, call.arg(1, "component"))
        self.laravel.shared(Aliases).classes.setdefault("Livewire", Livewire.NAME)

    def boot(self) -> None:
        super().boot()
        if self.value(_UPDATE_IS_LATE) is True:
            declare = NativeClosure(self.laravel.vm, lambda _: declare_rows(self, [_UPDATE], self.at))
            self.laravel.shared(Providers).when("booted", declare, self.at)

    def in_use(self, action: tuple[str, str]) -> bool:
        if "@".join(action) != self.value(_UPLOADS):
            return True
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


MODELS = [Livewire, Previews]
