"""The environments in which the earlier side need not be booted. A second boot costs nearly as much as the first."""

from collections.abc import Sequence

from auditor.changes.edits import content
from auditor.changes.findings import is_at_deployment
from auditor.findings.result import Reported, Result
from auditor.model.environment import DEFAULTS, Environment
from auditor.source.tree import Tree


def skippable(result: Result, tree: Tree, earlier: Sequence[Tree]) -> frozenset[str]:
    """Those that are not deployed, whose own files are unchanged, and which are not needed to tell what blocks."""
    if result.incomplete:
        return frozenset()
    names, needed_anywhere = set[str](), set[str]()  # two apps can each have an environment of one name
    for app in result.apps:
        environments = [site.environment for site in app.sites]
        needed = {each.name for each in environments if each.deployed}
        blocking = [each for each in result.blocking if each.app == app.root]
        if not needed or any(each.environments == (DEFAULTS,) for each in blocking):
            needed = {each.name for each in environments}
        for reported in blocking:
            needed.update(_showing(reported, needed))
        for each in environments:
            is_edited = any(content(tree, path) != content(other, path) for path in _files(each) for other in earlier)
            (needed_anywhere if is_edited or each.name in needed else names).add(each.name)
    return frozenset(names - needed_anywhere)


def _showing(reported: Reported, booted: set[str]) -> list[str]:
    """One in which it is at its worst. A fault on a deployment's own line can differ in each, so it needs them all."""
    if is_at_deployment(reported):
        return list(reported.environments)
    severities = zip(reported.environments, reported.severities, strict=True)
    worst = [name for name, each in severities if each >= reported.finding.severity and name != DEFAULTS]
    return worst[:1] if booted.isdisjoint(worst) else []


def _files(environment: Environment) -> set[str]:
    variables = (*environment.dotenv.values(), *environment.process.values())
    return {environment.name.partition(":")[0], *(at.file for each in variables for at in each.places)}
