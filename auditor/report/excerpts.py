"""The source text that a report may show. No format reads audited files in any other way."""

from functools import cached_property

from auditor.findings.finding import Finding, Label
from auditor.findings.result import Result
from auditor.model.environment import Variable
from auditor.report.masking import masked
from auditor.source.position import Positions, Row
from auditor.source.span import Span
from auditor.source.tree import is_php

_MAX_ROWS = 4


class Excerpts:
    """PHP is shown by the line. Any other file may hold secrets, so only the span's own text is shown."""

    def __init__(self, result: Result) -> None:
        self._result = result
        self._rows: dict[Span, list[Row]] = {}
        self.positions = Positions(result.tree)

    def related(self, finding: Finding) -> tuple[Label, ...]:
        """The labels worth an excerpt. A route that is declared on the primary's own line is in sight already."""
        at, line = finding.primary.at, self.positions.line
        return tuple(
            label
            for label in dict.fromkeys(finding.related)
            if not (label.at.file == at.file and line(label.at) == line(at) and label.at in self._routes)
        )

    def rows(self, span: Span) -> list[Row]:
        if (rows := self._rows.get(span)) is None:
            rows = self._rows[span] = self._code(span) if is_php(span.file) else self._setting(span)
        return rows

    def _code(self, span: Span) -> list[Row]:
        """Without tabs, and without the indentation that all rows share."""
        rows = [
            Row(row.number, *(part.replace("\t", "    ") for part in (row.before, row.marked, row.after)))
            for row in map(masked, self.positions.excerpt(span, _MAX_ROWS))
        ]
        starts = [row.before + row.marked for row in rows]
        indent = min((len(start) - len(start.lstrip(" ")) for start in starts if start.strip()), default=0)
        return [
            Row(row.number, row.before[indent:], row.marked[max(indent - len(row.before), 0) :], row.after.rstrip())
            for row in rows
        ]

    def _setting(self, span: Span) -> list[Row]:
        variables = self._variables.get(span.file, {})
        touched = [variable for at, variable in variables.items() if at.start < span.end and span.start < at.end]
        if span.start >= span.end or len(touched) > 1 or any(variable.secret for variable in touched):
            return []
        rows = self.positions.excerpt(span, 1, neighbours=False)
        return [Row(row.number, "", row.marked.replace("\t", " "), row.after) for row in rows]

    @cached_property
    def _routes(self) -> set[Span]:
        return {route.at for app in self._result.apps for route in app.sites[0].app.routes}

    @cached_property
    def _variables(self) -> dict[str, dict[Span, Variable]]:
        """By file and place. A variable is secret if it is so in any environment."""
        found: dict[str, dict[Span, Variable]] = {}
        for environment in (site.environment for app in self._result.apps for site in app.sites):
            for variable in (*environment.dotenv.values(), *environment.process.values()):
                if variable.at and (variable.secret or variable.at not in found.get(variable.at.file, ())):
                    found.setdefault(variable.at.file, {})[variable.at] = variable
        return found
