"""The settings that the rules read. Environments with the same value from the same lines share a row."""

from collections import Counter
from collections.abc import Iterator, Mapping

from msgspec import Struct

from auditor.findings.result import AuditedApp, Reported, Result
from auditor.model.settings import EACH_ENTRY
from auditor.report import setting_rows
from auditor.report.page.filters import Choice, choices, environment_tags
from auditor.source.span import Span

_KINDS = {"differs": "Differs by environment", "faulty": "Has a finding", "unknown": "Not known"}


class Value(Struct, frozen=True):
    text: str
    is_known: bool
    origin: tuple[str, ...]
    finding: str  # the fingerprint of one that points at it
    tone: str


class SettingRow(Struct, frozen=True):
    """Each value comes with its environments in words, and with their tags."""

    key: str
    tags: str
    values: list[tuple[Value, str, str]]


class SettingTable(Struct, frozen=True):
    rows: list[SettingRow]
    kinds: list[Choice]
    environments: list[Choice]


def setting_table(result: Result, app: AuditedApp) -> SettingTable:
    tags = environment_tags(result)[app.root]
    rows = list(_rows(result, app, tags))
    counts = Counter(tag for row in rows for tag in row.tags.split())
    own = {tags[site.environment.name]: site.environment.name for site in app.sites}
    return SettingTable(rows, choices(_KINDS, counts), choices(own, counts))


def _rows(result: Result, app: AuditedApp, tags: Mapping[str, str]) -> Iterator[SettingRow]:
    faults: dict[tuple[str, Span], Reported] = {
        (name, each.finding.primary.at): each
        for each in sorted(result.findings, key=lambda each: each.finding.severity)
        if each.app == app.root
        for name in each.environments
    }
    for key, row in _in_use(app).items():
        values: dict[Value, list[str]] = {}
        for setting, environment in zip(row, (site.environment for site in app.sites), strict=True):
            if setting is not None:
                fault = next(filter(None, (faults.get((environment.name, at)) for at in setting.origin)), None)
                value = Value(
                    setting_rows.shown_value(setting),
                    setting.known,
                    tuple(setting_rows.origin(setting, environment, result.places)),
                    fault.fingerprint if fault else "",
                    str(fault.finding.severity) if fault else "",
                )
                values.setdefault(value, []).append(environment.name)
        holding = {
            "differs": setting_rows.differ(row),
            "faulty": any(value.finding for value in values),
            "unknown": any(map(setting_rows.is_unknown, row)),
        }
        shown = [
            (value, "all" if len(names) == len(row) > 1 else ", ".join(names), " ".join(tags[name] for name in names))
            for value, names in values.items()
        ]
        kinds = (tag for tag, holds in holding.items() if holds)
        yield SettingRow(key, " ".join((*kinds, *(each for _, _, each in shown))), shown)


def _in_use(app: AuditedApp) -> dict[str, setting_rows.Row]:
    """Without the keys that nothing sets, and the connections that no environment has as its default."""
    frozen = app.sites[0].app.settings
    table = setting_rows.table(app, [key for key in sorted(frozen) if key + EACH_ENTRY not in frozen])

    def is_chosen(key: str) -> bool:
        file, is_connection, rest = key.partition(".connections.")
        defaults = table.get(f"{file}.default", ()) if is_connection else ()
        return not defaults or any(each and each.value == rest.partition(".")[0] for each in defaults)

    return {key: row for key, row in table.items() if is_chosen(key) and any(each and each.is_set for each in row)}
