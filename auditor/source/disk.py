"""The files as they are on disk."""

import os
import re
import stat
from contextlib import suppress

from auditor.source.backend import Kind, Refused, Target, absent_submodule, too_large
from auditor.source.git import upwards

_MAX_GITMODULES_BYTES = 1024 * 1024
_MAX_PATH = 255
_SUBMODULE_PATH = r'(?m)^[ \t]*path[ \t]*=[ \t]*"?([^\r\n"#;\0]*)'


class Disk:
    """A submodule that is not checked out is an empty folder. A copy of a checkout may have dropped even that."""

    def __init__(self) -> None:
        self._dropped: dict[str, dict[str, Kind]] = {}  # by folder, the names that lead to a submodule
        self._declared: dict[str, frozenset[str]] = {}

    def listing(self, location: str) -> dict[str, Kind]:
        folder, listing = os.path.normpath(location), {}
        try:
            with os.scandir(location) as entries:
                listing = {entry.name: _kind(entry) for entry in entries}
        except OSError as error:
            if not (isinstance(error, FileNotFoundError) and folder in self._dropped):
                raise Refused(error.strerror or "cannot be listed") from error
        if ".gitmodules" in listing and ".git" not in listing:
            self._expect_submodules(folder)
        if not listing and folder in self._declared_from(os.path.dirname(folder)):
            raise absent_submodule()
        return self._dropped.get(folder, {}) | listing

    def read(self, location: str, limit: int) -> bytes:
        try:
            status = os.stat(location)
            if not stat.S_ISREG(status.st_mode):
                raise Refused("is not a regular file")
            if status.st_size > limit:
                raise too_large(limit)
            with open(location, "rb", buffering=0) as file:
                return file.read()
        except OSError as error:
            raise Refused(error.strerror or "cannot be read") from error

    def follow(self, location: str) -> Target:
        return Target(os.path.realpath(location), os.path.isdir(location))

    def holds(self, location: str) -> bool:
        return False  # the name as the user gave it is opened, which also suits /dev/stdin

    def _declared_from(self, folder: str) -> frozenset[str]:
        """The locations of the submodules that a .gitmodules in this folder or above it names."""
        if folder not in self._declared:
            found = (os.path.join(top, path) for top in upwards(folder) for path in self._submodules(top))
            self._declared[folder] = frozenset(map(os.path.normpath, found))
        return self._declared[folder]

    def _submodules(self, top: str) -> list[str]:
        with suppress(Refused):
            text = os.fsdecode(self.read(os.path.join(top, ".gitmodules"), _MAX_GITMODULES_BYTES))
            return [path.strip().rstrip("/") for path in re.findall(_SUBMODULE_PATH, text) if path.strip()]
        return []

    def _expect_submodules(self, top: str) -> None:
        for path in self._submodules(top):
            folder, names = top, path.split("/")
            if len(path) > _MAX_PATH or {"", ".", ".."} & set(names):
                continue
            for name in names:
                self._dropped.setdefault(folder, {})[name] = Kind.FOLDER
                folder = os.path.join(folder, name)
            self._dropped.setdefault(folder, {})


def _kind(entry: os.DirEntry[str]) -> Kind:
    if entry.is_symlink():
        return Kind.LINK
    return Kind.FOLDER if entry.is_dir() else Kind.FILE
