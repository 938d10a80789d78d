"""One finding for each root cause, at the line to edit.

This comes last. Fingerprints, suppression comments and baselines go by the findings as the rules give them, so each
part of a cause can be accepted alone, and a part that is added later is new.
"""

import re
from collections.abc import Iterable

from msgspec.structs import replace

from auditor.findings.finding import Finding, Label, Severity
from auditor.findings.result import Reported, Result
from auditor.model.environment import DEFAULTS


def folded(result: Result) -> Result:
    return replace(result, findings=by_cause(result.findings))


def by_cause(findings: Iterable[Reported]) -> tuple[Reported, ...]:
    return tuple(map(_as_one, causes(findings)))


def causes(findings: Iterable[Reported]) -> list[list[Reported]]:
    """The first of each speaks for the rest. It takes in those of its own rule, and the notes of others.

    What its rule finds only in `defaults` is no part of what it finds in a deployment.
    """
    named: dict[object, list[Reported]] = {}
    for each in findings:
        cause = each.finding.cause
        named.setdefault((each.app, cause.name if cause else _on_any_host(each.finding)), []).append(each)
    groups: list[list[Reported]] = []
    for group in named.values():
        group.sort(key=_precedence)
        by_rule: dict[tuple[str, bool], list[Reported]] = {}
        deployed = {_on_any_host(each.finding) for each in group if each.environments != (DEFAULTS,)}
        for each in group:
            speaker = group[0] if each.finding.severity is Severity.NOTE else each
            is_apart = each.finding.rule == speaker.finding.rule and bool(deployed)
            is_apart = is_apart and _on_any_host(each.finding) not in deployed
            by_rule.setdefault((speaker.finding.rule, is_apart), []).append(each)
        groups += by_rule.values()
    return groups


def _on_any_host(finding: Finding) -> tuple[object, ...]:
    """One line can declare a route for several hosts, or for a host that differs between environments."""
    return finding.rule, finding.primary.at, re.sub(r"(?<=[A-Z] )[^\s/]+(?=/)", "", finding.subject)


def _precedence(reported: Reported) -> tuple[object, ...]:
    finding = reported.finding
    return -finding.severity, finding.cause.rank if finding.cause else (), finding.primary.at


def _as_one(group: list[Reported]) -> Reported:
    leader, *others = group
    for twin in (each for each in others if _on_any_host(each.finding) == _on_any_host(leader.finding)):
        leader = _also_in(leader, twin)
    parts = sorted((each.finding for each in others), key=lambda part: part.primary.at)
    finding = _at_the_value(_with_parts(leader.finding, parts) if parts else leader.finding)
    return leader if finding is leader.finding else replace(leader, finding=finding)


def _also_in(reported: Reported, twin: Reported) -> Reported:
    worst = dict(zip(reported.environments, reported.severities, strict=True))
    worst |= {name: each for name, each in zip(twin.environments, twin.severities, strict=True) if name not in worst}
    return replace(reported, environments=tuple(worst), severities=tuple(worst.values()))


def _with_parts(finding: Finding, parts: list[Finding]) -> Finding:
    told = [(part.primary.at, part.cause) for part in parts if part.cause]
    fix = tuple(dict.fromkeys(edit for each in (finding, *parts) for edit in each.fix))
    labels = {
        at: Label(at, cause.label, is_part=True) for at, cause in told if at != finding.primary.at and cause.label
    }
    if finding.cause and (root := finding.cause.root) and labels:
        own = Label(finding.primary.at, finding.cause.label, is_part=True)
        others = (label for label in finding.related if label.at not in (root.label.at, own.at, *labels))
        return replace(
            finding,
            message=f"{root.message} {finding.message}",
            advice=root.advice,
            primary=root.label,
            related=(*others, own, *labels.values()),
            fix=fix,
        )
    return replace(
        finding,
        message=_joined(finding.message, *(cause.message for _, cause in told)),
        advice=_joined(finding.advice, *(cause.advice for _, cause in told)),
        related=(*(label for label in finding.related if label.at not in labels), *labels.values()),
        fix=fix,
    )


def _joined(text: str, *sentences: str) -> str:
    return " ".join((text, *(each for each in dict.fromkeys(sentences) if each not in text)))


def _at_the_value(finding: Finding) -> Finding:
    """Where an env or deployment file gives the faulty value, the PHP that reads it is not at fault."""
    if finding.cause is None or (source := finding.cause.value_at) is None:
        return finding
    others = (label for label in finding.related if label.at != source)
    reader = Label(finding.primary.at, "the value is read here")
    return replace(finding, primary=Label(source, finding.primary.message), related=(reader, *others))
