"""The file of findings that a project has accepted."""

from collections.abc import Container, Iterable
from operator import attrgetter
from typing import Literal, cast

import msgspec
from msgspec import Struct

from auditor.errors import AuditError
from auditor.findings.baseline.signs import Signs
from auditor.findings.result import Reported, Result
from auditor.model.environment import DEFAULTS
from auditor.source.paths import join
from auditor.source.tree import decode_text

VERSION = 1
_MAX_SIGNS = 4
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
    needs_vendor: bool = False  # only the source of a package shows it, so it is not stale where that is unread
    signs: tuple[str, ...] = ()  # by which it is known after a rename; release 0.1.0 wrote none


class _Versioned(Struct):
    version: int


class Baseline(_Versioned, kw_only=True):
    secrets_marked: bool = False  # release 0.1.0 wrote a secret in a subject as it stood, or as `{?}`
    findings: list[BaselineEntry]


def encode_baseline(result: Result, prefix: str, signs: Signs, needing_vendor: Container[str]) -> bytes:
    audited = {app.root: [site.environment.name for site in app.sites] for app in result.apps}
    entries = (
        BaselineEntry(
            app=encodable(join(prefix, each.app)),
            file=encodable(join(prefix, each.finding.primary.at.file)),
            rule=each.finding.rule,
            subject=encodable(each.finding.subject),
            severity=cast(SeverityWord, str(each.finding.severity)),
            fingerprint=each.fingerprint,
            only_in=_only_in(each, audited[each.app]),
            needs_vendor=each.fingerprint in needing_vendor,
            signs=tuple(signs.of(each)[:_MAX_SIGNS]),
        )
        for each in result.findings
    )
    in_order = sorted(entries, key=attrgetter("app", "file", "rule", "subject", "fingerprint"))
    baseline = Baseline(VERSION, secrets_marked=True, findings=in_order)
    return msgspec.json.format(msgspec.json.encode(baseline)) + b"\n"


def decode_baseline(content: bytes, location: str) -> Baseline:
    text = decode_text(content, location)
    try:
        if (version := msgspec.json.decode(text, type=_Versioned).version) != VERSION:
            raise AuditError(f"{location}: is a version {version} baseline, and this laraudit reads version {VERSION}")
        return msgspec.json.decode(text, type=Baseline)
    except (msgspec.DecodeError, RecursionError) as error:
        cause = "it has merge-conflict markers" if "\n<<<<<<<" in f"\n{text}" else error
        raise AuditError(f"{location}: is not a baseline ({cause}); --write-baseline makes one") from None


def _only_in(reported: Reported, audited: list[str]) -> tuple[str, ...] | None:
    """A fault that holds everywhere, even with nothing set, lies in the code, and a new environment adds nothing to it.

    Any other is accepted where it holds, and in a developer's own `.env` if this run did not see one.
    """
    if DEFAULTS in audited and set(audited) == set(reported.environments):
        return None
    unseen = {".env"} - deployed_names(reported.app, audited)
    return tuple(sorted(deployed_names(reported.app, reported.environments) | unseen))


def deployed_names(app: str, environments: Iterable[str]) -> set[str]:
    """Their names without the app's folder, which depends on where a run starts."""
    return {encodable(name.removeprefix(f"{app}/")) for name in environments if name != DEFAULTS}


def encodable(text: str) -> str:
    return text.encode("utf-8", "backslashreplace").decode()
