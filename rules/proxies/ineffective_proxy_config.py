r"""A proxy setting never takes effect, matches nothing, or crashes.

Security severity: 4.3
Tags: security, proxies, rate-limiting, external/cwe/cwe-15
Examples run on: Laravel 12.67.0

## What happens

The source names a proxy and Laravel does not trust it. Every client behind that proxy then has the proxy's address,
so they all share one allowance. A setting that crashes requests is an error. A leftover class is a note, and so is
an early `env()` whose variable is in no env file, or is exported by Compose.

## Why

- `env()` in `withMiddleware` runs before `.env` is loaded, and sees only process variables. Feature tests load `.env`
  first, so they pass. `config()` and `app()->environment()` crash there.
- `*` is a wildcard only as the whole value. `['*']`, which `explode(',', '*')` gives, matches nothing.
- An entry is one address or one CIDR range. Host names, ports, spaces, `0.0.0.0` and `10.0.*.*` match nothing. A `null`
  entry, a dotted mask and two ranges in one entry crash.
- `TrustProxies::at()` beats the `$proxies` property, which beats `config/trustedproxy.php`. Nothing is merged.
- `TrustProxies` resets whatever `Request::setTrustedProxies()` set before it.
- No setting is read unless `TrustProxies` is in the global middleware, and Laravel itself reads no `TRUSTED_PROXIES`.
- Global middleware that runs before `TrustProxies`, as `prepend()` makes it, gets the proxy's address from `ip()`.
- `Request::HEADER_X_FORWARDED_ALL` is gone from Laravel 9 on, and a class that extends fideloper/proxy's crashes once
  that package is removed.

## How to fix

Keep one setting. To take it from the environment, read the variable in `config/trustedproxy.php` and leave it a
string, because Laravel splits it on commas. Laravel 8.83.3 and 9.3.1 and later read that file, in both layouts, as
does fideloper/proxy.

## Bad example

`config/trustedproxy.php`

```php
<?php

return ['proxies' => ['nginx']];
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
        $middleware->trustProxies(headers: Request::HEADER_X_FORWARDED_FOR | Request::HEADER_X_FORWARDED_PROTO);
    })
    ->create();
```

`config/trustedproxy.php`

```php
<?php

return ['proxies' => env('TRUSTED_PROXIES', '10.0.0.5')];
```
"""

from collections.abc import Iterator

from auditor.analysis.site import Site
from auditor.analysis.trusted import PRIVATE_KEYWORDS, UNSPECIFIED, Trusted, trusted_lists
from auditor.analysis.witnesses import simplest
from auditor.findings.finding import Finding, Label, Severity
from auditor.model.environment import Environment
from auditor.model.proxies import Idle, IdleSetting
from auditor.model.witness import Step

from ._advice import header_advice, proxies_to_trust
from ._evidence import (
    SETTING,
    advised_ways,
    is_harmless,
    is_speculative,
    listing,
    origin_labels,
    plain_step,
    pooled_witness,
)

SEVERITY = Severity.WARNING
PER_ENVIRONMENT = True

