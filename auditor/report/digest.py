"""What the formats have in common: the order of findings, their groups, and the verdict."""

from collections import Counter as Occurrences
from collections.abc import Iterable, Sequence
from math import inf

from msgspec import Struct

from auditor.analysis.client_address import limiter_address
from auditor.analysis.counters import Counter
from auditor.analysis.site import Site
from auditor.findings.address_answer import address_answer
from auditor.findings.finding import Severity
from auditor.findings.result import AuditedApp, Notice, Reported, Result
from auditor.model.application import BlindSpot
from auditor.report.sharing import is_limited
from auditor.source.span import Span
from auditor.wording import listed, plural

# A guessable password (7.5) comes above a proven clash on a counter (5.3), and below a proven outage (6).
_HARM_BY_SEVERITY = {Severity.ERROR: 2, Severity.WARNING: 0, Severity.NOTE: -11}


class FindingGroup(Struct, frozen=True, eq=False):
    """The findings of one rule in one app, and on one counter if they name one. The worst comes first."""

    findings: list[Reported]
    counter: Counter | None

    @property
    def first(self) -> Reported:
        return self.findings[0]


def harm(reported: Reported) -> float:
    """Its rule's harm, and more for a fault that is proven. Every note is below zero, and so below every fault."""
    return reported.harm + _HARM_BY_SEVERITY[reported.finding.severity]


def worst_first(findings: Iterable[Reported]) -> list[Reported]:
    return sorted(findings, key=lambda each: (-harm(each), each.finding.primary.at, each.finding.rule))


def labelled(findings: Iterable[Reported]) -> tuple[Span, ...]:
    """Every place that these findings point at."""
    return tuple(label.at for each in findings for label in (each.finding.primary, *each.finding.related))


def parts(findings: Iterable[Reported]) -> tuple[Span, ...]:
    """The lines that these findings have taken in, for having the same cause."""
    return tuple(label.at for each in findings for label in each.finding.related if label.is_part)


def blind_spots(result: Result) -> list[BlindSpot]:
    return sorted(result.blind_spots, key=lambda spot: (not spot.fatal, spot.at))


def caveats(result: Result) -> list[Notice]:
    """Blind spots and notices, for the formats that have one kind of place for both."""
    spots = (
        Notice("blind-spot", f"Blind spot: {spot.reason}", spot.at, spot.fatal or result.strict)
        for spot in blind_spots(result)
    )
    return [*spots, *result.notices]


def groups(result: Result, findings: Iterable[Reported]) -> list[FindingGroup]:
    """The most harmful first, and of those the largest."""
    grouped: dict[tuple[str, str, str | None], list[Reported]] = {}
    for reported in worst_first(findings):
        grouped.setdefault((reported.app, reported.finding.rule, reported.finding.counter), []).append(reported)
    counters: dict[tuple[str, str, str | None], Counter] = {}
    if any(counter for _, _, counter in grouped):
        sites = ((app.root, site) for app in result.apps for site in app.sites)
        counters = {(root, site.environment.name, each.id): each for root, site in sites for each in site.counters.all}
    found = (
        _group(findings, counters.get((app, next(iter(findings[0].environments), ""), counter)))
        for (app, _, counter), findings in grouped.items()
    )
    return sorted(found, key=lambda group: (-harm(group.first), -len(group.findings)))


def _group(findings: list[Reported], counter: Counter | None) -> FindingGroup:
    """The first finding speaks for the rest, so it should have a witness. On a counter, tight limits suffer most."""
    limits = {member.throttle.at: member.rate.attempts for member in counter.members} if counter else {}

    def rank(reported: Reported) -> tuple[int, bool, float]:
        finding = reported.finding
        return -finding.severity, not finding.witness, limits.get(finding.primary.at) or inf

    findings.sort(key=rank)
    return FindingGroup(findings, counter)


def answers(app: AuditedApp) -> dict[str, list[str]]:
    """What the limiter sees, in one line, and the environments in which it does."""
    found: dict[str, list[str]] = {}
    for site in app.sites:
        found.setdefault(address_answer(limiter_address(site.app, site.environment)), []).append(site.environment.name)
    return found


