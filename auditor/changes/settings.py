"""The settings that differ in one environment."""

import json
from collections.abc import Callable, Iterator

from auditor.analysis.settings import is_from_example, text, truth
from auditor.analysis.site import Site
from auditor.changes.effect import Effect, Lead
from auditor.findings.change_kinds import Kind
from auditor.model.settings import EACH_ENTRY, Plain, Setting

# Compared beside those that the rules read.
_COMPARED = ("auth.defaults.guard", "auth.guards.*", "auth.passwords.*", "auth.password_timeout", "sanctum.expiration")
_FOR_ROUTES = ("sanctum.guard",)  # only read, to compare who can call them
KEYS = (*_COMPARED, *_FOR_ROUTES)
_MAX_SHOWN = 120


def _is_off(setting: Setting) -> bool:
    return truth(setting) is False


# Whether a value is the weak one.
_WEAK: dict[str, Callable[[Setting], bool]] = {
    "app.debug": lambda setting: not _is_off(setting),
    "session.secure": lambda setting: _is_off(setting) and setting.value is not None,  # null follows the request
    "session.http_only": lambda setting: _is_off(setting) and setting.is_set,
    "session.encrypt": _is_off,
    "session.same_site": lambda setting: (text(setting) or "").lower() == "none",
}


def setting_effects(before: Site, after: Site) -> Iterator[Effect]:
    """An entry that only one side has, such as a new queue connection, changes nothing until something names it."""
    old, new = _flat(before), _flat(after)
    for key in sorted((old.keys() & new.keys()).difference(_FOR_ROUTES)):
        then, now = old[key], new[key]
        if _identity(then) == _identity(now) or _only_spells_out(then, now) or _only_spells_out(now, then):
            continue
        kind, message = Kind.CHANGED_SETTING, f"{key} went from {_shown(then)} to {_shown(now)}"
        if then.secret and now.secret:
            message = f"{key} has another secret value"
        elif not all(each.known or each.secret for each in (then, now)):
            if (before.environment.made_from is None) != (after.environment.made_from is None):
                continue  # one side is only a stand-in for the other, whose variables are all open
            kind = Kind.UNKNOWN
        elif (is_weak := _WEAK.get(key)) and is_weak(now) and not is_weak(then) and _is_real(now, after):
            kind = Kind.WEAKER_SETTING
        leads = (*(Lead(at) for at in now.origin), *(Lead(at, True) for at in then.origin))
        yield Effect(kind, message, Lead(now.at), leads, (*now.variables, *then.variables))


def _is_real(setting: Setting, site: Site) -> bool:
    """A real deployment need not have the value of an example."""
    environment = site.environment
    return environment.deployed and not is_from_example(setting, environment)


def _flat(site: Site) -> dict[str, Setting]:
    """Without an array whose entries are there too."""
    settings = site.app.settings
    wholes = (whole for key, whole in settings.items() if key + EACH_ENTRY not in settings)
    return {each.key: each for whole in wholes for each in whole.entries or [whole]}


def _only_spells_out(setting: Setting, unset: Setting) -> bool:
    """As the config of a new release does, with an empty list or with the fallback that its code had."""
    is_default = setting.entry is None and not setting.origin
    return unset.known and not unset.is_set and setting.known and (is_default or setting.value == ())


def _identity(setting: Setting) -> object:
    if setting.secret:
        return setting.secret.digest
    return (_as_php_reads(setting.value),) if setting.known else None


def _as_php_reads(value: Plain) -> object:
    """`env()` gives "120" where a default gives 120."""
    if isinstance(value, tuple):
        return frozenset(map(_as_php_reads, value))
    if isinstance(value, dict):
        return frozenset((key, _as_php_reads(each)) for key, each in value.items())
    return str(value) if isinstance(value, int | float) and not isinstance(value, bool) else value


def _shown(setting: Setting) -> str:
    if not setting.known:
        return "a secret" if setting.secret else "an unknown value"
    shown = json.dumps(setting.value, ensure_ascii=False)
    return shown if len(shown) <= _MAX_SHOWN else f"{shown[: _MAX_SHOWN - 3]}..."
