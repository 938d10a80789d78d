r"""Each replica keeps counters of its own, which multiplies every limit.

Security severity: 5.3
Tags: security, rate-limiting, external/cwe/cwe-770
Examples run on: Laravel 12.67.0

## What happens

With three replicas, `throttle:5,1` lets a client make up to 15 requests a minute, 5 on each. Its
`X-RateLimit-Remaining` jumps about as the requests reach one replica or another.

On Vapor and Bref, each request that overlaps another gets an instance of its own, without bound.

This is an error when the deployment's files set both the store and the number of replicas, or have several services
behind one load balancer. It is a warning when `laraudit.toml` declares the number, or when a variable that is set out
of sight could choose another store. It is a note when only a developer's example hints at the store or at SQLite.

## Why

Laravel keeps its counters in the store that `cache.limiter` names, or else in the default cache store. The `file`,
`apc` and `octane` stores are local to one machine or container, and so is a `database` store on SQLite. Files in a
volume that every replica mounts are shared, and are not reported.

## How to fix

Use one `redis`, `memcached` or database server for all replicas. The variable is `CACHE_DRIVER` in the skeletons up to
Laravel 10 and `CACHE_STORE` from Laravel 11.

To keep a local cache for everything else, set `'limiter' => 'redis'` in `config/cache.php`, from Laravel 8.56.

## Bad example

`compose.yaml`

```yaml
services:
  app:
    build: .
    environment:
      APP_ENV: production
      CACHE_STORE: file
    deploy:
      replicas: 3
```

`routes/web.php`

```php
<?php

Route::get('/quote', fn () => 'quote')->middleware('throttle:5,1');
```

## Good example

`compose.yaml`

```yaml
services:
  app:
    build: .
    environment:
      APP_ENV: production
      CACHE_STORE: redis
      SESSION_DRIVER: redis
      REDIS_HOST: redis
    deploy:
      replicas: 3
  redis:
    image: redis:7
```

`routes/web.php`

```php
<?php

Route::get('/quote', fn () => 'quote')->middleware('throttle:5,1');
```
"""

from collections.abc import Iterator

from auditor.analysis.rates import Rate
from auditor.analysis.simulator import SimulatedClient
from auditor.analysis.site import Site
from auditor.analysis.stores import is_local
from auditor.analysis.witnesses import Simulation
from auditor.findings.finding import Finding, Label, Severity
from auditor.wording import replicas_text, route_title, unless_set

from ._store import SHARED_STORES, STORE_SETTINGS, open_variable, store_advice, store_labels, store_users

SEVERITY = Severity.WARNING
PER_ENVIRONMENT = True
SETTINGS = STORE_SETTINGS


def check(site: Site) -> Iterator[Finding]:
    store, replicas = site.app.store, site.environment.replicas
    if replicas.count < 2 or not is_local(store, replicas):
        return
    if not (routes := store_users(site.counters)):
        return
    where = "a SQLite file" if store.driver == "database" else f"the {store.driver} cache store"
    if replicas.on_demand:
        harm = "each instance has its own. A client that sends requests at once gets new instances, and new allowances"
    else:
        count = replicas.count
        harm = f"each of {replicas_text(replicas)} has its own, so a client gets up to {count} times every limit"
    message = f"The counters are in {where}, and {harm}."
    simulation = Simulation(site.counters)
    here, elsewhere = (SimulatedClient(signed_in=routes.signed_in, node=node) for node in (1, 2))
    is_used_up = simulation.exhaust(routes.example, here, note="on one replica") is not None
    shown = is_used_up and simulation.send(routes.example, 1, elsewhere, note="on another replica")
    if shown and not replicas.on_demand and (rate := routes.rate) and rate.attempts:
        multiplied = Rate(rate.attempts * replicas.count, rate.seconds)
        message += f" {route_title(routes.example)} should allow {rate}, and allows {multiplied}."
    primary, *related = store_labels(store, "local to each replica")
    if replicas.at:
        related.append(Label(replicas.at, "scales on demand" if replicas.on_demand else f"{replicas.count} replicas"))
    variable, severity = _doubt(site)
    yield Finding(
        subject="the counters' store",
        message=message + unless_set(variable),
        advice=store_advice(site, "dynamodb, redis or database" if replicas.on_demand else SHARED_STORES),
        primary=primary,
        related=tuple(related),
        severity=severity,
        witness=simulation.witness if shown else (),
    )


def _doubt(site: Site) -> tuple[str | None, Severity]:
    """A variable that could end the fault out of sight, and how much the finding counts."""
    environment = site.environment
    if not environment.replicas.at:
        return None, SEVERITY
    # Replicas with a SQLite file each would lose far more than counters, so they surely are given a server.
    if site.app.store.sqlite and (name := environment.left_open(["DB_CONNECTION"])):
        return name, Severity.NOTE
    if name := open_variable(site):
        return name, SEVERITY if environment.shows_variables else Severity.NOTE
    return None, Severity.ERROR
