"""What the reports say of a setting: its value, the lines behind it, and whether environments agree."""

import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from msgspec import Struct

from auditor.findings.places import Needs, Places
from auditor.findings.result import AuditedApp, Result
from auditor.model.environment import DEFAULTS, Environment, Purpose
from auditor.model.settings import Setting
from auditor.source.paths import join
from auditor.source.span import Span
from auditor.wording import listed

Row = list[Setting | None]  # one key in each environment; None where an array lacks the entry

_PURPOSES = {
    Purpose.DEPLOYED: "deployed",
    Purpose.DEVELOPMENT: "for development",
    Purpose.TESTS: "for tests",
    Purpose.EXAMPLE: "an example",
    Purpose.UNSTATED: "nothing says what for",
}


class Link(Struct, frozen=True):
    """One line of the chain behind a value."""

    file: str
    line: int
    variable: str | None


def needs(result: Result) -> Needs:
    spans: list[Span | None] = []
    for site in (site for app in result.apps for site in app.sites):
        spans.append(site.environment.stage.at)
        for whole in site.app.settings.values():
            spans += (at for each in (whole, *whole.entries) for at, _ in _chain(each, site.environment))
    return Needs(lines=tuple(filter(None, spans)))


def table(app: AuditedApp, keys: Sequence[str]) -> dict[str, Row]:
    """A row for each innermost value. Where a whole array is unknown, it stands in for its entries."""
    columns = [
        {each.key: each for key in keys for each in site.app.settings[key].entries or [site.app.settings[key]]}
        for site in app.sites
    ]
    names = dict.fromkeys(name for column in columns for name in column)
    rows = {name: [_cell(column, name) for column in columns] for name in names}
    arrays = {above for name in names for above in _above(name)}
    return {name: row for name, row in rows.items() if name not in arrays or any(each and each.known for each in row)}


def _cell(column: dict[str, Setting], key: str) -> Setting | None:
    unknown = (column[name] for name in _above(key) if name in column and not column[name].known)
    return column.get(key) or next(unknown, None)


def _above(key: str) -> list[str]:
    return [key[:end] for end, letter in enumerate(key) if letter == "."]


def links(setting: Setting, environment: Environment, places: Places) -> list[Link]:
    """The earliest first."""
    found = (Link(at.file, places.lines[at], name) for at, name in _chain(setting, environment))
    return list(dict.fromkeys(found))


def origin(setting: Setting, environment: Environment, places: Places, folder: str = "") -> list[str]:
    """Each step by which the value came, the earliest first. Paths start at `folder`."""
    given = given_variables(setting, environment)
    steps = [f"{listed(given)}, given to laraudit"] if given else []
    if supplied := supplied_variables(setting, environment):
        steps.append(f"{listed(supplied)}, set at deployment")
    for (file, variable), alike in groupby(
        links(setting, environment, places), lambda link: (link.file, link.variable)
    ):
        place = f"{join(folder, file)}:{', '.join(str(link.line) for link in alike)}"
        steps.append(f"{place} {variable}" if variable else place)
    if setting.entry is None:
        steps.append("default config" if setting.is_set else "not set" if setting.known else "not in the app's files")
    unset = [name for name in setting.variables if environment.complete and not environment.variable(name)]
    if steps and len(unset) == len(setting.variables) == 1:
        steps[-1] += f" (no {unset[0]})"
    return steps


def purpose(environment: Environment, places: Places, folder: str = "") -> str:
    """What an environment is for, and what says so."""
    stage = environment.stage
    if environment.name == DEFAULTS:
        return "no variable of the repository is set"
    words = _PURPOSES[stage.purpose]
    if environment.made_from:
        words += f", with {join(folder, environment.made_from)} in place of its own env file"
    if stage.at is not None:
        return f"{words}, by {join(folder, stage.at.file)}:{places.lines[stage.at]}"
    return f"{words}, by name" if stage.name else words


def is_unknown(setting: Setting | None) -> bool:
    return setting is not None and not (setting.known or setting.secret)


def shown_value(setting: Setting | None) -> str:
    """A string is in quotes, so that it cannot pass for a boolean, a number or one of our own words."""
    if setting is None:
        return "-"
    if setting.secret:
        return "secret"
    return json.dumps(setting.value, ensure_ascii=False) if setting.known else f"unknown: it {setting.unknown}"


def given_variables(setting: Setting, environment: Environment) -> list[str]:
    """Those that it reads and that no line of the repository sets, as with `-e`."""
    found = ((name, environment.variable(name)) for name in setting.variables)
    return [name for name, variable in found if variable and variable.at is None and not variable.supplied]


def supplied_variables(setting: Setting, environment: Environment) -> list[str]:
    """Those that it reads and that are taken to be set at deployment."""
    found = ((name, environment.variable(name)) for name in setting.variables)
    return [name for name, variable in found if variable and variable.supplied]


def identity(setting: Setting | None) -> object:
    """Equal for settings that are shown alike. It tells nothing of whether two secrets are the same."""
    return None if setting is None else (repr(setting.value), setting.unknown)


def differ(settings: Iterable[Setting | None]) -> bool:
    return len(set(map(identity, settings))) > 1


def _chain(setting: Setting, environment: Environment) -> Iterator[tuple[Span, str | None]]:
    variables = (environment.variable(name) for name in setting.variables)
    by_place = {each.at: (name, each) for name, each in zip(setting.variables, variables, strict=True) if each}
    # An unknown value has lost the line of the variable that makes it so.
    lost = [at for at in by_place if at and at not in setting.origin] if not setting.known else []
    for at in (*lost, *setting.origin):
        name, variable = by_place.get(at, (None, None))
        yield from ((source, None) for source in (variable.sources if variable else ()))
        yield at, name
