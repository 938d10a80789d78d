"""The menus above a list. Each item of the list has tags, and a choice keeps those that have its tag."""

from collections.abc import Mapping

from msgspec import Struct

from auditor.findings.result import Result


class Choice(Struct, frozen=True):
    tag: str
    label: str
    total: int


def choices(labels: Mapping[str, str], counts: Mapping[str, int]) -> list[Choice]:
    """Those that would keep something."""
    return [Choice(tag, label, counts[tag]) for tag, label in labels.items() if counts.get(tag)]


def environment_tags(result: Result) -> dict[str, str]:
    """By name. A name could hold a space, and so cannot be a tag."""
    names = dict.fromkeys(site.environment.name for app in result.apps for site in app.sites)
    return {name: f"env-{number}" for number, name in enumerate(names, 1)}
