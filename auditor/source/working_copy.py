"""The files that `git add --all` would stage, as they are on disk."""

import os
import re

from auditor.source.backend import Kind, Target, merge_conflict
from auditor.source.disk import Disk
from auditor.source.git import repository_root
from auditor.source.git_process import Git


class WorkingCopy:
    """What git ignores is in no commit, so beside one it would look like a change."""

    def __init__(self, top: str) -> None:
        self._disk = Disk()
        self._ignored: dict[str, set[str]] = {}  # names, by folder
        self._repositories: set[str] = set()
        self._ask_git(top)

    def listing(self, location: str) -> dict[str, Kind]:
        folder, listing = os.path.normpath(location), self._disk.listing(location)
        if ".git" in listing and folder not in self._repositories:
            self._ask_git(folder)
        ignored = self._ignored.get(folder, ())
        return {name: kind for name, kind in listing.items() if name not in ignored and name != ".git"}

    def read(self, location: str, limit: int) -> bytes:
        content = self._disk.read(location, limit)
        if b"<<<<<<< " in content and re.search(rb"(?m)^<{7} ", content) and _is_unmerged(location):
            raise merge_conflict()
        return content

    def follow(self, location: str) -> Target:
        return self._disk.follow(location)

    def holds(self, location: str) -> bool:
        return False

    def _ask_git(self, top: str) -> None:
        self._repositories.add(top)
        listed = Git(top).run("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
        for path in filter(None, os.fsdecode(listed).split("\0")):
            folder, name = os.path.split(os.path.normpath(os.path.join(top, path)))
            self._ignored.setdefault(folder, set()).add(name)


def _is_unmerged(location: str) -> bool:
    top = repository_root(os.path.dirname(location))
    return top is not None and bool(Git(top).run("ls-files", "--unmerged", "--", location))
