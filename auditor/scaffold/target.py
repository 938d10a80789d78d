"""The app that code is generated for."""

import re
from collections.abc import Callable, Mapping, Sequence

from msgspec import Struct

from auditor.errors import AuditError
from auditor.model.application import Layout
from auditor.model.release import Release
from auditor.source.paths import join
from auditor.source.tree import Tree

_NAMESPACE = r"[^\W\d]\w*(?:\\[^\W\d]\w*)*"


class Psr4Root(Struct, frozen=True):
    namespace: str  # with no backslash at either end
    folder: str


class Target(Struct, frozen=True):
    """All folders are tree paths."""

    tree: Tree
    root: str
    release: Release
    layout: Layout
    psr4: Mapping[str, Sequence[str]]  # from namespace prefix to folders
    has_package: Callable[[str], bool]

    @property
    def code(self) -> Psr4Root:
        """Whatever namespace lives in app/, else the namespace App wherever it lives."""
        manifest = join(self.root, "composer.json")
        roots = [Psr4Root(prefix.strip("\\"), folder) for prefix, folders in self.psr4.items() for folder in folders]
        matches = [root for root in roots if root.namespace and root.folder == join(self.root, "app")]
        matches += [root for root in roots if root.namespace == "App"]
        if not matches:
            raise AuditError(f"{manifest}: autoload.psr-4 has no entry for app/ or for App\\")
        if not re.fullmatch(_NAMESPACE, matches[0].namespace):
            raise AuditError(f"{manifest}: {matches[0].namespace!r} is not a PHP namespace")
        return matches[0]

    @property
    def test_namespace(self) -> str | None:
        """That of the app's base class for tests, if it has the usual one."""
        base = self.place("tests/TestCase.php")
        source = self.tree.read(base).decode(errors="replace") if self.tree.is_file(base) else ""
        declared = re.search(rf"(?i)\bnamespace\s+({_NAMESPACE})\s*;", source)
        return declared[1] if declared else None

    def place(self, stock_path: str) -> str:
        """Where this app keeps what a stock app has at `stock_path`."""
        top, _, rest = stock_path.partition("/")
        return join(self.code.folder, rest) if top == "app" else join(self.root, stock_path)
