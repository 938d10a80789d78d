r"""The client can choose its own key, and so get a fresh allowance.

Security severity: 7.5
Tags: security, rate-limiting, external/cwe/cwe-807
Examples run on: Laravel 12.67.0

## What happens

A client that sends a new value with each request is never refused. Adding the address to the key does not help: a new
value still makes a new key. This applies to named limiters, throttle subclasses and hand-written limiters.

A guest's session id is such a value, since a client that sends no cookie gets a new one. So is the letter case of an
email address in a login's key, if the login puts the address in lower case or MySQL's collation ignores case.

Otherwise the rule is quiet when the input names the account under attack, and when the client cannot forge
it: an encrypted cookie, a signed address, a value that middleware always replaces, or a header that the hosting
platform sets, such as `Fly-Client-IP`. It is a note when the value seems to be checked, by other middleware or against
a list or a table; when a form field may name what is under attack, as the id of a record does; or when the route
has another limit that the client cannot dodge.

## Why

Headers, cookies and form fields are whatever the client sends. That includes `X-Forwarded-For` and `CF-Connecting-IP`
when you read them yourself: the trusted proxies apply only to `$request->ip()`.

## How to fix

Key the limit by `$request->ip()` or by the signed-in user. Behind a proxy, list it as trusted so that `ip()` gives the
client's address. To count by API key, authenticate first and use the id of the key that was found. Put an account's
name through `Str::lower()`.

## Bad example

`app/Providers/AppServiceProvider.php`

```php
<?php

namespace App\Providers;

use Illuminate\Cache\RateLimiting\Limit;
use Illuminate\Support\Facades\RateLimiter;
use Illuminate\Support\ServiceProvider;

class AppServiceProvider extends ServiceProvider
{
    public function boot(): void
    {
        RateLimiter::for('votes', fn ($request) => Limit::perHour(5)->by($request->header('X-Device-Id')));
    }
}
```

`routes/web.php`

```php
<?php

Route::post('/vote', fn () => 'counted')->middleware('throttle:votes');
```

## Good example

`app/Providers/AppServiceProvider.php`

```php
<?php

namespace App\Providers;

use Illuminate\Cache\RateLimiting\Limit;
use Illuminate\Support\Facades\RateLimiter;
use Illuminate\Support\ServiceProvider;

class AppServiceProvider extends ServiceProvider
{
    public function boot(): void
    {
        RateLimiter::for('votes', fn ($request) => Limit::perHour(5)->by($request->ip()));
    }
}
```

`routes/web.php`

```php
<?php

Route::post('/vote', fn () => 'counted')->middleware('throttle:votes');
```
"""

import re
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from auditor.analysis.client_address import is_vouched_for
from auditor.analysis.site import Site
from auditor.analysis.witnesses import Simulation
from auditor.findings.finding import Finding, Label, Severity
from auditor.model.keys import (
    CHOSEN_BY_CLIENT,
    KeyPart,
    Limit,
    Part,
    VettedPart,
    is_session_id,
    is_shared,
    names_account,
    names_address,
)
from auditor.model.routes import Route
from auditor.model.witness import Step
from auditor.wording import PARTS, capitalised

from ._letter_case import case_findings
from ._uses import Use, UseGroup, allowance, grouped, strict_limits, uses

SEVERITY = Severity.WARNING

_OF_THE_CLIENT = (
    r"device|client|session|visitor|guest|request|install|browser|machine|agent|finger|anonym|uuid|nonce|query string"
    r"|key|token|pass|code|otp|(?:^|[_.])(?:ip|app|uid)(?:$|[_.])"
)
_OF_A_LINK = r"^(?:invit\w*|reset_)?token$"  # too long to guess, so it names an invitation or the like
_RECORD = r"(?:^|[_.])(?:id|uuid|slug)$"
_CREDENTIAL = r"authorization|key|token"


def check(site: Site) -> Iterator[Finding]:
    found = (((use.identity, part), use) for use in uses(site) for part in _chosen_first(use) if use.served)
    for (_, part), group in grouped(found).items():
        if _is_set_by_router(site, part):
            continue
        unchecked = [use for use in group.members if _vetting(use, _limit_with(use, part)[0], part) is None]
        yield _finding(site, UseGroup(unchecked) if unchecked else group, part)
    yield from case_findings(site)


def _is_set_by_router(site: Site, part: KeyPart) -> bool:
    """In each deployment, nobody can go round a proxy that puts the client's address in this header."""
    if part.kind is not Part.HEADER or not site.deployments:
        return False
    places = (place for each in site.deployments for place in (() if each.ways_in else each.loaded_by) or (each,))
    return all(all(way.sole for way in each.ways_in) and is_vouched_for(part.name, each.ways_in) for each in places)


def _limit_with(use: Use, part: KeyPart) -> tuple[Limit, tuple[Limit, ...]]:
    """A limit that has the part in its key, for choice one in which it is not checked, and the list that it is in."""
    found = (each for each in use.limits() if part in each[0].key)
    return min(found, key=lambda each: _vetting(use, each[0], part) is not None)


