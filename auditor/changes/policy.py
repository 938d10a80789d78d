"""What a change does to the audit itself. Else it could bring a fault, and with it the line that hides the fault."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from auditor.audit.run import Audit
from auditor.audit.settings import Settings
from auditor.changes.edits import content
from auditor.changes.effect import Effect, Lead
from auditor.findings.change_kinds import Kind
from auditor.findings.finding import Severity
from auditor.findings.result import AuditedApp, Reported, Result
from auditor.source.paths import join
from auditor.source.span import Span
from auditor.wording import listed, plural

_MAX_NAMES = 5


def policy_effects(before: Audit, after: Audit, old: AuditedApp, new: AuditedApp) -> Iterator[Effect]:
    then, now = before.settings[old.root], after.settings[new.root]
    source = content(after.tree, now.file) if now.file else None
    for kind, text, word in _differences(then, now):
        start = max(source.rfind(word.encode()), 0) if source else 0
        at = Span(join(new.root, "composer.json") if source is None else now.file, start, start)
        yield Effect(kind, f"The settings now {text}", Lead(at), by_file=True)


def baseline_effects(before: Audit, after: Audit, old: AuditedApp, brought: Result) -> Iterator[Effect]:
    """`brought` has one app, and the findings that are new in it."""
    root = brought.apps[0].root
    if not (brought.blocking and after.has_baseline):
        return
    if before.baselines().in_repository(old.root) != after.baselines().in_repository(root):
        left = {each.fingerprint for each in after.without_baselined(replace(brought, notices=())).findings}
        yield from (_hidden(each) for each in brought.blocking if each.fingerprint not in left)


def _hidden(reported: Reported) -> Effect:
    finding = reported.finding
    text = f"This change brings {finding.severity}[{finding.rule}], and a baseline that hides it"
    return Effect(Kind.LOOSER_AUDIT, text, Lead(finding.primary.at))


def _differences(then: Settings, now: Settings) -> Iterator[tuple[Kind, str, str]]:
    """Each with its words, and one that stands on its line."""
    changed = [rule for rule, level in now.severities.items() if level != then.severities.get(rule, -1)]
    changed += (rule for rule in then.severities if rule not in now.severities)
    if off := [rule for rule in changed if not now.runs(rule)]:
        yield Kind.LOOSER_AUDIT, f"switch off {_named(off)}", off[0]
    if lowered := [rule for rule in changed if now.runs(rule) and _is_lowered(rule, then, now)]:
        yield Kind.LOOSER_AUDIT, f"lower the severity that {_named(lowered)} can have", lowered[0]
    if now.fail_on > then.fail_on:
        yield Kind.LOOSER_AUDIT, f"fail on {now.fail_on}s, and no longer on {then.fail_on}s", "fail-on"
    if excluded := [pattern for pattern in now.exclude if pattern not in then.exclude]:
        yield Kind.LOOSER_AUDIT, f"exclude {listed(excluded)}", excluded[0]
    if now.environments and (set(then.environments) - set(now.environments) or not then.environments):
        yield Kind.LOOSER_AUDIT, f"audit only {listed(now.environments)}", "environments"
    if any(getattr(then, name) != getattr(now, name) for name in ("deployment", "deployments", "manifests")):
        yield Kind.CHANGED_SETTING, "declare another deployment, which may hide a finding or bring one", "front"


def _is_lowered(rule: str, then: Settings, now: Settings) -> bool:
    """Left to itself, a rule may give an error or a note, whatever it usually gives."""
    earlier, later = then.severities.get(rule, Severity.ERROR), now.severities.get(rule, Severity.NOTE)
    return earlier is not None and later is not None and later < earlier


def _named(rules: Sequence[str]) -> str:
    return listed(rules) if len(rules) <= _MAX_NAMES else plural(len(rules), "rule")
