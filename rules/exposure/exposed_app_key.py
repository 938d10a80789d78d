r"""A working encryption key is in the repository.

Security severity: 9.1
Tags: security, configuration, external/cwe/cwe-321
Examples run on: Laravel 12.67.0

## What happens

Whoever can read the repository can sign URLs, and can read and forge cookies and whatever else the app encrypts. A
placeholder of 32 characters is a working key too.

The key has to be in a file that git tracks, and to take effect in a deployed environment: in an env file, Compose, a
Dockerfile or the config. Outside git, every file but a plain `.env` counts. This is a warning where the deployment runs
`key:generate` or the app makes a key for `APP_KEY` itself, which may replace it, and then a note for a placeholder.
`key:generate --show` replaces nothing, unless its output is kept.

It is a note in an example file that says `production`, in a tracked `.env` for development that is the only env file,
and for a fallback in the config where no deployment shows whether it sets the variable.

## Why

`app.key` is the only secret behind signed URLs and encryption. Laravel also accepts what was made with one of
`app.previous_keys`.

## How to fix

Make a new key with `php artisan key:generate --show`, and supply it at deployment. The old one stays in git's history,
so do not keep it in `APP_PREVIOUS_KEYS` for longer than it takes to encrypt stored data again.

## Bad example

`.env.production`

```ini
APP_KEY=ChangeMeChangeMeChangeMeChangeMe
```

## Good example

`.env.production`

```ini
APP_KEY=
```
"""

from collections.abc import Iterator
from posixpath import basename

from auditor.analysis.settings import variable_name
from auditor.analysis.site import Site
from auditor.findings.finding import Finding, Severity

from ._deployed import first_place, labels, subject, weighed_with_config, where
from ._keys import KEY_SETTINGS, AppKey, app_keys, generation, needed_length

SEVERITY = Severity.ERROR
SETTINGS = KEY_SETTINGS
PER_ENVIRONMENT = True


def check(site: Site) -> Iterator[Finding]:
    needed = needed_length(site) or 32
    working = {key.setting.key: key for key in app_keys(site) if key.length == needed}
    for key in working.values():
        file = first_place(site, key.setting).file
        if file in site.environment.uncommitted:
            continue
        if severity := weighed_with_config(site, key.setting, SEVERITY):
            yield _finding(site, key, severity, where(site, key.setting))
        elif _is_only_env_file(site, file):
            yield _finding(site, key, Severity.NOTE, "that every checkout starts with")


def _is_only_env_file(site: Site, file: str) -> bool:
    """A plain `.env` that says `local`, and yet is all that the repository has for a deployment."""
    is_own = site.environment.name == file and basename(file) == ".env"
    return is_own and any(each.made_from == file for each in site.deployments)


def _finding(site: Site, key: AppKey, severity: Severity, place: str) -> Finding:
    setting = key.setting
    which = "A previous encryption key" if key.is_previous else "The encryption key"
    message = f"{which} {place} is in the repository, so any reader of it can sign URLs and forge cookies."
    if setting.variables and variable_name(setting, site.environment) is None:
        message += f" Nothing here sets {setting.variables[0]}, so this fallback counts."
    advice = "Remove it, make a new key with `php artisan key:generate --show`, and supply that at deployment."
    if key.is_previous:
        advice = "Encrypt stored data again with the current key, and remove this one."
    primary, related = labels(site, setting, "a working key")
    if severity is SEVERITY and not key.is_previous and (replaced := generation(site)):
        severity = Severity.WARNING if key.has_prefix else Severity.NOTE  # words are there to be replaced
        related += replaced
        message += f" {basename(replaced[0].at.file)} makes a new key, but this one counts wherever that is not run."
    return Finding(subject(site, setting), message, advice, primary, related, severity=severity)
