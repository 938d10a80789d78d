"""Finding web-server config, and handing it to the right reader."""

from collections.abc import Iterable, Mapping
from posixpath import basename

from auditor.deploy import apache, caddy, nginx
from auditor.deploy.containers import Container
from auditor.deploy.discovery import files_under
from auditor.deploy.text import Files, Malformed
from auditor.deploy.web_config import WebConfig
from auditor.model.environment import Variable

_SERVERS = ("nginx", "openresty", "caddy", "apache", "httpd")
_TEMPLATE_ENDINGS = (".template", ".tmpl", ".tpl", ".j2")
_APACHE_SIGNS = (b"remoteip", b"proxypass")
# FastCGI with none of these changes nothing that Laravel sees.
_NGINX_SIGNS = (b"proxy_pass ", b"set_real_ip_from ", b"fastcgi_param http_x_forwarded", b"remote_addr $http_")
_NGINX_PARTS = (*_NGINX_SIGNS, b"fastcgi_pass", b"proxy_set_header", b"real_ip_", b"upstream ")


def is_config(path: str) -> bool:
    """By name. An example is what somebody might deploy, not what is deployed."""
    name = basename(path).lower()
    for ending in _TEMPLATE_ENDINGS:
        name = name.removesuffix(ending)
    if "example" in name.split(".")[1:] or name.endswith((".sample", ".dist")):
        return False
    is_site = "/sites-" in f"/{path}" or "/site-opts" in path
    return is_site or name.endswith((".conf", ".nginx", ".vhost", "caddyfile")) or name.startswith("caddyfile")


def config_paths(files: Files, container: Container) -> list[str]:
    """What is mounted or copied into a web server's own folders."""
    placed = [(mount.path, mount.target) for mount in container.mounts if mount.path]
    paths: list[str] = []
    for path, target in [*placed, *(container.image.copied if container.image else ())]:
        if files.is_dir(path):
            if (
                path
                and any(server in f"{basename(path)} {target}".lower() for server in _SERVERS)
                and "html" not in target
            ):
                paths += filter(is_config, files_under(files, [path]))
        elif any(server in f"{path} {target}".lower() for server in _SERVERS) and files.is_file(path):
            paths += [path] if is_config(path) or is_config(target) or "/nginx/" in target else []
    return list(dict.fromkeys(paths))


def read_configs(
    files: Files, paths: Iterable[str], variables: Mapping[str, Variable], plain_fastcgi: bool = False
) -> WebConfig:
    """The files of one machine or container. nginx is parsed for FastCGI alone only when `plain_fastcgi` asks."""
    contents = {path: _plain(content) for path in paths if (content := files.read(path))}
    config = WebConfig()
    for path in [path for path in contents if "caddy" in basename(path).lower() or b"reverse_proxy" in contents[path]]:
        del contents[path]
        try:
            config += caddy.read(files.read(path) or b"", path, variables)
        except Malformed as fault:
            files.give_up(path, fault)

    def having(signs: tuple[bytes, ...]) -> list[str]:
        return [path for path, content in contents.items() if any(sign in content for sign in signs)]

    config += apache.read(files, having(_APACHE_SIGNS))
    if having(_NGINX_SIGNS) or (plain_fastcgi and having((b"fastcgi_pass",))):
        config += nginx.read(files, having(_NGINX_PARTS), variables)
    return config


def _plain(content: bytes) -> bytes:
    """In lower case, with single spaces and no comment lines, for looking up directives."""
    lines = (line for line in content.lower().splitlines() if line.lstrip()[:1] not in b"#;")
    return b" ".join(b" ".join(lines).split())
