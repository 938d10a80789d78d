"""The names in a route's own action. They are a reason for doubt, and never for a verdict."""

import re
from collections.abc import Callable, Iterable
from functools import cache

from auditor.changes.edits import is_installed
from auditor.laravel.project.sources import names_in_source
from auditor.model.routes import Route
from auditor.source.span import Span
from auditor.source.tree import Tree
from auditor.wording import class_basename


def action_files(route: Route, paths: Iterable[str]) -> list[str]:
    """Those of the paths that may hold its code."""
    cls = route.action.partition("@")[0]
    if route.origin != "app":
        return []
    if cls == "Closure":
        return [path for path in paths if path == route.at.file]
    ending = f"/{class_basename(cls)}.php"
    return [path for path in paths if path.endswith(ending) and not is_installed(path)]


def names_in_action(tree: Tree, route: Route, pattern: str) -> list[Span]:
    """Where an identifier fits, in the action or its controller's constructor."""
    cls, _, method = route.action.partition("@")
    owners = (method or "__invoke").lower(), "__construct"
    found = (each for path in action_files(route, tree.files_read()) for each in tree.parsed(path, _finder(pattern)))
    return [
        at
        for at, owner in found
        if (route.at.start <= at.start < route.at.end if cls == "Closure" else owner in owners)
    ]


@cache
def _finder(pattern: str) -> Callable[[str, bytes], list[tuple[Span, str]]]:
    def find(path: str, source: bytes) -> list[tuple[Span, str]]:
        """Each with the method that it stands in."""
        found = []
        for name, around in names_in_source(source):
            if not re.fullmatch(pattern, name.decode(errors="replace")):
                continue
            owner = around
            while owner.parent is not None and owner.type != "method_declaration":
                owner = owner.parent
            method = owner.child_by_field_name("name")
            found.append(
                (
                    Span(path, around.start_byte, around.start_byte),
                    ((method and method.text) or b"").lower().decode(errors="replace"),
                )
            )
        return found

    return find
