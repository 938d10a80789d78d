"""The file of findings that a project has accepted."""

from collections.abc import Iterable, Sequence
from typing import Literal, cast

import msgspec
from msgspec import Struct

from auditor.errors import AuditError
from auditor.findings.finding import Severity
from auditor.findings.result import Reported, Result
from auditor.model.environment import DEFAULTS
from auditor.source.tree import decode_text, join, read_file

VERSION = 1
SeverityWord = Literal["note", "warning", "error"]


class Entry(Struct, frozen=True, order=True, omit_defaults=True):
    """The first four fields are for people to read. Paths count from the repository's root."""

    app: str
    file: str
    rule: str
    subject: str
    severity: SeverityWord
    fingerprint: str
    absent_from: tuple[str, ...] = ()  # environments that were free of the fault, and must stay so


class _Versioned(Struct):
    version: int


class _Baseline(_Versioned):
    findings: list[Entry]


def encode_baseline(result: Result, prefix: str) -> bytes:
    audited = {app.root: _deployed(app.root, (site.environment.name for site in app.sites)) for app in result.apps}
    entries = sorted(
        Entry(
            app=_encodable(join(prefix, each.app)),
            file=_encodable(join(prefix, each.finding.primary.at.file)),
            rule=each.finding.rule,
            subject=_encodable(each.finding.subject),
            severity=cast(SeverityWord, str(each.finding.severity)),
            fingerprint=each.fingerprint,
            absent_from=tuple(sorted(audited[each.app] - _deployed(each.app, each.environments))),
        )
        for each in result.findings
    )
    return msgspec.json.format(msgspec.json.encode(_Baseline(VERSION, entries))) + b"\n"


def read_baseline(location: str) -> list[Entry]:
    text = decode_text(read_file(location, location), location)
    try:
        if (version := msgspec.json.decode(text, type=_Versioned).version) != VERSION:
            raise AuditError(f"{location}: is a version {version} baseline, and this laraudit reads version {VERSION}")
        return msgspec.json.decode(text, type=_Baseline).findings
    except (msgspec.DecodeError, RecursionError) as error:
        cause = "it has merge-conflict markers" if "\n<<<<<<<" in f"\n{text}" else error
        raise AuditError(f"{location}: is not a baseline ({cause}); --write-baseline makes one") from None


def apply_baseline(findings: Sequence[Reported], entries: Sequence[Entry]) -> tuple[list[Reported], list[Entry]]:
    """The findings that are new, or worse than when they were accepted, and the entries that match nothing."""
    accepted = {entry.fingerprint: entry for entry in entries}
    present = {each.fingerprint for each in findings}
    return (
        [each for each in findings if not _accepts(accepted.get(each.fingerprint), each)],
        [entry for entry in entries if entry.fingerprint not in present],
    )


def _accepts(entry: Entry | None, reported: Reported) -> bool:
    return (
        entry is not None
        and reported.finding.severity <= Severity[entry.severity.upper()]
        and _deployed(reported.app, reported.environments).isdisjoint(entry.absent_from)
    )


def _deployed(app: str, environments: Iterable[str]) -> set[str]:
    """Their names without the app's folder, which depends on where a run starts."""
    return {_encodable(name.removeprefix(f"{app}/")) for name in environments if name != DEFAULTS}


def _encodable(text: str) -> str:
    return text.encode("utf-8", "backslashreplace").decode()
