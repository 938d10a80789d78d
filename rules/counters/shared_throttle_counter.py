r"""Separate throttles spend one counter.

Security severity: 5.3
Tags: security, rate-limiting, external/cwe/cwe-799
Examples run on: Laravel 12.67.0

## What happens

Requests to one route use up the allowance of another. With `throttle:30,1` on a page and `throttle:60,1` on an API
route, 30 API calls lock the page, while the API route carries on to 60. The smallest limit on a counter is its
effective ceiling: after that many requests, to any of its routes, the client starts to get 429s. Stacked throttles
put it lower still.

The first request also fixes the window for all of them. After one call to a `throttle:5,60` route, a `throttle:60,1`
route allows 59 more in that whole hour. In the other order the hourly count starts again every minute, which lets an
attacker past the limit; that is an error.

The throttles of one counter are reported together, at the one that suffers most. These are notes:

- Limits that are equal or nearly so, unless there are more throttles than the limit has requests.
- A clash that takes a package's default throttle, as on Livewire's upload route or Passport's token route. It is a
  warning if the app's API allows more than the package's, so that a busy program locks itself out.
- A clash that no one client meets: between the users of two session guards, between bearer tokens and a route for
  guests, or between signed-in users in an app with no route for them.
- A clash with the routes that verify an email, unless the other throttle has a longer window or allows 30 or more.
- A clash between a few forms of a signed-in user that each allow 3 to 10 a minute.
- A clash between limits of 5 to 10 a minute, where the looser ones are all on steps that a user takes once: a password
  reset, a provider's sign-in or an invitation.
- A clash whose tighter limit is on a route that a setting has switched off.
- A clash that the advice of `stacked-throttle` ends too, unless it lets an attacker past a limit.

## Why

Since Laravel 5.5 the key of a plain throttle is the user's id, or for a guest the route's domain and the client's
address. The path, the limit and the window are not in it. Each throttle compares that one count with its own limit.

## How to fix

From Laravel 6, give each throttle a prefix as its third parameter; `laraudit check --fix` does this. Routes that should
share an allowance belong in one group, under one throttle.

From Laravel 8 you can define a named limiter instead, and choose its key with `by()`. Define it in the `boot()` method
of `RouteServiceProvider` up to Laravel 10, and of `AppServiceProvider` from Laravel 11.

On Laravel 5.5 to 5.8, use a subclass of `ThrottleRequests` whose `resolveRequestSignature()` adds a name to the key.

## Bad example

`routes/web.php`

```php
<?php

Route::get('/search', fn () => 'page')->middleware('throttle:30,1');
Route::get('/instant', fn () => 'suggestions')->middleware('throttle:60,1');
```

## Good example

`routes/web.php`

```php
<?php

Route::get('/search', fn () => 'page')->middleware('throttle:30,1,search');
Route::get('/instant', fn () => 'suggestions')->middleware('throttle:60,1,instant');
```
"""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain

from msgspec import Struct
from msgspec.structs import replace

from auditor.analysis.counters import Counter, Counters, Declaration, Member, audiences, declaration
from auditor.analysis.rates import Rate
from auditor.analysis.simulator import SimulatedClient
from auditor.analysis.site import Site
from auditor.analysis.witnesses import Simulation, simplest
from auditor.findings.conditions import condition_of
from auditor.findings.finding import Cause, Finding, Label, Severity
from auditor.model.parameters import split_parameters
from auditor.model.release import Feature, Release
from auditor.model.routes import Route
from auditor.model.witness import Step
from auditor.wording import duration, plural, route_title

from ._clashes import Clash, Excuse, Harm, find_clashes, is_default, joined_counters, limit
from ._clients import GUARD_SETTINGS, Clients
from ._declarations import context, coverage, subject
from ._prefixes import Prefixes
from ._ranges import on_both_ends
from ._stacks import StackedThrottles, around_several, find_stacks

SEVERITY = Severity.WARNING
SETTINGS = GUARD_SETTINGS

_ENDS_WITH_STACKS = "That ends once the stacked throttles on this counter have their prefixes."
_EXCUSES = {
    Excuse.NO_SESSION: "That holds only for a user with a session, and nothing seems to sign one in; a bearer token "
    "counts apart.",
    Excuse.VERIFICATION: "A user verifies an email once, so that will seldom show.",
    Excuse.BY_HAND: "It takes one user who sends these forms within the same minute.",
    Excuse.ONE_OFF: "The looser limits are on steps that a user takes once, so that will seldom show.",
    Excuse.OTHER_GUARD: "They have different guards, so that holds only for two accounts with the same id.",
}


