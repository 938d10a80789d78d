"""How many containers take turns at one client's requests."""

from collections.abc import Iterator

from auditor.deploy.compose.service import Service
from auditor.deploy.compose.topology import Topology
from auditor.model.environment import Replicas
from auditor.source.span import Span


def replicas(services: list[Service], topology: Topology) -> Iterator[Replicas]:
    """For each service of one project. Services to which one directive hands requests are replicas of each other."""
    pools: dict[Span, dict[str, Service]] = {}
    for service in services:
        for at in topology.handed_over_at(service):
            pools.setdefault(at, {})[service.name] = service
    counted = {at: _together(list(pool.values())) for at, pool in pools.items() if len(pool) > 1}
    for service in services:
        yield next((counted[at] for at in topology.handed_over_at(service) if at in counted), service.replicas)


def _together(pool: list[Service]) -> Replicas:
    volumes = [{(mount.source, mount.target) for mount in service.mounts if mount.source} for service in pool]
    shared = tuple(sorted(target for _, target in set.intersection(*volumes)))
    second = pool[1].node.at
    name = Span(second.file, second.start, second.start + len(pool[1].name.encode()))
    return Replicas(sum(service.replicas.count for service in pool), name, shared)
