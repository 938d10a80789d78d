"""One run, from a request to its result."""

import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress as ignoring
from typing import TYPE_CHECKING

from msgspec.structs import replace

from auditor.audit import rulebook
from auditor.audit.coverage import own_files
from auditor.audit.judging import judge
from auditor.audit.locate import Located, locate
from auditor.audit.request import Request
from auditor.audit.settings import Settings
from auditor.audit.settings_file import settings_of
from auditor.audit.sites import boot_apps
from auditor.errors import AuditError
from auditor.findings.causes import causes
from auditor.findings.excluding import outside_excluded, shown_outside_excluded
from auditor.findings.finding import Severity
from auditor.findings.fingerprint import fingerprints
from auditor.findings.merging import Occurrence, by_identity, merge
from auditor.findings.result import AuditedApp, Family, Reported, Result
from auditor.findings.suppressions import read_suppressions, suppress
from auditor.model.coverage import Lowered
from auditor.model.settings import EACH_ENTRY
from auditor.source.git import path_below, repository_prefix
from auditor.source.tree import Tree

if TYPE_CHECKING:
    from auditor.audit.baselines import Baselines


def run_audit(request: Request) -> Result:
    audit = Audit(request)
    return audit.without_baselined(audit.check(audit.tree))


def is_broken(result: Result) -> bool:
    """Whether the audit is incomplete for more than `--strict`."""
    return replace(result, strict=False).incomplete


def _without_values(result: Result) -> Result:
    """Only the boot and the rules need what a variable holds, and not every secret can be told from a setting."""
    apps = (
        replace(
            app,
            sites=tuple(
                replace(site, environment=site.environment.without_values(), deployments=()) for site in app.sites
            ),
        )
        for app in result.apps
    )
    return replace(result, apps=tuple(apps))


def _lowered(
    app: AuditedApp, findings: Iterable[Reported], faults: Mapping[str, list[Occurrence]], settings: Settings
) -> tuple[Lowered, ...]:
    """`faults` has what the rules gave, by fingerprint."""
    worst: dict[str, Severity] = {}
    for each in findings:
        rule = each.finding.rule
        if each.app == app.root and rule in settings.severities:
            usual = merge(faults[each.fingerprint], len(app.sites) > 1).severity
            if usual > each.finding.severity:
                worst[rule] = max(usual, worst.get(rule, usual))
    return tuple(Lowered(rule, str(usual), str(settings.severities[rule])) for rule, usual in sorted(worst.items()))


