r"""An HTTP proxy stands in front and is not trusted, so all clients share one counter.

Security severity: 5.3
Tags: security, proxies, rate-limiting, external/cwe/cwe-770
Examples run on: Laravel 12.67.0

## What happens

Every request seems to come from the proxy. A limit by address becomes one limit for all guests together, and a single
client can lock everyone out. If the proxy ends TLS, the app also takes https requests for http, with the harms that
`lost-https-scheme` lists.

The finding is an error when the repository shows the whole way in and a throttle that counts by address. It is a
warning where the proxy is many machines, as Heroku's router is, or where the list comes from a variable that the
deployment may set out of sight. It is a note for a development stack, for such a variable where the deployment's files
list none at all or only an example gives it addresses, where a platform's documentation does not confirm the chain of
proxies, and where the web server behind a platform's router has config that could not be read. So it is behind such a
router if no limit counts by address alone: a login that counts by email and address is not shared.

## Why

A proxy opens its own connection to the app, and names the client only in `X-Forwarded-For`. Laravel reads that header
only from a trusted caller, and only if its header mask has `HEADER_X_FORWARDED_FOR`. With several proxies, each must
be trusted. Fly's proxy ends the header with the app's own public address, so up to Laravel 13.19 even `*` stops short
of the client there.

A web server that talks FastCGI to PHP hands over the client's address itself, and needs no trust.

## How to fix

Trust the proxy's own address: in `$middleware->trustProxies(at: [...])` from Laravel 11, and in the `$proxies`
property of `TrustProxies` before that. In Compose, give the proxy an `ipv4_address`. A proxy on the Docker host
connects from the network's gateway, not from 127.0.0.1.

A platform's router has no fixed address, and nothing else can reach the app. Trust `'REMOTE_ADDR'` there, which stands
for whoever connects. On Fly, add the addresses that `fly ips list` prints.

Make sure that the proxy sets the header: nginx needs `proxy_set_header X-Forwarded-For $proxy_add_x_forwarded_for`.

## Bad example

`deploy/nginx.conf`

```nginx
server {
    location / {
        proxy_pass http://127.0.0.1:8000;
        proxy_set_header X-Forwarded-For $proxy_add_x_forwarded_for;
    }
}
```

## Good example

`deploy/nginx.conf`

```nginx
server {
    location / {
        proxy_pass http://127.0.0.1:8000;
        proxy_set_header X-Forwarded-For $proxy_add_x_forwarded_for;
    }
}
```

`bootstrap/app.php`

```php
<?php

use Illuminate\Foundation\Application;
use Illuminate\Foundation\Configuration\Middleware;
use Illuminate\Http\Request;

return Application::configure(basePath: dirname(__DIR__))
    ->withRouting(web: __DIR__.'/../routes/web.php')
    ->withMiddleware(function (Middleware $middleware) {
        $middleware->trustProxies(at: ['127.0.0.1'], headers: Request::HEADER_X_FORWARDED_FOR);
    })
    ->create();
```
"""

from collections.abc import Iterator

from auditor.analysis.counters import Counter, Member
from auditor.analysis.forwarding import RequestTrace
from auditor.analysis.scheme import lost_scheme
from auditor.analysis.site import Site
from auditor.findings.finding import Finding, Label, Severity
from auditor.model.effects import HandLimiter
from auditor.model.keys import Key, Part, names_account
from auditor.model.proxies import Header, Trust
from auditor.model.way_in import Handling
from auditor.wording import unless_set

from ._advice import trusting_advice
from ._evidence import SETTING, open_ways, origin_labels, pooled_witness, way_labels
from ._scheme import proxy_side_advice, scheme_harm
from ._untrusted import pooled_trace

SEVERITY = Severity.WARNING
PER_ENVIRONMENT = True
SETTINGS = ("app.url",)

_STOCK_LIMIT = 60


def check(site: Site) -> Iterator[Finding]:
    if trace := pooled_trace(site):
        yield _finding(site, trace)


def _finding(site: Site, trace: RequestTrace) -> Finding:
    trust, name = site.app.proxies.trusts[0], trace.counted.name
    cause, advice = _cause_and_advice(site, trust, trace)
    sentences = [cause, _harm(trace)]
    if _rests_on_reports(trace):
        sentences.append("The platform's users have seen this; its documentation does not say.")
    if lost := lost_scheme(site):
        sentences.append(f"Laravel also takes https requests for http. {scheme_harm(site)}")
        advice += proxy_side_advice(lost)
        if trust.headers and not trust.headers & Header.PROTO:
            advice += " Trust X-Forwarded-Proto too."
    if is_idle := (trace.way.sole or not lost) and _has_nothing_to_share(site):
        sentences.insert(2, "No limit of the app's own counts by address alone.")
    if supplied := _supplied_variable(site):
        sentences.append(unless_set(supplied).lstrip())
    if _skips_web_server(site, trace):
        sentences.append("That holds unless web-server config that could not be read changes the address.")
    witness = pooled_witness(site.counters)
    is_untrusted = trace.stops[trace.counted.position].trusted is False
    return Finding(
        subject=SETTING,
        message=" ".join(sentences),
        advice=advice,
        primary=Label(trust.at, f"{name} is not trusted here" if is_untrusted else "the proxy setting"),
        related=(*origin_labels(trust.proxies, trust.at), *way_labels(trace.way)),
        severity=Severity.NOTE if is_idle else _severity(site, trace, has_witness=bool(witness)),
        witness=witness,
    )