_POOLED = "Behind a proxy, all clients share its address and so one allowance."
_IN_CONFIG = "Read the variable in config/trustedproxy.php: return ['proxies' => env('{name}', [])];"
_CAUSES = {
    Idle.LEFTOVER_CLASS: "nothing registers this class",
    Idle.NO_MIDDLEWARE: "TrustProxies is not in the global middleware",
    Idle.UNREAD_CONFIG: "this release of Laravel does not read config/trustedproxy.php",
    Idle.OVERRIDDEN: "another setting wins",
    Idle.WIPED: "TrustProxies runs later and resets it",
    Idle.ENV_TOO_EARLY: "env() runs here before .env is loaded",
    Idle.FATAL_TOO_EARLY: "this runs before the config is loaded, and crashes",
    Idle.UNREAD_VARIABLE: "nothing in the app reads this variable",
    Idle.NOT_A_LIST: "this is neither a string nor a list",
}
_ADVICE = {
    Idle.LEFTOVER_CLASS: "Delete the class. If it is needed, register it, with {proxies}.",
    Idle.NO_MIDDLEWARE: "Put TrustProxies in the global middleware and list {proxies}, or delete this.",
    Idle.UNREAD_CONFIG: "List {proxies} in the $proxies property of TrustProxies.",
    Idle.OVERRIDDEN: "Keep one setting, with all of your proxies in it.",
    Idle.WIPED: "List the proxies in the settings of TrustProxies instead.",
    Idle.ENV_TOO_EARLY: _IN_CONFIG,
    Idle.FATAL_TOO_EARLY: "Make this setting in config/trustedproxy.php, where the environment is known.",
    Idle.UNREAD_VARIABLE: _IN_CONFIG,
    Idle.NOT_A_LIST: "Give the proxies as a list of addresses, or as one string with commas.",
}
_BY = {Idle.OVERRIDDEN: "this one wins", Idle.WIPED: "this resets it", Idle.ENV_TOO_EARLY: "not loaded yet"}
_PRIMARY = {
    Idle.ENV_TOO_EARLY: "does not see .env",
    Idle.FATAL_TOO_EARLY: "crashes",
    Idle.UNREAD_VARIABLE: "no proxies are configured",
}
_LEFT_BEHIND = {
    Idle.REMOVED_CONSTANT: (
        "Request::{} does not exist from Laravel 9 on",
        "Name the headers that your proxy sets, such as Request::HEADER_X_FORWARDED_FOR | "
        "Request::HEADER_X_FORWARDED_PROTO.",
    ),
    Idle.REMOVED_PARENT: (
        "this class extends that of {}, which is not installed",
        "Extend Illuminate\\Http\\Middleware\\TrustProxies instead.",
    ),
}
_OF_VARIABLES = (Idle.ENV_TOO_EARLY, Idle.UNREAD_VARIABLE)


def check(site: Site) -> Iterator[Finding]:
    branches = trusted_lists(site.app.proxies)
    for idle in site.app.proxies.idle:
        if idle.cause is Idle.TOO_LATE:
            yield _too_late(idle)
        elif idle.cause in _LEFT_BEHIND:
            yield _left_behind(site, idle)
        # A wildcard that stands in for the unread variable is reported as a wildcard.
        elif not (idle.cause is Idle.ENV_TOO_EARLY and any(trusted.everyone for trusted in branches)):
            yield _idle(site, idle, trusts_nobody=all(trusted.summary == "nobody" for trusted in branches))
    reported = set()
    for trusted in branches:
        if trusted.trust.at in reported or is_speculative(site, trusted.trust):
            continue
        if trusted.crashing or (trusted.useless and not trusted.everyone):
            reported.add(trusted.trust.at)
            yield _crashing(site, trusted) if trusted.crashing else _unmatched(site, trusted)


def _idle(site: Site, idle: IdleSetting, trusts_nobody: bool) -> Finding:
    environment = site.environment
    named = f"The variable {idle.written}" if idle.cause in _OF_VARIABLES else f"The proxy setting '{idle.written}'"
    message = f"{named} has no effect: {_CAUSES[idle.cause]}."
    severity = Severity.NOTE if is_harmless(idle, environment) else SEVERITY
    witness: tuple[Step, ...] = ()
    if idle.cause is Idle.FATAL_TOO_EARLY:
        message = "Every web request fails: the proxy setting needs the config, which is not loaded when this runs."
        severity, witness = Severity.ERROR, _crash_witness(site)
    elif idle.cause is Idle.ENV_TOO_EARLY and (severity is Severity.NOTE or _is_exported(idle.written, environment)):
        message = f"{idle.written} works only as a process variable: {_CAUSES[idle.cause]}."
        severity = Severity.NOTE
    elif trusts_nobody and severity is SEVERITY:
        message, witness = f"{message} {_POOLED}", pooled_witness(site.counters)
    return Finding(
        subject=f"a proxy setting ({idle.cause.name.lower()})",
        message=message,
        advice=_ADVICE[idle.cause].format(name=idle.written, proxies=proxies_to_trust(site, advised_ways(site))),
        primary=Label(idle.at, _PRIMARY.get(idle.cause, "has no effect")),
        related=(Label(idle.by, _BY.get(idle.cause, "set here")),) if idle.by and idle.by != idle.at else (),
        severity=severity,
        witness=witness,
    )


