r"""All clients, or all guests, share one allowance.

Security severity: 5.3
Tags: security, rate-limiting, external/cwe/cwe-770
Examples run on: Laravel 12.67.0

## What happens

One client can use up the limit, and everybody else then gets a 429 until the window ends. Ordinary traffic does the
same once the site is busy enough. This applies to named limiters, throttle subclasses, and limiters in middleware,
actions, components and services.

It is a note when the sharing looks intended: a named limiter's key is a constant that you wrote, or the same list also
has a limit for each client. A constant key in other code is a warning if the allowance is the size of one person's, at
most 10 a minute, unless the key says that it is for all, the code calls another service or the route is for admins.
It is a note too if the code only skips some work, such as an alert, and refuses nobody.

## Why

A named limiter counts by its name and the value given to `by()`. With no `by()`, that is one counter.
`by($request->user()?->id)` is null for every guest. It is null for signed-in users too if the throttle runs before the
middleware that signs them in, and Laravel moves throttles ahead of middleware that is not in its priority list.

`REMOTE_ADDR` is whoever connects. Behind a proxy that is the proxy, even a trusted one: only `$request->ip()` reads
the forwarded address. This is a note when nothing but a wildcard suggests that there is a proxy.

## How to fix

Give `by()` a value for every client: the user's id, and the address where there is no user. For a limit that is meant
to cover everyone, write a constant such as `by('all')`.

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
        RateLimiter::for('search', fn () => Limit::perMinute(30));
    }
}
```

`routes/web.php`

```php
<?php

Route::get('/search', fn () => 'results')->middleware('throttle:search');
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
        RateLimiter::for('search', fn ($request) => Limit::perMinute(30)->by($request->user()?->id ?: $request->ip()));
    }
}
```

`routes/web.php`

```php
<?php

Route::get('/search', fn () => 'results')->middleware('throttle:search');
```
"""

import re
from collections.abc import Iterator
from itertools import chain

from msgspec import Struct
from msgspec.structs import replace

from auditor.analysis.forwarding import Sees, follow
from auditor.analysis.site import Site
from auditor.analysis.trusted import trusted_lists
from auditor.findings.finding import Finding, Label, Severity
from auditor.model.access import writing
from auditor.model.effects import Backend, HandLimiter
from auditor.model.keys import Key, Limit, Part, is_only_peer, is_shared
from auditor.source.span import Span
from auditor.wording import capitalised, client_key

from ._uses import Use, UseGroup, allowance, grouped, second_client_is_refused, uses

SEVERITY = Severity.WARNING

_FOR_ALL = r"(?i)global|shared|overall|every|total|sitewide|system|upstream|outgoing|outbound"
_FOR_ALL += r"|(?<![a-z])(?:all|site)(?![a-z])"
_FOR_ADMINS = r"(?i)admin|role|permission"
_PACING = 2  # a window of so few seconds spaces out work
_PERSONAL_ATTEMPTS, _PERSONAL_RATE = 20, 10 / 60  # the most that is taken for one person's, in all and in a second


class _SharedLimit(Struct, frozen=True):
    """A limit that has one key for all the clients of a use."""

    use: Use
    limit: Limit
    lacks_user: bool  # the key is all that is left of a user's key when the user is null
    beside_keyed: bool  # another limit in its list tells clients apart

    @property
    def is_meant(self) -> bool:
        return self.beside_keyed or (bool(self.limit.key) and not self.lacks_user and not self._is_personal)

    @property
    def is_worth_telling(self) -> bool:
        """Code that reads, and answers in another way once a shared count is high, protects something of its own."""
        use, limiter = self.use, self.use.limiter
        if not isinstance(limiter, HandLimiter) or (self.lacks_user and not use.has_user):
            return True
        refuses = bool(use.answer.refusals or limiter.in_component or writing(use.routes[0].methods))
        return refuses and not (self.beside_keyed or limiter.lost or limiter.scripts) and (self.limit.attempts or 0) > 0

    @property
    def _is_personal(self) -> bool:
        limit, limiter, route = self.limit, self.use.limiter, self.use.routes[0]
        if not isinstance(limiter, HandLimiter) or limiter.calls_out or re.search(_FOR_ALL, _constants(limit.key)):
            return False
        is_lock = limit.attempts == 1 and all(tally.backend is not Backend.RATE_LIMITER for tally in limiter.tallies)
        paces_work = is_lock or (limit.seconds or 60) <= _PACING or (limiter.silent and not limiter.in_component)
        for_admins = re.search(_FOR_ADMINS, " ".join((route.uri, route.action, *route.middleware)))
        if paces_work or for_admins or _has_gap(limit.key):
            return False
        return (limit.attempts or 0) <= min(_PERSONAL_ATTEMPTS, max(1, _PERSONAL_RATE * (limit.seconds or 60)))


def check(site: Site) -> Iterator[Finding]:
    faults: dict[tuple[str | Span, Span], list[_SharedLimit]] = {}
    for use in uses(site):
        for shared in _shared_limits(use) if use.served else ():
            if shared.is_worth_telling:
                faults.setdefault((use.identity, shared.limit.at), []).append(shared)
    for found in faults.values():
        group = UseGroup([shared.use for shared in found])
        shown = next(shared for shared in found if shared.use is group.use)
        yield _finding(site, group, found[0].limit, shown.lacks_user, all(shared.is_meant for shared in found))
    by_peer = ((use.identity, use) for use in uses(site) if use.served and _counts_by_peer(use))
    for group in grouped(by_peer).values():
        yield from _behind_proxy(site, group)


