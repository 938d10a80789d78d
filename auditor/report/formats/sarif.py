"""SARIF 2.1.0, as GitHub code scanning wants it. It quotes no source text, so no line of an env file is uploaded."""

import re
from collections.abc import Callable
from typing import TYPE_CHECKING

from auditor import __version__
from auditor.findings.finding import Label, Severity
from auditor.findings.places import Needs
from auditor.findings.result import Reported, Result
from auditor.report import digest, prose, witness
from auditor.report.anchors import Anchors, anchor_needs
from auditor.report.coverage import coverage_line
from auditor.report.json_text import encode
from auditor.report.quoting import markdown_text, url_path
from auditor.report.terminal import visible
from auditor.source.span import Span

if TYPE_CHECKING:
    from rules.manual import Manual

Object = dict[str, object]

MAX_RESULTS = 25_000  # GitHub rejects a run that has more
_MAX_RELATED = 100
_MAX_DESCRIPTION = 1024
_MAX_TAGS = 10
_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"


def needs(result: Result) -> Needs:
    return anchor_needs(result, manuals=True)


def render(result: Result) -> bytes:
    anchors, manuals = Anchors(result), result.manuals
    # GitHub tells results apart by a hash of their line, so those of one rule on one line become one.
    by_line: dict[tuple[str, str, int], list[Reported]] = {}
    remarks: list[tuple[str, Span | None, bool]] = []
    for reported in digest.worst_first(result.findings):
        finding, at = reported.finding, anchors.anchor(reported).at
        if anchors.is_committed(at):
            by_line.setdefault((finding.rule, anchors.path(at), anchors.places.lines[at]), []).append(reported)
        else:
            remarks.append((f"{finding.rule}, in an app that is not committed: {finding.message}", at, False))
    listed = [(_page(found[0], manuals), found) for found in list(by_line.values())[:MAX_RESULTS]]
    pages = manuals | {page.id: page for page, _ in listed}
    indexes = {rule: index for index, rule in enumerate(pages)}
    results = [_result(result, found, page, anchors) | {"ruleIndex": indexes[page.id]} for page, found in listed]
    remarks += ((caveat.message, caveat.at, caveat.fatal) for caveat in digest.caveats(result))
    if len(by_line) > MAX_RESULTS:
        remarks.append((f"Only the worst {MAX_RESULTS:,} of {len(by_line):,} results are listed.", None, False))
    notifications = [_notification(*remark, anchors) for remark in remarks]
    if left_out := coverage_line(result.apps):
        notifications.append({"level": "note", "message": _message(left_out)})
    if digest.is_narrowed(result):
        notifications.append({"level": "warning", "message": _message(digest.verdict(result))})
    driver = {"name": "laraudit", "semanticVersion": __version__, "rules": [_rule(page) for page in pages.values()]}
    run = {
        "tool": {"driver": driver},
        "invocations": [{"executionSuccessful": not result.incomplete, "toolExecutionNotifications": notifications}],
        "columnKind": "utf16CodeUnits",
        "results": results,
    }
    return encode({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]})


def _is_security(manual: "Manual") -> bool:
    return manual.security_severity is not None and manual.severity != "note"


def _page(reported: Reported, manuals: "dict[str, Manual]") -> "Manual":
    """GitHub ranks an alert by its rule's security severity, whatever its level. So notes get a rule without one."""
    page = manuals[reported.finding.rule]
    if reported.finding.severity is Severity.NOTE and _is_security(page):
        return page._replace(id=f"{page.id}/note", severity="note")
    return page


