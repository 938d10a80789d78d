"""A probe's result for programs."""

from msgspec import to_builtins

from auditor.probe.result import ProbeResult
from auditor.report.json_text import encode
from auditor.report.probe_wording import trail


def render(result: ProbeResult) -> bytes:
    checks = [
        {"id": check.id, **to_builtins(check.conclusion), "trail": trail(check.readings), "readings": check.readings}
        for check in result.checks
    ]
    document = {
        "target": result.target,
        "other": result.other,
        "requests": result.requests,
        "checks": checks,
        "notes": result.notes,
        "unchecked": result.unchecked,
        "predictions": result.comparisons,
    }
    return encode(to_builtins(document))
