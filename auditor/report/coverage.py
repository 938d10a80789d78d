"""What was audited, how the packages were read and what the audit left out, in a line each."""

from collections import Counter
from collections.abc import Sequence

from msgspec.structs import replace

from auditor.findings.result import AuditedApp, Commit, Result
from auditor.model.coverage import Reading
from auditor.report.digest import environment_name, rules_run, scope
from auditor.wording import listed, plural

_MAX_NAMES = 3


def audited_line(result: Result) -> str:
    """The apps, their releases and environments, the rules that ran, and the commit."""
    ran, total = rules_run(result)
    rules = f"all {total} rules" if ran == total else f"{ran} of {total} rules"
    commit = f", at {commit_words(result.commit)}" if result.commit else ""
    several = len(result.apps) > 1
    scopes = " ".join(f"{f'{app.root or app.name}: ' * several}{scope(app)}." for app in result.apps)
    return f"Audited {listed(app.name for app in result.apps)} with {rules}{commit}. {scopes}"


def commit_words(commit: Commit, max_names: int = _MAX_NAMES) -> str:
    """Such as "commit 1a2b3c4 plus 1 uncommitted file (.env)"."""
    kinds = (("changed file", commit.changed), ("uncommitted file", commit.uncommitted))
    beyond = listed(_counted(list(paths), noun, max_names) for noun, paths in kinds if paths)
    return f"commit {commit.id[:7]}{beyond and f' plus {beyond}'}"


def coverage_line(apps: Sequence[AuditedApp], max_names: int = _MAX_NAMES) -> str:
    """Empty when there are no packages and nothing was left out."""
    covered = [app.coverage for app in apps]
    packages = [package for each in covered for package in each.packages if not package.is_framework]
    source, model, unread = (
        [each for each in packages if each.read is read] for read in (Reading.SOURCE, Reading.MODEL, Reading.NO)
    )
    helm_values = [path for each in covered for path in each.helm_values]
    ways = (
        ("{} from source", "package", [each.name for each in source]),
        ("{} by a model", "package", [each.name for each in model]),
        ("{} by the usual keys, with no template rendered", "Helm values file", helm_values),
    )
    gaps = (
        ("the routes of {}", "package", [each.name for each in unread]),
        ("part of {}", "package", [each.name for each in source if each.caveat]),
        ("{}", "deployment file", [path for each in covered for path in each.unread_deployments]),
        ("{} switched off", "rule", [rule for each in covered for rule in each.rules_off]),
        ("{}", "excluded pattern", [pattern for each in covered for pattern in each.excluded]),
        ("{}", "environment", _environments_left_out(apps)),
    )
    lowered = [f"{rule.rule} from {rule.usual} to {rule.given}" for each in covered for rule in each.lowered]
    changes = (
        (
            "{} in place of the repository's environments",
            "env file",
            [each.env_file for each in covered if each.env_file],
        ),
        ("{} set with -e", "variable", [name for each in covered for name in each.variables]),
        ("{} lowered by the settings", "rule", lowered),
    )
    sentences = []
    for opening, rows in (("Read", ways), ("Not covered", gaps), ("Changed", changes)):
        if parts := [words.format(_counted(names, noun, max_names)) for words, noun, names in rows if names]:
            sentences.append(f"{opening}: {'; '.join(parts)}.")
    return " ".join(sentences)


def narrowing_line(apps: Sequence[AuditedApp]) -> str:
    """Only what the user has left out or changed."""
    own = (
        replace(app, coverage=replace(app.coverage, packages=(), unread_deployments=(), helm_values=())) for app in apps
    )
    return coverage_line(list(own))


def _environments_left_out(apps: Sequence[AuditedApp]) -> list[str]:
    return [environment_name(apps, app, name) for app in apps for name in app.coverage.environments_left_out]


def route_counts(app: AuditedApp) -> Counter[str]:
    """By the package that brings them, in the first environment."""
    return Counter(route.origin for route in app.sites[0].app.routes)


def _counted(names: list[str], noun: str, max_names: int) -> str:
    """Such as "2 packages (a and b)". More than `max_names` are only counted."""
    distinct = list(dict.fromkeys(names))
    count = plural(len(distinct), noun)
    return f"{count} ({listed(distinct)})" if len(distinct) <= max_names else count
