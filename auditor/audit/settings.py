"""What a project can set. Nothing needs setting."""

import os
from collections.abc import Mapping
from fnmatch import fnmatchcase

from msgspec import Struct
from msgspec.structs import replace

from auditor.audit.rulebook import rule_ids
from auditor.findings.finding import Severity
from auditor.model.environment import Environment
from auditor.source.git import path_below
from auditor.source.paths import join
from auditor.source.tree import Tree


class Deployment(Struct, frozen=True):
    """What the repository does not show. None declares nothing."""

    front: tuple[str, ...] | None = None
    replicas: int | None = None

    def over(self, general: "Deployment") -> "Deployment":
        return Deployment(general.front if self.front is None else self.front, self.replicas or general.replicas)

    def declared_on(self, environment: Environment) -> Environment:
        if self == Deployment():
            return environment
        from auditor.deploy.declared import declare

        return declare(environment, self.front, self.replicas)


class Settings(Struct, frozen=True):
    file: str = ""  # as messages name it
    folder: str = ""  # the real path that `exclude`, `manifests` and `baseline` are relative to
    severities: dict[str, Severity | None] = {}  # None switches a rule off
    exclude: tuple[str, ...] = ()  # as written
    environments: tuple[str, ...] = ()  # none means all
    manifests: tuple[str, ...] = ()  # rendered for Kubernetes; as written
    deployment: Deployment = Deployment()
    deployments: dict[str, Deployment] = {}  # by environment
    baseline: str = ""  # as written
    fail_on: Severity = Severity.WARNING

    def runs(self, rule: str) -> bool:
        return self.severities.get(rule, Severity.NOTE) is not None

    def with_only(self, picked: Mapping[str, bool]) -> "Settings":
        """`picked` has every rule that may run, and whether it does so even where these settings switch it off."""
        severities = {rule: each for rule, each in self.severities.items() if each is not None or not picked.get(rule)}
        return replace(self, severities=severities | {rule: None for rule in rule_ids() if rule not in picked})

    @property
    def baseline_location(self) -> str:
        return self.baseline and os.path.normpath(os.path.join(self.folder, self.baseline))

    def manifests_in(self, tree: Tree) -> tuple[str, ...]:
        paths = (os.path.join(self.folder, each.replace("\\", "/")) for each in self.manifests)
        return tuple(join("", os.path.relpath(path, tree.root).replace(os.sep, "/")) for path in paths)

    def excludes(self, tree: Tree, path: str) -> bool:
        """Whether a pattern matches this tree path or a folder that holds it."""
        if not self.exclude:
            return False
        seen = join(path_below(self.folder, tree.root), path)
        return any(fnmatchcase(f"{seen}/", f"{pattern}/*") for written in self.exclude for pattern in _forms(written))


def _forms(pattern: str) -> set[str]:
    """`**/` can also stand for no folder at all, and `folder/**` is the folder."""
    pattern = join("", pattern.replace("\\", "/")).removesuffix("/**")
    return {pattern, pattern.replace("**/", "")}
