"""Places as a code host needs them: in committed files, by their real paths from the repository's root."""

from collections.abc import Iterator

from auditor.findings.finding import Finding, Label
from auditor.findings.places import Needs
from auditor.findings.result import Reported, Result
from auditor.report import digest
from auditor.source.paths import join
from auditor.source.span import Span

_MAX_PARTS = 10


def anchor_needs(result: Result, manuals: bool = False) -> Needs:
    stand_ins = (label.at for app in result.apps for label in _stand_ins(app.root))
    return Needs(regions=(*digest.labelled(result.findings), *stand_ins), manuals=manuals, repository=True)


class Anchors:
    def __init__(self, result: Result) -> None:
        self._repository = result.repository
        self.places = result.places

    def path(self, span: Span) -> str:
        """Hosts show nothing that lies behind a symbolic link."""
        return join(self._repository.prefix, self._repository.real_paths[span.file]) or "."

    def is_committed(self, span: Span) -> bool:
        return span.file not in self._repository.uncommitted

    def advice(self, finding: Finding) -> str:
        """With the other lines that have the same cause, for a format that points at only one."""
        parts = [label for label in finding.related if label.is_part]
        told = [f"{self.path(each.at)}:{self.places.lines[each.at]}: {each.message}" for each in parts[:_MAX_PARTS]]
        told += [f"and {len(parts) - _MAX_PARTS:,} more"] * (len(parts) > _MAX_PARTS)
        return f"{finding.advice} See {'; '.join(told)}." if told else finding.advice

    def anchor(self, reported: Reported) -> Label:
        """The primary label, else the nearest committed stand-in. If the app is not committed at all, the primary."""
        finding = reported.finding
        labels = (finding.primary, *finding.related, *_stand_ins(reported.app))
        return next((label for label in labels if self.is_committed(label.at)), finding.primary)


def _stand_ins(app: str) -> Iterator[Label]:
    for name in ("bootstrap/app.php", "composer.json"):
        yield Label(Span(join(app, name), 0, 0), "the file to edit is not committed")