class Audit:
    """The apps that a request leads to, which can be audited more than once to try out a fix."""

    def __init__(self, request: Request, located: Located | None = None) -> None:
        located = located or locate(request.path, request.committed_only)
        self.request = request
        self.tree = located.tree
        self.prefix = repository_prefix(self.tree.root)
        self._rule_ids = rulebook.rule_ids()
        self.settings: dict[str, Settings] = {}  # of each app, by its root
        for root in located.apps:
            settings = settings_of(self.tree, root, self._rule_ids, request.settings_file)
            if not (root and settings.excludes(self.tree, root)):
                self.settings[root] = settings.with_only(rulebook.pick(request.rules)) if request.rules else settings
        if not self.settings:
            raise AuditError(f"{settings.file}: excludes every app in {request.path}")
        self._unsearched = [
            spot
            for spot in located.blind_spots
            if not any(each.excludes(self.tree, spot.at.file) for each in self.settings.values())
        ]

    def routes(self) -> Result:
        """Each app in its most production-like environment, with no rule run."""
        return _without_values(self._boot(self.tree, (), one_environment=True))

    def config(self, keys: Sequence[str]) -> tuple[Result, list[str]]:
        """These settings, or else all that the rules read, in each environment; and the names that they are under."""
        keys = keys or sorted(key for rule in rulebook.all_rules() for key in rule.settings)
        names = list(dict.fromkeys(key.removesuffix(EACH_ENTRY) + EACH_ENTRY for key in keys))
        return _without_values(self._boot(self.tree, names)), names

    def check(self, tree: Tree, keys: Collection[str] = ()) -> Result:
        """Every finding that is not suppressed, baselined or not. `keys` are settings to freeze beyond the rules'."""
        rules = rulebook.all_rules()
        result = self._boot(tree, {*keys, *(key for rule in rules for key in rule.settings)})
        occurrences: list[Occurrence] = []
        for app in result.apps:
            settings = self.settings[app.root]
            found, crashes = judge(app, rules, settings)
            occurrences += found
            result = replace(result, notices=(*result.notices, *crashes))

        faults = by_identity(occurrences)
        names = fingerprints(faults, self.prefix)
        suppressions, invalid = read_suppressions(own_files(tree, result.apps), self._rule_ids)
        whole = self._saw_everything(result)
        remaining, unused = suppress(faults, suppressions, lambda each: whole and self._runs(each.rule))
        several = {app.root: len(app.sites) > 1 for app in result.apps}
        merged = [self._reported(group, names[key], several[group[0].app]) for key, group in remaining.items()]
        kept, included = merged, remaining
        if any(settings.exclude for settings in self.settings.values()):
            included = outside_excluded(remaining, self._excludes)
            kept = [self._reported(group, names[key], several[group[0].app]) for key, group in included.items()]
            kept = shown_outside_excluded(kept, self._excludes)
        as_found = {names[key]: group for key, group in included.items()}
        shown = {each.fingerprint for each in kept}
        apps = (self._judged(app, _lowered(app, kept, as_found, self.settings[app.root])) for app in result.apps)
        return replace(
            _without_values(replace(result, apps=tuple(apps))),
            findings=tuple(kept),
            notices=tuple(dict.fromkeys((*result.notices, *invalid, *unused))),
            suppressed=len(faults) - len(remaining),
            excluded=sum(shown.isdisjoint(each.fingerprint for each in cause) for cause in causes(merged)),
            accepted_rules=frozenset(group[0].finding.rule for key, group in faults.items() if key not in remaining),
            families=tuple(Family(*each) for each in rulebook.families()),
        )

    @property
    def has_baseline(self) -> bool:
        return self.request.baseline is not None or any(settings.baseline for settings in self.settings.values())

    def baselines(self) -> "Baselines":
        from auditor.audit.baselines import Baselines

        return Baselines(self.tree, self.request, self.settings)

    def without_baselined(self, result: Result) -> Result:
        return self.baselines().apply(result, self._saw_everything(result)) if self.has_baseline else result

    def write_baseline(self, result: Result, location: str) -> Result:
        """Accept every finding of a result."""
        needing_vendor = {each.fingerprint for each in result.findings} - self._found_without_vendor(result)
        return self.baselines().write(result, location, needing_vendor)

    def without_vendor(self) -> Result:
        """What `check` gives where no package is installed."""
        return Audit(replace(self.request, no_vendor=True)).check(self.tree)

    def _found_without_vendor(self, result: Result) -> set[str]:
        if result.findings and any(app.coverage.installed for app in result.apps):
            result = self.without_vendor()
        return {each.fingerprint for each in result.findings}

    def in_every_environment(self, result: Result, tree: Tree) -> tuple[AuditedApp, ...]:
        """The apps of a result, and the same apps in the environments that the request or the settings left out."""
        if not (self.request.narrowed or any(settings.environments for settings in self.settings.values())):
            return result.apps
        apps = {root: replace(settings, environments=(), deployments={}) for root, settings in self.settings.items()}
        with ignoring(AuditError):  # none of them can be booted
            return (
                *result.apps,
                *boot_apps(tree, apps, Request(self.request.path, no_vendor=self.request.no_vendor), ()).apps,
            )
        return result.apps

    def inputs(self) -> list[str]:
        """Where the files are that the audit has read, apart from the baseline."""
        named = [self.request.env_file, self.request.settings_file]
        named += (
            os.path.join(each.folder, os.path.basename(each.file)) for each in self.settings.values() if each.file
        )
        return [*filter(None, named), *(os.path.join(self.tree.root, path) for path in self.tree.files_read())]

    def _may_edit(self, app: str, path: str) -> bool:
        """Only the project's own files."""
        return "vendor" not in path.split("/") and not self._excludes(app, path)

    def _boot(self, tree: Tree, keys: Collection[str], one_environment: bool = False) -> Result:
        booted = boot_apps(tree, self.settings, self.request, keys, one_environment)
        return Result(
            root=tree.root,
            apps=tuple(booted.apps),
            blind_spots=(*self._unsearched, *booted.blind_spots),
            notices=tuple(booted.notices),
            strict=self.request.strict,
            verbose=self.request.verbose,
            folder=self._folder(),
        )

    def _excludes(self, app: str, path: str) -> bool:
        return self.settings[app].excludes(self.tree, path)

    def _judged(self, app: AuditedApp, lowered: tuple[Lowered, ...]) -> AuditedApp:
        settings = self.settings[app.root]
        rules = tuple(filter(settings.runs, self._rule_ids))
        coverage = replace(app.coverage, lowered=lowered)
        return replace(app, rules=rules, coverage=coverage, fail_on=self.request.fail_on or settings.fail_on)

    def _reported(self, occurrences: list[Occurrence], fingerprint: str, several_environments: bool) -> Reported:
        app, rule = occurrences[0].app, occurrences[0].finding.rule
        if (severity := self.settings[app].severities.get(rule)) is not None:
            occurrences = [replace(each, finding=replace(each.finding, severity=severity)) for each in occurrences]
        worst = dict.fromkeys((each.environment for each in occurrences), Severity.NOTE)
        for each in occurrences:
            worst[each.environment] = max(worst[each.environment], each.finding.severity)
        merged = merge(occurrences, several_environments)
        if not all(self._may_edit(app, edit.at.file) for edit in merged.fix):
            merged = replace(merged, fix=())
        return Reported(merged, fingerprint, tuple(worst), app, tuple(worst.values()), rulebook.harm(rule))

    def _saw_everything(self, result: Result) -> bool:
        """Only then does a finding's absence show that its suppression or baseline entry can go."""
        return not (self.request.narrowed or is_broken(result))

    def _runs(self, rule: str) -> bool:
        return all(settings.runs(rule) for settings in self.settings.values())

    def _folder(self) -> str:
        with ignoring(OSError, ValueError):  # the working folder is gone, or on another drive
            folder = path_below(os.path.realpath(os.getcwd()), self.tree.root)
            if len(folder) <= len(self.tree.root):
                return folder
        return self.tree.root.replace(os.sep, "/")
