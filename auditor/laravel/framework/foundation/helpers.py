"""The global functions that reach into the application."""

from __future__ import annotations

from auditor.laravel.framework.config.repository import Repository
from auditor.laravel.framework.foundation.application import Application, joined
from auditor.laravel.framework.routing.router import Router
from auditor.laravel.runtime.context import Context
from auditor.model.release import Feature
from auditor.php.evaluation.call import Call
from auditor.php.values import MISSING, Array, Unknown, Value, options
from auditor.source.paths import join


def php_app(laravel: Context, call: Call) -> Value:
    name = call.arg(0, "abstract", call.arg(0, "name"))
    return laravel.app if name is None else laravel.container.make(name, call.at, call.arg(1, "parameters"))


def php_config(laravel: Context, call: Call) -> Value:
    config, key = laravel.shared(Repository), call.arg(0, "key")
    if key is None:
        return config
    # A call whose result nothing uses is there to set, whatever its argument is.
    sets = all(isinstance(option, Array) for option in options(key)) or (
        isinstance(key, Unknown) and call.vm.at.start == call.at.start
    )
    return config.php_set(call) if sets else config.php_get(call)


def php_app_path(laravel: Context, call: Call) -> Value:
    method, app = call.name.lower().lstrip("\\").replace("_", "").removeprefix("app"), laravel.app
    below, at = call.arg(0, "path"), call.at
    if not isinstance(app, Application):
        return Application(laravel).folder(method, below, at)
    if method == "publicpath" and not laravel.release.newest_has(Feature.PUBLIC_PATH_METHOD):
        return joined(laravel.container.make("path.public", at), below, at)
    return laravel.vm.send(app, method, at, "" if below is None else below)


def php_trans(laravel: Context, call: Call) -> Value:
    """Routes are declared before any middleware picks a locale, so theirs is the configured one."""
    key = call.arg(0, "key")
    if laravel.loading_routes and isinstance(key, str) and len(call.all_arguments()) == 1:
        group, _, item = key.partition(".")
        for setting in ("app.locale", "app.fallback_locale"):
            locale = laravel.config.get(setting, call.at)
            for folder in ("resources/lang", "lang") if isinstance(locale, str) else ():
                path = join(laravel.folder, f"{folder}/{locale}/{group}.php")
                for names in ([item], item.split(".")):
                    if (line := laravel.config.in_file(path, names, call.at).value) is not MISSING:
                        return line
    return call.unknown()


def php_get(laravel: Context, call: Call) -> Value:
    """Up to Laravel 5.1, each verb is a function too."""
    call.name = call.name.lstrip("\\")
    return call.vm.method(laravel.shared(Router), call)


php_resolve = php_app
php___ = php_trans
php_base_path = php_bootstrap_path = php_config_path = php_database_path = php_lang_path = php_app_path
php_public_path = php_resource_path = php_storage_path = php_app_path
php_post = php_put = php_patch = php_delete = php_resource = php_get
