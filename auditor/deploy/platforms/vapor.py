"""Laravel Vapor: the environments of vapor.yml."""

from collections.abc import Iterator
from posixpath import dirname

from auditor.deploy.documents import read_document
from auditor.deploy.platforms.service import Service, first_entry, image_at, name_at, variables_in
from auditor.deploy.platforms.table import supplied
from auditor.deploy.source import AppContext
from auditor.deploy.yaml_nodes import YamlNode
from auditor.model.environment import TrustDoubt
from auditor.source.paths import join

_RUNTIME = "laravel/vapor-core"


def services(app: AppContext, path: str) -> Iterator[Service]:
    if dirname(path) != app.folder or (root := read_document(app.files, path)) is None:
        return
    has_runtime = _RUNTIME in (app.files.read(join(app.folder, "composer.json")) or b"").decode(errors="replace")
    reason = f"Vapor runs an app with {_RUNTIME}, which sets the trusted proxies, and composer.json lacks it"
    for name, node in root.get("environments").fields.items():
        defaults = {"APP_ENV": supplied("APP_ENV", name)}
        if node.get("cache").text:
            defaults["CACHE_DRIVER"] = supplied("CACHE_DRIVER", "redis")
        if node.get("database").text:
            defaults["DB_CONNECTION"] = supplied("DB_CONNECTION")
        dockerfile = node.get("dockerfile").text or f"{name}.Dockerfile"
        arguments = variables_in(node.get("docker-build-args"))
        is_built = node.get("runtime").text.startswith("docker")
        yield Service(
            name_at(name, node),
            label=name,
            defaults=defaults,
            trust_doubt=None if has_runtime else TrustDoubt(first_entry(root), reason, needs_change=True),
            ways=(_way(node),),
            image=image_at(app, app.folder, dockerfile, arguments=arguments) if is_built else None,
        )


def _way(node: YamlNode) -> str:
    if node.get("balancer").text:
        return "balancer"
    return "regional" if node.get("gateway-version").text == "2" else ""
