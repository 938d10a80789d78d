r"""The config chooses a driver, store or connection that it does not define.

Tags: reliability, configuration
Examples run on: Laravel 12.67.0

## What happens

| Setting | Answers 500 on |
|---|---|
| `session.driver`, and the store or connection that the driver uses | Every route with a session |
| `cache.default` and `cache.limiter`, and that store's connection | Any use of the cache, as by a throttle |
| `queue.default`, and its connection | The first job |
| `database.default`, `mail.default` | The first query or message |

This is a warning in an example or a file for development, and where a package that is not read could define the name.
A name that an installed package is called by is not reported. A blank in an example is a placeholder, and a blank
database or mailer elsewhere is a note, since the app may use none. So is an example's choice that every deployment
replaces, or whose own variables, such as `MAILGUN_SECRET` for `mailgun`, are all blank, unless it looks misspelt.

## Why

Laravel looks a name up only when it is first used, so the app boots and the deployment seems to succeed. From Laravel
11 the framework's own stores, connections and mailers count too, but for those of Redis.

## How to fix

Correct the name, such as `pgsql` for `postgres`, or define it in the config file.

## Bad example

`.env.production`

```ini
DB_CONNECTION=postgres
```

## Good example

`.env.production`

```ini
DB_CONNECTION=pgsql
```
"""

from collections.abc import Iterator

from auditor.analysis.settings import is_from_example, name_to_edit, variable_name
from auditor.analysis.site import Site
from auditor.findings.finding import Finding, Label, Severity
from auditor.model.environment import Purpose
from auditor.model.settings import UndefinedName
from auditor.model.witness import Step
from auditor.wording import listed, route_method

SEVERITY = Severity.ERROR
SETTINGS = ("cache.default", "cache.limiter", "database.default", "mail.default", "queue.default", "session.driver")
PER_ENVIRONMENT = True

# By the first name of the key.
_HARM = {
    "session": "every route with a session answers 500",
    "cache": "any use of it, as by a throttle, answers 500",
    "queue": "dispatching a job throws",
    "database": "the first query throws",
    "mail": "sending a message throws",
}
_NOTHING = ("", "null", "none")
_MEANT = {"postgres": "pgsql", "postgresql": "pgsql", "psql": "pgsql", "mssql": "sqlsrv", "db": "database"}


def check(site: Site) -> Iterator[Finding]:
    for undefined in (each for key in SETTINGS for each in site.app.settings[key].undefined):
        setting = undefined.setting
        file = setting.key.partition(".")[0]
        sessions = [route for route in site.app.routes if route.access.session] if file == "session" else []
        if (file == "session" and not sessions) or (severity := _severity(site, undefined)) is None:
            continue
        plain = [route for route in sessions if route_method(route) == "GET" and "{" not in route.uri]
        plain = [route for route in plain if not (route.conditional or route.access.stateful)]
        is_read_elsewhere = setting.entry is not None and not setting.at.starts_in(setting.entry)
        yield Finding(
            subject=f"{setting.key} is {undefined.name}",
            message=f"{_fault(undefined)}, so {_HARM[file]}.",
            advice=_advice(site, undefined),
            primary=Label(setting.at, "not defined"),
            related=(Label(setting.entry, "read here"),) if setting.entry and is_read_elsewhere else (),
            severity=severity,
            witness=tuple(Step("GET", route.uri, 1, ((500, 1),), route.domain) for route in plain[:1]),
        )


def _severity(site: Site, undefined: UndefinedName) -> Severity | None:
    environment, setting = site.environment, undefined.setting
    is_given = variable_name(setting, environment) is not None
    is_example = is_from_example(setting, environment)
    if undefined.name.lower() in _NOTHING:
        if is_example or (setting.variables and not is_given):  # it is left to the deployment
            return None
        if setting.key in ("database.default", "mail.default"):
            return Severity.NOTE
    elif undefined.package is not None or any(sign in undefined.name for sign in "{<$%"):  # or a template fills it in
        return None
    if environment.image_only and is_given and not (is_example or _meant(undefined)):
        return Severity.NOTE  # a placeholder, which whoever runs the image replaces
    if is_example and not _meant(undefined) and _is_only_offered(site, undefined):
        return Severity.NOTE
    is_unsure = (
        undefined.has_unread_packages and _meant(undefined) is None and setting.key.endswith(("default", "driver"))
    )
    is_trial = is_example or (is_given and (environment.image_only or environment.stage.purpose is Purpose.DEVELOPMENT))
    return Severity.WARNING if is_unsure or is_trial else SEVERITY


def _is_only_offered(site: Site, undefined: UndefinedName) -> bool:
    """Whether an example's choice is one that nothing runs on as it stands."""
    environment = site.environment
    prefix, chooser = f"{undefined.name.upper()}_", variable_name(undefined.setting, environment) or ""
    own = [each for name, each in (environment.dotenv | environment.process).items() if name.startswith(prefix)]
    given = [each.variable(chooser) for each in site.deployments]
    is_replaced = bool(given) and all(each and not each.example for each in given)
    return is_replaced or (bool(own) and all(each.supplied or each.value in _NOTHING for each in own))


def _fault(undefined: UndefinedName) -> str:
    key, name = undefined.setting.key, undefined.name
    if not name:
        return f"{key} is blank"
    return f"{key} is {name}, which {f'{undefined.among} does not define' if undefined.among else 'is no driver'}"


def _meant(undefined: UndefinedName) -> str | None:
    from difflib import get_close_matches

    name = undefined.name.lower()
    return next(iter(get_close_matches(_MEANT.get(name, name), undefined.defined, 1, 0.75)), None)


def _advice(site: Site, undefined: UndefinedName) -> str:
    name = name_to_edit(undefined.setting, site.environment)
    if meant := _meant(undefined):
        return f"Did you mean {meant}? Set {name} to that."
    choices = f"Set {name} to {listed(undefined.defined[:12], 'or')}" if undefined.defined else f"Correct {name}"
    return (
        f"{choices}, or define {undefined.name} in {undefined.among}."
        if undefined.name and undefined.among
        else f"{choices}."
    )
