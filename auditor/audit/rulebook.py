"""The one door to the `rules` folder, which is installed as `auditor.rules`."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rules.manual import Manual
    from rules.registry import Rule


def rule_ids() -> list[str]:
    return list(import_module("auditor.rules.catalogue").families())


def all_rules() -> "tuple[Rule, ...]":
    rules: tuple[Rule, ...] = import_module("auditor.rules.registry").all_rules()
    return rules


def all_manuals() -> "dict[str, Manual]":
    manuals: dict[str, Manual] = import_module("auditor.rules.manual").all_manuals()
    return manuals
