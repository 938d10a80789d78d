"""The menus above a list. Each item of the list has tags, and a choice keeps those that have its tag."""

from collections.abc import Mapping
from itertools import count

from msgspec import Struct

from auditor.findings.result import Result


class Choice(Struct, frozen=True):
    tag: str
    label: str
    total: int


def choices(labels: Mapping[str, str], counts: Mapping[str, int]) -> list[Choice]:
    """Those that would keep something."""
    return [Choice(tag, label, counts[tag]) for tag, label in labels.items() if counts.get(tag)]


def environment_tags(result: Result) -> dict[str, dict[str, str]]:
    """By the app's root, and then by name. A name could hold a space, and so cannot be a tag."""
    numbers = count(1)
    return {app.root: {site.environment.name: f"env-{next(numbers)}" for site in app.sites} for app in result.apps}
