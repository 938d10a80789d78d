"""A front and a replica count that the settings declare, for what the repository does not show."""

from collections.abc import Sequence

from msgspec.structs import replace

from auditor.errors import AuditError
from auditor.model.cloudflare import CLOUDFLARE_RANGES
from auditor.model.environment import Environment, Replicas
from auditor.model.way_in import Handling, Hop, WayIn
from auditor.networks import network

APPEND, REPLACE, REMOVE = Handling.APPEND, Handling.REPLACE, Handling.REMOVE
UNKNOWN = Handling.UNKNOWN

FRONTS = {
    "appending": Hop("the proxy", None, APPEND, UNKNOWN, UNKNOWN),
    "replacing": Hop("the proxy", None, REPLACE, UNKNOWN, UNKNOWN),
    "passing": Hop("the proxy"),
    "aws-alb": Hop("the AWS load balancer", None, APPEND, UNKNOWN, UNKNOWN),
    "caddy": Hop("Caddy", None, REPLACE, REPLACE),
    "cloudflare": Hop("Cloudflare", None, APPEND, addresses=CLOUDFLARE_RANGES),
    "cloudfront": Hop("CloudFront", None, APPEND, UNKNOWN, UNKNOWN),
    "heroku": Hop("the Heroku router", None, APPEND, UNKNOWN, UNKNOWN),
    "ingress-nginx": Hop("ingress-nginx", None, REPLACE, REPLACE),
    "traefik": Hop("Traefik", None, REPLACE, REPLACE, REMOVE),
}
NO_FRONT = "none"


def declare(environment: Environment, front: Sequence[str] | None = None, replicas: int | None = None) -> Environment:
    """`front` lists what stands before all that the repository shows, outermost first.

    An item is a name from FRONTS, optionally followed by the addresses that it connects from:
    `["cloudflare", "appending 10.0.0.5"]`. `["none"]` and `[]` say that nothing does. Raises AuditError, whose
    message does not name the settings file.
    """
    if replicas is not None:
        if replicas < 1:
            raise AuditError("replicas must be 1 or more")
        environment = replace(environment, replicas=Replicas(replicas, None, environment.replicas.shared))
    if front is None:
        return environment
    hops = () if list(front) == [NO_FRONT] else tuple(map(_hop, front))
    ways = (
        replace(way, hops=hops + way.hops, public=True) if hops or way.at is None else way
        for way in environment.ways_in or (WayIn(),)
    )
    return replace(environment, ways_in=tuple(ways))


def _hop(item: str) -> Hop:
    name, *addresses = item.replace(",", " ").split() or [""]
    if name.lower() not in FRONTS:
        raise AuditError(f"front {name!r} is not one of {', '.join([*FRONTS, NO_FRONT])}")
    for address in addresses:
        if network(address) is None:
            raise AuditError(f"front {name!r}: {address!r} is not an address or a range")
    hop = FRONTS[name.lower()]
    return replace(hop, addresses=tuple(addresses) or hop.addresses)
