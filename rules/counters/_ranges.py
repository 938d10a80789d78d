"""Faults that hold only on the Laravel 5 end of a range of releases, where a throttle's prefix is ignored."""

from collections.abc import Callable, Iterator

from msgspec.structs import replace

from auditor.analysis.counters import Counters
from auditor.findings.finding import Finding, Severity
from auditor.model.release import Feature

_LAST_WITHOUT_PREFIX = (5, 999, 0)


def on_both_ends(counters: Counters, find: Callable[[Counters], Iterator[Finding]]) -> Iterator[Finding]:
    """What holds on the release that Composer would install, then as notes what holds only before Laravel 6."""
    findings = list(find(counters))
    yield from findings
    release = counters.app.release
    if release.has(Feature.THROTTLE_PREFIX) is not None:
        return
    reported = {finding.primary.at for finding in findings}
    for finding in find(Counters(replace(counters.app, release=replace(release, highest=_LAST_WITHOUT_PREFIX)))):
        if finding.primary.at not in reported:
            message = f"{finding.message} {release.text} also allows Laravel 6, where the prefix keeps them apart."
            yield replace(
                finding, message=message, advice="Require Laravel 6 or later.", severity=Severity.NOTE, cause=None
            )
