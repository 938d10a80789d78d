"""The files of the backpressure limiter for one app, and the steps that switch it on."""

import jinja2

from auditor.errors import AuditError
from auditor.model.application import Layout
from auditor.model.release import Feature
from auditor.scaffold.target import Target

# Below this folder, a template's path is that of its file in a stock app.
_FILES = "backpressure/"
_OLD_HTTP_CLIENT_ONLY = "app/Backpressure/RecordingHttpFactory.php"


def generate(target: Target) -> dict[str, bytes]:
    """Each file by its tree path."""
    _require_support(target)
    templates = _templates(target)
    global_http_middleware = target.release.has(Feature.GLOBAL_HTTP_MIDDLEWARE)
    files = {}
    for name in templates.list_templates(filter_func=lambda name: name.startswith(_FILES)):
        stock_path = name.removeprefix(_FILES).removesuffix(".jinja")
        if not (global_http_middleware and stock_path == _OLD_HTTP_CLIENT_ONLY):
            text = templates.get_template(name).render(global_http_middleware=global_http_middleware)
            files[target.place(stock_path)] = text.encode()
    return files


def steps(target: Target) -> list[str]:
    """Lines of text that say where this app lists its providers and aliases, and what to add there."""
    tree, kernel = target.tree, target.place("app/Http/Kernel.php")
    template = _templates(target).get_template("backpressure_steps.txt.jinja")
    return template.render(
        place=target.place,
        builder=target.layout is Layout.BUILDER,
        has_provider_list=tree.is_file(target.place("bootstrap/providers.php")),
        has_alias_list=tree.is_file(kernel) and b"$middlewareAliases" in tree.read(kernel),
        allows_php_7=target.release.lowest < (9, 0, 0),
    ).splitlines()


def _templates(target: Target) -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("auditor.scaffold"),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    templates.globals.update(app=target.code.namespace, tests=target.test_namespace, has_package=target.has_package)
    return templates


def _require_support(target: Target) -> None:
    manifest = target.place("composer.json")
    if target.layout is Layout.LUMEN:
        raise AuditError(f"{manifest}: the backpressure limiter is written for Laravel, and this app runs on Lumen")
    if not target.release.newest_has(Feature.EXTENSIBLE_HTTP_CLIENT):
        raise AuditError(f"{manifest}: the backpressure limiter needs Laravel 8.13 or later, not {target.release.text}")
