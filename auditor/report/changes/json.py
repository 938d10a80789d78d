"""A review as JSON."""

from auditor.findings.places import Places
from auditor.findings.review import Change, Fixed, Review
from auditor.report import digest
from auditor.report.formats import json
from auditor.report.json_text import encode
from auditor.report.terminal import Terminal

needs = json.needs


def render(review: Review, terminal: Terminal) -> bytes:
    result, places = review.result, review.result.places
    return encode(
        {
            "since": review.since,
            "to": review.to,
            "compared": review.compared,
            "blocks": review.blocks,
            "changes": [_change(change, places) for change in review.changes],
            "findings": [json.finding_object(reported, places) for reported in digest.worst_first(result.findings)],
            "fixed": [_fixed(each) for each in review.fixed],
            **json.caveats(result, places),
            "old_blind_spots": review.old_blind_spots,
            "apps": [{"root": app.root or ".", "coverage": json.coverage(app.coverage)} for app in result.apps],
        }
    )


def _change(change: Change, places: Places) -> json.Object:
    return {
        "kind": change.kind,
        "weakens": change.weakens,
        "message": change.message,
        "routes": change.routes,
        "location": json.place(change.at, places),
        "deleted": change.deleted and change.deleted._asdict(),
        "accepted": change.accepted_at and json.place(change.accepted_at, places),
        "app": change.app or ".",
        "environments": change.environments,
    }


def _fixed(fixed: Fixed) -> json.Object:
    reported, finding = fixed.reported, fixed.reported.finding
    return {
        "rule": finding.rule,
        "severity": str(finding.severity),
        "message": finding.message,
        "fingerprint": reported.fingerprint,
        "app": reported.app or ".",
        "environments": reported.environments,
        "location": fixed.at._asdict(),
    }
