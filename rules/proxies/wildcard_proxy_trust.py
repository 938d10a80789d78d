r"""Every caller is trusted as a proxy, so a client can choose its own address.

Security severity: 7.5
Tags: security, proxies, rate-limiting, external/cwe/cwe-348
Examples run on: Laravel 12.67.0

## What happens

A client sends a new `X-Forwarded-For` value with each request. `$request->ip()` returns that value, so each request
gets a fresh allowance, and the address in logs and allow-lists is the client's choice too.

The finding is an error when the setting trusts every address in the chain, or when the repository shows an open way
in on which the forged value wins. It is a note when a hosting platform makes the setting or does not say what its
router does, when the setting is one choice among several made at run time, and when every deployment is a Compose
stack on whose published ports no forged value wins.

Nothing is reported where only a platform's router can reach the app and no forged value gets past it. So on Heroku,
`*` is right up to Laravel 13.19, and `'REMOTE_ADDR'` on every release.

## Why

Laravel reads `X-Forwarded-For` from the right and stops at the first address that it does not trust.

| Setting | Trusts | Safe only behind a proxy that |
|---|---|---|
| `*` or `**` up to Laravel 13.19, and `REMOTE_ADDR` | whoever connects | appends to the header or replaces it |
| `*` or `**` from Laravel 13.20, and `0.0.0.0/0` | every address | replaces the header |

nginx with `$proxy_add_x_forwarded_for`, Cloudflare and AWS load balancers all append. nginx in front of PHP-FPM
passes the header on untouched.

## How to fix

List the addresses of your proxies: in `$middleware->trustProxies(at: [...])` from Laravel 11, and in the `$proxies`
property of `TrustProxies` before that. To set them from `.env`, read the variable in `config/trustedproxy.php`.
Where the wildcard is the fallback for a config key that does not exist, the finding names that key.

A web server that talks FastCGI to PHP is not a proxy and needs no trust.

If a load balancer has no fixed address, list its own small subnet, and let nothing else connect to the app. On a
hosting platform, the finding names the entries that are right there.

## Bad example

`config/trustedproxy.php`

```php
<?php

return ['proxies' => '*'];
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
from posixpath import basename

from auditor.analysis.addresses import covers_everyone
from auditor.analysis.client_address import shown_ways
from auditor.analysis.forwarding import RequestTrace, Sees, Stop, follow
from auditor.analysis.site import Site
from auditor.analysis.trusted import ADDRESS_HEADERS, CALLER, Trusted, trusted_lists
from auditor.findings.finding import Finding, Label, Severity
from auditor.model.environment import Purpose
from auditor.model.proxies import Header, Idle, Proxy
from auditor.model.release import Feature, Release
from auditor.model.way_in import Handling
from auditor.networks import networks
from auditor.wording import HANDLING

from ._advice import narrowing_advice
from ._evidence import (
    SETTING,
    address_header,
    advised_ways,
    branch_sentence,
    forged_witness,
    is_confirmed,
    is_speculative,
    known_ways,
    lifted_sentence,
    listing,
    may_run_elsewhere,
    open_ways,
    origin_labels,
    platform_ways,
    trust_cause,
    way_labels,
)

SEVERITY = Severity.WARNING
PER_ENVIRONMENT = True

_PLATFORMS = {
    "LARAVEL_CLOUD": "LARAVEL_CLOUD=1",
    "laravel/vapor-core": "laravel/vapor-core",
    "bref/laravel-bridge": "bref/laravel-bridge",
}


def check(site: Site) -> Iterator[Finding]:
    reported = set()
    for trusted in trusted_lists(site.app.proxies):
        if trusted.everyone and trusted.trust.headers & ADDRESS_HEADERS and trusted.trust.at not in reported:
            is_right = _is_right(site, trusted)
            if is_right and not may_run_elsewhere(site):
                continue
            reported.add(trusted.trust.at)
            yield _finding(site, trusted, is_right)


def _is_right(site: Site, trusted: Trusted) -> bool:
    """Whether only a platform's proxies can connect, and no forged value gets past them."""
    ways = platform_ways(site)
    if not ways or not trusted.trust.headers & Header.FOR:
        return False
    return all(_is_harmless(follow(way, trusted), trusted) for way in ways)