def _too_late(idle: IdleSetting) -> Finding:
    return Finding(
        subject=f"{idle.written} before the trusted proxies",
        message=f"{idle.written} counts by address, and runs before TrustProxies has said whom to believe. {_POOLED}",
        advice="Run it after TrustProxies: append it to the global middleware.",
        primary=Label(idle.at, "runs before TrustProxies"),
        related=(Label(idle.by, "not in force yet"),) if idle.by else (),
        severity=SEVERITY,
    )


def _left_behind(site: Site, idle: IdleSetting) -> Finding:
    cause, advice = _LEFT_BEHIND[idle.cause]
    return Finding(
        subject=f"a proxy setting ({idle.cause.name.lower()})",
        message=f"Every web request fails: {cause.format(idle.written)}.",
        advice=advice,
        primary=Label(idle.at, "crashes"),
        severity=Severity.ERROR,
        witness=_crash_witness(site),
    )


def _is_exported(name: str, environment: Environment) -> bool:
    """Whether each deployment makes it a process variable wherever this env file is used."""
    return bool(environment.loaded_by) and all(name in service.process for service in environment.loaded_by)


def _crashing(site: Site, trusted: Trusted) -> Finding:
    entries = listing("null" if proxy.text is None else f"'{proxy.text}'" for proxy in trusted.crashing)
    # Symfony stops at the first entry that matches, so callers listed before the bad one are spared.
    crashing = set(trusted.crashing)
    first = next(place for place, entry in enumerate(trusted.entries) if entry.proxy in crashing)
    spares_some = any(entry.ranges for entry in trusted.entries[:first])
    whom = "a request with any address that no earlier entry matches" if spares_some else "every request"
    return Finding(
        subject=SETTING,
        message=f"Laravel answers 500 to {whom}: it cannot match an address against the trusted proxy {entries}.",
        advice="Make each entry one address or one range such as 10.0.0.0/28, and leave out those that are not set.",
        primary=Label(trusted.trust.at, f"holds {entries}"),
        related=origin_labels(trusted.crashing, trusted.trust.at),
        severity=SEVERITY if trusted.trust.condition else Severity.ERROR,
        witness=_crash_witness(site),
    )


def _unmatched(site: Site, trusted: Trusted) -> Finding:
    texts = [proxy.text or "" for proxy in trusted.useless]
    entries = listing(f"'{text}'" for text in texts)
    pools = trusted.summary == "nobody"
    message = f"The trusted proxy {entries} matches no address: {_reason(texts[0])}."
    advice = f"List {proxies_to_trust(site, advised_ways(site))}, with one address or range in each entry."
    return Finding(
        subject=SETTING,
        message=f"{message} {_POOLED}" if pools else message,
        advice=advice + header_advice(site, trusted.trust),
        primary=Label(trusted.trust.at, f"holds {entries}"),
        related=origin_labels(trusted.useless, trusted.trust.at),
        witness=pooled_witness(site.counters) if pools else (),
        severity=SEVERITY,
    )


def _reason(text: str) -> str:
    if text.strip() in ("*", "**"):
        return "it is a wildcard only as the whole value, and not inside a list"
    if text in UNSPECIFIED:
        return "it is one address, from which nobody connects, and not a wildcard"
    if text in PRIVATE_KEYWORDS:
        return "this release of Symfony does not know that word"
    if "," in text or text.split() != [text]:
        return "the entries of a list are neither split nor trimmed"
    return "an entry must be an IP address or a CIDR range"


def _crash_witness(site: Site) -> tuple[Step, ...]:
    """A throttle asks for the client's address, so a throttled route is sure to fail."""
    routes = [route for route in site.counters.throttled if route.guests]
    return (plain_step(simplest(routes), 500),) if routes else ()
