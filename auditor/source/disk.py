"""The files as they are on disk."""

import os
import re
import stat
from contextlib import suppress

from auditor.source.backend import MAX_FILE_BYTES, Kind, Refused, Target, absent_submodule, too_large
from auditor.source.git import path_below, upwards


class Disk:
    def listing(self, location: str) -> dict[str, Kind]:
        try:
            with os.scandir(location) as entries:
                listing = {entry.name: _kind(entry) for entry in entries}
        except OSError as error:
            raise Refused(error.strerror or "cannot be listed") from error
        if not listing and self._is_submodule(os.path.normpath(location)):
            raise absent_submodule()
        return listing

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

    def _is_submodule(self, location: str) -> bool:
        for folder in upwards(os.path.dirname(location)):
            with suppress(Refused):
                modules = os.fsdecode(self.read(os.path.join(folder, ".gitmodules"), MAX_FILE_BYTES))
                path = re.escape(path_below(folder, location))
                if re.search(rf'(?m)^[ \t]*path[ \t]*=[ \t]*"?{path}/?"?[ \t\r]*(?:$|[#;])', modules):
                    return True
        return False


def _kind(entry: os.DirEntry[str]) -> Kind:
    if entry.is_symlink():
        return Kind.LINK
    return Kind.FOLDER if entry.is_dir() else Kind.FILE