def _counts_by_peer(use: Use) -> bool:
    keys = [limit.key for limit, _ in use.limits() if not is_shared(limit.key)]
    return bool(keys) and all(map(is_only_peer, keys))


def _behind_proxy(site: Site, group: UseGroup) -> Iterator[Finding]:
    """The proxy setting is what says that there is a proxy. With none set, `untrusted-proxy` has the first word."""
    trusted = next((each for each in trusted_lists(site.app.proxies) if each.anyone), None)
    if trusted is None or site.app.address_overwrites:
        return
    ways = [way for each in site.deployments for way in each.ways_in if any(hop.proxies for hop in way.hops)]
    peers = {follow(way, trusted).stops[-1].peer.kind for way in ways}
    if peers and Sees.PROXY not in peers:
        return  # the web server puts the client's address there
    use, is_sure = group.use, bool(peers) or not (trusted.everyone or trusted.trust.condition)
    limit = next(limit for limit, _ in use.limits() if is_only_peer(limit.key))
    at, first = limit.keyed_at or limit.at, replace(use.client, fixed=((Part.PEER, "proxy"),))
    is_a_choice = trusted.everyone and not peers  # ip() could then be forged
    yield Finding(
        subject=f"{use.limiter.name} by REMOTE_ADDR",
        message=f"{capitalised(use.title)} counts by REMOTE_ADDR, which behind the trusted proxy is the proxy's own "
        f"address, so all clients of {group.coverage} share one {allowance(limit)}.",
        advice="Key it by $request->ip()" + (", once the trusted proxies are a list." if is_a_choice else "."),
        primary=Label(at, "one counter for all behind the proxy"),
        related=group.context(at, Label(trusted.trust.at, "applies only to ip()")),
        severity=SEVERITY if is_sure else Severity.NOTE,
        witness=group.witness(site, second_client_is_refused(first, "another client, through the same proxy")),
    )


def _shared_limits(use: Use) -> Iterator[_SharedLimit]:
    # An empty key that is one alternative among others may lie on a path that no request takes.
    sometimes_keyed = {limit.at for limit, _ in use.limits() if not is_shared(limit.key)}
    # The key of a chained limit went with the limit that it replaced, which `ineffective-limiter` reports.
    chained = {lost.by for lost in use.limiter.lost if lost.limit.keyed_at}
    user_constants: dict[Span, set[str]] = {}
    for limit in chain.from_iterable(use.limiter.user.outcomes):
        if not is_shared(limit.key):
            user_constants.setdefault(limit.at, set()).add(_constants(limit.key))
    for outcome in use.answer.outcomes:
        beside_keyed = not all(is_shared(limit.key) for limit in outcome)
        for limit in outcome:
            if limit.at not in sometimes_keyed and limit.at not in chained:
                yield _SharedLimit(
                    use, limit, _lacks_user(limit.key, user_constants.get(limit.at, set())), beside_keyed
                )


def _lacks_user(key: Key, user_constants: set[str]) -> bool:
    """`user_constants` has the constant text of each key that the same limit gives a user."""
    left = _constants(key)
    hashed = re.search("[0-9a-f]{32}", left) is not None
    return left in user_constants or (hashed and bool(user_constants))


def _has_gap(key: Key) -> bool:
    """As in 'send:'.$this->id, where code that was not run, such as other middleware, may set what is missing."""
    return all(part.kind is Part.CONSTANT for part in key) and bool(re.search(r"^[\W_]|[\W_]$", _constants(key)))


def _constants(key: Key) -> str:
    return "".join(part.name for part in key if part.kind is Part.CONSTANT)


def _finding(site: Site, group: UseGroup, limit: Limit, lacks_user: bool, meant: bool) -> Finding:
    use, kinds = group.use, {member.signed_in for member in group.members}
    whom = "all clients" if len(kinds) == 2 else "all signed-in users" if True in kinds else "all guests"
    advice = f"Key it by the client: ->by({client_key(site.app.release)})."
    if use.throttle is None or use.throttle.override:
        advice = f"Put the client in the key: {client_key(site.app.release)}."
    if limit.keyed_at is None:
        cause = "has no by()"
    elif not lacks_user:
        cause = "has the same key for everyone" + ", unless other code fills in the rest" * _has_gap(limit.key)
    elif any(member.signed_in and not member.has_user for member in group.members):
        cause = "is keyed by the user but runs before any user is known"
        advice += " To count by user, run the middleware that signs them in first, through the priority list."
    else:
        cause = "is keyed by the user alone"
    at = limit.keyed_at or limit.at
    return Finding(
        subject=use.limiter.name,
        message=f"{capitalised(use.title)} {cause}, so {whom} of {group.coverage} share one "
        f"{allowance(limit)}. One of them can use it up for the rest.",
        advice=f"Nothing, if that is what you want. Otherwise: {advice}" if meant else advice,
        primary=Label(at, f"one counter for {whom}"),
        related=group.context(at),
        severity=Severity.NOTE if meant else SEVERITY,
        witness=group.witness(site, second_client_is_refused(use.client, "another client's first request")),
    )
