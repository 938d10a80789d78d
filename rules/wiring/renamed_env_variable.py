r"""A variable is set under a name that the config does not read.

Tags: reliability, configuration
Examples run on: Laravel 12.67.0

## What happens

The value is ignored, and the config's fallback counts. With `CACHE_DRIVER=redis` on Laravel 11, the cache stays in the
database, and answers 500 if its table is missing.

It is reported only if none of the app's code reads the name, at most an example file sets the other, and the outcome
differs. Where the value is not known, neither value does anything, or the file is for development, it is a note.
So is a skeleton's own line, such as `QUEUE_DRIVER=sync`, outside the files of a deployment.

## Why

| Old name | New name | From |
|---|---|---|
| `QUEUE_DRIVER` | `QUEUE_CONNECTION` | 5.7 |
| `MAIL_DRIVER` | `MAIL_MAILER` | 7 |
| `FILESYSTEM_DRIVER` | `FILESYSTEM_DISK` | 9 |
| `CACHE_DRIVER` | `CACHE_STORE` | 11 |
| `BROADCAST_DRIVER` | `BROADCAST_CONNECTION` | 11 |
| `DATABASE_URL` | `DB_URL` | 11 |

The app's own config file decides which is read, so an upgraded app may still want the old name. Then it is the new one
that is ignored.

## How to fix

Rename the variable. `--fix` gives an old name its new one, in env files, Compose files and Dockerfiles. It leaves
`DATABASE_URL` alone, which other programs read too, and any name that `${NAME}` refers to elsewhere.

## Bad example

`.env.production`

```ini
CACHE_DRIVER=redis
```

## Good example

`.env.production`

```ini
CACHE_STORE=redis
```
"""

from collections.abc import Iterator

from auditor.analysis.settings import text
from auditor.analysis.site import Site
from auditor.findings.finding import Cause, Edit, Finding, Label, Severity
from auditor.model.environment import Purpose, Variable
from auditor.model.settings import UnreadVariable

SEVERITY = Severity.WARNING
SETTINGS = tuple(f"{file}.default" for file in ("broadcasting", "cache", "database", "filesystems", "mail", "queue"))
PER_ENVIRONMENT = True

_IDLE = ("log", "null")
# What skeletons have had in their example file.
_STOCK = {
    "BROADCAST": ("log",),
    "CACHE": ("file", "database"),
    "FILESYSTEM": ("local",),
    "MAIL": ("smtp", "log"),
    "QUEUE": ("sync", "database"),
}
_READ_BY_OTHERS = ("DATABASE_URL",)


def check(site: Site) -> Iterator[Finding]:
    for unread in filter(None, (site.app.settings[key].unread for key in SETTINGS)):
        variable = site.environment.variable(unread.name)
        differs = variable and unread.setting.known and variable.value not in ("", _outcome(unread))
        if variable and differs and not any(site.env_reads((unread.name,))):
            yield from _finding(site, unread, variable)


def _outcome(unread: UnreadVariable) -> str:
    return text(unread.setting) or "null"


def _finding(site: Site, unread: UnreadVariable, variable: Variable) -> Iterator[Finding]:
    name, wanted, setting, outcome = unread.name, unread.wanted, unread.setting, _outcome(unread)
    if variable.at is None:
        return
    is_shared = name in _READ_BY_OTHERS
    advice = f"Set {wanted} to the same value." if is_shared else f"Rename it to {wanted}."
    if not unread.is_old:
        advice = f"Make the config read {name}, or rename it to {wanted}."
    is_sure = variable.value is not None and not (variable.value in _IDLE and outcome in _IDLE)
    is_for_developers = site.environment.stage.purpose is Purpose.DEVELOPMENT
    is_stock = {variable.value, outcome} <= {*_STOCK.get(name.partition("_")[0], ()), "null"}
    is_leftover = is_stock and (variable.example or not site.environment.deployed)
    can_fix = unread.is_old and not is_shared
    cause = "only an example sets. With its value," if site.environment.variable(wanted) else "is not set. So"
    yield Finding(
        subject=f"{name} in {variable.at.file.removeprefix(f'{site.app.root}/')}",
        message=f"{name} is ignored: the config reads {wanted}, which {cause} {setting.key} is {outcome}.",
        advice=advice,
        primary=Label(variable.at, "nothing reads this name"),
        related=(Label(setting.entry, f"reads {wanted}"),) if setting.entry else (),
        severity=SEVERITY if is_sure and not (is_for_developers or is_leftover) else Severity.NOTE,
        fix=(Edit(unread.name_at, wanted),) if can_fix and unread.name_at else (),
        cause=Cause(f"variable {name}", label=f"sets {name} too"),
    )
