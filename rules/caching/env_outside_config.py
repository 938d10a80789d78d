r"""Code outside the config files reads a variable that only the env file sets.

Tags: reliability
Examples run on: Laravel 12.67.0

## What happens

Once the config is cached, the call gives its default, and no error says so. In the callback of `withMiddleware()` it
does even without a cache.

It is a warning if a script, an image, a deploy job or the app's own code runs `config:cache` or `optimize`. Otherwise
all such reads share one note. So do the reads of a variable that an example file leaves blank, or that may reach a
container as a process variable, and all reads if the config cannot be cached. More than five variables share
one warning. The loss of `APP_NAME` or `APP_VERSION`, which only label a page, is a note. So is a read that a command
only prints, or that stands in a job, a mail, a notification or a command which nothing in the project uses, and one
that is only compared with a word which neither the value nor the default is.

## Why

With a cached config, Laravel does not load the env file, so `env()`, `getenv()`, `$_ENV` and `$_SERVER` see only the
variables of the process. The callback of `withMiddleware()` runs before the file is loaded.

Nothing is said of a variable that Compose, an image or a platform's manifest gives to the process. Nor of tests,
migrations, seeders and installers, of a helper that only config files call, or of a route file that `optimize` caches.

## How to fix

Read the variable in a config file, and call `config()`. What `withMiddleware()` needs must come from the process, or
move to a provider's `boot()`.

## Bad example

`routes/api.php`

```php
<?php

Route::get('/shipping', fn () => ['free_from' => (int) env('FREE_SHIPPING_FROM')]);
```

`.env.production`

```ini
FREE_SHIPPING_FROM=50
```

`deploy.sh`

```sh
php artisan config:cache
```

## Good example

`routes/api.php`

```php
<?php

Route::get('/shipping', fn () => ['free_from' => config('shop.free_shipping_from')]);
```

`config/shop.php`

```php
<?php

return ['free_shipping_from' => (int) env('FREE_SHIPPING_FROM')];
```

`.env.production`

```ini
FREE_SHIPPING_FROM=50
```

`deploy.sh`

```sh
php artisan config:cache
```
"""

from collections.abc import Iterator, Sequence

from auditor.analysis.caches import CONFIG, ROUTES, caching, can_cache
from auditor.analysis.site import Site
from auditor.findings.finding import Finding, Label, Severity
from auditor.model.environment import Purpose, Variable
from auditor.model.proxies import Idle
from auditor.model.wiring import Command, EnvRead, Runner
from auditor.wording import listed, plural

from ._evidence import cache_labels, runs

SEVERITY = Severity.WARNING
PER_ENVIRONMENT = True

_MAX_LABELS = 8
_MAX_APART = 5  # more variables than this are one habit, and one finding
_ADVICE = "Read it in a config file, and call config() here."
_ONLY_SHOWN = ("APP_NAME", "APP_VERSION")
_FALSE = ("", "0", "null", "false", "empty")


def check(site: Site) -> Iterator[Finding]:
    environment = site.environment
    has_own_file = environment.made_from is None  # a stand-in is judged under its own name
    if not (has_own_file and can_cache(site)) or environment.stage.purpose in (Purpose.DEVELOPMENT, Purpose.TESTS):
        return
    in_process = {name for each in (environment, *environment.loaded_by) for name in each.given_to_process}
    variables = {name: each for name, each in environment.dotenv.items() if name not in in_process}
    about_proxies = [each.at for each in site.app.proxies.idle if each.cause is Idle.ENV_TOO_EARLY]
    early: dict[str, list[EnvRead]] = {}
    late: dict[str, list[EnvRead]] = {}
    for read in site.env_reads(variables) if variables else ():
        if _differs(variables[read.name], read) and not any(map(read.at.starts_in, about_proxies)):
            is_early = any(map(read.at.starts_in, site.app.wiring.early_reads))
            if is_early or not (read.loads_routes and _caches_routes_first(site)):
                (early if is_early else late).setdefault(read.name, []).append(read)
    commands = caching(site, CONFIG) if late else []
    early = {name: reads for name, reads in early.items() if not _comes_from_process(site, name, ())}
    late = {name: reads for name, reads in late.items() if not _comes_from_process(site, name, commands)}
    yield from (_too_early(reads, variables[name]) for name, reads in early.items())
    is_cached = commands and not site.app.wiring.unserialisable
    sure = [name for name in late if is_cached and _is_in_force(variables[name], commands)]
    sure = [name for name in sure if not all(_is_idle(site, variables[name], read) for read in late[name])]
    if len(sure) > _MAX_APART:
        yield _together([late[name] for name in sure], commands, SEVERITY)
    else:
        yield from (_lost(late[name], variables[name], commands) for name in sure)
    if doubtful := [reads for name, reads in late.items() if name not in sure]:
        yield _together(doubtful, commands, Severity.NOTE)


