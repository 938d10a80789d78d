"""Finding web-server config, and handing it to the right reader."""

from collections.abc import Iterable, Mapping

from auditor.deploy.compose.containers import Container
from auditor.deploy.discovery import files_under, is_config, is_haproxy_config
from auditor.deploy.text import Files
from auditor.deploy.webservers.config import WebConfig
from auditor.model.environment import Variable

_SERVERS = ("nginx", "openresty", "caddy", "apache", "httpd", "haproxy")
_DOCUMENT_ROOTS = ("/usr/share/", "/var/www", "/srv", "/usr/local/apache2/htdocs")
_CADDY_SIGNS = (b" reverse_proxy ", b" php_fastcgi ")
_APACHE_SIGNS = (b"remoteip", b"proxypass", b"balancermember", b"[p]", b"[p,", b",p]")
# FastCGI with none of these changes nothing that Laravel sees.
_NGINX_SIGNS = (b"proxy_pass ", b"set_real_ip_from ", b"fastcgi_param http_x_forwarded", b"remote_addr $http_")
_NGINX_PARTS = (*_NGINX_SIGNS, b"fastcgi_pass", b"proxy_set_header", b"real_ip_", b"upstream ")


def config_paths(files: Files, container: Container) -> list[str]:
    """What is mounted or copied into a web server's own folders."""
    mounted = [(mount.path, mount.target) for mount in container.mounts if mount.path]
    if container.build and container.build.context and container.image is None:
        mounted.append((container.build.context, ""))  # with no Dockerfile to say what is copied, all of it may be
    paths, folders = [], []
    for path, target in [*mounted, *(container.image.copied if container.image else ())]:
        if not any(server in f"{path} {target}".lower() for server in _SERVERS):
            continue
        if files.is_file(path) and (is_config(path) or is_config(target) or "/etc/nginx/" in target):
            paths.append(path)
        elif path and files.is_dir(path) and not target.startswith(_DOCUMENT_ROOTS):
            folders.append(path)
    return list(dict.fromkeys([*paths, *filter(is_config, files_under(files, list(dict.fromkeys(folders))))]))


def read_configs(
    files: Files, paths: Iterable[str], variables: Mapping[str, Variable], plain_fastcgi: bool = False
) -> WebConfig:
    """The files of one machine or container. nginx is parsed for FastCGI alone only when `plain_fastcgi` asks."""
    contents = {path: _plain(content) for path in paths if (content := files.read(path))}

    def having(signs: tuple[bytes, ...]) -> list[str]:
        return [path for path, content in contents.items() if any(sign in content for sign in signs)]

    # Most repositories need none of the readers, so each is imported when it is needed.
    config = WebConfig()
    for path in having(_CADDY_SIGNS):
        from auditor.deploy.webservers import caddy

        config += caddy.read(files, path, variables)
    for path in filter(is_haproxy_config, contents):
        from auditor.deploy.webservers import haproxy

        config += haproxy.read(files, path)
    if having(_APACHE_SIGNS):
        from auditor.deploy.webservers import apache

        config += apache.read(files, having(_APACHE_SIGNS))
    if having(_NGINX_SIGNS) or (plain_fastcgi and having((b"fastcgi_pass ",))):
        from auditor.deploy.webservers import nginx

        config += nginx.read(files, having(_NGINX_PARTS), variables)
    return config


def _plain(content: bytes) -> bytes:
    """In lower case, with single spaces and no comment lines, for looking up directives."""
    lines = (line for line in content.lower().splitlines() if line.lstrip()[:1] not in b"#;")
    return b" " + b" ".join(b" ".join(lines).split())
