r"""Rate limits are counted in a cache store that forgets them.

Security severity: 7.5
Tags: security, rate-limiting, external/cwe/cwe-770
Examples run on: Laravel 12.67.0

## What happens

No throttle ever refuses a request, and neither does a login limit. Responses still carry `X-RateLimit-Limit`, so the
limits look alive, but `X-RateLimit-Remaining` never falls.

This is an error where `APP_ENV` is `production`, unless the store comes from a file that only stands in for the
deployment's own. It is a note in development, and environments for tests are not reported.

A `file` store on a disk that does not last, such as a Heroku dyno's, is a note. Its limits hold, but start over with
each deploy and each restart.

## Why

Laravel keeps its counters in the store that `cache.limiter` names, or else in the default cache store. The `array`
store lasts for one request, and `null` keeps nothing. Only `ThrottleRequestsWithRedis` does without the cache.

## How to fix

Choose `redis`, `database` or `memcached`; `file` will do on a single server. The variable is `CACHE_DRIVER` in the
skeletons up to Laravel 10 and `CACHE_STORE` from Laravel 11. Your own `config/cache.php` decides which one is read.
An app that uses cache tags needs `redis` or `memcached`.

To keep the default store as it is, set `'limiter' => 'redis'` in `config/cache.php`, from Laravel 8.56.

## Bad example

`.env.production`

```ini
APP_ENV=production
CACHE_STORE=array
```

`routes/web.php`

```php
<?php

Route::get('/quote', fn () => 'quote')->middleware('throttle:3,1');
```

## Good example

`.env.production`

```ini
APP_ENV=production
CACHE_STORE=redis
```

`routes/web.php`

```php
<?php

Route::get('/quote', fn () => 'quote')->middleware('throttle:3,1');
```
"""

from collections.abc import Iterator

from auditor.analysis.simulator import SimulatedClient
from auditor.analysis.site import Site
from auditor.analysis.stores import VOLATILE_DRIVERS, is_local
from auditor.analysis.witnesses import Simulation
from auditor.findings.finding import Finding, Severity
from auditor.model.environment import Purpose, Replicas
from auditor.wording import plural, route_title, unless_set

from ._store import SHARED_STORES, STORE_SETTINGS, open_variable, store_advice, store_labels, store_users

SEVERITY = Severity.WARNING
SETTINGS = ("app.env", *STORE_SETTINGS)
PER_ENVIRONMENT = True


def check(site: Site) -> Iterator[Finding]:
    app, driver = site.app, site.app.store.driver
    stage = app.settings["app.env"].value
    if _is_on_passing_disk(site) and store_users(site.counters):
        yield _on_passing_disk(site)
    if driver not in VOLATILE_DRIVERS or stage == "testing" or not (routes := store_users(site.counters)):
        return
    message = (
        f"The counters are in the {driver} cache store, which keeps nothing from one request to the next, "
        f"so no limit holds on {plural(routes.count, 'route')}."
    )
    simulation = Simulation(site.counters, driver)
    shown = False
    if routes.rate is not None and routes.rate.attempts:
        count = routes.rate.attempts + 1
        shown = count == simulation.send(
            routes.example, count, SimulatedClient(signed_in=routes.signed_in), note="none is refused"
        )
    if shown:
        message += f" {route_title(routes.example)} should allow {routes.rate}, and allows any number."
    primary, *related = store_labels(app.store, "forgets every count")
    is_proven = stage == "production" and primary.at.file != site.environment.made_from
    is_local_only = site.environment.stage.purpose is Purpose.DEVELOPMENT and not site.environment.stands_in
    yield Finding(
        subject="the counters' store",
        message=message,
        advice=store_advice(site, "redis, database, memcached or, on a single server, file"),
        primary=primary,
        related=tuple(related),
        severity=Severity.NOTE if is_local_only else Severity.ERROR if is_proven else SEVERITY,
        witness=simulation.witness if shown else (),
    )


def _is_on_passing_disk(site: Site) -> bool:
    """Several replicas are the greater fault, and are reported as that."""
    store, replicas = site.app.store, site.environment.replicas
    if store.driver != "file" or replicas.volumes is None or replicas.count > 1:
        return False
    return bool(is_local(store, Replicas(shared=replicas.volumes)))


def _on_passing_disk(site: Site) -> Finding:
    primary, *related = store_labels(site.app.store, "on a disk that does not last")
    return Finding(
        subject="the counters' store",
        message=(
            "The counters are in the file cache store, on a disk that is discarded at each deploy and restart. Every "
            f"limit then starts over, and a second replica would count apart.{unless_set(open_variable(site))}"
        ),
        advice=store_advice(site, SHARED_STORES),
        primary=primary,
        related=tuple(related),
        severity=Severity.NOTE,
    )
