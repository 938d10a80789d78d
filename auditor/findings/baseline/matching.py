"""Which of today's findings a baseline accepts."""

from collections.abc import Callable, Iterable, Sequence
from posixpath import basename

from auditor.findings.baseline.file import Baseline, BaselineEntry, deployed_names, encodable
from auditor.findings.baseline.old_environments import in_old_environments
from auditor.findings.baseline.old_subjects import OldSubjects
from auditor.findings.baseline.signs import Signs
from auditor.findings.finding import Severity
from auditor.findings.result import AuditedApp, Reported
from auditor.source.paths import join

_OF_ANY_GROUP = " on a group"  # how the subjects end that do not say which routes they are about


class Matching:
    """Pairs findings with entries, the surest way first. `source` gives a file of the repository, if it is there."""

    def __init__(
        self,
        findings: Sequence[Reported],
        apps: Sequence[AuditedApp],
        baseline: Baseline,
        prefix: str,
        source: Callable[[str], bytes | None],
    ) -> None:
        self._findings, self._baseline, self._prefix, self._source = findings, baseline, prefix, source
        self._apps = {app.root: app for app in apps}
        self._left = {entry.fingerprint: entry for entry in baseline.findings}
        known = (each.fingerprint for each in findings if each.fingerprint in self._left)
        self._paired = {fingerprint: self._left.pop(fingerprint) for fingerprint in known}

    def run(self, sources: Iterable[bytes], is_env_given: bool) -> tuple[set[str], list[BaselineEntry]]:
        """The fingerprints of the findings that are no worse than when they were accepted, and the entries left over.

        Findings that differ only in their order in a file cannot be told apart, so one more brings them all back.
        """
        findings = compared = self._findings
        if not self._baseline.secrets_marked:
            self._by_old_subject(sources)
        if not (self._baseline.secrets_marked or is_env_given):
            compared = [in_old_environments(each, self._apps[each.app]) for each in findings]
            self._by_subject(each for each, old in zip(findings, compared, strict=True) if each is not old)
        self._by_signs()
        grown = {self._likeness(each) for each in self._unpaired()}
        alike = (old for each, old in zip(findings, compared, strict=True) if self._likeness(each) not in grown)
        accepted = {each.fingerprint for each in alike if _accepts(self._paired[each.fingerprint], each)}
        return accepted, list(self._left.values())

    def has_spread(self, reported: Reported) -> bool:
        """Whether it has an entry, which lacks one of its environments."""
        entry = self._paired.get(reported.fingerprint)
        return entry is not None and not _covers(entry, reported)

    def _by_old_subject(self, sources: Iterable[bytes]) -> None:
        """For findings whose subject has a mark today where 0.1.0 had a secret."""
        entries = (((each.app, each.file, each.rule), each.subject, each.fingerprint) for each in self._left.values())
        old = OldSubjects(entries, sources)

        def fitting(reported: Reported) -> Iterable[str]:
            app, file, rule, subject = self._likeness(reported)
            return old.fitting((app, file, rule), subject)

        self._pair(fitting)

    def _by_subject(self, findings: Iterable[Reported]) -> None:
        """For findings whose place, and so whose fingerprint, an added environment has changed."""
        left = {(each.app, each.rule, each.subject): each.fingerprint for each in self._left.values()}
        for each in findings:
            app, _, rule, subject = self._likeness(each)
            if each.fingerprint not in self._paired and (app, rule, subject) in left:
                self._paired[each.fingerprint] = self._left.pop(left.pop((app, rule, subject)))

    def _by_signs(self) -> None:
        """For findings whose file or class has a new name. One that has moved out of a file that stays is new."""
        if not (self._left and self._unpaired()):
            return
        signs = Signs(self._apps.values(), lambda path: self._source(join(self._prefix, path)) or b"")
        by_kind: dict[tuple[str, str], list[BaselineEntry]] = {}
        for entry in self._left.values():
            by_kind.setdefault((entry.app, entry.rule), []).append(entry)

        def fitting(reported: Reported) -> Iterable[str]:
            app, file, rule, subject = self._likeness(reported)
            own = set(signs.of(reported)) if (app, rule) in by_kind else set()
            for entry in by_kind.get((app, rule), ()):
                is_alike = not own.isdisjoint(entry.signs) if entry.signs else _is_telling(entry, file, subject)
                if is_alike and (entry.subject != subject if entry.file == file else self._source(entry.file) is None):
                    yield entry.fingerprint

        self._pair(fitting)

    def _pair(self, fitting: Callable[[Reported], Iterable[str]]) -> None:
        """An entry serves one finding. If more findings fit than there are entries, any of them may be the new one."""
        rivals: dict[frozenset[str], list[Reported]] = {}
        for each in self._unpaired():
            rivals.setdefault(frozenset(fitting(each)), []).append(each)
        for names, group in sorted(rivals.items(), key=lambda item: len(item[0])):
            entries = [self._left[name] for name in sorted(names) if name in self._left]
            if len(group) <= len(entries):
                entries.sort(key=_severity, reverse=True)
                group.sort(key=lambda each: each.finding.severity, reverse=True)
                for each, entry in zip(group, entries, strict=False):
                    self._paired[each.fingerprint] = self._left.pop(entry.fingerprint)

    def _unpaired(self) -> list[Reported]:
        return [each for each in self._findings if each.fingerprint not in self._paired]

    def _likeness(self, reported: Reported) -> tuple[str, str, str, str]:
        """The app, the file, the rule and the subject, as an entry would have them."""
        finding = reported.finding
        app, file = (encodable(join(self._prefix, path)) for path in (reported.app, finding.primary.at.file))
        return app, file, finding.rule, encodable(finding.subject)


def _is_telling(entry: BaselineEntry, file: str, subject: str) -> bool:
    """Whether an entry of 0.1.0, which has no signs, says enough by its subject."""
    return entry.subject == subject and (not subject.endswith(_OF_ANY_GROUP) or basename(entry.file) == basename(file))


def _severity(entry: BaselineEntry) -> Severity:
    return Severity[entry.severity.upper()]


def _accepts(entry: BaselineEntry, reported: Reported) -> bool:
    return reported.finding.severity <= _severity(entry) and _covers(entry, reported)


def _covers(entry: BaselineEntry, reported: Reported) -> bool:
    return entry.only_in is None or deployed_names(reported.app, reported.environments).issubset(entry.only_in)