class _Side(Struct, frozen=True):
    """One of two clashing throttles, with a route and a client through which it spends their counter."""

    rate: Rate
    route: Route
    client: SimulatedClient

    def __str__(self) -> str:
        return route_title(self.route)


class _Account(Struct, frozen=True):
    consequence: str
    witness: tuple[Step, ...]


def check(site: Site) -> Iterator[Finding]:
    return on_both_ends(site.counters, partial(_findings, Clients(site)))


def _findings(clients: Clients, counters: Counters) -> Iterator[Finding]:
    prefixes = Prefixes(counters)
    sides: dict[Member, _Side] = {}
    stacks = find_stacks(counters)
    clashes = find_clashes(counters, stacks, clients)
    names = joined_counters(clashes)
    groups = _groups_to_prefix(chain.from_iterable(stacks.values()), prefixes)
    left = find_clashes(counters, {*stacks, *groups}, clients) if groups else clashes
    lasting = {names.get(clash.counter) for clash in left if clash.blocks}
    lasting |= {names[clash.counter] for clash in clashes if clash.blocks and clash.harm is Harm.SHORTER_WINDOW}
    for clash in clashes:
        for member in (clash.member, clash.rivals[0]):
            if member not in sides:
                sides[member] = _side(counters, clash.counter, member)
        finding = _finding(counters, clash, sides[clash.member], sides[clash.rivals[0]], prefixes)
        if finding.severity is SEVERITY and names[clash.counter] not in lasting:
            finding = replace(finding, severity=Severity.NOTE, message=f"{finding.message} {_ENDS_WITH_STACKS}")
        yield replace(finding, cause=_cause(names[clash.counter], clash, prefixes))


def _groups_to_prefix(stacks: Iterable[StackedThrottles], prefixes: Prefixes) -> set[Declaration]:
    """The outer throttles that `stacked-throttle` is sure to block on, and to give a prefix."""
    sure = [
        stack
        for stack in stacks
        if stack.route.used
        and not any(each.throttle.conditional or each.throttle.package for each in stack.throttles)
        and len({allowance.rate.seconds for each in stack.throttles for allowance in each.allowances}) == 1
        and all(allowance.counter.limiter is None for each in stack.throttles for allowance in each.allowances)
    ]
    roots = around_several(sure)
    return {declaration(stack.kept) for stack in sure if stack.kept.at in roots and prefixes.changed(stack.kept)}


def _side(counters: Counters, counter: Counter, member: Member) -> _Side:
    route = simplest([each for each in member.routes if each.origin == "app"] or member.routes)
    signed_in = next(
        signed_in
        for signed_in in audiences(route)
        for applied in counters.throttles(route, signed_in)
        if any(allowance.counter == counter.keys[0] for allowance in applied.allowances)
    )
    return _Side(member.rate, route, SimulatedClient(signed_in=signed_in))


def _finding(counters: Counters, clash: Clash, own: _Side, rival: _Side, prefixes: Prefixes) -> Finding:
    member, throttle = clash.member, clash.member.throttle
    severity = SEVERITY if clash.blocks else Severity.NOTE
    if clash.harm is Harm.SHORTER_WINDOW and (account := _reset(counters, own, rival)):
        severity = Severity.ERROR if clash.blocks else severity
    elif not (clash.harm is Harm.LONGER_WINDOW and (account := _prolonged(counters, own, rival))):
        strict, loose = (own, rival) if limit(member) <= limit(clash.rivals[0]) else (rival, own)
        account = _locked(counters, clash.counter, strict, loose)

    tightest = min(member, clash.rivals[0], key=limit)
    if all(route.switched_off for route in tightest.routes):
        severity = Severity.NOTE

    caveats = list(_caveats(counters.app.release, clash))
    if own.client.signed_in and _keeps_guests_apart(counters, own.route, rival.route):
        caveats.insert(0, "That holds for signed-in users; guests are counted apart.")
        if not counters.has_accounts:
            severity = Severity.NOTE

    more = len(clash.counter.members) - 2
    sentences = [
        f"{coverage(own.route, member.routes)} allows {own.rate}, but it shares one counter with {rival} ({rival.rate})"
        + (f" and {plural(more, 'more throttle')}." if more else "."),
        account.consequence,
        *caveats,
    ]
    return Finding(
        subject=subject(throttle, member.routes),
        message=" ".join(sentences),
        advice=prefixes.advice(throttle),
        primary=Label(throttle.at, f"allows {own.rate}"),
        related=(
            *context(throttle, own.route),
            *(Label(other.throttle.at, f"spends the same counter, and allows {other.rate}") for other in clash.rivals),
        ),
        severity=severity,
        witness=account.witness,
        fix=prefixes.fix(throttle) if severity > Severity.NOTE else (),
        counter=clash.counter.id,
        only_if=condition_of(clash.rivals[0].routes) if clash.bystander is None else "",
    )