def _differs(variable: Variable, read: EnvRead) -> bool:
    """A blank in an example file stands for what a deployment fills in."""
    if variable.value is None or read.default is None or (variable.example and not variable.value):
        return True
    value, default = (text.lower().strip("()") for text in (variable.value, read.default))
    return value != default and not (value in _FALSE and default in _FALSE) and {value, default} != {"1", "true"}


def _is_idle(site: Site, variable: Variable, read: EnvRead) -> bool:
    if read.is_printed or _decides_alike(variable, read) or site.references.is_unused(read.at.file):
        return True
    command = site.references.command_in(read.at.file)
    return command is not None and not site.commands.in_files(command)


def _decides_alike(variable: Variable, read: EnvRead) -> bool:
    """Whether a comparison fails with the value and without it. Loosely compared, `true` equals any word."""
    word = read.compared_with
    if word is None or not word[:1].isalpha():
        return False
    return all(
        each is not None and each != word and "true" not in each.lower() for each in (variable.value, read.default)
    )


def _caches_routes_first(site: Site) -> bool:
    """`optimize` loads the routes in the process that has read the env file."""
    configs, routes = caching(site, CONFIG), caching(site, ROUTES)
    return bool(configs) and all(
        any(each.at.file == config.at.file and each.at <= config.at for each in routes) for config in configs
    )


def _comes_from_process(site: Site, name: str, commands: Sequence[Command]) -> bool:
    """What a container is given outweighs an example file, and any file if only the container caches."""
    in_container = bool(commands) and all(
        _starts_container(each) or each.runner is Runner.DOCKERFILE for each in commands
    )
    return (site.environment.dotenv[name].example or in_container) and site.may_reach_process(name)


def _is_in_force(variable: Variable, commands: Sequence[Command]) -> bool:
    """Whether a deployment that caches has the value from a file. A container is often given it by its platform."""
    return bool(variable.value) and not (variable.example and all(map(_starts_container, commands)))


def _starts_container(command: Command) -> bool:
    if command.runner is Runner.SCRIPT:
        return any(word in command.at.file.lower() for word in ("docker", "entrypoint", "container", ".fly/"))
    return command.runner in (Runner.COMPOSE, Runner.PLATFORM)


def _context(reads: Sequence[EnvRead], variable: Variable) -> tuple[Label, ...]:
    others = tuple(Label(read.at, "is read here too") for read in reads[1:_MAX_LABELS])
    return (*others, Label(variable.at, "is set only here")) if variable.at else others


def _lost(reads: list[EnvRead], variable: Variable, commands: Sequence[Command]) -> Finding:
    name, where = reads[0].name, f" in {len(reads)} places" * (len(reads) > 1)
    return Finding(
        subject=name,
        message=f"{name} is read outside the config files{where}. Once the config is cached, the env file is not "
        f"loaded, and the code gets its default instead. {runs(commands, CONFIG)}",
        advice=_ADVICE,
        primary=Label(reads[0].at, "is lost with a cached config"),
        related=(*_context(reads, variable), *cache_labels(commands)),
        severity=Severity.NOTE if name in _ONLY_SHOWN else SEVERITY,
    )


def _too_early(reads: list[EnvRead], variable: Variable) -> Finding:
    name = reads[0].name
    matters = variable.value and not all(_decides_alike(variable, read) for read in reads)
    return Finding(
        subject=f"{name} before the env file is loaded",
        message=f"{name} is read before Laravel loads the env file, so the value in that file never counts here.",
        advice="Move this to a provider's boot() and call config() there, or set the variable for the process.",
        primary=Label(reads[0].at, "is read too early"),
        related=_context(reads, variable),
        severity=SEVERITY if matters and name != "APP_ENV" else Severity.NOTE,  # that one picks the env file
    )


def _together(by_variable: list[list[EnvRead]], commands: Sequence[Command], severity: Severity) -> Finding:
    firsts = [reads[0] for reads in by_variable]
    names = [read.name for read in firsts[:3]] + [plural(len(firsts) - 3, "more variable")] * (len(firsts) > 3)
    return Finding(
        subject="variables that are lost" if severity is SEVERITY else "variables that may be lost",
        message=f"Code outside the config files reads {listed(names)}. Where an env file gives the value, it is lost "
        f"once the config is cached. {runs(commands, CONFIG)}",
        advice=_ADVICE,
        primary=Label(firsts[0].at, "is lost with a cached config"),
        related=(*(Label(read.at, "and so is this") for read in firsts[1:_MAX_LABELS]), *cache_labels(commands)),
        severity=severity,
    )
