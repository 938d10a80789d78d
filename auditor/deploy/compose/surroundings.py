"""The containers and web servers that a repository puts around one app."""

from collections.abc import Iterator

from msgspec import Struct

from auditor.deploy.compose.containers import Container
from auditor.deploy.compose.replicas import replicas
from auditor.deploy.compose.stacks import Stack, stacks
from auditor.deploy.compose.topology import Topology
from auditor.deploy.discovery import is_config
from auditor.deploy.text import Files, words
from auditor.deploy.webservers.host_front import hops_to_app, is_local, is_to_app_server, loose_config
from auditor.model.environment import Replicas
from auditor.model.way_in import RealAddress, WayIn


class Deployed(Struct, frozen=True):
    """A Compose service that serves the app."""

    stack: Stack
    container: Container
    ways_in: tuple[WayIn, ...]
    real_addresses: tuple[RealAddress, ...]
    replicas: Replicas


class Surroundings:
    def __init__(self, files: Files, folder: str, package_name: str, paths: list[str]) -> None:
        self._stacks = []
        package = frozenset(words(package_name))
        for stack in stacks(files, paths):
            containers = {name: Container(files, folder, package, service) for name, service in stack.services.items()}
            self._stacks.append((stack, containers, Topology(files, containers)))
        in_containers = {path for _, _, topology in self._stacks for path in topology.config_paths}
        loose = [path for path in paths if is_config(path) and path not in in_containers]
        self.host = loose_config(files, loose)
        self._uses_fastcgi = bool(self.host.forwards) and any(b"fastcgi" in (files.read(path) or b"") for path in loose)

    def services(self) -> Iterator[Deployed]:
        for stack, containers, topology in self._stacks:
            serving = [container for container in containers.values() if container.serves_app()]
            counts = replicas([container.service for container in serving], topology)
            for container, count in zip(serving, counts, strict=True):
                ways = topology.ways_in(container.service, self.host)
                yield Deployed(stack, container, ways, topology.real_addresses(container.service, ways), count)

    def host_ways(self) -> tuple[WayIn, ...]:
        """The ways to an app that runs outside Docker. A forward to a published port belongs to its container."""
        containers = (container for _, by_name, _ in self._stacks for container in by_name.values())
        published = {port.published for container in containers for port in container.service.ports}
        forwards = (
            forward
            for forward in self.host.forwards
            if is_local(forward) or (not self._stacks and is_to_app_server(forward))
            if not (forward.hop.proxies and is_local(forward) and (self._uses_fastcgi or forward.port in published))
        )
        return tuple(WayIn((hop,), hop.at, public=False) for hop in hops_to_app(forwards))