def _cause(name: str, clash: Clash, prefixes: Prefixes) -> Cause:
    """The tightest of the app's own throttles speaks for the counter. Once those have prefixes, the rest may stay."""
    member = clash.member
    label = f"{route_title(member.routes[0])} spends it too, and allows {member.rate}"
    change = None if is_default(member) else prefixes.changed(member.throttle)
    return Cause(
        f"counter {name}",
        rank=(is_default(member), clash.excuse is not None, limit(member)),
        label=f"change this to {change}" if change else label,
        advice="Do the same for the other throttles." if change else "",
    )


def _keeps_guests_apart(counters: Counters, *routes: Route) -> bool:
    """Whether guests reach both routes under different keys, as they do on two domains."""
    one, other = (
        {
            each.counter
            for applied in counters.throttles(route, False)
            for each in applied.allowances
            if not each.counter.limiter
        }
        for route in routes
    )
    return all(route.guests for route in routes) and one.isdisjoint(other)


def _reset(counters: Counters, long: _Side, short: _Side) -> _Account | None:
    """The bypass, if other throttles on the two routes let the simulator show it."""
    allowed, wait = long.rate.attempts, short.rate.seconds
    if allowed is None or wait is None:
        return None
    simulation = Simulation(counters)
    simulation.send(short.route, 1, short.client, note=f"opens a window of {duration(wait)}")
    before = simulation.send(long.route, allowed - 1, long.client)
    after = simulation.send(long.route, 2, long.client, wait=wait, note=f"{allowed + 1:,} have passed, not {allowed:,}")
    if (before, after) != (allowed - 1, 2):
        return None
    consequence = (
        f"The first request fixes the window, so a client that calls {short} first gets "
        f"{Rate(allowed - 1, wait)} from {long}, again and again."
    )
    return _Account(consequence, simulation.witness)


def _prolonged(counters: Counters, short: _Side, long: _Side) -> _Account | None:
    if short.rate.seconds is None or long.rate.seconds is None:
        return None
    simulation = Simulation(counters)
    window = duration(long.rate.seconds)
    simulation.send(long.route, 1, long.client, note=f"opens a window of {window}")
    passed = simulation.exhaust(short.route, short.client)
    later = simulation.send(short.route, 1, short.client, wait=short.rate.seconds, note="its own window has ended")
    if passed is None or later != 0:
        return None
    consequence = (
        f"The first request fixes the window, so after one call to {long}, {short} allows "
        f"{plural(passed, 'request')} in {window}."
    )
    return _Account(consequence, simulation.witness)


def _locked(counters: Counters, counter: Counter, strict: _Side, loose: _Side) -> _Account:
    allowed = strict.rate.attempts
    if allowed is None:
        return _Account("Requests to either use up the allowance of both.", ())
    effect = f"{plural(allowed, 'request')} to either, {strict} answers 429."
    if counter.effective_ceiling == allowed:
        consequence = f"The effective ceiling is {allowed:,}: after {effect}"
    else:
        consequence = f"After {effect} The effective ceiling of the whole counter is {counter.effective_ceiling:,}."

    simulation = Simulation(counters)
    spent = simulation.send(loose.route, allowed, loose.client, until_refused=True) or 0
    left = simulation.exhaust(strict.route, strict.client, note="the requests before these count against it")
    shown = spent > 0 and left is not None and left < (Simulation(counters).exhaust(strict.route, strict.client) or 0)
    return _Account(consequence, simulation.witness if shown else ())


def _caveats(release: Release, clash: Clash) -> Iterator[str]:
    throttle = clash.member.throttle
    if clash.blocks and clash.harm is Harm.CROWDED:
        yield "A user who goes through several of these steps, and repeats a few, is refused in the middle."
    elif clash.blocks and clash.harm is Harm.OTHER_LIMIT and is_default(clash.rivals[0]):
        yield "So a client that keeps within the looser limit can be refused on its first call to the other route."
    if clash.bystander:
        yield f"Requests to {route_title(clash.bystander.routes[0])} ({clash.bystander.rate}) spend it too."
    if clash.excuse in _EXCUSES:
        yield _EXCUSES[clash.excuse]
    if clash.harm is Harm.UNUSED_RIVAL:
        yield f"That route comes from {clash.rivals[0].routes[0].origin}, and the app does not seem to use it."
    if release.has(Feature.SHARED_COUNTER) is None:
        yield f"That holds from Laravel 5.5; {release.text} also allows releases where each route counts apart."
    if split_parameters(throttle.parameters, throttle.bare)[2] and not release.newest_has(Feature.THROTTLE_PREFIX):
        yield "Laravel 5 ignores the third parameter."
