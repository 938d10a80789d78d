"""The app that code is generated for."""

import re
from collections.abc import Mapping, Sequence

from msgspec import Struct

from auditor.errors import AuditError
from auditor.model.application import Layout
from auditor.model.release import Release
from auditor.source.tree import Tree, join

_NAMESPACE = r"[^\W\d]\w*(\\[^\W\d]\w*)*"


class Psr4Root(Struct, frozen=True):
    """A PSR-4 root: a namespace with no backslash at either end, and the tree path of its folder."""

    namespace: str
    folder: str


class Target(Struct, frozen=True):
    tree: Tree
    root: str  # tree path of the app's folder
    release: Release
    layout: Layout
    psr4: Mapping[str, Sequence[str]]  # from namespace prefix to tree paths
    packages: frozenset[str]  # what Composer installs

    @property
    def code(self) -> Psr4Root:
        if (found := self._psr4_root("app")) is None:
            raise AuditError(f"{self.place('composer.json')}: autoload.psr-4 has no entry for app/ or for App\\")
        return found

    @property
    def tests(self) -> Psr4Root:
        return self._psr4_root("tests") or Psr4Root("Tests", join(self.root, "tests"))

    def place(self, stock_path: str) -> str:
        """The tree path at which this app keeps what a stock app has at `stock_path`."""
        match stock_path.split("/", 1):
            case ["app", rest]:
                return join(self.code.folder, rest)
            case ["tests", rest]:
                return join(self.tests.folder, rest)
        return join(self.root, stock_path)

    def _psr4_root(self, usual_folder: str) -> Psr4Root | None:
        """Whatever namespace lives in the usual folder, else the usual namespace wherever it lives."""
        roots = [Psr4Root(prefix.strip("\\"), folder) for prefix, folders in self.psr4.items() for folder in folders]
        matches = [root for root in roots if root.namespace and root.folder == join(self.root, usual_folder)]
        matches += [root for root in roots if root.namespace == usual_folder.capitalize()]
        if not matches:
            return None
        if not re.fullmatch(_NAMESPACE, matches[0].namespace):
            raise AuditError(f"{self.place('composer.json')}: {matches[0].namespace!r} is not a PHP namespace")
        return matches[0]
