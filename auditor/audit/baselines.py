"""Which baseline each app has, and what a run does with it."""

import os
import shlex
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from msgspec.structs import replace

from auditor.audit.request import Request
from auditor.audit.settings import Settings
from auditor.errors import AuditError
from auditor.findings.baseline.file import Baseline, BaselineEntry, decode_baseline, encodable, encode_baseline
from auditor.findings.baseline.matching import Matching
from auditor.findings.baseline.signs import Signs
from auditor.findings.causes import causes
from auditor.findings.result import AuditedApp, Notice, Reported, Result
from auditor.model.coverage import Reading
from auditor.source.git import is_within, path_below, repository_prefix, repository_root
from auditor.source.paths import join
from auditor.source.tree import Tree, Unreadable
from auditor.source.writing import write_file
from auditor.wording import plural


class _File(NamedTuple):
    location: str  # as it would be typed in the working folder
    folder: str  # what to audit so as to write it again, with no app left out
    named_by: str = ""  # the settings file, unless the user has named that or this on the command line


class Baselines:
    def __init__(self, tree: Tree, request: Request, apps: Mapping[str, Settings]) -> None:
        self._tree, self._request, self._apps = tree, request, apps
        self._prefix = repository_prefix(tree.root)
        self._repository = tree.at(repository_root(tree.root) or tree.root)

    def apply(self, result: Result, saw_everything: bool) -> Result:
        """Without the findings that are accepted, and with a notice for each entry that has none any more."""
        by_file: dict[_File, list[AuditedApp]] = {}
        for app in result.apps:
            if file := self._file(app.root):
                by_file.setdefault(file, []).append(app)
        new = {each.fingerprint: each for each in result.findings}
        notices, portable = list(result.notices), {}
        for file, apps in by_file.items():
            roots = {app.root for app in apps}
            own = [each for each in result.findings if each.app in roots]
            baseline = decode_baseline(self._content(file), file.location)
            sources = [*self._tree.files_read().values(), *map(os.fsencode, self._request.variables.values())]
            matching = Matching(own, apps, baseline, self._prefix, self._source)
            accepted, unmatched = matching.run(sources, self._request.env_file is not None)
            stale = [entry for entry in unmatched if saw_everything and self._was_looked_for(entry, apps)]
            refresh = _refresh(file.folder, file.location)
            portable[refresh] = self._portable_refresh(file)
            gone = self._of_apps_that_are_gone(unmatched, result.apps)
            notices += (_stale_notice(entry, baseline, refresh) for entry in stale)
            notices += _moved_notices(gone, refresh)
            lost = {(entry.app, entry.rule) for entry in stale}
            lost |= {(join(self._prefix, root), entry.rule) for entry in gone for root in roots}
            for each in own:
                if each.fingerprint in accepted:
                    del new[each.fingerprint]
                elif matching.has_spread(each):
                    hint = f"The baseline has it for other environments. After a rename, refresh that with {refresh}."
                    new[each.fingerprint] = _with_advice(each, hint)
                elif self._kind(each) in lost:
                    hint = f"If the baseline has it under an old name or place, refresh that with {refresh}."
                    new[each.fingerprint] = _with_advice(each, hint)
        return replace(_with_only(result, list(new.values())), notices=tuple(notices), portable=portable)

    def write(self, result: Result, location: str, needing_vendor: Container[str]) -> Result:
        signs = Signs(result.apps, lambda path: self._source(join(self._prefix, path)) or b"")
        write_file(location, encode_baseline(result, self._prefix, signs, needing_vendor))
        return _with_only(result, ())

    def in_repository(self, app: str) -> bytes | None:
        """What this state of the repository holds of an app's baseline."""
        file = self._file(app)
        path = file and self._in_repository(file.location)
        return self._source(path) if path else None

    def _file(self, app: str) -> _File | None:
        settings, request = self._apps[app], self._request
        if request.baseline is not None:
            return _File(request.baseline, request.path)
        if request.no_baseline or not settings.baseline:
            return None
        if request.settings_file is not None:
            return _File(_as_typed(settings.baseline_location), request.path)
        return _File(_as_typed(settings.baseline_location), _as_typed(settings.folder), settings.file)

    def _content(self, file: _File) -> bytes:
        """The audited repository cannot have a file read that lies outside it."""
        if not file.named_by:
            return self._tree.read_named(file.location, file.location)
        if (path := self._in_repository(file.location)) is None:
            raise AuditError(f"{file.named_by}: its baseline lies outside the repository; name that with --baseline")
        if not self._repository.is_file(path):
            lack = "is not in git; add it" if os.path.isfile(file.location) else "is missing; --write-baseline makes it"
            raise AuditError(f"{file.named_by}: its baseline {file.location} {lack}")
        return self._repository.read(path)

    def _in_repository(self, location: str) -> str | None:
        folder, name = os.path.split(location)
        real, top = os.path.join(os.path.realpath(folder), name), self._repository.root
        return path_below(top, real) if is_within(real, top) else None

    def _source(self, path: str) -> bytes | None:
        """By its path in the repository. None if there is no such file."""
        with suppress(Unreadable):
            return self._repository.read(path) if self._repository.is_file(path) else None
        return b""

    def _portable_refresh(self, file: _File) -> str:
        """As it is typed in the audited folder. It names no folder outside the repository."""
        root = self._tree.root
        path = self._in_repository(file.location)
        location = path_below(root, os.path.join(self._repository.root, path)) if path else "FILE"
        return _refresh(path_below(root, os.path.realpath(file.folder)) or "." if file.named_by else ".", location)

    def _of_apps_that_are_gone(
        self, entries: Sequence[BaselineEntry], apps: Sequence[AuditedApp]
    ) -> list[BaselineEntry]:
        """An app that is only left out of this run still has its start-up file."""
        others = {entry.app for entry in entries} - {encodable(join(self._prefix, app.root)) for app in apps}
        gone = {app for app in others if self._source(join(app, "bootstrap/app.php")) is None}
        return [entry for entry in entries if entry.app in gone]

    def _kind(self, reported: Reported) -> tuple[str, str]:
        return join(self._prefix, reported.app), reported.finding.rule

    def _was_looked_for(self, entry: BaselineEntry, apps: Sequence[AuditedApp]) -> bool:
        return any(
            join(self._prefix, app.root) == entry.app
            and (entry.rule in app.rules or not self._request.rules)
            and (_has_all_source(app) or not entry.needs_vendor)
            for app in apps
        )


