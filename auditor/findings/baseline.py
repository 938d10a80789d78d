"""The file of findings that a project has accepted."""

from collections.abc import Iterable, Sequence
from operator import attrgetter
from typing import Literal, cast

import msgspec
from msgspec import Struct

from auditor.errors import AuditError
from auditor.findings.finding import Severity
from auditor.findings.result import Reported, Result
from auditor.model.environment import DEFAULTS
from auditor.source.paths import join
from auditor.source.tree import Tree, decode_text

VERSION = 1
SeverityWord = Literal["note", "warning", "error"]


class BaselineEntry(Struct, frozen=True, omit_defaults=True):
    """The first four fields are for people to read. Paths count from the repository's root."""

    app: str
    file: str
    rule: str
    subject: str
    severity: SeverityWord
    fingerprint: str
    only_in: tuple[str, ...] | None = None  # the environments in which it is accepted; None is any


class _Versioned(Struct):
    version: int


class _Baseline(_Versioned):
    findings: list[BaselineEntry]


def encode_baseline(result: Result, prefix: str) -> bytes:
    audited = {app.root: [site.environment.name for site in app.sites] for app in result.apps}
    entries = (
        BaselineEntry(
            app=_encodable(join(prefix, each.app)),
            file=_encodable(join(prefix, each.finding.primary.at.file)),
            rule=each.finding.rule,
            subject=_encodable(each.finding.subject),
            severity=cast(SeverityWord, str(each.finding.severity)),
            fingerprint=each.fingerprint,
            only_in=_only_in(each, audited[each.app]),
        )
        for each in result.findings
    )
    baseline = _Baseline(VERSION, sorted(entries, key=attrgetter("app", "file", "rule", "subject", "fingerprint")))
    return msgspec.json.format(msgspec.json.encode(baseline)) + b"\n"


def read_baseline(tree: Tree, location: str) -> list[BaselineEntry]:
    text = decode_text(tree.read_named(location, location), location)
    try:
        if (version := msgspec.json.decode(text, type=_Versioned).version) != VERSION:
            raise AuditError(f"{location}: is a version {version} baseline, and this laraudit reads version {VERSION}")
        return msgspec.json.decode(text, type=_Baseline).findings
    except (msgspec.DecodeError, RecursionError) as error:
        cause = "it has merge-conflict markers" if "\n<<<<<<<" in f"\n{text}" else error
        raise AuditError(f"{location}: is not a baseline ({cause}); --write-baseline makes one") from None


def apply_baseline(
    findings: Sequence[Reported], entries: Sequence[BaselineEntry]
) -> tuple[list[Reported], list[BaselineEntry]]:
    """The findings that are new, or worse than when they were accepted, and the entries that match nothing.

    Findings that differ only in their order in a file cannot be told apart, so one more of them brings them all back.
    """
    accepted = {entry.fingerprint: entry for entry in entries}
    present = {each.fingerprint for each in findings}
    grown = {_likeness(each) for each in findings if each.fingerprint not in accepted}
    return (
        [each for each in findings if _likeness(each) in grown or not _accepts(accepted[each.fingerprint], each)],
        [entry for entry in entries if entry.fingerprint not in present],
    )


def _likeness(reported: Reported) -> tuple[str, ...]:
    finding = reported.finding
    return reported.app, finding.primary.at.file, finding.rule, finding.subject


def _accepts(entry: BaselineEntry, reported: Reported) -> bool:
    return reported.finding.severity <= Severity[entry.severity.upper()] and (
        entry.only_in is None or _deployed(reported.app, reported.environments).issubset(entry.only_in)
    )


def _only_in(reported: Reported, audited: list[str]) -> tuple[str, ...] | None:
    """A fault that holds everywhere, even with nothing set, lies in the code, and a new environment adds nothing to it.

    Any other is accepted where it holds, and in a developer's own `.env` if this run did not see one.
    """
    if DEFAULTS in audited and set(audited) == set(reported.environments):
        return None
    unseen = {".env"} - _deployed(reported.app, audited)
    return tuple(sorted(_deployed(reported.app, reported.environments) | unseen))


def _deployed(app: str, environments: Iterable[str]) -> set[str]:
    """Their names without the app's folder, which depends on where a run starts."""
    return {_encodable(name.removeprefix(f"{app}/")) for name in environments if name != DEFAULTS}


def _encodable(text: str) -> str:
    return text.encode("utf-8", "backslashreplace").decode()
