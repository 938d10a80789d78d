"""The form that takes a guess as far as its check."""

from __future__ import annotations

import re
from collections.abc import Iterator

from msgspec.structs import replace

from auditor.laravel.extract.secret_checks.matches import rules_for
from auditor.laravel.framework.auth.passwords import PASSWORD_INPUTS
from auditor.laravel.framework.http.validation import RuleApplied
from auditor.laravel.runtime.symbols import Claim
from auditor.laravel.runtime.visit import Visit
from auditor.model.guesses import SOME_EMAIL, Exposure
from auditor.model.keys import Part

_MAX_INPUTS = 8
_SOME_PASSWORD = "Example-12345"
_NAME = re.compile(r"\w{1,40}(?:\.\w{1,40}){0,3}")
_LEAST = re.compile(r"(?:digits|digits_between|size|min):(\d{1,2})\b")


def with_form(exposure: Exposure, visit: Visit) -> Exposure:
    """Fill in `field` and `inputs`, named as a form has them."""
    names = list(dict.fromkeys(filter(_NAME.fullmatch, _inputs(visit))))
    field = exposure.field
    if field == "":
        field = next((name for name in names if name in PASSWORD_INPUTS), "password")
    if field is None or not _NAME.fullmatch(field):
        return replace(exposure, field=None)
    group, dot, last = field.rpartition(".")
    if last in names:  # a form request that validates a part of its input
        names = [name if name.startswith(group) else f"{group}{dot}{name}" for name in names]
    others = [name for name in names if not any(f"{each}.".startswith(f"{name}.") for each in {*names, field} - {name})]
    others = [name for name in dict.fromkeys(others) if name != field and not name.startswith("remember")]
    if not others and (exposure.admits or exposure.flags) and not exposure.of_user and _reads_all(visit):
        others = [f"{group}{dot}email"]
    inputs = tuple((_bracketed(name), _value(name, rules_for(visit, name))) for name in others[:_MAX_INPUTS])
    repeated = ((f"{name}_confirmation", value) for name, value in inputs if "confirmed" in rules_for(visit, name))
    return replace(exposure, field=_bracketed(field), inputs=tuple(dict((*inputs, *repeated)).items()))


def _inputs(visit: Visit) -> Iterator[str]:
    for event in visit.events:
        if isinstance(event, RuleApplied) and "required" in event.rule.split("|"):
            yield event.field
        elif isinstance(event, Claim) and event.part.kind is Part.INPUT:
            yield event.part.name


def _reads_all(visit: Visit) -> bool:
    return "" in _inputs(visit) or not any(_inputs(visit))


def _value(name: str, rules: list[str]) -> str:
    if "mail" in name or any(rule.partition(":")[0] == "email" for rule in rules):
        return SOME_EMAIL
    if name in PASSWORD_INPUTS:
        return _SOME_PASSWORD
    if listed := next((rule[3:] for rule in rules if rule.startswith("in:")), None):
        return listed.partition(",")[0]
    return "1" * max((1, *(int(each[1]) for each in map(_LEAST.match, rules) if each)))


def _bracketed(name: str) -> str:
    first, *rest = name.split(".")
    return first + "".join(f"[{each}]" for each in rest)
