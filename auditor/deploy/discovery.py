"""Where deployment files are looked for. The tree as a whole is never walked."""

from collections.abc import Iterator
from posixpath import basename

from auditor.deploy.dotenv.files import TEST_WORDS
from auditor.deploy.text import Files, words
from auditor.source.tree import join

MAX_FOLDERS = 150
MAX_DEPTH = 8

_DEPLOYMENT_WORDS = frozenset(
    {"docker", "dockerfiles", "compose", "container", "containers", "deploy", "deployment", "deployments", "infra"}
    | {"infrastructure", "ops", "devops", "nginx", "caddy", "apache", "apache2", "httpd", "traefik", "proxy"}
    | {"conf", "etc", "platform", "provision", "provisioning", "haproxy", "server", "webserver", "config"}
)
_TEMPLATE_ENDINGS = (".template", ".tmpl", ".tpl", ".j2")
_SKIPPED = frozenset({"vendor", "node_modules", ".git", "data", "logs", "storage", "certs", "examples", "docs"})


def deployment_files(files: Files, folder: str) -> list[str]:
    """Compose files and web-server config in the app's folder, above it, and in subfolders of those named for them."""
    found: list[str] = []
    roots = []
    for level in ancestors(folder):
        for name in files.names(level):
            path = join(level, name)
            if not files.is_dir(path):
                found.append(path)
            elif not _DEPLOYMENT_WORDS.isdisjoint(words(name)) and not is_within(folder, path):
                roots.append(path)
    return [path for path in found + files_under(files, roots) if is_compose_file(path) or is_config(path)]


def files_under(files: Files, roots: list[str]) -> list[str]:
    """Breadth first and bounded. Links to folders are not followed."""
    found = []
    queue = [(root, 0) for root in roots]
    for folder, depth in queue:
        for name in files.names(folder):
            path = join(folder, name)
            if not files.is_dir(path):
                found.append(path)
            elif depth < MAX_DEPTH and len(queue) < MAX_FOLDERS and _is_entered(name) and not files.tree.is_link(path):
                queue.append((path, depth + 1))
    return found


def is_compose_file(path: str) -> bool:
    if not path.endswith((".yml", ".yaml")):
        return False
    parts = words(basename(path))
    return ("compose" in parts or parts[:2] == ["docker", "stack"]) and TEST_WORDS.isdisjoint(parts)


def is_config(path: str) -> bool:
    """By name. An example is what somebody might deploy, not what is deployed."""
    name = basename(path).lower()
    for ending in _TEMPLATE_ENDINGS:
        name = name.removesuffix(ending)
    if "example" in name.split(".")[1:] or name.endswith((".sample", ".dist")):
        return False
    is_site = "/sites-" in f"/{path}" or "/site-opts" in path
    is_named = name.endswith((".conf", ".nginx", ".vhost", "caddyfile")) or name.startswith("caddyfile")
    return is_site or is_named or is_haproxy_config(path)


def is_haproxy_config(path: str) -> bool:
    return ".cfg" in basename(path) and "haproxy" in path.lower()


def ancestors(folder: str) -> Iterator[str]:
    """The folder, then each one above it, up to the root."""
    yield folder
    while folder:
        folder = folder.rpartition("/")[0]
        yield folder


def is_within(path: str, folder: str) -> bool:
    return not folder or path == folder or path.startswith(f"{folder}/")


def _is_entered(name: str) -> bool:
    return name not in _SKIPPED and TEST_WORDS.isdisjoint(words(name))
