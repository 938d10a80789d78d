r"""The encryption key has the wrong length for the cipher.

Tags: reliability, configuration
Examples run on: Laravel 12.67.0

## What happens

Every route that encrypts cookies answers 500, while API routes work. With a blank key, they also accept a URL that is
signed with the blank key.

Deployed environments and a real `.env` are judged. A blank key in a committed file is the right placeholder, and is
not reported; an instruction such as `your-key-here` is a note. So is a key that an image copies to `.env` and
overwrites with `key:generate --force`. This is a warning where no route encrypts cookies, where the key is blank, or
where the deployment runs `key:generate` and that may not replace it.

## Why

AES-256 needs 32 bytes and AES-128 needs 16. Laravel decodes a key only if it starts with `base64:`, so without that
prefix the usual 44 characters count as 44 bytes. From Laravel 11, each of `app.previous_keys` must fit too.

## How to fix

Restore the prefix if it was lost. Otherwise make a key with `php artisan key:generate --show`, and supply it at
deployment.

## Bad example

`.env.production`

```ini
APP_KEY=SomeRandomString
```

## Good example

`.env.production`

```ini
APP_KEY=
```
"""

import re
from collections.abc import Iterator
from posixpath import basename

from auditor.analysis.settings import is_from_example, variable_name
from auditor.analysis.site import Site
from auditor.findings.finding import Finding, Severity
from auditor.model.routes import Route
from auditor.model.witness import Step
from auditor.wording import plural, route_method

from ._deployed import first_place, labels, subject
from ._keys import KEY_SETTINGS, AppKey, app_keys, generating_commands, generation, needed_length

SEVERITY = Severity.ERROR
SETTINGS = KEY_SETTINGS
PER_ENVIRONMENT = True

_INSTRUCTION = r"(?i)(?<![a-z])(?:generate|replace|your|placeholder)(?![a-z])"
_ENCODED_LENGTHS = {16: 24, 32: 44}


def check(site: Site) -> Iterator[Finding]:
    if (needed := needed_length(site)) is None:
        return
    invalid = {key.setting.key: key for key in app_keys(site) if key.length != needed and _takes_effect(site, key)}
    for key in invalid.values():
        yield _finding(site, key, needed)


def _takes_effect(site: Site, key: AppKey) -> bool:
    """A fallback or a blank that cannot work is a placeholder, unless it is in the file that Laravel loads here."""
    environment, setting = site.environment, key.setting
    is_given = variable_name(setting, environment) is not None
    is_real = basename(environment.name) == ".env" and environment.name in environment.uncommitted
    if not key.length:
        return is_real and is_given and not environment.loaded_by and not generation(site)
    if is_real:
        return True
    return environment.deployed and (is_given or not setting.variables) and not is_from_example(setting, environment)


def _finding(site: Site, key: AppKey, needed: int) -> Finding:
    routes = [route for route in site.app.routes if route.access.encrypted_cookies]
    which = "A previous encryption key" if key.is_previous else "The encryption key"
    fault = f"has {plural(key.length, 'byte')} where the cipher needs {needed}" if key.length else "is blank"
    harm = f"each of the {len(routes):,} routes that encrypt cookies answers 500" if routes[1:] else None
    harm = harm or ("the route that encrypts cookies answers 500" if routes else "anything that encrypts throws")
    advice = "Make a key with `php artisan key:generate --show`, and supply it at deployment."
    if not key.has_prefix and key.length == _ENCODED_LENGTHS[needed]:
        advice = "If the key is in Base64, put base64: before it."
    elif key.is_previous:
        advice = "List the old keys exactly as they were, with commas and no spaces between them."
    elif first_place(site, key.setting).file in site.environment.uncommitted:
        advice = "Run `php artisan key:generate`."
    primary, related = labels(site, key.setting, f"not {needed} bytes")
    replaced = generation(site)
    severity = SEVERITY if routes and key.length and not replaced else Severity.WARNING
    is_overwritten = _is_overwritten(site, key)
    return Finding(
        subject=subject(site, key.setting),
        message=f"{which} {fault}, so {harm}{' wherever key:generate is not run' * is_overwritten}.",
        advice=advice,
        primary=primary,
        related=related + replaced,
        severity=Severity.NOTE if is_overwritten or _asks_to_be_replaced(site, key) else severity,
        witness=_witness(routes),
    )


def _is_overwritten(site: Site, key: AppKey) -> bool:
    """Whether the deployment copies the key's file to `.env`, and replaces the key there.

    In production, `key:generate` does that only with `--force`.
    """
    environment = site.environment
    if variable_name(key.setting, environment) != "APP_KEY" or "APP_KEY" in environment.process:
        return False
    is_copied = first_place(site, key.setting).file != environment.name
    return is_copied and any("force" in each.options for each in generating_commands(site))


def _asks_to_be_replaced(site: Site, key: AppKey) -> bool:
    """Whether a committed file has an instruction in the key's place."""
    environment = site.environment
    variable = environment.variable(variable_name(key.setting, environment) or "")
    if variable is None or first_place(site, key.setting).file in environment.uncommitted:
        return False
    return re.search(_INSTRUCTION, variable.value or "") is not None


def _witness(routes: list[Route]) -> tuple[Step, ...]:
    plain = (
        route for route in routes if route_method(route) == "GET" and "{" not in route.uri and not route.conditional
    )
    route = next(plain, None)
    return (Step("GET", route.uri, 1, ((500, 1),), route.domain),) if route else ()
