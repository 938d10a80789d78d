r"""With no proxies configured, a Forge or Vapor host name makes Laravel trust every caller.

Security severity: 3.7
Tags: security, proxies, rate-limiting, external/cwe/cwe-348
Examples run on: Laravel 12.67.0

## What happens

A client sends `Host: x.on-forge.com` and a new `X-Forwarded-For` value with each request, and never meets a limit.
This works wherever the web server hands requests for unknown host names to the app.

## Why

Since 9.52.21, 10.49.1, 11.45.2 and 12.22.0, `TrustProxies` acts as if it were set to `*` when nothing is configured
and the host name ends in `.on-forge.com` or `.on-vapor.com`. The client chooses the host name.

## How to fix

List your proxies. If you have none, set `proxies` to an empty list in `config/trustedproxy.php`. An empty `$proxies`
property and `trustProxies(at: [])` do not help, because Laravel reads both as "not set".

`$middleware->trustHosts()` from Laravel 11, or the `TrustHosts` middleware before that, closes it too. So does a web
server that refuses unknown host names.

## Bad example

`config/trustedproxy.php`

```php
<?php

return ['proxies' => env('TRUSTED_PROXIES')];
```

## Good example

`config/trustedproxy.php`

```php
<?php

return ['proxies' => env('TRUSTED_PROXIES', [])];
```
"""

from collections.abc import Iterator

from auditor.analysis.site import Site
from auditor.findings.finding import Finding, Label, Severity
from auditor.model.proxies import Header, Idle
from auditor.model.release import Feature

from ._evidence import SETTING

SEVERITY = Severity.NOTE


def check(site: Site) -> Iterator[Finding]:
    proxies, release = site.app.proxies, site.app.release
    affected = release.has(Feature.HOST_SUFFIX_TRUST)
    trust = next((trust for trust in proxies.trusts if trust.by_host_suffix and trust.headers & Header.FOR), None)
    if trust is None or affected is False or proxies.trusts_hosts:
        return
    if any(idle.cause is not Idle.LEFTOVER_CLASS for idle in proxies.idle):
        return  # a setting that fails is the cause, and is reported as that
    releases = "" if affected else f" on newer releases of Laravel {release.text}"
    yield Finding(
        subject=SETTING,
        message=f"With no proxies set, a Forge or Vapor Host lets a client forge its address{releases}.",
        advice="List your proxies, or with none set 'proxies' => [] in config/trustedproxy.php.",
        primary=Label(trust.at, "no proxies are configured"),
        severity=SEVERITY,
    )
