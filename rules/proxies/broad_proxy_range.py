r"""A range far wider than a proxy is trusted.

Security severity: 5.8
Tags: security, proxies, rate-limiting, external/cwe/cwe-348
Examples run on: Laravel 12.67.0

## What happens

Any client whose connection comes from inside the range counts as a proxy. It can send a new `X-Forwarded-For` value
with each request and never meet a limit, even through a proxy that appends to the header.

The rule looks at Laravel's trusted proxies, nginx's `set_real_ip_from` and Apache's `RemoteIP` lists. It reports a
range that holds a Docker gateway, a private range of 4,096 addresses or more, and a public range of 65,536 or more.
It accepts Cloudflare's and Google's published ranges, and long lists of public ranges, which are taken for another
provider's. The finding is a note when every way in that the repository shows replaces the header.

A private range is a warning only where a deployment shows how an outside client gets into it, such as a port that
Compose publishes to everyone, or where an env file for development lists Docker's gateway, from which Docker Desktop
connects for every client. Otherwise it is a note.

Private ranges are accepted on a hosting platform, where only its router can reach the app. Behind a proxy with no fixed
address, such as an ingress controller, one private range is accepted as that proxy's network.

## Why

A private address does not mean a proxy. Other containers, pods and office machines have one too, and Docker gives its
gateway's address to outside clients in several common cases: IPv6 clients of an IPv4 network, rootless Docker,
Docker Desktop, Swarm's routing mesh, and Kubernetes services with the default traffic policy.

## How to fix

Trust the proxy's own address: in `$middleware->trustProxies(at: [...])` from Laravel 11, and in the `$proxies`
property of `TrustProxies` before that. In Compose, give the proxy an `ipv4_address`, and do not publish the app's
own port. Keep the entries for proxies further out, such as Cloudflare's ranges.

Or have the outermost proxy replace the header, as `proxy_set_header X-Forwarded-For $remote_addr` does in nginx.

## Bad example

`config/trustedproxy.php`

```php
<?php

return ['proxies' => ['172.16.0.0/12']];
```

`compose.yaml`

```yaml
services:
  app:
    build: .
    ports: ["80:8000"]
```

## Good example

`bootstrap/app.php`

```php
<?php

use Illuminate\Foundation\Application;
use Illuminate\Foundation\Configuration\Middleware;
use Illuminate\Http\Request;

return Application::configure(basePath: dirname(__DIR__))
    ->withRouting(web: __DIR__.'/../routes/web.php')
    ->withMiddleware(function (Middleware $middleware) {
        $middleware->trustProxies(
            at: ['172.30.0.10'],
            headers: Request::HEADER_X_FORWARDED_FOR | Request::HEADER_X_FORWARDED_PROTO,
        );
    })
    ->create();
```
"""

from collections.abc import Iterator, Sequence
from posixpath import basename

from msgspec.structs import replace

from auditor.analysis.addresses import Ranges, covers_everyone
from auditor.analysis.client_address import forged_through_gateway
from auditor.analysis.forwarding import Sees, Sender, follow
from auditor.analysis.site import Site
from auditor.analysis.trusted import ADDRESS_HEADERS, PRIVATE_KEYWORDS, Trusted, trusted_lists
from auditor.findings.finding import Finding, Label, Severity
from auditor.model.cloudflare import CLOUDFLARE_FORMER_RANGES, CLOUDFLARE_RANGES
from auditor.model.environment import Purpose
from auditor.model.proxies import Header, Proxy
from auditor.model.way_in import DOCKER_GATEWAYS, RealAddress, WayIn
from auditor.networks import LAN_RANGES, PRIVATE_RANGES, Network, networks

from ._advice import narrowing_advice
from ._evidence import (
    SETTING,
    address_header,
    branch_sentence,
    forged_witness,
    is_speculative,
    known_ways,
    lifted_sentence,
    listing,
    may_run_elsewhere,
    origin_labels,
    platform_ways,
    trust_cause,
    way_labels,
)

SEVERITY = Severity.WARNING
PER_ENVIRONMENT = True

_GOOGLE_LOAD_BALANCERS = ("35.191.0.0/16", "130.211.0.0/22")
_ACCEPTED = (*CLOUDFLARE_RANGES, *CLOUDFLARE_FORMER_RANGES, *_GOOGLE_LOAD_BALANCERS, "127.0.0.0/8")
_PRIVATE = (*LAN_RANGES, "100.64.0.0/10", "169.254.0.0/16", "fc00::/7", "fe80::/10")
_PROVIDER_LIST = 8  # this many public ranges are taken for a provider's published list
# The shortest prefix that is accepted, by the number of bits in an address.
_PRIVATE_PREFIX = {32: 21, 128: 49}
_PUBLIC_PREFIX = {32: 17, 128: 33}
_PROVIDER_PREFIX = {32: 10, 128: 20}


