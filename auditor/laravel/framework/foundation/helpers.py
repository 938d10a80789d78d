"""The global functions that reach into the application."""

from __future__ import annotations

from collections.abc import Callable

from auditor.laravel.framework.foundation.application import FOLDERS, Application
from auditor.laravel.runtime.context import laravel_of
from auditor.php.evaluation.call import Call
from auditor.php.evaluation.functions import Invokable
from auditor.php.values import MISSING, Array, Value
from auditor.php.values.objects import Object
from auditor.source.tree import join


def _app(call: Call) -> Value:
    laravel = laravel_of(call.vm)
    name = call.arg(0, "abstract", call.arg(0, "name"))
    return laravel.app if name is None else laravel.container.make(name, call.at, call.arg(1, "parameters"))


def _config(call: Call) -> Value:
    config, key = laravel_of(call.vm).config, call.arg(0, "key")
    if key is None:
        return config
    return config.php_set(call) if isinstance(key, Array) else config.php_get(call)


def _env(call: Call) -> Value:
    default = call.arg(1, "default")
    value = laravel_of(call.vm).env.get(call.arg(0, "key"), default, call.at)
    if value is not MISSING:
        return value
    return call.vm.call(default, call.at) if isinstance(default, Invokable) else default


def _getenv(call: Call) -> Value:
    if not isinstance(name := call.arg(0, "name"), str):
        return call.unknown()
    return False if (text := laravel_of(call.vm).env.raw(name, call.at)) is MISSING else text


def _path(call: Call) -> Value:
    method, app = call.name.lower().lstrip("\\").replace("_", "").removeprefix("app"), laravel_of(call.vm).app
    return (app if isinstance(app, Application) else Application(call.vm)).folder(method, call.arg(0, "path"), call.at)


def _translate(call: Call) -> Value:
    """Routes are declared before any middleware picks a locale, so theirs is the configured one."""
    laravel, key = laravel_of(call.vm), call.arg(0, "key")
    if laravel.router.loading and isinstance(key, str) and len(call.all_arguments()) == 1:
        group, _, item = key.partition(".")
        for setting in ("app.locale", "app.fallback_locale"):
            locale = laravel.config.get(setting, call.at)
            for folder in ("resources/lang", "lang") if isinstance(locale, str) else ():
                path = join(laravel.folder, f"{folder}/{locale}/{group}.php")
                for names in ([item], item.split(".")):
                    if (line := laravel.config.in_file(path, names, call.at)) is not MISSING:
                        return line
    return call.unknown()


def declare_route(call: Call) -> Value:
    call.name = call.name.lstrip("\\")
    return call.vm.method(laravel_of(call.vm).router, call)


class Env(Object):
    NAME = "Illuminate\\Support\\Env"

    @staticmethod
    def php_get(call: Call) -> Value:
        return _env(call)


ROUTE_FUNCTIONS = frozenset(("get", "post", "put", "patch", "delete", "resource"))
FUNCTIONS: dict[str, Callable[[Call], Value]] = {
    "__": _translate,
    "app": _app,
    "app_path": _path,
    "config": _config,
    "env": _env,
    "getenv": _getenv,
    "resolve": _app,
    "trans": _translate,
    **{f"{method.removesuffix('path')}_path": _path for method in FOLDERS if method != "path"},
}