def _cause_and_advice(site: Site, trust: Trust, trace: RequestTrace) -> tuple[str, str]:
    proxy = trace.counted
    stop = trace.stops[proxy.position]
    if stop.hop.remedy:
        return f"Requests come from {proxy.name}, which does not pass on the client's address.", stop.hop.remedy
    if proxy.is_public_address:
        cause = f"{proxy.name} ends X-Forwarded-For with its own public address, which is not a trusted proxy."
        return cause[0].upper() + cause[1:], trusting_advice(site, trust, trace.way)
    # Trusting a proxy that leaves the header alone would turn this fault into a bypass. A platform's is not to be set.
    sets_header = stop.handling in (Handling.APPEND, Handling.REPLACE) or not stop.hop.confirmed
    step = f"Check that {proxy.name} puts" if stop.handling is Handling.UNKNOWN else f"Have {proxy.name} put"
    advice = "" if sets_header else f"{step} the client's address in X-Forwarded-For. "
    if stop.trusted is False:
        cause = "is not a trusted proxy"
        advice += trusting_advice(site, trust, trace.way)
    elif not trust.headers & Header.FOR:
        cause = "is trusted, but not for X-Forwarded-For"
        advice += "Add Request::HEADER_X_FORWARDED_FOR to the trusted headers."
    else:
        cause = "is trusted, but the client's address does not reach the app in X-Forwarded-For"
        advice = advice or "Have every proxy after it append to X-Forwarded-For."
    return f"Requests come over HTTP from {proxy.name}, which {cause}.", advice.strip()


def _harm(trace: RequestTrace) -> str:
    if _is_spread(trace):
        return "Every client has one of its addresses, so strangers share each limit by address."
    whose = "that" if trace.counted.is_public_address else "its"
    return f"Every client has {whose} address, so each limit by address is shared by all of them."


def _severity(site: Site, trace: RequestTrace, has_witness: bool) -> Severity:
    environment = site.environment
    if environment.development or _rests_on_reports(trace) or _skips_web_server(site, trace):
        return Severity.NOTE
    if name := _supplied_variable(site):
        lists_variables = any(environment.process[name].at for name in environment.given_to_process)
        is_placeholder = bool((shown := environment.variable(name)) and shown.value)
        return SEVERITY if lists_variables and environment.shows_variables and not is_placeholder else Severity.NOTE
    is_proven = has_witness and trace.way in open_ways(environment) and not _is_spread(trace)
    return Severity.ERROR if is_proven else SEVERITY


def _has_nothing_to_share(site: Site) -> bool:
    """As with a new app. The throttle that a package puts on its uploads or tokens counts for nothing."""
    counters = site.counters
    by_hand = (each for route in site.app.routes if route.used for each in route.hand_limiters)
    if not all(map(_keeps_accounts_apart, by_hand)):
        return False
    throttles = (applied for _, _, each in counters.visits() for applied in each)
    used = (each for each in counters.all if any(_matters(each, member) for member in each.members))
    keys = (key.parts for counter in used for key in counter.keys)
    return all(applied.known for applied in throttles) and not any(map(_may_be_shared, keys))


def _keeps_accounts_apart(limiter: HandLimiter) -> bool:
    answers = (limiter.guest, limiter.user) if limiter.guests else (limiter.user,)
    keys = [limit.key for answer in answers for outcome in answer.outcomes for limit in outcome]
    return bool(keys) and all(map(_has_account, keys))


def _may_be_shared(key: Key) -> bool:
    return any(part.kind in (Part.ADDRESS, Part.UNKNOWN) for part in key) and not _has_account(key)


def _has_account(key: Key) -> bool:
    return any(part.kind is Part.USER or names_account(part) for part in key)


def _matters(counter: Counter, member: Member) -> bool:
    is_stock = counter.limiter is None and member.throttle.package is not None and member.rate.attempts == _STOCK_LIMIT
    return not is_stock and any(route.used for route in member.routes)


def _is_spread(trace: RequestTrace) -> bool:
    return trace.stops[trace.counted.position].hop.fleet and trace.counted.addresses != ("127.0.0.1",)


def _rests_on_reports(trace: RequestTrace) -> bool:
    """That a platform's proxy calls the app is certain. What it leaves in the header may not be."""
    return trace.counted != trace.stops[-1].peer and not trace.stops[trace.counted.position].hop.confirmed


def _skips_web_server(site: Site, trace: RequestTrace) -> bool:
    return trace.way not in site.environment.ways_in


def _supplied_variable(site: Site) -> str | None:
    """The variable for the list, if the deployment's own files leave it to a dashboard or a secret."""
    return site.environment.left_open(site.app.proxies.variables)