def _is_harmless(trace: RequestTrace, trusted: Trusted) -> bool:
    """Whatever a platform's router does to the header, the app cannot trust less than that one."""
    if any(map(_is_fooled, trace.stops)):
        return not trusted.every_hop or trace.stops[-1].handling is Handling.REPLACE
    return not trusted.every_hop if trace.sees is Sees.DEPENDS else trace.sees is not Sees.CLAIM


def _is_fooled(stop: Stop) -> bool:
    """It takes an address from anyone. No list in the app can undo that, and `raw-forwarded-header` reports it."""
    return stop.believes_forgery and any(covers_everyone(networks(each.sources)) for each in stop.hop.real_addresses)


def _is_undocumented(site: Site, trusted: Trusted) -> bool:
    """Whether all that decides is what a platform does not tell of its router."""
    traces = [follow(way, trusted) for way in platform_ways(site)]
    return bool(traces and trusted.trust.headers & Header.FOR) and all(
        trace.sees is Sees.DEPENDS and not trace.way.hops[trace.counted.position].confirmed for trace in traces
    )


def _is_shut_in(site: Site, trusted: Trusted) -> bool:
    """Whether every deployment is a Compose stack whose published ports all give the app the client's address."""
    own = () if site.environment.development else shown_ways(site.environment)
    served = [known_ways(each) for each in site.deployments]
    ways = (*own, *(way for each in served for way in each))
    is_shown = bool(served) and all(served) and bool(trusted.trust.headers & Header.FOR)
    return is_shown and all(way.gateways and follow(way, trusted).sees is Sees.CLIENT for way in ways)


def _finding(site: Site, trusted: Trusted, is_right: bool) -> Finding:
    trust, environment = trusted.trust, site.environment
    culprits = _culprits(trusted)
    written = listing(_PLATFORMS.get(proxy.written, f"'{proxy.written}'") for proxy in culprits)
    ways = platform_ways(site) or shown_ways(environment)
    traces = [follow(way, trusted) for way in ways] if trust.headers & Header.FOR else []
    shown = next((trace for trace in traces if trace.sees is Sees.CLAIM), traces[0] if traces else None)
    is_blocked = shown is not None and shown.sees in (Sees.CLIENT, Sees.PROXY)
    note = "straight to the app, past the proxy" if is_blocked else ""
    witness = forged_witness(site.counters, address_header(trust), note)
    sentences = [_meaning(written, trusted, site.app.release) + ("" if is_right else lifted_sentence(site))]
    if shown:
        sentences.append(_on_the_way(shown))
    is_beside_the_point = environment.stage.purpose is Purpose.DEVELOPMENT and site.deployments
    related = [
        *origin_labels(culprits, trust.at),
        *(way_labels(shown.way) if shown and not is_beside_the_point else ()),
    ]
    advice = narrowing_advice(site, trusted, culprits)
    if is_right:
        advice = "This is right on the platform. If this environment runs there, declare that as its front."
    for idle in site.app.proxies.idle:
        if idle.cause is Idle.ENV_TOO_EARLY and idle.by:
            sentences.append("The value in the env file does not apply, because env() runs here before .env is loaded.")
            related.append(Label(idle.by, "not loaded yet"))
            advice += " Read the variable in config/trustedproxy.php."
            break
    if missed := trust.missed:
        sentences.append(f"It applies because the code reads {missed.key}, which no config defines.")
        related.append(Label(missed.at, "finds nothing"))
        remedy = f"Read {missed.meant} here" if missed.meant else f"Define {missed.key} in the config"
        advice = f"{remedy}, and drop the wildcard that stands in for it. {advice}"
    if doubt := next((each.trust_doubt for each in site.plans if not ways and each != environment), None):
        sentences.append(f"{basename(doubt.at.file)} does not make it safe: {doubt.reason}.")
    return Finding(
        subject=SETTING,
        message=" ".join(sentences) + branch_sentence(trust),
        advice=advice,
        primary=Label(trust.at, "trusts every address" if trusted.every_hop else "trusts whoever connects"),
        related=tuple(related),
        severity=Severity.NOTE if is_right else _severity(site, trusted, culprits),
        witness=witness,
        cause=trust_cause(trusted, culprits),
    )


