"""Running the rules on a booted app."""

from collections.abc import Iterable
from functools import partial
from typing import TYPE_CHECKING

from msgspec.structs import replace

from auditor.analysis.site import Site
from auditor.audit.settings import Settings
from auditor.errors import describe_crash
from auditor.findings.conditions import with_conditions
from auditor.findings.editable import editable, is_for_development
from auditor.findings.example_route import lowered_for_example
from auditor.findings.finding import Finding
from auditor.findings.merging import Occurrence, with_shared_subjects
from auditor.findings.result import AuditedApp, Notice
from auditor.model.environment import DEFAULTS, Environment, Variable

if TYPE_CHECKING:
    from rules.registry import Rule


def judge(app: AuditedApp, rules: "Iterable[Rule]", settings: Settings) -> tuple[list[Occurrence], list[Notice]]:
    """What the rules find in each environment, and a fatal notice for each rule that crashed."""
    occurrences, installed = [], app.coverage.installed
    crashes: dict[str, Notice] = {}
    deployed = {site.environment.name for site in app.sites if site.environment.deployed}
    for rule in rules:
        if not settings.runs(rule.id):
            continue
        by_boot: dict[int, list[Finding]] = {}
        for site in app.sites:
            if _is_overridden(site, rule, deployed):
                continue
            if rule.per_environment or id(site.app) not in by_boot:
                judged = lowered_for_example(site, partial(_check, rule, crashes=crashes))
                judged = with_conditions(judged, site.app.routes)
                found = (each for each in judged if not is_for_development(each, installed))
                by_boot[id(site.app)] = [editable(each, installed) for each in found]
            occurrences += [Occurrence(finding, app.root, site.environment.name) for finding in by_boot[id(site.app)]]
    derived = {site.environment.name for site in app.sites if site.environment.made_from is not None}
    return with_shared_subjects(occurrences, derived), list(crashes.values())


def _is_overridden(site: Site, rule: "Rule", deployed: set[str]) -> bool:
    """Whether each service that loads this env file changes what the rule reads, and so is judged in its place."""
    environment, services = site.environment, site.environment.loaded_by
    if environment.name == DEFAULTS or not services or not deployed.issuperset(each.name for each in services):
        return False
    read = (site.app.settings[key] for key in rule.settings)
    names = {name for whole in read for setting in (whole, *whole.entries) for name in setting.variables}
    own = {name: variable.value for name, variable in environment.dotenv.items()}
    changed = (
        {name for name, variable in _shown(service).items() if name not in own or variable.value != own[name]}
        for service in services
    )
    return all(not names.isdisjoint(each) for each in changed)


def _shown(service: Environment) -> dict[str, Variable]:
    """What is only taken to be supplied at deployment does not excuse the file that stands in for it."""
    return {name: each for name, each in service.process.items() if each.at or service.made_from is None}


def _check(rule: "Rule", site: Site, crashes: dict[str, Notice]) -> list[Finding]:
    findings = []
    try:
        for finding in rule.check(site):
            findings.append(replace(finding, rule=rule.id))
    except Exception as error:
        crashes[rule.id] = Notice("rule-crash", f"{rule.id} did not finish: {describe_crash(error)}", fatal=True)
    return findings
