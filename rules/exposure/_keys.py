"""The app's encryption keys, as far as a rule may know them."""

import re
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from auditor.analysis.settings import text, variable_name
from auditor.analysis.site import Site
from auditor.findings.finding import Label
from auditor.model.settings import Setting
from auditor.model.wiring import Command, Runner
from auditor.source.secrecy import key_length

KEY_SETTINGS = ("app.env", "app.cipher", "app.key", "app.previous_keys.*")

_TEMPLATE = r"\$\{|\{\{|#\{|^<.*>$|^%.*%$|^__.*__$|^\$[A-Z_]+$"  # a hole that a deployment fills
_LENGTHS = {"aes-128-cbc": 16, "aes-128-gcm": 16, "aes-256-cbc": 32, "aes-256-gcm": 32}


class AppKey(Struct, frozen=True):
    setting: Setting
    length: int  # in bytes, decoded
    has_prefix: bool
    is_previous: bool = False


def needed_length(site: Site) -> int | None:
    return _LENGTHS.get((text(site.app.settings["app.cipher"]) or "").lower())


def app_keys(site: Site) -> Iterator[AppKey]:
    """Those that the repository's files give. A blank one has the length 0."""
    settings, environment = site.app.settings, site.environment
    yield from _key(site, settings["app.key"], is_previous=False)
    if site.app.release.lowest < (11, 0, 0):
        return
    previous = settings["app.previous_keys.*"]
    name = variable_name(previous, environment) or next(iter(previous.variables), "")
    variable = environment.variable(name)
    if name == "APP_PREVIOUS_KEYS" and variable and variable.at and variable.secret:
        # The evaluator does not look into a secret, and so cannot split it.
        listed = Setting(previous.key, variable.at, entry=previous.entry, origin=(variable.at,))
        for key in filter(None, (variable.value or "").split(",")):
            yield AppKey(listed, key_length(key), key.startswith("base64:"), is_previous=True)
    else:
        known = [replace(previous, value=each) for each in previous.value] if isinstance(previous.value, tuple) else []
        yield from (
            key for entry in known or previous.entries for key in _key(site, entry, is_previous=True) if key.length
        )


def _key(site: Site, setting: Setting, is_previous: bool) -> Iterator[AppKey]:
    variables = filter(None, map(site.environment.variable, setting.variables))
    if any(variable.at is None or re.search(_TEMPLATE, variable.value or "") for variable in variables):
        return
    if secret := setting.secret:
        yield AppKey(setting, secret.key_length, bool(secret.prefix), is_previous)
    elif (value := text(setting)) is not None:
        yield AppKey(setting, key_length(value), value.startswith("base64:"), is_previous)


def generation(site: Site) -> tuple[Label, ...]:
    return tuple(Label(each.at, "this may replace it") for each in generating_commands(site)[:1])


def generating_commands(site: Site) -> list[Command]:
    """Where a deployment runs `key:generate`. The stock Composer scripts run it only for a new checkout.

    It edits `.env`, so only a script can put its key in the place of a process variable. With `--show` it edits
    nothing.
    """
    without_effect = (Runner.COMPOSER, Runner.PHP) if "APP_KEY" in site.environment.process else (Runner.COMPOSER,)
    commands = [
        each for each in site.commands.named("key:generate") if not ("show" in each.options and each.only_prints)
    ]
    return [each for each in commands if not each.development and each.runner not in without_effect]
