"""The one door to the `rules` folder, which is installed as `auditor.rules`."""

from collections.abc import Iterable
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

from auditor.errors import AuditError, suggest

if TYPE_CHECKING:
    from rules.manual import Manual
    from rules.registry import Rule


def rule_ids() -> list[str]:
    return list(import_module("auditor.rules.catalogue").families())


def families() -> list[tuple[str, str, tuple[str, ...]]]:
    """The id, the name and the rules of each."""
    pages = import_module("auditor.rules.manual")
    listed = pages.rules_by_family().items()
    return [(pages.family_id(each), pages.FAMILY_NAMES.get(each, each), tuple(rules)) for each, rules in listed]


def rules_by_name() -> dict[str, tuple[str, ...]]:
    """What each name of a family or a rule stands for."""
    return {family: rules for family, _, rules in families()} | {rule: (rule,) for rule in rule_ids()}


def pick(names: Iterable[str]) -> dict[str, bool]:
    """The rules that these names stand for, and for each whether it is named itself."""
    known, spelt = rules_by_name(), [name.strip().lower().replace("_", "-") for name in names]
    for name in spelt:
        if name not in known:
            otherwise = f"the families are {', '.join(each[0] for each in families())}"
            raise AuditError(f"there is no rule or family {name!r}; {suggest(name, known, otherwise)}")
    return {rule: rule in spelt for name in spelt for rule in known[name]}


@cache
def harm(rule: str) -> float:
    page: Manual | None = import_module("auditor.rules.manual").manual(rule)
    return page.harm if page else 0


def all_rules() -> "tuple[Rule, ...]":
    rules: tuple[Rule, ...] = import_module("auditor.rules.registry").all_rules()
    return rules


def all_manuals() -> "dict[str, Manual]":
    manuals: dict[str, Manual] = import_module("auditor.rules.manual").all_manuals()
    return manuals