def _chosen_first(use: Use) -> list[KeyPart]:
    """One part at most, since one change to the key removes them all."""
    free = [(part, limit) for limit, _ in use.limits() for part in limit.key if _is_free(use, part)]
    unchecked = [part for part, limit in free if _vetting(use, limit, part) is None]
    return (unchecked or [part for part, _ in free])[:1]


def _vetting(use: Use, limit: Limit, part: KeyPart) -> VettedPart | None:
    by_middleware = () if is_session_id(part) else use.routes[0].vetted
    return next(_vettings((*limit.vetted, *by_middleware), part), None)


def _vettings(vetted: Iterable[VettedPart], part: KeyPart) -> Iterator[VettedPart]:
    return (each for each in vetted if KeyPart(each.kind, each.name) == part)


def _is_free(use: Use, part: KeyPart) -> bool:
    if is_session_id(part):
        return not use.signed_in
    if part.kind not in CHOSEN_BY_CLIENT or not part.name or names_account(part):
        return False
    if any(each.proven for each in _vettings(use.routes[0].vetted, part)):
        return False
    if use.signed_in and re.search(_CREDENTIAL, part.name.lower()):
        return False
    return part.kind is not Part.INPUT or not all(f"{{{part.name}}}" in route.uri for route in use.routes)


def _may_name_target(part: KeyPart, limit: Limit) -> bool:
    """The id of a record, or a field that stands beside the address as a login field does."""
    name = part.name.lower()
    beside_address = any(other.kind in (Part.ADDRESS, Part.PEER) for other in limit.key)
    is_link = beside_address and re.search(_OF_A_LINK, name)
    of_the_client = not is_link and re.search(_OF_THE_CLIENT, re.sub(r"(?<=.)[_.]uuid$", "", name))
    return part.kind is Part.INPUT and not of_the_client and bool(beside_address or re.search(_RECORD, name))


def _is_sound(use: Use, limit: Limit) -> bool:
    return not is_shared(limit.key) and not any(
        _is_free(use, part) and not _vetting(use, limit, part) for part in limit.key
    )


def _finding(site: Site, group: UseGroup, part: KeyPart) -> Finding:
    use = group.use
    limit, outcome = _limit_with(use, part)
    vetting = _vetting(use, limit, part)
    backed = any(_is_sound(use, other) for other in outcome) or all(
        any(other.at != limit.at and _is_sound(use, other) for other in strict_limits(site, route))
        for route in group.routes
    )
    advice = "Key the limit by $request->ip() or by the signed-in user."
    if names_address(part.name):
        advice = "Use $request->ip(), and list the proxy that sets this header as trusted."
    elif part == KeyPart(Part.INPUT, "ip"):
        advice = "Write $request->ip(): without the brackets it is a form field."
    at, chosen = limit.keyed_at or limit.at, f"the {PARTS[part.kind]} '{part.name}', which the client chooses"
    is_doubtful = _may_name_target(part, limit)
    if is_session_id(part):
        chosen = "the session, and a guest who sends no cookie gets a new one"
        # As in the starter kits, where it stands in for an account that the request or the session does not name.
        others = (each for other, _ in use.limits() if part not in other.key for each in other.key)
        is_doubtful = any(names_account(each) or each.kind is Part.SESSION for each in others)
    caveats, labels = ", up to the other limit on the route" * backed, []
    if vetting:
        caveats += ", unless what looks like a check of the value keeps out new ones"
        labels.append(Label(vetting.at, "this looks like a check"))
    return Finding(
        subject=f"{use.limiter.name} by {part.name}",
        message=f"{capitalised(use.title)} counts by {chosen}. On {group.coverage}, each new value gets a fresh "
        f"{allowance(limit)}{caveats}.",
        advice=advice,
        primary=Label(at, "the client chooses this key"),
        related=group.context(at, *labels),
        severity=Severity.NOTE if backed or vetting or is_doubtful else SEVERITY,
        witness=() if vetting else _witness(site, group, part, limit),
    )


def _witness(site: Site, group: UseGroup, part: KeyPart, limit: Limit) -> tuple[Step, ...]:
    if is_session_id(part):
        count, cookieless = (limit.attempts or 0) + 1, replace(group.use.client, changing=(Part.SESSION, Part.COOKIE))
        note = "the last one should be refused"
        return group.witness(site, lambda each, route: 1 < count == each.send(route, count, cookieless, note=note))
    values = ("203.0.113.1", "203.0.113.2") if names_address(part.name) else ("one", "two")
    first, second = (replace(group.use.client, fixed=((part.kind, value),)) for value in values)

    def play(simulation: Simulation, route: Route) -> bool:
        simulation.exhaust(route, first)
        return simulation.send(route, 1, second, note="the same client, with another value") == 1

    return tuple(_sending(step, part, value) for step, value in zip(group.witness(site, play), values, strict=False))


def _sending(step: Step, part: KeyPart, value: str) -> Step:
    if part.kind is Part.INPUT:
        name, *inner = part.name.replace(" ", "_").split(".")
        return replace(step, uri=f"{step.uri}?{name}{''.join(f'%5B{each}%5D' for each in inner)}={value}")
    if part.kind is Part.COOKIE:
        return replace(step, headers=(("Cookie", f"{part.name}={value}"),))
    return replace(step, headers=((part.name, f"Bearer {value}" if part.name == "Authorization" else value),))
