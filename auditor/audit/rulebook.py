"""The one door to the `rules` folder, which is installed as `auditor.rules`."""

from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rules.manual import Manual
    from rules.registry import Rule


def rule_ids() -> list[str]:
    return list(import_module("auditor.rules.catalogue").families())


def families() -> list[tuple[str, str, tuple[str, ...]]]:
    """The id, the name and the rules of each."""
    pages = import_module("auditor.rules.manual")
    listed = pages.rules_by_family().items()
    return [(family, pages.FAMILY_NAMES.get(family, family), tuple(rules)) for family, rules in listed]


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
