r"""An entry of the trusted hosts lets a stranger's host in, or keeps the site's own out.

Security severity: 5.3
Tags: security, configuration, external/cwe/cwe-625
Examples run on: Laravel 12.67.0

## What happens

With `shop.example` on the list, a request with `Host: shop.example.evil.example` passes. Links that the app makes for
it, such as a password reset, lead to that host. This is a note if the app fixes its links with `URL::forceRootUrl()`.

An entry with a scheme, a port, a comma or a space matches no host. If no other entry does, every request that reads
its host is refused, which is an error. `*.shop.example` does not compile, so a request that gets as far as that entry
answers 500, which is an error too.

A list is never applied if the middleware skips it while a cache entry is missing, and only `hosts()` writes that entry.

Having no list is not reported, since the web server may refuse foreign hosts. An environment for development is not
judged, unless it is the example from which a deployment would be made.

## Why

Each entry is a regular expression, without delimiters, that may match anywhere in the host name. The name has no
scheme and no port. This holds for `trustHosts()`, for the `hosts()` method of a `TrustHosts` class and for
`Request::setTrustedHosts()`. The middleware checks nothing while `APP_ENV` is `local`.

## How to fix

Anchor each entry and escape its dots: `'^shop\.example$'`, or `'^(.+\.)?shop\.example$'` with subdomains. For a name
from the config, write `'^'.preg_quote($host).'$'`.

`trustHosts()` with no list trusts the host of `APP_URL` and its subdomains, and nothing else.

## Bad example

`bootstrap/app.php`

```php
<?php

use Illuminate\Foundation\Application;

return Application::configure(basePath: dirname(__DIR__))
    ->withRouting(web: __DIR__.'/../routes/web.php')
    ->withMiddleware(fn ($middleware) => $middleware->trustHosts(at: ['shop.example']))
    ->create();
```

## Good example

`bootstrap/app.php`

```php
<?php

use Illuminate\Foundation\Application;

return Application::configure(basePath: dirname(__DIR__))
    ->withRouting(web: __DIR__.'/../routes/web.php')
    ->withMiddleware(fn ($middleware) => $middleware->trustHosts(at: ['^shop\.example$']))
    ->create();
```
"""

import re
from collections.abc import Iterator

from auditor.analysis.host_patterns import Flaw, Verdict, judge_pattern
from auditor.analysis.hosts import closed_gate
from auditor.analysis.site import Site
from auditor.analysis.witnesses import simplest
from auditor.findings.finding import Finding, Label, Severity, value_source
from auditor.model.proxies import CacheGate, HostList, HostPattern
from auditor.model.witness import Step
from auditor.wording import route_method

SEVERITY = Severity.WARNING
PER_ENVIRONMENT = True

_MAX_ENTRIES = 200
_STOCK = r"\^\(\.\+\\\.\)\?(?:\w|\\[.-])+\$"  # what Laravel makes of app.url

Judged = list[tuple[HostPattern, Verdict]]


def check(site: Site) -> Iterator[Finding]:
    hosts = site.app.proxies.urls.hosts
    if hosts is None or not (site.environment.stands_in or (site.environment.deployed and hosts.enforced)):
        return
    if gate := closed_gate(site):
        yield _skipped(site, hosts, gate)
        return
    written = [each for each in hosts.patterns if not re.fullmatch(_STOCK, each.text)]
    judged = [(each, judge_pattern(each.text)) for each in written[:_MAX_ENTRIES]]
    for flaw, describe in ((Flaw.BROKEN, _broken), (Flaw.DEAD, _dead), (Flaw.LOOSE, _loose)):
        if flaw is Flaw.DEAD and site.environment.made_from and not hosts.sure:
            continue  # the URL is supplied at deployment, so the example file judges which hosts are let in
        if flawed := [(pattern, verdict) for pattern, verdict in judged if verdict.flaw is flaw]:
            yield describe(site, hosts, flawed)


def _skipped(site: Site, hosts: HostList, gate: CacheGate) -> Finding:
    forced_root = site.app.proxies.urls.forced_root
    harm = "" if forced_root else " A client can point at any host each link that the app builds from its request."
    return Finding(
        subject="a list of trusted hosts that is skipped",
        message=(
            "The trusted hosts are never checked: the middleware skips the check while the cache lacks this entry, and "
            f"only the check writes it.{harm}"
        ),
        advice="Work the value out before this test, as hosts() does, so that an empty cache does not skip the check.",
        primary=Label(gate.at, "always finds nothing"),
        related=(Label(hosts.at, "writes the entry, and never runs"),),
        severity=Severity.NOTE if forced_root else SEVERITY,
        witness=() if forced_root else _witness(site, "evil.example"),
    )