def where_it_holds(result: Result, reported: Reported) -> str:
    """The environments of a finding, in few words."""
    total = next((len(app.sites) for app in result.apps if app.root == reported.app), 0)
    severities = dict(zip(reported.environments, reported.severities, strict=False))
    milder = [name for name, severity in severities.items() if severity < reported.finding.severity]
    as_told = [name for name in reported.environments if name not in milder]
    where = "every environment" if len(as_told) == total > 1 else ", ".join(as_told)
    if milder:
        others = "the others" if len(reported.environments) == total and len(milder) > 1 else ", ".join(milder)
        where += f" (and less severely in {others})"
    return f"{where}, if {reported.finding.only_if}" if reported.finding.only_if else where


def severity_counts(findings: Iterable[Reported]) -> dict[Severity, int]:
    counts = Occurrences(reported.finding.severity for reported in findings)
    return {severity: counts[severity] for severity in reversed(Severity)}


def tally(findings: Iterable[Reported]) -> list[str]:
    """Such as ["1 error", "3 notes"]."""
    return [plural(count, str(severity)) for severity, count in severity_counts(findings).items() if count]


def set_aside(result: Result) -> list[str]:
    counts = (
        (result.suppressed, "suppressed"),
        (result.baselined, "in the baseline"),
        (result.excluded, "in excluded paths"),
    )
    return [f"{plural(count, 'finding')} {where}" for count, where in counts if count]


def limits(result: Result) -> str:
    """What has to follow "No findings" for it to be true, with a space before it."""
    unread = bool(result.blind_spots) or result.incomplete
    covered = [app.coverage for app in result.apps]
    bounds = {
        " in what could be read": unread,
        " outside the excluded paths": any(each.excluded for each in covered),
        " in the chosen environments": any(each.environments_left_out or each.env_file for each in covered),
        " with the given variables": any(each.variables for each in covered),
    }
    return "".join(words for words, holds in bounds.items() if holds)


def lowered_rules(result: Result) -> set[str]:
    return {each.rule for app in result.apps for each in app.coverage.lowered}


def rules_run(result: Result) -> tuple[int, int]:
    """How many rules ran on every app, and how many there are."""
    rules = [rule for family in result.families for rule in family.rules]
    return sum(all(rule in app.rules for app in result.apps) for rule in rules), len(rules)


def checked_nothing(result: Result) -> bool:
    return bool(result.families) and not any(app.rules for app in result.apps)


def is_narrowed(result: Result) -> bool:
    return any(app.coverage.is_narrowed for app in result.apps)


def is_clean(result: Result) -> bool:
    """Whether every rule ran on the whole app and found nothing new. Only then may a report be green."""
    return not (result.findings or limits(result) or is_narrowed(result))


def verdict(result: Result) -> str:
    """The outcome in a few sentences. It never says "No findings." over what was not read or not checked."""
    ran, total = rules_run(result)
    if checked_nothing(result):
        found = "Nothing was checked: every rule is switched off"
    elif result.findings:
        found = listed(tally(result.findings))
    else:
        found = "No other findings" if set_aside(result) else "No findings"
        found += f" from {ran} of {total} rules" * (ran < total) + limits(result)
    rest = [*([plural(len(result.blind_spots), "blind spot")] if result.blind_spots else []), *set_aside(result)]
    if lowered := lowered_rules(result):
        rest.append(f"{plural(len(lowered), 'rule')} lowered by the settings")
    opening = "The audit is incomplete. " if result.incomplete else ""
    return f"{opening}{found}." + (f" {listed(rest)}." if rest else "")


def fix_hint(result: Result) -> str:
    count = sum(bool(reported.finding.fix) for reported in result.findings)
    return f"With --fix, laraudit fixes {plural(count, 'finding')}; --diff shows the edits." if count else ""


def scope(app: AuditedApp) -> str:
    return f"{extent(app.sites[0])}, {environment_count(app)}"


def environment_count(app: AuditedApp) -> str:
    left_out = len(app.coverage.environments_left_out)
    return f"{len(app.sites)} of " * bool(left_out) + plural(len(app.sites) + left_out, "environment")


def environment_name(apps: Sequence[AuditedApp], app: AuditedApp, name: str) -> str:
    """Where there are several apps, with the app's folder."""
    is_plain = len(apps) == 1 or (app.root and name.startswith(f"{app.root}/"))
    return name if is_plain else f"{name} of {app.root or app.name}"


def extent(site: Site) -> str:
    limited = sum(is_limited(route, site.counters) for route in site.app.routes)
    return f"Laravel {site.app.release.text}, {plural(len(site.app.routes), 'route')} ({limited:,} throttled)"
