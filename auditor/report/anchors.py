"""Places as a code host needs them: in committed files, by their real paths from the repository's root."""

from auditor.findings.finding import Label
from auditor.findings.result import Reported, Result
from auditor.source.position import Positions
from auditor.source.span import Span
from auditor.source.tree import join


class Anchors:
    def __init__(self, result: Result) -> None:
        self._tree = result.tree
        self._repository = result.repository()
        self._real_paths: dict[str, str] = {}
        self.positions = Positions(result.tree)

    def path(self, span: Span) -> str:
        return join(self._repository.prefix, self._real_path(span.file)) or "."

    def is_committed(self, span: Span) -> bool:
        committed = self._repository.committed
        return committed is None or self._real_path(span.file) in committed

    def anchor(self, reported: Reported) -> Label:
        """The primary label, else the nearest committed stand-in. If the app is not committed at all, the primary."""
        finding = reported.finding
        app_files = (join(reported.app, name) for name in ("bootstrap/app.php", "composer.json"))
        stand_ins = (Label(Span(path, 0, 0), "the file to edit is not committed") for path in app_files)
        labels = (finding.primary, *finding.related, *stand_ins)
        return next((label for label in labels if self.is_committed(label.at)), finding.primary)

    def _real_path(self, path: str) -> str:
        """Hosts show nothing that lies behind a symbolic link. A link that leaves the tree keeps its own name."""
        if (real := self._real_paths.get(path)) is None:
            real = self._real_paths[path] = self._tree.real_path(path) or path
        return real
