r"""A forwarded host or path prefix is believed, so a client may choose where the app's links point.

Security severity: 6.1
Tags: security, proxies, external/cwe/cwe-644
Examples run on: Laravel 12.67.0

## What happens

A client asks for someone's password reset and sends `X-Forwarded-Host: evil.example`. If the proxy passes that on,
the link in the e-mail points to the client's server.

The finding is a warning when web-server config in the repository passes the header on, or when the app's mask leaves
the header out and its release ignores the mask. It stays a note if the app may fix its links with
`URL::forceRootUrl()`, or if only the host is believed and the routes that reset a password are bound to a domain. A
host that `TrustHosts` checks is not reported.

## Why

The default mask believes `X-Forwarded-Host` from a trusted proxy, and from Laravel 11.22 `X-Forwarded-Prefix` too.
nginx passes both on unless told otherwise, and Caddy passes the prefix. `TrustHosts` checks the host, but a prefix of
`@evil.example` gets past it.

Before Laravel 10.17, and with fideloper/proxy from 4.1, a mask that combines several constants is ignored, and all
`X-Forwarded-*` headers are believed.

## How to fix

Believe only what your proxy sets: `headers:` in `$middleware->trustProxies()` from Laravel 11, and the `$headers`
property of `TrustProxies` before that. Before 10.17, use the single constant `Request::HEADER_X_FORWARDED_AWS_ELB`,
which stands for the address, the scheme and the port.

Or clear the headers in the proxy, as `proxy_set_header X-Forwarded-Host ""` does in nginx.

## Bad example

`config/trustedproxy.php`

```php
<?php

return ['proxies' => ['10.0.0.5']];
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
            at: ['10.0.0.5'],
            headers: Request::HEADER_X_FORWARDED_FOR | Request::HEADER_X_FORWARDED_PROTO,
        );
    })
    ->create();
```
"""

from collections.abc import Iterator

from msgspec.structs import replace

from auditor.analysis.forwarding import follow
from auditor.analysis.hosts import checks_hosts, is_bound_to_domains, reset_routes
from auditor.analysis.site import Site
from auditor.analysis.trusted import Trusted, trusted_lists
from auditor.analysis.witnesses import simplest
from auditor.findings.finding import Finding, Label, Severity
from auditor.model.proxies import Header
from auditor.model.way_in import Handling, Hop, WayIn
from auditor.model.witness import Step
from auditor.wording import route_title

from ._advice import safe_headers
from ._evidence import known_ways, listing, plain_step, trust_cause

SEVERITY = Severity.NOTE
PER_ENVIRONMENT = True

_NAMES = {Header.HOST: "X-Forwarded-Host", Header.PREFIX: "X-Forwarded-Prefix"}
_FORGED = {Header.HOST: "evil.example", Header.PREFIX: "@evil.example"}


def check(site: Site) -> Iterator[Finding]:
    proxies, ways = site.app.proxies, known_ways(site.environment)
    for trusted in trusted_lists(proxies):
        believed = [
            header
            for header in _NAMES
            if trusted.trust.headers & header
            and not (header is Header.HOST and checks_hosts(site))
            and not (ways and all(_is_stopped(header, way) for way in ways))
        ]
        if trusted.anyone and believed and not trusted.crashing:
            yield _finding(site, trusted, believed)
            return


def _finding(site: Site, trusted: Trusted, believed: list[Header]) -> Finding:
    trust, release = trusted.trust, site.app.release
    unwanted = [header for header in believed if trust.headers_asked is not None and not trust.headers_asked & header]
    # Laravel 8's stock mask leaves the prefix out, so only an excluded host shows a choice that is overruled.
    is_overruled = Header.HOST in unwanted
    passing = [(header, hop) for header in believed if (hop := _passing_proxy(site, trusted, header))]
    harmful = [header for header, _ in passing] or believed
    names = listing(_NAMES[header] for header in harmful)
    if is_overruled:
        message = f"The mask leaves out X-Forwarded-Host, but Laravel {release.text} ignores a combined mask."
        message += f" It believes {names} from a trusted caller, so a client whose header gets through"
    elif passing:
        message = f"The app believes {names}, and {passing[0][1].name} passes on what the client sends. A client"
    else:
        message = (
            f"The app believes {names} from a trusted caller. Unless the proxy clears what a client sends, a client"
        )
    forced_root = site.app.proxies.urls.forced_root
    is_bound = harmful == [Header.HOST] and is_bound_to_domains(site)
    is_stopped = bool(forced_root) or is_bound
    is_warning = (is_overruled or (bool(passing) and not site.environment.development)) and not is_stopped
    primary = Label(trust.headers_at or trust.at, f"believes {names}")
    related = {hop.at: Label(hop.at, f"passes on {names}") for _, hop in passing if hop.at}
    if trust.at.file != primary.at.file:
        related[trust.at] = Label(trust.at, "these callers are trusted")
    if forced_root:
        related[forced_root] = Label(forced_root, "where this runs, links do not follow the request")
    advice = f"Set the trusted headers to {safe_headers(release)}."
    briefly = "" if is_stopped else f"The app also believes {names}, by which a client may point its links elsewhere."
    return Finding(
        subject="the trusted headers",
        message=f"{message} {_harm(site, is_bound)}",
        advice=advice,
        primary=primary,
        related=tuple(related.values()),
        severity=Severity.WARNING if is_warning else SEVERITY,
        witness=() if is_stopped else _witness(site, harmful[0]),
        cause=replace(trust_cause(trusted), rank=(1,), label=primary.message, message=briefly, advice=advice),
    )


def _harm(site: Site, is_bound: bool) -> str:
    if site.app.proxies.urls.forced_root:
        return "could point links at its own server, but not where the app fixes them with forceRootUrl()."
    resets = reset_routes(site)
    if is_bound:
        bound = f"{route_title(resets[0])} has one" if resets else "each of the app's own has one"
        return f"can point links at its own server only on a route with no domain, and {bound}."
    return f"can point generated links{', such as a password reset,' if resets else ''} at its own server."


def _handling(header: Header, hop: Hop) -> Handling:
    return hop.forwarded_host if header is Header.HOST else hop.forwarded_prefix


def _is_stopped(header: Header, way: WayIn) -> bool:
    return any(_handling(header, hop) in (Handling.REPLACE, Handling.REMOVE) for hop in way.hops)


def _passing_proxy(site: Site, trusted: Trusted, header: Header) -> Hop | None:
    """A trusted proxy that the repository configures, on a way along which the client's value stays first."""
    for way in site.environment.ways_in:
        proxies = [hop for hop in way.hops if hop.proxies and hop.at and (hop.rewrites or not way.sole)]
        keeps = all(_handling(header, hop) in (Handling.PASS, Handling.APPEND) for hop in way.hops)
        if proxies and keeps and follow(way, trusted).stops[-1].trusted is not False:
            return proxies[-1]
    return None


def _witness(site: Site, header: Header) -> tuple[Step, ...]:
    routes = [route for route in site.app.routes if route.guests and not route.domain and route.origin == "app"]
    if not routes:
        return ()
    note = "through the proxy, on a test copy: links that the app makes or caches now lead to evil.example"
    step = plain_step(simplest(routes), 200, ((_NAMES[header], _FORGED[header]),), note)
    return (replace(step, finds=_FORGED[header]),)
