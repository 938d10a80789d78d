"""What the audit left out, in one line."""

from collections.abc import Sequence

from auditor.findings.result import AuditedApp
from auditor.model.coverage import Reading
from auditor.wording import listed, plural

_MAX_NAMES = 3


def coverage_line(apps: Sequence[AuditedApp], max_names: int = _MAX_NAMES) -> str:
    """Empty when nothing was left out."""
    covered = [app.coverage for app in apps]
    packages = [package for each in covered for package in each.packages if not package.is_framework]
    gaps = (
        ("the routes of {}", "package", [each.name for each in packages if each.read is Reading.NO]),
        (
            "all but the throttled and login routes of {}",
            "package",
            [each.name for each in packages if each.read is Reading.MODEL],
        ),
        ("{}", "deployment file", [path for each in covered for path in each.unread_deployments]),
        ("{} switched off", "rule", [rule for each in covered for rule in each.rules_off]),
        ("{}", "excluded pattern", [pattern for each in covered for pattern in each.excluded]),
    )
    parts = [words.format(_counted(names, noun, max_names)) for words, noun, names in gaps if names]
    return f"Not covered: {'; '.join(parts)}." if parts else ""


def _counted(names: list[str], noun: str, max_names: int) -> str:
    """Such as "2 packages (a and b)". More than `max_names` are only counted."""
    distinct = list(dict.fromkeys(names))
    count = plural(len(distinct), noun)
    return f"{count} ({listed(distinct)})" if len(distinct) <= max_names else count
