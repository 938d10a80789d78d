"""A GitLab Code Quality report. It has no other place for blind spots and notices, so they are items too."""

from hashlib import sha256

from auditor.findings.finding import Severity
from auditor.findings.places import Needs
from auditor.findings.result import Notice, Result
from auditor.report import digest
from auditor.report.anchors import Anchors, anchor_needs
from auditor.report.coverage import narrowing_line
from auditor.report.json_text import encode
from auditor.report.terminal import visible
from auditor.source.paths import join
from auditor.source.span import Span

_SEVERITIES = {Severity.ERROR: "critical", Severity.WARNING: "major", Severity.NOTE: "info"}


def needs(result: Result) -> Needs:
    return anchor_needs(result)


def render(result: Result) -> bytes:
    anchors = Anchors(result)

    def item(name: str, text: str, severity: str, at: Span, fingerprint: str) -> dict[str, object]:
        return {
            "check_name": name,
            "description": visible(text),
            "severity": severity,
            "fingerprint": fingerprint,
            "location": {"path": anchors.path(at), "lines": {"begin": anchors.places.lines[at]}},
        }

    items = []
    for reported in digest.worst_first(result.findings):
        finding, at = reported.finding, anchors.anchor(reported).at
        text = f"{finding.message} Fix: {anchors.advice(finding)}"
        items.append(item(finding.rule, text, _SEVERITIES[finding.severity], at, reported.fingerprint))

    anywhere = Span(join(result.apps[0].root, "composer.json"), 0, 0)
    repeats: dict[str, int] = {}  # GitLab merges items that have one fingerprint
    caveats = digest.caveats(result)
    if digest.is_narrowed(result):
        caveats.append(Notice("not-covered", narrowing_line(result.apps)))
    for caveat in caveats:
        at, text = caveat.at or anywhere, caveat.message
        identity = visible(f"{anchors.path(at)} {text}")
        repeats[identity] = repeats.get(identity, 0) + 1
        fingerprint = sha256(f"{identity} {repeats[identity]}".encode()).hexdigest()[:32]
        items.append(item(caveat.kind, text, "blocker" if caveat.fatal else "info", at, fingerprint))
    return encode(items)
