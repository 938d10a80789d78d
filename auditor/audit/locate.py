"""From the path that a user gives to the tree to audit and the apps in it."""

import os
from collections import deque
from contextlib import suppress

from msgspec import Struct

from auditor.errors import AuditError
from auditor.laravel.project.project import is_app
from auditor.model.application import BlindSpot
from auditor.source.git import tracked_files, upwards
from auditor.source.span import Span
from auditor.source.tree import Tree, Unreadable, join

MAX_DEPTH = 6
MAX_FOLDERS = 20_000
_DEPENDENCIES = frozenset({"vendor", "node_modules"})


class Located(Struct, frozen=True):
    tree: Tree
    apps: tuple[str, ...]  # tree paths, never none
    blind_spots: tuple[BlindSpot, ...] = ()  # places that may hold a further app


def locate(path: str, committed_only: bool = False) -> Located:
    """The app at `path`, else the apps below it, else the app that it is a part of."""
    if not os.path.isdir(path):
        raise AuditError(f"{path}: {'is not a folder' if os.path.exists(path) else 'no such folder'}")
    tree = _open(path, committed_only)
    if is_app(tree, ""):
        return Located(tree, ("",))
    apps, spots, finished = _search(tree)
    if apps and finished:
        return Located(tree, tuple(sorted(apps)), tuple(spots))
    for folder in upwards(tree.root):
        with suppress(Unreadable):
            if folder != tree.root and is_app(Tree(folder), ""):
                return Located(_open(folder, committed_only), ("",))
    if not finished:
        raise AuditError(f"{path}: holds more than {MAX_FOLDERS:,} folders; give the path of the app itself")
    among = " among the files that git tracks" if committed_only else ""
    unread = f". {spots[0].reason}" if spots else ""
    raise AuditError(f"{path}: no Laravel app found{among} here, above, or up to {MAX_DEPTH} folders below{unread}")


def _open(folder: str, committed_only: bool) -> Tree:
    if not committed_only:
        return Tree(folder)
    try:
        return Tree(folder, committed=tracked_files(os.path.realpath(folder)))
    except AuditError as error:
        raise AuditError(f"--committed-only: {error}") from error


def _search(tree: Tree) -> tuple[list[str], list[BlindSpot], bool]:
    """The outermost apps, the places that may hide one, and whether the search came to its end."""
    apps, spots = [], []
    waiting = deque([("", 0)])
    for _ in range(MAX_FOLDERS):
        if not waiting:
            break
        folder, depth = waiting.popleft()
        try:
            if folder and is_app(tree, folder):
                apps.append(folder)
                continue
            bootstrap, artisan = join(folder, "bootstrap/app.php"), join(folder, "artisan")
            if tree.is_file(artisan) and not tree.is_file(bootstrap):
                spots.append(BlindSpot(Span(artisan, 0, 0), f"An app cannot be audited without its {bootstrap}."))
            if depth < MAX_DEPTH:
                waiting.extend((below, depth + 1) for below in _own_folders(tree, folder))
        except Unreadable as error:
            spots.append(BlindSpot(Span(folder, 0, 0), f"A folder was not searched for apps: {error}"))
    return apps, spots, not waiting


def _own_folders(tree: Tree, folder: str) -> list[str]:
    """A link is left out: it leaves the tree, or the search comes to its target anyway."""
    paths = (join(folder, name) for name in tree.names(folder) if name[0] != "." and name not in _DEPENDENCIES)
    return [path for path in paths if not tree.is_link(path) and tree.is_dir(path)]
