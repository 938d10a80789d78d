"""Workflow commands that make GitHub annotations. GitHub keeps ten of each level, so the worst come first."""

from auditor.findings.finding import Severity
from auditor.findings.places import Needs
from auditor.findings.result import Result
from auditor.report import digest
from auditor.report.anchors import Anchors, anchor_needs
from auditor.report.coverage import coverage_line
from auditor.report.terminal import visible
from auditor.source.span import Span

_LEVELS = {Severity.ERROR: "error", Severity.WARNING: "warning", Severity.NOTE: "notice"}


def needs(result: Result) -> Needs:
    return anchor_needs(result)


def render(result: Result) -> bytes:
    summary = f"laraudit: {digest.verdict(result)} {coverage_line(result.apps, max_names=0)}".rstrip()
    return "\n".join((*annotations(result), f"{summary}\n")).encode()


def annotations(result: Result) -> list[str]:
    anchors = Anchors(result)
    caveats = digest.caveats(result)
    lines = [command("error", each.kind, each.at, [each.message], anchors) for each in caveats if each.fatal]
    for reported in digest.worst_first(result.findings):
        finding = reported.finding
        holds = digest.where_it_holds(result, reported)
        text = [finding.message, f"Fix: {anchors.advice(finding)}", f"Holds in: {holds}."]
        lines.append(command(_LEVELS[finding.severity], finding.rule, anchors.anchor(reported).at, text, anchors))
    lines += (command("notice", each.kind, each.at, [each.message], anchors) for each in caveats if not each.fatal)
    return lines


def command(level: str, title: str, at: Span | None, text: list[str], anchors: Anchors) -> str:
    properties: dict[str, object] = {}
    if at:
        region = anchors.places.regions[at]
        properties = {"file": anchors.path(at), "line": region.line, "endLine": region.end_line}
        if region.line == region.end_line:  # GitHub takes columns for one line only
            properties |= {"col": region.column, "endColumn": region.end_column}
    properties["title"] = f"laraudit: {title}"
    settings = ",".join(f"{name}={_property(str(value))}" for name, value in properties.items())
    return f"::{level} {settings}::{'%0A'.join(map(_data, text))}"


def _data(text: str) -> str:
    return visible(text).replace("%", "%25")


def _property(text: str) -> str:
    return _data(text).replace(":", "%3A").replace(",", "%2C")
