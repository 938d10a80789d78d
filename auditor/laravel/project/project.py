"""One Laravel app in the audited tree."""

from __future__ import annotations

from auditor.laravel.project.composer import LUMEN, Composer
from auditor.php.evaluation.files import Codebase
from auditor.source.tree import Tree, Unreadable, join


def is_app(tree: Tree, folder: str) -> bool:
    """Other frameworks have a bootstrap/app.php too, and Laravel Zero serves no requests."""
    bootstrap, manifest = join(folder, "bootstrap/app.php"), join(folder, "composer.json")
    if not tree.is_file(bootstrap):
        return False
    if not tree.is_file(manifest):
        return tree.is_file(join(folder, "artisan"))
    try:
        code = tree.read(bootstrap)
        return b"LaravelZero\\" not in code and (b"Illuminate\\" in code or b"laravel" in tree.read(manifest))
    except Unreadable:
        return True  # the boot will say so


class Project:
    def __init__(self, tree: Tree, folder: str) -> None:
        self.folder = folder
        self.composer = Composer(tree, folder)
        self.is_lumen = self.composer.has(LUMEN)
        self.codebase = Codebase(tree, self.composer.autoload)
        bootstrap = self.codebase.file(join(folder, "bootstrap/app.php"))
        self.release = self.composer.release(builder=b"::configure(" in bootstrap.lowered)
