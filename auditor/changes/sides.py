"""The states of the repository that are compared, and their audits."""

import os
from collections.abc import Sequence
from contextlib import suppress

from msgspec import Struct
from msgspec.structs import replace

from auditor.audit.locate import Located, NoApp, find_apps
from auditor.audit.request import Request
from auditor.audit.run import Audit
from auditor.changes.settings import KEYS
from auditor.errors import AuditError
from auditor.findings.result import Result
from auditor.laravel.project.manifests import Manifest, read_json, section, strings
from auditor.php.values.secrets import secrets_met
from auditor.source.backend import Backend
from auditor.source.paths import join
from auditor.source.tree import Tree


class Side(Struct, frozen=True):
    tree: Tree
    result: Result
    audit: Audit | None = None  # None where there is no app
    skipped: frozenset[str] = frozenset()  # environments
    secrets: frozenset[tuple[str, int, int]] = frozenset()  # the name, length and digest of each


class State:
    """One commit, the index or the working copy, before it is audited."""

    def __init__(self, name: str, path: str, backend: Backend) -> None:
        self.name = name
        self.located: Located | None = None
        self.lack = ""  # why there is no app
        self.tree = Tree(path, backend=backend)
        try:
            self.located = find_apps(self.tree, path)
            self.tree = self.located.tree
        except NoApp as error:
            self.lack = str(error)

    def audited(self, request: Request, twin: Side | None = None) -> Side:
        """The audit of `twin` serves for this state too, if nothing that it looked at differs."""
        if self.located is None:
            return Side(self.tree, Result(self.tree.root, ()))
        if twin is not None:
            if self.tree.recorder.agrees_with(twin.tree.recorder):
                return twin
            self.tree.share_parses(twin.tree)
        audit = Audit(replace(request, deployed_callers=True), self.located)
        with secrets_met() as met:
            result = audit.check(self.tree, KEYS)
        return Side(self.tree, result, audit, request.skipped, frozenset(met))


def vendor_fits_all(states: Sequence[State]) -> bool:
    """Whether reading vendor/ treats the states alike: each has its own, or all lock the same packages.

    Else a package would be read from source on one side, and by a model or not at all on the other.
    """
    with suppress(AuditError):  # the audit will say what is wrong
        apps = [[(state.tree, root) for root in state.located.apps] for state in states if state.located]
        installed = [{_installed(tree, root) for tree, root in each} - {None} for each in apps]
        return all(each == installed[0] for each in installed)
    return True


def _installed(tree: Tree, root: str) -> bytes | None:
    """What decides which packages are read from an untracked vendor/; a blank for one that is tracked."""
    manifest, lock = join(root, "composer.json"), join(root, "composer.lock")
    own = read_json(tree, manifest, Manifest) if tree.is_file(manifest) else Manifest()
    folder = "".join(strings(section(own.config).get("vendor-dir"))) or "vendor"
    if (index := join(root, f"{folder}/composer/installed.json")).startswith(".."):
        return None
    if tree.is_file(index):
        return b""
    if not os.path.isfile(os.path.join(tree.root, index)):
        return None
    return next((tree.read(path) for path in (lock, manifest) if tree.is_file(path)), b"{}")
