"""Composer's version numbers and constraints."""

import re

from auditor.model.release import NEWEST, Version

_ANY = 999
_Range = tuple[Version, Version]


def version_range(constraint: str) -> _Range | None:
    """The lowest and highest version that a constraint allows. None if it names a branch without a number."""
    constraint = constraint.rpartition(" as ")[2]
    ranges = [found for alternative in re.split(r"\|\|?", constraint) if (found := _all_of(alternative))]
    return (min(low for low, _ in ranges), max(high for _, high in ranges)) if ranges else None


def _all_of(constraint: str) -> _Range | None:
    low, hyphen, high = constraint.partition(" - ")
    if hyphen:
        constraint = f">={low} <={high.strip()}.*"
    terms = re.findall(r"(?:^|[\s,])([<>=~^!]*)\s*v?(\d{1,6}(?:\.\d{1,9})*)(\.[*xX])?", constraint)
    ranges = [_term(operator, digits, wildcard=bool(wildcard)) for operator, digits, wildcard in terms]
    return (max(low for low, _ in ranges), min(high for _, high in ranges)) if ranges else None


def _term(operator: str, digits: str, *, wildcard: bool) -> _Range:
    numbers = [int(number) for number in digits.split(".")][:3]
    exact = _padded(numbers, 0)
    match operator:
        case "^":
            return exact, _padded(numbers[:1], _ANY)
        case "~":
            return exact, _padded(numbers[:-1] or numbers, _ANY)
        case ">" | ">=":
            return exact, NEWEST
        case "<=":
            return (0, 0, 0), _padded(numbers, _ANY if wildcard else 0)
        case "<":
            while len(numbers) > 1 and numbers[-1] == 0:
                numbers.pop()
            return (0, 0, 0), _padded([*numbers[:-1], numbers[-1] - 1], _ANY)
        case "!=":
            return (0, 0, 0), NEWEST
    return exact, _padded(numbers, _ANY) if wildcard else exact


def _padded(numbers: list[int], filler: int) -> Version:
    major, minor, patch = (*numbers, filler, filler)[:3]
    return major, minor, patch
