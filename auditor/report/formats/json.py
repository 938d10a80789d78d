"""The report as JSON."""

from msgspec.structs import asdict

from auditor.analysis.client_address import limiter_address
from auditor.analysis.counters import Counter
from auditor.analysis.rates import Rate
from auditor.analysis.site import Site
from auditor.analysis.trusted import proxy_trust
from auditor.findings.address_answer import address_answer
from auditor.findings.finding import Label
from auditor.findings.places import Needs, Places
from auditor.findings.result import AuditedApp, Reported, Result
from auditor.model.coverage import Coverage, PackageCoverage
from auditor.model.witness import Step
from auditor.report import digest, witness
from auditor.report.families import FamilyVerdict, family_verdicts
from auditor.report.json_text import encode
from auditor.source.span import Span
from auditor.wording import route_title, whom

Object = dict[str, object]


def needs(result: Result) -> Needs:
    counters = dict.fromkeys(group.counter for group in digest.groups(result, result.findings) if group.counter)
    members = (member.throttle.at for shared in counters for member in shared.members)
    return Needs(regions=digest.labelled(result.findings), lines=tuple(members), commit=True)


def render(result: Result) -> bytes:
    places = result.places
    groups = digest.groups(result, result.findings)
    counts = {f"{severity}s": count for severity, count in digest.severity_counts(result.findings).items()}
    return encode(
        {
            "summary": {**counts, "suppressed": result.suppressed, "baselined": result.baselined},
            "verdict": digest.verdict(result),
            "commit": result.commit and asdict(result.commit),
            "families": [_family(each) for each in family_verdicts(result)],
            "findings": [finding_object(reported, places) for reported in digest.worst_first(result.findings)],
            **caveats(result, places),
            "apps": [_app(app, groups, places) for app in result.apps],
        }
    )


def caveats(result: Result, places: Places) -> Object:
    """What was not read. `routes` has these keys too."""
    return {
        "complete": not result.incomplete,
        "blind_spots": [
            {**place(spot.at, places), "reason": spot.reason, "fatal": spot.fatal}
            for spot in digest.blind_spots(result)
        ],
        "notices": [
            {"kind": notice.kind, "message": notice.message, "fatal": notice.fatal}
            | (place(notice.at, places) if notice.at else {})
            for notice in result.notices
        ],
    }


def place(span: Span, places: Places) -> Object:
    return {"file": span.file, "line": places.lines[span]}


def rate(limit: Rate) -> Object:
    return {"attempts": limit.attempts, "seconds": limit.seconds}


def counter(shared: Counter, places: Places) -> Object:
    members = [
        {
            **place(member.throttle.at, places),
            "parameters": member.throttle.parameters,
            **rate(member.rate),
            "routes": [route_title(route, all_methods=True) for route in member.routes],
        }
        for member in shared.members
    ]
    return {
        "id": shared.id,
        "counts": whom(shared.counted_by),
        "ceiling": shared.ceiling,
        "effective_ceiling": shared.effective_ceiling,
        "members": members,
    }


def environment(site: Site) -> Object:
    seen = limiter_address(site.app, site.environment)
    return {
        "name": site.environment.name,
        "proxy_trust": proxy_trust(site.app.proxies),
        "limiter_sees": seen.sees.name.lower(),
        "answer": address_answer(seen),
    }


def coverage(covered: Coverage) -> Object:
    return {
        "packages": [package(each) for each in covered.packages],
        "unread_deployments": covered.unread_deployments,
        "helm_values": covered.helm_values,
        "rules_off": covered.rules_off,
        "excluded": covered.excluded,
        "environments_left_out": covered.environments_left_out,
        "env_file": covered.env_file or None,
        "variables": covered.variables,
        "lowered": [asdict(each) for each in covered.lowered],
    }


def package(covered: PackageCoverage) -> Object:
    return {
        "name": covered.name,
        "read": covered.read.value,
        **({"development_only": True} if covered.development_only else {}),
        **({"caveat": covered.caveat} if covered.caveat else {}),
    }


def _family(verdict: FamilyVerdict) -> Object:
    family = verdict.family
    return {"id": family.id, "name": family.name, "status": verdict.status.value, "rules_run": verdict.rules_run}


def _app(app: AuditedApp, groups: list[digest.FindingGroup], places: Places) -> Object:
    named = {group.counter.id: group.counter for group in groups if group.counter and group.first.app == app.root}
    return {
        "root": app.root or ".",
        "name": app.name,
        "laravel": app.sites[0].app.release.text,
        "environments": [environment(site) for site in app.sites],
        "counters": [counter(shared, places) for shared in named.values()],
        "coverage": coverage(app.coverage),
    }


def finding_object(reported: Reported, places: Places) -> Object:
    finding = reported.finding
    text = witness.tell(finding.witness)
    return {
        "rule": finding.rule,
        "severity": str(finding.severity),
        "message": finding.message,
        "advice": finding.advice,
        "fingerprint": reported.fingerprint,
        "app": reported.app or ".",
        "environments": reported.environments,
        "only_if": finding.only_if or None,
        "location": _label(finding.primary, places),
        "related": [_label(label, places) for label in finding.related],
        "counter": finding.counter,
        "witness": [_step(step, words) for step, words in zip(finding.witness, text, strict=True)],
        "fixable": bool(finding.fix),
    }


def _label(label: Label, places: Places) -> Object:
    region = places.regions[label.at]
    return {
        "file": label.at.file,
        "line": region.line,
        "column": region.column,
        "end_line": region.end_line,
        "end_column": region.end_column,
        "message": label.message,
    }


def _step(step: Step, text: witness.StepText) -> Object:
    return {
        "method": step.method,
        "domain": step.domain,
        "uri": step.uri,
        "count": step.count,
        "headers": [{"name": name, "value": value} for name, value in step.headers],
        "fields": [{"name": name, "value": value} for name, value in step.fields],
        "csrf_token": step.session is not None and step.session.has_token,
        "client": step.client,
        "replica": step.node,
        "signed_in": step.signed_in,
        "wait": step.wait,
        "statuses": [{"status": status, "count": count} for status, count in step.statuses],
        "text": text.sentence,
        "curl": text.command,
    }
