"""What a tree needs of the place that holds its files."""

from collections.abc import Mapping
from enum import Enum
from typing import NamedTuple, Protocol

MAX_FILE_BYTES = 8 * 1024 * 1024


class Kind(Enum):
    FILE = "file"  # or anything else that is no folder and no link
    FOLDER = "folder"
    LINK = "link"


class Target(NamedTuple):
    """Where a link leads in the end. Nothing need be there."""

    location: str
    is_folder: bool


class Refused(Exception):
    """Why a backend cannot answer, in words that follow the name of the file or folder."""


class Backend(Protocol):
    """A location is the absolute path that a file has, or would have if checked out, with no link above it."""

    def listing(self, location: str) -> Mapping[str, Kind]: ...

    def read(self, location: str, limit: int) -> bytes:
        """Refuses a file of more than `limit` bytes without loading it."""

    def follow(self, location: str) -> Target: ...

    def holds(self, location: str) -> bool:
        """Whether a file that the user names is to be read from here rather than from the disk."""


def too_large(limit: int) -> Refused:
    return Refused(f"is larger than {limit >> 20} MiB")


def absent_submodule() -> Refused:
    return Refused("is a git submodule that is not checked out; run `git submodule update --init --recursive`")


def merge_conflict() -> Refused:
    return Refused("has a merge conflict; resolve it and run `git add`")
