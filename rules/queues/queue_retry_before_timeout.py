r"""The queue hands a job out again while it may still be running.

Tags: reliability, queues, configuration
Examples run on: Laravel 12.67.0

## What happens

A job is allowed 300 seconds, and its connection has a `retry_after` of 90. After 90 seconds a second worker takes the
job while the first is still at it. If the job has tries left, it runs twice at once. If it has one try, it is recorded
as failed while it still runs.

There is one finding for each connection. Environments and workers for development are not judged. These are notes:

- Nothing shows a second worker process for a queue. Where the repository has no workers, a job's `WithoutOverlapping`
  is taken to show one. Horizon's config shows none if the project starts `queue:work` and never Horizon.
- Nothing dispatches the slow jobs.
- Each slow job has several tries, and a `WithoutOverlapping` lock that lasts as long as its timeout.
- `retry_after` is half an hour or more, so that the timeout is likely to be a mere ceiling.

## Why

The `database`, `redis` and `beanstalkd` queues cannot tell a slow worker from a dead one, so they free a job once it
has been reserved for `retry_after` seconds. That is 90 in the stock config, and 60 when the key is absent.

The timeout is the job's public `$timeout` or its `#[Timeout]`, else the worker's `--timeout` or its Horizon
supervisor's `timeout`, else 60. A timeout of 0 is none. Each job and worker is held against its own connection.
Where only the workers of another connection to the same table or Redis server take a job's queue, that one counts. A
timeout or a connection that a job takes from the config is not judged.

## How to fix

Raise `retry_after` above the longest timeout. A job whose worker dies then waits that long to be tried again, so a few
slow jobs are better off on a connection of their own, with their own workers.

## Bad example

`.env.production`

```ini
APP_ENV=production
QUEUE_CONNECTION=database
```

`deploy/worker.conf`

```ini
[program:worker]
command=php /app/artisan queue:work --timeout=300
numprocs=2
```

## Good example

`.env.production`

```ini
APP_ENV=production
QUEUE_CONNECTION=database
DB_QUEUE_RETRY_AFTER=330
```

`deploy/worker.conf`

```ini
[program:worker]
command=php /app/artisan queue:work --timeout=300
numprocs=2
```
"""

from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from auditor.analysis.settings import integer
from auditor.analysis.site import Site
from auditor.findings.finding import Finding, Label, Severity
from auditor.model.jobs import Guards, Job
from auditor.model.settings import Setting
from auditor.source.span import Span
from auditor.wording import class_basename, listed

from ._workers import QUEUE_SETTINGS, Queues

SEVERITY = Severity.WARNING
PER_ENVIRONMENT = True
SETTINGS = QUEUE_SETTINGS

_RESERVING = ("database", "redis", "beanstalkd")
_WHEN_ABSENT = 60
_SHOWN = 5
_AMPLE = 1800


class _Timeout(Struct, frozen=True):
    whose: str
    seconds: int  # 0 is none
    at: Span
    file: str = ""  # of the job's class
    locked: bool = False  # a second worker neither runs it nor records it as failed


def check(site: Site) -> Iterator[Finding]:
    if not site.environment.serves_users:
        return
    queues = Queues(site)
    too_long: dict[str, list[_Timeout]] = {}
    for connection, timeout in _timeouts(site, queues):
        retry_after = _retry_after(queues, connection)
        if retry_after is not None and not 0 < timeout.seconds < retry_after:
            too_long.setdefault(connection, []).append(timeout)
    for connection, timeouts in too_long.items():
        in_use = [each for each in timeouts if not site.references.is_unused(each.file)]
        unlocked = [each for each in in_use if not each.locked]
        worst = sorted(unlocked or in_use or timeouts, key=lambda each: (-each.seconds, each.at))
        finding = _finding(queues, connection, worst)
        excuses = {
            "Nothing in the project seems to dispatch it.": not in_use,
            "Here the job's lock stops that, and the overlap only uses up a try.": not unlocked,
            "It takes a job that really runs for that long.": (_retry_after(queues, connection) or 0) >= _AMPLE,
        }
        if excuse := next((text for text, holds in excuses.items() if holds), None):
            finding = replace(finding, message=f"{finding.message} {excuse}", severity=Severity.NOTE)
        yield finding