def _as_typed(location: str) -> str:
    with suppress(OSError):  # the working folder is gone
        if is_within(location, os.getcwd()):
            return path_below(os.getcwd(), location) or "."
    return location


def _refresh(folder: str, location: str) -> str:
    words = [folder] * (folder != ".") + ["--write-baseline", location]
    return f"`laraudit check {shlex.join(words)}`"


def _with_advice(reported: Reported, advice: str) -> Reported:
    return replace(reported, finding=replace(reported.finding, advice=f"{reported.finding.advice} {advice}"))


def _moved_notices(entries: Iterable[BaselineEntry], refresh: str) -> Iterator[Notice]:
    for app, count in Counter(entry.app for entry in entries).items():
        what = f"{plural(count, 'finding')} of an app that is no longer in {app or 'the top folder'}"
        yield Notice("stale-baseline", f"the baseline lists {what}; run {refresh}")


def _stale_notice(entry: BaselineEntry, baseline: Baseline, refresh: str) -> Notice:
    what = f"for {entry.subject}" if baseline.secrets_marked else f"in {entry.file}"
    return Notice("stale-baseline", f"the baseline lists a finding that is gone: {entry.rule} {what}; run {refresh}")


def _with_only(result: Result, new: Sequence[Reported]) -> Result:
    """The other findings are in the baseline."""
    kept = {each.fingerprint for each in new}
    rules = result.accepted_rules | {each.finding.rule for each in result.findings if each.fingerprint not in kept}
    baselined = len(causes(result.findings)) - len(causes(new))
    return replace(result, findings=tuple(new), baselined=baselined, accepted_rules=rules)


def _has_all_source(app: AuditedApp) -> bool:
    left_out = (each.caveat for each in app.coverage.packages if each.read is not Reading.SOURCE)
    return bool(app.coverage.installed) and not any(left_out)