def _culprits(trusted: Trusted) -> list[Proxy]:
    """The entries that cover everyone, alone or only together."""
    alone = [entry.proxy for entry in trusted.entries if entry.proxy.text == CALLER or covers_everyone(entry.ranges)]
    return alone or [entry.proxy for entry in trusted.entries if entry.ranges]


def _meaning(written: str, trusted: Trusted, release: Release) -> str:
    harm = "can send any X-Forwarded-For and get a fresh allowance with each request"
    if _spans_the_change(trusted, release):
        return (
            f"{written} trusts whoever connects up to Laravel 13.19, and every address from 13.20; composer.json "
            f"allows both. A client that reaches the app directly {harm}, and from 13.20 also through a proxy that "
            "appends to that header."
        )
    on_release = f" on Laravel {release.text}" if _is_star(trusted) else ""
    if trusted.every_hop:
        return f"{written} trusts every address{on_release}. A client {harm}, even through a proxy that appends to it."
    return f"{written} trusts whoever connects{on_release}. A client that reaches the app with no proxy between {harm}."


def _on_the_way(trace: RequestTrace) -> str:
    if trace.sees is Sees.PROXY:
        return f"Here only the last proxy is trusted, so all clients count as {trace.counted.name}."
    if trace.sees is Sees.DEPENDS:
        return f"What {trace.counted.name} does to the header is not known."
    actions = (
        listing(f"{stop.hop.name} {HANDLING[stop.handling]} the header" for stop in trace.stops) if trace.stops else ""
    )
    if trace.sees is Sees.CLIENT:
        return f"Here {actions}, so limits hold only while nothing else can reach the app."
    if not trace.stops:
        return "Here the app takes connections from anywhere."
    return f"Here {actions}, so the forged value wins{'' if _is_certain(trace) else ' unless something removes it'}."


def _severity(site: Site, trusted: Trusted, culprits: list[Proxy]) -> Severity:
    if all(proxy.written in _PLATFORMS for proxy in culprits) or is_speculative(site, trusted.trust):
        return Severity.NOTE
    if _is_undocumented(site, trusted) or _is_shut_in(site, trusted):
        return Severity.NOTE
    if trusted.trust.condition or not trusted.trust.headers & Header.FOR:
        return SEVERITY
    if trusted.every_hop and not _spans_the_change(trusted, site.app.release):
        ways = advised_ways(site)
        is_proven = not ways or any(is_confirmed(way) and follow(way, trusted).sees is Sees.CLAIM for way in ways)
    else:
        traces = (follow(way, trusted) for way in open_ways(site.environment))
        is_proven = any(
            trace.sees is Sees.CLAIM and _is_certain(trace) and _passes_untouched(trace) for trace in traces
        )
    return Severity.ERROR if is_proven else SEVERITY


def _is_certain(trace: RequestTrace) -> bool:
    return trace.way.public and all(stop.handling is not Handling.UNKNOWN for stop in trace.stops)


def _passes_untouched(trace: RequestTrace) -> bool:
    """Then the bypass works under either meaning of `*`."""
    return all(stop.handling is Handling.PASS or not stop.hop.proxies for stop in trace.stops)


def _is_star(trusted: Trusted) -> bool:
    return any(entry.proxy.written in ("*", "**") for entry in trusted.entries)


def _spans_the_change(trusted: Trusted, release: Release) -> bool:
    return _is_star(trusted) and release.has(Feature.WILDCARD_TRUSTS_EVERY_HOP) is None