def _is_locked(job: Job, seconds: int) -> bool:
    """A worker fails a job that has no try left before any middleware runs."""
    has_tries = job.deadline or (job.tries is not None and job.tries.value != 1)
    lasting = (each.expires for each in job.middleware if each.guards is Guards.OVERLAP)
    return has_tries and any(each == 0 or 0 < seconds <= (each or 0) for each in lasting)


def _timeouts(site: Site, queues: Queues) -> Iterator[tuple[str, _Timeout]]:
    for worker in queues.workers:
        if worker.connection is not None and isinstance(seconds := worker.timeout.value, int):
            yield worker.connection, _Timeout(worker.title, seconds, worker.timeout.at)
    for job in site.jobs.notable:
        if job.timeout is not None and isinstance(seconds := job.timeout.value, int):
            name, locked = class_basename(job.name), _is_locked(job, seconds)
            timeout = _Timeout(name, max(seconds, 0), job.timeout.at, job.at.file, locked)
            yield from ((connection, timeout) for connection in queues.connections_of(job))


def _retry_after(queues: Queues, connection: str) -> int | None:
    """None if the connection never hands a job out again, or if we cannot tell."""
    if queues.driver(connection) not in _RESERVING or queues.option(connection, "*"):
        return None
    setting = _written(queues, connection)
    if setting is None:
        return _WHEN_ABSENT
    workers = queues.serving(connection)
    workers_set_it = bool(workers) and all(worker.variables.intersection(setting.variables) for worker in workers)
    return None if workers_set_it else integer(setting)


def _written(queues: Queues, connection: str) -> Setting | None:
    """Before Laravel 5.3 the key is `expire`."""
    setting = queues.option(connection, "retry_after") or queues.option(connection, "expire")
    return None if setting and setting.known and setting.value is None else setting


def _finding(queues: Queues, connection: str, timeouts: list[_Timeout]) -> Finding:
    setting, retry_after, longest = _written(queues, connection), _retry_after(queues, connection), timeouts[0]
    places = {timeout.at: timeout for timeout in reversed(timeouts)}
    labels = [Label(each.at, _allowance(each)) for each in timeouts if places[each.at] is each][:_SHOWN]
    if setting is not None and setting.origin:
        labels.insert(0, Label(setting.at, f"hands a job out again after {retry_after:,} seconds"))
    elif setting is None and (driver := queues.option(connection, "driver")) and driver.entry:
        labels.insert(0, Label(driver.entry, f"has no retry_after, which makes it {_WHEN_ABSENT}"))
    names = [name for name in dict.fromkeys(each.whose for each in timeouts) if name != longest.whose]
    named = names if len(names) < 4 else [*names[:2], f"{len(names) - 2} others"]
    others = f" {listed(named)} can outlast it too." if names else ""
    is_lone = not queues.has_second_worker(connection)
    return Finding(
        subject=f"queue connection {connection}",
        message=(
            f"The {connection} connection hands a job out again after {retry_after:,} seconds, "
            f"but {longest.whose} {_allowance(longest)}.{others} "
            f"{'Once there is a second worker, it' if is_lone else 'A second worker'} "
            "then runs the job again, or records it as failed while it still runs."
        ),
        advice=_advice(setting, connection, timeouts),
        primary=labels[0],
        related=tuple(labels[1:]),
        severity=Severity.NOTE if is_lone else SEVERITY,
    )


def _allowance(timeout: _Timeout) -> str:
    return f"may take {timeout.seconds:,} seconds" if timeout.seconds else "has no timeout"


def _advice(setting: Setting | None, connection: str, timeouts: list[_Timeout]) -> str:
    name = setting.variables[0] if setting and setting.variables else f"the retry_after of the {connection} connection"
    raising = f"Set {name} above {timeouts[0].seconds:,}" if timeouts[0].seconds else f"Keep {name} above it"
    if unlimited := [timeout for timeout in timeouts if not timeout.seconds]:
        return f"Give {unlimited[0].whose} a timeout. {raising}."
    return f"{raising}, or move the slow jobs to a connection of their own."
