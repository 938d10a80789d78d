"""Which web-server config a container is given."""

from auditor.deploy.compose.containers import DockerContainer
from auditor.deploy.discovery import files_under
from auditor.deploy.files import DeploymentFiles
from auditor.deploy.webservers.servers import PRODUCTS, is_config, may_be_config

_DOCUMENT_ROOTS = ("/usr/share/", "/var/www", "/srv", "/usr/local/apache2/htdocs")


def config_paths(files: DeploymentFiles, container: DockerContainer) -> list[str]:
    """What is mounted or copied into a web server's own folders."""
    mounted = [(mount.path, mount.target) for mount in container.mounts if mount.path]
    if container.build and container.build.context and container.image is None:
        mounted.append((container.build.context, ""))  # with no Dockerfile to say what is copied, all of it may be
    paths, folders = [], []
    for path, target in [*mounted, *(container.image.copied if container.image else ())]:
        if not any(product in f"{path} {target}".lower() for product in PRODUCTS):
            continue
        is_nginx_part = "/etc/nginx/" in target and may_be_config(target)
        if files.is_file(path) and (is_config(path) or is_config(target) or is_nginx_part):
            paths.append(path)
        elif path and files.is_dir(path) and not target.startswith(_DOCUMENT_ROOTS):
            folders.append(path)
    return list(dict.fromkeys([*paths, *filter(is_config, files_under(files, list(dict.fromkeys(folders))))]))
