"""The rows that a report may quote. No format reads audited files in any other way."""

from collections.abc import Iterable

from auditor.audit.quoted_code import CodeQuotes
from auditor.findings.result import Result
from auditor.model.routes import Route
from auditor.source.paths import is_php
from auditor.source.position import Positions
from auditor.source.span import Row, Span
from auditor.source.tree import Tree, Unreadable


def quote(spans: Iterable[Span], result: Result, tree: Tree, positions: Positions) -> dict[Span, tuple[Row, ...]]:
    """PHP is shown by the line. Of any other file, only the span's own text is."""
    labels = (label for each in result.findings for label in (each.finding.primary, *each.finding.related))
    pointed_at = _by_file({*(label.at for label in labels), *(spot.at for spot in result.blind_spots)})
    routes = _routes_by_file(result)
    rows: dict[Span, tuple[Row, ...]] = {}
    for path, own in _by_file(spans).items():
        try:
            tree.read(path)
        except Unreadable:
            rows |= dict.fromkeys(own, ())
            continue
        if is_php(path):
            code = CodeQuotes(tree, positions, path, pointed_at.get(path, []), routes.get(path, []))
            rows |= {span: code.rows(span) for span in own}
        else:
            from auditor.audit.quoted_settings import SettingQuotes

            settings = SettingQuotes(positions, path, result)
            rows |= {span: settings.rows(span) for span in own}
    return rows


def _by_file(spans: Iterable[Span]) -> dict[str, list[Span]]:
    found: dict[str, list[Span]] = {}
    for span in spans:
        found.setdefault(span.file, []).append(span)
    return found


def _routes_by_file(result: Result) -> dict[str, list[tuple[Span, Route]]]:
    """A route is declared where it is written, and where each of its throttles is."""
    found: dict[str, list[tuple[Span, Route]]] = {}
    for boot in {id(site.app): site.app for app in result.apps for site in app.sites}.values():
        for route in boot.routes:
            for at in (route.at, *(throttle.at for throttle in route.throttles)):
                found.setdefault(at.file, []).append((at, route))
    return found