def _broken(site: Site, hosts: HostList, flawed: Judged) -> Finding:
    pattern = flawed[0][0]
    whom = "every request" if pattern == hosts.patterns[0] else "a request whose host no earlier entry matches"
    primary, *related = _labels(hosts, flawed, "does not compile")
    return Finding(
        subject="a trusted host that does not compile",
        message=f"'{pattern.text}' is not a regular expression, so {whom} answers 500 once the app reads its host.",
        advice=_advice(pattern.text),
        primary=primary,
        related=tuple(related),
        severity=Severity.ERROR,
    )


def _dead(site: Site, hosts: HostList, flawed: Judged) -> Finding:
    pattern, verdict = flawed[0]
    is_outage = hosts.sure and len(flawed) == len(hosts.patterns)
    stock = [each.text for each in hosts.patterns if re.fullmatch(_STOCK, each.text)]
    is_covered = all(any(re.search(text, _bare(each.hosts[0])) for text in stock) for _, each in flawed)
    if is_outage:
        outcome = "No entry matches any, so every request is refused once the app reads its host."
    elif is_covered:
        outcome = "Another entry lets that host in."
    else:
        outcome = "Requests for that host are refused unless another entry matches it."
    primary, *related = _labels(hosts, flawed, "matches no host")
    return Finding(
        subject="a trusted host that matches nothing",
        message=f"'{pattern.text}' matches no host name, which has no scheme, port, slash, comma or space. {outcome}",
        advice=_advice(verdict.hosts[0]),
        primary=primary,
        related=tuple(related),
        severity=Severity.ERROR if is_outage else Severity.NOTE if is_covered else SEVERITY,
    )


def _loose(site: Site, hosts: HostList, flawed: Judged) -> Finding:
    flawed = sorted(flawed, key=lambda each: not each[0].text.strip("^")[:1].isalpha())  # a name shows it best
    pattern, verdict = flawed[0]
    forced_root = site.app.proxies.urls.forced_root
    message = f"'{pattern.text}' is a regular expression, and also matches the host {verdict.stranger}."
    primary, *related = _labels(hosts, flawed, "matches other hosts too")
    if forced_root:
        related.append(Label(forced_root, "links do not follow the request's host"))
    else:
        message += " A client who sends that host can point at it each link that the app builds from the request."
    advice = _advice(pattern.text if pattern.text.startswith("[:") else next(iter(verdict.hosts), ""))
    if hosts.conditional:
        advice += " The list is applied only on a condition, and a request that skips it can send any host."
    return Finding(
        subject="a trusted host that matches too much",
        message=message,
        advice=advice,
        primary=primary,
        related=tuple(related),
        severity=Severity.NOTE if forced_root else SEVERITY,
        witness=() if forced_root else _witness(site, verdict.stranger),
    )


def _labels(hosts: HostList, flawed: Judged, message: str) -> list[Label]:
    """Each entry where the list's own file has it, and then where the first one comes from."""
    places = (next((at for at in each.origin if at.file == hosts.at.file), hosts.at) for each, _ in flawed[:5])
    labels = [Label(at, message) for at in dict.fromkeys(places)]
    sources = [at for at in flawed[0][0].origin if at.file != hosts.at.file]
    return labels + [value_source(at) for at in sources[:1]]


def _bare(written: str) -> str:
    """The first host name in a URL, a list or a wildcard."""
    name = re.search(r"[\w-]+(?:\.[\w-]+)*", written.rpartition("://")[2].replace("\\", ""))
    return name[0].lower() if name else "shop.example"


def _advice(written: str) -> str:
    subdomains = r"(.+\.)?" if written.lstrip("^").startswith("*") else ""
    escaped = _bare(written).replace(".", r"\.")
    if address := re.fullmatch(r"\[([\da-f:]*:[\da-f:]*)\]", written):
        escaped = rf"\[{address[1]}\]"
    return f"Give each host an entry of its own, anchored and with its dots escaped, such as '^{subdomains}{escaped}$'."


def _witness(site: Site, host: str) -> tuple[Step, ...]:
    routes = [route for route in site.app.routes if route.guests and not route.domain and route.origin == "app"]
    if not routes:
        return ()
    route, note = simplest(routes), f"links that the app makes for this request lead to {host}"
    return (Step(route_method(route), route.uri, 1, ((200, 1),), None, (("Host", host),), note=note, finds=host),)