def check(site: Site) -> Iterator[Finding]:
    branches = trusted_lists(site.app.proxies)
    reported = set()
    for trusted in branches:
        if trusted.everyone or not trusted.trust.headers & ADDRESS_HEADERS or trusted.trust.at in reported:
            continue
        if (broad := _unneeded(site, trusted.ranges)) and not _trusts_a_relay(site, trusted):
            reported.add(trusted.trust.at)
            yield _in_app(site, trusted, broad)
    for setting in site.environment.real_addresses:
        sources = networks(setting.sources)
        broad = set() if covers_everyone(sources) else _unneeded(site, sources)
        if broad and not _is_forged_by_anyone(site, setting, branches):
            yield _in_web_server(site, setting, broad)


def _trusts_a_relay(site: Site, trusted: Trusted) -> bool:
    """A hop that cannot set the header needs another remedy than a narrower range; `raw-forwarded-header` gives it."""
    traces = (follow(way, trusted) for way in site.environment.ways_in if any(hop.remedy for hop in way.hops))
    return any(trace.sees is Sees.CLAIM for trace in traces)


def _is_forged_by_anyone(site: Site, setting: RealAddress, branches: Sequence[Trusted]) -> bool:
    """A narrower range would not help, and `raw-forwarded-header` says what would."""
    traces = (follow(way, trusted) for way in site.environment.ways_in for trusted in branches)
    stops = (stop for trace in traces if trace.sees is Sees.CLAIM for stop in trace.stops[1:])
    return any(stop.believes_forgery and stop.hop.real_address == setting for stop in stops)


def _unneeded(site: Site, ranges: Sequence[Network]) -> set[Network]:
    """The broad ranges, without those that a proxy with no fixed address calls for."""
    ways = known_ways(site.environment)
    broad = _broad(ranges, ways)
    if broad and (closed := platform_ways(site)) and not may_run_elsewhere(site):
        routers = (address for way in closed for hop in way.hops for address in hop.addresses)
        inside = Ranges(networks((*_PRIVATE, *PRIVATE_RANGES, *routers)))
        return {found for found in broad if not inside.cover(found)}
    if broad and ways and all(any(hop.listed_as for hop in way.hops) for way in ways):
        private = Ranges(networks(_PRIVATE))
        own = [found for found in broad if private.cover(found)]
        # One network for each family of addresses, as a cluster has.
        if len(own) == len({found.bits for found in own}):
            return broad.difference(own)
    return broad


def _broad(ranges: Sequence[Network], ways: Sequence[WayIn]) -> set[Network]:
    wide = [found for found in ranges if found.size > 2]
    if not wide:
        return set()
    accepted, private = Ranges(networks(_ACCEPTED)), Ranges(networks(_PRIVATE))
    public = {found for found in wide if not private.cover(found)}
    public_prefix = _PROVIDER_PREFIX if len(public) >= _PROVIDER_LIST else _PUBLIC_PREFIX
    gateways = _gateways(ways)

    def is_broad(found: Network) -> bool:
        prefix = (public_prefix if found in public else _PRIVATE_PREFIX)[found.bits]
        return found.size > 1 << found.bits - prefix or gateways.overlap(found)

    return {found for found in wide if is_broad(found) and not accepted.cover(found)}


def _gateways(ways: Sequence[WayIn]) -> Ranges:
    return Ranges(networks({*DOCKER_GATEWAYS, *(address for way in ways for address in way.gateways)}))


def _way_inside(site: Site, broad: set[Network], lists: Sequence[Trusted]) -> WayIn | None:
    """A deployment's way in on which these ranges let an outside client forge its address."""
    for way in site.environment.ways_in if site.environment.deployed else ():
        has_gateway = any(map(_gateways([way]).overlap, broad))
        for trusted in lists if way.public else ():
            if follow(way, trusted).sees is Sees.CLAIM or (has_gateway and forged_through_gateway(way, trusted)):
                return way
    return None


def _is_desktop_gateway(site: Site, broad: set[Network], culprits: Sequence[Proxy]) -> bool:
    """Whether a developer's own env file trusts the address that Docker Desktop gives to every client."""
    environment = site.environment
    is_own = any(at.file == environment.name for proxy in culprits for at in proxy.origin)
    return is_own and environment.stage.purpose is Purpose.DEVELOPMENT and any(map(_gateways(()).overlap, broad))


