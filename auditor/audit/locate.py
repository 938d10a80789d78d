"""From the path that a user gives to the tree to audit and the apps in it."""

import os
from collections import deque
from collections.abc import Mapping
from contextlib import suppress

from msgspec import Struct

from auditor.errors import AuditError
from auditor.laravel.project.project import is_app
from auditor.model.application import BlindSpot
from auditor.source.backend import Kind
from auditor.source.git import upwards
from auditor.source.paths import join
from auditor.source.span import Span
from auditor.source.tree import Tree, Unreadable

MIN_DEPTH = 6  # a search that runs out of folders above this depth has seen too little to go on
MAX_FOLDERS = 20_000


class NoApp(AuditError):
    pass


class Located(Struct, frozen=True):
    tree: Tree
    apps: tuple[str, ...]  # tree paths, never none
    blind_spots: tuple[BlindSpot, ...] = ()  # places that may hold a further app


def locate(path: str, committed_only: bool = False) -> Located:
    require_folder(path)
    if committed_only:
        return find_apps(_staged(path), path, " among the files that git tracks")
    return find_apps(Tree(path), path)


def require_folder(path: str) -> None:
    if not os.path.isdir(path):
        raise AuditError(f"{path}: {'is not a folder' if os.path.exists(path) else 'no such folder'}")


def find_apps(tree: Tree, path: str, among: str = "") -> Located:
    """The app at the tree's root, else the apps below it, else the app that it is a part of."""
    if is_app(tree, ""):
        return Located(tree, ("",))
    apps, spots, left = _search(tree)
    if apps and (left is None or left.count("/") >= MIN_DEPTH):
        return Located(tree, tuple(sorted(apps)), tuple(spots))
    for folder in upwards(tree.root):
        with suppress(Unreadable):
            if folder != tree.root and is_app(above := tree.at(folder), ""):
                return Located(above, ("",))
    if left is not None:
        raise AuditError(f"{path}: holds more than {MAX_FOLDERS:,} folders; give the path of the app itself")
    unread = f". {spots[0].reason}" if spots else ""
    raise NoApp(f"{path}: no Laravel app found{among} here, above or below{unread}")


def _staged(folder: str) -> Tree:
    from auditor.source.git_backends import Index

    try:
        return Tree(folder, backend=Index(os.path.realpath(folder)))
    except AuditError as error:
        raise AuditError(f"--committed-only: {error}") from error


def _search(tree: Tree) -> tuple[list[str], list[BlindSpot], str | None]:
    """The outermost apps, the places that may hide one, and the first folder that the search did not get to."""
    apps, spots = [], []
    waiting = deque([""])
    for _ in range(MAX_FOLDERS):
        if not waiting:
            break
        folder = waiting.popleft()
        try:
            listing = tree.listing(folder)
            if folder and "bootstrap" in listing and is_app(tree, folder):
                apps.append(folder)
                continue
            bootstrap, artisan = join(folder, "bootstrap/app.php"), join(folder, "artisan")
            if "artisan" in listing and tree.is_file(artisan) and not tree.is_file(bootstrap):
                spots.append(BlindSpot(Span(artisan, 0, 0), f"An app cannot be audited without its {bootstrap}."))
            waiting += _own_folders(folder, listing)
        except Unreadable as error:
            spots.append(BlindSpot(Span(folder, 0, 0), f"A folder was not searched for apps: {error}"))
    if not waiting:
        return apps, spots, None
    reason = f"The search for apps stopped here, after {MAX_FOLDERS:,} folders. Audit any deeper app by its own path."
    return apps, [*spots, BlindSpot(Span(waiting[0], 0, 0), reason)], waiting[0]


def _own_folders(folder: str, listing: Mapping[str, Kind]) -> list[str]:
    """A link is left out: it leaves the tree, or the search comes to its target anyway.

    A `vendor` with no composer.json beside it can itself be an app, such as a shop's portal for vendors.
    """
    if folder.rpartition("/")[2] == "vendor":
        return []
    skipped = ("node_modules", "vendor") if "composer.json" in listing else ("node_modules",)
    names = (name for name, kind in listing.items() if kind is Kind.FOLDER and name[0] != "." and name not in skipped)
    return [join(folder, name) for name in sorted(names)]
