"""Which labels of a finding get an excerpt."""

from functools import cached_property

from auditor.findings.finding import Finding, Label
from auditor.findings.result import Result
from auditor.source.span import Span


class Excerpts:
    def __init__(self, result: Result) -> None:
        self._result = result

    def related(self, finding: Finding) -> tuple[Label, ...]:
        """A route that is declared on the primary's own line is in sight already. Parts go in a list."""
        at, lines = finding.primary.at, self._result.places.lines
        return tuple(
            label
            for label in dict.fromkeys(finding.related)
            if not label.is_part
            and not (label.at.file == at.file and lines[label.at] == lines[at] and label.at in self._routes)
        )

    @cached_property
    def _routes(self) -> set[Span]:
        return {route.at for app in self._result.apps for route in app.sites[0].app.routes}