def _is_private(broad: set[Network]) -> bool:
    return all(map(Ranges(networks((*_PRIVATE, *PRIVATE_RANGES))).cover, broad))


def _in_app(site: Site, trusted: Trusted, broad: set[Network]) -> Finding:
    trust, ways = trusted.trust, known_ways(site.environment)
    culprits = [entry.proxy for entry in trusted.entries if not broad.isdisjoint(entry.ranges)]
    texts = [proxy.text or "" for proxy in culprits]
    insider = Sender(
        "a client inside the range", Sees.PROXY, tuple(_PRIVATE if texts[0] in PRIVATE_KEYWORDS else texts)
    )
    exposed = [way for way in ways if follow(way, trusted, insider).sees is Sees.CLAIM]
    is_excused = bool(ways) and not exposed and bool(trust.headers & Header.FOR)
    inside = _way_inside(site, broad, [trusted])
    is_reached = inside is not None or _is_desktop_gateway(site, broad, culprits) or not _is_private(broad)
    is_harmful = is_reached and not is_excused
    witness = forged_witness(site.counters, address_header(trust), f"from an address in {texts[0]}")
    advice = narrowing_advice(site, trusted, culprits)
    message = extent = f"{_extent(texts, broad)} trusted as proxies. "
    if is_excused:
        message += "Every way in replaces X-Forwarded-For, so only a neighbour on that network can forge its address."
    else:
        who = _who(broad, ways, inside)
        message += f"{who} can send any X-Forwarded-For and get a fresh allowance with each request."
        message += lifted_sentence(site) if is_harmful else ""
    if inside and inside.gateways and not inside.hops:
        advice = f"{advice} If the proxy's address is not known, publish the port on 127.0.0.1 only, or not at all."
    message += branch_sentence(trust)
    shown = inside or (exposed[0] if exposed and site.environment.ways_in else None)
    return Finding(
        subject=SETTING,
        message=message,
        advice=advice,
        primary=Label(trust.at, f"trusts {listing(texts)}"),
        related=(*origin_labels(culprits, trust.at), *(way_labels(shown) if shown else ())),
        severity=SEVERITY if is_harmful and not is_speculative(site, trust) else Severity.NOTE,
        witness=witness,
        cause=replace(trust_cause(trusted, culprits), label=f"trusts {listing(texts)}", message=extent.strip()),
    )


def _in_web_server(site: Site, setting: RealAddress, broad: set[Network]) -> Finding:
    ways = site.environment.ways_in
    texts = [source for source in setting.sources if not broad.isdisjoint(networks((source,)))]
    # An outer proxy has the last word on the header, unless the server reads on past what that proxy added.
    is_excused = (
        bool(ways)
        and not setting.recursive
        and all(any(hop.real_address == setting for hop in way.hops[1:]) for way in ways)
    )
    inside = _way_inside(site, broad, trusted_lists(site.app.proxies))
    is_harmful = not is_excused and (inside is not None or not _is_private(broad))
    return Finding(
        subject=f"the web server's trust in {setting.header}",
        message=(
            f"{_extent(texts, broad)} believed when they send {setting.header}. "
            + (
                "Every way in passes another proxy first, so only a neighbour on that network can forge its address."
                if is_excused
                else f"{_who(broad, ways, inside)} can choose its address and get a fresh allowance with each request."
            )
        ),
        advice="List only your proxy's own address here.",
        primary=Label(setting.at, f"believes {listing(texts)}"),
        severity=SEVERITY if is_harmful else Severity.NOTE,
        witness=forged_witness(site.counters, setting.header, f"from an address in {texts[0]}"),
    )


def _extent(texts: list[str], broad: set[Network]) -> str:
    count = sum(found.size for found in broad if found.bits == 32)
    return f"All {f'{count:,} ' if all(found.bits == 32 for found in broad) else ''}addresses of {listing(texts)} are"


def _who(broad: set[Network], ways: Sequence[WayIn], inside: WayIn | None) -> str:
    if inside and inside.at and inside.gateways and any(map(_gateways([inside]).overlap, broad)):
        return (
            f"{basename(inside.at.file)} publishes a port to everyone, and Docker gives its gateway's address, which "
            "is among them, to clients that come over IPv6, or to all when it runs rootless. Such a client"
        )
    may_be_docker = not ways or any(way.gateways for way in ways)
    if may_be_docker and any(map(_gateways(ways).overlap, broad)):
        return "That takes in Docker's gateway, from which outside clients can seem to come. Such a client"
    return "A client that connects from any of them"