def _rule(manual: "Manual") -> Object:
    tags = [tag for tag in manual.tags if tag != "security"]
    properties: Object = {
        "precision": "high",
        "problem.severity": "recommendation" if manual.severity == "note" else manual.severity,
    }
    if _is_security(manual):
        tags.insert(0, "security")
        properties["security-severity"] = f"{manual.security_severity:.1f}"
    return {
        "id": manual.id,
        "name": re.sub("[-/]", "", manual.id.title()),
        "shortDescription": {"text": manual.title[:_MAX_DESCRIPTION]},
        "fullDescription": {"text": prose.opening(manual.body)[:_MAX_DESCRIPTION]},
        "help": {"text": prose.plain(manual.body), "markdown": manual.body},
        "defaultConfiguration": {"level": manual.severity},
        "properties": {"tags": tags[:_MAX_TAGS], **properties},
    }


def _result(result: Result, found: list[Reported], manual: "Manual", anchors: Anchors) -> Object:
    first, anchor = found[0], anchors.anchor(found[0])
    labels = dict.fromkeys(label for each in found for label in (each.finding.primary, *each.finding.related))
    related = [label for label in labels if label != anchor and anchors.is_committed(label.at)][:_MAX_RELATED]
    # The title comes first because the first sentence stands alone in lists, where a route pattern would be mangled.
    paragraphs = [" ".join((f"{manual.title}.", *dict.fromkeys(each.finding.message for each in found)))]
    if not anchors.is_committed(first.finding.primary.at):
        paragraphs.append(f"The line to edit is in {anchors.path(first.finding.primary.at)}, which is not committed.")
    paragraphs.append("Fix: " + " ".join(dict.fromkeys(each.finding.advice for each in found)))
    if steps := witness.tell(first.finding.witness):
        paragraphs.append("To see it: " + " ".join(step.sentence for step in steps))
    paragraphs.append(f"Holds in: {digest.where_it_holds(result, first)}.")

    def message(escape: Callable[[str], str]) -> str:
        links = (f"[{escape(label.message or label.at.file)}]({number})" for number, label in enumerate(related, 1))
        return _double_braces(
            "\n\n".join((*map(escape, paragraphs), *([f"See: {'; '.join(links)}."] if related else ())))
        )

    return {
        "ruleId": manual.id,
        "level": str(first.finding.severity),
        "message": {"text": message(_plain_text), "markdown": message(markdown_text)},
        "locations": [_labelled(anchor, anchors)],
        "relatedLocations": [{"id": number, **_labelled(label, anchors)} for number, label in enumerate(related, 1)],
        "partialFingerprints": {"laraudit/v1": first.fingerprint},
        "properties": {"environments": first.environments},
    }


def _notification(text: str, at: Span | None, fatal: bool, anchors: Anchors) -> Object:
    notification: Object = {"level": "error" if fatal else "warning"}
    if at and anchors.is_committed(at):
        notification["locations"] = [_location(at, anchors)]
    elif at:
        text += f" ({anchors.path(at)}, line {anchors.places.lines[at]})"
    return notification | {"message": _message(text)}


def _labelled(label: Label, anchors: Anchors) -> Object:
    return _location(label.at, anchors) | {"message": _message(label.message or label.at.file)}


def _location(span: Span, anchors: Anchors) -> Object:
    region = anchors.places.regions[span]
    return {
        "physicalLocation": {
            "artifactLocation": {"uri": url_path(anchors.path(span))},
            "region": {
                "startLine": region.line,
                "startColumn": region.column,
                "endLine": region.end_line,
                "endColumn": region.end_column,
            },
        }
    }


def _message(text: str) -> Object:
    return {"text": _double_braces(_plain_text(text))}


def _plain_text(text: str) -> str:
    """Even a plain message can hold links, and GitHub reads it as Markdown, so brackets and tags are escaped."""
    return re.sub(r"\\++(?=[\[\]<]|\Z)|[\[\]]|<(?=[A-Za-z/!?])|(\\+)", _backslashed, visible(text))


def _backslashed(found: re.Match[str]) -> str:
    """Backslashes that could escape nothing, as in a class name, stay single."""
    return found[1] or "".join(f"\\{character}" for character in found[0])


def _double_braces(text: str) -> str:
    return text.replace("{", "{{").replace("}", "}}")
