"""Web-server config that no Compose service uses, and so runs on the app's own machine."""

from posixpath import dirname

from msgspec.structs import replace

from auditor.deploy.text import Files
from auditor.deploy.web_config import LOCAL_HOSTS, Forward, WebConfig
from auditor.deploy.web_servers import read_configs
from auditor.model.way_in import Hop

# Node's, Vite's and Soketi's usual ports, PHP-FPM's and Xdebug's: none serves the app over HTTP.
OTHER_PORTS = ("3000", "3001", "4200", "5173", "5174", "6001", "6002", "9000", "9001", "9003", "24678")
_SOCKET_PATHS = ("/app", "/apps", "/ws", "/socket", "/socket.io", "/reverb", "/websocket", "/websockets")


def loose_config(files: Files, paths: list[str]) -> WebConfig:
    """Each folder is taken for one server. Only forwards to the same machine are kept."""
    by_folder: dict[str, list[str]] = {}
    for path in paths:
        by_folder.setdefault(dirname(path), []).append(path)
    config = WebConfig()
    for group in by_folder.values():
        found = read_configs(files, group, {})
        if not found.forwards or any(
            forward.port not in OTHER_PORTS or not forward.hop.proxies for forward in found.forwards
        ):
            config += found
    return replace(config, forwards=tuple(forward for forward in config.forwards if forward.host in LOCAL_HOSTS))


def local_hops(forwards: tuple[Forward, ...]) -> list[Hop]:
    """Hops to the app on the web server's own machine or container."""
    local = [
        forward
        for forward in forwards
        if forward.host in LOCAL_HOSTS
        and not (forward.hop.proxies and (forward.port in OTHER_PORTS or not _is_root(forward)))
    ]
    return [
        replace(
            forward.hop, addresses=() if forward.host == "unix" else ("::1" if forward.host == "::1" else "127.0.0.1",)
        )
        for forward in main_forwards(local)
    ]


def main_forwards(forwards: list[Forward]) -> list[Forward]:
    """Of all forwards to one machine, those that carry the app's pages: beside FastCGI, HTTP is for websockets."""
    chosen = (
        [forward for forward in forwards if not forward.hop.proxies]
        or list(filter(_is_root, forwards))
        or [forward for forward in forwards if forward.path.lstrip("^").rstrip("/") not in _SOCKET_PATHS]
    )
    distinct: dict[Hop, Forward] = {}
    for forward in chosen:
        distinct.setdefault(replace(forward.hop, at=None), forward)
    return list(distinct.values())


def _is_root(forward: Forward) -> bool:
    return forward.path == "/" or forward.path.startswith("@")
