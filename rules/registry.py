"""The rules, ready to run.

A rule's module has its manual page as its docstring (see `manual.py`) and defines `SEVERITY`, its usual one, and
`check(site: Site) -> Iterator[Finding]`. If that reads `site.environment`, the module also sets
`PER_ENVIRONMENT = True`; every other rule runs once for each distinct boot. `SETTINGS` lists the config keys that it
finds in `site.app.settings`.
"""

import importlib
from collections.abc import Callable, Iterable

from msgspec import Struct

from auditor.analysis.site import Site
from auditor.findings.finding import Finding

from .catalogue import families, module_name


class Rule(Struct, frozen=True):
    id: str
    check: Callable[[Site], Iterable[Finding]]
    per_environment: bool
    settings: tuple[str, ...] = ()


def all_rules() -> tuple[Rule, ...]:
    return tuple(_load(rule, family) for rule, family in families().items())


def _load(rule: str, family: str) -> Rule:
    module = importlib.import_module(module_name(rule, family))
    return Rule(rule, module.check, getattr(module, "PER_ENVIRONMENT", False), getattr(module, "SETTINGS", ()))
